#pragma once

#include "backends/context.hpp"
#include "backends/step.hpp"

namespace sprocket::detail {

/// The steps of backends/pointwise, with a thread for each element.
void run_pointwise(context& ctx, const step& work);

} // namespace sprocket::detail
