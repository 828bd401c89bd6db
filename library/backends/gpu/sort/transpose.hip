#include "backends/gpu/sort/transpose.hpp"

#include "backends/gpu/sort/radix_pass.hpp"

namespace sprocket::detail {

namespace {

/// Passes alternate between a spare set of arrays and the target's own, so as to end in the target. The groups of
/// entries that agree in the digits used so far end as the target's rows.
struct transpose_layout {
    digit_sequence digits;
    radix_pass pass;
    packed_array spare_rows;
    value_array spare_values;
    // Pass i writes those of index i % 2, unless it is the last.
    packed_array keys[2];
    index_array groups[2];
    wave_slots* slots = nullptr;

    transpose_layout(workspace& memory, const csr_view& a, const csr_view& t)
        : digits(digit_sequence::for_keys_below(greater<int64_t>(a.columns, 2))),
          pass(memory, a.entries.bound, greater(a.rows, a.columns), t.values.type)
    {
        if (digits.count == 1) {
            return;
        }
        slots = pass.take_wave_slots(memory);
        spare_rows = memory.take_indices(a.entries.bound, a.rows > INT32_MAX);
        spare_values = memory.take_values(a.entries.bound, t.values.type);
        for (int i = 0; i < lesser(2, digits.count - 1); ++i) {
            keys[i] = {memory, a.entries.bound, digits.bits_after(i)};
            groups[i] = memory.take_indices(int64_t{1} << digits[digits.count - 1].shift, t.offsets.wide);
        }
    }

    records written_by(int i, const csr_view& t) const
    {
        const int passes_left = digits.count - 1 - i;
        const packed_array own_keys = passes_left > 0 ? keys[i % 2].holding(digits.bits_after(i)) : packed_array();
        return passes_left % 2 == 0 ? records{own_keys, t.indices, t.values}
                                    : records{own_keys, spare_rows, spare_values};
    }

    group_starts groups_after(int i, const csr_view& t) const
    {
        return i + 1 < digits.count ? group_starts{groups[i % 2], int64_t{1} << digits[i + 1].shift}
                                    : group_starts{t.offsets, t.rows + 1};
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
    radix_job job{a.entries, records::of(entries_of(a)), {}, {a.offsets, a.rows}, true};
    group_starts groups;
    for (int i = 0; i < work->digits.count; ++i) {
        const digit lowest{0, work->digits[i].bits};
        job.to = work->written_by(i, t);
        work->pass(ctx, job, lowest);
        work->pass.split_groups(ctx, job, lowest, groups, work->groups_after(i, t));
        groups = work->groups_after(i, t);
        job.from = job.to;
        job.from_offsets = {};
        job.slots = work->slots;
    }
}

} // namespace sprocket::detail
