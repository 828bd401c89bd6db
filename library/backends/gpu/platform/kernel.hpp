// The kernel language: HIP, plus the operations that differ between back ends. Each back end defines
//
//   wave_size, lane_mask         the lanes of a wave, and a bit for each. Only device code may depend on them.
//   ballot(flag)                 the flags of all lanes
//   ballot_same(word, bit)       the lanes whose word has that bit as this lane's has
//   wave_uniform(number)         a number that all lanes share, in a form that lets the compiler know it
//   shuffle_word(word, lane)     another lane's 32 bits
//   wave_sync()                  orders the shared-memory accesses of a wave's lanes
//   admit_next_kernel()          lets the next kernel start, if its grid starts early
//   await_previous_kernel()      the same, and waits until the previous one has ended
//   spin_pause()                 belongs in every loop that waits for another wave
//   load_relaxed, store_relaxed  64-bit device-scope atomics
//   load_word_once(address)      a load of 4 or 8 bytes, or of a `wide_word` of 16, that the caches need not keep
//   load_word_ahead(address)     a load of 4 or 8 bytes that, if it misses the cache, may fetch a longer stretch
//   prefetch(address)            asks for the `prefetch_bytes` of memory around it, where the chip can
//   block_shared<T>()            the block's one uninitialised T in shared memory
//   launch_shared<T>()           the same in the bytes that the launch asked for, which may exceed 48 KiB
//   popcount, lowest_bit, highest_bit, multiply_high, and launch_kernel on the host side.
//
// Every lane of a wave takes part in each wave operation, and every thread of a block in each barrier.
//
// The rule for loops: if a loop holds a wave operation, its lanes must go back to its top together. So end its body
// with code that all lanes run (a step and a test, or else wave_sync()), and use `continue` only on a condition that
// all lanes share. Given two ways back, AMD's compiler makes two nested loops, and some lanes go round alone.
#pragma once

#include "backends/gpu/platform/grid.hpp"
#include "model/attributes.hpp"

#if defined(SPROCKET_BACKEND_AMD)
#include "backends/gpu/platform/amd/kernel.hpp"
#elif defined(SPROCKET_BACKEND_CUDA)
#include "backends/gpu/platform/cuda/kernel.hpp"
#else
#include "backends/gpu/platform/host/kernel.hpp"
#endif

#include <type_traits>

namespace sprocket::detail {

/// For host code, which must not know the wave size: a block has at most a wave for this many threads.
constexpr int narrowest_wave = 32;

/// For host code too: no wave has more lanes than this.
constexpr int widest_wave = 64;

constexpr int prefetch_bytes = 64;

/// For data that streams past, so that it does not push reused data out of the caches.
template <class T>
SPROCKET_DEVICE T load_once(const T* address)
{
    if constexpr (sizeof(T) < 4) {
        return *address;
    } else {
        using word = std::conditional_t<sizeof(T) == 4, unsigned,
                                        std::conditional_t<sizeof(T) == 8, unsigned long long, wide_word>>;
        const word bits = load_word_once(reinterpret_cast<const word*>(address));
        T value;
        __builtin_memcpy(&value, &bits, sizeof value);
        return value;
    }
}

/// For a short run of data whose neighbours other blocks are about to read.
template <class T>
SPROCKET_DEVICE T load_ahead(const T* address)
{
    if constexpr (sizeof(T) == 4 || sizeof(T) == 8) {
        using word = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
        const word bits = load_word_ahead(reinterpret_cast<const word*>(address));
        T value;
        __builtin_memcpy(&value, &bits, sizeof value);
        return value;
    } else {
        return *address;
    }
}

/// Returns the old value. Sums wrap, so a negative `amount` subtracts.
SPROCKET_DEVICE std::int32_t atomic_add(std::int32_t* sum, std::int32_t amount)
{
    return atomicAdd(sum, amount);
}

SPROCKET_DEVICE std::int64_t atomic_add(std::int64_t* sum, std::int64_t amount)
{
    using word = unsigned long long;
    return static_cast<std::int64_t>(atomicAdd(reinterpret_cast<word*>(sum), static_cast<word>(amount)));
}

/// Looks first, so that many threads with one address do not queue for it.
SPROCKET_DEVICE void atomic_max(std::uint64_t* largest, std::uint64_t value)
{
    using word = unsigned long long;
    if (load_relaxed(largest) < value) {
        atomicMax(reinterpret_cast<word*>(largest), static_cast<word>(value));
    }
}

SPROCKET_DEVICE void atomic_min(std::uint64_t* least, std::uint64_t value)
{
    using word = unsigned long long;
    if (load_relaxed(least) > value) {
        atomicMin(reinterpret_cast<word*>(least), static_cast<word>(value));
    }
}

} // namespace sprocket::detail
