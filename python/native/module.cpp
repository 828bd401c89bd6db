// sprocket._native: the C API, with dicts for its structs and exceptions for its statuses. _native.pyi describes it.
#include "group.hpp"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <utility>

namespace sprocket::python {

namespace {

class plan {
public:
    plan(queue& on, const nb::dict& source, const nb::dict& rule, const nb::dict& target)
        : queue_(on), target_(updated(sprocket_matrix{}, target, inputs_))
    {
        const sprocket_matrix from = updated(sprocket_matrix{}, source, inputs_);
        const sprocket_rule by = updated(sprocket_rule{}, rule, inputs_);
        on.run([&] { return sprocket_plan_create(on.context(), &from, &by, &target_, &plan_); });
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

    void fill(const nb::dict& target)
    {
        arrays outputs;
        const sprocket_matrix to = updated(target_, target, outputs);
        queue_.run([&] { return sprocket_fill(plan_, &to); });
    }

    void refresh(uintptr_t stream, const array& source_values, const array& target_values)
    {
        queue_.set_stream(stream);
        queue_.run([&] { return sprocket_refresh(plan_, source_values.address(), target_values.address()); });
    }

private:
    queue& queue_;
    arrays inputs_;
    sprocket_matrix target_;
    sprocket_plan* plan_ = nullptr;
};

/// A plan across ranks.
class exchange {
public:
    exchange(queue& on, group& ranks, const nb::dict& source, const nb::dict& rule, const nb::dict& target)
        : queue_(on), ranks_(ranks)
    {
        const sprocket_matrix from = updated(sprocket_matrix{}, source, inputs_);
        const sprocket_rule by = updated(sprocket_rule{}, rule, inputs_);
        target_ = updated(sprocket_matrix{}, target, inputs_);
        ranks.run(on, [&] {
            return sprocket_exchange_create(on.context(), &ranks, &from, &by, &target_, &exchange_, &entries_);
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

    void fill(const nb::dict& target)
    {
        arrays outputs;
        const sprocket_matrix to = updated(target_, target, outputs);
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

class ranking {
public:
    /// A finished one, across ranks. Each member is a matrix and its rule.
    ranking(queue& on, const nb::dict& rule, std::string_view score_type, group& ranks,
            const std::vector<std::pair<nb::dict, nb::dict>>& members)
        : queue_(on)
    {
        arrays inputs;
        std::vector<std::pair<sprocket_matrix, sprocket_rule>> structs;
        std::vector<sprocket_member> own;
        structs.reserve(members.size());
        for (const auto& [matrix, its_rule] : members) {
            structs.emplace_back(updated(sprocket_matrix{}, matrix, inputs),
                                 updated(sprocket_rule{}, its_rule, inputs));
            own.push_back({&structs.back().first, &structs.back().second});
        }
        const sprocket_rule by = updated(sprocket_rule{}, rule, inputs);
        const auto type = static_cast<sprocket_value_type>(enumerator(score_type));
        sprocket_ranking_state state{};
        ranks.run(on, [&] {
            return sprocket_ranking_create_across(on.context(), &ranks, &by, type, own.data(),
                                                  static_cast<int64_t>(own.size()), &ranking_, &state);
        });
    }

    ranking(queue& on, const nb::dict& rule, std::string_view score_type) : queue_(on)
    {
        const sprocket_rule by = updated(sprocket_rule{}, rule, inputs_);
        const auto type = static_cast<sprocket_value_type>(enumerator(score_type));
        on.run([&] { return sprocket_ranking_create(on.context(), &by, type, &ranking_); });
    }
    ranking(const ranking&) = delete;
    ranking& operator=(const ranking&) = delete;
    ~ranking() { sprocket_ranking_destroy(ranking_); }

    const sprocket_ranking* get() const { return ranking_; }

    void add(const nb::dict& matrix, const nb::dict& rule)
    {
        members_.emplace_back(updated(sprocket_matrix{}, matrix, inputs_), updated(sprocket_rule{}, rule, inputs_));
    }

    /// Returns whether that was the last.
    bool run_pass()
    {
        queue_.run([&] {
            sprocket_status status = SPROCKET_SUCCESS;
            for (auto next = members_.begin(); next != members_.end() && status == SPROCKET_SUCCESS; ++next) {
                status = sprocket_ranking_add(ranking_, &next->first, &next->second);
            }
            return status;
        });
        sprocket_ranking_state state{};
        queue_.run([&] { return sprocket_ranking_end_pass(ranking_, &state); });
        return state.is_finished != 0;
    }

private:
    queue& queue_;
    arrays inputs_;
    std::vector<std::pair<sprocket_matrix, sprocket_rule>> members_;
    sprocket_ranking* ranking_ = nullptr;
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

    nb::class_<array>(module, "Array").def(nb::init<nb::ndarray<nb::ro>>(), nb::arg("tensor").noconvert());

    nb::class_<queue>(module, "Queue")
        .def(nb::init<int, int, uintptr_t, nb::object, nb::object, bool>(), nb::arg("gpu"), nb::arg("threads"),
             nb::arg("stream"), nb::arg("stream_owner").none(), nb::arg("allocate").none(), nb::arg("waits"));

    nb::class_<plan>(module, "Plan")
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
        .def(nb::init<queue&, const nb::dict&, std::string_view, group&,
                      const std::vector<std::pair<nb::dict, nb::dict>>&>(),
             nb::keep_alive<1, 2>())
        .def(nb::init<queue&, const nb::dict&, std::string_view>(), nb::keep_alive<1, 2>())
        .def("add", &ranking::add)
        .def("run_pass", &ranking::run_pass);
}
