// Each entry counts the smaller ones of its row, many rows to a block.
#include "backends/gpu/sort/sort_rows.hpp"

namespace sprocket::detail {

namespace {

template <class Unique>
struct alignas(16) key_quad {
    Unique at[4];
};

/// How many of the keys from `start` to before `end` are below `own`. Whole quads are compared, and the surplus
/// answers masked off. Unless keys `Fill` their word, the top bit of a difference is the answer, which is cheaper.
template <bool Fill, class Unique>
SPROCKET_DEVICE int count_smaller(const key_quad<Unique>* quads, uint32_t start, uint32_t end, Unique own)
{
    static_assert(tuning::longest_short_row + 3 < 64);
    uint32_t earlier = 0;
    uint32_t later = 0;
    const key_quad<Unique>* quad = quads + start / 4;
    SPROCKET_KEEP_ROLLED
    do {
        const key_quad<Unique> keys = *quad;
        earlier = earlier << 4 | later >> 28;
        SPROCKET_UNROLL
        for (const Unique key : keys.at) {
            later = later << 1 |
                    (Fill ? uint32_t{key < own} : static_cast<uint32_t>((key - own) >> (8 * sizeof(Unique) - 1)));
        }
    } while (quad++ != quads + (end - 1) / 4);
    return popcount((uint64_t{earlier} << 32 | later) >> (-end % 4) << (64 - (end - start)));
}

/// `Unique` is a key and, below it, its place in the row: no two are equal, and equal keys keep their order. It
/// is also wide enough for the number of a row.
template <class Index, class Unique, bool Fill>
__global__ void SPROCKET_LAUNCH_BOUNDS((tuning::short_rows<Index, Unique>::threads),
                                       (tuning::short_rows<Index, Unique>::resident))
    sort_short_rows_kernel(row_offsets a, extent entries, const uint8_t* tiles_wanted, sort_ends ends)
{
    using tile = tuning::short_rows<Index, Unique>;
    using Key = std::make_signed_t<Unique>;
    constexpr int spare_bits = Fill ? 0 : 1; // clear also in a key that is out of range
    static_assert(short_tile_entries + tuning::longest_short_row <= tile::size);
    struct storage {
        Key marks[tile::size];
        union {
            Unique keys[tile::size];
            key_quad<Unique> quads[tile::size / 4];
        };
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
    Key spans[tile::items];
    find_rows<tile>(a, tile_first, tile_end, shared.marks, spans, [&](int64_t /*number*/, interval row) {
        const int64_t length = row.last - row.first;
        const bool is_ours = length >= ends.shortest_row && length <= tuning::longest_short_row &&
                             row.first >= tile_first && row.first < tile_first + short_tile_entries;
        return is_ours ? (row.last - tile_first) << end_shift | (row.first - tile_first) : 0;
    });
    const auto start_of = [&](int round) { return static_cast<int>(spans[round] & ((1 << end_shift) - 1)); };

    ends.with_value_width<Index>([&](auto word, sortable from, sortable to) {
        using Value = decltype(word);
        Key keys[tile::items];
        Value values[tile::items];
        SPROCKET_UNROLL
        for (int round = 0; round < tile::items; ++round) {
            spans[round] = slice.has(round) ? spans[round] : 0;
            keys[round] = spans[round] != 0 ? get_as<Index, Key>(from.keys, slice.position(round)) : 0;
            values[round] = spans[round] != 0 ? from.value<Value>(slice.position(round)) : 0;
        }
        SPROCKET_UNROLL
        for (int round = 0; round < tile::items; ++round) {
            const int at = slice.start + slice.offset(round);
            shared.keys[at] = static_cast<Unique>(keys[round]) << (tuning::short_row_bits + spare_bits) >> spare_bits |
                              ((at - start_of(round)) & ((1 << tuning::short_row_bits) - 1));
        }
        __syncthreads();

        SPROCKET_UNROLL
        for (int round = 0; round < tile::items; ++round) {
            if (spans[round] != 0) {
                const Unique own = shared.keys[slice.start + slice.offset(round)];
                const int smaller = count_smaller<Fill>(shared.quads, start_of(round),
                                                        static_cast<uint32_t>(spans[round] >> end_shift), own);
                to.set<Index>(tile_first + start_of(round) + smaller, keys[round], values[round]);
            }
        }
    });
}

} // namespace

void sort_short_rows(context& ctx, row_offsets a, extent entries, const uint8_t* tiles_wanted, sort_ends ends,
                     sort_widths widths)
{
    const auto run = [&](auto index, auto unique) {
        using Index = decltype(index);
        using Unique = decltype(unique);
        constexpr bool may_fill = sizeof(Unique) == 4;
        const auto kernel = widths.key_bits + tuning::short_row_bits == 32
                                ? &sort_short_rows_kernel<Index, Unique, may_fill>
                                : &sort_short_rows_kernel<Index, Unique, false>;
        launch(ctx, kernel, {divide_up(entries.bound, short_tile_entries), tuning::short_rows<Index, Unique>::threads},
               a, entries, tiles_wanted, ends);
    };
    if (a.rows > INT32_MAX) {
        run(int64_t{}, uint64_t{});
    } else {
        widths.dispatch(tuning::short_row_bits, run);
    }
}

} // namespace sprocket::detail
