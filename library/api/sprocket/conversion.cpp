#include "api/sprocket/handles.hpp"
#include "model/checks.hpp"

using namespace sprocket::detail;

namespace {

template <class Plan, class Body>
sprocket_status with_plan(Plan* plan, Body body)
{
    return with_handle(plan, "plan is null", body);
}

} // namespace

sprocket_status sprocket_plan_create(sprocket_context* context, const sprocket_matrix* source,
                                     const sprocket_rule* rule, const sprocket_matrix* target, sprocket_plan** plan)
{
    return guarded([&] {
        checked(plan, "plan is null") = nullptr;
        const device_scope current(checked(context, "context is null"));
        const sprocket_matrix from = read_struct(source, "source");
        const sprocket_matrix to = read_struct(target, "target");
        const sprocket_rule how = rule != nullptr ? read_struct(rule, "rule") : sprocket_rule{};
        *plan = new sprocket_plan(*context, from, how, to, how.ranking);
    });
}

void sprocket_plan_destroy(sprocket_plan* plan)
{
    if (plan != nullptr) {
        const device_scope current(plan->owner());
        delete plan;
    }
}

sprocket_status sprocket_plan_set_source(sprocket_plan* plan, const sprocket_matrix* source, const void* mask)
{
    return with_plan(plan, [&] { plan->set_source(read_struct(source, "source"), mask); });
}

sprocket_status sprocket_plan_explain(sprocket_plan* plan, const char** text)
{
    return with_plan(plan, [&] { checked(text, "text is null") = plan->explanation().c_str(); });
}

sprocket_status sprocket_plan_workspace_size(const sprocket_plan* plan, size_t* bytes)
{
    return with_plan(plan, [&] { checked(bytes, "bytes is null") = plan->workspace_bytes(); });
}

sprocket_status sprocket_plan_set_workspace(sprocket_plan* plan, void* workspace, size_t bytes)
{
    return with_plan(plan, [&] { plan->set_workspace(workspace, bytes); });
}

sprocket_status sprocket_count(sprocket_plan* plan, int64_t* entries)
{
    return with_plan(plan, [&] {
        require(entries != nullptr, "entries is null");
        *entries = plan->count();
    });
}

sprocket_status sprocket_fill(sprocket_plan* plan, const sprocket_matrix* target)
{
    return with_plan(plan, [&] { plan->fill(read_struct(target, "target")); });
}

sprocket_status sprocket_convert(sprocket_plan* plan, const sprocket_matrix* target, sprocket_outcome* outcome)
{
    return with_plan(plan, [&] { plan->convert(read_struct(target, "target"), outcome); });
}

sprocket_status sprocket_refresh(sprocket_plan* plan, const void* source_values, void* target_values)
{
    return with_plan(plan, [&] { plan->refresh(source_values, target_values); });
}

sprocket_status sprocket_validate(sprocket_context* context, const sprocket_matrix* matrix, sprocket_form form,
                                  sprocket_finding* finding)
{
    return guarded([&] {
        const device_scope current(checked(context, "context is null"));
        require(!context->is_capturing(), "validation waits, so a graph cannot capture it", SPROCKET_NOT_SUPPORTED);
        require_between(form, SPROCKET_WELL_FORMED, SPROCKET_CANONICAL, "form");
        const sprocket_matrix given = read_struct(matrix, "matrix");
        const matrix_view view = checked_matrix(given, "matrix", false);
        // A report that waits from an earlier call must not hide the finding, which is what it asks the caller to get.
        std::exception_ptr earlier;
        try {
            context->wait();
        } catch (const error&) {
            earlier = std::current_exception();
        }
        require_form(*context, view, form, index_names::fields("matrix", given.format), finding);
        if (earlier) {
            std::rethrow_exception(earlier);
        }
    });
}
