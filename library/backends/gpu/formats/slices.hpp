// The steps between CSR and Sliced-ELL, as backends/step.hpp defines them.
#pragma once

#include "backends/context.hpp"
#include "backends/step.hpp"

namespace sprocket::detail {

/// For both counts.
std::size_t count_slices_bytes(const step& work);
void count_slots(context& ctx, const step& work);
void pack_slices(context& ctx, const step& work);
void count_slice_entries(context& ctx, const step& work);
void unpack_slices(context& ctx, const step& work);

} // namespace sprocket::detail
