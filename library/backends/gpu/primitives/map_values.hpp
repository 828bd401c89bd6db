// Writing a target's values from a source's, by a route that says where each comes from.
#pragma once

#include "backends/context.hpp"
#include "backends/step.hpp"

namespace sprocket::detail {

/// Writes `groups` times `group_size` values.
void map_values(context& ctx, const value_route& route, value_array from, extent groups, int64_t group_size,
                value_array to);

} // namespace sprocket::detail
