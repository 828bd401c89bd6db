#include "plan/builder.hpp"

#include "model/error.hpp"

#include <algorithm>

namespace sprocket::detail {

namespace {

/// Too large a buffer is refused only when it is placed, since it may turn out to be the target's.
std::size_t bytes_or_most(int64_t count, int element_bytes)
{
    std::size_t bytes = 0;
    return __builtin_mul_overflow(count, element_bytes, &bytes) ? SIZE_MAX : bytes;
}

buffer_id append(program& work, const buffer& added)
{
    work.buffers.push_back(added);
    return {static_cast<int>(work.buffers.size()) - 1};
}

} // namespace

buffer_id builder::given(home where, index_array like)
{
    return append(work, {where, 0, like.wide, like.base});
}

planned_matrix builder::given_source(const matrix_view& source)
{
    planned_matrix a{source};
    if (a.has_offsets()) {
        a.offsets = given(home::source_offsets, source.offsets);
    }
    if (a.kind == structure::coordinates) {
        a.row_indices = given(home::source_rows, source.row_indices);
    }
    if (!a.is_dense()) {
        a.column_indices = given(home::source_columns, source.column_indices);
    }
    if (a.type != SPROCKET_PATTERN) {
        a.values = given(home::source_values);
    }
    return a;
}

buffer_id builder::new_indices(int64_t count, int64_t largest)
{
    const bool wide = largest > INT32_MAX;
    return append(work, {home::workspace, bytes_or_most(count, wide ? 8 : 4), wide});
}

buffer_id builder::new_values(int64_t count, value_type type)
{
    const index_array positions = as_positions({nullptr, type});
    return append(work, {home::workspace, bytes_or_most(count, bytes_of(type)), positions.wide, positions.base});
}

planned_matrix builder::with_new_rows(planned_matrix a, structure kind)
{
    a.kind = kind;
    a.offsets = a.has_offsets() ? new_indices(a.segments() + 1, a.entries) : buffer_id{};
    a.row_indices = kind == structure::coordinates ? new_indices(a.entries, a.rows) : buffer_id{};
    return a;
}

planned_matrix builder::with_new_entries(planned_matrix a)
{
    a.column_indices = a.is_dense() ? buffer_id{} : new_indices(a.entries, a.columns);
    return with_new_values(a, a.type);
}

planned_matrix builder::with_new_values(const planned_matrix& a, value_type type)
{
    return type == SPROCKET_PATTERN ? a.pattern() : a.with_values(new_values(a.value_count(), type), type);
}

planned_matrix builder::with_new_count(planned_matrix a)
{
    a.count = new_indices(1, INT64_MAX);
    return a;
}

planned_matrix builder::add(planned_step s)
{
    const operation_traits traits = traits_of(s.op);
    require(s.in.known >= traits.needs, "the planner gave a step a matrix that is not in order",
            SPROCKET_INTERNAL_ERROR);
    s.out.known = std::max({s.in.known, traits.gives, s.out.has_offsets() ? form::grouped : form::unknown});
    s.scratch = s.scratch ? s.scratch : new_scratch();
    work.steps.push_back(s);
    return s.out;
}

bool builder::is_written_after_count(buffer_id id) const
{
    bool is_earlier = work[id].lives_in != home::workspace;
    for (std::size_t i = 0; i < work.count_point; ++i) {
        for_each_buffer(work.steps[i], [&](buffer_id touched) { is_earlier = is_earlier || touched == id; });
    }
    return !is_earlier;
}

} // namespace sprocket::detail
