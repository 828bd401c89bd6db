// Finds the runs of duplicates in a matrix that is in order, and merges them.
#include "backends/gpu/primitives/for_each.hpp"
#include "backends/gpu/primitives/merge_runs.hpp"
#include "backends/gpu/select/marks.hpp"
#include "backends/gpu/select/row_rules.hpp"
#include "backends/gpu/select/steps.hpp"
#include "model/dispatch.hpp"

namespace sprocket::detail {

namespace {

constexpr int word_bits = 32;

/// A bit for each round in which this lane's index differs from the one before it.
template <class Index, int Items>
SPROCKET_DEVICE uint32_t changes_in(wave_slice<Items> slice, const Index* indices)
{
    Index own[Items];
    slice.load(own, [&](int64_t i) { return indices[i]; });
    Index last = slice.count > 0 && slice.first > 0 ? indices[slice.first - 1] : 0;
    uint32_t bits = 0;
    SPROCKET_UNROLL
    for (int round = 0; round < Items; ++round) {
        // The first lane looks at the last one, which shows it its index of the previous round.
        const Index before = shuffle(lane_index() == wave_size - 1 ? last : own[round], lane_index() - 1);
        bits |= before != own[round] ? 1U << round : 0;
        last = own[round];
    }
    return bits;
}

/// Marks the first entry, and each at which either array changes. Both may be null.
template <class Index>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::mark_changes::threads, 0)
    mark_changes_kernel(index_array rows, index_array columns, extent entries, mask_view mask)
{
    using tile = tuning::mark_changes;
    await_previous_kernel();
    const wave_slice<tile::items> slice(block_index() * tile::size, entries.get());
    const auto changes = [&](index_array indices) -> uint32_t {
        if (sizeof(Index) == 8 && indices.wide) {
            return changes_in(slice, static_cast<const Index*>(indices.data));
        }
        return changes_in(slice, static_cast<const int32_t*>(indices.data));
    };
    const uint32_t marked =
        (rows ? changes(rows) : 0) | (columns ? changes(columns) : 0) | (slice.position(0) == 0 ? 1 : 0);
    mask.mark(slice, [&](int round) { return (marked >> round & 1) != 0; });
}

/// Nearly all are marked already, and a look is much cheaper than an atomic.
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::for_each::threads, 0)
    mark_row_starts_kernel(row_offsets a, extent entries, mask_view mask)
{
    using tile = tuning::for_each;
    await_previous_kernel();
    const int64_t end = entries.get();
    for (int64_t first = block_index() * tile::size; first < a.rows; first += block_count() * tile::size) {
        batched(
            thread_index(), count_before(a.rows, first, tile::size), tile::threads,
            [&](int i) {
                const interval own = a.entries_of(first + i);
                return own.first < lesser(own.last, end) && !mask.test(own.first) ? own.first : -1;
            },
            [&](int /*i*/, int64_t at) {
                if (at >= 0) {
                    atomicOr(mask.words<uint32_t>() + at / word_bits, 1U << at % word_bits);
                }
            });
    }
}

/// Where the run stops that starts at `first`, and has `rank` runs before it.
SPROCKET_DEVICE int64_t end_of_run(const mask_view& mask, int64_t first, int64_t rank, int64_t end)
{
    const int64_t near = lesser(first + tuning::longest_serial_run, end);
    for (int64_t at = first + 1; at < near; at = (at | (word_bits - 1)) + 1) {
        if (const uint32_t bits = mask.words<uint32_t>()[at / word_bits] >> at % word_bits; bits != 0) {
            return at + lowest_bit(bits);
        }
    }
    return first_where(near, end, [&](int64_t at) { return mask.rank(at + 1) > rank + 1; });
}

/// The offsets of a merge, for which its kernel has some more blocks.
struct merged_offsets {
    static constexpr int in_block = tuning::for_each::size;

    index_array from;
    index_array to; ///< may be null
    int64_t blocks;

    SPROCKET_DEVICE void write(const mask_view& mask, const coo_view& c, int threads) const
    {
        const int64_t first = block_index() * in_block;
        batched(
            thread_index(), count_before(c.rows + 1, first, in_block), threads,
            [&](int i) { return mask.rank(lesser(from.get(first + i), mask.bits)); },
            [&](int i, int64_t kept) { to.set(first + i, lesser(kept, c.entries.bound)); });
    }
};

/// Moves each marked entry. Those with no duplicate take their values along, and the others then merge their runs.
template <class Word>
SPROCKET_DEVICE void merge_tile(int64_t tile_first, const mask_view& mask, const coo_view& a, const coo_view& c,
                                const run_merger& merger, run_branch* kept)
{
    using tile = tuning::merge_marked<Word>;
    const int64_t end = a.entries.get();
    const wave_slice<tile::items> slice(tile_first, end);
    if (slice.count == 0) {
        return;
    }
    Word values[tile::items];
    slice.load(values, [&](int64_t i) { return a.values.get<Word>(i); });
    lane_mask marks[tile::items + 1];
    SPROCKET_UNROLL
    for (int round = 0; round <= tile::items; ++round) {
        const int64_t position = slice.first + round * wave_size;
        marks[round] = position < end ? mask.words<lane_mask>()[static_cast<uint64_t>(position) / wave_size] : 0;
    }
    const int64_t first_target = mask.rank(slice.first);
    const int room = count_before(c.entries.bound, first_target, tile::items * wave_size);

    int slots[tile::items]; // `room` for an entry that does not move
    uint32_t repeated = 0;
    int before = 0;
    SPROCKET_UNROLL
    for (int round = 0; round < tile::items; ++round) {
        const lane_mask followed = marks[round] >> 1 | marks[round + 1] << (wave_size - 1);
        slots[round] =
            (marks[round] >> lane_index() & 1) != 0 ? before + popcount(marks[round] & lanes_before()) : room;
        repeated |= slots[round] < room && (followed >> lane_index() & 1) == 0 ? 1U << round : 0;
        before += popcount(marks[round]);
    }
    const auto move_indices = [&](index_array from, index_array to, auto index) {
        using Index = decltype(index);
        Index indices[tile::items];
        slice.load(indices, [&](int64_t i) { return from.get<Index>(i); });
        SPROCKET_UNROLL
        for (int round = 0; round < tile::items; ++round) {
            if (slots[round] < room) {
                to.set<Index>(first_target + slots[round], indices[round]);
            }
        }
    };
    if (a.column_indices.wide || c.column_indices.wide) {
        move_indices(a.column_indices, c.column_indices, int64_t{});
    } else {
        move_indices(a.column_indices, c.column_indices, int32_t{});
    }
    if (c.row_indices) {
        move_indices(a.row_indices, c.row_indices, int64_t{});
    }
    SPROCKET_UNROLL
    for (int round = 0; round < tile::items; ++round) {
        if (slots[round] < room && (repeated >> round & 1) == 0) {
            c.values.set(first_target + slots[round], values[round]);
        }
    }

    for (; repeated != 0; repeated &= repeated - 1) {
        const int own_round = lowest_bit(repeated);
        int slot = 0;
        SPROCKET_UNROLL
        for (int round = 0; round < tile::items; ++round) {
            slot = round == own_round ? slots[round] : slot;
        }
        const int64_t first = slice.position(own_round);
        merger.merge<Word>(first, end_of_run(mask, first, first_target + slot, end), first_target + slot, kept);
    }
}

/// With no list, a block merges the long run that may start in its tile.
template <class Word>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::merge_marked<Word>::threads, 0)
    merge_marked_kernel(mask_view mask, coo_view a, coo_view c, merged_offsets offsets, run_merger merger)
{
    using tile = tuning::merge_marked<Word>;
    static_assert(tile::threads == merge_rule<Word>::leaf_size && tile::size <= tuning::longest_serial_run);
    if (block_index() < offsets.blocks) {
        return offsets.write(mask, c, tile::threads);
    }
    run_branch& kept = block_shared<run_branch>();
    const bool keeps = merger.listed == nullptr;
    if (keeps) {
        if (thread_index() == 0) {
            kept = {};
        }
        __syncthreads();
    }
    merge_tile<Word>((block_index() - offsets.blocks) * tile::size, mask, a, c, merger, keeps ? &kept : nullptr);
    if (keeps) {
        __syncthreads();
        if (wave_uniform(kept.run_end != 0 ? 1 : 0) != 0) {
            merger.merge_kept<Word>(kept);
        }
    }
}

struct merge_layout : marks {
    long_runs runs;

    merge_layout(workspace& memory, const step& work) : marks(memory, work), runs(memory, work.in.entries) {}
};

} // namespace

void mark_firsts(context& ctx, const row_source& a, const selection& keep, const mask_view& mask)
{
    using tile = tuning::mark_changes;
    const index_array columns = keep.within == scope::entry ? a.column_indices : index_array();
    with_index(a.row_indices.wide || columns.wide, [&](auto index) {
        launch(ctx, mark_changes_kernel<decltype(index)>,
               grid{divide_up(mask.padded_bits(), tile::size), tile::threads}.early(), a.row_indices, columns,
               a.values.count, mask);
    });
    const grid by_row =
        tile_grid(ctx, a.row_indices ? 0 : a.rows.rows, tuning::for_each::size, tuning::for_each::threads);
    launch(ctx, mark_row_starts_kernel, by_row.early(), a.rows, a.values.count, mask);
}

std::size_t merge_bytes(const step& work)
{
    return bytes_for<merge_layout>(work);
}

void merge(context& ctx, const step& work)
{
    const matrix_view& a = work.in;
    const matrix_view& c = work.out;
    const scratch<merge_layout> layout(ctx, work.scratch, work);
    const run_merger merger = a.entries <= tuning::most_entries_to_merge_unlisted
                                  ? run_merger::without_list(work.route, values_of(a), values_of(c))
                                  : layout->runs.start(ctx, work.route, values_of(a), values_of(c));
    const merged_offsets offsets{a.offsets, c.offsets, c.offsets ? divide_up(a.rows + 1, merged_offsets::in_block) : 0};
    with_word(c.type, [&](auto word) {
        using tile = tuning::merge_marked<decltype(word)>;
        launch(ctx, merge_marked_kernel<decltype(word)>,
               {offsets.blocks + divide_up(a.entries, tile::size), tile::threads}, layout->view(), coo_of(a), coo_of(c),
               offsets, merger);
    });
    long_runs::finish(ctx, merger);
}

} // namespace sprocket::detail
