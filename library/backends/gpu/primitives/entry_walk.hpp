// Finds the row of each entry of a CSR matrix. Tiles have equal numbers of entries, so long rows do not unbalance them.
#pragma once

#include "backends/gpu/primitives/block.hpp"
#include "backends/gpu/primitives/search.hpp"
#include "backends/gpu/primitives/tuning.hpp"

namespace sprocket::detail {

struct row_offsets {
    index_array offsets;
    int64_t rows = 0;

    SPROCKET_DEVICE interval entries_of(int64_t row) const { return {offsets.get(row), offsets.get(row + 1)}; }

    template <int Threads>
    SPROCKET_DEVICE void prefetch(interval span) const
    {
        const int count = count_before(span.last + 1, span.first, tuning::most_rows_to_prefetch);
        block_prefetch<Threads>(offsets.from(span.first).data, count * offsets.element_bytes());
    }

    /// The rows of a batch of entries from `first`, known to lie in `among` (both ends included). The searches take
    /// each step together, so that their loads overlap.
    template <class Index>
    SPROCKET_DEVICE void rows_of(int64_t first, interval among, Index* out) const
    {
        Index found[tuning::batch] = {};
        const index_array starts = offsets.from(among.first);
        for (auto left = static_cast<Index>(among.last - among.first + 1); left > 1; left -= left / 2) {
            SPROCKET_UNROLL
            for (int k = 0; k < tuning::batch; ++k) {
                found[k] += starts.get(found[k] + left / 2) <= first + k ? left / 2 : 0;
            }
        }
        SPROCKET_UNROLL
        for (int k = 0; k < tuning::batch; ++k) {
            out[k] = static_cast<Index>(among.first) + found[k];
        }
    }

    /// The rows of a tile's first and last entry, or rows up to `slack` further out. The whole block calls it.
    SPROCKET_DEVICE interval block_rows_of(interval entries, int slack = 0) const
    {
        return block_first_where(
            0, rows - 1, entries, [&](int64_t row, int64_t entry) { return offsets.get(row + 1) > entry; }, slack);
    }
};

struct row_number_label {
    SPROCKET_DEVICE int64_t operator()(int64_t row, interval /*entries*/) const { return row; }
};

template <class Index>
constexpr Index unmarked = -1;

/// The first half of find_rows_among: writes each row's label into `marks` at the entry where the row starts.
/// If the tile spans too many empty rows for that, each entry finds its row by binary search instead.
template <class Tile, class Index, class FindSpan, class Label = row_number_label>
SPROCKET_DEVICE void mark_rows(row_offsets a, int64_t tile_first, int64_t tile_end, Index* marks, FindSpan find_span,
                               Label label = {})
{
    constexpr int slice_size = Tile::items * wave_size;
    constexpr int most_rows_to_mark = 2 * Tile::size;
    const wave_slice<Tile::items> slice(tile_first, tile_end);
    SPROCKET_UNROLL
    for (int round = 0; round < Tile::items; ++round) {
        marks[slice.start + slice.offset(round)] = unmarked<Index>;
    }
    const interval span = find_span();

    if (span.last - span.first > Tile::threads * tuning::batch) {
        a.prefetch<Tile::threads>(span);
    }
    if (span.last - span.first < most_rows_to_mark) {
        batched(
            thread_index(), static_cast<int>(span.last - span.first) + 1, Tile::threads,
            [&](int i) { return a.entries_of(span.first + i); },
            [&](int i, interval row) {
                // The mark is repeated in each wave's slice that the row reaches, so no wave reads another's.
                const int end = count_before(row.last, tile_first, Tile::size);
                for (int at = count_before(row.first, tile_first, Tile::size); at < end;
                     at += slice_size - at % slice_size) {
                    marks[at] = static_cast<Index>(label(span.first + i, row));
                }
            });
    } else {
        static_assert(Tile::size % tuning::batch == 0);
        SPROCKET_KEEP_ROLLED
        for (int at = thread_index() * tuning::batch; at < tile_end - tile_first; at += Tile::threads * tuning::batch) {
            Index found[tuning::batch];
            a.rows_of(tile_first + at, span, found);
            SPROCKET_UNROLL
            for (int k = 0; k < tuning::batch; ++k) {
                marks[at + k] = static_cast<Index>(label(found[k], a.entries_of(found[k])));
            }
        }
    }
    __syncthreads();
}

/// Finds the row of each entry in this wave's slice of the tile [tile_first, tile_end). The whole block calls it.
/// `marks` is shared memory for a tile, free again after the caller's next barrier. Entries get label(row, its range of
/// entries), which must not be negative and is by default the row. find_span() must contain a barrier, and return a
/// range of rows that includes the tile's.
///
/// Each row marks the entry where it starts, and entries take the nearest mark before them.
template <class Tile, class Index, class FindSpan, class Label = row_number_label>
SPROCKET_DEVICE void find_rows_among(row_offsets a, int64_t tile_first, int64_t tile_end, Index* marks,
                                     Index (&rows)[Tile::items], FindSpan find_span, Label label = {})
{
    const wave_slice<Tile::items> slice(tile_first, tile_end);
    mark_rows<Tile>(a, tile_first, tile_end, marks, find_span, label);
    Index carried = 0;
    SPROCKET_UNROLL
    for (int round = 0; round < Tile::items; ++round) {
        const Index mark = marks[slice.start + slice.offset(round)];
        const lane_mask marked = ballot(mark != unmarked<Index>) & lanes_through();
        const Index nearest = shuffle(mark, highest_bit(marked | 1));
        rows[round] = marked != 0 ? nearest : carried;
        carried = shuffle(rows[round], wave_size - 1);
    }
}

/// The same, with a search for the tile's rows.
template <class Tile, class Index, class Label = row_number_label>
SPROCKET_DEVICE void find_rows(row_offsets a, int64_t tile_first, int64_t tile_end, Index* marks,
                               Index (&rows)[Tile::items], Label label = {})
{
    const auto search = [&] { return a.block_rows_of({tile_first, tile_end - 1}, tuning::row_search_slack); };
    find_rows_among<Tile>(a, tile_first, tile_end, marks, rows, search, label);
}

template <class Index, class Tile, class Work>
__global__ void SPROCKET_LAUNCH_BOUNDS(Tile::threads, Tile::resident) entry_walk_kernel(extent entries, Work work)
{
    struct alignas(16) storage {
        Index marks[Tile::size];
    };
    const int64_t end = entries.get();
    // Backwards: graphs tend to end in their emptiest rows, whose tiles take longest.
    for (int64_t first = (block_count() - 1 - block_index()) * Tile::size; first < end;
         first += block_count() * Tile::size) {
        work(first, end, block_shared<storage>().marks);
        __syncthreads();
    }
}

/// A block calls work(first entry of its tile, end of all entries, marks). `entries` may be unbounded.
template <class Index, class Tile, class Work>
void for_each_tile(context& ctx, extent entries, Work work)
{
    launch(ctx, entry_walk_kernel<Index, Tile, Work>, tile_grid(ctx, entries, Tile::size, Tile::threads), entries,
           work);
}

template <class Tile, class Visit>
struct visit_slices {
    row_offsets a;
    Visit visit;

    template <class Index>
    SPROCKET_DEVICE void operator()(int64_t first, int64_t end, Index* marks) const
    {
        Index rows[Tile::items];
        find_rows<Tile>(a, first, lesser<int64_t>(first + Tile::size, end), marks, rows);
        visit(wave_slice<Tile::items>(first, end), rows);
    }
};

/// Each wave calls visit(slice, rows) with its entries and their rows, for work that loads ahead or uses neighbouring
/// entries. `Index` must hold a row number.
template <class Index, class Tile = tuning::entry_walk<Index>, class Visit>
void for_each_slice(context& ctx, row_offsets a, extent entries, Visit visit)
{
    for_each_tile<Index, Tile>(ctx, entries, visit_slices<Tile, Visit>{a, visit});
}

template <class Visit>
struct visit_entries {
    Visit visit;

    template <int Items, class Index>
    SPROCKET_DEVICE void operator()(wave_slice<Items> slice, const Index (&rows)[Items]) const
    {
        slice.for_each([&](int round) { visit(slice.position(round), rows[round]); });
    }
};

/// visit(entry, row) for every entry, in any order.
template <class Index = int64_t, class Tile = tuning::entry_walk<Index>, class Visit>
void for_each_entry(context& ctx, row_offsets a, extent entries, Visit visit)
{
    for_each_slice<Index, Tile>(ctx, a, entries, visit_entries<Visit>{visit});
}

} // namespace sprocket::detail
