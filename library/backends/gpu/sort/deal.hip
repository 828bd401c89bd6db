// A stable partition is the transposition of one row, whose columns are the owners and whose values are positions.
#include "backends/gpu/sort/deal.hpp"

#include "backends/gpu/primitives/arrays.hpp"
#include "backends/gpu/primitives/for_each.hpp"
#include "backends/gpu/primitives/gather.hpp"
#include "backends/gpu/sort/transpose.hpp"
#include "backends/workspace.hpp"

namespace sprocket::detail {

namespace {

value_array as_values(index_array positions)
{
    return {positions.data, positions.wide ? SPROCKET_INT64 : SPROCKET_INT32};
}

struct deal_layout {
    index_array positions;
    index_array origins;
    csr_view row;
    csr_view by_owner;
    void* buffer;

    /// Until the indices move, their arrays hold the owners and the transposition's indices.
    deal_layout(workspace& memory, const dealing& job)
    {
        const int64_t entries = job.entries.entries.bound;
        const bool wide = entries > INT32_MAX;
        positions = memory.take_indices(entries, wide);
        origins = job.origins ? job.origins : memory.take_indices(entries, wide);
        row = {1, job.owners, entries, memory.take_indices(2, wide), job.dealt.row_indices, as_values(positions)};
        by_owner = {job.owners,        1, entries, memory.take_indices(job.owners + 1, wide), job.dealt.column_indices,
                    as_values(origins)};
        buffer = memory.take_bytes(static_cast<int64_t>(transpose_bytes(row, by_owner)));
    }
};

} // namespace

void deal(context& ctx, const dealing& job)
{
    const scratch<deal_layout> room(ctx, nullptr, job);
    const int64_t entries = job.entries.entries.bound;
    const index_array owners = room->row.indices;
    const index_array positions = room->positions;
    const index_array origins = room->origins;
    fill_sequence(ctx, room->row.offsets, 2, 0, entries);
    for_each(ctx, entries, [=] __device__(int64_t i) {
        owners.set(i, job.owner_of(job.entries.row_indices.get(i)));
        positions.set(i, i);
    });
    transpose(ctx, room->row, room->by_owner, room->buffer);
    copy_indices(ctx, room->by_owner.offsets, index_array(job.starts), job.owners + 1);
    for_each(ctx, entries, [=] __device__(int64_t i) {
        const int64_t from = origins.get(i);
        job.move_indices(from, job.owner_of(job.entries.row_indices.get(from)), i);
    });
    if (job.dealt.values.type != SPROCKET_PATTERN) {
        gather(ctx, job.entries.values, origins, entries, job.dealt.values);
    }
}

} // namespace sprocket::detail
