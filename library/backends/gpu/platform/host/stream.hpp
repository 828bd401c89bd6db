// The stand-in runtime's streams. Work on the null stream runs at once; work on any other is held back until something
// waits for it, so that a missing wait shows.
#pragma once

#include "backends/gpu/platform/host/faults.hpp"

#include <hip/hip_runtime_api.h>

#include <functional>
#include <memory>
#include <mutex>
#include <new>

namespace sprocket::detail::host {

using task = std::function<hipError_t()>;

/// Guards all of the runtime's state, and is held while a kernel runs.
std::recursive_mutex& device_lock();

/// With the lock held: the machine that the runtime poses as, and this thread's current device.
const machine& posed_machine();
int active_device();
device_record& active_record();

/// Keeps a failure for hipGetLastError, and returns it.
hipError_t remember(hipError_t result);

/// The frame of every runtime call: takes the lock, and lets no exception out.
template <class Call>
hipError_t runtime_call(Call call)
{
    const std::lock_guard lock(device_lock());
    const inside_runtime frame;
    try {
        return remember(call());
    } catch (const std::bad_alloc&) {
        return remember(hipErrorOutOfMemory);
    }
}

/// For events and frees.
hipError_t enqueue(hipStream_t stream, task work);
/// For kernels, copies and clears, which a test can have refused.
hipError_t submit(hipStream_t stream, task work);
hipError_t submit_kernel(hipStream_t stream, unsigned blocks, unsigned threads, std::function<void()> body);

/// Runs what one stream holds, or what all of them hold.
hipError_t finish(hipStream_t stream);
hipError_t finish_all();

int device_of(hipStream_t stream);
bool is_capturing(hipStream_t stream);
bool is_any_capturing();

/// What the last failed kernel did wrong.
const char*& last_kernel_fault();

} // namespace sprocket::detail::host
