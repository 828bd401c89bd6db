// The offsets follow from those of the blocks. Then each entry fetches its cell, so the target is written in order.
#include "backends/gpu/formats/block.hpp"
#include "backends/gpu/formats/block_source.hpp"
#include "backends/gpu/primitives/arrays.hpp"
#include "backends/gpu/primitives/entry_walk.hpp"
#include "backends/gpu/primitives/for_each.hpp"
#include "backends/gpu/primitives/narrow.hpp"
#include "model/dispatch.hpp"

namespace sprocket::detail {

namespace {

/// `Index` is for the arrays, and `Number` holds any row, column or position in the target.
template <class Index, class Number, class Word>
struct fetch_entries {
    bsr_view a;
    csr_view c;
    divisor_for<Number> height;
    divisor_for<Number> width;

    template <int Items>
    SPROCKET_DEVICE void operator()(wave_slice<Items> slice, const Number (&rows)[Items]) const
    {
        constexpr int at_once = tuning::items_of<Word>(Items);
        const auto cells = static_cast<int32_t>(a.shape.cells());
        SPROCKET_UNROLL
        for (int first = 0; first < Items; first += at_once) {
            Number blocks[at_once];
            Number columns[at_once];
            int32_t in_block[at_once];
            SPROCKET_UNROLL
            for (int k = 0; k < at_once; ++k) {
                // Lanes past the end fetch the first cell: without branches, the loads of all rounds overlap.
                const bool has = slice.has(first + k);
                const Number row = has ? rows[first + k] : 0;
                const Number entry = has ? static_cast<Number>(slice.position(first + k)) : 0;
                const auto [block_row, cell_row] = height.divide(row);
                const auto [blocks_before, cell_column] = width.divide(entry - get_as<Index, Number>(c.offsets, row));
                blocks[k] = get_as<Index, Number>(a.blocks.offsets, block_row) + blocks_before;
                columns[k] = cell_column;
                in_block[k] =
                    static_cast<int32_t>(cell_row * a.shape.row_stride() + cell_column * a.shape.column_stride());
            }
            wave_sync(); // keeps the loads of offsets, which hit the cache, from queueing behind those below
            Word words[at_once];
            SPROCKET_UNROLL
            for (int k = 0; k < at_once; ++k) {
                columns[k] += get_as<Index, Number>(a.blocks.indices, blocks[k]) * a.shape.columns;
                words[k] = a.blocks.values.get<Word>(int64_t{blocks[k]} * cells + in_block[k]);
            }
            SPROCKET_UNROLL
            for (int k = 0; k < at_once; ++k) {
                if (slice.has(first + k)) {
                    c.indices.set<Index>(slice.position(first + k), columns[k]);
                    c.values.set(slice.position(first + k), words[k]);
                }
            }
        }
    }
};

} // namespace

void count_cells(context& ctx, const bsr_view& a, int64_t rows, index_array total)
{
    for_each<1>(ctx, 1, [=, cells = expanded_rows(a)] __device__(int64_t /*only*/) {
        total.set(0, cells.entries_before(rows));
    });
}

void expand_blocks(context& ctx, const bsr_view& a, const csr_view& c, index_array total)
{
    require_supported(a.shape);
    if (a.blocks.entries.bound == 0) {
        fill_sequence(ctx, c.offsets, c.rows + 1, 0, 0);
        fill_sequence(ctx, total, 1, 0, 0);
        return;
    }
    const int64_t capacity = lesser(c.entries.bound, c.offsets.limit());
    for_each<1>(ctx, c.rows + 1, [=, rows = expanded_rows(a)] __device__(int64_t row) {
        const int64_t before = rows.entries_before(row);
        c.offsets.set(row, lesser(before, capacity));
        if (total && row == c.rows) {
            total.set(0, lesser(before, total.limit()));
        }
    });

    const int64_t most_entries = lesser(capacity, scaled_bound(a.blocks.entries.bound, a.shape.cells()));
    const auto fetch = [&](auto index, auto number) {
        using Number = decltype(number);
        with_word_or_none(c.values.type, [&](auto word) {
            for_each_slice<Number>(ctx, {c.offsets, c.rows}, c.counted_on_device(most_entries).entries,
                                   fetch_entries<decltype(index), Number, decltype(word)>{
                                       a, c, divisor_for<Number>(a.shape.rows), divisor_for<Number>(a.shape.columns)});
        });
    };
    const bool wide = has_wide_arrays(a.blocks) || has_wide_arrays(c);
    const int64_t largest_stored = greater(most_entries, scaled_bound(a.blocks.columns, a.shape.columns));
    if (c.rows > INT32_MAX || (wide && largest_stored >= INT32_MAX)) {
        fetch(int64_t{}, int64_t{});
    } else {
        with_index(wide, [&](auto index) { fetch(index, int32_t{}); });
    }
}

} // namespace sprocket::detail
