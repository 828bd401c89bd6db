// Calls that a graph capture would otherwise forbid.
#pragma once

#include <hip/hip_runtime_api.h>

#include <tuple>

namespace sprocket::detail::platform {

/// While one lives, this thread may allocate even if a capture is under way; the graph records none of it.
class outside_capture {
public:
    outside_capture() { exchange(); }
    ~outside_capture() { exchange(); }
    outside_capture(const outside_capture&) = delete;
    outside_capture& operator=(const outside_capture&) = delete;

private:
    void exchange()
    {
#if defined(SPROCKET_BACKEND_AMD)
        std::ignore = hipThreadExchangeStreamCaptureMode(&mode_);
#elif defined(SPROCKET_BACKEND_CUDA)
        std::ignore = cudaThreadExchangeStreamCaptureMode(&mode_);
#else
        std::ignore = mode_; // the host executor forbids no allocation
#endif
    }

    hipStreamCaptureMode mode_ = hipStreamCaptureModeRelaxed;
};

} // namespace sprocket::detail::platform
