#include "backends/context.hpp"

#include "backends/gpu/platform/capture.hpp"
#include "backends/gpu/runtime.hpp"
#include "model/error.hpp"

#include <cstdlib>
#include <string_view>
#include <tuple>

namespace sprocket::detail {

namespace {

sprocket_status status_of(hipError_t failure)
{
    switch (failure) {
    case hipErrorOutOfMemory: return SPROCKET_OUT_OF_MEMORY;
    case hipErrorNoDevice:
    case hipErrorInvalidDevice:
    case hipErrorInsufficientDriver:
    case hipErrorNoBinaryForGpu: return SPROCKET_NO_DEVICE;
    default: return SPROCKET_DEVICE_ERROR;
    }
}

bool is_checking_asked_for()
{
    const char* const setting = std::getenv("SPROCKET_CHECK");
    return setting != nullptr && std::string_view(setting) == "1";
}

device_memory allocate_from(const sprocket_allocator& allocator, const context& ctx, std::size_t bytes)
{
    // The deleter comes first, since making it can fail.
    device_memory memory(nullptr, [allocator, &ctx, bytes](void* owned) {
        allocator.release(allocator.user, owned, bytes, ctx.stream());
    });
    memory.reset(allocator.allocate(allocator.user, bytes, ctx.stream()));
    if (memory == nullptr) {
        throw error(SPROCKET_OUT_OF_MEMORY, "the allocator refused " + std::to_string(bytes) + " bytes");
    }
    require(reinterpret_cast<std::uintptr_t>(memory.get()) % alignof(word128) == 0,
            "the allocator returned memory that is not aligned to 16 bytes");
    return memory;
}

} // namespace

void check(hipError_t result, const char* doing)
{
    if (result != hipSuccess) {
        std::ignore = hipGetLastError(); // reported here, so that the vendor's primitives do not report it again
        throw error(status_of(result), std::string("could not ") + doing + ": " + platform::describe(result));
    }
}

device_memory allocate_lasting(std::size_t bytes)
{
    void* memory = nullptr;
    check(hipMalloc(&memory, bytes), "allocate device memory");
    return {memory, [](void* owned) { std::ignore = hipFree(owned); }};
}

context::context() : checking_(is_checking_asked_for())
{
    const platform::outside_capture allowed; // the overlay may first meet a handle during one
    int devices = 0;
    int device = 0;
    check(hipGetDeviceCount(&devices), "find a GPU and its driver");
    check(hipGetDevice(&device), "find a GPU and its driver");
    check(hipDeviceGetAttribute(&multiprocessors_, hipDeviceAttributeMultiprocessorCount, device), "query the GPU");
    check(platform::spare_shared_bytes(&spare_shared_bytes_, device), "query the GPU");

    void* pool = nullptr;
    const hipError_t created = platform::create_pool(&pool, device);
    pool_ = {pool, [](void* owned) { std::ignore = platform::destroy_pool(owned); }};
    check(created, "create a memory pool");

    void* mailbox = nullptr;
    check(hipHostMalloc(&mailbox, sizeof(int64_t), hipHostMallocMapped), "allocate pinned memory");
    mailbox_ = {mailbox, [](void* owned) { std::ignore = hipHostFree(owned); }};
}

bool context::is_capturing() const
{
    hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
    check(hipStreamIsCapturing(stream_of(*this), &status), "query the stream");
    return status != hipStreamCaptureStatusNone;
}

device_memory context::allocate(std::size_t bytes)
{
    if (allocator_.allocate != nullptr) {
        return allocate_from(allocator_, *this, bytes);
    }
    void* memory = nullptr;
    check(platform::allocate_from_pool(&memory, bytes, pool_.get(), stream_of(*this)), "allocate a workspace");
    return {memory, [this](void* owned) { std::ignore = hipFreeAsync(owned, stream_of(*this)); }};
}

void context::clear(void* memory, std::size_t bytes)
{
    if (bytes != 0) {
        check(hipMemsetAsync(memory, 0, bytes, stream_of(*this)), "clear device memory");
    }
}

void context::copy(void* to, const void* from, std::size_t bytes)
{
    if (bytes != 0) {
        check(hipMemcpyAsync(to, from, bytes, hipMemcpyDeviceToDevice, stream_of(*this)), "copy device memory");
    }
}

void context::read(void* to, const void* from, std::size_t bytes)
{
    check(hipMemcpyAsync(to, from, bytes, hipMemcpyDeviceToHost, stream_of(*this)), "read device memory");
    wait();
}

void context::wait()
{
    check(hipStreamSynchronize(stream_of(*this)), "finish the stream's work");
}

int64_t context::receive(const std::function<void(index_array)>& write)
{
    require(!is_capturing(), "this call waits for a count, so a graph cannot capture it", SPROCKET_NOT_SUPPORTED);
    const auto* const mailbox = static_cast<int64_t*>(mailbox_.get());
    try {
        write(index_array(mailbox));
    } catch (...) {
        // What was launched must not write while a later call, on another stream, expects its own count.
        std::ignore = hipStreamSynchronize(stream_of(*this));
        throw;
    }
    wait();
    return *mailbox;
}

} // namespace sprocket::detail
