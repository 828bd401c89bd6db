// Whole-array operations.
#pragma once

#include "backends/context.hpp"

namespace sprocket::detail {

/// out[i] = first + i * step, plus out's base. Does nothing if `out` is null.
void fill_sequence(context& ctx, index_array out, int64_t count, int64_t first, int64_t step);

/// to[i] = min(from[i], capacity)
void copy_offsets(context& ctx, index_array from, index_array to, extent count, int64_t capacity);

/// Copies with a change of width or base.
void copy_indices(context& ctx, index_array from, index_array to, extent count);

} // namespace sprocket::detail
