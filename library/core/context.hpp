// Where work goes: a stream, a pool of device memory, and a way for counts to reach the host.
#pragma once

#include "core/arrays.hpp"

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
    bool is_capturing() const;

    /// Scratch from the pool, taken and given back in stream order.
    device_memory allocate(std::size_t bytes);

    void clear(void* memory, std::size_t bytes);
    /// From device memory to device memory.
    void copy(void* to, const void* from, std::size_t bytes);
    /// From device memory to host memory. Waits.
    void read(void* to, const void* from, std::size_t bytes);
    void wait();

    /// One element of pinned host memory that kernels can write, which spares a count the cost of a copy.
    index_array mailbox() const { return index_array(static_cast<int64_t*>(mailbox_.get())); }
    /// Waits, and returns what was written to the mailbox.
    int64_t collect();

private:
    void* stream_ = nullptr;
    int multiprocessors_ = 0;
    device_memory pool_;
    device_memory mailbox_;
};

} // namespace sprocket::detail
