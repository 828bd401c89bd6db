// sprocket._native: the C API, with dicts for its structs and exceptions for its statuses. _native.pyi describes it.
#include "queue.hpp"

#include <memory>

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

    void convert(const nb::dict& target)
    {
        arrays outputs;
        const sprocket_matrix to = updated(target_, target, outputs);
        queue_.run([&] { return sprocket_convert(plan_, &to, nullptr); });
    }

    void refresh(uintptr_t stream, const array& source_values, const array& target_values)
    {
        queue_.set_stream(stream);
        queue_.run([&] { return sprocket_refresh(plan_, source_values.data(), address_of(target_values)); });
    }

private:
    queue& queue_;
    arrays inputs_;
    sprocket_matrix target_;
    sprocket_plan* plan_ = nullptr;
};

} // namespace

} // namespace sprocket::python

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro declares it.
NB_MODULE(_native, module)
{
    using namespace sprocket::python;

    // A script may well hold a refresh until it exits.
    nb::set_leak_warnings(false);
    module.attr("version") = sprocket_version();
    module.attr("backend") = sprocket_backend();

    nb::class_<queue>(module, "Queue")
        .def(nb::init<int, int, uintptr_t, nb::object, nb::object, bool>(), nb::arg("gpu"), nb::arg("threads"),
             nb::arg("stream"), nb::arg("stream_owner").none(), nb::arg("allocate").none(), nb::arg("waits"));

    nb::class_<plan>(module, "Plan")
        .def(nb::init<queue&, const nb::dict&, const nb::dict&, const nb::dict&>(), nb::keep_alive<1, 2>())
        .def("count", &plan::count)
        .def("fill", &plan::fill)
        .def("convert", &plan::convert)
        .def("refresh", &plan::refresh);
}
