// CSR or COO to dense, as backends/step.hpp defines it. The gaps of the dense matrix are not touched.
#pragma once

#include "backends/context.hpp"
#include "backends/step.hpp"

namespace sprocket::detail {

std::size_t pack_dense_bytes(const step& work);

/// The source's entries may be unbounded. If they are 0, none of its arrays is read.
void pack_dense(context& ctx, const step& work);

} // namespace sprocket::detail
