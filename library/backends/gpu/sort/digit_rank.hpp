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

template <int Threads>
struct alignas(16) digit_counts {
    uint16_t seen[Threads / narrowest_wave][most_digit_values]; ///< by wave
};

/// Gives the keys of each thread's first `rounds` their slots in the sorted tile, by the whole block. Thread d returns
/// the first slot of digit d. Keys past the end are last_key, and get slots past the end. The next barrier frees
/// `shared`.
template <class Tile, class Index>
SPROCKET_DEVICE int rank_by_digit(digit_counts<Tile::threads>& shared, const Index (&keys)[Tile::items], int rounds,
                                  digit by, int (&slots)[Tile::items])
{
    static_assert(Tile::threads >= most_digit_values && Tile::size <= UINT16_MAX);
    constexpr int waves = Tile::threads / wave_size;
    uint16_t* const seen = shared.seen[wave_index()];
    for (int value = lane_index(); value < by.values(); value += wave_size) {
        seen[value] = 0;
    }
    wave_sync();

    SPROCKET_UNROLL
    for (int round = 0; round < Tile::items; ++round) {
        if (round < rounds) {
            const int own = by.of(keys[round]);
            const lane_mask same = lanes_with_digit(own);
            slots[round] = seen[own] + popcount(same & lanes_before());
            wave_sync();
            if (same >> lane_index() == 1) {
                seen[own] = static_cast<uint16_t>(slots[round] + 1);
            }
            wave_sync();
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
            shared.seen[wave][thread_index()] = static_cast<uint16_t>(slot);
            slot += count;
        }
    }
    __syncthreads();

    SPROCKET_UNROLL
    for (int round = 0; round < Tile::items; ++round) {
        if (round < rounds) {
            slots[round] += seen[by.of(keys[round])];
        }
    }
    return first_slot;
}

} // namespace sprocket::detail
