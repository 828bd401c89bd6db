// CSR to CSC: a stable sort of the entries by column.
#pragma once

#include "backends/context.hpp"
#include "model/views.hpp"

namespace sprocket::detail {

/// Looks at shapes, widths and the value type of `t` only.
SPROCKET_PRIVATE std::size_t transpose_bytes(const csr_view& a, const csr_view& t);

/// Writes all of `t`, the transpose of `a`, with ascending indices in each row. Duplicates keep their order.
/// If `a` has no entries, none of its arrays is read.
SPROCKET_PRIVATE void transpose(context& ctx, const csr_view& a, const csr_view& t, void* buffer);

} // namespace sprocket::detail
