// Sums of many terms into one number, in an order that depends on nothing but their count.
//
// Complex numbers know only plus and plus-times. A null `buffer` means scratch from the context's pool.
#pragma once

#include "backends/context.hpp"
#include "model/algebra.hpp"

namespace sprocket::detail {

/// For any reduction or dot product.
std::size_t reduce_bytes();

/// `count`, unless null, says how many of the elements there really are.
void reduce(context& ctx, sprocket_monoid monoid, const dense_view& a, index_array count, destination to, void* buffer);

/// Two sparse vectors are canonical.
void dot(context& ctx, sprocket_semiring semiring, const vector_view& x, bool conjugate_x, const vector_view& y,
         destination to, void* buffer);

/// The plain dot product in `type` of a sparse x and a dense y, which share a type that `small_widens_to` it.
void dot_widened(context& ctx, const vector_view& x, value_array y, value_type type, destination to, void* buffer);

} // namespace sprocket::detail
