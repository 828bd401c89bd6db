// Finding the largest of the keys that some threads hold in registers: a *team* of neighbouring lanes, or a block.
// Spare registers hold zero, and must lose every tie.
#pragma once

#include "backends/gpu/primitives/block.hpp"

namespace sprocket::detail {

/// The keys above `least` stay, and the first `ties` of those that equal it.
template <class Key>
struct held_cut {
    static constexpr int all = INT32_MAX;

    Key least;
    int ties;
};

/// Both ends are included. Either the cut lies within, or only zeros lie below.
template <class Key>
struct key_bounds {
    Key low;
    Key high;

    SPROCKET_DEVICE static key_bounds none() { return {~Key{0}, 0}; }

    /// A thread's part. If no more keys are wanted than threads hold any, the least of their largest is low enough.
    template <int Items>
    SPROCKET_DEVICE static key_bounds of(const Key (&keys)[Items], bool holds_any, bool few_are_wanted)
    {
        Key below = ~Key{0};
        Key high = 0;
        SPROCKET_UNROLL
        for (const Key key : keys) {
            below = lesser<Key>(below, key - 1);
            high = greater(high, key);
        }
        return {few_are_wanted && holds_any ? high : high == 0 ? ~Key{0} : below + 1, high};
    }

    SPROCKET_DEVICE key_bounds operator+(key_bounds other) const
    {
        return {lesser(low, other.low), greater(high, other.high)};
    }
};

template <class T>
SPROCKET_DEVICE T team_sum(T value, int team_bits)
{
    static_assert(1 << tuning::largest_team_bits <= wave_size);
    SPROCKET_UNROLL
    for (int bit = 0; bit < tuning::largest_team_bits; ++bit) {
        if (bit < team_bits) {
            value = value + shuffle(value, lane_index() ^ (1 << bit));
        }
    }
    return value;
}

/// By bisection. All teams of a wave have one size. A cut among ties takes a turn for each bit, unless it
/// `Tightens`: both ends then move in to the nearest keys now and again, which costs other cuts a twentieth.
template <bool Tightens, class Key, int Items>
SPROCKET_DEVICE held_cut<Key> cut_in_team(const Key (&keys)[Items], key_bounds<Key> own, int wanted, int team_bits)
{
    const key_bounds<Key> bounds = team_sum(own, team_bits);
    // This stands for zero. At least `wanted` keys reach `low`, and fewer exceed `high`.
    const Key bottom = bounds.low == 0 || bounds.high == 0 ? 0 : bounds.low - 1;
    Key low = bottom;
    Key high = bounds.high;
    int ties = wanted;
    for (int turn = 0; ballot(low < high) != 0; ++turn) {
        if (Tightens && turn >= tuning::turns_before_tightening && turn % 4 == 0) {
            key_bounds<Key> inside{high, low};
            SPROCKET_UNROLL
            for (const Key key : keys) {
                inside = inside + key_bounds<Key>{key >= low ? key : high, key <= high ? key : low};
            }
            inside = team_sum(inside, team_bits);
            low = low == bottom ? low : inside.low;
            high = inside.high;
        }
        const Key probe = high - (high - low) / 2;
        int reach = 0;
        SPROCKET_UNROLL
        for (const Key key : keys) {
            reach += key >= probe ? 1 : 0;
        }
        reach = team_sum(reach, team_bits);
        if (low < high) {
            ties = reach > wanted ? ties : reach == wanted ? held_cut<Key>::all : wanted - reach;
            low = reach >= wanted ? probe : low;
            high = reach > wanted ? high : reach == wanted ? probe : probe - 1;
        }
        wave_sync(); // the one way back: see the rule for loops in platform/kernel.hpp
    }
    return {low == bottom ? 0 : low, ties};
}

/// For a block of any size. Lane w gets what the last lane of wave w has, and the lanes after those get `filler`.
/// A barrier must separate two calls for one type.
template <class T>
SPROCKET_DEVICE T from_each_wave(T value, T filler = {})
{
    struct storage {
        T of_wave[wave_size];
    };
    auto& shared = block_shared<storage>();
    if (lane_index() == wave_size - 1) {
        shared.of_wave[wave_index()] = value;
    }
    __syncthreads();
    return lane_index() < static_cast<int>(blockDim.x / wave_size) ? shared.of_wave[lane_index()] : filler;
}

/// sum_over_waves for a block of any size.
SPROCKET_DEVICE partial_sum<int> sum_over_any_waves(int wave_total)
{
    const int total = from_each_wave(wave_total);
    const int through = wave_inclusive_scan(total);
    return {shuffle(through - total, wave_index()), shuffle(through, wave_size - 1)};
}

/// A thread's part of a histogram.
struct alignas(16) held_bins {
    static constexpr int size = 8;

    int counts[size];
};

/// The keys from `high` down by `span`, in bins of which the first holds the greatest.
template <class Key>
struct binned_keys {
    Key high;
    Key span;
    int shift;

    SPROCKET_DEVICE static binned_keys of(Key high, Key span, int bin_bits)
    {
        return {high, span, greater(highest_bit(uint64_t{span | 1}) + 1 - bin_bits, 0)};
    }

    /// The keys of one bin, without those beyond what was `seen`.
    SPROCKET_DEVICE binned_keys within(Key bin, key_bounds<Key> seen, int bin_bits) const
    {
        const Key top = high - (bin << shift);
        const Key bottom = top - lesser(span - (bin << shift), (Key{1} << shift) - 1);
        return of(lesser(top, seen.high), lesser(top, seen.high) - greater(bottom, seen.low), bin_bits);
    }

    /// Adds to a histogram. Returns the bounds of the keys that it counted.
    template <int Items>
    SPROCKET_DEVICE key_bounds<Key> count(const Key (&keys)[Items], held_bins* histogram) const
    {
        key_bounds<Key> seen = key_bounds<Key>::none();
        SPROCKET_UNROLL
        for (const Key key : keys) {
            if (high - key <= span) {
                atomicAdd(reinterpret_cast<int*>(histogram) + static_cast<uint32_t>((high - key) >> shift), 1);
                seen = seen + key_bounds<Key>{key, key};
            }
        }
        return seen;
    }
};

/// The bounds of all threads of a block. A barrier must separate two calls.
template <class Key>
SPROCKET_DEVICE key_bounds<Key> block_bounds(key_bounds<Key> own)
{
    return wave_reduce(from_each_wave(wave_reduce(own), key_bounds<Key>::none()));
}

/// A barrier after a histogram's counting. It also gathers the bounds on wide keys, among whose ties a cut would
/// otherwise take many passes.
template <class Key>
SPROCKET_DEVICE key_bounds<Key> end_counting([[maybe_unused]] key_bounds<Key> seen)
{
    if constexpr (sizeof(Key) == 8) {
        return block_bounds(seen);
    } else {
        __syncthreads();
        return {0, ~Key{0}};
    }
}

/// By histograms: the first spans the bounds, and each further one the bin in which the cut lies. `wanted` is positive.
template <class Key, int Items>
SPROCKET_DEVICE held_cut<Key> cut_in_block(const Key (&keys)[Items], key_bounds<Key> own, int wanted,
                                           held_bins* histogram)
{
    struct found_bin {
        uint32_t number;
        int wanted;
        int count;
    };
    auto& shared = block_shared<found_bin>();
    histogram[thread_index()] = {};
    const key_bounds<Key> bounds = block_bounds(own);
    const int bin_bits = highest_bit(uint64_t{blockDim.x} * held_bins::size);
    auto window = binned_keys<Key>::of(bounds.high, bounds.high - lesser(bounds.low, bounds.high), bin_bits);
    if constexpr (sizeof(Key) == 8) {
        __syncthreads(); // the bounds are gathered again
    }
    for (;;) {
        const key_bounds<Key> seen = end_counting(window.count(keys, histogram));
        const held_bins bins = histogram[thread_index()];
        histogram[thread_index()] = {};
        int count = 0;
        SPROCKET_UNROLL
        for (const int in_bin : bins.counts) {
            count += in_bin;
        }
        const int through = wave_inclusive_scan(count);
        const partial_sum<int> waves = sum_over_any_waves(through);
        if (int left = wanted - (waves.before + through - count); left > 0 && left <= count) {
            SPROCKET_UNROLL
            for (int k = 0; k < held_bins::size; ++k) {
                if (left > 0 && left <= bins.counts[k]) {
                    shared = {static_cast<uint32_t>(thread_index() * held_bins::size + k), left, bins.counts[k]};
                }
                left -= bins.counts[k];
            }
        }
        __syncthreads();
        if (waves.total < wanted) {
            return {0, wanted - waves.total};
        }
        const found_bin bin = shared;
        window = window.within(bin.number, seen, bin_bits);
        wanted = bin.wanted;
        if (wanted == bin.count || window.span == 0) {
            return {window.high - window.span, wanted == bin.count ? held_cut<Key>::all : wanted};
        }
    }
}

} // namespace sprocket::detail
