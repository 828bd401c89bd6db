#pragma once

#include "backends/gpu/primitives/block.hpp"

namespace sprocket::detail {

template <int Items, class Visit>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::for_each::threads, 0) for_each_kernel(extent count, Visit visit)
{
    constexpr int threads = tuning::for_each::threads;
    const int64_t end = count.get();
    for (int64_t first = block_index() * threads * Items; first < end; first += block_count() * threads * Items) {
        SPROCKET_UNROLL
        for (int k = 0; k < Items; ++k) {
            if (const int64_t i = first + k * threads + thread_index(); i < end) {
                visit(i);
            }
        }
    }
}

/// visit(i) for every i below `count`, in any order. `Items` is 1 where each visit is a long job.
template <int Items = tuning::for_each::items, class Visit>
void for_each(context& ctx, extent count, Visit visit)
{
    constexpr int threads = tuning::for_each::threads;
    launch(ctx, for_each_kernel<Items, Visit>, tile_grid(ctx, count, threads * Items, threads), count, visit);
}

template <class Load, class Store>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::for_each::threads, 0)
    for_each_loaded_kernel(extent count, Load load, Store store)
{
    constexpr int threads = tuning::for_each::threads;
    constexpr int size = threads * tuning::batch;
    const int64_t end = count.get();
    for (int64_t first = block_index() * size; first < end; first += block_count() * size) {
        batched(
            thread_index(), count_before(end, first, size), threads, [&](int i) { return load(first + i); },
            [&](int i, auto loaded) { store(first + i, loaded); });
    }
}

/// store(i, load(i)) for every i below `count`. A thread's loads do not wait for its stores, and may be repeated.
template <class Load, class Store>
void for_each_loaded(context& ctx, extent count, Load load, Store store)
{
    constexpr int threads = tuning::for_each::threads;
    launch(ctx, for_each_loaded_kernel<Load, Store>, tile_grid(ctx, count, threads * tuning::batch, threads), count,
           load, store);
}

} // namespace sprocket::detail
