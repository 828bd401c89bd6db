// Dense and block targets from CSR in any order, with no scratch memory, by reading a row once for each of its results.
//
// That takes time in proportion to the square of a row's length, so it is the last resort: for a captured call of the
// drop-in, which can neither wait to learn whether a sort is needed nor, given no number of entries, size one.
#pragma once

#include "backends/context.hpp"
#include "model/formats.hpp"
#include "model/views.hpp"

namespace sprocket::detail {

/// Writes the sum at each position that the first `entries` of `a` have.
void sum_rows_into(context& ctx, const csr_view& a, extent entries, const dense_view& d);

// These do nothing if the verdict is that `a` is canonical.

/// Writes how many blocks each block row of `c` has.
void count_blocks_by_scanning(context& ctx, const csr_view& a, const bsr_view& c, const form* verdict, int64_t* counts);
/// Writes the indices and values of `c`, which has its offsets.
void fill_blocks_by_scanning(context& ctx, const csr_view& a, const bsr_view& c, const form* verdict);

} // namespace sprocket::detail
