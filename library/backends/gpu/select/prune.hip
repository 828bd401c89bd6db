#include "backends/gpu/select/prune.hpp"

#include "backends/gpu/primitives/arrays.hpp"
#include "backends/gpu/primitives/compact.hpp"
#include "backends/gpu/primitives/entry_walk.hpp"
#include "backends/gpu/primitives/magnitude.hpp"
#include "backends/gpu/select/select.hpp"
#include "model/dispatch.hpp"

namespace sprocket::detail {

namespace {

struct by_rule_layout {
    ranked_mask mask;
    compaction compact;

    by_rule_layout(workspace& memory, const csr_view& a)
        : mask(memory, a.entries.bound), compact(memory, a.entries.bound)
    {
    }
};

struct by_rank_layout {
    ranked_mask mask;
    radix_select select;

    by_rank_layout(workspace& memory, const csr_view& a)
        : mask(memory, a.entries.bound), select(memory, a.entries.bound, a.values.type)
    {
    }
};

void count_by_mask(context& ctx, const ranked_mask& mask, const csr_view& a, key_range rule, index_array offsets,
                   index_array total)
{
    mask.mark(ctx, a.values, a.entries, rule);
    mask.rank(ctx, total);
    mask.write_offsets(ctx, a.rows, a.offsets, offsets);
}

template <class Word>
struct count_slice {
    value_array values;
    key_range rule;
    index_array counts;
    int64_t* total;

    template <int Items>
    SPROCKET_DEVICE void operator()(wave_slice<Items> slice, const int64_t (&rows)[Items]) const
    {
        Word own[Items];
        slice.load(own, [&](int64_t i) { return values.get<Word>(i); });
        const keep_test<Word> keep(rule, values.type);
        int kept_here = 0;
        SPROCKET_UNROLL
        for (int round = 0; round < Items; ++round) {
            const bool kept = slice.has(round) && keep(own[round]);
            count_runs(counts, rows[round], kept);
            kept_here += kept ? 1 : 0;
        }
        const int kept_in_tile = block_exclusive_sum<tuning::entry_walk<int64_t>::threads>(kept_here).total;
        if (thread_index() == 0) {
            atomic_add(total, int64_t{kept_in_tile});
        }
    }
};

} // namespace

std::size_t prune_bytes(const csr_view& a)
{
    return bytes_for<by_rule_layout>(a);
}

void count_kept(context& ctx, const csr_view& a, key_range rule, index_array offsets, index_array total, void* buffer)
{
    count_by_mask(ctx, scratch<by_rule_layout>(ctx, buffer, a)->mask, a, rule, offsets, total);
}

void count_kept_per_row(context& ctx, const csr_view& a, key_range rule, index_array counts, index_array total)
{
    const device_memory memory = ctx.allocate(sizeof(int64_t));
    auto* const sum = static_cast<int64_t*>(memory.get());
    ctx.clear(sum, sizeof(int64_t));
    ctx.clear(counts.data, a.rows * counts.element_bytes());
    with_typed_word(a.values.type, [&](auto word) {
        for_each_slice<int64_t>(ctx, {a.offsets, a.rows}, a.entries,
                                count_slice<decltype(word)>{a.values, rule, counts, sum});
    });
    copy_indices(ctx, index_array(sum), total, total ? 1 : 0);
}

void copy_kept(context& ctx, const csr_view& a, key_range rule, const csr_view& c, void* buffer)
{
    scratch<by_rule_layout>(ctx, buffer, a)->compact(ctx, a, rule, entries_of(c));
}

std::size_t prune_by_rank_bytes(const csr_view& a)
{
    return bytes_for<by_rank_layout>(a);
}

void count_above_rank(context& ctx, const csr_view& a, int64_t rank, key_range rule, index_array offsets,
                      index_array total, void* buffer)
{
    const scratch<by_rank_layout> work(ctx, buffer, a);
    work->select(ctx, a.values, a.entries, rank);
    rule.device_threshold = work->select.result();
    count_by_mask(ctx, work->mask, a, rule, offsets, total);
}

void copy_above_rank(context& ctx, const csr_view& a, const csr_view& c, void* buffer)
{
    move_marked(ctx, scratch<by_rank_layout>(ctx, buffer, a)->mask.view(), entries_of(a), entries_of(c));
}

} // namespace sprocket::detail
