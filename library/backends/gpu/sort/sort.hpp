// Stable sorts of a matrix's entries. Values move with them; for a permutation, pass it as integer values.
//
// A sort's buffer has room for a copy of the entries. If they are more than `ample`, it may have room for only most of
// them, at the price of some launches.
#pragma once

#include "backends/context.hpp"
#include "model/views.hpp"

namespace sprocket::detail {

/// Looks at shapes, widths and the value type of `sorted` only.
SPROCKET_PRIVATE std::size_t sort_bytes(const coo_view& a, const coo_view& sorted);

/// By row, then by column. `sorted` is either `a` itself or shares no array with it.
SPROCKET_PRIVATE void sort_entries(context& ctx, const coo_view& a, const coo_view& sorted, void* buffer);

/// `sorted` has offsets, though none is read.
SPROCKET_PRIVATE std::size_t sort_to_rows_bytes(const coo_view& a, const csr_view& sorted, int64_t ample = INT64_MAX);

/// The same order as CSR, which shares no array with `a`.
SPROCKET_PRIVATE void sort_to_rows(context& ctx, const coo_view& a, const csr_view& sorted, void* buffer,
                                   int64_t ample = INT64_MAX);

/// Looks at shapes, widths and value types only.
SPROCKET_PRIVATE std::size_t sort_rows_bytes(const csr_view& a, const csr_view& sorted, int64_t ample = INT64_MAX);

/// By column within each row. `sorted` has its offsets already, and is either `a` itself or shares no other array with
/// it. Its values are none, or of 4 or 8 bytes.
SPROCKET_PRIVATE void sort_rows(context& ctx, const csr_view& a, const csr_view& sorted, void* buffer,
                                int64_t ample = INT64_MAX);

} // namespace sprocket::detail
