// CSR to CSC: by the straight route where its writes stay in the cache, and otherwise by the radix sort.
#include "backends/cpu/locality.hpp"
#include "backends/cpu/radix_sort.hpp"
#include "backends/cpu/steps.hpp"
#include "backends/cpu/straight_route.hpp"

namespace sprocket::detail::cpu {

namespace {

struct transpose_layout {
    bool wide;
    index_array columns; ///< of the sorted entries, or else the counters of the straight route
    radix_sort sort;

    transpose_layout(workspace& memory, const step& work)
        : wide(work.in.column_indices.wide || work.out.column_indices.wide || work.out.offsets.wide),
          columns(memory.take_indices(work.in.entries, wide)), sort(memory, work.in.entries, wide, true, work.out.type)
    {
    }
};

} // namespace

std::size_t transpose_bytes(const step& work)
{
    return bytes_for<transpose_layout>(work);
}

void transpose(team crew, const step& work)
{
    const csr_view a = csr_of(work.in);
    const csr_view t = csr_of(work.out);
    const int64_t entries = lesser(a.entries.get(), t.entries.bound);
    workspace memory(work.scratch);
    const transpose_layout room(memory, work);
    if (entries > 0 && stays_in_cache(a.indices, entries)) {
        const matrix_view counted = view_of(csr_view{a.rows, a.columns, entries, a.offsets, a.indices, a.values});
        if (const straight_route route(crew, {{{counted}}}, a.columns, room.wide); route.counters() <= entries) {
            route.write_offsets(room.columns.data, t.offsets);
            return route.move_entries(room.columns.data, t);
        }
    }
    offsets_to_rows(crew, {a.offsets, a.rows, entries}, t.indices);
    room.sort(crew, {a.indices, t.indices, a.values}, {room.columns, t.indices, t.values}, {0, entries}, a.columns);
    rows_to_offsets(crew, room.columns, entries, a.columns, t.offsets);
}

} // namespace sprocket::detail::cpu
