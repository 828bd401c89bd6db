// Where work goes: a device, a stream, a pool of device memory, and a way for counts and defects to reach the host.
#pragma once

#include "model/arrays.hpp"

#include <cstddef>
#include <functional>
#include <memory>

namespace sprocket::detail {

class memory_pool;

/// Device memory that frees itself.
using device_memory = std::unique_ptr<void, std::function<void(void*)>>;

/// Memory of the current device that no stream or context owns, for objects that outlive a call.
SPROCKET_PRIVATE device_memory allocate_lasting(std::size_t bytes);

/// The number of this thread's current device.
SPROCKET_PRIVATE int current_device();

struct on_cpu {
    int threads = 0; ///< zero for the default
};

/// Its functions, and launches on it, work whichever device is current. Sizing the vendor's scan and allocate_lasting
/// do not, so an entry point opens a device_scope.
class SPROCKET_PRIVATE context {
public:
    static constexpr int most_received_words = 2000;
    /// What a kernel stores in the defect flag for an overflow that its caller has no other way to hear of.
    static constexpr int32_t unseen_overflow = -1;

    /// Throws SPROCKET_NO_DEVICE unless the device exists and the library has code for it.
    explicit context(int device);
    context() : context(current_device()) {}
    /// Works on the caller's own memory, at once, and never calls the GPU's runtime.
    explicit context(on_cpu wanted);
    context(const context&) = delete;
    context& operator=(const context&) = delete;
    ~context();

    int device() const { return device_; }
    bool is_cpu() const { return device_ == no_device; }
    /// False on the CPU, and on the stand-in device of the `host` build.
    bool runs_kernels() const { return runs_kernels_; }
    int threads() const { return threads_; }
    void* stream() const { return stream_; }
    void set_stream(void* stream) { stream_ = stream; }
    int multiprocessors() const { return multiprocessors_; }
    /// The most shared memory that a block can take, and leave the first-level cache enough for its loads in flight.
    std::size_t spare_shared_bytes() const { return static_cast<std::size_t>(spare_shared_bytes_); }
    bool is_capturing() const;
    /// Whether SPROCKET_CHECK asks for index arrays to be validated, and the stream can be waited for.
    bool checks_input() const { return checking_ && !is_capturing(); }

    /// One without functions stands for the pool.
    void set_allocator(const sprocket_allocator& allocator) { allocator_ = allocator; }
    /// Scratch from the pool or the allocator, taken and given back in stream order.
    device_memory allocate(std::size_t bytes);

    /// Runs work for the CPU in stream order. For a context that runs no kernels.
    void enqueue(std::function<void()> work);
    void clear(void* memory, std::size_t bytes);
    /// From device memory to device memory.
    void copy(void* to, const void* from, std::size_t bytes);
    /// From device memory to host memory. Waits.
    void read(void* to, const void* from, std::size_t bytes);
    /// Throws if the finished work has set the defect flag, which it clears.
    void wait();

    /// Waits for the count that the work of `write` leaves in one element of pinned host memory, which spares it the
    /// cost of a copy. Refused under capture.
    int64_t receive(const std::function<void(index_array)>& write);
    /// The same for several words, which hold anything until the work writes them.
    void receive(int64_t* to, int words, const std::function<void(int64_t*)>& write);

    /// The same for work that writes each word once, and never INT64_MIN. It returns as soon as they are all there,
    /// which is a few microseconds before the stream would say that the work has ended.
    void receive_early(int64_t* to, int words, const std::function<void(int64_t*)>& write);

    /// A kernel that meets a bad offset or index stores a sprocket_defect here, for the next wait to report.
    int32_t* defect_flag() { return &mail().defect; }

private:
    static constexpr int no_device = -1;

    /// Pinned host memory that kernels can write.
    struct mailbox {
        int64_t words[most_received_words];
        int32_t defect;
    };

    void start_mail(int words, const std::function<void(int64_t*)>& write);
    void report_defect();
    mailbox& mail() { return *static_cast<mailbox*>(mailbox_.get()); }

    int device_;
    int threads_ = 0;
    void* stream_ = nullptr;
    int multiprocessors_ = 0;
    int spare_shared_bytes_ = 0;
    bool runs_kernels_ = false;
    bool checking_ = false;
    sprocket_allocator allocator_ = {};
    device_memory mailbox_;
    std::unique_ptr<memory_pool> pool_;
};

/// While one lives, the context's device is this thread's current one. If it already is, this costs one query.
class SPROCKET_PRIVATE device_scope {
public:
    explicit device_scope(const context& ctx) noexcept;
    device_scope(const device_scope&) = delete;
    device_scope& operator=(const device_scope&) = delete;
    ~device_scope();

private:
    static constexpr int unchanged = -1;

    int previous_ = unchanged;
};

} // namespace sprocket::detail
