// Between CSR and HYB: the first entries of each row in an ELL part of fixed width, and the rest in a COO part.
#pragma once

#include "backends/context.hpp"
#include "model/views.hpp"

namespace sprocket::detail {

struct hyb_view {
    /// Slot j of row i is at j * rows + i. The slots after a row's last entry hold value 0 and, in any base, index -1.
    int64_t width = 0;
    index_array ell_indices;
    value_array ell_values;
    /// In CSR order. Its shape is that of the whole matrix, and the host knows its number of entries.
    coo_view rest;
};

/// Waits. `a` has rows.
SPROCKET_PRIVATE int64_t longest_row(context& ctx, const csr_view& a);

/// Writes the rows + 1 offsets of the entries that an ELL part of `width` leaves over.
SPROCKET_PRIVATE void count_beyond_width(context& ctx, const csr_view& a, int64_t width, index_array rest_offsets);

/// `rest_offsets` come from count_beyond_width.
SPROCKET_PRIVATE void to_hyb(context& ctx, const csr_view& a, index_array rest_offsets, const hyb_view& h);

/// Writes all of `c`, with scratch from the pool.
SPROCKET_PRIVATE void from_hyb(context& ctx, const hyb_view& h, const csr_view& c);

} // namespace sprocket::detail
