// Telling which keys of a small group are its largest, in one lane's registers.
#pragma once

#include "backends/gpu/platform/kernel.hpp"
#include "backends/gpu/select/network.hpp"
#include "model/magnitude.hpp"

namespace sprocket::detail {

/// A bit for each key of a group: whether it is above the least that stays, and whether it equals that.
struct compared_keys {
    uint32_t above;
    uint32_t tied;
};

template <int Width>
SPROCKET_DEVICE compared_keys compare_with_rank(const uint32_t (&keys)[Width], int rank)
{
    const uint32_t least = key_of_rank(keys, rank);
    return {bits_where([&](uint32_t key) { return key > least; }, keys),
            bits_where([&](uint32_t key) { return key == least; }, keys)};
}

/// The same in half the instructions. The first keys of the group are the low halves, and the others the high.
template <int Width>
SPROCKET_DEVICE compared_keys compare_with_rank(const halves (&keys)[Width], int rank)
{
    halves sorted[Width];
    SPROCKET_UNROLL
    for (int k = 0; k < Width; ++k) {
        sorted[k] = keys[k];
    }
    sort_keys(sorted);
    uint32_t low[Width];
    uint32_t high[Width];
    SPROCKET_UNROLL
    for (int k = 0; k < Width; ++k) {
        low[k] = sorted[k].low();
        high[k] = sorted[k].high();
    }
    const uint32_t cut = key_of_rank(low, high, rank);
    const halves least = halves::of(cut, cut);
    halves above{};
    halves below{};
    SPROCKET_UNROLL
    for (int k = Width - 1; k >= 0; --k) {
        const uint32_t larger = greater(keys[k], least).bits;
        above.bits = 2 * above.bits + lesser(halves{larger - least.bits}, halves::of(1, 1)).bits;
        below.bits = 2 * below.bits + lesser(halves{larger - keys[k].bits}, halves::of(1, 1)).bits;
    }
    const auto joined = [](halves bits) { return bits.low() | bits.high() << Width; };
    return {joined(above), ~joined({above.bits | below.bits})};
}

/// The same by the high words, which mostly decide it, and then by the low words of those that tie.
template <int Width>
SPROCKET_DEVICE compared_keys compare_with_rank(const uint64_t (&keys)[Width], int rank)
{
    uint32_t words[Width];
    SPROCKET_UNROLL
    for (int k = 0; k < Width; ++k) {
        words[k] = static_cast<uint32_t>(keys[k] >> 32);
    }
    compared_keys found{0, UINT32_MAX};
    SPROCKET_KEEP_ROLLED
    for (bool is_last = false;; is_last = true) {
        if (is_last) {
            SPROCKET_UNROLL
            for (int k = 0; k < Width; ++k) {
                words[k] = (found.tied >> k & 1) != 0 ? static_cast<uint32_t>(keys[k]) : 0;
            }
        }
        uint32_t any = 0;
        SPROCKET_UNROLL
        for (const uint32_t word : words) {
            any |= word;
        }
        if (any != 0) {
            const compared_keys next = compare_with_rank(words, rank - popcount(found.above));
            found = {found.above | next.above, found.tied & next.tied};
        }
        if (is_last || popcount(found.above | found.tied) == rank + 1) {
            return found;
        }
    }
}

/// Up to so many keys, comparing every pair costs less than a network and its ties.
constexpr int widest_by_pairs = 4;

/// A bit for each key that fewer than `count` others beat. The earlier of equals wins.
template <class Key, int Width>
SPROCKET_DEVICE uint32_t largest_by_pairs(const Key (&keys)[Width], int count)
{
    int losses[Width] = {};
    SPROCKET_UNROLL
    for (int later = 1; later < Width; ++later) {
        SPROCKET_UNROLL
        for (int earlier = 0; earlier < later; ++earlier) {
            const int upset = keys[later] > keys[earlier] ? 1 : 0;
            losses[earlier] += upset;
            losses[later] += 1 - upset;
        }
    }
    return bits_where([&](int lost) { return lost < count; }, losses);
}

} // namespace sprocket::detail
