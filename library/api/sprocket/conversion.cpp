#include "api/sprocket/checks.hpp"
#include "api/sprocket/handles.hpp"
#include "api/sprocket/inspect.hpp"

using namespace sprocket::detail;

namespace {

template <class T>
T& checked(T* pointer, const char* if_null)
{
    require(pointer != nullptr, if_null);
    return *pointer;
}

} // namespace

sprocket_status sprocket_plan_create(sprocket_context* context, const sprocket_matrix* source,
                                     const sprocket_rule* rule, const sprocket_matrix* target, sprocket_plan** plan)
{
    return guarded([&] {
        checked(plan, "plan is null") = nullptr;
        *plan = new sprocket_plan(checked(context, "context is null"), source, rule, target);
    });
}

void sprocket_plan_destroy(sprocket_plan* plan)
{
    delete plan;
}

sprocket_status sprocket_plan_workspace_size(const sprocket_plan* plan, size_t* bytes)
{
    return guarded([&] { checked(bytes, "bytes is null") = checked(plan, "plan is null").workspace_bytes(); });
}

sprocket_status sprocket_plan_set_workspace(sprocket_plan* plan, void* workspace, size_t bytes)
{
    return guarded([&] { checked(plan, "plan is null").set_workspace(workspace, bytes); });
}

sprocket_status sprocket_count(sprocket_plan* plan, int64_t* entries)
{
    return guarded([&] {
        require(entries != nullptr, "entries is null");
        *entries = checked(plan, "plan is null").count();
    });
}

sprocket_status sprocket_fill(sprocket_plan* plan, const sprocket_matrix* target)
{
    return guarded([&] { checked(plan, "plan is null").fill(target); });
}

sprocket_status sprocket_convert(sprocket_plan* plan, const sprocket_matrix* target, sprocket_outcome* outcome)
{
    return guarded([&] { checked(plan, "plan is null").convert(target, outcome); });
}

sprocket_status sprocket_refresh(sprocket_plan* plan, const void* source_values, void* target_values)
{
    return guarded([&] { checked(plan, "plan is null").refresh(source_values, target_values); });
}

sprocket_status sprocket_validate(sprocket_context* context, const sprocket_matrix* matrix, sprocket_form form,
                                  sprocket_finding* finding)
{
    return guarded([&] {
        require(!checked(context, "context is null").is_capturing(), "validation waits, so a graph cannot capture it",
                SPROCKET_NOT_SUPPORTED);
        require_between(form, SPROCKET_WELL_FORMED, SPROCKET_CANONICAL, "form");
        const any_view view = checked_matrix(matrix, "matrix", false);
        require_form(*context, view, form, index_names::fields("matrix", matrix->format), finding);
    });
}
