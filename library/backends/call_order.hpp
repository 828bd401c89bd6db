// Keeps the calls on one object in order when the context's stream changes between them.
#pragma once

#include "backends/context.hpp"

namespace sprocket::detail {

/// An event marks the end of each call, since by the next one the old stream may be gone. Captured calls are left
/// alone: they run when the caller replays them.
class call_order {
public:
    /// What goes to the context's stream while one lives comes after all earlier scopes. It is a device_scope too.
    class scope {
    public:
        scope(call_order& owner, const context& ctx);
        scope(const scope&) = delete;
        scope& operator=(const scope&) = delete;
        ~scope();

    private:
        device_scope current_;
        call_order* owner_; ///< null under capture, and on the CPU, where each call is over when it returns
    };

    /// Puts the context's stream behind the last scope, for a destructor that then frees memory.
    void follow(const context& ctx) const noexcept;

    /// Extends the last scope to all that the context's stream now holds. False if it cannot, as under capture.
    bool mark(const context& ctx) noexcept;
    /// Waits on the host for the last scope or mark.
    void finish() const noexcept;

private:
    device_memory event_;
    void* stream_ = nullptr;
};

} // namespace sprocket::detail
