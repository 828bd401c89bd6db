// Device memory for the clients.
#pragma once

#include <hip/hip_runtime_api.h>

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

namespace clients {

inline void check_hip(hipError_t result)
{
    if (result != hipSuccess) {
        throw std::runtime_error(std::string("the device reports: ") + hipGetErrorString(result));
    }
}

/// An array on the device. An empty one is a null pointer.
template <class T>
class device_array {
public:
    device_array() = default;

    explicit device_array(std::size_t size) : size_(size)
    {
        T* memory = nullptr;
        if (size != 0) {
            check_hip(hipMalloc(&memory, size * sizeof(T)));
        }
        memory_.reset(memory);
    }

    explicit device_array(const std::vector<T>& host) : device_array(host.size()) { upload(host); }

    T* data() const { return memory_.get(); }
    std::size_t size() const { return size_; }

    /// Complete on return, so that work on any stream may follow.
    void upload(const std::vector<T>& host) const
    {
        if (!host.empty()) {
            check_hip(hipMemcpy(data(), host.data(), host.size() * sizeof(T), hipMemcpyHostToDevice));
            check_hip(hipStreamSynchronize(nullptr));
        }
    }

    /// Does not wait for non-blocking streams.
    std::vector<T> download() const
    {
        std::vector<T> host(size_);
        if (size_ != 0) {
            check_hip(hipMemcpy(host.data(), data(), size_ * sizeof(T), hipMemcpyDeviceToHost));
        }
        return host;
    }

private:
    struct release {
        void operator()(T* memory) const { std::ignore = hipFree(memory); }
    };

    std::unique_ptr<T, release> memory_;
    std::size_t size_ = 0;
};

} // namespace clients
