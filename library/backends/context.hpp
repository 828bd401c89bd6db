// Where work goes: a stream, a pool of device memory, and a way for counts to reach the host.
#pragma once

#include "model/arrays.hpp"

#include <cstddef>
#include <functional>
#include <memory>

namespace sprocket::detail {

/// Device memory that frees itself.
using device_memory = std::unique_ptr<void, std::function<void(void*)>>;

/// Memory that no stream or context owns, for objects that outlive a call.
SPROCKET_PRIVATE device_memory allocate_lasting(std::size_t bytes);

class SPROCKET_PRIVATE context {
public:
    context();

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

    void clear(void* memory, std::size_t bytes);
    /// From device memory to device memory.
    void copy(void* to, const void* from, std::size_t bytes);
    /// From device memory to host memory. Waits.
    void read(void* to, const void* from, std::size_t bytes);
    void wait();

    /// Waits for the count that the work of `write` leaves in one element of pinned host memory, which spares it the
    /// cost of a copy. Refused under capture.
    int64_t receive(const std::function<void(index_array)>& write);

private:
    void* stream_ = nullptr;
    int multiprocessors_ = 0;
    int spare_shared_bytes_ = 0;
    bool checking_ = false;
    sprocket_allocator allocator_ = {};
    device_memory pool_;
    device_memory mailbox_;
};

} // namespace sprocket::detail
