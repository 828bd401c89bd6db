#include "backends/gpu/memory_pool.hpp"

#include "backends/gpu/platform/capture.hpp"
#include "backends/gpu/runtime.hpp"

#include <map>
#include <mutex>

namespace sprocket::detail {

namespace {

/// Beside the work in so much memory, recording an event costs nothing.
constexpr std::size_t large_bytes = 16 << 20;

class driver_pools {
public:
    /// Never destroyed, since programs destroy contexts from their own exit handlers.
    static driver_pools& get()
    {
        static auto* const only = new driver_pools;
        return *only;
    }

    /// Null if the driver cannot make the device's pool now.
    void* join(int device)
    {
        const std::lock_guard lock(mutex_);
        shared& each = by_device_[device];
        if (each.pool == nullptr && !tolerate(platform::create_pool(&each.pool, device))) {
            return nullptr;
        }
        ++each.users;
        return each.pool;
    }

    /// A pool that cannot be destroyed now, as during a capture, is left empty for the next context.
    void leave(int device) noexcept
    {
        const std::lock_guard lock(mutex_);
        shared& each = by_device_.find(device)->second;
        tolerate(platform::trim_pool(each.pool));
        if (--each.users == 0 && tolerate(platform::destroy_pool(each.pool))) {
            each.pool = nullptr;
        }
    }

private:
    struct shared {
        void* pool = nullptr;
        int users = 0;
    };

    std::mutex mutex_;
    std::map<int, shared> by_device_;
};

} // namespace

memory_pool::memory_pool(const context& ctx) : ctx_(ctx), driver_has_pools_(platform::has_pools(ctx.device())) {}

memory_pool::~memory_pool()
{
    if (driver_pool_ != nullptr) {
        last_large_free_.finish(); // the driver gives back only what the host has seen to be free
        driver_pools::get().leave(ctx_.device());
    }
}

device_memory memory_pool::allocate(std::size_t bytes)
{
    const platform::outside_capture allowed; // another stream may be under capture
    if (driver_has_pools_ && driver_pool_ == nullptr) {
        if (ctx_.is_capturing()) {
            return allocate_in_driver(bytes); // the graph owns this memory, so it takes no pool
        }
        driver_pool_ = driver_pools::get().join(ctx_.device());
    }
    return driver_pool_ != nullptr ? allocate_in_driver(bytes) : lend_block(bytes);
}

device_memory memory_pool::allocate_in_driver(std::size_t bytes)
{
    void* memory = nullptr;
    check(driver_pool_ != nullptr ? platform::allocate_from_pool(&memory, bytes, driver_pool_, stream_of(ctx_))
                                  : hipMallocAsync(&memory, bytes, stream_of(ctx_)),
          "allocate a workspace");
    return {memory, [this, bytes](void* owned) {
                const platform::outside_capture allowed;
                const device_scope current(ctx_);
                tolerate(hipFreeAsync(owned, stream_of(ctx_)));
                if (bytes >= large_bytes) {
                    last_large_free_.mark(ctx_);
                }
            }};
}

device_memory memory_pool::lend_block(std::size_t bytes)
{
    if (ctx_.is_capturing()) {
        // The graph may be replayed at any time, so its block is never lent again.
        return {new_block(bytes).memory.get(), [](void* /*kept*/) {}};
    }
    block* best = nullptr;
    for (block& each : blocks_) {
        if (each.idle && each.bytes >= bytes && (best == nullptr || each.bytes < best->bytes)) {
            best = &each;
        }
    }
    if (best == nullptr) {
        // Freeing waits for the device, but only when the need has grown.
        blocks_.remove_if([](const block& outgrown) { return outgrown.idle; });
        best = &new_block(bytes);
        best->idle = true;
    }
    const call_order::scope after_its_last_use(best->uses, ctx_);
    best->idle = false;
    return {best->memory.get(), [this, best](void* /*memory*/) { best->idle = best->uses.mark(ctx_); }};
}

memory_pool::block& memory_pool::new_block(std::size_t bytes)
{
    return blocks_.emplace_back(block{allocate_lasting(bytes), bytes, false, {}});
}

} // namespace sprocket::detail
