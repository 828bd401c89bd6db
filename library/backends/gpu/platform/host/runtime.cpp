// The stand-in runtime as one or more devices: their properties, errors and pools.
#include "backends/gpu/platform/runtime.hpp"

#include "backends/gpu/platform/host/executor.hpp"
#include "backends/gpu/platform/host/stream.hpp"
#include "backends/gpu/platform/stand_in.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cstdio>
#include <utility>

using namespace sprocket::detail::host;

namespace {

/// Few, so that small tests already make a resident grid loop over its tiles.
constexpr int multiprocessors = 1;

thread_local hipError_t last_error = hipSuccess;
thread_local int chosen_device = 0;

machine posed;
std::array<device_record, machine::most_devices> records;

hipError_t require_device(int device)
{
    return runtime_call([&] { return device >= 0 && device < posed.devices ? hipSuccess : hipErrorInvalidDevice; });
}

/// As on some GPUs, a capture forbids both making and destroying one.
hipError_t count_pools(device_record& record, int more)
{
    return runtime_call([&] {
        if (is_any_capturing()) {
            return hipErrorStreamCaptureUnsupported;
        }
        record.pools += more;
        return hipSuccess;
    });
}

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
        {hipErrorNoBinaryForGpu, "hipErrorNoBinaryForGpu", "no code for this device"},
        {hipErrorInvalidResourceHandle, "hipErrorInvalidResourceHandle", "invalid stream or event"},
        {hipErrorIllegalState, "hipErrorIllegalState", "the stream is not being captured"},
        {hipErrorNotReady, "hipErrorNotReady", "the work has not finished"},
        {hipErrorLaunchOutOfResources, "hipErrorLaunchOutOfResources", "too few resources for a launch"},
        {hipErrorLaunchFailure, "hipErrorLaunchFailure", "a kernel failed"},
        {hipErrorNotSupported, "hipErrorNotSupported", "not supported by the host build"},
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

namespace sprocket::detail::host {

hipError_t remember(hipError_t result)
{
    if (result != hipSuccess) {
        last_error = result;
    }
    return result;
}

void pose_as(const machine& wanted)
{
    const std::lock_guard lock(device_lock());
    posed = wanted;
    posed.devices = std::min(wanted.devices, machine::most_devices);
}

const machine& posed_machine()
{
    return posed;
}

int active_device()
{
    return chosen_device;
}

device_record& active_record()
{
    return records[chosen_device];
}

device_record record_of(int device)
{
    const std::lock_guard lock(device_lock());
    return records.at(device);
}

} // namespace sprocket::detail::host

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

hipError_t load_kernel(const void* /*kernel*/)
{
    return runtime_call([] { return posed.has_code ? hipSuccess : hipErrorNoBinaryForGpu; });
}

bool has_pools(int /*device*/)
{
    const std::lock_guard lock(device_lock());
    return posed.has_pools;
}

// The C library's heap holds every pool's memory, so a pool is only a count in its device's record.

hipError_t create_pool(void** pool, int device)
{
    const hipError_t result = count_pools(records[device], 1);
    if (result == hipSuccess) {
        *pool = &records[device];
    }
    return result;
}

hipError_t trim_pool(void* /*pool*/)
{
    return hipSuccess;
}

hipError_t destroy_pool(void* pool)
{
    return count_pools(*static_cast<device_record*>(pool), -1);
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
    const std::lock_guard lock(device_lock());
    *count = posed.devices;
    return hipSuccess;
}

hipError_t sprocketHostGetDevice(int* device)
{
    *device = chosen_device;
    return hipSuccess;
}

hipError_t sprocketHostSetDevice(int device)
{
    const hipError_t result = require_device(device);
    if (result == hipSuccess) {
        chosen_device = device;
    }
    return result;
}

hipError_t sprocketHostGetDeviceProperties(hipDeviceProp_t* properties, int device)
{
    *properties = {};
    std::snprintf(properties->name, sizeof properties->name,
                  sprocket::detail::platform::runs_kernels() ? "Fiber executor, wave %d" : "CPU", wave_size);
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
    return require_device(device);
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
    return require_device(device);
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
