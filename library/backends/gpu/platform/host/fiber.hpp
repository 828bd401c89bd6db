// A stack to run on, and the switch between two of them.
#pragma once

#include <cstddef>

namespace sprocket::detail::host {

class fiber {
public:
    /// Stands for the calling thread's own stack.
    fiber() = default;
    /// Starts in `entry`, which never returns, when first switched to. `number` staggers the stacks across cache sets.
    fiber(void (*entry)(), int number);
    ~fiber();
    fiber(const fiber&) = delete;
    fiber& operator=(const fiber&) = delete;

    /// Suspends this fiber, which is the running one, until another switches back to it.
    void switch_to(fiber& next);

private:
    struct handover;
    static void arrive(void* suspended_context, const handover& from, void* fake_stack);

    void (*entry_)() = nullptr;
    void* mapping_ = nullptr;
    void* context_ = nullptr;
    const void* stack_bottom_ = nullptr;
    std::size_t stack_bytes_ = 0;
};

} // namespace sprocket::detail::host
