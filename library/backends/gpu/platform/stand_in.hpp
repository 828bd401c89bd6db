// In the `host` build the runtime is a stand-in, whose streams hold work for the CPU back end.
#pragma once

#include <hip/hip_runtime_api.h>

#include <functional>

namespace sprocket::detail::platform {

#if defined(SPROCKET_BACKEND_HOST)

/// Whether the stand-in's device is the fiber executor.
bool runs_kernels();
hipError_t enqueue_host_work(hipStream_t stream, std::function<void()>&& work);

#else

inline bool runs_kernels()
{
    return true;
}

inline hipError_t enqueue_host_work(hipStream_t /*stream*/, std::function<void()>&& /*work*/)
{
    return hipErrorNotSupported;
}

#endif

} // namespace sprocket::detail::platform
