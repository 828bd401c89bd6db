// What the lanes (threads) of a wave (a warp) compute together. All lanes must make each call.
#pragma once

#include "backends/gpu/launch.hpp"

namespace sprocket::detail {

SPROCKET_DEVICE int lane_index()
{
    return static_cast<int>(threadIdx.x % wave_size);
}

SPROCKET_DEVICE int wave_index()
{
    return static_cast<int>(threadIdx.x / wave_size);
}

SPROCKET_DEVICE lane_mask lanes_before()
{
    return (lane_mask{1} << lane_index()) - 1;
}

/// The lanes before this one, and this one.
SPROCKET_DEVICE lane_mask lanes_through()
{
    return lanes_before() << 1 | 1;
}

/// The member of `lanes` that has `n` members before it.
SPROCKET_DEVICE int nth_lane(lane_mask lanes, int n)
{
    if ((lanes & (lanes + 1)) == 0) { // no gaps
        return n;
    }
    int lane = 0;
    SPROCKET_UNROLL
    for (int step = wave_size / 2; step > 0; step /= 2) {
        lane += popcount(lanes & ((lane_mask{1} << (lane + step)) - 1)) <= n ? step : 0;
    }
    return lane;
}

template <class T>
SPROCKET_DEVICE T shuffle(T value, int lane)
{
    struct words {
        uint32_t at[sizeof(T) / 4];
    };
    auto pieces = bit_cast<words>(value);
    SPROCKET_UNROLL
    for (uint32_t& piece : pieces.at) {
        piece = shuffle_word(piece, lane);
    }
    return bit_cast<T>(pieces);
}

struct plus {
    template <class T>
    SPROCKET_DEVICE T operator()(T a, T b) const
    {
        return a + b;
    }
};

template <class T, class Combine = plus>
SPROCKET_DEVICE T wave_inclusive_scan(T value, Combine combine = {})
{
    SPROCKET_UNROLL
    for (int distance = 1; distance < wave_size; distance *= 2) {
        const T earlier = shuffle(value, lane_index() - distance);
        value = lane_index() >= distance ? combine(earlier, value) : value;
    }
    return value;
}

/// Every lane gets the result.
template <class T, class Combine = plus>
SPROCKET_DEVICE T wave_reduce(T value, Combine combine = {})
{
    SPROCKET_UNROLL
    for (int distance = wave_size / 2; distance > 0; distance /= 2) {
        value = combine(value, shuffle(value, lane_index() ^ distance));
    }
    return value;
}

/// Reserves room for each lane's `count` items at the end of a list, with one atomic. Returns the lane's first slot.
template <class Size>
SPROCKET_DEVICE Size wave_take_room(Size* list_size, int count)
{
    const int through = wave_inclusive_scan(count);
    const Size wave_first = lane_index() == wave_size - 1 ? atomic_add(list_size, Size{through}) : 0;
    return shuffle(wave_first, wave_size - 1) + through - count;
}

/// Adds 1 to counts[key] for each lane that is `counted`, with one atomic for each run of equal keys.
template <class Index>
SPROCKET_DEVICE void count_runs(index_array counts, Index key, bool counted)
{
    const lane_mask heads = ballot(shuffle(key, lane_index() - 1) != key) | 1;
    const lane_mask later_heads = heads & ~lanes_through();
    const lane_mask run = (later_heads ^ (later_heads - 1)) & ~later_heads & ~lanes_before();
    const int count = popcount(ballot(counted) & run);
    if ((heads >> lane_index() & 1) == 0 || count == 0) {
        return;
    }
    if (counts.wide) {
        atomic_add(static_cast<int64_t*>(counts.data) + key, int64_t{count});
    } else {
        atomic_add(static_cast<int32_t*>(counts.data) + key, count);
    }
}

/// A wave's share of a tile: consecutive positions. In each *round* its lanes take one each, so that loads coalesce.
template <int Items>
struct wave_slice {
    int start;     ///< within the tile
    int64_t first; ///< within the array
    int count;

    /// The slice of the tile that starts at `tile_first` and is cut off at `end`.
    SPROCKET_DEVICE wave_slice(int64_t tile_first, int64_t end, int rounds = Items)
        : start(wave_uniform(wave_index()) * rounds * wave_size), first(tile_first + start),
          count(wave_uniform(count_before(end, first, rounds * wave_size)))
    {
    }

    /// For a wave that works on its own.
    SPROCKET_DEVICE static wave_slice of(int64_t first, int count) { return {nullptr, first, count}; }

    SPROCKET_DEVICE static int offset(int round) { return round * wave_size + lane_index(); }
    SPROCKET_DEVICE bool has(int round) const { return round * wave_size < count - lane_index(); }
    /// Whether any lane has a position in this round.
    SPROCKET_DEVICE bool any_has(int round) const { return round * wave_size < count; }
    SPROCKET_DEVICE int64_t position(int round) const { return first + lane_index() + round * wave_size; }

    /// A bit for each round in which this lane has a position.
    SPROCKET_DEVICE uint32_t rounds_held() const
    {
        static_assert(Items <= 32);
        return static_cast<uint32_t>((uint64_t{1} << (count - lane_index() + wave_size - 1) / wave_size) - 1);
    }

    /// visit(round) for each round in which this lane has a position.
    template <class Visit>
    SPROCKET_DEVICE void for_each(Visit visit) const
    {
        SPROCKET_UNROLL
        for (int round = 0; round < Items; ++round) {
            if (has(round)) {
                visit(round);
            }
        }
    }

    /// The same in twice the code: a full slice has no branches between its rounds, so their loads overlap.
    template <class Visit>
    SPROCKET_DEVICE void for_each_at_once(Visit visit) const
    {
        if (count != Items * wave_size) {
            return for_each(visit);
        }
        SPROCKET_UNROLL
        for (int round = 0; round < Items; ++round) {
            visit(round);
        }
    }

    /// items[round] = read(position), or `filler` past the end.
    template <class T, class Read>
    SPROCKET_DEVICE void load(T (&items)[Items], Read read, T filler = {}) const
    {
        if (count == Items * wave_size) {
            SPROCKET_UNROLL
            for (int round = 0; round < Items; ++round) {
                items[round] = read(position(round));
            }
            return;
        }
        SPROCKET_UNROLL
        for (int round = 0; round < Items; ++round) {
            items[round] = has(round) ? read(position(round)) : filler;
        }
    }

private:
    SPROCKET_DEVICE wave_slice(std::nullptr_t /*no tile*/, int64_t first, int count)
        : start(0), first(first), count(count)
    {
    }
};

} // namespace sprocket::detail
