// An exclusive sum that asks for storage and spoils it, as the vendors' scans do.
#pragma once

#include "backends/gpu/platform/host/executor.hpp"
#include "backends/gpu/platform/host/stream.hpp"

#include <cstring>
#include <utility>

namespace sprocket::detail::platform {

template <class Sum>
hipError_t vendor_scan(void* storage, std::size_t& storage_bytes, const Sum* in, Sum* out, Sum first,
                       std::int64_t count, hipStream_t stream)
{
    const auto needed = static_cast<std::size_t>(count / 128 + 256);
    if (storage == nullptr) {
        storage_bytes = needed;
        return hipSuccess;
    }
    if (storage_bytes < needed) {
        return hipErrorInvalidValue;
    }
    return host::submit(stream, [=] {
        std::memset(storage, host::garbage, needed);
        Sum sum = first;
        for (std::int64_t i = 0; i < count; ++i) {
            // The last item is in no sum, and may be garbage.
            out[i] = std::exchange(sum, i + 1 < count ? sum + in[i] : sum);
        }
        return hipSuccess;
    });
}

} // namespace sprocket::detail::platform
