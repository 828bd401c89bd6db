// Writing a target's values from a source's, by a map that says where each comes from.
#pragma once

#include "backends/context.hpp"

namespace sprocket::detail {

/// to[i] = the merge of from[order[j]] for j from starts[sources[i]] to before starts[sources[i] + 1].
/// A null array leaves out its step.
struct value_route {
    /// The sources of a value that is zero, and of one that is not written.
    static constexpr int64_t padding = -1;
    static constexpr int64_t gap = -2;

    bool conjugate = false;
    index_array sources = {};
    index_array starts = {};
    index_array order = {};
    sprocket_assembly merge = SPROCKET_ASSEMBLE_NONE;
};

/// Positions travel through a conversion as integer values, counted from 1 so that padding is their zero.
inline index_array as_positions(value_array values)
{
    return {values.data, values.type == SPROCKET_INT64, 1};
}

/// Writes `groups` times `group_size` values.
void route_values(context& ctx, const value_route& route, value_array from, extent groups, int64_t group_size,
                  value_array to);

} // namespace sprocket::detail
