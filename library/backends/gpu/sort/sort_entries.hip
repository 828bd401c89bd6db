#include "backends/gpu/sort/sort.hpp"

#include "backends/gpu/formats/coo.hpp"
#include "backends/gpu/sort/bucket_sort.hpp"
#include "backends/gpu/sort/radix_pass.hpp"

namespace sprocket::detail {

namespace {

struct radix_layout {
    radix_pass pass;
    coo_view spare;

    radix_layout(workspace& memory, const coo_view& a, int64_t entries, value_type type)
        : pass(memory, entries, greater(a.rows, a.columns), type),
          spare{a.rows,
                a.columns,
                a.entries,
                memory.take_indices(entries, a.row_indices.wide && a.rows > INT32_MAX),
                memory.take_indices(entries, a.column_indices.wide && a.columns > INT32_MAX),
                memory.take_values(entries, type)}
    {
    }
};

void sort_by_radix(context& ctx, const coo_view& a, const coo_view& sorted, void* buffer)
{
    const scratch<radix_layout> work(ctx, buffer, a, a.entries.bound, sorted.values.type);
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

    bucket_layout(workspace& memory, const coo_view& sorted, extent entries)
        : by_row{sorted.rows,           sorted.columns, entries, memory.take_indices(sorted.rows + 1, false),
                 sorted.column_indices, sorted.values},
          by_column{sorted.columns, sorted.rows, entries, {}, sorted.row_indices, sorted.values}
    {
        csr_view short_rows = by_row;
        short_rows.entries = lesser(entries.bound, most_entries_to_sort_in_rows(sorted));
        std::size_t bytes = greater(bucket_sort_bytes(sorted.columns, sorted.rows, entries.bound, sorted.values.type),
                                    sort_rows_bytes(short_rows, short_rows));
        if (short_rows.entries.bound < entries.bound) {
            by_column.offsets = memory.take_indices(sorted.columns + 1, false);
            bytes = greater(bytes, bucket_sort_bytes(sorted.rows, sorted.columns, entries.bound, sorted.values.type));
        }
        buffer = memory.take_bytes(static_cast<int64_t>(bytes));
    }
};

void sort_in_buckets(context& ctx, const coo_view& a, const coo_view& sorted, void* buffer)
{
    const scratch<bucket_layout> work(ctx, buffer, sorted, a.entries);
    if (a.entries.bound <= most_entries_to_sort_in_rows(sorted)) {
        bucket_sort(ctx, a.transposed(), {}, work->by_row, work->buffer);
        sort_rows(ctx, work->by_row, work->by_row, work->buffer);
    } else {
        bucket_sort(ctx, a, {}, work->by_column, work->buffer);
        bucket_sort(ctx, entries_of(work->by_column), work->by_column.offsets, work->by_row, work->buffer);
    }
    offsets_to_rows(ctx, work->by_row.offsets, a.rows, a.entries, sorted.row_indices);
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

} // namespace

std::size_t sort_bytes(const coo_view& a, const coo_view& sorted)
{
    // Fewer entries may take the other route.
    const int64_t entries = a.entries.bound;
    const int64_t bucketed = lesser(entries, most_bucketed_entries);
    const int64_t passed = uses_buckets(a, entries) ? fewest_entries_for_buckets(a) : entries;
    return greater(bytes_for<radix_layout>(a, passed, sorted.values.type),
                   uses_buckets(a, bucketed) ? bytes_for<bucket_layout>(sorted, extent(bucketed)) : 0);
}

void sort_entries(context& ctx, const coo_view& a, const coo_view& sorted, void* buffer)
{
    if (uses_buckets(a, a.entries.bound)) {
        sort_in_buckets(ctx, a, sorted, buffer);
    } else {
        sort_by_radix(ctx, a, sorted, buffer);
    }
}

} // namespace sprocket::detail
