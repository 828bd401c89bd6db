// Each tile of the dense matrix is cleared and filled on the chip, and so written to memory once.
//
// A tile finds its entries by binary search, which presumes that they are sorted. If they are not, the searches still
// deal every entry to some tile, so the tiles can tell between them whether the matrix is canonical.
#include "backends/gpu/formats/to_dense.hpp"

#include "backends/gpu/formats/any_order.hpp"
#include "backends/gpu/primitives/divisor.hpp"
#include "backends/gpu/primitives/entry_walk.hpp"
#include "backends/gpu/primitives/for_each.hpp"
#include "backends/workspace.hpp"
#include "model/dispatch.hpp"

namespace sprocket::detail {

namespace {

/// Tiles are 2^height_bits rows by 2^width_bits columns, and cut each row into `pieces`.
struct dense_tiling {
    int height_bits = 0;
    int width_bits = 0;
    int64_t pieces = 0;

    explicit dense_tiling(const dense_view& d)
    {
        int tile_bits = 0;
        with_word(d.values.type, [&](auto word) { tile_bits = bits_for(tuning::dense_tile<decltype(word)>::size); });
        const int64_t least_height = d.column_stride == 1 ? 1 : lesser<int64_t>(d.rows, tuning::dense_tile_rows_across);
        width_bits = lesser(tile_bits - bits_for(least_height), bits_for(d.columns));
        height_bits = tile_bits - width_bits;
        pieces = divide_up(d.columns, 1 << width_bits);
    }
};

struct to_dense_layout {
    dense_tiling tiling;
    index_array cuts; ///< offsets, as if each piece were a row
    int64_t* doubt;   ///< for a caller that has none of its own

    to_dense_layout(workspace& memory, const dense_view& d)
        : tiling(d), cuts(memory.take_indices(d.rows * tiling.pieces + 1, true)), doubt(memory.take<int64_t>(1))
    {
    }
};

/// With null `cuts` there are no entries. `doubt`, unless null, gets their number if they are not canonical.
/// `Column` is unsigned, and as wide as the stored columns.
template <class Column, class Word>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::dense_tile<Word>::threads, tuning::dense_tile<Word>::resident)
    dense_tile_kernel(coo_view a, index_array cuts, dense_tiling tiling, divisor pieces, dense_view d, int64_t* doubt)
{
    using tile = tuning::dense_tile<Word>;
    struct storage {
        Word cells[tile::size];
    };
    auto& shared = block_shared<storage>();
    const divisor::result corner = pieces.divide(block_index());
    const int64_t first_row = corner.quotient << tiling.height_bits;
    const int64_t first_column = corner.remainder << tiling.width_bits;
    const int height = count_before(d.rows, first_row, 1 << tiling.height_bits);
    const int width = count_before(d.columns, first_column, 1 << tiling.width_bits);

    // Cells lie as in memory, in runs. The exclusive-or spreads a row that crosses the runs over the banks.
    const bool along = d.column_stride == 1;
    const int run_bits = along ? tiling.width_bits : tiling.height_bits;
    const int run_mask = (1 << run_bits) - 1;
    const auto cell = [&](int run, int place) -> Word& {
        return shared.cells[run << run_bits | ((place ^ run) & run_mask)];
    };

    SPROCKET_UNROLL
    for (int k = 0; k < tile::items; ++k) {
        shared.cells[k * tile::threads + thread_index()] = Word{};
    }
    __syncthreads();

    // The column before is checked in full by its own thread, so here its low half is enough.
    struct entry {
        uint32_t column_before;
        Column column;
        Word value;
    };
    const auto least_column = static_cast<Column>(first_column + a.column_indices.base);
    bool is_in_doubt = false;
    const int team_bits = greater(bits_for(tile::threads) - tiling.height_bits, 2);
    const int member = thread_index() & ((1 << team_bits) - 1);
    for (int row = thread_index() >> team_bits; row < height && cuts; row += tile::threads >> team_bits) {
        const int64_t piece = (first_row + row) * tiling.pieces + corner.remainder;
        const interval dealt{cuts.get(piece), cuts.get(piece + 1)};
        const bool fits = dealt.last - dealt.first <= width; // if not, they may be far more than one team should read
        is_in_doubt |= !fits;
        const int count = fits ? static_cast<int>(dealt.last - dealt.first) : 0;
        const Column* const columns = static_cast<const Column*>(a.column_indices.data) + dealt.first;
        batched(
            member, count, 1 << team_bits,
            [&](int i) {
                return entry{static_cast<uint32_t>(columns[greater(i - 1, 0)]), columns[i],
                             a.values.get<Word>(dealt.first + i)};
            },
            [&](int i, entry found) {
                const bool belongs = found.column - least_column < static_cast<Column>(width);
                const auto column = static_cast<int>(found.column - least_column);
                const auto before = static_cast<int>(found.column_before - least_column);
                is_in_doubt |= !belongs || (i > 0 && before >= column);
                if (belongs) {
                    (along ? cell(row, column) : cell(column, row)) = found.value;
                }
            });
        if (a.row_indices && doubt != nullptr) {
            batched(
                member, count, 1 << team_bits, [&](int i) { return a.row_indices.get(dealt.first + i); },
                [&](int /*i*/, int64_t its_row) { is_in_doubt |= its_row != first_row + row; });
        }
    }
    if (is_in_doubt && doubt != nullptr) {
        *doubt = a.entries.get();
    }
    __syncthreads();

    Word* const origin = static_cast<Word*>(d.values.data) + d.position(first_row, first_column);
    const int64_t run_stride = along ? d.row_stride : d.column_stride;
    const int cells = (along ? height : width) << run_bits;
    const int run_length = along ? width : height;
    for (int i = thread_index(); i < cells; i += tile::threads) {
        if (const int place = i & run_mask; place < run_length) {
            origin[(i >> run_bits) * run_stride + place] = cell(i >> run_bits, place);
        }
    }
}

void write_tiles(context& ctx, const coo_view& a, index_array cuts, const dense_view& d, const to_dense_layout& work,
                 int64_t* doubt)
{
    const int64_t tiles = divide_up(d.rows, 1 << work.tiling.height_bits) * work.tiling.pieces;
    with_index(a.column_indices.wide, [&](auto index) {
        using Column = std::make_unsigned_t<decltype(index)>;
        with_word(d.values.type, [&](auto word) {
            using Word = decltype(word);
            launch(ctx, dense_tile_kernel<Column, Word>, {tiles, tuning::dense_tile<Word>::threads}, a, cuts,
                   work.tiling, divisor(work.tiling.pieces), d, doubt);
        });
    });
}

/// `offsets` is null for COO.
void find_cuts(context& ctx, const coo_view& a, index_array offsets, const to_dense_layout& work)
{
    for_each<1>(ctx, a.rows * work.tiling.pieces + 1, [=, pieces = divisor(work.tiling.pieces)] __device__(int64_t i) {
        const divisor::result cut = pieces.divide(i);
        const int64_t row = cut.quotient;
        const int64_t column = cut.remainder << work.tiling.width_bits;
        if (!offsets) {
            work.cuts.set(i, first_where<int64_t>(0, a.entries.get(), [&](int64_t entry) {
                              const int64_t its_row = a.row_indices.get(entry);
                              return its_row != row ? its_row > row : a.column_indices.get(entry) >= column;
                          }));
        } else {
            work.cuts.set(i, first_where(offsets.get(row), offsets.get(column == 0 ? row : row + 1),
                                         [&](int64_t entry) { return a.column_indices.get(entry) >= column; }));
        }
    });
}

template <class Word>
struct place_entry {
    coo_view a;
    dense_view d;

    SPROCKET_DEVICE void operator()(int64_t entry, int64_t row) const
    {
        d.values.set(d.position(row, a.column_indices.get(entry)), a.values.get<Word>(entry));
    }
    SPROCKET_DEVICE void operator()(int64_t entry) const { (*this)(entry, a.row_indices.get(entry)); }
};

void scatter_entries(context& ctx, const coo_view& a, index_array offsets, const dense_view& d)
{
    with_word(d.values.type, [&](auto word) {
        const place_entry<decltype(word)> place{a, d};
        if (offsets) {
            for_each_entry(ctx, {offsets, a.rows}, a.entries, place);
        } else {
            for_each(ctx, a.entries, place);
        }
    });
}

} // namespace

std::size_t pack_dense_bytes(const step& work)
{
    return bytes_for<to_dense_layout>(dense_of(work.out));
}

void pack_dense(context& ctx, const step& work)
{
    const coo_view a = coo_of(work.in);
    const index_array offsets = work.in.offsets;
    const dense_view d = dense_of(work.out);
    const scratch<to_dense_layout> layout(ctx, work.scratch, d);
    const bool is_canonical = work.in.known == form::canonical || a.entries.bound == 0;
    const bool repairs = !is_canonical && work.doubt == nullptr;
    int64_t* const doubt = repairs ? layout->doubt : static_cast<int64_t*>(work.doubt);
    ctx.clear(doubt, repairs ? sizeof(int64_t) : 0);

    if (offsets && a.entries.bound > 0 && layout->tiling.pieces == 1) {
        write_tiles(ctx, a, offsets, d, *layout, doubt);
    } else if (is_canonical && a.entries.bound <= d.elements() / tuning::elements_per_scattered_entry) {
        write_tiles(ctx, a, {}, d, *layout, nullptr);
        scatter_entries(ctx, a, offsets, d);
    } else {
        find_cuts(ctx, a, offsets, *layout);
        write_tiles(ctx, a, layout->cuts, d, *layout, doubt);
    }
    if (repairs) {
        sum_rows_into(ctx, csr_of(work.in), {a.entries.bound, index_array(doubt)}, d);
    }
}

} // namespace sprocket::detail
