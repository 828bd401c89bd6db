// sprocket._native: the C API, with dicts for its structs and exceptions for its statuses. _native.pyi describes it.
#include "group.hpp"
#include "recipe.hpp"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <memory>
#include <utility>

namespace sprocket::python {

namespace {

class plan {
public:
    plan(queue& on, const nb::dict& source, const nb::dict& rule, const nb::dict& target) : queue_(on)
    {
        create({source, rule, target, inputs_});
    }
    plan(queue& on, const recipe& known, nb::handle address, const nb::list& inputs) : queue_(on)
    {
        create(known.with(address, inputs));
    }
    plan(const plan&) = delete;
    plan& operator=(const plan&) = delete;

    ~plan()
    {
        queue_.return_to_first_stream();
        sprocket_plan_destroy(plan_);
    }

    int64_t count()
    {
        int64_t entries = 0;
        queue_.run([&] { return sprocket_count(plan_, &entries); });
        return entries;
    }

    void fill(int64_t entries, nb::handle address, const nb::tuple& outputs)
    {
        const sprocket_matrix to = with_outputs(target_, entries, address, outputs);
        queue_.run([&] { return sprocket_fill(plan_, &to); });
    }

    void refresh(uintptr_t stream, const array& source_values, const array& target_values)
    {
        queue_.set_stream(stream);
        queue_.run([&] { return sprocket_refresh(plan_, source_values.address(), target_values.address()); });
    }

private:
    /// It keeps the GIL, since it is brief and touches no device.
    void create(const conversion& job)
    {
        target_ = job.target;
        queue_.check(sprocket_plan_create(queue_.context(), &job.source, &job.rule, &target_, &plan_));
    }

    queue& queue_;
    arrays inputs_;
    sprocket_matrix target_ = {};
    sprocket_plan* plan_ = nullptr;
};

/// A plan across ranks.
class exchange {
public:
    exchange(queue& on, group& ranks, const nb::dict& source, const nb::dict& rule, const nb::dict& target)
        : queue_(on), ranks_(ranks)
    {
        const conversion job(source, rule, target, inputs_);
        target_ = job.target;
        ranks.run(on, [&] {
            return sprocket_exchange_create(on.context(), &ranks, &job.source, &job.rule, &target_, &exchange_,
                                            &entries_);
        });
    }
    exchange(const exchange&) = delete;
    exchange& operator=(const exchange&) = delete;

    ~exchange()
    {
        queue_.return_to_first_stream();
        sprocket_exchange_destroy(exchange_);
    }

    int64_t count() const { return entries_; }

    void fill(int64_t entries, nb::handle address, const nb::tuple& outputs)
    {
        const sprocket_matrix to = with_outputs(target_, entries, address, outputs);
        ranks_.run(queue_, [&] { return sprocket_exchange_fill(exchange_, &to); });
        inputs_ = {};
    }

    void refresh(uintptr_t stream, const array& source_values, const array& target_values)
    {
        queue_.set_stream(stream);
        ranks_.run(queue_, [&] {
            return sprocket_exchange_refresh(exchange_, source_values.address(), target_values.address());
        });
    }

private:
    queue& queue_;
    group& ranks_;
    arrays inputs_; ///< until the fill
    sprocket_matrix target_ = {};
    sprocket_exchange* exchange_ = nullptr;
    int64_t entries_ = 0;
};

/// A finished ranking, which is across ranks unless those are null. Each member is a matrix and its rule.
class ranking {
public:
    ranking(queue& on, const nb::dict& rule, std::string_view score_type, group* ranks,
            const std::vector<std::pair<nb::dict, nb::dict>>& members)
        : queue_(on)
    {
        members_.reserve(members.size());
        for (const auto& [matrix, its_rule] : members) {
            members_.emplace_back(updated(sprocket_matrix{}, matrix, inputs_),
                                  updated(sprocket_rule{}, its_rule, inputs_));
            all_.push_back({&members_.back().first, &members_.back().second});
        }
        const auto count = static_cast<int64_t>(all_.size());
        const sprocket_rule by = updated(sprocket_rule{}, rule, inputs_);
        const auto type = static_cast<sprocket_value_type>(enumerator(score_type));
        sprocket_ranking_state state{};
        const auto create = [&] {
            sprocket_ranking* made = nullptr;
            const sprocket_status status =
                ranks == nullptr
                    ? sprocket_ranking_create(on.context(), &by, type, &made)
                    : sprocket_ranking_create_across(on.context(), ranks, &by, type, all_.data(), count, &made, &state);
            ranking_.reset(made);
            return status;
        };
        ranks == nullptr ? on.run(create) : ranks->run(on, create);
        while (state.is_finished == 0) {
            on.run([&] { return sprocket_ranking_add_all(get(), all_.data(), count); });
            on.run([&] { return sprocket_ranking_end_pass(get(), &state); });
        }
    }

    sprocket_ranking* get() const { return ranking_.get(); }

    void prune_in_place()
    {
        queue_.run([&] { return sprocket_ranking_prune(get(), all_.data(), static_cast<int64_t>(all_.size())); });
    }

private:
    queue& queue_;
    arrays inputs_;
    std::vector<std::pair<sprocket_matrix, sprocket_rule>> members_;
    std::vector<sprocket_member> all_; ///< points to those
    std::unique_ptr<sprocket_ranking, void (*)(sprocket_ranking*)> ranking_{nullptr, sprocket_ranking_destroy};
};

} // namespace

const sprocket_ranking* ranking_in(nb::handle object)
{
    return nb::cast<const ranking&>(object).get();
}

} // namespace sprocket::python

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro declares it.
NB_MODULE(_native, module)
{
    using namespace sprocket::python;

    // A script may well hold a refresh until it exits.
    nb::set_leak_warnings(false);
    module.attr("version") = sprocket_version();
    module.attr("backend") = sprocket_backend();

    nb::class_<array>(module, "Array")
        .def(nb::init<nb::ndarray<nb::ro>>(), nb::arg("tensor").noconvert())
        .def_prop_ro("address", [](const array& own) { return reinterpret_cast<uintptr_t>(own.address()); });

    nb::class_<queue>(module, "Queue")
        .def(nb::init<int, int, uintptr_t, nb::object, nb::object, bool>(), nb::arg("gpu"), nb::arg("threads"),
             nb::arg("stream"), nb::arg("stream_owner").none(), nb::arg("allocate").none(), nb::arg("waits"));

    nb::class_<recipe>(module, "Recipe")
        .def(nb::init<const nb::dict&, const nb::dict&, const nb::dict&, const std::vector<uintptr_t>&>());

    nb::class_<plan>(module, "Plan")
        .def(nb::init<queue&, const recipe&, nb::handle, const nb::list&>(), nb::keep_alive<1, 2>())
        .def(nb::init<queue&, const nb::dict&, const nb::dict&, const nb::dict&>(), nb::keep_alive<1, 2>())
        .def("count", &plan::count)
        .def("fill", &plan::fill)
        .def("refresh", &plan::refresh);

    nb::class_<group>(module, "Group")
        .def(nb::init<nb::object>())
        .def_rw("has_failed", &group::has_failed)
        .def("agree", [](group& ranks, queue& on, std::string_view status, const char* sentence) {
            const auto own = static_cast<sprocket_status>(enumerator(status));
            ranks.run(on, [&] { return sprocket_group_agree(&ranks, own, sentence); });
        });

    nb::class_<exchange>(module, "Exchange")
        .def(nb::init<queue&, group&, const nb::dict&, const nb::dict&, const nb::dict&>(), nb::keep_alive<1, 2>(),
             nb::keep_alive<1, 3>())
        .def("count", &exchange::count)
        .def("fill", &exchange::fill)
        .def("refresh", &exchange::refresh);

    nb::class_<ranking>(module, "Ranking")
        .def(nb::init<queue&, const nb::dict&, std::string_view, group*,
                      const std::vector<std::pair<nb::dict, nb::dict>>&>(),
             nb::arg("queue"), nb::arg("rule"), nb::arg("score_type"), nb::arg("group").none(), nb::arg("members"),
             nb::keep_alive<1, 2>())
        .def("prune_in_place", &ranking::prune_in_place);
}
