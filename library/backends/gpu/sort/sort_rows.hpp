// The parts of sort_rows, one for each length of row.
#pragma once

#include "backends/gpu/primitives/entry_walk.hpp"
#include "backends/gpu/primitives/narrow.hpp"
#include "model/dispatch.hpp"
#include "model/views.hpp"

namespace sprocket::detail {

/// Values move as integers of their width.
struct sortable {
    index_array keys;
    index_array values; ///< may be null

    template <class Index>
    SPROCKET_DEVICE Index value(int64_t i) const
    {
        return values ? values.get<Index>(i) : 0;
    }

    template <class Index, class Value = Index>
    SPROCKET_DEVICE void set(int64_t i, std::common_type_t<Index> key, std::common_type_t<Value> value) const
    {
        keys.set<Index>(i, key);
        if (values) {
            values.set<Value>(i, value);
        }
    }

    /// The same arrays, in a form that lets the compiler know the width of the values.
    template <class Value>
    SPROCKET_DEVICE sortable with_values_of() const
    {
        return {keys, index_array(static_cast<const Value*>(values.data))};
    }

    sortable from(int64_t i) const { return {keys.from(i), values ? values.from(i) : values}; }

    SPROCKET_DEVICE void prefetch(int64_t i) const
    {
        detail::prefetch(keys.from(i).data);
        if (values) {
            detail::prefetch(values.from(i).data);
        }
    }
};

/// Where a sort reads and writes.
struct sort_ends {
    sortable from;
    sortable to;
    int shortest_row; ///< that needs any work: a lone entry does, unless the sort is in place

    /// visit(Value, from, to), with one test of the values' width for all that it loads and stores.
    template <class Index, class Visit>
    SPROCKET_DEVICE void with_value_width(Visit visit) const
    {
        if (sizeof(Index) == 8 && from.values.wide) {
            visit(Index{}, from.with_values_of<Index>(), to.with_values_of<Index>());
        } else {
            visit(int32_t{}, from.with_values_of<int32_t>(), to.with_values_of<int32_t>());
        }
    }
};

/// A tile of short rows owns those that start in this many entries, and has a margin for the last of them to reach
/// into.
constexpr int short_tile_entries = tuning::short_rows<int32_t, uint32_t>::size - (1 << tuning::short_row_bits);

struct chunk {
    int64_t first;
    int64_t row_first;
    int64_t row_end;

    SPROCKET_DEVICE int merge_passes(int chunk_size) const
    {
        return bits_for(divide_up(row_end - row_first, chunk_size));
    }
};

struct chunk_counts {
    int64_t whole_rows;
    int64_t parts;
    int64_t huge_parts;
    uint64_t longest_merged_row;
};

/// Chunks that are whole rows fill the list from the front, and parts of rows that will be merged from the back. Huge
/// rows have a list of their own, with larger parts. The parts of a row are neighbours.
struct chunk_list {
    int chunk_size;
    int64_t capacity;
    chunk* chunks;
    int64_t longest_merged_row;
    int64_t huge_capacity;
    chunk* huge_parts;
    chunk_counts* counts;

    SPROCKET_DEVICE chunk& part(int64_t i) const { return chunks[capacity - 1 - i]; }

    SPROCKET_DEVICE void add(interval row) const
    {
        const int64_t length = row.last - row.first;
        if (length <= chunk_size) {
            chunks[atomic_add(&counts->whole_rows, int64_t{1})] = {row.first, row.first, row.last};
            return;
        }
        const bool is_huge = length > longest_merged_row;
        const int size = is_huge ? tuning::bucket_tile::size : chunk_size;
        atomic_max(&counts->longest_merged_row, is_huge ? 0 : length);
        int64_t i = atomic_add(is_huge ? &counts->huge_parts : &counts->parts, divide_up(length, size));
        for (int64_t first = row.first; first < row.last; first += size, ++i) {
            (is_huge ? huge_parts[i] : part(i)) = {first, row.first, row.last};
        }
    }
};

/// The spare arrays may end at `cut`. Long rows are then sorted in two turns, and one that spans the cut in two parts.
struct long_rows {
    int64_t cut;
    chunk_list before;
    chunk_list after; ///< with positions from the cut
    interval* cut_row;

    SPROCKET_DEVICE void add(interval row) const
    {
        if (row.last <= cut || row.last - row.first <= before.chunk_size) {
            before.add(row);
            return;
        }
        if (row.first < cut) {
            before.add({row.first, cut});
            *cut_row = row;
        }
        after.add({greater<int64_t>(row.first - cut, 0), row.last - cut});
    }
};

/// Medium rows are of `kinds` sizes, each twice the one before.
struct medium_lists {
    static constexpr int kinds = tuning::medium_row_bits - tuning::short_row_bits + 1;

    interval* rows[kinds];
    int64_t* counts;

    SPROCKET_HOST_DEVICE static constexpr int longest(int kind)
    {
        return kind < 0 ? tuning::longest_short_row : 1 << (tuning::short_row_bits + kind);
    }
};

struct sort_widths {
    bool wide_arrays;
    int key_bits;

    /// visit(Index, Unique): the first for the arrays, and the second for a key with `place_bits` below it.
    template <class Visitor>
    void dispatch(int place_bits, Visitor visit) const
    {
        if (key_bits + place_bits > 32) {
            visit(int64_t{}, uint64_t{});
        } else {
            with_index(wide_arrays, [&](auto index) { visit(index, uint32_t{}); });
        }
    }
};

void sort_short_rows(context& ctx, row_offsets a, extent entries, const uint8_t* tiles_wanted, sort_ends ends,
                     sort_widths widths);
void sort_medium_rows(context& ctx, const medium_lists& lists, int kind, int64_t most_rows, sort_ends ends,
                      sort_widths widths);
void sort_long_rows(context& ctx, const chunk_list& list, const csr_view& a, sort_ends ends, sortable spare,
                    bool wide_arrays);
/// `counts` has room for each value of a digit in each part.
void sort_huge_rows(context& ctx, const chunk_list& list, int32_t* counts, int64_t columns, sort_ends ends,
                    sortable spare);
/// At least two thirds of the `entries` lie before the cut.
void merge_cut_row(context& ctx, const long_rows& rows, int64_t entries, sortable home, sortable spare);

} // namespace sprocket::detail
