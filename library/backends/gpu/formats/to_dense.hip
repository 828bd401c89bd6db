// Each tile of the dense matrix is cleared and filled on the chip, and so written to memory once.
//
// A tile finds its entries by binary search, which presumes that they are sorted. If they are not, the searches still
// deal every entry to some tile; a tile that gets a stranger says so, and a plain scatter then places them all.
#include "backends/gpu/formats/to_dense.hpp"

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
    index_array cuts;  ///< offsets, as if each piece were a row
    int64_t* unplaced; ///< how many entries the plain scatter has to place: none, or all

    to_dense_layout(workspace& memory, const dense_view& d)
        : tiling(d), cuts(memory.take_indices(d.rows * tiling.pieces + 1, true)), unplaced(memory.take<int64_t>(1))
    {
    }
};

/// With null `cuts` there are no entries, and with null `unplaced` no scatter follows.
template <class Word>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::dense_tile<Word>::threads, tuning::dense_tile<Word>::resident)
    dense_tile_kernel(coo_view a, index_array cuts, dense_tiling tiling, divisor pieces, dense_view d,
                      int64_t* unplaced)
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

    struct entry {
        int64_t column; ///< within the tile; negative if the row is wrong
        Word value;
    };
    const int team_bits = greater(bits_for(tile::threads) - tiling.height_bits, 2);
    for (int row = thread_index() >> team_bits; row < height && cuts; row += tile::threads >> team_bits) {
        const int64_t piece = (first_row + row) * tiling.pieces + corner.remainder;
        const interval dealt{cuts.get(piece), cuts.get(piece + 1)};
        if (unplaced != nullptr && dealt.last - dealt.first > width) {
            *unplaced = a.entries.get(); // more than fit, and perhaps far more than one team should read
            continue;
        }
        batched(
            dealt.first + (thread_index() & ((1 << team_bits) - 1)), dealt.last, 1 << team_bits,
            [&](int64_t i) {
                const bool in_row = !a.row_indices || a.row_indices.get(i) == first_row + row;
                return entry{in_row ? a.column_indices.get(i) - first_column : -1, a.values.get<Word>(i)};
            },
            [&](int64_t /*i*/, entry found) {
                const auto column = static_cast<int>(found.column);
                if (found.column >= 0 && found.column < width) {
                    (along ? cell(row, column) : cell(column, row)) = found.value;
                } else if (unplaced != nullptr) {
                    *unplaced = a.entries.get();
                }
            });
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

void write_tiles(context& ctx, const coo_view& a, index_array cuts, const dense_view& d, const to_dense_layout& work)
{
    const int64_t tiles = divide_up(d.rows, 1 << work.tiling.height_bits) * work.tiling.pieces;
    with_word(d.values.type, [&](auto word) {
        using Word = decltype(word);
        launch(ctx, dense_tile_kernel<Word>, {tiles, tuning::dense_tile<Word>::threads}, a, cuts, work.tiling,
               divisor(work.tiling.pieces), d, cuts.data == work.cuts.data ? work.unplaced : nullptr);
    });
}

/// `offsets` is null for COO.
void find_cuts(context& ctx, const coo_view& a, index_array offsets, const to_dense_layout& work)
{
    for_each<1>(ctx, a.rows * work.tiling.pieces + 1, [=, pieces = divisor(work.tiling.pieces)] __device__(int64_t i) {
        const divisor::result cut = pieces.divide(i);
        const int64_t row = cut.quotient;
        const int64_t column = cut.remainder << work.tiling.width_bits;
        if (i == 0) {
            *work.unplaced = 0;
        }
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

void densify(context& ctx, const coo_view& a, index_array offsets, const dense_view& d, void* buffer)
{
    const scratch<to_dense_layout> work(ctx, buffer, d);
    if (offsets && a.entries.bound > 0 && work->tiling.pieces == 1) {
        write_tiles(ctx, a, offsets, d, *work);
        return;
    }
    extent unplaced = a.entries;
    if (a.entries.bound <= d.elements() / tuning::elements_per_scattered_entry) {
        write_tiles(ctx, a, {}, d, *work);
    } else {
        find_cuts(ctx, a, offsets, *work);
        write_tiles(ctx, a, work->cuts, d, *work);
        unplaced.on_device = index_array(work->unplaced);
    }
    with_word(d.values.type, [&](auto word) {
        const place_entry<decltype(word)> place{a, d};
        if (offsets) {
            for_each_entry(ctx, {offsets, a.rows}, unplaced, place);
        } else {
            for_each(ctx, unplaced, place);
        }
    });
}

} // namespace

std::size_t to_dense_bytes(const dense_view& d)
{
    return bytes_for<to_dense_layout>(d);
}

void to_dense(context& ctx, const csr_view& a, const dense_view& d, void* buffer)
{
    densify(ctx, entries_of(a), a.offsets, d, buffer);
}

void to_dense(context& ctx, const coo_view& a, const dense_view& d, void* buffer)
{
    densify(ctx, a, {}, d, buffer);
}

} // namespace sprocket::detail
