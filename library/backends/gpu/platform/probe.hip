#include "backends/gpu/platform/kernel.hpp"
#include "backends/gpu/platform/runtime.hpp"

namespace sprocket::detail::platform {

namespace {

/// It is built for the same GPUs as every other kernel, and never runs.
__global__ void probe_kernel() {}

} // namespace

hipError_t load_code()
{
    return load_kernel(reinterpret_cast<const void*>(probe_kernel));
}

} // namespace sprocket::detail::platform
