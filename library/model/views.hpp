// Matrices as the algorithms see them. There is no CSC view: a CSC matrix is the CSR view of its transpose.
//
// In a target, `entries.bound` is the capacity of the arrays, and values of type PATTERN are not written.
#pragma once

#include "model/arrays.hpp"

namespace sprocket::detail {

struct csr_view {
    int64_t rows = 0;
    int64_t columns = 0;
    extent entries;
    index_array offsets;
    index_array indices;
    value_array values;

    /// For callers that do not say how many entries there are: the last offset does.
    csr_view counted_on_device(int64_t bound = extent::unbounded) const
    {
        return {rows, columns, {bound, offsets.from(rows)}, offsets, indices, values};
    }
};

struct coo_view {
    int64_t rows = 0;
    int64_t columns = 0;
    extent entries;
    index_array row_indices;
    index_array column_indices;
    value_array values;

    coo_view transposed() const { return {columns, rows, entries, column_indices, row_indices, values}; }
};

/// The entries of a CSR matrix, without their rows.
inline coo_view entries_of(const csr_view& a)
{
    return {a.rows, a.columns, a.entries, {}, a.indices, a.values};
}

struct block_shape {
    int32_t rows = 1;
    int32_t columns = 1;
    bool column_major = false;

    SPROCKET_HOST_DEVICE int64_t cells() const { return int64_t{rows} * columns; }
    SPROCKET_HOST_DEVICE int32_t row_stride() const { return column_major ? 1 : columns; }
    SPROCKET_HOST_DEVICE int32_t column_stride() const { return column_major ? rows : 1; }
    /// The same memory, read as the transposed block.
    block_shape transposed() const { return {columns, rows, !column_major}; }
};

struct bsr_view {
    /// Rows, columns and entries count blocks, and each entry has `shape.cells()` values.
    csr_view blocks;
    block_shape shape;
};

/// One of the two strides is 1.
struct dense_view {
    int64_t rows = 0;
    int64_t columns = 0;
    int64_t row_stride = 0;
    int64_t column_stride = 0;
    value_array values;

    static dense_view row_major(int64_t rows, int64_t columns, int64_t leading_dimension, value_array values)
    {
        return {rows, columns, leading_dimension, 1, values};
    }

    static dense_view column_major(int64_t rows, int64_t columns, int64_t leading_dimension, value_array values)
    {
        return {rows, columns, 1, leading_dimension, values};
    }

    dense_view transposed() const { return {columns, rows, column_stride, row_stride, values}; }
    SPROCKET_HOST_DEVICE int64_t elements() const { return rows * columns; }
    SPROCKET_HOST_DEVICE int64_t position(int64_t row, int64_t column) const
    {
        return row * row_stride + column * column_stride;
    }
};

} // namespace sprocket::detail
