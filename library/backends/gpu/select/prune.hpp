// Dropping entries of a CSR matrix by their magnitude. Kept entries stay in order, and rows need not be sorted.
//
// Throughout convert/: a null `buffer` means scratch from the context's pool; `total` is one element, or null;
// a matrix may have no entries, but it has rows and columns; and nothing waits for the device.
#pragma once

#include "backends/context.hpp"
#include "model/key_range.hpp"
#include "model/views.hpp"

namespace sprocket::detail {

/// Enough for any function of this file that takes a rule alone.
SPROCKET_PRIVATE std::size_t prune_bytes(const csr_view& a);

/// Writes the offsets of the entries that `rule` keeps, and their total.
SPROCKET_PRIVATE void count_kept(context& ctx, const csr_view& a, key_range rule, index_array offsets,
                                 index_array total, void* buffer);

/// Writes how many entries each row keeps, and their total. `a.entries` may be unbounded.
SPROCKET_PRIVATE void count_kept_per_row(context& ctx, const csr_view& a, key_range rule, index_array counts,
                                         index_array total);

/// Writes the indices and values of `c` in one pass, which needs nothing that a count left behind.
SPROCKET_PRIVATE void copy_kept(context& ctx, const csr_view& a, key_range rule, const csr_view& c, void* buffer);

SPROCKET_PRIVATE std::size_t prune_by_rank_bytes(const csr_view& a);

/// As count_kept, for the entries that `rule` keeps and that exceed the magnitude of ascending rank `rank`.
/// `rule` comes from keys_above. The buffer carries the choice to copy_above_rank.
SPROCKET_PRIVATE void count_above_rank(context& ctx, const csr_view& a, int64_t rank, key_range rule,
                                       index_array offsets, index_array total, void* buffer);
SPROCKET_PRIVATE void copy_above_rank(context& ctx, const csr_view& a, const csr_view& c, void* buffer);

} // namespace sprocket::detail
