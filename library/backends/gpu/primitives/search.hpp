// Searches for the first position in [low, high) where a predicate holds, given that it holds from there on.
// They return `high` if there is none.
#pragma once

#include "backends/gpu/primitives/wave.hpp"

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

/// Each `Team` of lanes runs one search, probing `Team` positions at a time, to wait for fewer loads than bisection.
/// It returns an interval that holds the answer and is at most `slack` wide. The whole wave calls it.
template <int Team, class Predicate>
SPROCKET_DEVICE interval team_narrow(int64_t low, int64_t high, int slack, Predicate holds)
{
    const int member = lane_index() % Team;
    const lane_mask team = ~lane_mask{0} >> (wave_size - Team) << (lane_index() - member);
    while (ballot(high - low > slack) != 0) {
        const auto step = static_cast<int64_t>(static_cast<uint64_t>(high - low) / Team + 1);
        const int64_t probe = low + (member + 1) * step - 1;
        low += popcount(ballot(probe < high && !holds(probe)) & team) * step;
        high = lesser(high, low + step - 1);
    }
    return {low, high};
}

template <class Predicate>
SPROCKET_DEVICE int64_t wave_first_where(int64_t low, int64_t high, Predicate holds)
{
    return team_narrow<wave_size>(low, high, 0, holds).first;
}

/// The block searches for both `keys` at once, by holds(position, key). Each answer may lie up to `slack` too far out,
/// which saves the last probes, those that miss the cache. A barrier must separate two calls.
template <class Predicate>
SPROCKET_DEVICE interval block_first_where(int64_t low, int64_t high, interval keys, Predicate holds, int slack = 0)
{
    struct storage {
        int64_t found[2];
    };
    auto& shared = block_shared<storage>();
    if (const int end = wave_uniform(wave_index()); end < 2) {
        const int64_t key = end == 0 ? keys.first : keys.last;
        const interval found =
            team_narrow<wave_size>(low, high, slack, [&](int64_t position) { return holds(position, key); });
        if (lane_index() == 0) {
            shared.found[end] = end == 0 ? found.first : found.last;
        }
    }
    __syncthreads();
    return {shared.found[0], shared.found[1]};
}

} // namespace sprocket::detail
