// Large arrays on both sides of the bus, and quick copies between them.
#pragma once

#include "common/device.hpp"

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>

namespace bench {

/// Makes the process keep the host memory that it frees, since faulting pages in again costs more than filling them.
void retain_host_memory();

/// To be released with std::free.
void* allocate_host(std::size_t bytes);

/// Starts uninitialised, so that all cores touch its pages first.
template <class T>
class host_array {
public:
    host_array() = default;
    explicit host_array(std::int64_t size) : items_(static_cast<T*>(allocate_host(size * sizeof(T)))), size_(size) {}

    T* data() const { return items_.get(); }
    T& operator[](std::int64_t index) const { return data()[index]; }
    std::int64_t size() const { return size_; }
    std::size_t bytes() const { return size_ * sizeof(T); }

private:
    struct release {
        void operator()(T* items) const { std::free(items); }
    };

    std::unique_ptr<T, release> items_;
    std::int64_t size_ = 0;
};

/// Becomes whatever pointer a parameter asks for, so that one call serves every value type.
struct untyped_pointer {
    void* address = nullptr;

    template <class T>
    operator T*() const
    {
        return static_cast<T*>(address);
    }
};

class device_buffer {
public:
    device_buffer() = default;
    explicit device_buffer(std::size_t bytes) : memory_(bytes) {}

    template <class T>
    explicit device_buffer(const host_array<T>& host) : memory_(host.bytes())
    {
        copy_from_host(host.data());
    }

    untyped_pointer get() const { return {memory_.data()}; }
    std::size_t bytes() const { return memory_.size(); }

    template <class T>
    host_array<T> download() const
    {
        host_array<T> host(static_cast<std::int64_t>(bytes() / sizeof(T)));
        copy_to_host(host.data());
        return host;
    }

    /// `other` has the same size.
    void copy_from(const device_buffer& other) const;

    /// Sets every bit: no index is -1, and no value is NaN.
    void poison() const;

    bool equals(const void* host) const;

private:
    void copy_from_host(const void* host) const;
    void copy_to_host(void* host) const;

    clients::device_array<std::byte> memory_;
};

} // namespace bench
