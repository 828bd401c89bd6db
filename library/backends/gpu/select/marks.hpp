#pragma once

#include "backends/gpu/primitives/mask.hpp"
#include "backends/step.hpp"

namespace sprocket::detail {

/// The layout that the scratch of a mark starts with, and all that a compact reads of it.
struct marks : ranked_mask {
    marks(workspace& memory, const step& work);
};

} // namespace sprocket::detail
