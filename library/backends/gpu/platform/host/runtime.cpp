// The host executor as a device: its properties, its errors and its pool.
#include "backends/gpu/platform/runtime.hpp"

#include "backends/gpu/platform/host/executor.hpp"
#include "backends/gpu/platform/host/stream.hpp"

#include <climits>
#include <cstdio>
#include <utility>

using namespace sprocket::detail::host;

namespace {

/// Few, so that small tests already make a resident grid loop over its tiles.
constexpr int multiprocessors = 1;

thread_local hipError_t last_error = hipSuccess;

struct error_text {
    hipError_t error;
    const char* name;
    const char* description;
};

error_text text_of(hipError_t error)
{
    static constexpr error_text known[] = {
        {hipSuccess, "hipSuccess", "no error"},
        {hipErrorInvalidValue, "hipErrorInvalidValue", "invalid argument"},
        {hipErrorOutOfMemory, "hipErrorOutOfMemory", "out of memory"},
        {hipErrorInvalidConfiguration, "hipErrorInvalidConfiguration", "invalid grid or block size"},
        {hipErrorInvalidDevice, "hipErrorInvalidDevice", "no such device"},
        {hipErrorInvalidResourceHandle, "hipErrorInvalidResourceHandle", "invalid stream or event"},
        {hipErrorIllegalState, "hipErrorIllegalState", "the stream is not being captured"},
        {hipErrorNotReady, "hipErrorNotReady", "the work has not finished"},
        {hipErrorLaunchOutOfResources, "hipErrorLaunchOutOfResources", "too few resources for a launch"},
        {hipErrorLaunchFailure, "hipErrorLaunchFailure", "a kernel failed"},
        {hipErrorNotSupported, "hipErrorNotSupported", "not supported by the host executor"},
        {hipErrorStreamCaptureUnsupported, "hipErrorStreamCaptureUnsupported", "not allowed in a stream capture"},
        {hipErrorStreamCaptureInvalidated, "hipErrorStreamCaptureInvalidated", "an earlier call broke the capture"},
    };
    for (const error_text& text : known) {
        if (text.error == error) {
            return text;
        }
    }
    return {error, "hipErrorUnknown", "unknown error"};
}

} // namespace

hipError_t sprocket::detail::host::remember(hipError_t result)
{
    if (result != hipSuccess) {
        last_error = result;
    }
    return result;
}

namespace sprocket::detail::platform {

const char* backend_name()
{
    return "host";
}

std::string describe(hipError_t failure)
{
    return failure == hipErrorLaunchFailure ? last_kernel_fault() : hipGetErrorString(failure);
}

hipError_t spare_shared_bytes(int* bytes, int device)
{
    return hipDeviceGetAttribute(bytes, hipDeviceAttributeMaxSharedMemoryPerBlock, device);
}

// The C library's heap is the pool.

hipError_t create_pool(void** pool, int /*device*/)
{
    *pool = nullptr;
    return strikes(fault::allocation) ? remember(hipErrorOutOfMemory) : hipSuccess;
}

hipError_t destroy_pool(void* /*pool*/)
{
    return hipSuccess;
}

hipError_t allocate_from_pool(void** memory, std::size_t bytes, void* /*pool*/, hipStream_t stream)
{
    return hipMallocAsync(memory, bytes, stream);
}

} // namespace sprocket::detail::platform

const char* sprocketHostGetErrorName(hipError_t error)
{
    return text_of(error).name;
}

const char* sprocketHostGetErrorString(hipError_t error)
{
    return text_of(error).description;
}

hipError_t sprocketHostGetLastError()
{
    return std::exchange(last_error, hipSuccess);
}

hipError_t sprocketHostPeekAtLastError()
{
    return last_error;
}

hipError_t sprocketHostGetDeviceCount(int* count)
{
    *count = 1;
    return hipSuccess;
}

hipError_t sprocketHostGetDevice(int* device)
{
    *device = 0;
    return hipSuccess;
}

hipError_t sprocketHostSetDevice(int device)
{
    return device == 0 ? hipSuccess : remember(hipErrorInvalidDevice);
}

hipError_t sprocketHostGetDeviceProperties(hipDeviceProp_t* properties, int device)
{
    *properties = {};
    std::snprintf(properties->name, sizeof properties->name, "CPU executor, wave %d", wave_size);
    size_t available = 0;
    sprocketHostMemGetInfo(&available, &properties->totalGlobalMem);
    properties->sharedMemPerBlock = max_shared_bytes;
    properties->warpSize = wave_size;
    properties->maxThreadsPerBlock = properties->maxThreadsDim[0] = max_block_threads;
    properties->maxGridSize[0] = INT_MAX;
    for (const int axis : {1, 2}) {
        properties->maxThreadsDim[axis] = properties->maxGridSize[axis] = 1;
    }
    properties->multiProcessorCount = multiprocessors;
    properties->managedMemory = 1;
    return sprocketHostSetDevice(device);
}

hipError_t sprocketHostDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device)
{
    switch (attribute) {
    case hipDeviceAttributeWarpSize: *value = wave_size; break;
    case hipDeviceAttributeMultiprocessorCount: *value = multiprocessors; break;
    case hipDeviceAttributeMaxThreadsPerBlock: *value = max_block_threads; break;
    case hipDeviceAttributeMaxSharedMemoryPerBlock: *value = max_shared_bytes; break;
    default: return remember(hipErrorInvalidValue);
    }
    return sprocketHostSetDevice(device);
}

hipError_t sprocketHostDeviceSynchronize()
{
    return runtime_call(finish_all);
}

hipError_t sprocketHostDeviceReset()
{
    return sprocketHostDeviceSynchronize();
}

// Zero is what CUDA reports where there is no driver.
hipError_t sprocketHostDriverGetVersion(int* version)
{
    *version = 0;
    return hipSuccess;
}

hipError_t sprocketHostRuntimeGetVersion(int* version)
{
    return sprocketHostDriverGetVersion(version);
}
