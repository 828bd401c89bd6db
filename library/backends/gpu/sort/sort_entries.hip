#include "backends/gpu/sort/sort.hpp"

#include "backends/gpu/formats/coo.hpp"
#include "backends/gpu/sort/bucket_sort.hpp"
#include "backends/gpu/sort/radix_pass.hpp"
#include "backends/gpu/sort/small_sort.hpp"

#include <algorithm>

namespace sprocket::detail {

namespace {

struct radix_layout {
    radix_pass pass;
    coo_view spare;
    coo_view sorted; ///< the target, with row indices

    radix_layout(workspace& memory, const coo_view& a, int64_t entries, const sortable_entries& target)
        : pass(memory, entries, greater(a.rows, a.columns), target.entries.values.type),
          spare{a.rows,
                a.columns,
                a.entries,
                memory.take_indices(entries, a.row_indices.wide && a.rows > INT32_MAX),
                memory.take_indices(entries, a.column_indices.wide && a.columns > INT32_MAX),
                memory.take_values(entries, target.entries.values.type)},
          sorted(target.entries)
    {
        if (target.offsets) {
            sorted.row_indices = memory.take_indices(entries, spare.row_indices.wide);
        }
    }
};

void sort_by_radix(context& ctx, const coo_view& a, const sortable_entries& target, void* buffer)
{
    const scratch<radix_layout> work(ctx, buffer, a, a.entries.bound, target);
    const coo_view& sorted = work->sorted;
    digit_sequence column_digits = digit_sequence::for_keys_below(greater<int64_t>(a.columns, 2));
    const digit_sequence row_digits = digit_sequence::for_keys_below(a.rows);
    // In place, the first pass must leave for the spare arrays, and the last one come back.
    if (sorted.column_indices.data == a.column_indices.data) {
        column_digits.count += (column_digits.count + row_digits.count) % 2;
    }

    const int passes = column_digits.count + row_digits.count;
    coo_view from = a;
    for (int i = 0; i < passes; ++i) {
        const coo_view& to = (passes - i) % 2 == 1 ? sorted : work->spare;
        if (i < column_digits.count) {
            work->pass(ctx, {a.entries, records::of(from), records::of(to)}, column_digits[i]);
        } else {
            work->pass(ctx, {a.entries, records::of(from.transposed()), records::of(to.transposed())},
                       row_digits[i - column_digits.count]);
        }
        from = to;
    }
    if (target.offsets) {
        rows_to_offsets(ctx, sorted.row_indices, a.entries, a.rows, target.offsets);
    }
}

/// The most entries for which each row is sorted once they are grouped. More are grouped by column first.
int64_t most_entries_to_sort_in_rows(const coo_view& sorted)
{
    const int bytes = sorted.values.element_bytes();
    return bytes == 0 || bytes == 4 || bytes == 8 ? sorted.rows * tuning::longest_mean_row_to_sort : 0;
}

/// The target's arrays as CSR and as CSC, and one buffer for each step in turn.
struct bucket_layout {
    csr_view by_row;
    csr_view by_column;
    void* buffer;

    bucket_layout(workspace& memory, const sortable_entries& target, extent entries, int64_t ample)
    {
        const coo_view& sorted = target.entries;
        const value_type type = sorted.values.type;
        const index_array offsets = target.offsets ? target.offsets : memory.take_indices(sorted.rows + 1, false);
        by_row = {sorted.rows, sorted.columns, entries, offsets, sorted.column_indices, sorted.values};
        csr_view short_rows = by_row;
        short_rows.entries = lesser(entries.bound, most_entries_to_sort_in_rows(sorted));
        std::size_t bytes = greater(bucket_sort_bytes(sorted.columns, sorted.rows, entries.bound, type, ample),
                                    sort_rows_bytes(short_rows, short_rows, ample));
        if (short_rows.entries.bound < entries.bound) {
            // The target's columns can hold the rows meanwhile.
            by_column = {sorted.columns,        sorted.rows,  entries, memory.take_indices(sorted.columns + 1, false),
                         sorted.column_indices, sorted.values};
            bytes = std::max({bytes, bucket_sort_bytes(sorted.rows, sorted.columns, entries.bound, type),
                              bucket_sort_bytes(sorted.columns, sorted.rows, entries.bound, type)});
        }
        buffer = memory.take_bytes(static_cast<int64_t>(bytes));
    }
};

void sort_in_buckets(context& ctx, const coo_view& a, const sortable_entries& sorted, void* buffer, int64_t ample)
{
    const scratch<bucket_layout> work(ctx, buffer, sorted, a.entries, ample);
    if (a.entries.bound <= most_entries_to_sort_in_rows(sorted.entries)) {
        bucket_sort(ctx, a.transposed(), {}, work->by_row, work->buffer, ample);
        sort_rows(ctx, work->by_row, work->by_row, work->buffer, ample);
    } else {
        bucket_sort(ctx, a, {}, work->by_column, work->buffer);
        bucket_sort(ctx, entries_of(work->by_column), work->by_column.offsets, work->by_row, work->buffer);
    }
    if (sorted.entries.row_indices) {
        offsets_to_rows(ctx, work->by_row.offsets, a.rows, a.entries, sorted.entries.row_indices);
    }
}

/// Buckets take time and memory for each row and column, so those must not far outnumber the entries.
int64_t fewest_entries_for_buckets(const coo_view& a)
{
    const bool fits = fits_buckets(a.rows, a.columns) && fits_buckets(a.columns, a.rows);
    return fits ? greater(tuning::fewest_entries_to_sort_in_buckets, greater(a.rows, a.columns) / 2) : INT64_MAX;
}

bool uses_buckets(const coo_view& a, int64_t entries)
{
    return entries >= fewest_entries_for_buckets(a) && entries <= most_bucketed_entries;
}

bool is_small(const coo_view& a, const sortable_entries& sorted)
{
    return is_small_sort(a.rows, a.columns, a.entries.bound, sorted.offsets ? a.rows : 0);
}

std::size_t bytes_to_sort(const coo_view& a, const sortable_entries& sorted, int64_t ample)
{
    // Fewer entries may take another route.
    const int64_t entries = a.entries.bound;
    const int64_t bucketed = lesser(entries, most_bucketed_entries);
    const int64_t passed = uses_buckets(a, entries) ? fewest_entries_for_buckets(a) : entries;
    return std::max({small_sort_bytes(a.rows, a.columns, entries, sorted.entries.values.type),
                     is_small(a, sorted) ? 0 : bytes_for<radix_layout>(a, passed, sorted),
                     uses_buckets(a, bucketed) ? bytes_for<bucket_layout>(sorted, extent(bucketed), ample) : 0});
}

void sort(context& ctx, const coo_view& a, const sortable_entries& sorted, void* buffer, int64_t ample)
{
    if (is_small(a, sorted)) {
        small_sort(ctx, {a, {}}, sorted, buffer);
    } else if (uses_buckets(a, a.entries.bound)) {
        sort_in_buckets(ctx, a, sorted, buffer, ample);
    } else {
        sort_by_radix(ctx, a, sorted, buffer);
    }
}

} // namespace

std::size_t sort_bytes(const coo_view& a, const coo_view& sorted)
{
    return bytes_to_sort(a, {sorted, {}}, INT64_MAX);
}

void sort_entries(context& ctx, const coo_view& a, const coo_view& sorted, void* buffer)
{
    sort(ctx, a, {sorted, {}}, buffer, INT64_MAX);
}

std::size_t sort_to_rows_bytes(const coo_view& a, const csr_view& sorted, int64_t ample)
{
    return bytes_to_sort(a, sortable_entries::of(sorted), ample);
}

void sort_to_rows(context& ctx, const coo_view& a, const csr_view& sorted, void* buffer, int64_t ample)
{
    sort(ctx, a, sortable_entries::of(sorted), buffer, ample);
}

} // namespace sprocket::detail
