// The pattern comes from a merge of the rows, which full blocks skip. Then each cell fetches its value, so the target
// is written once, in order.
#include "backends/gpu/formats/any_order.hpp"
#include "backends/gpu/formats/block.hpp"
#include "backends/gpu/formats/block_cells.hpp"
#include "backends/gpu/formats/block_merge.hpp"
#include "backends/gpu/formats/block_tall.hpp"
#include "backends/gpu/primitives/arrays.hpp"
#include "model/dispatch.hpp"

#include "backends/gpu/primitives/for_each.hpp"
#include "backends/gpu/primitives/scan.hpp"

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
    int64_t* row_counts;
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

/// Also clears `counts`, which spares a launch.
template <class Source>
block_merge<Source> cut_long_rows(context& ctx, const Source& a, const bsr_view& c, const to_blocks_layout& work,
                                  int64_t* counts, int64_t items, int64_t* doubt = nullptr)
{
    const block_merge<Source> job{a,
                                  c,
                                  divisor_for<typename Source::index>(c.shape.columns),
                                  work.least_piece_bits,
                                  work.most_cuts,
                                  work.cuts,
                                  counts,
                                  doubt};
    launch(ctx, find_cuts_kernel<Source>,
           merge_grid(ctx, greater(work.most_cuts, items / tuning::blocks_in_piece), c.shape), job, items + 1);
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

/// recount(counts) may overwrite those of the block rows.
template <class Source, class Recount>
void count(context& ctx, const Source& a, source_size size, const bsr_view& c, index_array total, void* buffer,
           int64_t* doubt, Recount recount)
{
    if (size.most_entries == 0) {
        fill_sequence(ctx, c.blocks.offsets, c.blocks.rows + 1, 0, 0);
        fill_sequence(ctx, total, 1, 0, 0);
        return;
    }
    require(doubt == nullptr || block_merge<Source>::may_doubt, "only 32-bit rows can be checked in passing",
            SPROCKET_INTERNAL_ERROR);
    const scratch<to_blocks_layout> work(ctx, buffer, size, c.shape);

    launch(ctx, block_merge_kernel<Source, false>, merge_grid(ctx, work->most_cuts + c.blocks.rows, c.shape),
           cut_long_rows(ctx, a, c, *work, work->row_counts, c.blocks.rows, doubt), merge_goal::count_block_rows);
    recount(work->row_counts);
    work->scan(ctx, index_array(work->row_counts), c.blocks.rows + 1);
    for_each(ctx, c.blocks.rows + 1, publish_offsets{work->row_counts, c.blocks, total});
}

template <class Source>
void fill(context& ctx, const Source& a, source_size size, value_array values, bsr_view c, void* buffer, int64_t* doubt)
{
    if (size.most_entries == 0 || c.blocks.entries.bound == 0) {
        return;
    }
    c.blocks.entries.bound = lesser(c.blocks.entries.bound, c.blocks.offsets.limit());
    if (doubt != nullptr) {
        return fetch_cells(ctx, a, values, c, doubt); // full blocks need no merge
    }
    const scratch<to_blocks_layout> work(ctx, buffer, size, c.shape);
    const block_merge<Source> job = cut_long_rows(ctx, a, c, *work, work->cut_counts, work->most_cuts);

    launch(ctx, block_merge_kernel<Source, false>, merge_grid(ctx, work->most_cuts, c.shape), job,
           merge_goal::count_pieces);
    work->scan(ctx, index_array(work->cut_counts), work->most_cuts + 1);
    launch(ctx, block_merge_kernel<Source, true>, merge_grid(ctx, work->most_cuts + c.blocks.rows, c.shape), job,
           merge_goal::write_indices);
    if (c.blocks.values.type == SPROCKET_PATTERN) {
        return;
    }

    fetch_cells(ctx, a, values, c, nullptr);
}

template <class Visitor>
void with_rows(const csr_view& a, const bsr_view& c, Visitor visit)
{
    require_supported(c.shape);
    const bool wide = has_wide_arrays(a) || has_wide_arrays(c.blocks) || greater(a.rows, a.columns) > INT32_MAX;
    with_index(wide, [&](auto index) { visit(csr_rows<decltype(index)>(a)); });
}

bool goes_by_mask(const csr_view& a, const bsr_view& c)
{
    require_supported(c.shape);
    return has_tall_blocks(a, c.shape);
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
    return greater(bytes_for<to_blocks_layout>(source_size(a), shape), tall_blocks_bytes(a, shape));
}

std::size_t to_blocks_bytes(const bsr_view& a, block_shape shape)
{
    return bytes_for<to_blocks_layout>(source_size(a), shape);
}

void count_blocks(context& ctx, const csr_view& a, const bsr_view& c, index_array total, void* buffer,
                  order_check order)
{
    if (goes_by_mask(a, c)) {
        fill_sequence(ctx, index_array(order.doubt), 1, 1, 0); // it does not look at the order
        return count_tall_blocks(ctx, a, c, total, buffer);
    }
    with_rows(a, c, [&](const auto& rows) {
        count(ctx, rows, source_size(a), c, total, buffer, order.doubt, [&](int64_t* counts) {
            if (order.verdict != nullptr) {
                count_blocks_by_scanning(ctx, a, c, order.verdict, counts);
            }
        });
    });
}

void count_blocks(context& ctx, const bsr_view& a, const bsr_view& c, index_array total, void* buffer)
{
    count(ctx, rows_of(a, c), source_size(a), c, total, buffer, nullptr, [](int64_t* /*counts*/) {});
}

void fill_blocks(context& ctx, const csr_view& a, const bsr_view& c, void* buffer, order_check order)
{
    if (goes_by_mask(a, c) && order.doubt == nullptr) {
        fill_tall_blocks(ctx, a, c, buffer);
    } else {
        with_rows(a, c, [&](const auto& rows) { fill(ctx, rows, source_size(a), a.values, c, buffer, order.doubt); });
    }
    if (order.verdict != nullptr) {
        fill_blocks_by_scanning(ctx, a, c, order.verdict);
    }
}

void fill_blocks(context& ctx, const bsr_view& a, const bsr_view& c, void* buffer)
{
    fill(ctx, rows_of(a, c), source_size(a), a.blocks.values, c, buffer, nullptr);
}

} // namespace sprocket::detail
