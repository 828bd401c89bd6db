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
    explicit session(hipsparseHandle_t handle);

    front::call as_call() const;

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
