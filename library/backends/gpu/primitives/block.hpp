// What the threads of a block compute together. All threads must make each call.
#pragma once

#include "backends/gpu/primitives/tuning.hpp"
#include "backends/gpu/primitives/wave.hpp"

namespace sprocket::detail {

template <class T>
struct partial_sum {
    T before;
    T total;
};

/// The sum over earlier waves, and over all, of a number that the last lane of each wave holds.
/// A barrier must separate two calls.
template <int Threads, class T>
SPROCKET_DEVICE partial_sum<T> sum_over_waves(T wave_total)
{
    struct storage {
        T totals[Threads / wave_size];
    };
    auto& shared = block_shared<storage>();
    if (lane_index() == wave_size - 1) {
        shared.totals[wave_index()] = wave_total;
    }
    __syncthreads();
    partial_sum<T> sum{};
    SPROCKET_UNROLL
    for (int wave = 0; wave < Threads / wave_size; ++wave) {
        sum.before = wave == wave_index() ? sum.total : sum.before;
        sum.total += shared.totals[wave];
    }
    return sum;
}

/// The sum over earlier threads, and over all. A barrier must separate two calls.
template <int Threads, class T>
SPROCKET_DEVICE partial_sum<T> block_exclusive_sum(T value)
{
    const T through = wave_inclusive_scan(value);
    const partial_sum<T> waves = sum_over_waves<Threads>(through);
    return {waves.before + through - value, waves.total};
}

/// Asks the cache for `bytes` of memory that the block will soon read.
template <int Threads>
SPROCKET_DEVICE void block_prefetch(const void* first, int bytes)
{
    SPROCKET_KEEP_ROLLED
    for (int at = thread_index() * prefetch_bytes; at < bytes; at += Threads * prefetch_bytes) {
        prefetch(static_cast<const char*>(first) + at);
    }
}

/// store(i, load(i)) for i = first, first + step, ... below `end`, with several loads in flight before their stores.
/// `load` may be called twice for one i. Unlike the rest of this file, a thread may call this on its own.
template <int Batch = tuning::batch, class Count, class Load, class Store>
SPROCKET_DEVICE void batched(Count first, Count end, int step, Load load, Store store)
{
    SPROCKET_KEEP_ROLLED
    for (; first < end; first += Batch * step) {
        // Past the end, loads repeat the first: that is cheaper than a branch around each.
        decltype(load(first)) loaded[Batch];
        SPROCKET_UNROLL
        for (int k = 0; k < Batch; ++k) {
            loaded[k] = load(first + k * step < end ? first + k * step : first);
        }
        SPROCKET_UNROLL
        for (int k = 0; k < Batch; ++k) {
            if (first + k * step < end) {
                store(first + k * step, loaded[k]);
            }
        }
    }
}

} // namespace sprocket::detail
