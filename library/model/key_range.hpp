// Keep rules that look at one value at a time.
//
// A value's magnitude is held as a *key*: an unsigned integer that orders as the magnitudes do, with NaN above
// infinity. Every such rule is then a range of keys, and one kernel serves all types of one size.
#pragma once

#include "model/arrays.hpp"

namespace sprocket::detail {

struct key_range {
    uint64_t least = 1;
    uint64_t greatest = UINT64_MAX; ///< signed integers may not stop short of their largest key
    /// If not null, a real number or a key in device memory that magnitudes must also exceed.
    const void* device_threshold = nullptr;

    static key_range all() { return {0, UINT64_MAX}; }
    static key_range none() { return {1, 0}; }

    /// Whether this is the default rule, which drops zeros of either sign and keeps NaN.
    SPROCKET_HOST_DEVICE bool is_nonzero() const
    {
        return least == 1 && greatest == UINT64_MAX && device_threshold == nullptr;
    }
};

/// A window of keys from `least`, cut into bins of 2^shift.
struct key_digits {
    static constexpr int most_bits = 12;
    static constexpr int most_bins = 1 << most_bits;

    uint64_t least = 0;
    int shift = 0;
    int bins = 0;

    SPROCKET_HOST_DEVICE uint64_t greatest() const { return least + (static_cast<uint64_t>(bins) << shift) - 1; }
};

/// Keeps magnitudes greater than `threshold`, and than `*device_threshold` if given. NaN goes.
SPROCKET_PRIVATE key_range keys_above(value_type type, double threshold, const void* device_threshold = nullptr);

/// The largest key of `type` that is not NaN's.
uint64_t greatest_number_key(value_type type);

/// How many bits the keys of `type` use.
int key_bits(value_type type);

} // namespace sprocket::detail
