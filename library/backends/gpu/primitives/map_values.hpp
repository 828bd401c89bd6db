// Writes a target's values from a source's. The step's value_route says where each comes from, and which are merged.
#pragma once

#include "backends/context.hpp"
#include "backends/step.hpp"

namespace sprocket::detail {

std::size_t map_values_bytes(const step& work);
void map_values(context& ctx, const step& work);

void copy_values(context& ctx, value_array from, extent count, value_array to);

} // namespace sprocket::detail
