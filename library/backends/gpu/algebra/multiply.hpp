// y = alpha op(A) x + beta y for every format. Only products along rows and strips have a fixed order of summation.
#pragma once

#include "backends/context.hpp"
#include "backends/gpu/algebra/multiply_strips.hpp"
#include "model/algebra.hpp"

namespace sprocket::detail {

std::size_t multiply_bytes(const sparse_operator& a, value_type product_type);

/// Leaves hints in `buffer`, and may wait. Does nothing under capture, or with a null buffer.
preparation prepare_multiply(context& ctx, const sparse_operator& a, value_type product_type, void* buffer);

/// Reads no array of an empty matrix. A null `buffer` means scratch from the context's pool.
void multiply(context& ctx, const sparse_operator& a, const product& p, void* buffer);

void multiply(context& ctx, const hyb_view& a, bool transposed, const product& p);

} // namespace sprocket::detail
