// A kernel that holds nearly all of the GPU until the host lets it go. Only for files that a GPU's compiler builds.
#pragma once

#include "common/device.hpp"

#include <gtest/gtest.h>
#include <hip/hip_runtime.h>

#include <algorithm>
#include <chrono>
#include <tuple>

namespace clients::tests {

/// In host memory.
struct neighbour_signals {
    static constexpr int most_holders = 1024;

    volatile int has_arrived[most_holders];
    volatile int may_leave;
    volatile int gave_up;
};

template <long long MostCycles>
__global__ void hold_kernel(neighbour_signals* signals)
{
    signals->has_arrived[blockIdx.x] = 1;
    __threadfence_system();
    for (const long long start = clock64(); signals->may_leave == 0;) {
        if (clock64() - start > MostCycles) {
            signals->gave_up = 1;
            return;
        }
    }
}

/// Runs `work`, which waits for its results, while all but four multiprocessors are held. Returns whether it finished
/// within two or three seconds. Loading a kernel waits for those that run, so the work must have run before.
template <class Work>
bool finishes_beside_a_neighbour(const Work& work)
{
    const auto kernel = hold_kernel<4000000000>;
    int multiprocessors = 0;
    check_hip(hipDeviceGetAttribute(&multiprocessors, hipDeviceAttributeMultiprocessorCount, 0));
    const int holders = std::clamp(multiprocessors - 4, 1, neighbour_signals::most_holders);
    // A block that takes so much leaves no room for another on its multiprocessor.
    int shared_bytes = 0;
#ifdef __CUDACC__
    check_hip(cudaDeviceGetAttribute(&shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0));
    check_hip(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
#else
    check_hip(hipDeviceGetAttribute(&shared_bytes, hipDeviceAttributeMaxSharedMemoryPerBlock, 0));
#endif

    void* memory = nullptr;
    check_hip(hipHostMalloc(&memory, sizeof(neighbour_signals), hipHostMallocMapped));
    auto* const signals = new (memory) neighbour_signals{};
    hipStream_t stream = nullptr;
    check_hip(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
    kernel<<<holders, 1, shared_bytes, stream>>>(signals);
    check_hip(hipGetLastError());
    const auto all_are_there = [&] {
        return std::count(signals->has_arrived, signals->has_arrived + holders, 1) == holders;
    };
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(10);
    while (!all_are_there() && std::chrono::steady_clock::now() < deadline) {
    }
    EXPECT_TRUE(all_are_there());

    work();
    signals->may_leave = 1;
    check_hip(hipStreamSynchronize(stream));
    const bool finished = signals->gave_up == 0;
    check_hip(hipStreamDestroy(stream));
    check_hip(hipHostFree(memory));
    return finished;
}

} // namespace clients::tests
