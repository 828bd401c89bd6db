#include "convert/coo.hpp"

#include "core/dispatch.hpp"
#include "primitives/arrays.hpp"
#include "primitives/entry_walk.hpp"
#include "primitives/scan.hpp"

namespace sprocket::detail {

namespace {

template <class Index>
struct write_row {
    index_array row_indices;
    SPROCKET_DEVICE void operator()(int64_t entry, Index row) const { row_indices.set<Index>(entry, row); }
};

/// Merges the offsets with the entries, so that tiles hold equally many of the two together: entry e comes at step
/// e + row + 1, after the offsets of its row and the rows before.
template <class Index>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::merge_offsets<Index>::threads, tuning::merge_offsets<Index>::resident)
    merge_offsets_kernel(index_array row_indices, extent entries, int64_t rows, index_array offsets)
{
    using tile = tuning::merge_offsets<Index>;
    struct storage {
        Index rows[tile::size];
    };
    auto& shared = block_shared<storage>();
    const interval steps{block_index() * tile::size, (block_index() + 1) * tile::size};
    const interval own = block_first_where(0, entries.get(), steps, [&](int64_t entry, int64_t step) {
        return entry + row_indices.get<Index>(entry) + 1 >= step;
    });
    const int count = count_before(own.last, own.first, tile::size);
    const wave_slice<tile::items> slice(own.first, own.first + count);
    Index loaded[tile::items];
    slice.load(loaded, [&](int64_t entry) { return row_indices.get<Index>(entry); });
    SPROCKET_UNROLL
    for (int round = 0; round < tile::items; ++round) {
        shared.rows[slice.start + slice.offset(round)] = loaded[round];
    }
    __syncthreads();

    const int64_t end_row = lesser(steps.last - own.last, rows + 1);
    for (int64_t row = greater<int64_t>(steps.first - own.first, 0) + thread_index(); row < end_row;
         row += tile::threads) {
        offsets.set(row, own.first + first_where(0, count, [&](int i) { return shared.rows[i] >= row; }));
    }
}

} // namespace

void offsets_to_rows(context& ctx, index_array offsets, int64_t rows, extent entries, index_array row_indices)
{
    with_index(row_indices.wide, [&](auto index) {
        using Index = decltype(index);
        for_each_entry<Index>(ctx, {offsets, rows}, entries, write_row<Index>{row_indices});
    });
}

void rows_to_offsets(context& ctx, index_array row_indices, extent entries, int64_t rows, index_array offsets)
{
    with_index(row_indices.wide, [&](auto index) {
        using tile = tuning::merge_offsets<decltype(index)>;
        launch(ctx, merge_offsets_kernel<decltype(index)>,
               {divide_up(entries.bound + rows + 1, tile::size), tile::threads}, row_indices, entries, rows, offsets);
    });
}

void counts_to_offsets(context& ctx, index_array counts, int64_t rows, index_array offsets)
{
    const scratch<prefix_sum> scan(ctx, nullptr, rows + 1, offsets.wide);
    copy_indices(ctx, counts, offsets.without_base(), rows);
    (*scan)(ctx, offsets, rows + 1);
}

} // namespace sprocket::detail
