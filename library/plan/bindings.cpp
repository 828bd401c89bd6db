#include "plan/program.hpp"

#include "backends/workspace.hpp"

namespace sprocket::detail {

bool program::is_of_target(const planned_matrix& a) const
{
    bool found = false;
    for_each_buffer(a, [&](buffer_id id) { found = found || (*this)[id].is_of_target(); });
    return found;
}

bool program::needs_workspace() const
{
    return workspace_bytes > workspace::alignment;
}

void bindings::set_arena(home where, void* memory)
{
    (*this)[where] = workspace(memory).take_bytes(0);
}

void bindings::set_source(const matrix_view& source)
{
    (*this)[home::source_offsets] = source.offsets.data;
    (*this)[home::source_rows] = source.row_indices.data;
    (*this)[home::source_columns] = source.column_indices.data;
    (*this)[home::source_values] = source.values;
}

void bindings::set_rule(const sprocket_rule& rule)
{
    (*this)[home::mask] = const_cast<void*>(rule.mask);
    (*this)[home::scores] = const_cast<void*>(rule.scores);
    (*this)[home::row_scale] = const_cast<void*>(rule.row_scale);
    (*this)[home::column_scale] = const_cast<void*>(rule.column_scale);
    (*this)[home::row_list] = const_cast<void*>(rule.selected_rows);
    (*this)[home::column_list] = const_cast<void*>(rule.selected_columns);
    (*this)[home::defect] = rule.defect;
    (*this)[home::cuts] = rule.cuts;
}

void bindings::set_target(const matrix_view& target)
{
    (*this)[home::target_offsets] = target.offsets.data;
    (*this)[home::target_rows] = target.row_indices.data;
    (*this)[home::target_columns] = target.column_indices.data;
    (*this)[home::target_values] = target.values;
    capacity = target.entries;
}

bindings bindings::stand_ins()
{
    static word128 anywhere;
    bindings all;
    all.addresses_.fill(&anywhere);
    return all;
}

index_array bindings::array(const program& work, buffer_id id) const
{
    if (!id) {
        return {};
    }
    if (id == work.result.count && count) {
        return count;
    }
    if (id == work.demand && demand) {
        return demand;
    }
    const buffer& named = work[id];
    return {static_cast<char*>(addresses_[static_cast<int>(named.lives_in)]) + named.offset, named.wide, named.base};
}

matrix_view bindings::bind(const program& work, const planned_matrix& a) const
{
    matrix_view view{a,
                     array(work, a.offsets),
                     array(work, a.row_indices),
                     array(work, a.column_indices),
                     array(work, a.values).data,
                     array(work, a.count)};
    if (a.count && a.count == work.result.count && entries) {
        view.entries = *entries;
        view.count = {};
    }
    if (work.is_of_target(a) || (a.offsets && work[a.offsets].points_into_target)) {
        view.entries = lesser(view.entries, capacity);
    }
    return view;
}

step bindings::bind(const program& work, const planned_step& planned) const
{
    const auto at = [&](buffer_id id) { return array(work, id); };
    const auto& route = planned.route;
    return {planned.op,
            bind(work, planned.in),
            bind(work, planned.out),
            at(planned.scratch).data,
            planned.keep,
            {route.conjugate, at(route.sources), at(route.starts), at(route.order), route.merge, route.use,
             route.order_length},
            planned.passes,
            at(planned.verdict).data,
            at(planned.defect).data,
            at(planned.outcome).data,
            nullptr,
            at(planned.row_scale).data,
            at(planned.column_scale).data,
            planned.digits,
            planned.does,
            planned.op == operation::pointwise ? bind(work, planned.other) : matrix_view{},
            planned.other_flipped,
            at(planned.row_list),
            at(planned.column_list),
            planned.by,
            planned.sees,
            planned.block,
            planned.out.column_indices && work[planned.out.column_indices].lives_in == home::workspace};
}

void bindings::run(context& ctx, const program& work, std::size_t first, std::size_t end) const
{
    for (std::size_t i = first; i < end; ++i) {
        detail::run(ctx, bind(work, work.steps[i]));
    }
}

} // namespace sprocket::detail
