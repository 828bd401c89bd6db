// Moving values by a list of positions. Both value arrays have one type, which is not PATTERN, and do not overlap.
#pragma once

#include "backends/context.hpp"

namespace sprocket::detail {

/// to[i] = from[positions[i]] for i below `count`.
void gather(context& ctx, value_array from, index_array positions, extent count, value_array to);

/// As gather, and then from[positions[i]] = 0. Positions are distinct.
void gather_and_clear(context& ctx, value_array from, index_array positions, extent count, value_array to);

/// As gather, for elements that are each `group_size` values long.
void gather_groups(context& ctx, value_array from, index_array positions, extent count, int64_t group_size,
                   value_array to);

/// to[positions[i]] = from[i] for i below `count`. Of values with the same position, one wins.
void scatter(context& ctx, value_array from, index_array positions, extent count, value_array to);

} // namespace sprocket::detail
