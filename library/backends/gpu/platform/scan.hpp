// The vendor's device-wide scan. Its headers are slow to compile, so they stay behind this function.
//
// It keeps the vendors' protocol: with null `storage` it only sets `storage_bytes`.
#pragma once

#include <hip/hip_runtime_api.h>

#include <cstddef>
#include <cstdint>

namespace sprocket::detail::platform {

/// out[i] = first + in[0] + ... + in[i - 1]. `out` may be `in`. Sum is std::int32_t or std::int64_t.
template <class Sum>
hipError_t exclusive_sum(void* storage, std::size_t& storage_bytes, const Sum* in, Sum* out, Sum first,
                         std::int64_t count, hipStream_t stream);

} // namespace sprocket::detail::platform
