// Sorts each row by the method that suits its length, and the host never learns which that was.
#include "backends/gpu/sort/sort_rows.hpp"

#include "backends/gpu/sort/small_sort.hpp"
#include "backends/gpu/sort/sort.hpp"
#include "backends/workspace.hpp"
#include "model/dispatch.hpp"

namespace sprocket::detail {

namespace {

constexpr int longest_medium_row = medium_lists::longest(medium_lists::kinds - 1);

/// A wave takes room in each medium list at once, since there may be millions of such rows.
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::list_rows::threads, 0)
    list_rows_kernel(row_offsets a, int shortest_row, uint8_t* short_tiles, medium_lists medium, long_rows longer)
{
    using tile = tuning::list_rows;
    const wave_slice<tile::items> slice(block_index() * tile::size, a.rows);
    interval rows[tile::items];
    slice.load(rows, [&](int64_t row) { return a.entries_of(row); });
    int lengths[tile::items];
    SPROCKET_UNROLL
    for (int round = 0; round < tile::items; ++round) {
        lengths[round] = count_before(rows[round].last, rows[round].first, longest_medium_row + 1);
        if (lengths[round] > longest_medium_row) {
            longer.add(rows[round]);
        } else if (lengths[round] >= shortest_row && lengths[round] <= tuning::longest_short_row) {
            short_tiles[rows[round].first / short_tile_entries] = 1;
        }
    }
    SPROCKET_UNROLL
    for (int kind = 0; kind < medium_lists::kinds; ++kind) {
        const auto belongs = [&](int round) {
            return lengths[round] > medium_lists::longest(kind - 1) && lengths[round] <= medium_lists::longest(kind);
        };
        int count = 0;
        SPROCKET_UNROLL
        for (int round = 0; round < tile::items; ++round) {
            count += belongs(round) ? 1 : 0;
        }
        if (ballot(count != 0) == 0) {
            continue;
        }
        interval* slot = medium.rows[kind] + wave_take_room(medium.counts + kind, count);
        SPROCKET_UNROLL
        for (int round = 0; round < tile::items; ++round) {
            if (belongs(round)) {
                *slot++ = rows[round];
            }
        }
    }
}

struct list_counts {
    chunk_counts chunks[2];
    interval cut_row;
    int64_t medium[medium_lists::kinds];
};

int64_t longest_merged_row(int chunk_size)
{
    return int64_t{chunk_size} << tuning::most_merge_passes;
}

/// The radix passes hold keys and places in 32 bits.
int64_t most_huge_parts(int64_t entries, int64_t columns, int chunk_size)
{
    const int64_t most = lesser<int64_t>(entries, INT32_MAX);
    const int64_t rows = columns < INT32_MAX ? most / (longest_merged_row(chunk_size) + 1) : 0;
    return rows == 0 ? 0 : most / tuning::bucket_tile::size + rows;
}

chunk_list take_list(workspace& memory, int64_t entries, int64_t columns, int chunk_size)
{
    const int64_t chunks = entries == 0 ? 0 : entries / longest_medium_row + 1; // a part of the cut row may be short
    const int64_t huge_parts = most_huge_parts(entries, columns, chunk_size);
    const bool takes_huge = huge_parts != 0 && entries <= INT32_MAX;
    return {chunk_size,
            chunks,
            memory.take<chunk>(chunks),
            takes_huge ? longest_merged_row(chunk_size) : INT64_MAX,
            takes_huge ? huge_parts : 0,
            memory.take<chunk>(huge_parts),
            nullptr};
}

struct sort_rows_layout {
    bool wide;
    std::size_t cleared_bytes;
    list_counts* counts; ///< followed by a flag for each tile that owns a short row
    int64_t most_medium_rows[medium_lists::kinds];
    medium_lists medium{};
    long_rows longer{};
    int32_t* digit_counts;
    sortable spare;

    sort_rows_layout(workspace& memory, const csr_view& a, const csr_view& sorted, int64_t ample)
        : wide(a.indices.wide || sorted.indices.wide || sorted.values.element_bytes() == 8),
          cleared_bytes(sizeof(list_counts) + divide_up(a.entries.bound, short_tile_entries)),
          counts(static_cast<list_counts*>(memory.take_bytes(static_cast<int64_t>(cleared_bytes))))
    {
        for (int kind = 0; kind < medium_lists::kinds; ++kind) {
            most_medium_rows[kind] = lesser(a.rows, a.entries.bound / (medium_lists::longest(kind - 1) + 1));
            medium.rows[kind] = memory.take<interval>(most_medium_rows[kind]);
        }
        const int64_t entries = a.entries.bound;
        // Spare arrays that end at the cut still hold all that lies beyond it.
        longer.cut = greater(lesser(ample, entries), entries - entries / 4);
        // Chunks hold twice as many entries where keys and values both fit 32 bits, whatever the width of the arrays.
        int chunk_size = 0;
        with_index(wide && (a.columns >= INT32_MAX || sorted.values.element_bytes() == 8),
                   [&](auto index) { chunk_size = tuning::row_chunk<decltype(index)>::size; });
        longer.before = take_list(memory, entries, a.columns, chunk_size);
        longer.after = take_list(memory, entries - longer.cut, a.columns, chunk_size);
        digit_counts = memory.take<int32_t>(most_huge_parts(entries, a.columns, chunk_size) << tuning::radix_bits);
        if (counts != nullptr) {
            medium.counts = counts->medium;
            longer.before.counts = counts->chunks;
            longer.after.counts = counts->chunks + 1;
            longer.cut_row = &counts->cut_row;
        }
        const int64_t spare_entries = entries > chunk_size ? longer.cut : 0;
        spare.keys = memory.take_indices(spare_entries, a.indices.wide);
        if (sorted.values.type != SPROCKET_PATTERN) {
            spare.values = memory.take_indices(spare_entries, sorted.values.element_bytes() == 8);
        }
    }
};

sortable sortable_of(const csr_view& a, value_type moved)
{
    return {a.indices, {moved == SPROCKET_PATTERN ? nullptr : a.values.data, bytes_of(moved) == 8, 0}};
}

} // namespace

std::size_t sort_rows_bytes(const csr_view& a, const csr_view& sorted, int64_t ample)
{
    const int64_t entries = a.entries.bound;
    return greater(small_sort_bytes(a.rows, a.columns, entries, sorted.values.type),
                   is_small_sort(a.rows, a.columns, entries) ? 0 : bytes_for<sort_rows_layout>(a, sorted, ample));
}

void sort_rows(context& ctx, const csr_view& a, const csr_view& sorted, void* buffer, int64_t ample)
{
    const int key_bits = bits_for(a.columns);
    require(key_bits + tuning::medium_row_bits <= 64, "rows can be sorted in matrices of up to 2^54 columns",
            SPROCKET_NOT_SUPPORTED);
    if (is_small_sort(a.rows, a.columns, a.entries.bound)) {
        csr_view in_rows = a;
        in_rows.offsets = sorted.offsets;
        return small_sort(ctx, sortable_entries::of(in_rows.counted_on_device(a.entries.bound)),
                          {entries_of(sorted), {}}, buffer);
    }
    const scratch<sort_rows_layout> work(ctx, buffer, a, sorted, ample);
    const row_offsets rows{sorted.offsets, a.rows};
    const sort_ends ends{sortable_of(a, sorted.values.type), sortable_of(sorted, sorted.values.type),
                         a.indices.data == sorted.indices.data ? 2 : 1};
    const sort_widths widths{work->wide, key_bits};
    if (a.entries.bound < ends.shortest_row) {
        return;
    }

    auto* const short_tiles = reinterpret_cast<uint8_t*>(work->counts + 1);
    ctx.clear(work->counts, work->cleared_bytes);
    launch(ctx, list_rows_kernel, {divide_up(a.rows, tuning::list_rows::size), tuning::list_rows::threads}, rows,
           ends.shortest_row, short_tiles, work->medium, work->longer);
    sort_short_rows(ctx, rows, a.entries, short_tiles, ends, widths);
    for (int kind = 0; kind < medium_lists::kinds; ++kind) {
        sort_medium_rows(ctx, work->medium, kind, work->most_medium_rows[kind], ends, widths);
    }
    const auto sort_listed = [&](const chunk_list& list, int64_t first) {
        const sort_ends part{ends.from.from(first), ends.to.from(first), ends.shortest_row};
        sort_long_rows(ctx, list, a, part, work->spare, work->wide);
        sort_huge_rows(ctx, list, work->digit_counts, a.columns, part, work->spare);
    };
    sort_listed(work->longer.before, 0);
    if (work->longer.cut < a.entries.bound) {
        sort_listed(work->longer.after, work->longer.cut);
        merge_cut_row(ctx, work->longer, a.entries.bound, ends.to, work->spare);
    }
}

} // namespace sprocket::detail
