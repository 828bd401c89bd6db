#include "backends/call_order.hpp"

#include "backends/gpu/runtime.hpp"

#include <exception>

namespace sprocket::detail {

namespace {

hipEvent_t event_in(const device_memory& owner)
{
    return static_cast<hipEvent_t>(owner.get());
}

device_memory make_event()
{
    hipEvent_t event = nullptr;
    check(hipEventCreateWithFlags(&event, hipEventDisableTiming), "create an event");
    return {event, [](void* owned) { tolerate(hipEventDestroy(static_cast<hipEvent_t>(owned))); }};
}

} // namespace

call_order::scope::scope(call_order& owner, const context& ctx)
    : current_(ctx), owner_(ctx.is_cpu() || ctx.is_capturing() ? nullptr : &owner)
{
    if (owner_ == nullptr) {
        return;
    }
    if (owner.event_ == nullptr) {
        owner.event_ = make_event();
    } else if (ctx.stream() != nullptr || owner.stream_ != nullptr) {
        // Only the null stream is known by its address. Any other may be a new one in the place of one destroyed.
        check(hipStreamWaitEvent(stream_of(ctx), event_in(owner.event_), 0), "order the new stream after the old");
    }
    owner.stream_ = ctx.stream();
}

call_order::scope::~scope()
{
    // This fails only with a broken stream, which the next wait reports.
    if (owner_ != nullptr) {
        tolerate(hipEventRecord(event_in(owner_->event_), static_cast<hipStream_t>(owner_->stream_)));
    }
}

void call_order::follow(const context& ctx) const noexcept
{
    if (event_ != nullptr) {
        const device_scope current(ctx);
        tolerate(hipStreamWaitEvent(stream_of(ctx), event_in(event_), 0));
    }
}

bool call_order::mark(const context& ctx) noexcept
{
    try {
        if (ctx.is_capturing()) {
            return false;
        }
        const device_scope current(ctx);
        if (event_ == nullptr) {
            event_ = make_event();
        }
        stream_ = ctx.stream();
        return tolerate(hipEventRecord(event_in(event_), stream_of(ctx)));
    } catch (const std::exception&) {
        return false;
    }
}

void call_order::finish() const noexcept
{
    if (event_ != nullptr) {
        tolerate(hipEventSynchronize(event_in(event_)));
    }
}

} // namespace sprocket::detail
