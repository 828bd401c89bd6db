// Adding up across lanes.
#pragma once

#include "backends/gpu/primitives/wave.hpp"
#include "model/semiring.hpp"

namespace sprocket::detail {

/// Adds up each team of `lanes` neighbours, a power of two. By all lanes of the wave.
template <class Number>
SPROCKET_DEVICE void add_team(accumulator<Number>& sum, int lanes)
{
    for (int distance = 1; distance < lanes; distance *= 2) {
        sum.add(shuffle(sum.value(), lane_index() ^ distance));
    }
}

} // namespace sprocket::detail
