#include "backends/gpu/primitives/mask.hpp"

#include "backends/gpu/primitives/across.hpp"
#include "backends/gpu/primitives/elements.hpp"
#include "backends/gpu/primitives/for_each.hpp"
#include "backends/gpu/select/select.hpp"
#include "model/dispatch.hpp"
#include "model/magnitude.hpp"

namespace sprocket::detail {

namespace {

/// Shorter rows are read in the mask's order whatever their stride: a tile covers whole rows, and the cache turns them.
constexpr int64_t shortest_row_across = 33;

mask_view shape_for(const dense_view& a)
{
    const bool across = a.column_stride != 1 && a.columns >= shortest_row_across;
    const int64_t row_bits = across ? round_up(a.columns, 64) : a.columns;
    return {nullptr, nullptr, nullptr, a.rows * row_bits, row_bits, across};
}

template <class Word>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::mark<Word>::threads, tuning::mark<Word>::resident)
    mark_kernel(element_sequence source, key_range rule, mask_view mask, tie_marks ties)
{
    using tile = tuning::mark<Word>;
    // Backwards, so that the mover finds the start of the source still in the cache.
    const wave_slice<tile::items> slice((block_count() - 1 - block_index()) * tile::size, source.count.get());
    Word values[tile::items];
    source.load(slice, values, slice.first * sizeof(Word) < tuning::bytes_left_for_mover);
    const keep_test<Word> keep(rule, source.values.type);
    if (ties.window != nullptr) {
        // As bits first, since most slices have no ties and need no votes.
        const key_test<Word> is_tie(ties.window->least, ties.window->greatest, source.values.type);
        const uint32_t tied = bits_where(is_tie, values);
        if (ballot(tied != 0) != 0) {
            ties.mask.mark(slice, [&](int round) { return (tied >> round & 1) != 0; });
        } else {
            ties.mask.set_rounds(slice, 0);
        }
    }
    mask.mark(slice, [&](int round) { return keep(values[round]); });
}

/// Adds to a wave's groups of the mask those of their ties that are early enough to stay.
template <int Items>
SPROCKET_DEVICE void admit_ties(const mask_view& mask, const tie_marks& ties, wave_slice<Items> slice)
{
    bit_group groups[Items];
    slice.load(groups, [&](int64_t i) { return ties.mask.groups[i]; });
    slice.for_each([&](int round) {
        const uint64_t(&tied)[4] = groups[round].words;
        if ((tied[0] | tied[1] | tied[2] | tied[3]) == 0) {
            return;
        }
        const int64_t i = slice.position(round);
        int room = count_before(ties.window->from_rank, ties.mask.rank_of_group(i * mask_view::group_bits),
                                mask_view::group_bits);
        bit_group kept = mask.groups[i];
        SPROCKET_UNROLL
        for (int word = 0; word < 4; ++word) {
            uint64_t bits = room > 0 ? tied[word] : 0;
            for (room -= popcount(bits); room < 0 && bits != 0; ++room) {
                bits ^= uint64_t{1} << highest_bit(bits);
            }
            kept.words[word] |= bits;
        }
        mask.groups[i] = kept;
    });
}

/// A block ranks the groups of a chunk, and leaves the chunk's count to be scanned. One chunk needs no scan.
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::rank_groups::threads, 0)
    rank_groups_kernel(mask_view mask, tie_marks ties, index_array total)
{
    using tile = tuning::rank_groups;
    await_previous_kernel();
    const wave_slice<tile::items> slice(block_index() * tile::size, mask.padded_bits() / mask_view::group_bits);
    if (ties.window != nullptr) {
        admit_ties(mask, ties, slice);
    }
    bit_group groups[tile::items];
    slice.load(groups, [&](int64_t i) { return mask.groups[i]; });
    int before[tile::items];
    int in_wave = 0;
    SPROCKET_UNROLL
    for (int round = 0; round < tile::items; ++round) {
        int count = 0;
        SPROCKET_UNROLL
        for (const uint64_t word : groups[round].words) {
            count += popcount(word);
        }
        const int through = in_wave + wave_inclusive_scan(count);
        before[round] = through - count;
        in_wave = shuffle(through, wave_size - 1);
    }
    const partial_sum<int> waves = sum_over_waves<tile::threads>(in_wave);
    slice.for_each([&](int round) { mask.group_ranks[slice.position(round)] = waves.before + before[round]; });
    if (thread_index() == 0) {
        mask.chunk_ranks[block_index()] = block_count() > 1 ? waves.total : 0;
        if (block_count() == 1 && total) {
            total.set(0, waves.total);
        }
    }
}

void mark_in_order(context& ctx, const element_sequence& source, key_range rule, const mask_view& mask,
                   const tie_marks& ties)
{
    with_word(source.values.type, [&](auto word) {
        using tile = tuning::mark<decltype(word)>;
        launch(ctx, mark_kernel<decltype(word)>, {divide_up(mask.padded_bits(), tile::size), tile::threads}, source,
               rule, mask, ties);
    });
}

} // namespace

ranked_mask::ranked_mask(workspace& memory, mask_view shape)
    : view_(shape), chunks_(divide_up(shape.padded_bits(), mask_view::chunk_bits)), scan_(memory, chunks_ + 1, true)
{
    view_.groups = memory.take<bit_group>(shape.padded_bits() / mask_view::group_bits);
    view_.group_ranks = memory.take<int32_t>(shape.padded_bits() / mask_view::group_bits);
    view_.chunk_ranks = memory.take<int64_t>(chunks_ + 1);
}

ranked_mask::ranked_mask(workspace& memory, int64_t entries)
    : ranked_mask(memory, mask_view{nullptr, nullptr, nullptr, entries})
{
}

ranked_mask::ranked_mask(workspace& memory, const dense_view& a) : ranked_mask(memory, shape_for(a)) {}

void ranked_mask::mark(context& ctx, value_array values, extent count, key_range rule, const tie_marks& ties) const
{
    mark_in_order(ctx, {values, count}, rule, view_, ties);
}

void ranked_mask::mark(context& ctx, const dense_view& a, key_range rule, const tie_marks& ties) const
{
    if (view_.across) {
        mark_across(ctx, a, rule, view_, ties);
    } else {
        mark_in_order(ctx, element_sequence(a), rule, view_, ties);
    }
}

void ranked_mask::rank(context& ctx, index_array total, const tie_marks& ties) const
{
    launch(ctx, rank_groups_kernel, grid{chunks_, tuning::rank_groups::threads}.early(chunks_ > 1), view_, ties, total);
    if (chunks_ > 1) {
        scan_(ctx, index_array(view_.chunk_ranks), chunks_ + 1, total);
    }
}

void ranked_mask::write_offsets(context& ctx, int64_t rows, index_array source_offsets, index_array offsets,
                                int64_t capacity) const
{
    for_each_loaded(
        ctx, offsets ? rows + 1 : 0,
        [=, mask = view_] __device__(int64_t row) {
            return mask.rank(source_offsets ? lesser(source_offsets.get(row), mask.bits) : row * mask.row_bits);
        },
        [=] __device__(int64_t row, int64_t kept) { offsets.set(row, lesser(kept, capacity)); });
}

} // namespace sprocket::detail
