// The runtime's calls, with failures as exceptions.
#pragma once

#include "backends/context.hpp"
#include "backends/gpu/platform/runtime.hpp"

namespace sprocket::detail {

/// `doing` completes the sentence "could not ...".
void check(hipError_t result, const char* doing);

/// For a call whose failure has a remedy, or nobody to report to. Returns whether it succeeded. Neither this nor
/// check() leaves a failure behind for the program's own hipGetLastError.
bool tolerate(hipError_t result) noexcept;

inline hipStream_t stream_of(const context& ctx)
{
    return static_cast<hipStream_t>(ctx.stream());
}

} // namespace sprocket::detail
