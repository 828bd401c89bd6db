#include "backends/pinned.hpp"

#include "backends/gpu/runtime.hpp"

namespace sprocket::detail {

device_memory allocate_pinned(std::size_t bytes)
{
    void* memory = nullptr;
    check(hipHostMalloc(&memory, greater<std::size_t>(bytes, 1), hipHostMallocDefault), "allocate pinned memory");
    return {memory, [](void* owned) { tolerate(hipHostFree(owned)); }};
}

void upload(context& ctx, void* to, const void* from, std::size_t bytes)
{
    if (ctx.is_cpu()) {
        ctx.copy(to, from, bytes);
    } else if (bytes != 0) {
        check(hipMemcpyAsync(to, from, bytes, hipMemcpyHostToDevice, stream_of(ctx)), "write device memory");
        ctx.wait();
    }
}

} // namespace sprocket::detail
