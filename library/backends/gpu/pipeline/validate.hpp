#pragma once

#include "backends/context.hpp"
#include "backends/gpu/pipeline/any_view.hpp"

namespace sprocket::detail {

/// The first defect that keeps a matrix from having `form`. Reads nothing outside its arrays, whatever they hold.
/// Waits. Null column indices are passed over, and those of COO lie `stride` apart, as do its rows.
sprocket_finding find_defect(context& ctx, const any_view& a, sprocket_form form, int stride);

} // namespace sprocket::detail
