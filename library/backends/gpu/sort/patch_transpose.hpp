// Transposes a rather dense matrix whose rows are in order, and moves each entry only once.
//
// A *patch* is a band of rows by a strip of columns, expected to fill a tile. Its entries are a run of each row, and
// they become a run of each column.
//   1. Count. One read of the columns finds where those runs start, and checks the order.
//   2. Move. A block marks a patch's entries in a bit mask, which gives their order by column with no sort.
// If a row is out of order or has duplicates, the bucket sort does the work. The host never learns which it was.
#pragma once

#include "backends/context.hpp"
#include "model/views.hpp"

namespace sprocket::detail {

/// Whether a matrix is large and dense enough for patches to beat the bucket sort. If so, then also with more entries.
bool fills_patches(int64_t rows, int64_t columns, int64_t entries);

/// Enough for fewer entries too. The matrix must be one that the bucket sort takes.
std::size_t patch_transpose_bytes(int64_t rows, int64_t columns, int64_t entries, value_type type);

void patch_transpose(context& ctx, const csr_view& a, const csr_view& t, void* buffer);

} // namespace sprocket::detail
