// The phases of the masked product: classify the mask's entries, sort them into groups, give each group its kernel,
// and compact away the entries that have no result. None of them reports to the host.
#include "backends/gpu/algebra/masked.hpp"

#include "backends/gpu/algebra/masked_dots.hpp"
#include "backends/gpu/primitives/arrays.hpp"
#include "backends/gpu/primitives/compact.hpp"
#include "backends/gpu/primitives/entry_walk.hpp"
#include "backends/gpu/sort/radix_pass.hpp"

namespace sprocket::detail {

namespace {

/// A group is a size of team and, between two sparse vectors, the kernel that goes with it.
enum group : int { lone_thread, small_team, large_team, full_team, no_result };

SPROCKET_HOST_DEVICE constexpr int team_bits_of(int of_group)
{
    return of_group == full_team ? bits_for(narrowest_wave) : 2 * of_group;
}

/// The smallest team up to `largest` that does not overwork its lanes.
SPROCKET_HOST_DEVICE int team_for(int64_t terms, int smallest, int largest)
{
    int chosen = smallest;
    while (chosen < largest && terms > tuning::terms_per_lane << team_bits_of(chosen)) {
        ++chosen;
    }
    return chosen;
}

dot_kernel kernel_of(int of_group, const masked_job& job)
{
    if (!job.a.is_sparse || !job.b.is_sparse) {
        return job.a.is_sparse || job.b.is_sparse ? dot_kernel::sparse_dense : dot_kernel::dense_dense;
    }
    switch (of_group) {
    case lone_thread: return dot_kernel::short_short;
    case full_team: return dot_kernel::long_long;
    default: return dot_kernel::short_long;
    }
}

struct classify_entry {
    masked_job job;
    mask_view wanted; ///< null for a structural mask
    index_array groups;
    index_array positions;

    SPROCKET_DEVICE void operator()(int64_t entry, int64_t row) const
    {
        const bool is_wanted = wanted.groups == nullptr || wanted.test(entry);
        groups.set(entry,
                   is_wanted ? group_of(length(job.a, row), length(job.b, job.mask.indices.get(entry))) : no_result);
        positions.set(entry, entry);
    }

private:
    SPROCKET_DEVICE static int64_t length(const masked_operand& a, int64_t row)
    {
        return a.is_sparse ? a.sparse.offsets.get(row + 1) - a.sparse.offsets.get(row) : a.dense.columns;
    }

    SPROCKET_DEVICE int group_of(int64_t a_length, int64_t b_length) const
    {
        const int64_t shorter = lesser(a_length, b_length);
        const int64_t longer = greater(a_length, b_length);
        if (shorter == 0) {
            return no_result;
        }
        if (!job.a.is_sparse || !job.b.is_sparse) {
            return team_for(shorter, lone_thread, full_team);
        }
        switch (job.kernel == dot_kernel::automatic ? best_kernel(shorter, longer) : job.kernel) {
        case dot_kernel::short_short: return lone_thread;
        case dot_kernel::short_long: return team_for(shorter, small_team, large_team);
        default: return full_team;
        }
    }

    SPROCKET_DEVICE static dot_kernel best_kernel(int64_t shorter, int64_t longer)
    {
        if (shorter + longer <= tuning::longest_serial_merge) {
            return dot_kernel::short_short;
        }
        const bool searches = shorter <= tuning::longest_always_searched || shorter * tuning::search_ratio <= longer;
        return searches ? dot_kernel::short_long : dot_kernel::long_long;
    }
};

/// Whether any entry can fall into a group.
bool is_used(int of_group, const masked_job& job)
{
    const dot_kernel kernel = kernel_of(of_group, job);
    if (kernel == dot_kernel::dense_dense && of_group != team_for(job.a.dense.columns, lone_thread, full_team)) {
        return false;
    }
    return job.kernel == dot_kernel::automatic || job.kernel == kernel;
}

class masked_layout {
public:
    masked_layout(workspace& memory, const masked_job& job)
        : entries_(job.mask.entries), wide_(job.mask.offsets.wide || job.mask.rows > INT32_MAX),
          groups_(memory.take_indices(entries_.bound, wide_)), positions_(memory.take_indices(entries_.bound, wide_)),
          grouped_{entries_, memory.take_indices(entries_.bound, wide_), memory.take_indices(entries_.bound, wide_),
                   memory.take_indices(entries_.bound, wide_)},
          sort_(memory, entries_.bound, job.mask.rows, position_type()),
          results_{memory.take_values(entries_.bound, job.c.values.type), memory.take<uint8_t>(entries_.bound)},
          marks_(memory, entries_.bound)
    {
    }

    void classify(context& ctx, const masked_job& job) const
    {
        const bool is_valued = job.mask.values.type != SPROCKET_PATTERN;
        if (is_valued) {
            marks_.mark(ctx, job.mask.values, entries_, {});
        }
        for_each_entry(ctx, {job.mask.offsets, job.mask.rows}, entries_,
                       classify_entry{job, is_valued ? marks_.view() : mask_view{}, groups_, positions_});
    }

    /// The sort is stable, so the entries of a row, which share a vector, stay together.
    void sort_by_group(context& ctx, const csr_view& mask) const
    {
        const records from{groups_, {}, {positions_.data, position_type()}};
        const records to{grouped_.groups, grouped_.rows, {grouped_.positions.data, position_type()}};
        sort_(ctx, {entries_, from, to, {mask.offsets, mask.rows}}, {0, bits_for(no_result + 1)});
    }

    void compute(context& ctx, const masked_job& job) const
    {
        ctx.clear(results_.found, entries_.bound);
        for (int each = lone_thread; each < no_result; ++each) {
            if (is_used(each, job)) {
                compute_group(ctx, job, grouped_, each, kernel_of(each, job), team_bits_of(each), results_);
            }
        }
    }

    void compact(context& ctx, const csr_view& mask, const csr_view& c, index_array total) const
    {
        marks_.mark(ctx, {results_.found, SPROCKET_BOOL}, entries_, {});
        marks_.rank(ctx, total);
        marks_.write_offsets(ctx, mask.rows, mask.offsets, c.offsets, c.entries.bound);
        move_marked(ctx, marks_.view(), coo_view{mask.rows, mask.columns, entries_, {}, mask.indices, results_.values},
                    entries_of(c));
    }

private:
    value_type position_type() const { return wide_ ? SPROCKET_INT64 : SPROCKET_INT32; }

    extent entries_;
    bool wide_;
    index_array groups_;
    index_array positions_;
    grouped_entries grouped_;
    radix_pass sort_;
    dot_results results_;
    ranked_mask marks_;
};

} // namespace

std::size_t masked_product_bytes(const masked_job& job)
{
    return bytes_for<masked_layout>(job);
}

void masked_product(context& ctx, const masked_job& job, index_array total, void* buffer)
{
    require(is_used(lone_thread, job) || is_used(small_team, job) || is_used(large_team, job) ||
                is_used(full_team, job),
            "the forced kernel cannot take these operands", SPROCKET_NOT_SUPPORTED);
    if (job.mask.entries.bound == 0 || job.a.is_empty() || job.b.is_empty()) {
        fill_sequence(ctx, job.c.offsets, job.c.rows + 1, 0, 0);
        fill_sequence(ctx, total, 1, 0, 0);
        return;
    }
    const scratch<masked_layout> work(ctx, buffer, job);
    work->classify(ctx, job);
    work->sort_by_group(ctx, job.mask);
    work->compute(ctx, job);
    work->compact(ctx, job.mask, job.c, total);
}

} // namespace sprocket::detail
