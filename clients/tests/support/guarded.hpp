// Device memory that notices stray and missing writes.
#pragma once

#include "common/device.hpp"
#include "tests/support/image.hpp"

namespace clients::tests {

/// The one non-blocking stream of a test program. Reading an array back waits for it and for the null stream only.
hipStream_t test_stream();

/// Whether kernels run on a GPU, where millions of entries are quick.
bool has_gpu();

/// An array between guard bytes. A changed guard fails the running test, on download or on destruction.
class guarded {
public:
    /// All garbage, as a workspace arrives.
    explicit guarded(std::size_t bytes = 0);
    /// `misaligned` starts the array one element past an aligned address, like a slice of a larger one.
    explicit guarded(const image& content, bool misaligned = false);
    guarded(guarded&&) = default;
    guarded& operator=(guarded&&) = delete;
    ~guarded();

    /// Null if empty.
    void* data() const;

    /// Stands for a device pointer of whatever type a call wants.
    template <class T>
    operator T*() const
    {
        return static_cast<T*>(data());
    }

    image download() const;
    testing::AssertionResult holds(const image& expected) const { return same_bits(download(), expected); }
    /// Whether it holds nothing but garbage.
    testing::AssertionResult is_blank() const;

private:
    guarded(sprocket_value_type type, std::size_t bytes, std::size_t front_bytes, const unsigned char* content);

    void check_guards() const;

    sprocket_value_type type_;
    std::size_t bytes_;
    std::size_t front_bytes_;
    device_array<unsigned char> memory_;
};

} // namespace clients::tests
