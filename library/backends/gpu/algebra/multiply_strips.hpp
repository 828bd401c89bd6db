// y += alpha op(A) x for BSR and Sliced-ELL, which both store a matrix in strips of equally many rows.
#pragma once

#include "backends/context.hpp"
#include "model/algebra.hpp"

namespace sprocket::detail {

/// For A as it is. Its transpose needs no buffer.
std::size_t multiply_strips_bytes(const strip_view& a, value_type product_type);

/// `a` is not empty. Unless `transposed`, the bits are the same on every run. A null `buffer` means scratch from the
/// context's pool.
void add_strips(context& ctx, const strip_view& a, bool transposed, const product& p, void* buffer);

} // namespace sprocket::detail
