#include "convert/transpose.hpp"

#include "primitives/radix_pass.hpp"

namespace sprocket::detail {

namespace {

/// Passes alternate between a spare set of arrays and the target's own, so as to end in the target.
struct transpose_layout {
    digit_sequence digits;
    radix_pass pass;
    prefix_sum scan;
    coo_view spare;
    coo_view in_target;

    transpose_layout(workspace& memory, const csr_view& a, const csr_view& t)
        : digits(digit_sequence::for_keys_below(greater<int64_t>(a.columns, 2))),
          pass(memory, a.entries.bound, a.indices.wide || t.indices.wide, t.values.type),
          scan(memory, t.rows + 1, t.offsets.wide)
    {
        const int64_t spare_entries = digits.count > 1 ? a.entries.bound : 0;
        const bool wide_columns = a.indices.wide && a.columns > INT32_MAX;
        const bool wide_rows = t.indices.wide && a.rows > INT32_MAX;
        spare = {a.rows,
                 a.columns,
                 a.entries,
                 memory.take_indices(spare_entries, wide_rows),
                 memory.take_indices(spare_entries, wide_columns),
                 memory.take_values(spare_entries, t.values.type)};
        in_target = {a.rows,
                     a.columns,
                     a.entries,
                     t.indices,
                     memory.take_indices(digits.count > 2 ? a.entries.bound : 0, wide_columns),
                     t.values};
    }
};

} // namespace

std::size_t transpose_bytes(const csr_view& a, const csr_view& t)
{
    return bytes_for<transpose_layout>(a, t);
}

void transpose(context& ctx, const csr_view& a, const csr_view& t, void* buffer)
{
    const scratch<transpose_layout> work(ctx, buffer, a, t);
    ctx.clear(t.offsets.data, (t.rows + 1) * t.offsets.element_bytes());
    coo_view from = entries_of(a);
    for (int i = 0; i < work->digits.count; ++i) {
        const int passes_left = work->digits.count - 1 - i;
        const coo_view& to = passes_left % 2 == 0 ? work->in_target : work->spare;
        work->pass(ctx, {from, to, i == 0 ? a.offsets : index_array(), passes_left == 0 ? t.offsets : index_array()},
                   work->digits[i]);
        from = to;
    }
    work->scan(ctx, t.offsets, t.rows + 1);
}

} // namespace sprocket::detail
