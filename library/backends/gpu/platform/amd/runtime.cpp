#include "backends/gpu/platform/runtime.hpp"

#include "backends/gpu/runtime.hpp"

#include <cstdint>

namespace sprocket::detail::platform {

const char* backend_name()
{
    return "amd";
}

std::string describe(hipError_t failure)
{
    return hipGetErrorString(failure);
}

hipError_t spare_shared_bytes(int* bytes, int device)
{
    return hipDeviceGetAttribute(bytes, hipDeviceAttributeMaxSharedMemoryPerBlock, device);
}

hipError_t load_kernel(const void* kernel)
{
    hipFuncAttributes built{};
    const hipError_t result = hipFuncGetAttributes(&built, kernel);
    return result == hipSuccess || result == hipErrorOutOfMemory ? result : hipErrorNoBinaryForGpu;
}

bool has_pools(int device)
{
    int supported = 0;
    return tolerate(hipDeviceGetAttribute(&supported, hipDeviceAttributeMemoryPoolsSupported, device)) &&
           supported != 0;
}

hipError_t create_pool(void** pool, int device)
{
    hipMemPoolProps properties{};
    properties.allocType = hipMemAllocationTypePinned;
    properties.location = {hipMemLocationTypeDevice, device};
    hipMemPool_t created = nullptr;
    if (const auto result = hipMemPoolCreate(&created, &properties); result != hipSuccess) {
        return result;
    }
    std::uint64_t keep_everything = UINT64_MAX;
    tolerate(hipMemPoolSetAttribute(created, hipMemPoolAttrReleaseThreshold, &keep_everything)); // only slower without
    *pool = created;
    return hipSuccess;
}

hipError_t trim_pool(void* pool)
{
    return hipMemPoolTrimTo(static_cast<hipMemPool_t>(pool), 0);
}

hipError_t destroy_pool(void* pool)
{
    return hipMemPoolDestroy(static_cast<hipMemPool_t>(pool));
}

hipError_t allocate_from_pool(void** memory, std::size_t bytes, void* pool, hipStream_t stream)
{
    return hipMallocFromPoolAsync(memory, bytes, static_cast<hipMemPool_t>(pool), stream);
}

} // namespace sprocket::detail::platform
