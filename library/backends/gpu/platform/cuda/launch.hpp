#pragma once

#include "backends/gpu/platform/grid.hpp"

#include <hip/hip_runtime_api.h>

namespace sprocket::detail {

/// Reports this launch's own result, whatever error the caller's earlier work left behind.
hipError_t launch_erased(const void* kernel, grid shape, hipStream_t stream, void** arguments);

} // namespace sprocket::detail
