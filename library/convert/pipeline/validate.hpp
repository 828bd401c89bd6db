#pragma once

#include "convert/pipeline/any_view.hpp"
#include "core/context.hpp"

namespace sprocket::detail {

/// The first defect that keeps a matrix from having `form`. Reads nothing outside its arrays, whatever they hold.
/// Waits.
sprocket_finding find_defect(context& ctx, const any_view& a, sprocket_form form);

} // namespace sprocket::detail
