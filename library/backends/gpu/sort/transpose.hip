#include "backends/gpu/sort/transpose.hpp"

#include "backends/gpu/formats/coo.hpp"
#include "backends/gpu/sort/bucket_sort.hpp"
#include "backends/gpu/sort/patch_transpose.hpp"
#include "backends/gpu/sort/radix_pass.hpp"
#include "backends/gpu/sort/small_sort.hpp"

#include <algorithm>

namespace sprocket::detail {

namespace {

/// Passes alternate between a spare set of arrays and the target's own, so as to end in the target.
struct radix_layout {
    digit_sequence digits;
    radix_pass pass;
    index_array spare_rows;
    value_array spare_values;
    index_array keys[2]; ///< pass i writes keys[i % 2], unless it is the only one

    radix_layout(workspace& memory, const csr_view& a, int64_t entries, value_type type)
        : digits(digit_sequence::for_keys_below(greater<int64_t>(a.columns, 2))),
          pass(memory, entries, greater(a.rows, a.columns), type)
    {
        if (digits.count > 1) {
            spare_rows = memory.take_indices(entries, a.rows > INT32_MAX);
            spare_values = memory.take_values(entries, type);
            for (index_array& each : keys) {
                each = memory.take_indices(entries, a.columns > INT32_MAX);
            }
        }
    }
};

void transpose_by_radix(context& ctx, const csr_view& a, const csr_view& t, void* buffer)
{
    const scratch<radix_layout> work(ctx, buffer, a, a.entries.bound, t.values.type);
    const int passes = work->digits.count;
    radix_job job{a.entries, records::of(entries_of(a)), {}, {a.offsets, a.rows}};
    for (int i = 0; i < passes; ++i) {
        job.to = (passes - i) % 2 == 1 ? records{work->keys[i % 2], t.indices, t.values}
                                       : records{work->keys[i % 2], work->spare_rows, work->spare_values};
        work->pass(ctx, job, work->digits[i]);
        job.from = job.to;
        job.from_offsets = {};
    }
    if (passes == 1) {
        work->pass.write_starts(ctx, t.rows, t.offsets);
    } else {
        rows_to_offsets(ctx, job.to.keys, a.entries, t.rows, t.offsets);
    }
}

bool is_small(const csr_view& a)
{
    return is_small_sort(a.columns, a.rows, a.entries.bound, a.columns);
}

/// Radix passes take the rest: columns that need only one, rather few entries, and sizes beyond the buckets' reach.
bool uses_buckets(const csr_view& a, int64_t entries)
{
    return a.columns > most_digit_values && fits_buckets(a.rows, a.columns) &&
           entries >= tuning::fewest_entries_to_transpose_in_buckets && entries <= most_bucketed_entries;
}

bool uses_patches(const csr_view& a, int64_t entries)
{
    return uses_buckets(a, entries) && fills_patches(a.rows, a.columns, entries);
}

} // namespace

std::size_t transpose_bytes(const csr_view& a, const csr_view& t)
{
    // Fewer entries may take another route.
    const int64_t entries = a.entries.bound;
    const int64_t bucketed = lesser(entries, most_bucketed_entries);
    const int64_t passed = uses_buckets(a, entries) ? tuning::fewest_entries_to_transpose_in_buckets : entries;
    return std::max(
        {small_sort_bytes(a.columns, a.rows, entries, t.values.type),
         is_small(a) ? 0 : bytes_for<radix_layout>(a, passed, t.values.type),
         uses_buckets(a, bucketed) ? bucket_sort_bytes(a.rows, a.columns, bucketed, t.values.type) : 0,
         uses_patches(a, bucketed) ? patch_transpose_bytes(a.rows, a.columns, bucketed, t.values.type) : 0});
}

void transpose(context& ctx, const csr_view& a, const csr_view& t, void* buffer)
{
    if (is_small(a)) {
        small_transpose(ctx, a, t, buffer);
    } else if (uses_patches(a, a.entries.bound)) {
        patch_transpose(ctx, a, t, buffer);
    } else if (uses_buckets(a, a.entries.bound)) {
        bucket_sort(ctx, entries_of(a), a.offsets, t, buffer);
    } else {
        transpose_by_radix(ctx, a, t, buffer);
    }
}

} // namespace sprocket::detail
