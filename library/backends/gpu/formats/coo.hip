#include "backends/gpu/formats/coo.hpp"

#include "backends/gpu/primitives/arrays.hpp"
#include "backends/gpu/primitives/entry_walk.hpp"
#include "backends/gpu/primitives/scan.hpp"
#include "model/dispatch.hpp"

namespace sprocket::detail {

namespace {

template <class Index>
struct write_row {
    index_array row_indices;
    SPROCKET_DEVICE void operator()(int64_t entry, Index row) const { row_indices.set<Index>(entry, row); }
};

/// A row that falls, or an index that is out of range, sets `doubt`.
struct entry_check {
    index_array column_indices;
    int64_t columns;
    int64_t* doubt;
};

/// A tile of entries knows the offsets of the rows after its predecessor's last, through its own last. It leaves any
/// whole group of those rows to a block of that group's own, so that no run of empty rows falls to one block.
template <class Index, bool Checks>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::find_offsets<Index>::threads,
                                       tuning::find_offsets<Index>::resident - 2 * Checks)
    find_offsets_kernel(index_array row_indices, extent entries, int64_t rows, int64_t groups, index_array offsets,
                        entry_check check)
{
    using tile = tuning::find_offsets<Index>;
    constexpr int group_size = tile::size;
    struct storage {
        Index rows[tile::size];
    };
    auto& shared = block_shared<storage>();
    const int64_t end = entries.get();
    const auto first_row_of = [&](int64_t tile_index) {
        const int64_t first = tile_index * tile::size;
        return first == 0 ? 0 : first > end ? rows + 1 : lesser<int64_t>(row_indices.get<Index>(first - 1), rows) + 1;
    };

    const bool for_group = block_index() < groups;
    const int64_t group_first = block_index() * group_size;
    // A check goes backwards, and so leaves in the cache what the copy after it reads first.
    const int64_t own_tile = Checks ? block_count() - 1 - block_index() : block_index() - groups;
    const int64_t tile_index =
        for_group ? wave_first_where(0, end / tile::size, [&](int64_t t) { return first_row_of(t + 1) > group_first; })
                  : own_tile;
    const interval known{first_row_of(tile_index), first_row_of(tile_index + 1)};
    if (for_group && known.last < group_first + group_size) {
        return;
    }

    const int64_t first = tile_index * tile::size;
    const wave_slice<tile::items> slice(first, end);
    Index loaded[tile::items];
    bool has_fault = false;
    if constexpr (Checks) {
        slice.load(loaded, [&](int64_t entry) { return check.column_indices.get<Index>(entry); });
        SPROCKET_UNROLL
        for (int round = 0; round < tile::items; ++round) {
            has_fault |=
                slice.has(round) && static_cast<uint64_t>(loaded[round]) >= static_cast<uint64_t>(check.columns);
        }
    }
    slice.load(
        loaded, [&](int64_t entry) { return row_indices.get<Index>(entry); },
        static_cast<Index>(sizeof(Index) == 4 ? INT32_MAX : INT64_MAX));
    SPROCKET_UNROLL
    for (int round = 0; round < tile::items; ++round) {
        shared.rows[slice.start + slice.offset(round)] = loaded[round];
    }
    __syncthreads();

    if constexpr (Checks) {
        const auto least = static_cast<Index>(greater<int64_t>(known.first - 1, 0));
        slice.for_each([&](int round) {
            const int place = slice.start + slice.offset(round);
            // A choice between `least` and the row before would make clang 15 put `least` in memory.
            has_fault |= (place == 0 ? shared.rows[place] < least : shared.rows[place] < shared.rows[place - 1]) ||
                         shared.rows[place] >= rows;
        });
        // The flag may be in host memory, so a block writes it once.
        if (block_exclusive_sum<tile::threads>(int{has_fault}).total != 0 && thread_index() == 0) {
            *check.doubt = 1;
        }
    }

    const auto write = [&](int64_t first_row, int64_t end_row) {
        for (int64_t row = greater<int64_t>(first_row, 0) + thread_index(); row < end_row; row += tile::threads) {
            int before = 0;
            SPROCKET_UNROLL
            for (int step = tile::size / 2; step > 0; step /= 2) {
                before += shared.rows[before + step - 1] < static_cast<Index>(row) ? step : 0;
            }
            offsets.set(row, first + before);
        }
    };
    if (for_group) {
        write(group_first, group_first + group_size);
    } else {
        const int64_t whole_groups_first = lesser(round_up(known.first, group_size), known.last);
        write(known.first, whole_groups_first);
        write(greater(whole_groups_first, known.last / group_size * group_size), known.last);
    }
}

template <bool Checks>
void find_offsets(context& ctx, index_array row_indices, extent entries, int64_t rows, index_array offsets,
                  entry_check check)
{
    with_index(row_indices.wide || rows > INT32_MAX, [&](auto index) {
        using tile = tuning::find_offsets<decltype(index)>;
        const int64_t groups = (rows + 1) / tile::size;
        launch(ctx, find_offsets_kernel<decltype(index), Checks>,
               {groups + entries.bound / tile::size + 1, tile::threads}, row_indices, entries, rows, groups, offsets,
               check);
    });
}

} // namespace

void offsets_to_rows(context& ctx, index_array offsets, int64_t rows, extent entries, index_array row_indices)
{
    // Rows beyond 32 bits need the general walk. Its smaller tiles also suit rows that outnumber the entries.
    if (row_indices.wide && rows > lesser<int64_t>(entries.bound, INT32_MAX)) {
        return for_each_entry(ctx, {offsets, rows}, entries, write_row<int64_t>{row_indices});
    }
    with_index(row_indices.wide, [&](auto stored) {
        for_each_entry<int32_t, tuning::write_rows>(ctx, {offsets, rows}, entries,
                                                    write_row<decltype(stored)>{row_indices});
    });
}

void rows_to_offsets(context& ctx, index_array row_indices, extent entries, int64_t rows, index_array offsets)
{
    find_offsets<false>(ctx, row_indices, entries, rows, offsets, {});
}

void try_regroup(context& ctx, const coo_view& a, index_array offsets, int64_t* doubt)
{
    find_offsets<true>(ctx, a.row_indices, a.entries, a.rows, offsets, {a.column_indices, a.columns, doubt});
}

void counts_to_offsets(context& ctx, index_array counts, int64_t rows, index_array offsets)
{
    const scratch<prefix_sum> scan(ctx, nullptr, rows + 1, offsets.wide);
    copy_indices(ctx, counts, offsets.without_base(), rows);
    (*scan)(ctx, offsets, rows + 1);
}

} // namespace sprocket::detail
