#include "backends/gpu/platform/runtime.hpp"

#include "backends/gpu/runtime.hpp"

#include <algorithm>
#include <cstdint>

namespace sprocket::detail::platform {

const char* backend_name()
{
    return "cuda";
}

std::string describe(hipError_t failure)
{
    return cudaGetErrorString(failure);
}

hipError_t spare_shared_bytes(int* bytes, int device)
{
    constexpr int left_to_cache = 32 << 10; // the two share one memory
    const cudaError_t result = cudaDeviceGetAttribute(bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
    *bytes = std::max(*bytes - left_to_cache, 0);
    return result;
}

hipError_t load_kernel(const void* kernel)
{
    cudaFuncAttributes built{};
    const cudaError_t result = cudaFuncGetAttributes(&built, kernel);
    const bool too_new = result == cudaErrorUnsupportedPtxVersion || result == cudaErrorJitCompilerNotFound;
    return too_new || result == cudaErrorInvalidDeviceFunction ? hipErrorNoBinaryForGpu : result;
}

bool has_pools(int device)
{
    int supported = 0;
    return tolerate(cudaDeviceGetAttribute(&supported, cudaDevAttrMemoryPoolsSupported, device)) && supported != 0;
}

hipError_t create_pool(void** pool, int device)
{
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, device};
    cudaMemPool_t created = nullptr;
    if (const auto result = cudaMemPoolCreate(&created, &properties); result != cudaSuccess) {
        return result;
    }
    std::uint64_t keep_everything = UINT64_MAX;
    tolerate(
        cudaMemPoolSetAttribute(created, cudaMemPoolAttrReleaseThreshold, &keep_everything)); // only slower without
    *pool = created;
    return hipSuccess;
}

hipError_t trim_pool(void* pool)
{
    return cudaMemPoolTrimTo(static_cast<cudaMemPool_t>(pool), 0);
}

hipError_t destroy_pool(void* pool)
{
    return cudaMemPoolDestroy(static_cast<cudaMemPool_t>(pool));
}

hipError_t allocate_from_pool(void** memory, std::size_t bytes, void* pool, hipStream_t stream)
{
    return cudaMallocFromPoolAsync(memory, bytes, static_cast<cudaMemPool_t>(pool), stream);
}

} // namespace sprocket::detail::platform
