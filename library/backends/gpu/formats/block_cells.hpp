// Gives each cell of a block matrix its value, and full block rows their indices. The target is written once, in order.
#pragma once

#include "backends/gpu/formats/block_source.hpp"
#include "backends/gpu/primitives/entry_walk.hpp"
#include "model/dispatch.hpp"

namespace sprocket::detail {

template <class Source, class Word>
struct cell_fetch {
    using Index = typename Source::index;
    using Count = std::make_unsigned_t<Index>;

    Source a;
    value_array values;
    bsr_view c;
    divisor_for<Index> width;
    narrow_divisor cells;
    narrow_divisor line; ///< the cells that are next to each other in memory

    /// What the cells of one block share. If its block row is full, their entries follow from it by arithmetic.
    struct alignas(16) corner {
        Index block_row;
        Count place;      ///< of the block's first column, among the cells of a row
        Count entry;      ///< of its first cell, if full
        Count row_length; ///< 0 unless full
    };

    struct cell {
        int block; ///< within the tile
        int row;   ///< within the block
        int column;
    };

    SPROCKET_DEVICE cell cell_at(int position) const
    {
        const auto [block, within] = cells.divide(position);
        const auto [major, minor] = line.divide(within);
        return c.shape.column_major ? cell{block, minor, major} : cell{block, major, minor};
    }

    SPROCKET_DEVICE Count top_row(Index block_row) const { return static_cast<Count>(block_row) * c.shape.rows; }

    /// Where the capacity may have cut a block row short, the result is larger than any row.
    SPROCKET_DEVICE Count cells_in_row(Index block_row) const
    {
        const auto end = c.blocks.offsets.get<Index>(block_row + 1);
        const auto blocks = static_cast<Count>(end - c.blocks.offsets.get<Index>(block_row));
        return end < c.blocks.entries.bound ? blocks * c.shape.columns : ~Count{0};
    }

    SPROCKET_DEVICE corner corner_of(int64_t block, Index block_row) const
    {
        const Count place = static_cast<Count>(block - c.blocks.offsets.get<Index>(block_row)) * c.shape.columns;
        const Count length = cells_in_row(block_row);
        const auto first = static_cast<Count>(a.entries_before(top_row(block_row)));
        const uint64_t entries = a.entries_before(top_row(block_row + 1)) - first;
        return {block_row, place, first + place, uint64_t{length} * c.shape.rows == entries ? length : 0};
    }

    /// The block's first column, or anything unless the block row is full.
    SPROCKET_DEVICE Index column_if_full(corner block) const
    {
        return block.row_length == 0 ? 0 : a.column(a.at(top_row(block.block_row)), static_cast<Index>(block.place));
    }

    /// Some valid position, unless the block row is full.
    SPROCKET_DEVICE Count position_if_full(corner block, cell own) const
    {
        const auto entry = static_cast<Index>(block.entry + own.row * block.row_length + own.column);
        return block.row_length == 0 ? 0
                                     : a.value_position(top_row(block.block_row) + own.row,
                                                        static_cast<Index>(block.place + own.column), entry);
    }

    /// Whether a block whose first column is `column` breaks the order of a block row that looks full. The columns of
    /// its cells are checked as they are fetched.
    SPROCKET_DEVICE bool is_out_of_place(corner block, Index column) const
    {
        const Count top = top_row(block.block_row);
        bool found = width.divide(column).remainder != 0 ||
                     (block.place != 0 && a.column(a.at(top), static_cast<Index>(block.place - 1)) >= column);
        for (int row = 0; block.place == 0 && row < c.shape.rows; ++row) {
            found = found || static_cast<Count>(a.at(top + row).length) != block.row_length;
        }
        return found;
    }

    /// Had the row an entry in every cell, the cell's place would be its entry's. Each empty cell widens the search by
    /// one.
    SPROCKET_DEVICE Word search(corner block, Index block_column, cell own) const
    {
        const auto row = a.at(top_row(block.block_row) + own.row);
        const Count place = block.place + own.column;
        const Count column = static_cast<Count>(block_column) * c.shape.columns + own.column;
        const Count empty_cells = cells_in_row(block.block_row) - row.length;
        const auto end = static_cast<Index>(lesser<Count>(row.length, place + 1));
        const auto first = static_cast<Index>(lesser<Count>(end, place - lesser(place, empty_cells)));
        const auto column_at = [&](Index k) { return static_cast<Count>(a.column(row, k)); };
        const Index k = first_where(first, end, [&](Index i) { return column_at(i) >= column; });
        return k < end && column_at(k) == column ? values.get<Word>(a.value_position(row, k)) : Word{};
    }
};

/// A tile is `tile_blocks` blocks. Their corners are worked out once, and then their cells are fetched in order.
/// With `Checks`, it takes only blocks that are full and in order, and otherwise sets `doubt` and stops.
template <class Source, class Word, bool Checks, class CellTile = tuning::fetch_cells<Word, Checks>>
__global__ void SPROCKET_LAUNCH_BOUNDS(CellTile::threads, CellTile::resident)
    fetch_cells_kernel(cell_fetch<Source, Word> job, int tile_blocks, int64_t* doubt)
{
    using Index = typename Source::index;
    using block_tile = tuning::block_corners<Index>;
    struct storage {
        Index marks[block_tile::size];
        typename cell_fetch<Source, Word>::corner corners[block_tile::size];
    };
    auto& shared = block_shared<storage>();
    const csr_view& pattern = job.c.blocks;
    const int64_t blocks = lesser(pattern.entries.bound, pattern.offsets.get(pattern.rows));
    bool is_in_doubt = false;

    for (int64_t first = block_index() * tile_blocks; first < blocks; first += block_count() * tile_blocks) {
        const int count = count_before(blocks, first, tile_blocks);
        Index block_rows[block_tile::items];
        find_rows<block_tile>({pattern.offsets, pattern.rows}, first, first + count, shared.marks, block_rows);
        const wave_slice<block_tile::items> own(first, first + count);
        bool has_gaps = false;
        own.for_each([&](int round) {
            const auto found = job.corner_of(own.position(round), block_rows[round]);
            shared.corners[own.start + own.offset(round)] = found;
            has_gaps = has_gaps || found.row_length == 0;
        });
        const auto corner_at = [&](int64_t block) { return shared.corners[block - first]; };
        Index columns[block_tile::items];
        own.load(columns, [&](int64_t block) { return job.column_if_full(corner_at(block)); });
        own.for_each([&](int round) {
            if (corner_at(own.position(round)).row_length != 0) {
                pattern.indices.set<Index>(own.position(round), job.width.divide(columns[round]).quotient);
                if constexpr (Checks) {
                    shared.marks[own.start + own.offset(round)] = columns[round];
                    is_in_doubt |= job.is_out_of_place(corner_at(own.position(round)), columns[round]);
                }
            }
        });
        const int with_gaps = sum_over_waves<block_tile::threads>(popcount(ballot(has_gaps))).total;
        if (Checks && with_gaps != 0) {
            is_in_doubt = true;
            break;
        }

        const int cells = count * static_cast<int>(job.c.shape.cells());
        Word* const target = static_cast<Word*>(pattern.values.data) + first * job.c.shape.cells();
        for (int start = thread_index(); start < cells; start += CellTile::size) {
            Word words[CellTile::items];
            uint32_t fetched = 0;
            Index misplaced = 0;
            SPROCKET_UNROLL
            for (int k = 0; k < CellTile::items; ++k) {
                const int position = start + k * CellTile::threads;
                const auto cell = job.cell_at(lesser(position, cells - 1));
                const auto corner = shared.corners[cell.block];
                const auto entry = job.position_if_full(corner, cell);
                words[k] = job.values.template get<Word>(static_cast<int64_t>(entry));
                if constexpr (Checks) {
                    const Index column = job.a.column({static_cast<Index>(entry), 1}, 0);
                    misplaced |= (column - cell.column) ^ shared.marks[cell.block];
                }
                fetched |= position < cells && corner.row_length != 0 ? 1U << k : 0;
            }
            SPROCKET_UNROLL
            for (int k = 0; k < CellTile::items; ++k) {
                if ((fetched >> k & 1) != 0) {
                    target[start + k * CellTile::threads] = words[k];
                }
            }
            is_in_doubt |= misplaced != 0;
        }
        for (int position = thread_index(); !Checks && with_gaps != 0 && position < cells;
             position += CellTile::threads) {
            const auto cell = job.cell_at(position);
            if (const auto corner = shared.corners[cell.block]; corner.row_length == 0) {
                target[position] = job.search(corner, pattern.indices.get<Index>(first + cell.block), cell);
            }
        }
        __syncthreads();
    }
    if (Checks && is_in_doubt) {
        *doubt = 1;
    }
}

/// `c` has its offsets and its other indices, and `c.blocks.entries.bound` is its capacity.
template <class Source>
void fetch_cells(context& ctx, const Source& a, value_array values, const bsr_view& c, int64_t* doubt)
{
    const int64_t cells = c.shape.cells();
    const auto tile_blocks = static_cast<int>(
        lesser<int64_t>(divide_up(tuning::cells_in_tile, cells), tuning::block_corners<typename Source::index>::size));
    const int64_t most_blocks = lesser(c.blocks.entries.bound, scaled_bound(c.blocks.rows, c.blocks.columns));
    const int64_t tiles = lesser<int64_t>(divide_up(most_blocks, tile_blocks), tuning::most_cell_tiles);
    const auto fetch = [&](auto word, auto checks) {
        using Word = decltype(word);
        launch(ctx, fetch_cells_kernel<Source, Word, decltype(checks)::value>,
               {tiles, tuning::block_corners<typename Source::index>::threads},
               {a, values, c, divisor_for<typename Source::index>(c.shape.columns),
                narrow_divisor(static_cast<int32_t>(cells)),
                narrow_divisor(c.shape.column_major ? c.shape.rows : c.shape.columns)},
               tile_blocks, doubt);
    };
    const auto trusting = [&](auto word) { fetch(word, std::false_type()); };
    if constexpr (std::is_same_v<Source, csr_rows<int32_t>>) {
        if (doubt != nullptr) {
            return with_typed_word(c.blocks.values.type, [&](auto word) { fetch(word, std::true_type()); });
        }
    }
    if constexpr (std::is_same_v<Source, expanded_rows>) {
        with_typed_word(c.blocks.values.type, trusting);
    } else {
        with_word(c.blocks.values.type, trusting);
    }
}

} // namespace sprocket::detail
