// Failures on demand, for tests. Each thread has its own.
#pragma once

#include "model/attributes.hpp"

#include <cstddef>

namespace sprocket::detail::host {

enum class fault {
    allocation,     ///< of device, pinned or pool memory, or of a pool or an event
    launch,         ///< of a kernel, a copy or a clear
    host_allocation ///< for a test's own operator new to ask about
};

/// One operation of this kind will fail, after `spared` others.
SPROCKET_PRIVATE void arm(fault kind, int spared);
/// Returns whether the fault has struck.
SPROCKET_PRIVATE bool disarm();
/// Whether the operation at hand is the one to fail.
SPROCKET_PRIVATE bool strikes(fault kind);

/// All device, pinned and pool memory that has not been freed.
SPROCKET_PRIVATE std::size_t allocated_bytes();

/// While one lives, no host allocation fails: a GPU's runtime and kernels would make none.
struct inside_runtime {
    inside_runtime();
    inside_runtime(const inside_runtime&) = delete;
    inside_runtime& operator=(const inside_runtime&) = delete;
    ~inside_runtime();
};

} // namespace sprocket::detail::host
