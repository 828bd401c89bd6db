#include "backends/gpu/sort/sort.hpp"

#include "backends/gpu/sort/radix_pass.hpp"

namespace sprocket::detail {

namespace {

struct sort_layout {
    radix_pass pass;
    coo_view spare;

    sort_layout(workspace& memory, const coo_view& a, const coo_view& sorted)
        : pass(memory, a.entries.bound, greater(a.rows, a.columns), sorted.values.type),
          spare{a.rows,
                a.columns,
                a.entries,
                memory.take_indices(a.entries.bound, a.row_indices.wide && a.rows > INT32_MAX),
                memory.take_indices(a.entries.bound, a.column_indices.wide && a.columns > INT32_MAX),
                memory.take_values(a.entries.bound, sorted.values.type)}
    {
    }
};

} // namespace

std::size_t sort_bytes(const coo_view& a, const coo_view& sorted)
{
    return bytes_for<sort_layout>(a, sorted);
}

void sort_entries(context& ctx, const coo_view& a, const coo_view& sorted, void* buffer)
{
    const scratch<sort_layout> work(ctx, buffer, a, sorted);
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

} // namespace sprocket::detail
