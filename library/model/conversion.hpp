// A conversion is a source, a rule and a target.
#pragma once

#include "model/matrix.hpp"
#include "model/selection.hpp"

namespace sprocket::detail {

struct conversion {
    /// A planner looks at the widths and bases of their arrays, and never at an address.
    matrix_view source;
    matrix_view target;
    /// Whether each view shows the transpose of the matrix that the selection speaks of.
    bool source_flipped = false;
    bool target_flipped = false;

    sprocket_assembly assembly = SPROCKET_ASSEMBLE_NONE;
    selection keep = {};
    bool conjugates = false;
    bool refreshable = false;
};

} // namespace sprocket::detail
