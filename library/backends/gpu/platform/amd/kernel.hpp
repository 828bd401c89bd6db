// The kernel language on AMD GPUs; platform/kernel.hpp says what each name means.
#pragma once

#include <hip/hip_runtime.h>

#include <type_traits>

#include "backends/gpu/platform/gpu.hpp"
#include "backends/gpu/platform/grid.hpp"

/// Occupancy is left to the compiler: a register cap tuned on another vendor's chip would only cause spills.
#define SPROCKET_LAUNCH_BOUNDS(threads, resident_blocks) __launch_bounds__(threads)

namespace sprocket::detail {

// HIP runs waves of 64 on GCN and CDNA chips, and of 32 on RDNA. Current compilers have no macro for the size.
#if defined(__GFX8__) || defined(__GFX9__) || !defined(__HIP_DEVICE_COMPILE__)
constexpr int wave_size = 64;
#else
constexpr int wave_size = 32;
#endif
using lane_mask = std::conditional_t<wave_size == 64, std::uint64_t, std::uint32_t>;
using wide_word __attribute__((vector_size(16))) = std::uint32_t;

SPROCKET_DEVICE lane_mask ballot(bool flag)
{
    return static_cast<lane_mask>(__ballot(flag));
}

SPROCKET_DEVICE std::uint32_t shuffle_word(std::uint32_t word, int lane)
{
    return __shfl(word, lane, wave_size);
}

SPROCKET_DEVICE lane_mask ballot_same(std::uint32_t word, int bit)
{
    const bool set = (word >> bit & 1) != 0;
    return ballot(set) ^ (set ? 0 : ~lane_mask{0});
}

template <class Word>
SPROCKET_DEVICE Word load_word_once(const Word* address)
{
    return __builtin_nontemporal_load(address);
}

template <class Word>
SPROCKET_DEVICE Word load_word_ahead(const Word* address)
{
    return *address;
}

SPROCKET_DEVICE void prefetch(const void* /*address*/) {}

SPROCKET_DEVICE int wave_uniform(int number)
{
    return __builtin_amdgcn_readfirstlane(number);
}

SPROCKET_DEVICE void wave_sync()
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

SPROCKET_DEVICE void admit_next_kernel() {}
SPROCKET_DEVICE void await_previous_kernel() {}

SPROCKET_DEVICE void spin_pause()
{
    __builtin_amdgcn_s_sleep(1);
}

SPROCKET_DEVICE std::uint64_t load_relaxed(const std::uint64_t* address)
{
    return __hip_atomic_load(address, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

SPROCKET_DEVICE void store_relaxed(std::uint64_t* address, std::uint64_t value)
{
    __hip_atomic_store(address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

/// Reports this launch's own result, whatever error the caller's earlier work left behind.
template <class... Parameters>
hipError_t launch_kernel(void (*kernel)(Parameters...), grid shape, hipStream_t stream, Parameters... arguments)
{
    void* addresses[] = {&arguments...};
    return hipLaunchKernel(reinterpret_cast<const void*>(kernel), dim3(shape.blocks), dim3(shape.threads), addresses,
                           shape.shared_bytes, stream);
}

} // namespace sprocket::detail
