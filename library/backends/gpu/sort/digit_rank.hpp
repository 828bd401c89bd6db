// The step that the radix sorts are made of: a stable sort of one tile by a digit of up to 8 bits.
#pragma once

#include "backends/gpu/primitives/block.hpp"

namespace sprocket::detail {

struct digit {
    int shift;
    int bits;

    SPROCKET_HOST_DEVICE int values() const { return 1 << bits; }

    template <class Index>
    SPROCKET_DEVICE int of(Index key) const
    {
        return static_cast<int>(key >> shift) & (values() - 1);
    }
};

/// A key's bits, spread evenly over digits: narrower digits make longer runs of output.
struct digit_sequence {
    int bits;
    int count;

    SPROCKET_HOST_DEVICE static digit_sequence for_keys_below(int64_t limit)
    {
        return {bits_for(limit), static_cast<int>(divide_up(bits_for(limit), tuning::radix_bits))};
    }

    SPROCKET_HOST_DEVICE digit operator[](int i) const
    {
        const int shift = bits * i / count;
        return {shift, bits * (i + 1) / count - shift};
    }
};

constexpr int most_digit_values = 1 << tuning::radix_bits;

/// The key of the lanes past the end of a tile, which sorts them there.
template <class Index>
constexpr Index last_key = -1;

SPROCKET_DEVICE lane_mask lanes_with_digit(int own)
{
    lane_mask same = ballot_same(own, 0);
    SPROCKET_UNROLL
    for (int bit = 1; bit < tuning::radix_bits; ++bit) {
        same &= ballot_same(own, bit);
    }
    return same;
}

template <int Threads, class Count = uint16_t>
struct alignas(16) digit_counts {
    Count seen[Threads / narrowest_wave][most_digit_values]; ///< by wave
};

/// How a wave ranks its keys. Atomics need 32-bit counts. They are much cheaper than ballots, but stable only if the
/// chip serves a wave's lanes in order, so the caller must check the result.
enum class ranking { by_ballots, by_atomics, no_keys };

/// Gives the keys their slots in the sorted tile, by the whole block. Thread d returns the first slot of digit d. Keys
/// past the end are last_key, and get slots past the end. The next barrier frees `shared`.
template <class Tile, class Index, class Count>
SPROCKET_DEVICE int rank_by_digit(digit_counts<Tile::threads, Count>& shared, const Index (&keys)[Tile::items],
                                  digit by, int (&slots)[Tile::items], ranking how = ranking::by_ballots)
{
    static_assert(Tile::threads >= most_digit_values && Tile::size <= UINT16_MAX);
    constexpr int waves = Tile::threads / wave_size;
    Count* const seen = shared.seen[wave_index()];
    for (int value = lane_index(); value < by.values(); value += wave_size) {
        seen[value] = 0;
    }
    wave_sync();

    const auto for_each_key = [&](auto visit) {
        SPROCKET_UNROLL
        for (int round = 0; round < Tile::items; ++round) {
            visit(by.of(keys[round]), slots[round]);
        }
    };
    if (how == ranking::by_ballots) {
        for_each_key([&](int own, int& slot) {
            const lane_mask same = lanes_with_digit(own);
            slot = seen[own] + popcount(same & lanes_before());
            wave_sync();
            if (same >> lane_index() == 1) {
                seen[own] = static_cast<Count>(slot + 1);
            }
            wave_sync();
        });
    }
    if constexpr (sizeof(Count) == 4) {
        if (how == ranking::by_atomics) {
            for_each_key([&](int own, int& slot) {
                slot = atomic_add(&seen[own], 1);
                wave_sync();
            });
        }
    }
    __syncthreads();

    // Thread d turns each wave's count of digit d into that wave's first slot for it.
    const bool owns_digit = thread_index() < by.values();
    int total = 0;
    SPROCKET_UNROLL
    for (int wave = 0; wave < waves; ++wave) {
        total += owns_digit ? shared.seen[wave][thread_index()] : 0;
    }
    const int first_slot = block_exclusive_sum<Tile::threads>(total).before;
    if (owns_digit) {
        int slot = first_slot;
        SPROCKET_UNROLL
        for (int wave = 0; wave < waves; ++wave) {
            const int count = shared.seen[wave][thread_index()];
            shared.seen[wave][thread_index()] = static_cast<Count>(slot);
            slot += count;
        }
    }
    __syncthreads();

    if (how != ranking::no_keys) {
        for_each_key([&](int own, int& slot) { slot += seen[own]; });
    }
    return first_slot;
}

} // namespace sprocket::detail
