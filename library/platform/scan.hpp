// The vendor's device-wide scans. Their headers are slow to compile, so they stay behind these functions.
//
// Each keeps the vendors' protocol: with null `storage` it only sets `storage_bytes`.
#pragma once

#include "platform/attributes.hpp"

#include <hip/hip_runtime_api.h>

#include <cstddef>
#include <cstdint>

namespace sprocket::detail::platform {

/// As many bits as one memory sector holds.
struct alignas(32) bit_group {
    static constexpr int bits = 256;
    std::uint64_t words[bits / 64];
};

struct count_bits {
    SPROCKET_HOST_DEVICE std::int64_t operator()(const bit_group& group) const
    {
        int count = 0;
        for (const std::uint64_t word : group.words) {
            count += __builtin_popcountll(word);
        }
        return count;
    }
};

/// out[i] = first + in[0] + ... + in[i - 1]. `out` may be `in`. Sum is std::int32_t or std::int64_t.
template <class Sum>
hipError_t exclusive_sum(void* storage, std::size_t& storage_bytes, const Sum* in, Sum* out, Sum first,
                         std::int64_t count, hipStream_t stream);

/// out[i] = the number of set bits in the groups before group i.
hipError_t exclusive_bit_count(void* storage, std::size_t& storage_bytes, const bit_group* in, std::int64_t* out,
                               std::int64_t count, hipStream_t stream);

} // namespace sprocket::detail::platform
