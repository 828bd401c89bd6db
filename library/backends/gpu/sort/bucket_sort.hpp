// A stable sort of a matrix's entries by column in two passes, whose result is the transpose in CSR.
//
// The columns are divided into buckets of equal width, each expected to fill a tile.
//   1. Group. Each tile of the source is sorted by bucket on the chip and written back in one piece, with a table of
//      where its run of each bucket starts.
//   2. Gather. A block collects one bucket's runs from all tiles, sorts them by column, and writes them in one piece.
// So the scattering falls to reads, which the cache shares between neighbouring buckets. A bucket that outgrows a tile
// is cut into pieces, whose columns are counted first. No block waits for another.
#pragma once

#include "backends/context.hpp"
#include "model/views.hpp"

namespace sprocket::detail {

/// Positions among the entries are 32-bit numbers, also in the tile past the last.
constexpr int64_t most_bucketed_entries = INT32_MAX - (1 << 16);

bool fits_buckets(int64_t rows, int64_t columns);

/// Enough for fewer entries too.
std::size_t bucket_sort_bytes(int64_t rows, int64_t columns, int64_t entries, value_type type,
                              int64_t ample = INT64_MAX);

/// Writes all of `t`. If `a` has no row indices, `offsets` gives its rows. All of `a` is read before any of `t` is
/// written, so the two may share arrays, unless it has more than `ample` entries. Some may then wait in `t` between the
/// passes.
void bucket_sort(context& ctx, const coo_view& a, index_array offsets, const csr_view& t, void* buffer,
                 int64_t ample = INT64_MAX);

} // namespace sprocket::detail
