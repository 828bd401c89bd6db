// The keep rules that look at an entry's place in its row. Each marks a cleared mask.
#pragma once

#include "backends/gpu/primitives/elements.hpp"
#include "backends/gpu/primitives/entry_walk.hpp"
#include "backends/gpu/primitives/mask.hpp"

namespace sprocket::detail {

/// A CSR matrix or, without `column_indices`, a dense one with offsets.
struct row_source {
    row_offsets rows;
    int64_t columns;
    index_array column_indices;
    element_sequence values;

    SPROCKET_DEVICE int64_t column(int64_t position, int64_t row) const
    {
        return column_indices ? column_indices.get(position) : position - row * columns;
    }
};

void mark_band(context& ctx, const row_source& a, int64_t lowest_diagonal, int64_t highest_diagonal,
               const mask_view& mask);

/// `row_keys` is scratch, a key a row.
void mark_relative(context& ctx, const row_source& a, double threshold, uint64_t* row_keys, const mask_view& mask);

/// Columns ascend. Each entry is compared with the others of its group.
void mark_n_of_m(context& ctx, const row_source& a, int64_t count, int64_t group, const mask_view& mask);

} // namespace sprocket::detail
