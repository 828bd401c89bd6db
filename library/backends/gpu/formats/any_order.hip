#include "backends/gpu/formats/any_order.hpp"

#include "backends/gpu/primitives/divisor.hpp"
#include "backends/gpu/primitives/entry_walk.hpp"
#include "model/dispatch.hpp"
#include "model/merge.hpp"

namespace sprocket::detail {

namespace {

constexpr int threads = tuning::for_each::threads;

template <class Word>
SPROCKET_DEVICE Word sum_at(const csr_view& a, int64_t row, int64_t column)
{
    duplicate_merge<Word> sum(SPROCKET_ASSEMBLE_SUM, a.values.type);
    const int64_t end = a.offsets.get(lesser(row + 1, a.rows));
    for (int64_t i = a.offsets.get(lesser(row, a.rows)); i < end; ++i) {
        if (a.indices.get(i) == column) {
            sum.take(a.values.get<Word>(i));
        }
    }
    return sum.result();
}

SPROCKET_DEVICE int64_t row_of(const csr_view& a, int64_t entry)
{
    return first_where<int64_t>(0, a.rows - 1, [&](int64_t row) { return a.offsets.get(row + 1) > entry; });
}

/// Duplicates all write the same sum.
template <class Word>
__global__ void SPROCKET_LAUNCH_BOUNDS(threads, 0) sum_rows_kernel(csr_view a, extent entries, dense_view d)
{
    for (int64_t i = block_index() * threads + thread_index(); i < entries.get(); i += block_count() * threads) {
        const int64_t row = row_of(a, i);
        if (const int64_t column = a.indices.get(i); column >= 0 && column < d.columns) {
            d.values.set(d.position(row, column), sum_at<Word>(a, row, column));
        }
    }
}

/// A wave takes a block row. Each read of it finds the blocks in a window of 64 columns, and where the next one starts.
__global__ void SPROCKET_LAUNCH_BOUNDS(threads, 0)
    list_blocks_kernel(csr_view a, bsr_view c, divisor width, const form* verdict, int64_t* counts)
{
    struct window {
        uint64_t blocks;
        int64_t next;
    };
    constexpr int waves = threads / wave_size;
    const int64_t block_rows = *verdict == form::canonical ? 0 : c.blocks.rows;
    for (int64_t row = block_index() * waves + wave_uniform(wave_index()); row < block_rows;
         row += block_count() * waves) {
        const int64_t first = a.offsets.get(row * c.shape.rows);
        const int64_t end = a.offsets.get(lesser((row + 1) * c.shape.rows, a.rows));
        int64_t count = 0;
        for (int64_t from = 0; from < c.blocks.columns;) {
            window found{0, INT64_MAX};
            for (int64_t i = first + lane_index(); i < end; i += wave_size) {
                const int64_t column = width.divide(greater<int64_t>(a.indices.get(i), 0)).quotient;
                found.blocks |= column >= from && column - from < 64 ? uint64_t{1} << (column - from) : 0;
                found.next = column - from >= 64 ? lesser(found.next, column) : found.next;
            }
            found = wave_reduce(found,
                                [](window x, window y) { return window{x.blocks | y.blocks, lesser(x.next, y.next)}; });
            if (counts == nullptr && lane_index() == 0) {
                int64_t at = c.blocks.offsets.get(row) + count;
                for (uint64_t left = found.blocks; left != 0 && at < c.blocks.offsets.get(row + 1); left &= left - 1) {
                    c.blocks.indices.set(at++, from + lowest_bit(left));
                }
            }
            wave_sync();
            count += popcount(found.blocks);
            from = found.next;
        }
        if (counts != nullptr && lane_index() == 0) {
            counts[row] = count;
        }
        wave_sync();
    }
}

template <class Word>
__global__ void SPROCKET_LAUNCH_BOUNDS(threads, 0)
    sum_cells_kernel(csr_view a, bsr_view c, divisor cells, divisor line, const form* verdict)
{
    const int64_t end = *verdict == form::canonical ? 0 : c.blocks.offsets.get(c.blocks.rows) * c.shape.cells();
    for (int64_t i = block_index() * threads + thread_index(); i < end; i += block_count() * threads) {
        const auto [block, within] = cells.divide(i);
        const auto [major, minor] = line.divide(within);
        const int64_t row = row_of(c.blocks, block) * c.shape.rows + (c.shape.column_major ? minor : major);
        const int64_t column = c.blocks.indices.get(block) * c.shape.columns + (c.shape.column_major ? major : minor);
        c.blocks.values.set(i, sum_at<Word>(a, row, column));
    }
}

void list_blocks(context& ctx, const csr_view& a, const bsr_view& c, const form* verdict, int64_t* counts)
{
    launch(ctx, list_blocks_kernel, resident_grid(ctx, divide_up(c.blocks.rows, threads / widest_wave), threads), a, c,
           divisor(c.shape.columns), verdict, counts);
}

} // namespace

void sum_rows_into(context& ctx, const csr_view& a, extent entries, const dense_view& d)
{
    with_word(d.values.type, [&](auto word) {
        // Only the drop-in comes here, and it makes no dense matrix of bytes.
        if constexpr (sizeof word > 1) {
            launch(ctx, sum_rows_kernel<decltype(word)>, tile_grid(ctx, entries, threads, threads), a, entries, d);
        } else {
            throw error(SPROCKET_INTERNAL_ERROR, "bytes out of order cannot go straight to a dense matrix");
        }
    });
}

void count_blocks_by_scanning(context& ctx, const csr_view& a, const bsr_view& c, const form* verdict, int64_t* counts)
{
    list_blocks(ctx, a, c, verdict, counts);
}

void fill_blocks_by_scanning(context& ctx, const csr_view& a, const bsr_view& c, const form* verdict)
{
    list_blocks(ctx, a, c, verdict, nullptr);
    with_typed_word(c.blocks.values.type, [&](auto word) {
        launch(ctx, sum_cells_kernel<decltype(word)>, resident_grid(ctx, a.rows, threads), a, c,
               divisor(c.shape.cells()), divisor(c.shape.column_major ? c.shape.rows : c.shape.columns), verdict);
    });
}

} // namespace sprocket::detail
