// The kernel language on the host executor; platform/kernel.hpp says what each name means.
#pragma once

#include "backends/gpu/platform/grid.hpp"
#include "backends/gpu/platform/host/executor.hpp"
#include "backends/gpu/platform/host/stream.hpp"

#include <algorithm>
#include <type_traits>
#include <utility>

#define __global__
#define __device__
#define __host__
#define SPROCKET_LAUNCH_BOUNDS(threads, resident_blocks)

namespace sprocket::detail {

using host::blockDim;
using host::blockIdx;
using host::gridDim;
using host::spin_pause;
using host::threadIdx;
using host::wave_size;
using lane_mask = std::conditional_t<wave_size == 64, std::uint64_t, std::uint32_t>;
using wide_word __attribute__((vector_size(16))) = std::uint32_t;

inline void __syncthreads(int line = __builtin_LINE())
{
    host::block_barrier(line);
}

inline lane_mask ballot(bool flag)
{
    return static_cast<lane_mask>(host::wave_exchange(flag ? 1 : 0).nonzero_lanes);
}

inline std::uint32_t shuffle_word(std::uint32_t word, int lane)
{
    return host::wave_exchange(word).words[lane & (wave_size - 1)];
}

inline lane_mask ballot_same(std::uint32_t word, int bit)
{
    const bool set = (word >> bit & 1) != 0;
    return ballot(set) ^ (set ? 0 : ~lane_mask{0});
}

template <class Word>
inline Word load_word_once(const Word* address)
{
    return *address;
}

template <class Word>
inline Word load_word_ahead(const Word* address)
{
    return *address;
}

inline void prefetch(const void* /*address*/) {}

inline void admit_next_kernel() {}
inline void await_previous_kernel() {}

inline int wave_uniform(int number)
{
    return static_cast<int>(shuffle_word(number, 0));
}

inline void wave_sync()
{
    host::wave_exchange(0);
}

template <class Storage>
Storage& block_shared()
{
    static const char identity = 0;
    return *static_cast<Storage*>(host::shared_memory(&identity, sizeof(Storage)));
}

template <class Storage>
Storage& launch_shared()
{
    return *static_cast<Storage*>(host::shared_memory(&host::launch_bytes, host::launch_bytes));
}

inline int popcount(std::uint32_t bits)
{
    return __builtin_popcount(bits);
}

inline int popcount(std::uint64_t bits)
{
    return __builtin_popcountll(bits);
}

inline int lowest_bit(std::uint32_t bits)
{
    return __builtin_ctz(bits);
}

inline int lowest_bit(std::uint64_t bits)
{
    return __builtin_ctzll(bits);
}

inline int highest_bit(std::uint64_t bits)
{
    return 63 - __builtin_clzll(bits);
}

inline std::uint32_t multiply_high(std::uint32_t a, std::uint32_t b)
{
    return static_cast<std::uint32_t>(std::uint64_t{a} * b >> 32);
}

inline std::uint64_t multiply_high(std::uint64_t a, std::uint64_t b)
{
    return static_cast<std::uint64_t>(static_cast<__uint128_t>(a) * b >> 64);
}

// One fiber runs at a time and gives way only where it says so, which makes plain accesses atomic.

inline std::uint64_t load_relaxed(const std::uint64_t* address)
{
    return *address;
}

inline void store_relaxed(std::uint64_t* address, std::uint64_t value)
{
    *address = value;
}

template <class T>
T atomicAdd(T* address, T amount)
{
    return std::exchange(*address, *address + amount);
}

template <class T>
T atomicAnd(T* address, T bits)
{
    return std::exchange(*address, *address & bits);
}

template <class T>
T atomicOr(T* address, T bits)
{
    return std::exchange(*address, *address | bits);
}

template <class T>
T atomicCAS(T* address, T expected, T value)
{
    return std::exchange(*address, *address == expected ? value : *address);
}

template <class T>
T atomicMin(T* address, T value)
{
    return std::exchange(*address, T{std::min(*address, value)});
}

template <class T>
T atomicMax(T* address, T value)
{
    return std::exchange(*address, T{std::max(*address, value)});
}

template <class... Parameters>
hipError_t launch_kernel(void (*kernel)(Parameters...), grid shape, hipStream_t stream, Parameters... arguments)
{
    return host::submit_kernel(stream, shape.blocks, shape.threads, [=] {
        host::launch_bytes = shape.shared_bytes;
        kernel(arguments...);
    });
}

} // namespace sprocket::detail
