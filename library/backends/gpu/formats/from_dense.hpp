// Dense to CSR or COO, keeping what a rule keeps. Entries come out by row, then by column, in either dense order.
#pragma once

#include "backends/context.hpp"
#include "model/key_range.hpp"
#include "model/views.hpp"

namespace sprocket::detail {

/// Enough for any function of this file but count_above_rank.
SPROCKET_PRIVATE std::size_t prune_bytes(const dense_view& a);

/// Writes the offsets of the elements that `rule` keeps (unless `offsets` is null), and their total.
/// The buffer carries the choice to copy_counted.
SPROCKET_PRIVATE void count_kept(context& ctx, const dense_view& a, key_range rule, index_array offsets,
                                 index_array total, void* buffer);

/// Writes how many elements each row keeps, and their total.
SPROCKET_PRIVATE void count_kept_per_row(context& ctx, const dense_view& a, key_range rule, index_array counts,
                                         index_array total);

SPROCKET_PRIVATE std::size_t prune_by_rank_bytes(const dense_view& a);

/// As count_kept, for the elements that `rule` keeps and that exceed the magnitude of ascending rank `rank`.
/// `rule` comes from keys_above.
SPROCKET_PRIVATE void count_above_rank(context& ctx, const dense_view& a, int64_t rank, key_range rule,
                                       index_array offsets, index_array total, void* buffer);

/// Copies what the latest count in `buffer` chose. `c` may lack row indices, and `offsets` may be null.
SPROCKET_PRIVATE void copy_counted(context& ctx, const dense_view& a, const coo_view& c, index_array offsets,
                                   void* buffer);

/// Copies what `rule` keeps, and needs nothing that a count left behind. `c` may lack row indices, and `offsets` may be
/// null. What exceeds the capacity of `c` is left out of it and of the offsets, but not out of the total, which an
/// `outcome` needs.
SPROCKET_PRIVATE void copy_kept(context& ctx, const dense_view& a, key_range rule, const coo_view& c,
                                index_array offsets, index_array total, void* buffer,
                                sprocket_outcome* outcome = nullptr);

/// The same where `c` has its offsets, which lets any dense order be read once. Its indices are 32-bit.
SPROCKET_PRIVATE void copy_kept_to_offsets(context& ctx, const dense_view& a, key_range rule, const csr_view& c,
                                           void* buffer);

} // namespace sprocket::detail
