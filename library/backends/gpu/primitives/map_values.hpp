// Writing a target's values from a source's, by a route that says where each comes from.
#pragma once

#include "backends/context.hpp"
#include "backends/step.hpp"

namespace sprocket::detail {

std::size_t map_values_bytes(const step& work);
void map_values(context& ctx, const step& work);

void copy_values(context& ctx, value_array from, extent count, value_array to);

} // namespace sprocket::detail
