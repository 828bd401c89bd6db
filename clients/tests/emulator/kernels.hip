// Whole kernels, through HIP's own interface.
#include "common/device.hpp"

#include <gtest/gtest.h>
#include <hip/hip_runtime.h>

#include <numeric>

namespace clients {
namespace {

constexpr int threads = 256;

template <bool HasBarrier>
__global__ void reverse_each_block(int* numbers)
{
    extern __shared__ int staged[];
    int& own = numbers[blockIdx.x * blockDim.x + threadIdx.x];
    staged[threadIdx.x] = own;
    if (HasBarrier) {
        __syncthreads();
    }
    own = staged[blockDim.x - 1 - threadIdx.x];
}

template <bool HasBarrier>
bool reverses(int blocks)
{
    std::vector<int> numbers(blocks * threads);
    std::iota(numbers.begin(), numbers.end(), 0);
    const device_array<int> on_device(numbers);
    reverse_each_block<HasBarrier><<<blocks, threads, threads * sizeof(int)>>>(on_device.data());
    for (int& each : numbers) {
        each ^= threads - 1;
    }
    return on_device.download() == numbers;
}

/// Each block waits for the one before it.
__global__ void pass_on(int* turn)
{
    if (threadIdx.x == 0) {
        while (atomicAdd(turn, 0) != static_cast<int>(blockIdx.x)) {
            __builtin_amdgcn_s_sleep(1);
        }
        atomicAdd(turn, 1);
    }
}

__device__ __noinline__ float divide(const float* numbers, int i)
{
    return numbers[i] / numbers[i + 1];
}

__global__ void divide_in_scratch(float* result, int i)
{
    float numbers[64];
    for (int k = 0; k < 64; ++k) {
        numbers[k] = static_cast<float>(k + threadIdx.x);
    }
    result[threadIdx.x] = divide(numbers, i);
}

__global__ void take_sine(float* number)
{
    *number = __builtin_amdgcn_sinf(*number);
}

TEST(Kernels, ABarrierOrdersWavesAndAMissingOneShows)
{
    EXPECT_TRUE(reverses<true>(9));
    EXPECT_FALSE(reverses<false>(9));
}

TEST(Kernels, BlocksMayWaitForEarlierOnes)
{
    const device_array<int> turn(std::vector<int>{0});
    pass_on<<<50, threads>>>(turn.data());
    EXPECT_EQ(turn.download().front(), 50);
}

TEST(Kernels, MayCallFunctionsAndUseScratch)
{
    const device_array<float> result(threads);
    divide_in_scratch<<<1, threads>>>(result.data(), 40);
    EXPECT_EQ(result.download()[100], 140.0F / 141.0F);
}

TEST(Kernels, ALaunchBeyondTheChipsSharedMemoryIsRefused)
{
    reverse_each_block<true><<<1, threads, 65537>>>(nullptr);
    EXPECT_EQ(hipGetLastError(), hipErrorInvalidValue);
}

TEST(KernelsDeathTest, AFaultNamesTheInstructionAndTheKernel)
{
    const device_array<float> number(1);
    EXPECT_DEATH((take_sine<<<1, threads>>>(number.data())), "unknown instruction v_sin_f32.*at 0x.*in .*take_sine");
    EXPECT_DEATH((pass_on<<<1, threads>>>(nullptr)), "a bad address.*at 0x[0-9a-f]+: global_.*in .*pass_on");
}

} // namespace
} // namespace clients
