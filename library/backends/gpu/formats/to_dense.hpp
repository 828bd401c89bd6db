// CSR or COO to dense. Entries may be in any order; of duplicates, one wins. The gaps of `d` are not touched.
#pragma once

#include "backends/context.hpp"
#include "model/views.hpp"

namespace sprocket::detail {

/// `d` has the orientation that to_dense will get.
SPROCKET_PRIVATE std::size_t to_dense_bytes(const dense_view& d);

/// `a.entries` may be unbounded. If it is 0, no array of `a` is read.
SPROCKET_PRIVATE void to_dense(context& ctx, const csr_view& a, const dense_view& d, void* buffer);
SPROCKET_PRIVATE void to_dense(context& ctx, const coo_view& a, const dense_view& d, void* buffer);

} // namespace sprocket::detail
