// The selections that look at an entry's place in its row. Each writes all of a mask.
#pragma once

#include "backends/gpu/primitives/elements.hpp"
#include "backends/gpu/primitives/entry_walk.hpp"
#include "backends/gpu/primitives/mask.hpp"
#include "model/selection.hpp"

namespace sprocket::detail {

/// A CSR matrix or, without `column_indices`, a dense one with offsets.
struct row_source {
    row_offsets rows;
    index_array row_indices; ///< of COO, in place of offsets; only for selections by position
    int64_t columns;
    index_array column_indices;
    element_sequence values;

    SPROCKET_DEVICE int64_t column(int64_t position, int64_t row) const
    {
        return column_indices ? column_indices.get(position) : position - row * columns;
    }
};

void mark_band(context& ctx, const row_source& a, const selection& keep, const mask_view& mask);
void mark_firsts(context& ctx, const row_source& a, const selection& keep, const mask_view& mask);

/// `row_keys` is scratch, a key a row.
void mark_relative(context& ctx, const row_source& a, double threshold, uint64_t* row_keys, const mask_view& mask);

/// Columns ascend. Writes where each row's groups of so many columns start, and where the last one ends.
void find_groups(context& ctx, const row_source& a, int64_t group, index_array offsets);

/// Columns ascend. Each entry is compared with the others of its group.
void mark_largest_of_group(context& ctx, const row_source& a, const selection& keep, const mask_view& mask);

} // namespace sprocket::detail
