// The pattern comes from a merge of the rows. Then each cell fetches its value, so the target is written once, in
// order.
#include "convert/block.hpp"
#include "convert/block_merge.hpp"
#include "core/dispatch.hpp"
#include "primitives/arrays.hpp"
#include "primitives/entry_walk.hpp"
#include "primitives/for_each.hpp"
#include "primitives/scan.hpp"

namespace sprocket::detail {

namespace {

/// What the host knows of a source, counted in entries rather than blocks.
struct source_size {
    int64_t rows;
    int64_t most_entries;

    explicit source_size(const bsr_view& a)
        : rows(a.blocks.rows * a.shape.rows),
          most_entries(scaled_bound(
              lesser(a.blocks.entries.bound, scaled_bound(a.blocks.rows, greater<int64_t>(a.blocks.columns, 1))),
              a.shape.cells()))
    {
    }

    explicit source_size(const csr_view& a) : source_size(bsr_view{a, {}}) {}
};

struct to_blocks_layout {
    int least_piece_bits;
    int64_t block_rows;
    int64_t most_cuts;
    block_cut* cuts;
    int64_t* cut_counts;
    int64_t* row_counts; ///< in a count, blocks; in a fill, the cells before each block row
    prefix_sum scan;

    to_blocks_layout(workspace& memory, source_size a, block_shape shape)
        : least_piece_bits(bits_for(int64_t{tuning::blocks_in_piece} * shape.rows *
                                    lesser(shape.columns, tuning::widest_block_in_piece))),
          block_rows(divide_up(a.rows, shape.rows)),
          most_cuts(lesser<int64_t>(tuning::most_cuts, divide_up(a.most_entries, int64_t{1} << least_piece_bits))),
          cuts(memory.take<block_cut>(most_cuts)), cut_counts(memory.take<int64_t>(most_cuts + 1)),
          row_counts(memory.take<int64_t>(block_rows + 1)), scan(memory, greater(block_rows, most_cuts) + 1, true)
    {
    }
};

/// A group of lanes for each item.
grid merge_grid(const context& ctx, int64_t items, block_shape shape)
{
    constexpr int threads = tuning::block_merge::threads;
    return resident_grid(ctx, divide_up(items << bits_for(lesser(shape.rows, widest_wave)), threads), threads);
}

template <class Source>
block_merge<Source> cut_long_rows(context& ctx, const Source& a, const bsr_view& c, const to_blocks_layout& work,
                                  int64_t* counts)
{
    const block_merge<Source> job{
        a, c, divisor_for<typename Source::index>(c.shape.columns), work.least_piece_bits, work.cuts, counts};
    launch(ctx, find_cuts_kernel<Source>, merge_grid(ctx, work.most_cuts, c.shape), job);
    return job;
}

struct publish_offsets {
    const int64_t* sums;
    csr_view blocks;
    index_array total;

    SPROCKET_DEVICE void operator()(int64_t i) const
    {
        blocks.offsets.set(i, lesser(sums[i], lesser(blocks.entries.bound, blocks.offsets.limit())));
        if (total && i == blocks.rows) {
            total.set(0, lesser(sums[i], total.limit()));
        }
    }
};

template <class Source>
void count(context& ctx, const Source& a, source_size size, const bsr_view& c, index_array total, void* buffer)
{
    if (size.most_entries == 0) {
        fill_sequence(ctx, c.blocks.offsets, c.blocks.rows + 1, 0, 0);
        fill_sequence(ctx, total, 1, 0, 0);
        return;
    }
    const scratch<to_blocks_layout> work(ctx, buffer, size, c.shape);
    ctx.clear(work->row_counts, (c.blocks.rows + 1) * sizeof(int64_t));
    launch(ctx, block_merge_kernel<Source, false>, merge_grid(ctx, work->most_cuts + c.blocks.rows, c.shape),
           cut_long_rows(ctx, a, c, *work, work->row_counts), merge_goal::count_block_rows);
    work->scan(ctx, index_array(work->row_counts), c.blocks.rows + 1);
    for_each(ctx, c.blocks.rows + 1, publish_offsets{work->row_counts, c.blocks, total});
}

struct scale_offsets {
    index_array offsets;
    int64_t factor;
    int64_t* scaled;

    SPROCKET_DEVICE void operator()(int64_t i) const { scaled[i] = offsets.get(i) * factor; }
};

/// Gives each cell of the target its value. If a row had an entry in every cell of its blocks, a cell's place along
/// them would be that of its entry; each cell that the row leaves empty widens the search by one.
template <class Source, class Word>
struct fetch_cells {
    using Index = typename Source::index;
    using Count = std::make_unsigned_t<Index>;

    Source a;
    value_array values;
    bsr_view c;
    Index capacity;
    divisor wide_cells;
    narrow_divisor cells;
    narrow_divisor line; ///< the cells that are next to each other in memory

    struct cell {
        typename Source::row row;
        Index block;
        int32_t column;    ///< within the block
        Count place;       ///< among the row's cells
        Count empty_cells; ///< of the row, at most
    };

    SPROCKET_DEVICE cell locate(Index block_row, Index first_block, int32_t cells_after) const
    {
        const auto [blocks_after, within] = cells.divide(cells_after);
        const auto [major, minor] = line.divide(within);
        const Index block = first_block + blocks_after;
        const int32_t column = c.shape.column_major ? major : minor;
        const auto row = a.at(static_cast<Count>(block_row) * c.shape.rows + (c.shape.column_major ? minor : major));
        const auto first = c.blocks.offsets.get<Index>(block_row);
        const auto end = c.blocks.offsets.get<Index>(block_row + 1);
        const Count row_cells = static_cast<Count>(end - first) * c.shape.columns;
        return {row, block, column, static_cast<Count>(block - first) * c.shape.columns + column,
                end < capacity ? row_cells - row.length : ~Count{0}};
    }

    SPROCKET_DEVICE Word search(const cell& own) const
    {
        const Count column = static_cast<Count>(c.blocks.indices.get<Index>(own.block)) * c.shape.columns + own.column;
        const auto end = static_cast<Index>(lesser<Count>(own.row.length, own.place + 1));
        const auto first = static_cast<Index>(lesser<Count>(end, own.place - lesser(own.place, own.empty_cells)));
        const auto column_at = [&](Index k) { return static_cast<Count>(a.column(own.row, k)); };
        const Index k = first_where(first, end, [&](Index i) { return column_at(i) >= column; });
        return k < end && column_at(k) == column ? values.get<Word>(a.value_position(own.row, k)) : Word{};
    }

    template <int Items>
    SPROCKET_DEVICE void operator()(wave_slice<Items> slice, const Index (&block_rows)[Items]) const
    {
        const divisor::result start = wide_cells.divide(slice.first);
        const auto cell_of = [&](int round, Index block_row) {
            return locate(block_row, static_cast<Index>(start.quotient),
                          static_cast<int32_t>(start.remainder) + slice.offset(round));
        };

        // First the cells of full rows, without branches, so that the loads of all rounds overlap.
        Count positions[Items];
        uint32_t to_search = 0;
        SPROCKET_UNROLL
        for (int round = 0; round < Items; ++round) {
            const cell own = cell_of(round, slice.has(round) ? block_rows[round] : 0);
            const bool direct = slice.has(round) && own.empty_cells == 0;
            positions[round] = direct ? a.value_position(own.row, static_cast<Index>(own.place)) : 0;
            to_search |= slice.has(round) && !direct ? 1U << round : 0;
        }
        wave_sync(); // or the compiler mixes these quick loads with the slow ones below, and waits for both each time
        constexpr int at_once = tuning::items_of<Word>(Items);
        SPROCKET_UNROLL
        for (int first = 0; first < Items; first += at_once) {
            Word words[at_once];
            SPROCKET_UNROLL
            for (int k = 0; k < at_once; ++k) {
                words[k] = values.get<Word>(static_cast<int64_t>(positions[first + k]));
            }
            SPROCKET_UNROLL
            for (int k = 0; k < at_once; ++k) {
                if (slice.has(first + k) && (to_search >> (first + k) & 1) == 0) {
                    c.blocks.values.set(slice.position(first + k), words[k]);
                }
            }
        }

        for (; to_search != 0; to_search &= to_search - 1) {
            const int round = lowest_bit(to_search);
            Index block_row = 0;
            SPROCKET_UNROLL
            for (int k = 0; k < Items; ++k) {
                block_row = k == round ? block_rows[k] : block_row; // an index would move the array out of registers
            }
            c.blocks.values.set(slice.position(round), search(cell_of(round, block_row)));
        }
    }
};

template <class Source>
void fill(context& ctx, const Source& a, source_size size, value_array values, bsr_view c, void* buffer)
{
    using Index = typename Source::index;
    if (size.most_entries == 0 || c.blocks.entries.bound == 0) {
        return;
    }
    const int64_t capacity = c.blocks.entries.bound = lesser(c.blocks.entries.bound, c.blocks.offsets.limit());
    const scratch<to_blocks_layout> work(ctx, buffer, size, c.shape);
    const block_merge<Source> job = cut_long_rows(ctx, a, c, *work, work->cut_counts);
    ctx.clear(work->cut_counts, (work->most_cuts + 1) * sizeof(int64_t));
    launch(ctx, block_merge_kernel<Source, false>, merge_grid(ctx, work->most_cuts, c.shape), job,
           merge_goal::count_pieces);
    work->scan(ctx, index_array(work->cut_counts), work->most_cuts + 1);
    launch(ctx, block_merge_kernel<Source, true>, merge_grid(ctx, work->most_cuts + c.blocks.rows, c.shape), job,
           merge_goal::write_indices);
    if (c.blocks.values.type == SPROCKET_PATTERN) {
        return;
    }

    const int64_t cells = c.shape.cells();
    const index_array cell_offsets(work->row_counts);
    for_each(ctx, c.blocks.rows + 1, scale_offsets{c.blocks.offsets, cells, work->row_counts});
    const int64_t most_blocks = lesser(capacity, scaled_bound(c.blocks.rows, c.blocks.columns));
    with_word(c.blocks.values.type, [&](auto word) {
        for_each_slice<Index>(
            ctx, {cell_offsets, c.blocks.rows}, {scaled_bound(most_blocks, cells), cell_offsets.from(c.blocks.rows)},
            fetch_cells<Source, decltype(word)>{a, values, c, static_cast<Index>(capacity), divisor(cells),
                                                narrow_divisor(static_cast<int32_t>(cells)),
                                                narrow_divisor(c.shape.column_major ? c.shape.rows : c.shape.columns)});
    });
}

template <class Visitor>
void with_rows(const csr_view& a, const bsr_view& c, Visitor visit)
{
    require_supported(c.shape);
    const bool wide = has_wide_arrays(a) || has_wide_arrays(c.blocks) || greater(a.rows, a.columns) > INT32_MAX;
    with_index(wide, [&](auto index) { visit(csr_rows<decltype(index)>(a)); });
}

expanded_rows rows_of(const bsr_view& a, const bsr_view& c)
{
    require_supported(a.shape);
    require_supported(c.shape);
    return expanded_rows(a);
}

} // namespace

std::size_t to_blocks_bytes(const csr_view& a, block_shape shape)
{
    return bytes_for<to_blocks_layout>(source_size(a), shape);
}

std::size_t to_blocks_bytes(const bsr_view& a, block_shape shape)
{
    return bytes_for<to_blocks_layout>(source_size(a), shape);
}

void count_blocks(context& ctx, const csr_view& a, const bsr_view& c, index_array total, void* buffer)
{
    with_rows(a, c, [&](const auto& rows) { count(ctx, rows, source_size(a), c, total, buffer); });
}

void count_blocks(context& ctx, const bsr_view& a, const bsr_view& c, index_array total, void* buffer)
{
    count(ctx, rows_of(a, c), source_size(a), c, total, buffer);
}

void fill_blocks(context& ctx, const csr_view& a, const bsr_view& c, void* buffer)
{
    with_rows(a, c, [&](const auto& rows) { fill(ctx, rows, source_size(a), a.values, c, buffer); });
}

void fill_blocks(context& ctx, const bsr_view& a, const bsr_view& c, void* buffer)
{
    fill(ctx, rows_of(a, c), source_size(a), a.blocks.values, c, buffer);
}

} // namespace sprocket::detail
