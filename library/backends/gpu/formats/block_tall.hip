#include "backends/gpu/formats/block_tall.hpp"

#include "backends/gpu/formats/block_source.hpp"
#include "backends/gpu/primitives/any_word.hpp"
#include "backends/gpu/primitives/divisor.hpp"
#include "backends/gpu/primitives/entry_walk.hpp"
#include "backends/gpu/primitives/for_each.hpp"
#include "backends/gpu/primitives/mask.hpp"

namespace sprocket::detail {

namespace {

constexpr int word_bits = 32;

/// The mask has a row of bits for each block row.
dense_view all_blocks(const csr_view& a, block_shape shape)
{
    const int64_t columns = divide_up(a.columns, shape.columns);
    return dense_view::row_major(divide_up(a.rows, shape.rows), columns, columns, {});
}

struct block_cells {
    csr_view a;
    bsr_view c;
    divisor height;
    divisor width;
    mask_view mask;

    struct cell {
        int64_t bit;
        int64_t within_block;
    };

    /// visit(round, cell) for each entry of the slice that lies inside the matrix.
    template <int Items, class Visit>
    SPROCKET_DEVICE void for_each(wave_slice<Items> slice, const int64_t (&rows)[Items], Visit visit) const
    {
        int64_t columns[Items];
        slice.load(columns, [&](int64_t i) { return a.indices.get(i); });
        slice.for_each([&](int round) {
            if (columns[round] >= 0 && columns[round] < a.columns) {
                const auto [block_row, down] = height.divide(rows[round]);
                const auto [block_column, across] = width.divide(columns[round]);
                visit(round, cell{block_row * mask.row_bits + block_column,
                                  down * c.shape.row_stride() + across * c.shape.column_stride()});
            }
        });
    }
};

/// Most bits are set already, and a look is much cheaper than an atomic.
struct mark_blocks : block_cells {
    template <int Items>
    SPROCKET_DEVICE void operator()(wave_slice<Items> slice, const int64_t (&rows)[Items]) const
    {
        for_each(slice, rows, [&](int /*round*/, cell own) {
            if (!mask.test(own.bit)) {
                atomicOr(mask.words<uint32_t>() + own.bit / word_bits, 1U << own.bit % word_bits);
            }
        });
    }
};

struct scatter_entries : block_cells {
    template <int Items>
    SPROCKET_DEVICE void operator()(wave_slice<Items> slice, const int64_t (&rows)[Items]) const
    {
        int64_t targets[Items];
        SPROCKET_UNROLL
        for (int64_t& target : targets) {
            target = -1;
        }
        for_each(slice, rows, [&](int round, cell own) {
            const int64_t block = mask.rank(own.bit);
            targets[round] = block < c.blocks.entries.bound ? block * c.shape.cells() + own.within_block : -1;
        });
        with_word_of(c.blocks.values, [&](auto word) {
            decltype(word) values[Items];
            slice.load(values, [&](int64_t i) { return a.values.get<decltype(word)>(i); });
            slice.for_each([&](int round) {
                if (targets[round] >= 0) {
                    c.blocks.values.set(targets[round], values[round]);
                }
            });
        });
    }
};

__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::for_each::threads, 0) clear_blocks_kernel(bsr_view c)
{
    constexpr int threads = tuning::for_each::threads;
    const int64_t end = lesser(c.blocks.entries.bound, c.blocks.offsets.get(c.blocks.rows)) * c.shape.cells();
    with_word_of(c.blocks.values, [&](auto zero) {
        for (int64_t i = block_index() * threads + thread_index(); i < end; i += block_count() * threads) {
            c.blocks.values.set(i, zero);
        }
    });
}

/// Entries are those that the offsets span.
template <class Visit>
void walk(context& ctx, const csr_view& a, Visit visit)
{
    for_each_slice<int64_t>(ctx, {a.offsets, a.rows}, a.counted_on_device(a.entries.bound).entries, visit);
}

block_cells marked(context& ctx, const csr_view& a, const bsr_view& c, const ranked_mask& mask)
{
    const block_cells cells{a, c, divisor(c.shape.rows), divisor(c.shape.columns), mask.view()};
    ctx.clear(cells.mask.groups, cells.mask.padded_bits() / 8);
    walk(ctx, a, mark_blocks{cells});
    return cells;
}

int64_t capacity_of(const bsr_view& c)
{
    return lesser(c.blocks.entries.bound, c.blocks.offsets.limit());
}

} // namespace

bool has_tall_blocks(const csr_view& a, block_shape shape)
{
    const dense_view blocks = all_blocks(a, shape);
    const int64_t entries = a.entries.bound <= INT64_MAX / tuning::block_bits_per_entry ? a.entries.bound : 0;
    const int64_t most_bits = greater(tuning::free_block_bits, entries * tuning::block_bits_per_entry);
    return shape.rows > tuning::tallest_merged_block && a.entries.bound > 0 && blocks.rows > 0 && blocks.columns > 0 &&
           blocks.rows <= most_bits / blocks.columns;
}

std::size_t tall_blocks_bytes(const csr_view& a, block_shape shape)
{
    return has_tall_blocks(a, shape) ? bytes_for<ranked_mask>(all_blocks(a, shape)) : 0;
}

void count_tall_blocks(context& ctx, const csr_view& a, const bsr_view& c, index_array total, void* buffer)
{
    const scratch<ranked_mask> mask(ctx, buffer, all_blocks(a, c.shape));
    const mask_view bits = marked(ctx, a, c, *mask).mask;
    mask->rank(ctx);
    for_each(ctx, c.blocks.rows + 1, [=, blocks = c.blocks, capacity = capacity_of(c)] __device__(int64_t row) {
        const int64_t before = bits.rank(row * bits.row_bits);
        blocks.offsets.set(row, lesser(before, capacity));
        if (total && row == blocks.rows) {
            total.set(0, lesser(before, total.limit()));
        }
    });
}

void fill_tall_blocks(context& ctx, const csr_view& a, bsr_view c, void* buffer)
{
    c.blocks.entries = capacity_of(c);
    const scratch<ranked_mask> mask(ctx, buffer, all_blocks(a, c.shape));
    const block_cells cells = marked(ctx, a, c, *mask);
    mask->rank(ctx);
    const divisor row_bits(cells.mask.row_bits);
    for_each<1>(ctx, cells.mask.padded_bits() / word_bits,
                [=, bits = cells.mask, blocks = c.blocks] __device__(int64_t word) {
                    uint32_t left = bits.words<uint32_t>()[word];
                    for (int64_t at = left != 0 ? bits.rank(word * word_bits) : 0;
                         left != 0 && at < blocks.entries.bound; left &= left - 1) {
                        blocks.indices.set(at++, row_bits.divide(word * word_bits + lowest_bit(left)).remainder);
                    }
                });
    if (c.blocks.values.type != SPROCKET_PATTERN) {
        constexpr int threads = tuning::for_each::threads;
        const int64_t most_cells = scaled_bound(lesser(c.blocks.entries.bound, cells.mask.bits), c.shape.cells());
        launch(ctx, clear_blocks_kernel, resident_grid(ctx, divide_up(most_cells, threads), threads), c);
        walk(ctx, a, scatter_entries{cells});
    }
}

} // namespace sprocket::detail
