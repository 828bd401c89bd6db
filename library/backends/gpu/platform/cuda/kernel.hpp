// The kernel language on NVIDIA GPUs; platform/kernel.hpp says what each name means.
#pragma once

#include <hip/hip_runtime_api.h>

#include "backends/gpu/platform/cuda/launch.hpp"
#include "backends/gpu/platform/gpu.hpp"

/// A kernel's block size, and how many blocks its registers must let a multiprocessor hold (0: any).
#define SPROCKET_LAUNCH_BOUNDS(threads, resident_blocks)                                                               \
    __launch_bounds__(threads, sprocket::detail::blocks_that_fit(threads, resident_blocks))

namespace sprocket::detail {

/// Only the data centre's chips hold 2,048 threads on a multiprocessor, and the compiler refuses to plan for more than
/// fit.
SPROCKET_HOST_DEVICE constexpr int blocks_that_fit(int threads, int wanted)
{
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000 || __CUDA_ARCH__ == 1030
    const int most = 2048 / threads;
#elif __CUDA_ARCH__ > 800
    const int most = 1536 / threads;
#else
    const int most = 1024 / threads;
#endif
    return wanted < most ? wanted : most;
}

constexpr int wave_size = 32;
using lane_mask = std::uint32_t;
using wide_word = uint4;

SPROCKET_DEVICE lane_mask ballot(bool flag)
{
    return __ballot_sync(~lane_mask{0}, flag);
}

SPROCKET_DEVICE std::uint32_t shuffle_word(std::uint32_t word, int lane)
{
    return __shfl_sync(~lane_mask{0}, word, lane);
}

/// In PTX, because from C++ the compiler tests the bit twice, and this is the inner loop of every sort.
SPROCKET_DEVICE lane_mask ballot_same(std::uint32_t word, int bit)
{
    lane_mask same;
    asm volatile("{ .reg .pred set;"
                 "  and.b32 %0, %1, %2;"
                 "  setp.ne.u32 set, %0, 0;"
                 "  vote.sync.ballot.b32 %0, set, 0xffffffff;"
                 "  @!set not.b32 %0, %0; }"
                 : "=r"(same)
                 : "r"(word), "r"(1U << bit));
    return same;
}

template <class Word>
SPROCKET_DEVICE Word load_word_once(const Word* address)
{
    return __ldcs(address);
}

template <class Word>
SPROCKET_DEVICE Word load_word_ahead(const Word* address)
{
#if __CUDA_ARCH__ >= 800
    Word word;
    if constexpr (sizeof(Word) == 4) {
        asm("ld.global.L2::256B.b32 %0, [%1];" : "=r"(word) : "l"(address));
    } else {
        asm("ld.global.L2::256B.b64 %0, [%1];" : "=l"(word) : "l"(address));
    }
    return word;
#else
    return *address;
#endif
}

SPROCKET_DEVICE void prefetch(const void* address)
{
    asm volatile("prefetch.L2 [%0];" : : "l"(address));
}

SPROCKET_DEVICE int wave_uniform(int number)
{
    return __shfl_sync(~lane_mask{0}, number, 0);
}

SPROCKET_DEVICE void wave_sync()
{
    __syncwarp();
}

SPROCKET_DEVICE void admit_next_kernel()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

SPROCKET_DEVICE void await_previous_kernel()
{
    admit_next_kernel();
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" : : : "memory");
#endif
}

SPROCKET_DEVICE void spin_pause()
{
    __nanosleep(40);
}

SPROCKET_DEVICE std::uint64_t load_relaxed(const std::uint64_t* address)
{
    std::uint64_t value;
    asm volatile("ld.relaxed.gpu.u64 %0, [%1];" : "=l"(value) : "l"(address) : "memory");
    return value;
}

SPROCKET_DEVICE void store_relaxed(std::uint64_t* address, std::uint64_t value)
{
    asm volatile("st.relaxed.gpu.u64 [%0], %1;" : : "l"(address), "l"(value) : "memory");
}

template <class... Parameters>
hipError_t launch_kernel(void (*kernel)(Parameters...), grid shape, hipStream_t stream, Parameters... arguments)
{
    void* addresses[] = {&arguments...};
    return launch_erased(reinterpret_cast<const void*>(kernel), shape, stream, addresses);
}

} // namespace sprocket::detail
