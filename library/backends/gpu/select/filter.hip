// Thresholds where no mask has to last from one step to the next.
#include "backends/gpu/select/steps.hpp"

#include "backends/gpu/primitives/across.hpp"
#include "backends/gpu/primitives/arrays.hpp"
#include "backends/gpu/primitives/compact.hpp"
#include "backends/gpu/primitives/entry_walk.hpp"
#include "backends/gpu/primitives/for_each.hpp"
#include "backends/gpu/select/marks.hpp"
#include "model/dispatch.hpp"
#include "model/magnitude.hpp"

#include <optional>

namespace sprocket::detail {

namespace {

struct filter_layout : marks {
    compaction along;
    std::optional<compaction_across> across;

    filter_layout(workspace& memory, const step& work) : marks(memory, work), along(memory, work.in.entries)
    {
        if (view().across) {
            across.emplace(memory, dense_of(work.in));
        }
    }
};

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

void count_sparse_rows(context& ctx, const csr_view& a, key_range keys, index_array counts, index_array total)
{
    const device_memory memory = ctx.allocate(sizeof(int64_t));
    auto* const sum = static_cast<int64_t*>(memory.get());
    ctx.clear(sum, sizeof(int64_t));
    ctx.clear(counts.data, a.rows * counts.element_bytes());
    with_typed_word(a.values.type, [&](auto word) {
        for_each_slice<int64_t>(ctx, {a.offsets, a.rows}, a.entries,
                                count_slice<decltype(word)>{a.values, keys, counts, sum});
    });
    copy_indices(ctx, index_array(sum), total, total ? 1 : 0);
}

void count_dense_rows(context& ctx, step work)
{
    const device_memory memory = ctx.allocate(mark_bytes(work));
    work.scratch = memory.get();
    mark(ctx, work);
    const mask_view mask = scratch<marks>(ctx, work.scratch, work)->view();
    for_each<1>(ctx, work.in.rows, [=, counts = work.out.offsets] __device__(int64_t row) {
        counts.set(row, mask.rank((row + 1) * mask.row_bits) - mask.rank(row * mask.row_bits));
    });
}

} // namespace

std::size_t filter_bytes(const step& work)
{
    return bytes_for<filter_layout>(work);
}

void filter(context& ctx, const step& work)
{
    const scratch<filter_layout> layout(ctx, work.scratch, work);
    const dense_view a = dense_of(work.in);
    const matrix_view& c = work.out;
    auto* const outcome = static_cast<sprocket_outcome*>(work.outcome);
    if (!layout->across) {
        layout->along(ctx, a, work.keep.keys, coo_of(c), c.offsets, c.count, outcome);
        return;
    }
    // Elements arrive in another order than they leave in, so none can be placed before all are tested.
    layout->mark(ctx, a, work.keep.keys);
    layout->rank(ctx, c.count);
    move_marked(ctx, layout->view(), a, coo_of(c), c.offsets);
    write_outcome(ctx, {a.elements(), c.count}, c.entries, outcome);
}

void filter_counted(context& ctx, const step& work)
{
    const scratch<filter_layout> layout(ctx, work.scratch, work);
    if (const auto& across = layout->across) {
        (*across)(ctx, dense_of(work.in), work.keep.keys, csr_of(work.out));
    } else if (work.in.is_dense()) {
        layout->along(ctx, dense_of(work.in), work.keep.keys, coo_of(work.out), {}, {}, nullptr);
    } else {
        layout->along(ctx, csr_of(work.in), work.keep.keys, coo_of(work.out));
    }
}

void report(context& ctx, const step& work)
{
    write_outcome(ctx, extent_of(work.in), work.out.entries, static_cast<sprocket_outcome*>(work.outcome),
                  ctx.defect_flag());
}

void count_per_row(context& ctx, const step& work)
{
    if (work.in.is_dense()) {
        count_dense_rows(ctx, work);
    } else {
        count_sparse_rows(ctx, csr_of(work.in), work.keep.keys, work.out.offsets, work.out.count);
    }
}

} // namespace sprocket::detail
