// Keep rules that look at one value at a time.
//
// A value's magnitude is held as a *key*: an unsigned integer that orders as the magnitudes do, with NaN above
// infinity. Every such rule is then a range of keys, and one kernel serves all types of one size.
#pragma once

#include "model/arrays.hpp"

namespace sprocket::detail {

struct key_range {
    uint64_t least = 1;
    uint64_t greatest = UINT64_MAX; ///< only floating-point types may stop short of their largest key
    /// If not null, a real number or a key in device memory that magnitudes must also exceed.
    const void* device_threshold = nullptr;

    /// Whether this is the default rule, which drops zeros of either sign and keeps NaN.
    SPROCKET_HOST_DEVICE bool is_nonzero() const
    {
        return least == 1 && greatest == UINT64_MAX && device_threshold == nullptr;
    }
};

/// Keeps magnitudes greater than `threshold`, and than `*device_threshold` if given. NaN goes.
SPROCKET_PRIVATE key_range keys_above(value_type type, double threshold, const void* device_threshold = nullptr);

/// How many bits the keys of `type` use.
int key_bits(value_type type);

} // namespace sprocket::detail
