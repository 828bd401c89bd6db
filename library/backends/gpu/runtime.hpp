// The runtime's calls, with failures as exceptions.
#pragma once

#include "backends/context.hpp"
#include "backends/gpu/platform/runtime.hpp"

namespace sprocket::detail {

/// `doing` completes the sentence "could not ...".
void check(hipError_t result, const char* doing);

inline hipStream_t stream_of(const context& ctx)
{
    return static_cast<hipStream_t>(ctx.stream());
}

} // namespace sprocket::detail
