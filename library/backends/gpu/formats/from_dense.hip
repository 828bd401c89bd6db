#include "backends/gpu/formats/from_dense.hpp"

#include "backends/gpu/primitives/across.hpp"
#include "backends/gpu/primitives/compact.hpp"
#include "backends/gpu/primitives/for_each.hpp"
#include "backends/gpu/select/select.hpp"

namespace sprocket::detail {

namespace {

// Both layouts start with the mask, which is all that copy_counted looks at.

struct by_rule_layout {
    ranked_mask mask;
    compaction compact;
    compaction_across compact_across;

    by_rule_layout(workspace& memory, const dense_view& a)
        : mask(memory, a), compact(memory, a.elements()), compact_across(memory, a)
    {
    }
};

struct by_rank_layout {
    ranked_mask mask;
    radix_select select;

    by_rank_layout(workspace& memory, const dense_view& a)
        : mask(memory, a), select(memory, a.elements(), a.values.type)
    {
    }
};

void count_by_mask(context& ctx, const ranked_mask& mask, const dense_view& a, key_range rule, index_array offsets,
                   index_array total)
{
    mask.mark(ctx, a, rule);
    mask.rank(ctx, total);
    mask.write_offsets(ctx, a.rows, {}, offsets);
}

} // namespace

std::size_t prune_bytes(const dense_view& a)
{
    return bytes_for<by_rule_layout>(a);
}

void count_kept(context& ctx, const dense_view& a, key_range rule, index_array offsets, index_array total, void* buffer)
{
    count_by_mask(ctx, *scratch<ranked_mask>(ctx, buffer, a), a, rule, offsets, total);
}

void count_kept_per_row(context& ctx, const dense_view& a, key_range rule, index_array counts, index_array total)
{
    const scratch<ranked_mask> work(ctx, nullptr, a);
    count_by_mask(ctx, *work, a, rule, {}, total);
    for_each<1>(ctx, a.rows, [=, mask = work->view()] __device__(int64_t row) {
        counts.set(row, mask.rank((row + 1) * mask.row_bits) - mask.rank(row * mask.row_bits));
    });
}

std::size_t prune_by_rank_bytes(const dense_view& a)
{
    return bytes_for<by_rank_layout>(a);
}

void count_above_rank(context& ctx, const dense_view& a, int64_t rank, key_range rule, index_array offsets,
                      index_array total, void* buffer)
{
    const scratch<by_rank_layout> work(ctx, buffer, a);
    work->select(ctx, a, rank);
    rule.device_threshold = work->select.result();
    count_by_mask(ctx, work->mask, a, rule, offsets, total);
}

void copy_counted(context& ctx, const dense_view& a, const coo_view& c, index_array offsets, void* buffer)
{
    move_marked(ctx, scratch<ranked_mask>(ctx, buffer, a)->view(), a, c, offsets);
}

void copy_kept(context& ctx, const dense_view& a, key_range rule, const coo_view& c, index_array offsets,
               index_array total, void* buffer, sprocket_outcome* outcome)
{
    const scratch<by_rule_layout> work(ctx, buffer, a);
    const ranked_mask& mask = work->mask;
    if (!mask.view().across) {
        work->compact(ctx, a, rule, c, offsets, total, outcome);
        return;
    }
    // Elements arrive in another order than they leave in, so none can be placed before all are tested.
    count_by_mask(ctx, mask, a, rule, {}, total);
    move_marked(ctx, mask.view(), a, c, offsets);
    write_outcome(ctx, {a.elements(), total}, c.entries.bound, outcome);
}

void copy_kept_to_offsets(context& ctx, const dense_view& a, key_range rule, const csr_view& c, void* buffer)
{
    const scratch<by_rule_layout> work(ctx, buffer, a);
    if (work->mask.view().across) {
        work->compact_across(ctx, a, rule, c);
    } else {
        work->compact(ctx, a, rule, entries_of(c), {}, {}, nullptr);
    }
}

} // namespace sprocket::detail
