// The transposition of a pattern of blocks. Each block's values are copied as they are, so `t` holds the transposed
// matrix in blocks of `a.shape.transposed()`.
#pragma once

#include "api/hipsparse/front.hpp"

namespace sprocket::front {

/// Looks at shapes, widths and the value type of `t` only.
std::size_t transpose_blocks_bytes(const context& ctx, const bsr_view& a, const csr_view& t);
void transpose_blocks(context& ctx, const bsr_view& a, const csr_view& t, void* buffer);

} // namespace sprocket::front
