// The calls whose types only AMD's own header has: what the device is, and its pools.
#include "emulator/chip.hpp"

#include <hip/hip_runtime_api.h>

#include <climits>
#include <cstdio>
#include <utility>

using namespace clients::emulator;

namespace {

/// Few, so that small tests already make a resident grid loop over its tiles.
constexpr int multiprocessors = 2;
constexpr int most_threads = 1024;

hipError_t require_device(int device)
{
    return device == 0 ? hipSuccess : hipErrorInvalidDevice;
}

} // namespace

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device)
{
    *properties = {};
    std::snprintf(properties->name, sizeof properties->name, "emulated %s", SPROCKET_EMULATED_CHIP);
    chip.copy(properties->gcnArchName, chip.size());
    properties->warpSize = wave_size;
    properties->multiProcessorCount = multiprocessors;
    properties->sharedMemPerBlock = most_shared_bytes;
    properties->maxThreadsPerBlock = properties->maxThreadsDim[0] = most_threads;
    properties->maxGridSize[0] = INT_MAX;
    properties->memoryPoolsSupported = 1;
    std::size_t available = 0;
    const hipError_t result = hipMemGetInfo(&available, &properties->totalGlobalMem);
    return result == hipSuccess ? require_device(device) : result;
}

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device)
{
    switch (attribute) {
    case hipDeviceAttributeWarpSize: *value = wave_size; break;
    case hipDeviceAttributeMultiprocessorCount: *value = multiprocessors; break;
    case hipDeviceAttributeMaxThreadsPerBlock: *value = most_threads; break;
    case hipDeviceAttributeMaxSharedMemoryPerBlock: *value = most_shared_bytes; break;
    case hipDeviceAttributeMemoryPoolsSupported: *value = 1; break;
    default: return hipErrorInvalidValue;
    }
    return require_device(device);
}

int hipGetStreamDeviceId(hipStream_t /*stream*/)
{
    return 0;
}

/// The library calls it only to learn that the device has code.
hipError_t hipFuncGetAttributes(hipFuncAttributes* attributes, const void* /*kernel*/)
{
    *attributes = {};
    return hipSuccess;
}

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode* mode)
{
    thread_local hipStreamCaptureMode current = hipStreamCaptureModeGlobal;
    std::swap(current, *mode);
    return hipSuccess;
}

hipError_t hipGraphInstantiate(hipGraphExec_t* executable, hipGraph_t graph, hipGraphNode_t* /*failed*/, char* /*log*/,
                               std::size_t /*log_bytes*/)
{
    return hipGraphInstantiateWithFlags(executable, graph, 0);
}

// The C library's heap holds every pool's memory, so a pool has no state.

struct ihipMemPoolHandle_t {};

hipError_t hipMemPoolCreate(hipMemPool_t* pool, const hipMemPoolProps* properties)
{
    const hipError_t result = require_device(properties->location.id);
    if (result == hipSuccess) {
        *pool = new ihipMemPoolHandle_t;
    }
    return result;
}

hipError_t hipMemPoolDestroy(hipMemPool_t pool)
{
    delete pool;
    return hipSuccess;
}

hipError_t hipMemPoolSetAttribute(hipMemPool_t /*pool*/, hipMemPoolAttr /*attribute*/, void* /*value*/)
{
    return hipSuccess;
}

hipError_t hipMemPoolTrimTo(hipMemPool_t /*pool*/, std::size_t /*kept_bytes*/)
{
    return hipSuccess;
}

hipError_t hipMallocFromPoolAsync(void** memory, std::size_t bytes, hipMemPool_t pool, hipStream_t stream)
{
    return pool != nullptr ? hipMallocAsync(memory, bytes, stream) : hipErrorInvalidValue;
}
