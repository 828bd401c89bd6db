// CSR to blocks that are too tall to merge with a lane for each row.
//
// Each entry sets its block's bit in a mask of all blocks, whose ranks then give the offsets and each block's place.
// The values are cleared and the entries scattered over them, so the work follows the entries and the target's size.
#pragma once

#include "backends/context.hpp"
#include "model/views.hpp"

namespace sprocket::detail {

/// Whether the blocks are tall, and their mask is in proportion to `a`.
bool has_tall_blocks(const csr_view& a, block_shape shape);

std::size_t tall_blocks_bytes(const csr_view& a, block_shape shape);

// As count_blocks and fill_blocks. The count is right for a source in any order, and neither strays for any.

void count_tall_blocks(context& ctx, const csr_view& a, const bsr_view& c, index_array total, void* buffer);
void fill_tall_blocks(context& ctx, const csr_view& a, bsr_view c, void* buffer);

} // namespace sprocket::detail
