// Searches for the first position in [low, high) where a predicate holds, given that it holds from there on.
// They return `high` if there is none.
#pragma once

#include "primitives/wave.hpp"

namespace sprocket::detail {

template <class Position, class Predicate>
SPROCKET_DEVICE Position first_where(Position low, Position high, Predicate holds)
{
    while (low < high) {
        const Position middle = low + ((high - low) >> 1);
        if (holds(middle)) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

struct interval {
    int64_t first;
    int64_t last;
};

/// One search by a whole wave, with a probe a lane: a fifth of the dependent loads. It stops at an interval that holds
/// the answer and is at most `slack` wide.
template <class Predicate>
SPROCKET_DEVICE interval wave_narrow(int64_t low, int64_t high, int slack, Predicate holds)
{
    while (high - low > slack) {
        const int64_t step = (high - low) / wave_size + 1;
        const int64_t probe = low + (lane_index() + 1) * step - 1;
        low += popcount(ballot(probe < high && !holds(probe))) * step;
        high = lesser(high, low + step - 1);
    }
    return {low, high};
}

template <class Predicate>
SPROCKET_DEVICE int64_t wave_first_where(int64_t low, int64_t high, Predicate holds)
{
    return wave_narrow(low, high, 0, holds).first;
}

/// Two searches at once, for both ends of a block's tile: holds(position, key). Each end may lie up to `slack` too far
/// out, which spares the probes that miss the cache. A barrier must separate two calls.
template <class Predicate>
SPROCKET_DEVICE interval block_first_where(int64_t low, int64_t high, interval keys, Predicate holds, int slack = 0)
{
    struct storage {
        int64_t found[2];
    };
    auto& shared = block_shared<storage>();
    if (const int end = wave_uniform(wave_index()); end < 2) {
        const int64_t key = end == 0 ? keys.first : keys.last;
        const interval found = wave_narrow(low, high, slack, [&](int64_t position) { return holds(position, key); });
        if (lane_index() == 0) {
            shared.found[end] = end == 0 ? found.first : found.last;
        }
    }
    __syncthreads();
    return {shared.found[0], shared.found[1]};
}

} // namespace sprocket::detail
