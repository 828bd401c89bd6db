// What stands behind one of the vendor's handles while a call is served.
#pragma once

#include "api/hipsparse/front.hpp"

#include <memory>
#include <mutex>

namespace sprocket::overlay {

struct handle_state {
    void* stream;
    bool scalars_on_device;
};

/// NOT_SUPPORTED if the vendor's getters cannot tell.
handle_state read_handle(hipsparseHandle_t handle);

/// Holds the context of a handle on the current device, made at the first call. The vendors let threads share a
/// handle, so those take turns. The routines get the address of the session in place of the handle.
class session {
public:
    /// If the context cannot be made, this and every later session of the handle throw the reason. It is not tried
    /// again, since by then the program may hold buffers that the vendor has sized.
    explicit session(hipsparseHandle_t handle);

    front::call as_call() const;

    /// Notes that a buffer may now hold a count of ours, which the vendor's fill could not read.
    void note_count() const;
    /// Leaves all later calls on the handle to the vendor, unless a count was noted.
    void try_handing_over() const;
    bool is_handed_over() const;

    /// Frees the handle's contexts.
    static void forget(hipsparseHandle_t handle);

private:
    struct slot;
    struct registry;

    handle_state state_;
    std::shared_ptr<slot> slot_;
    std::lock_guard<std::mutex> turn_;
};

} // namespace sprocket::overlay
