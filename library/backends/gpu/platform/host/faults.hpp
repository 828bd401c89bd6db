// For tests: failures on demand, of which each thread has its own, and other machines to pose as.
#pragma once

#include "model/attributes.hpp"

#include <cstddef>

namespace sprocket::detail::host {

enum class fault {
    allocation,     ///< of device, pinned or pool memory, or of an event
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

struct machine {
    static constexpr int most_devices = 4;

    int devices = 1;
    bool has_pools = true;
    bool has_code = true; ///< whether the library was built for these devices
};

/// What the runtime poses as from now on, for every thread.
SPROCKET_PRIVATE void pose_as(const machine& wanted);

/// What a device has been asked for since the program began.
struct device_record {
    int launches = 0; ///< of kernels, copies and clears
    int allocations = 0;
    int pools = 0; ///< that exist now
};

SPROCKET_PRIVATE device_record record_of(int device);

/// While one lives, no host allocation fails: a GPU's runtime and kernels would make none.
struct inside_runtime {
    inside_runtime();
    inside_runtime(const inside_runtime&) = delete;
    inside_runtime& operator=(const inside_runtime&) = delete;
    ~inside_runtime();
};

} // namespace sprocket::detail::host
