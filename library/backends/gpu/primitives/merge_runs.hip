#include "backends/gpu/primitives/merge_runs.hpp"

#include "model/dispatch.hpp"

namespace sprocket::detail {

namespace {

constexpr int threads = merge_rule<uint32_t>::leaf_size;

template <class Word>
__global__ void SPROCKET_LAUNCH_BOUNDS(threads, 0) merge_branches_kernel(run_merger job)
{
    await_previous_kernel();
    for (int64_t i = block_index(); i < lesser(*job.listed, job.capacity); i += block_count()) {
        const run_branch own = job.branches[i];
        const auto sum = job.values.merge_branch<Word>(own.first, own.run_end);
        if (thread_index() == 0) {
            static_cast<typename merge_rule<Word>::partial*>(job.partials)[i] = sum;
        }
    }
}

/// A run's branches are neighbours in the list.
template <class Word>
__global__ void SPROCKET_LAUNCH_BOUNDS(threads, 0) join_branches_kernel(run_merger job)
{
    const merge_rule<Word> rule(job.values.how, job.values.from.type);
    const auto* const partials = static_cast<const typename merge_rule<Word>::partial*>(job.partials);
    await_previous_kernel();
    const int64_t listed = lesser(*job.listed, job.capacity);
    if (const int64_t i = block_index() * threads + thread_index(); i < listed) {
        if (const run_branch own = job.branches[i]; own.first == own.run_first) {
            const int64_t end = lesser(i + divide_up(own.run_end - own.first, rule.branch_size), listed);
            const auto whole = join_in_order(rule, i, end, 1, [&](int64_t k) { return partials[k]; });
            job.write(own.target, rule.end(whole, own.run_end - own.first));
        }
    }
}

} // namespace

long_runs::long_runs(workspace& memory, int64_t values)
    : capacity_(values / (tuning::longest_serial_run + 1) * 2), listed_(memory.take<int64_t>(1)),
      branches_(memory.take<run_branch>(capacity_)), partials_(memory.take<word128>(capacity_))
{
}

run_merger long_runs::start(context& ctx, const value_route& route, value_array from, value_array to) const
{
    const bool takes_one = route.merge == SPROCKET_ASSEMBLE_FIRST || route.merge == SPROCKET_ASSEMBLE_LAST;
    const int64_t capacity = takes_one ? 0 : capacity_;
    ctx.clear(listed_, capacity != 0 ? sizeof *listed_ : 0);
    return {{from, route.order, route.merge}, to, route.conjugate, capacity, listed_, branches_, partials_};
}

void long_runs::finish(context& ctx, const run_merger& merger)
{
    with_word(merger.to.type, [&](auto word) {
        using Word = decltype(word);
        launch(ctx, merge_branches_kernel<Word>, resident_grid(ctx, merger.capacity, threads).early(), merger);
        launch(ctx, join_branches_kernel<Word>, grid{divide_up(merger.capacity, threads), threads}.early(), merger);
    });
}

} // namespace sprocket::detail
