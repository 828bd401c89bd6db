// Between CSR and block rows of any block shape (GEBSR, of which BSR is the square case).
//
// A source of count_blocks or fill_blocks is canonical, unless an order_check says otherwise. Its `entries` may be
// unbounded; if it is 0, none of its arrays is read. In a block target, `blocks.entries.bound` is the capacity in
// blocks, and may be unbounded too.
#pragma once

#include "backends/context.hpp"
#include "model/formats.hpp"
#include "model/views.hpp"

namespace sprocket::detail {

/// For 32-bit CSR that may not be canonical; at most one is set.
struct order_check {
    /// Gets 1 unless the kernels saw in passing that it is, as they do where all blocks are full. A fill then stops.
    int64_t* doubt = nullptr;
    /// Its form, in device memory. The result is then right for any.
    const form* verdict = nullptr;
};

/// Enough for count_blocks and fill_blocks: 8 bytes a block row and at most 2 MiB, or for tall blocks up to 5 bytes an
/// entry, if `entries` has a bound. Looks at shapes only.
SPROCKET_PRIVATE std::size_t to_blocks_bytes(const csr_view& a, block_shape shape);
SPROCKET_PRIVATE std::size_t to_blocks_bytes(const bsr_view& a, block_shape shape);

/// Writes the offsets of `c`, which has a block wherever `a` stores an entry, and the number of blocks. Offsets stop
/// growing at the capacity; the total does not.
SPROCKET_PRIVATE void count_blocks(context& ctx, const csr_view& a, const bsr_view& c, index_array total, void* buffer,
                                   order_check order = {});
/// Every cell of a block of `a` counts as stored.
SPROCKET_PRIVATE void count_blocks(context& ctx, const bsr_view& a, const bsr_view& c, index_array total, void* buffer);

/// Writes the ascending indices and the values of `c`, with zeros where `a` stores nothing. Of the count it needs only
/// the offsets, and the same capacity.
SPROCKET_PRIVATE void fill_blocks(context& ctx, const csr_view& a, const bsr_view& c, void* buffer,
                                  order_check order = {});
SPROCKET_PRIVATE void fill_blocks(context& ctx, const bsr_view& a, const bsr_view& c, void* buffer);

/// Writes how many cells lie in the first `rows` rows.
void count_cells(context& ctx, const bsr_view& a, int64_t rows, index_array total);

/// Writes all of `c`, with an entry for every cell of every block, and their total. Takes no scratch. The indices of
/// `a` may be in any order, and `a.blocks.entries` unbounded. `c` may end before the last block row does. What exceeds
/// its capacity is left out of it and of its offsets, but not out of the total.
SPROCKET_PRIVATE void expand_blocks(context& ctx, const bsr_view& a, const csr_view& c, index_array total);

} // namespace sprocket::detail
