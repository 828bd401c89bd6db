#include "primitives/mask.hpp"

#include "core/dispatch.hpp"
#include "primitives/elements.hpp"
#include "primitives/for_each.hpp"
#include "primitives/magnitude.hpp"

namespace sprocket::detail {

namespace {

/// Shorter rows are read in the mask's order whatever their stride: a tile covers whole rows, and the cache turns them.
constexpr int64_t shortest_row_across = 33;

mask_view shape_for(const dense_view& a)
{
    const bool across = a.column_stride != 1 && a.columns >= shortest_row_across;
    const int64_t row_bits = across ? round_up(a.columns, 64) : a.columns;
    return {nullptr, nullptr, a.rows * row_bits, row_bits, across};
}

template <class Word>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::mark<Word>::threads, 0)
    mark_kernel(element_sequence source, keep_rule rule, mask_view mask)
{
    using tile = tuning::mark<Word>;
    // Backwards, so that the mover finds the start of the source still in the cache.
    const wave_slice<tile::items> slice((block_count() - 1 - block_index()) * tile::size, source.count.get());
    Word values[tile::items];
    source.load(slice, values);
    const keep_test<Word> keep(rule, source.values.type);
    mask.mark(slice, [&](int round) { return keep(values[round]); });
}

/// A thread makes one 64-bit word of one row, and its neighbours those of the next rows, so loads are coalesced.
template <class Word>
struct mark_across {
    dense_view a;
    keep_rule rule;
    mask_view mask;
    divisor rows;

    SPROCKET_DEVICE void operator()(int64_t i) const
    {
        if (i >= mask.bits / 64) {
            mask.words<uint64_t>()[i] = 0;
            return;
        }
        constexpr int items = tuning::mark<Word>::items;
        const auto [word, row] = rows.divide(i);
        const int count = count_before(a.columns, word * 64, 64);
        const keep_test<Word> keep(rule, a.values.type);
        const Word* element = static_cast<const Word*>(a.values.data) + a.position(row, word * 64);
        uint64_t bits = 0;
        for (int first = 0; first < count; first += items) {
            Word values[items];
            SPROCKET_UNROLL
            for (int k = 0; k < items; ++k) {
                values[k] = *element;
                element += k + 1 < count - first ? a.column_stride : 0;
            }
            uint32_t kept = 0;
            SPROCKET_UNROLL
            for (int k = 0; k < items; ++k) {
                kept |= keep(values[k]) ? 1U << k : 0;
            }
            bits |= uint64_t{kept} << first;
        }
        mask.words<uint64_t>()[row * (mask.row_bits / 64) + word] = bits & UINT64_MAX >> (64 - count);
    }
};

void mark_in_order(context& ctx, const element_sequence& source, keep_rule rule, const mask_view& mask)
{
    with_word(source.values.type, [&](auto word) {
        using tile = tuning::mark<decltype(word)>;
        launch(ctx, mark_kernel<decltype(word)>, {divide_up(mask.padded_bits(), tile::size), tile::threads}, source,
               rule, mask);
    });
}

} // namespace

ranked_mask::ranked_mask(workspace& memory, mask_view shape)
    : view_(shape), count_bits_(memory, shape.padded_bits() / mask_view::group_bits)
{
    view_.groups = memory.take<platform::bit_group>(shape.padded_bits() / mask_view::group_bits);
    view_.ranks = memory.take<int64_t>(shape.padded_bits() / mask_view::group_bits);
}

ranked_mask::ranked_mask(workspace& memory, int64_t entries) : ranked_mask(memory, mask_view{nullptr, nullptr, entries})
{
}

ranked_mask::ranked_mask(workspace& memory, const dense_view& a) : ranked_mask(memory, shape_for(a)) {}

void ranked_mask::mark(context& ctx, value_array values, extent count, keep_rule rule) const
{
    mark_in_order(ctx, {values, count}, rule, view_);
}

void ranked_mask::mark(context& ctx, const dense_view& a, keep_rule rule) const
{
    if (!view_.across) {
        mark_in_order(ctx, element_sequence(a), rule, view_);
        return;
    }
    with_word(a.values.type, [&](auto word) {
        for_each<1>(ctx, view_.padded_bits() / 64, mark_across<decltype(word)>{a, rule, view_, divisor(a.rows)});
    });
}

void ranked_mask::rank(context& ctx) const
{
    count_bits_(ctx, view_.groups, view_.ranks, view_.padded_bits() / mask_view::group_bits);
}

void ranked_mask::write_offsets(context& ctx, int64_t rows, index_array source_offsets, index_array offsets,
                                index_array total, int64_t capacity) const
{
    if (!offsets && !total) {
        return;
    }
    const int64_t first_row = offsets ? 0 : rows;
    for_each_loaded(
        ctx, rows + 1 - first_row,
        [=, mask = view_] __device__(int64_t i) {
            const int64_t row = first_row + i;
            return mask.rank(source_offsets ? lesser(source_offsets.get(row), mask.bits) : row * mask.row_bits);
        },
        [=] __device__(int64_t i, int64_t kept) {
            if (offsets) {
                offsets.set(i, lesser(kept, capacity));
            }
            if (total && first_row + i == rows) {
                total.set(0, kept);
            }
        });
}

} // namespace sprocket::detail
