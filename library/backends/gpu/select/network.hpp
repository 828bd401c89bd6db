// Finding the key of a given rank among a few in registers, by a fixed network of comparisons.
#pragma once

#include "backends/gpu/platform/halves.hpp"

namespace sprocket::detail {

/// One step of Batcher's odd-even merge sort, and those that follow it. The largest key comes first.
template <int Run = 1, int Distance = 1, class Key, int Width>
SPROCKET_DEVICE void sort_keys(Key (&keys)[Width])
{
    if constexpr (Run < Width) {
        SPROCKET_UNROLL
        for (int i = 0; i + Distance < Width; ++i) {
            if (((i & Distance) == 0) == (Distance == Run) && i / (2 * Run) == (i + Distance) / (2 * Run)) {
                const Key larger = greater(keys[i], keys[i + Distance]);
                keys[i + Distance] = lesser(keys[i], keys[i + Distance]);
                keys[i] = larger;
            }
        }
        sort_keys<Distance == 1 ? 2 * Run : Run, Distance == 1 ? 2 * Run : Distance / 2>(keys);
    }
}

/// Of keys that fall and then rise. It is a bitonic merge that follows only the half in which the rank lies.
template <class Key, int Width>
SPROCKET_DEVICE Key bitonic_key_of_rank(const Key (&keys)[Width], int rank)
{
    if constexpr (Width == 1) {
        return keys[0];
    } else {
        constexpr int half = Width / 2;
        Key chosen[half];
        SPROCKET_UNROLL
        for (int k = 0; k < half; ++k) {
            chosen[k] = (rank & half) == 0 ? greater(keys[k], keys[k + half]) : lesser(keys[k], keys[k + half]);
        }
        return bitonic_key_of_rank(chosen, rank);
    }
}

/// The key that would have `rank` others before it, if two sorted lists were merged.
template <class Key, int Width>
SPROCKET_DEVICE Key key_of_rank(const Key (&a)[Width], const Key (&b)[Width], int rank)
{
    constexpr int padded = 2 << bits_for(Width);
    Key both[padded] = {};
    SPROCKET_UNROLL
    for (int k = 0; k < Width; ++k) {
        both[k] = a[k];
        both[padded - 1 - k] = b[k];
    }
    return bitonic_key_of_rank(both, rank);
}

/// The same for keys in any order.
template <class Key, int Width>
SPROCKET_DEVICE Key key_of_rank(const Key (&keys)[Width], int rank)
{
    Key a[Width / 2];
    Key b[Width / 2];
    SPROCKET_UNROLL
    for (int k = 0; k < Width / 2; ++k) {
        a[k] = keys[k];
        b[k] = keys[k + Width / 2];
    }
    sort_keys(a);
    sort_keys(b);
    return key_of_rank(a, b, rank);
}

/// `bits` without the lowest `count` of those that are set.
SPROCKET_DEVICE uint32_t without_first(uint32_t bits, int count)
{
    for (; count > 0 && bits != 0; --count) {
        bits &= bits - 1;
    }
    return bits;
}

} // namespace sprocket::detail
