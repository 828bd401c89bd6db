// Between CSR and HYB: the first entries of each row in an ELL part of fixed width, and the rest in a COO part.
#pragma once

#include "backends/context.hpp"
#include "model/algebra.hpp"

namespace sprocket::detail {

/// Waits. `a` has rows.
int64_t longest_row(context& ctx, const csr_view& a);

/// Writes the rows + 1 offsets of the entries that an ELL part of `width` leaves over.
void count_beyond_width(context& ctx, const csr_view& a, int64_t width, index_array rest_offsets);

/// `rest_offsets` come from count_beyond_width.
void to_hyb(context& ctx, const csr_view& a, index_array rest_offsets, const hyb_view& h);

/// Writes all of `c`, with scratch from the pool.
void from_hyb(context& ctx, const hyb_view& h, const csr_view& c);

} // namespace sprocket::detail
