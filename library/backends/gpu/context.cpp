#include "backends/context.hpp"

#include "backends/backend.hpp"
#include "backends/gpu/memory_pool.hpp"
#include "backends/gpu/platform/capture.hpp"
#include "backends/gpu/platform/stand_in.hpp"
#include "backends/gpu/runtime.hpp"
#include "backends/host_memory.hpp"
#include "model/error.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <new>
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

int count_devices()
{
    int devices = 0;
    check(hipGetDeviceCount(&devices), "find a GPU and its driver");
    return devices;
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
        const device_scope current(ctx);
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

bool tolerate(hipError_t result) noexcept
{
    if (result != hipSuccess) {
        std::ignore = hipGetLastError();
    }
    return result == hipSuccess;
}

void check(hipError_t result, const char* doing)
{
    if (!tolerate(result)) {
        throw error(status_of(result), std::string("could not ") + doing + ": " + platform::describe(result));
    }
}

device_memory allocate_lasting(std::size_t bytes)
{
    void* memory = nullptr;
    check(hipMalloc(&memory, bytes), "allocate device memory");
    return {memory, [](void* owned) {
                const platform::outside_capture allowed;
                tolerate(hipFree(owned));
            }};
}

const char* build_name()
{
    return platform::backend_name();
}

int current_device()
{
    int device = 0;
    count_devices();
    check(hipGetDevice(&device), "find a GPU and its driver");
    return device;
}

device_scope::device_scope(const context& ctx) noexcept
{
    // The context was made on its device, so these fail only with a broken runtime, which the next call reports.
    int current = 0;
    if (!ctx.is_cpu() && tolerate(hipGetDevice(&current)) && current != ctx.device() &&
        tolerate(hipSetDevice(ctx.device()))) {
        previous_ = current;
    }
}

device_scope::~device_scope()
{
    if (previous_ != unchanged) {
        tolerate(hipSetDevice(previous_));
    }
}

context::context(int device)
    : device_(device), runs_kernels_(platform::runs_kernels()), checking_(is_checking_asked_for())
{
    const platform::outside_capture allowed; // the overlay may first meet a handle during one
    const std::string gpu = "GPU " + std::to_string(device);
    if (const int devices = count_devices(); device < 0 || device >= devices) {
        throw error(SPROCKET_NO_DEVICE, "there is no " + gpu + ": the runtime sees " + std::to_string(devices));
    }
    const device_scope current(*this);
    if (current_device() != device) {
        throw error(SPROCKET_NO_DEVICE, "could not make " + gpu + " the current device");
    }
    check(platform::load_code(), ("load Sprocket's kernels on " + gpu).c_str());
    check(hipDeviceGetAttribute(&multiprocessors_, hipDeviceAttributeMultiprocessorCount, device), "query the GPU");
    check(platform::spare_shared_bytes(&spare_shared_bytes_, device), "query the GPU");
    pool_ = std::make_unique<memory_pool>(*this);

    void* pinned = nullptr;
    check(hipHostMalloc(&pinned, sizeof(mailbox), hipHostMallocMapped), "allocate pinned memory");
    mailbox_ = {new (pinned) mailbox{}, [](void* owned) { tolerate(hipHostFree(owned)); }};
}

context::context(on_cpu wanted)
    : device_(no_device), threads_(wanted.threads), checking_(is_checking_asked_for()),
      mailbox_(new mailbox{}, [](void* owned) { delete static_cast<mailbox*>(owned); })
{
}

context::~context()
{
    if (is_cpu()) {
        return;
    }
    const platform::outside_capture allowed;
    const device_scope current(*this);
    mailbox_.reset();
    pool_.reset();
}

bool context::is_capturing() const
{
    if (is_cpu()) {
        return false;
    }
    const device_scope current(*this);
    hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
    check(hipStreamIsCapturing(stream_of(*this), &status), "query the stream");
    return status != hipStreamCaptureStatusNone;
}

device_memory context::allocate(std::size_t bytes)
{
    const device_scope current(*this);
    if (allocator_.allocate != nullptr) {
        return allocate_from(allocator_, *this, bytes);
    }
    if (!is_cpu()) {
        return pool_->allocate(bytes);
    }
    device_memory memory(allocate_on_host(bytes), std::free);
    if (memory == nullptr) {
        throw error(SPROCKET_OUT_OF_MEMORY, "could not allocate " + std::to_string(bytes) + " bytes of memory");
    }
    return memory;
}

void context::enqueue(std::function<void()> work)
{
    if (is_cpu()) {
        return work();
    }
    const device_scope current(*this);
    check(platform::enqueue_host_work(stream_of(*this), std::move(work)), "start work");
}

void context::clear(void* memory, std::size_t bytes)
{
    if (bytes != 0 && is_cpu()) {
        std::memset(memory, 0, bytes);
    } else if (bytes != 0) {
        const device_scope current(*this);
        check(hipMemsetAsync(memory, 0, bytes, stream_of(*this)), "clear device memory");
    }
}

void context::copy(void* to, const void* from, std::size_t bytes)
{
    if (bytes != 0 && is_cpu()) {
        std::memcpy(to, from, bytes);
    } else if (bytes != 0) {
        const device_scope current(*this);
        check(hipMemcpyAsync(to, from, bytes, hipMemcpyDeviceToDevice, stream_of(*this)), "copy device memory");
    }
}

void context::read(void* to, const void* from, std::size_t bytes)
{
    if (is_cpu()) {
        copy(to, from, bytes);
    } else {
        const device_scope current(*this);
        check(hipMemcpyAsync(to, from, bytes, hipMemcpyDeviceToHost, stream_of(*this)), "read device memory");
    }
    wait();
}

void context::wait()
{
    if (!is_cpu()) {
        const device_scope current(*this);
        check(hipStreamSynchronize(stream_of(*this)), "finish the stream's work");
    }
    report_defect();
}

void context::report_defect()
{
    // In one step, since work on an earlier stream may still set the flag.
    const int32_t flag = __atomic_exchange_n(defect_flag(), SPROCKET_NO_DEFECT, __ATOMIC_RELAXED);
    require(flag != unseen_overflow,
            "an earlier sprocket_convert on the context, which was given no outcome, had too little room in its target",
            SPROCKET_OVERFLOW);
    require(flag == SPROCKET_NO_DEFECT,
            "this or an earlier call on the context met an offset or index outside its matrix, so that call's result "
            "means nothing; sprocket_validate() finds the place",
            SPROCKET_INVALID_MATRIX);
}

int64_t context::receive(const std::function<void(index_array)>& write)
{
    int64_t count = 0;
    receive(&count, 1, [&](int64_t* word) { write(index_array(word)); });
    return count;
}

void context::start_mail(int words, const std::function<void(int64_t*)>& write)
{
    require(words <= most_received_words, "the mailbox is too small", SPROCKET_INTERNAL_ERROR);
    const device_scope current(*this);
    require(!is_capturing(), "this call waits for a count, so a graph cannot capture it", SPROCKET_NOT_SUPPORTED);
    try {
        write(mail().words);
    } catch (...) {
        // What was launched must not write while a later call, on another stream, expects its own count.
        if (!is_cpu()) {
            tolerate(hipStreamSynchronize(stream_of(*this)));
        }
        throw;
    }
}

void context::receive(int64_t* to, int words, const std::function<void(int64_t*)>& write)
{
    start_mail(words, write);
    wait();
    std::copy_n(mail().words, words, to);
}

void context::receive_early(int64_t* to, int words, const std::function<void(int64_t*)>& write)
{
    constexpr int64_t unwritten = INT64_MIN;
    start_mail(words, [&](int64_t* box) {
        std::fill_n(box, words, unwritten);
        write(box);
    });
    // Longer work is left to the runtime, which also reports its failures.
    const auto give_up = std::chrono::steady_clock::now() + std::chrono::microseconds(500);
    int arrived = 0;
    while (arrived < words && std::chrono::steady_clock::now() < give_up) {
        while (arrived < words && __atomic_load_n(&mail().words[arrived], __ATOMIC_ACQUIRE) != unwritten) {
            ++arrived;
        }
    }
    arrived == words ? report_defect() : wait();
    std::copy_n(mail().words, words, to);
}

} // namespace sprocket::detail
