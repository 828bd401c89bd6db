// Between a CSR matrix's offsets and the other two ways to say the same: a row for each entry, or a count for each row.
#pragma once

#include "backends/context.hpp"
#include "model/views.hpp"

namespace sprocket::detail {

/// `entries` may be unbounded.
void offsets_to_rows(context& ctx, index_array offsets, int64_t rows, extent entries, index_array row_indices);

/// `row_indices` ascend. Writes rows + 1 offsets.
void rows_to_offsets(context& ctx, index_array row_indices, extent entries, int64_t rows, index_array offsets);

/// The same as if `a` were grouped by row and in range, and sets `doubt` if it is not.
void try_regroup(context& ctx, const coo_view& a, index_array offsets, int64_t* doubt);

/// Writes rows + 1 offsets, with scratch from the pool.
void counts_to_offsets(context& ctx, index_array counts, int64_t rows, index_array offsets);

} // namespace sprocket::detail
