// Each entry counts the smaller ones of its row, many rows to a block.
#include "convert/sort_rows.hpp"

namespace sprocket::detail {

namespace {

/// `Unique` is a key and, below it, its place in the row: no two are equal, and equal keys keep their order.
template <class Index, class Unique>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::short_rows<Index>::threads, tuning::short_rows<Index>::resident)
    sort_short_rows_kernel(row_offsets a, extent entries, const uint8_t* tiles_wanted, sortable data)
{
    using tile = tuning::short_rows<Index>;

    static_assert(short_tile_entries + tuning::longest_short_row <= tile::size);
    struct storage {
        Index marks[tile::size];
        Unique keys[tile::size];
    };
    auto& shared = block_shared<storage>();
    const int64_t tile_first = block_index() * short_tile_entries;
    const int64_t tile_end = lesser<int64_t>(tile_first + tile::size, entries.get());
    if (tile_end <= tile_first || tiles_wanted[block_index()] == 0) {
        return;
    }
    const wave_slice<tile::items> slice(tile_first, tile_end);

    // Where the row starts in the tile and, above that, where it ends; 0 for rows that this block does not sort.
    constexpr int end_shift = 16;
    Index spans[tile::items];
    find_rows<tile>(a, tile_first, tile_end, shared.marks, spans, [&](int64_t /*number*/, interval row) {
        const int64_t length = row.last - row.first;
        const bool is_ours = length > 1 && length <= tuning::longest_short_row && row.first >= tile_first &&
                             row.first < tile_first + short_tile_entries;
        return is_ours ? (row.last - tile_first) << end_shift | (row.first - tile_first) : 0;
    });
    const auto start_of = [&](int round) { return static_cast<int>(spans[round] & ((1 << end_shift) - 1)); };

    Index keys[tile::items];
    Index values[tile::items];
    SPROCKET_UNROLL
    for (int round = 0; round < tile::items; ++round) {
        spans[round] = slice.has(round) ? spans[round] : 0;
        keys[round] = spans[round] != 0 ? data.keys.get<Index>(slice.position(round)) : 0;
        values[round] = spans[round] != 0 ? data.value<Index>(slice.position(round)) : 0;
    }
    SPROCKET_UNROLL
    for (int round = 0; round < tile::items; ++round) {
        const int at = slice.start + slice.offset(round);
        shared.keys[at] = static_cast<Unique>(keys[round]) << tuning::short_row_bits |
                          ((at - start_of(round)) & ((1 << tuning::short_row_bits) - 1));
    }
    __syncthreads();

    SPROCKET_UNROLL
    for (int round = 0; round < tile::items; ++round) {
        if (spans[round] != 0) {
            const Unique own = shared.keys[slice.start + slice.offset(round)];
            int smaller = 0;
            for (int i = start_of(round); i < static_cast<int>(spans[round] >> end_shift); ++i) {
                smaller += shared.keys[i] < own ? 1 : 0;
            }
            data.set<Index>(tile_first + start_of(round) + smaller, keys[round], values[round]);
        }
    }
}

} // namespace

void sort_short_rows(context& ctx, row_offsets a, extent entries, const uint8_t* tiles_wanted, sortable data,
                     sort_widths widths)
{
    widths.wide_arrays = widths.wide_arrays || a.rows > INT32_MAX;
    widths.dispatch(tuning::short_row_bits, [&](auto index, auto unique) {
        using tile = tuning::short_rows<decltype(index)>;
        launch(ctx, sort_short_rows_kernel<decltype(index), decltype(unique)>,
               {divide_up(entries.bound, short_tile_entries), tile::threads}, a, entries, tiles_wanted, data);
    });
}

} // namespace sprocket::detail
