// Finds the blocks of each block row by merging its rows, with a lane for each row.
//
// So that no block row sets the time, a long one is cut at block columns into pieces of about equal size, which merge
// on their own. Cut t falls at entry t * (piece size) of the source, were its entries ordered by block. The number of
// cuts is capped, which sizes the workspace without a count of the entries.
#pragma once

#include "backends/gpu/formats/block_source.hpp"
#include "backends/gpu/primitives/block.hpp"
#include "backends/gpu/primitives/search.hpp"
#include "backends/gpu/primitives/tuning.hpp"

namespace sprocket::detail {

struct block_cut {
    int64_t block_row; ///< negative if the cut fell in a short one, and is not made
    int64_t block_column;
};

enum class merge_goal {
    count_block_rows, ///< add to `counts`, for each block row
    count_pieces,     ///< add to `counts`, for each cut, the blocks of the piece that ends there
    write_indices,    ///< given the prefix sums of count_pieces in `counts`
};

/// Neighbouring lanes that work on one piece. A lane's rows are `member`, `member + size`, and so on.
struct lane_group {
    int size;
    int member;

    SPROCKET_DEVICE explicit lane_group(int block_height)
        : size(1 << bits_for(lesser(block_height, int{wave_size}))), member(lane_index() & (size - 1))
    {
    }

    template <class T, class Combine>
    SPROCKET_DEVICE T reduce(T value, Combine combine) const
    {
        for (int distance = size / 2; distance > 0; distance /= 2) {
            value = combine(value, shuffle(value, lane_index() ^ distance));
        }
        return value;
    }

    template <class T>
    SPROCKET_DEVICE T least(T value) const
    {
        return reduce(value, [](T a, T b) { return lesser(a, b); });
    }

    /// first_where with a probe a lane, by the whole wave.
    template <class Index, class Predicate>
    SPROCKET_DEVICE Index first_where(Index end, Predicate holds) const
    {
        const int bits = bits_for(size) + (size == 1 ? 1 : 0);
        int64_t found = 0;
        for (int shift = (bits_for(int64_t{end} + 1) - 1) / bits * bits; shift >= 0; shift -= bits) {
            const int64_t probe = found + ((member + int64_t{1}) << shift) - 1;
            found += int64_t{reduce(probe < end && !holds(static_cast<Index>(probe)) ? 1 : 0, plus{})} << shift;
        }
        return static_cast<Index>(found);
    }

    /// Deals `count` items to the grid's groups. Whole waves call visit(item), so `item` may be past the end.
    template <class Visit>
    SPROCKET_DEVICE void for_each(int64_t count, Visit visit) const
    {
        const int bits = bits_for(size);
        const int64_t first_thread = block_index() * tuning::block_merge::threads + wave_index() * wave_size;
        const int64_t step = block_count() * tuning::block_merge::threads >> bits;
        for (int64_t first = first_thread >> bits; first < count; first += step) {
            visit(first + (lane_index() >> bits));
        }
    }
};

template <class Source>
struct block_merge {
    using Index = typename Source::index;
    using row_number = typename Source::row_number;
    using row = typename Source::row;
    static constexpr Index no_column = sizeof(Index) == 4 ? INT32_MAX : INT64_MAX;

    /// Only the drop-in passes a source of unknown order, and its indices have 32 bits. The others save registers.
    static constexpr bool may_doubt = sizeof(Index) == 4;

    Source a;
    bsr_view c;
    divisor_for<Index> width;
    int least_piece_bits;
    int64_t most_cuts;
    block_cut* cuts;
    int64_t* counts;
    int64_t* doubt; ///< as order_check has it

    /// The block columns [first_column, end_column) of a block row, which follow `cuts_before` of its cuts.
    struct piece {
        bool exists = false;
        bool whole = false;
        Index block_row = 0;
        Index first_column = 0;
        Index end_column = 0;
        int first_cut = 0;
        int cuts_before = 0;
    };

    SPROCKET_DEVICE int piece_bits() const
    {
        // Duplicates can outnumber the elements, by which the room for cuts may have been sized.
        int bits = least_piece_bits;
        while (most_cuts << bits < a.entries()) {
            ++bits;
        }
        return bits;
    }

    SPROCKET_DEVICE static int cuts_before(int64_t entry, int bits)
    {
        return static_cast<int>((entry + (int64_t{1} << bits) - 1) >> bits);
    }

    SPROCKET_DEVICE interval entries_of(Index block_row) const
    {
        return {a.entries_before(static_cast<row_number>(block_row) * c.shape.rows),
                a.entries_before(static_cast<row_number>(block_row + 1) * c.shape.rows)};
    }

    SPROCKET_DEVICE row row_of(Index block_row, int within) const
    {
        return a.at(static_cast<row_number>(block_row) * c.shape.rows + within);
    }

    /// How many entries of a row lie before a block column.
    SPROCKET_DEVICE Index seek(row in, Index block_column) const
    {
        const int64_t column = int64_t{block_column} * c.shape.columns;
        return first_where<Index>(0, column == 0 ? 0 : in.length, [&](Index k) { return a.column(in, k) >= column; });
    }

    SPROCKET_DEVICE Index column_or_none(row in, Index k) const { return k < in.length ? a.column(in, k) : no_column; }

    /// The last block column that has no more than the cut's share of entries before it. Where blocks are full, the top
    /// row tells which that is; elsewhere it takes a bisection.
    SPROCKET_DEVICE block_cut find_cut(lane_group group, int64_t cut, bool exists, int bits) const
    {
        const int64_t entry = exists ? cut << bits : 0;
        const auto block_row = group.first_where(static_cast<Index>(c.blocks.rows - 1),
                                                 [&](Index i) { return entries_of(i).last > entry; });
        const interval entries = entries_of(block_row);
        const bool made = exists && entries.last - entries.first > int64_t{1} << bits;
        const auto is_within_share = [&](bool asked, int64_t block_column) {
            Index before = 0;
            for (int r = group.member; asked && r < c.shape.rows; r += group.size) {
                before += seek(row_of(block_row, r), static_cast<Index>(block_column));
            }
            return group.reduce(before, plus{}) <= entry - entries.first;
        };

        const row top = row_of(block_row, 0);
        const auto k = static_cast<Index>(entry - entries.first) / c.shape.rows;
        const int64_t guess = made && k < top.length ? width.divide(a.column(top, k)).quotient : 0;
        const bool is_too_early = is_within_share(made, guess + 1);
        const bool is_too_late = !is_within_share(made, guess);
        const bool searches = made && (is_too_early || is_too_late);
        int64_t found = 0;
        for (int bit = ballot(searches) != 0 ? bits_for(c.blocks.columns) - 1 : -1; bit >= 0; --bit) {
            const int64_t trial = lesser(found + (int64_t{1} << bit), c.blocks.columns - 1);
            found = is_within_share(searches, trial) ? trial : found;
        }
        return {made ? block_row : -1, searches ? found : guess};
    }

    /// Items are first the pieces that end at each cut, then the last piece of each block row.
    SPROCKET_DEVICE piece piece_of(int64_t item, int cut_count, int bits) const
    {
        const bool ends_at_cut = item < cut_count;
        const block_cut end = ends_at_cut ? cuts[item] : block_cut{item - cut_count, c.blocks.columns};
        if (end.block_row < 0) {
            return {};
        }
        const interval entries = entries_of(static_cast<Index>(end.block_row));
        const bool whole = entries.last - entries.first <= int64_t{1} << bits;
        const int first_cut = cuts_before(entries.first, bits);
        const int end_cut = ends_at_cut ? static_cast<int>(item) : cuts_before(entries.last, bits);
        const int earlier = whole ? 0 : end_cut - first_cut;
        return {true,
                whole,
                static_cast<Index>(end.block_row),
                static_cast<Index>(earlier > 0 ? cuts[end_cut - 1].block_column : 0),
                static_cast<Index>(end.block_column),
                first_cut,
                earlier};
    }

    /// Calls found(i, block column) for the piece's blocks in order, and returns their number.
    /// A lane keeps its place in its first row. It has others only in blocks taller than a wave, and searches those.
    template <class Found>
    SPROCKET_DEVICE Index merge(lane_group group, const piece& of, Found found) const
    {
        const row own = of.exists && group.member < c.shape.rows ? row_of(of.block_row, group.member) : row{};
        Index k = seek(own, of.first_column);
        Index column = column_or_none(own, k);
        Index count = 0;
        bool going = of.exists;
        for (Index from = of.first_column;;) {
            Index next = column;
            for (int r = group.member + group.size; going && r < c.shape.rows; r += group.size) {
                const row other = row_of(of.block_row, r);
                next = lesser(next, column_or_none(other, seek(other, from)));
            }
            next = group.least(next);
            const auto divided = width.divide(next);
            going = going && next != no_column && divided.quotient < of.end_column;
            if (ballot(going) == 0) {
                return count;
            }
            if (going) {
                found(count++, divided.quotient);
                from = divided.quotient + 1;
                const Index start = next - divided.remainder;
                const auto beyond = [&](Index i) { return a.column(own, i) - start >= c.shape.columns; };
                if (k < own.length && column - start < c.shape.columns) {
                    const Index farthest = k + lesser<Index>(c.shape.columns, own.length - k) - 1;
                    k = beyond(farthest) ? first_where<Index>(k + 1, farthest, beyond) : farthest + 1;
                    column = column_or_none(own, k);
                }
            }
            wave_sync(); // the one way back: see the rule for loops in platform/kernel.hpp
        }
    }

    /// `blocks` blocks, from entry `first` of each row.
    struct stretch {
        Index first;
        Index blocks;
    };

    /// What a piece is if all its blocks are full; no blocks if the lengths of its rows rule that out, or it is not
    /// worth a test.
    SPROCKET_DEVICE stretch stretch_if_full(lane_group group, const piece& of) const
    {
        const row top = of.exists ? row_of(of.block_row, 0) : row{};
        const auto start_in = [&](row in) { return seek(in, of.first_column); };
        const auto end_in = [&](row in) { return of.whole ? in.length : seek(in, of.end_column); };
        const Index first = start_in(top);
        const Index end = end_in(top);
        const auto blocks = width.divide(end - first);
        int alike = blocks.remainder == 0 && blocks.quotient >= tuning::fewest_blocks_to_test ? 1 : 0;
        for (int r = group.member; alike != 0 && r < c.shape.rows; r += group.size) {
            const row own = row_of(of.block_row, r);
            alike = own.length == top.length && start_in(own) == first && end_in(own) == end ? 1 : 0;
        }
        return {first, group.least(alike) != 0 ? static_cast<Index>(blocks.quotient) : 0};
    }

    /// By a whole wave, with a lane for each block. Columns ascend, so a block's first and last tell all.
    SPROCKET_DEVICE bool all_full(Index block_row, stretch tested) const
    {
        const row top = row_of(block_row, 0);
        Index differences = 0;
        for (Index block = lane_index(); block < tested.blocks; block += wave_size) {
            const Index k = tested.first + block * c.shape.columns;
            const Index start = a.column(top, k);
            for (int first = 0; first < c.shape.rows; first += tuning::batch) {
                SPROCKET_UNROLL
                for (int r = 0; r < tuning::batch; ++r) {
                    const row own = a.equally_long(static_cast<row_number>(block_row) * c.shape.rows, top,
                                                   lesser(first + r, c.shape.rows - 1));
                    differences |= a.column(own, k) - start;
                    differences |= (a.column(own, k + c.shape.columns - 1) - start) ^ (c.shape.columns - 1);
                }
            }
            differences |= width.divide(start).remainder;
        }
        return ballot(differences != 0) == 0;
    }

    /// The same where the order must be checked too: the top row holds whole blocks that ascend, and each other row
    /// has the columns of the row above it.
    SPROCKET_DEVICE bool all_full_and_in_order(Index block_row, stretch tested) const
    {
        constexpr int rows_at_once = 3;
        const row top = row_of(block_row, 0);
        const Index length = tested.blocks * c.shape.columns;
        Index differences = 0;
        SPROCKET_KEEP_ROLLED
        for (Index left = length; left > 0; left -= tuning::batch * wave_size) {
            const Index k = tested.first + (length - left) + lane_index();
            SPROCKET_KEEP_ROLLED
            for (int first = 0; first + 1 < c.shape.rows; first += rows_at_once - 1) {
                Index found[rows_at_once][tuning::batch];
                SPROCKET_UNROLL
                for (int r = 0; r < rows_at_once; ++r) {
                    const Index* const own = a.stored_columns(a.equally_long(
                        static_cast<row_number>(block_row) * c.shape.rows, top, lesser(first + r, c.shape.rows - 1)));
                    SPROCKET_UNROLL
                    for (int round = 0; round < tuning::batch; ++round) {
                        found[r][round] = round * wave_size < left - lane_index() ? (own + k)[round * wave_size] : 0;
                        differences |= found[r][round] ^ found[0][round];
                    }
                }
            }
        }
        SPROCKET_KEEP_ROLLED
        for (Index block = lane_index(); block < tested.blocks; block += wave_size) {
            const Index k = tested.first + block * c.shape.columns;
            const Index start = a.column(top, k);
            differences |= width.divide(start).remainder | (k > 0 && a.column(top, k - 1) >= start ? 1 : 0);
            SPROCKET_KEEP_ROLLED
            for (int column = 1; column < c.shape.columns; ++column) {
                differences |= (a.column(top, k + column) - start) ^ column;
            }
        }
        return ballot(differences != 0) == 0;
    }

    SPROCKET_DEVICE bool is_seen_full(Index block_row, stretch tested) const
    {
        if constexpr (may_doubt) {
            if (doubt != nullptr) {
                return all_full_and_in_order(block_row, tested);
            }
        }
        return all_full(block_row, tested);
    }

    /// visit(lane) by the whole wave, for the first lane of each group that is `chosen`.
    template <class Visit>
    SPROCKET_DEVICE static void take_turns(lane_group group, bool chosen, Visit visit)
    {
        for (lane_mask waiting = ballot(chosen && group.member == 0); waiting != 0; waiting &= waiting - 1) {
            visit(lowest_bit(waiting));
        }
    }

    /// Full blocks need no merge, whose loads are not coalesced. Only a whole block row of them is seen to be in order.
    SPROCKET_DEVICE Index count(lane_group group, piece of, bool& is_in_doubt) const
    {
        is_in_doubt |= of.exists && !of.whole;
        const stretch full = stretch_if_full(group, of);
        // All groups' rows are on their way while the first takes its turn.
        if (full.blocks > 0 && of.whole && group.member < c.shape.rows) {
            a.prefetch_columns(row_of(of.block_row, group.member));
        }
        take_turns(group, full.blocks > 0, [&](int lane) {
            if (is_seen_full(shuffle(of.block_row, lane), shuffle(full, lane)) && lane == lane_index() - group.member) {
                of.exists = false;
            }
        });
        const Index merged = merge(group, of, [](Index, Index) {});
        is_in_doubt |= merged != 0;
        return of.exists ? merged : full.blocks;
    }

    SPROCKET_DEVICE void write_indices(lane_group group, piece of) const
    {
        const index_array offsets = c.blocks.offsets;
        const index_array indices = c.blocks.indices;
        int64_t first = offsets.get<Index>(of.block_row);
        const int64_t end = offsets.get<Index>(of.block_row + 1);
        // The count has made the test already, unless the capacity cut this block row short. The indices of full
        // blocks are written along with their values.
        const interval entries = entries_of(of.block_row);
        const bool full = c.blocks.values.type != SPROCKET_PATTERN && end < c.blocks.entries.bound &&
                          (end - first) * c.shape.cells() == entries.last - entries.first;
        of.exists = of.exists && !full;
        first += of.cuts_before > 0 ? counts[of.first_cut + of.cuts_before] - counts[of.first_cut] : 0;
        merge(group, of, [&](Index i, Index block_column) {
            if (group.member == 0 && first + i < end) {
                indices.set<Index>(first + i, block_column);
            }
        });
    }
};

template <class Source>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::block_merge::threads, tuning::block_merge::resident)
    find_cuts_kernel(block_merge<Source> job, int64_t counts_to_clear)
{
    constexpr int threads = tuning::block_merge::threads;
    for (int64_t i = block_index() * threads + thread_index(); i < counts_to_clear; i += block_count() * threads) {
        job.counts[i] = 0;
    }
    const lane_group group(job.c.shape.rows);
    const int bits = job.piece_bits();
    const int cut_count = job.cuts_before(job.a.entries(), bits);
    group.for_each(cut_count, [&](int64_t cut) {
        const block_cut found = job.find_cut(group, cut, cut < cut_count, bits);
        if (cut < cut_count && group.member == 0) {
            job.cuts[cut] = found;
        }
    });
}

template <class Source, bool Writes>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::block_merge::threads, tuning::block_merge::resident)
    block_merge_kernel(block_merge<Source> job, merge_goal goal)
{
    const lane_group group(job.c.shape.rows);
    const int bits = job.piece_bits();
    const int cut_count = job.cuts_before(job.a.entries(), bits);
    const int64_t items = cut_count + (goal == merge_goal::count_pieces ? 0 : job.c.blocks.rows);
    bool is_in_doubt = false;
    group.for_each(items, [&](int64_t item) {
        const auto piece = item < items ? job.piece_of(item, cut_count, bits) : typename block_merge<Source>::piece{};
        if constexpr (Writes) {
            job.write_indices(group, piece);
        } else if (const int64_t count = job.count(group, piece, is_in_doubt); count > 0 && group.member == 0) {
            atomic_add(job.counts + (goal == merge_goal::count_pieces ? item : piece.block_row), count);
        }
    });
    if (block_merge<Source>::may_doubt && is_in_doubt && job.doubt != nullptr) {
        *job.doubt = 1;
    }
}

} // namespace sprocket::detail
