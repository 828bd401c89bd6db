#include "api/overlay/session.hpp"

#include <exception>
#include <map>

namespace sprocket::overlay {

struct session::slot {
    std::mutex mutex;
    std::unique_ptr<detail::context> ctx;
    std::exception_ptr why_not;
    bool has_counted = false;
    bool handed_over = false;
};

struct session::registry {
    using by_device = std::map<int, std::shared_ptr<slot>>;

    std::mutex mutex;
    std::map<hipsparseHandle_t, by_device> slots;

    /// Never destroyed: programs destroy handles from their own exit handlers, and the GPU's runtime may go first.
    static registry& get()
    {
        static auto* const only = new registry;
        return *only;
    }

    std::shared_ptr<slot> slot_of(hipsparseHandle_t handle)
    {
        const int device = detail::current_device();
        const std::lock_guard lock(mutex);
        std::shared_ptr<slot>& found = slots[handle][device];
        if (found == nullptr) {
            found = std::make_shared<slot>();
        }
        return found;
    }

    /// The caller frees them, which waits for the GPU, after the lock is released.
    auto take(hipsparseHandle_t handle)
    {
        const std::lock_guard lock(mutex);
        return slots.extract(handle);
    }
};

session::session(hipsparseHandle_t handle)
    : state_(read_handle(handle)), slot_(registry::get().slot_of(handle)), turn_(slot_->mutex)
{
    if (slot_->ctx == nullptr && slot_->why_not == nullptr) {
        try {
            slot_->ctx = std::make_unique<detail::context>();
        } catch (...) {
            slot_->why_not = std::current_exception();
        }
    }
    if (slot_->ctx == nullptr) {
        std::rethrow_exception(slot_->why_not);
    }
    slot_->ctx->set_stream(state_.stream);
}

front::call session::as_call() const
{
    return {*slot_->ctx, state_.scalars_on_device};
}

void session::note_count() const
{
    slot_->has_counted = true;
}

void session::try_handing_over() const
{
    slot_->handed_over = !slot_->has_counted;
}

bool session::is_handed_over() const
{
    return slot_->handed_over;
}

void session::forget(hipsparseHandle_t handle)
{
    registry::get().take(handle);
}

} // namespace sprocket::overlay
