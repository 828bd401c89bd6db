// Sums of many terms into one number, in an order that depends on nothing but their count.
//
// Complex numbers know only plus and plus-times. A null `buffer` means scratch from the context's pool.
#pragma once

#include "backends/context.hpp"
#include "model/views.hpp"

namespace sprocket::detail {

struct vector_view {
    extent entries;
    value_array values;
    bool is_sparse = false;
    index_array indices = {};
    int64_t stride = 1; ///< of the values
};

/// Where a sum goes. If that is the host, the call waits.
struct destination {
    void* value;
    int64_t* terms; ///< how many there were; may be null
    bool on_device;
};

/// For any reduction or dot product.
SPROCKET_PRIVATE std::size_t reduce_bytes();

/// `count`, unless null, says how many of the elements there really are.
void reduce(context& ctx, sprocket_monoid monoid, const dense_view& a, index_array count, destination to, void* buffer);

/// Two sparse vectors are canonical.
SPROCKET_PRIVATE void dot(context& ctx, sprocket_semiring semiring, const vector_view& x, bool conjugate_x,
                          const vector_view& y, destination to, void* buffer);

/// The plain dot product in `type` of a sparse x and a dense y, which share a type that `small_widens_to` it.
SPROCKET_PRIVATE void dot_widened(context& ctx, const vector_view& x, value_array y, value_type type, destination to,
                                  void* buffer);

} // namespace sprocket::detail
