#include "backends/gpu/select/row_rules.hpp"

#include "backends/gpu/primitives/for_each.hpp"
#include "model/dispatch.hpp"
#include "model/numbers.hpp"

namespace sprocket::detail {

namespace {

template <class Test>
struct mark_slice {
    Test keeps;
    mask_view mask;

    template <int Items>
    SPROCKET_DEVICE void operator()(wave_slice<Items> slice, const int64_t (&rows)[Items]) const
    {
        // No vote comes between the tests, so their loads overlap.
        bool kept[Items];
        SPROCKET_UNROLL
        for (int round = 0; round < Items; ++round) {
            kept[round] = slice.has(round) && keeps(slice.position(round), rows[round]);
        }
        mask.mark(slice, [&](int round) { return kept[round]; });
    }
};

/// Marks where keeps(position, row).
template <class Test>
void mark_where(context& ctx, const row_source& a, const mask_view& mask, Test keeps)
{
    ctx.clear(mask.groups, mask.padded_bits() / 8);
    for_each_slice<int64_t>(ctx, a.rows, a.values.count, mark_slice<Test>{keeps, mask});
}

template <class Test>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::mark_coordinates::threads, 0)
    mark_coordinates_kernel(index_array row_indices, extent entries, mark_slice<Test> mark)
{
    using tile = tuning::mark_coordinates;
    const wave_slice<tile::items> slice(block_index() * tile::size, entries.get());
    int64_t rows[tile::items];
    slice.load(rows, [&](int64_t i) { return row_indices.get(i); });
    mark(slice, rows);
}

/// The same for a test that takes COO too.
template <class Test>
void mark_positions_where(context& ctx, const row_source& a, const mask_view& mask, Test keeps)
{
    using tile = tuning::mark_coordinates;
    if (a.row_indices) {
        launch(ctx, mark_coordinates_kernel<Test>, {divide_up(mask.padded_bits(), tile::size), tile::threads},
               a.row_indices, a.values.count, {keeps, mask});
    } else {
        mark_where(ctx, a, mask, keeps);
    }
}

struct in_band {
    row_source a;
    interval diagonals;

    SPROCKET_DEVICE bool operator()(int64_t position, int64_t row) const
    {
        const int64_t column = a.column(position, row);
        return column < a.columns && column - row >= diagonals.first && column - row <= diagonals.last;
    }
};

/// One atomic for each row that a round of the wave touches.
template <class Word>
struct find_row_keys {
    element_sequence values;
    rank_keys keys;
    uint64_t* row_keys;

    struct in_row {
        int64_t row;
        uint64_t key;
    };

    template <int Items>
    SPROCKET_DEVICE void operator()(wave_slice<Items> slice, const int64_t (&rows)[Items]) const
    {
        Word own[Items];
        values.load(slice, own);
        SPROCKET_UNROLL
        for (int round = 0; round < Items; ++round) {
            const uint64_t key = keys(own[round]);
            const in_row largest =
                wave_inclusive_scan(in_row{rows[round], keys.is_nan(key) ? 0 : key}, [](in_row a, in_row b) {
                    return in_row{b.row, a.row == b.row ? greater(a.key, b.key) : b.key};
                });
            const bool ends_row =
                shuffle(rows[round], lane_index() + 1) != rows[round] || lane_index() == wave_size - 1;
            if (ends_row && largest.key != 0) {
                atomic_max(&row_keys[largest.row], largest.key);
            }
        }
    }
};

template <class Word>
struct near_largest {
    element_sequence values;
    double threshold;
    const uint64_t* row_keys;

    SPROCKET_DEVICE bool operator()(int64_t position, int64_t row) const
    {
        const value_type type = values.values.type;
        const double least = threshold == 0 ? 0 : threshold * magnitude_of(row_keys[row], type);
        return magnitude_of(magnitude_key(values.get<Word>(position), type), type) >= least;
    }
};

template <class Word>
struct among_largest_of_group {
    row_source a;
    rank_keys keys;
    int64_t count;
    int64_t group;
    divisor by_group;

    SPROCKET_DEVICE bool operator()(int64_t position, int64_t row) const
    {
        const auto key_at = [&](int64_t i) { return keys(a.values.get<Word>(i)); };
        const int64_t column = a.column(position, row);
        const int64_t first_column = column - by_group.divide(column).remainder;
        const interval entries = a.rows.entries_of(row);
        const auto key = key_at(position);
        int64_t ahead = 0;
        for (int64_t i = position - 1; i >= entries.first && a.column(i, row) >= first_column; --i) {
            ahead += key_at(i) >= key ? 1 : 0;
        }
        for (int64_t i = position + 1; i < entries.last && a.column(i, row) - first_column < group; ++i) {
            ahead += key_at(i) > key ? 1 : 0;
        }
        return ahead < count;
    }
};

} // namespace

void mark_band(context& ctx, const row_source& a, const selection& keep, const mask_view& mask)
{
    mark_positions_where(ctx, a, mask, in_band{a, {keep.lowest_diagonal, keep.highest_diagonal}});
}

void mark_relative(context& ctx, const row_source& a, double threshold, uint64_t* row_keys, const mask_view& mask)
{
    const value_type type = a.values.values.type;
    ctx.clear(row_keys, a.rows.rows * sizeof(uint64_t));
    with_word(type, [&](auto word) {
        using Word = decltype(word);
        for_each_slice<int64_t>(ctx, a.rows, a.values.count, find_row_keys<Word>{a.values, rank_keys(type), row_keys});
        mark_where(ctx, a, mask, near_largest<Word>{a.values, threshold, row_keys});
    });
}

void find_groups(context& ctx, const row_source& a, int64_t group, index_array offsets)
{
    const int64_t in_row = divide_up(a.columns, group);
    for_each<1>(ctx, a.rows.rows * in_row + 1, [=, by_row = divisor(in_row)] __device__(int64_t i) {
        const auto [row, within] = by_row.divide(i);
        const int64_t column = within * group;
        int64_t start = a.rows.offsets.get(row);
        if (!a.column_indices) {
            start += column;
        } else if (within != 0) {
            start = first_where(start, a.rows.offsets.get(row + 1),
                                [&](int64_t entry) { return a.column_indices.get(entry) >= column; });
        }
        offsets.set(i, start);
    });
}

void mark_largest_of_group(context& ctx, const row_source& a, const selection& keep, const mask_view& mask)
{
    const value_type type = a.values.values.type;
    with_word(type, [&](auto word) {
        mark_where(
            ctx, a, mask,
            among_largest_of_group<decltype(word)>{a, rank_keys(type), keep.count, keep.group, divisor(keep.group)});
    });
}

} // namespace sprocket::detail
