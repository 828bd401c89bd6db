// A matrix in a format that is known only at run time.
#pragma once

#include "model/views.hpp"

#include <utility>

namespace sprocket::detail {

/// As everywhere, CSC is the CSR view of the transpose. Arrays that the format does not use are null.
struct any_view {
    sprocket_format format = SPROCKET_CSR;
    int64_t rows = 0;
    int64_t columns = 0;
    extent entries; ///< elements, entries, blocks or slots
    value_array values = {};
    index_array offsets = {};
    index_array row_indices = {};
    index_array column_indices = {};
    bool column_major = false;
    int64_t leading_dimension = 0;
    int block_height = 1;
    int block_width = 1;
    int64_t slice_height = 1;

    csr_view csr() const { return {rows, columns, entries, offsets, column_indices, values}; }
    coo_view coo() const { return {rows, columns, entries, row_indices, column_indices, values}; }

    dense_view dense() const
    {
        return column_major ? dense_view::column_major(rows, columns, leading_dimension, values)
                            : dense_view::row_major(rows, columns, leading_dimension, values);
    }

    /// For dense and COO, which need no work for it.
    any_view transposed() const
    {
        any_view t = *this;
        std::swap(t.rows, t.columns);
        std::swap(t.row_indices, t.column_indices);
        t.column_major = !column_major;
        return t;
    }

    any_view with_values(value_array other) const
    {
        any_view changed = *this;
        changed.values = other;
        return changed;
    }

    /// The same shape and value type as CSR or COO, with no arrays yet.
    any_view shaped_as(sprocket_format sparse_format, extent count) const
    {
        return {sparse_format, rows, columns, count, {nullptr, values.type}};
    }

    bool has_offsets() const { return format != SPROCKET_DENSE && format != SPROCKET_COO; }
    /// The rows, rows of blocks or slices that the offsets tell apart.
    int64_t segments() const { return divide_up(rows, block_height * slice_height); }
    int64_t values_per_entry() const { return int64_t{block_height} * block_width; }

    /// The length of `values`, gaps included.
    int64_t value_count() const
    {
        if (format != SPROCKET_DENSE || entries.bound == 0) {
            return entries.bound * values_per_entry();
        }
        return dense().position(rows - 1, columns - 1) + 1;
    }
};

} // namespace sprocket::detail
