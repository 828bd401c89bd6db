// Lets the last tiles of the bucket sort wait in the target, at the start of its indices.
//
// All other buckets are gathered before the late ones, whose indices belong there. That frees the end of each tile. The
// late entries, at the starts of the overflow's tiles, then take refuge in their mirror images among the tiles before.
// If some tile and its image hold too many late entries for that, only their rows move, and take the place of values.
#include "backends/gpu/sort/bucket_tables.hpp"

#include "backends/gpu/primitives/search.hpp"

namespace sprocket::detail {

namespace {

constexpr int threads = bucket_tile::threads;

/// One block. `covered` is how many indices of the target the overflow lies in.
__global__ void SPROCKET_LAUNCH_BOUNDS(threads, 0)
    find_late_buckets_kernel(bucket_tables tables, int held_tiles, int covered, extent entries)
{
    await_previous_kernel();
    const auto buckets = static_cast<int>(wave_first_where(
        0, tables.shape.buckets, [&](int64_t bucket) { return tables.bucket_starts[bucket] >= covered; }));
    const auto pieces = static_cast<int>(wave_first_where(0, tables.most_pieces, [&](int64_t number) {
        return tables.pieces[number].count == 0 || tables.pieces[number].bucket >= buckets;
    }));
    const uint16_t* const late_in = tables.runs_of(buckets);
    const int64_t tiles = divide_up(entries.get(), bucket_tile::size);
    int crowded = 0;
    for (int tile = held_tiles + thread_index(); tile < tiles; tile += threads) {
        crowded += late_in[tile] + late_in[2 * held_tiles - 1 - tile] > bucket_tile::size ? 1 : 0;
    }
    crowded = block_exclusive_sum<threads>(crowded).total;
    if (thread_index() == 0) {
        *tables.late = {buckets, pieces, crowded != 0 ? 1 : 0};
        tables.next_piece[1] = crowded != 0 ? 0 : pieces;
        tables.next_piece[2] = 0;
    }
}

/// A block for each tile of the overflow.
__global__ void SPROCKET_LAUNCH_BOUNDS(threads, 0)
    clear_overflow_kernel(bucket_tables tables, grouped_tiles from, extent entries)
{
    await_previous_kernel();
    const late_buckets late = *tables.late;
    const auto first = static_cast<uint32_t>(from.held + block_index() * bucket_tile::size);
    const int count = first < entries.get() ? tables.runs_of(late.buckets)[first / bucket_tile::size] : 0;
    batched(
        thread_index(), count, threads, [&](int slot) { return *from.pair_at(first + slot); },
        [&](int slot, row_and_value pair) {
            if (late.is_crowded != 0) {
                from.refuge_of(first + slot)->value = pair.row;
            } else {
                *from.refuge_of(first + slot) = pair;
            }
        });
}

} // namespace

void find_late_buckets(context& ctx, const bucket_tables& tables, const grouped_tiles& from, const csr_view& t)
{
    const row_and_value* const end = from.overflow + (int64_t{tables.shape.tiles} * bucket_tile::size - from.held);
    const int64_t bytes = reinterpret_cast<const char*>(end) - static_cast<const char*>(t.indices.data);
    launch(ctx, find_late_buckets_kernel, grid{1, threads}.early(), tables,
           static_cast<int>(from.held / bucket_tile::size), static_cast<int>(bytes / t.indices.element_bytes()),
           t.entries);
}

void clear_overflow(context& ctx, const bucket_tables& tables, const grouped_tiles& from, extent entries)
{
    launch(ctx, clear_overflow_kernel, grid{tables.shape.tiles - from.held / bucket_tile::size, threads}.early(),
           tables, from, entries);
}

} // namespace sprocket::detail
