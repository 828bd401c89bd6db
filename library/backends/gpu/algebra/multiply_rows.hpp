// y = alpha A x + beta y for a CSR matrix, with the same bits on every run.
#pragma once

#include "backends/context.hpp"
#include "model/product.hpp"
#include "model/views.hpp"

namespace sprocket::detail {

SPROCKET_PRIVATE std::size_t multiply_rows_bytes(const csr_view& a, value_type product_type);

/// As prepare_multiply. Tests can have a table considered for a matrix that is too small to gain from one.
SPROCKET_PRIVATE preparation prepare_rows(context& ctx, const csr_view& a, value_type product_type, void* buffer,
                                          bool of_any_size = false);

/// `a` has rows and offsets, and its entries are bounded. A null `buffer` means scratch from the context's pool.
SPROCKET_PRIVATE void multiply_rows(context& ctx, const csr_view& a, const product& p, void* buffer);

} // namespace sprocket::detail
