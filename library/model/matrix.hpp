// A matrix in a format that is known only at run time: its type alone, or with arrays.
#pragma once

#include "model/formats.hpp"
#include "model/views.hpp"

#include <utility>

namespace sprocket::detail {

/// All that is known of a matrix without looking at memory.
struct matrix_type {
    structure kind = structure::compressed;
    int64_t rows = 0;
    int64_t columns = 0;
    /// Elements, entries, blocks or slots. A bound if the device counts them, and in a target the capacity.
    int64_t entries = 0;
    value_type type = SPROCKET_PATTERN;
    form known = form::unknown;
    bool column_major = false;
    int64_t leading_dimension = 0;
    int block_height = 1;
    int block_width = 1;
    int64_t slice_height = 1;

    bool is_dense() const { return kind == structure::dense; }
    bool has_offsets() const { return traits_of(kind).has_offsets; }
    /// The rows, rows of blocks or slices that the offsets tell apart.
    int64_t segments() const { return divide_up(rows, block_height * slice_height); }
    int64_t values_per_entry() const { return int64_t{block_height} * block_width; }

    /// The length of the values, gaps included.
    int64_t value_count() const
    {
        if (!is_dense() || entries == 0) {
            return entries * values_per_entry();
        }
        return column_major ? (columns - 1) * leading_dimension + rows : (rows - 1) * leading_dimension + columns;
    }
};

/// Arrays that the structure does not use are null. In a plan they are numbers of buffers, and when it runs, addresses.
template <class Indices, class Memory>
struct basic_matrix : matrix_type {
    Indices offsets = {};
    Indices row_indices = {};
    Indices column_indices = {};
    Memory values = {};
    Indices count = {}; ///< one element with the number of entries, unless the host knows it

    /// For dense and COO, which need no work for it.
    basic_matrix transposed() const
    {
        basic_matrix t = *this;
        std::swap(t.rows, t.columns);
        std::swap(t.row_indices, t.column_indices);
        t.column_major = !column_major;
        t.known = is_dense() ? known : lesser(known, form::in_range);
        return t;
    }

    basic_matrix with_values(Memory other, value_type other_type) const
    {
        basic_matrix changed = *this;
        changed.values = other;
        changed.type = other_type;
        return changed;
    }

    basic_matrix pattern() const { return with_values({}, SPROCKET_PATTERN); }
};

using matrix_view = basic_matrix<index_array, void*>;

// From a matrix_view to the small views that kernels take.

inline extent extent_of(const matrix_view& a)
{
    return {a.entries, a.count};
}

inline value_array values_of(const matrix_view& a)
{
    return {a.values, a.type};
}

inline csr_view csr_of(const matrix_view& a)
{
    return {a.rows, a.columns, extent_of(a), a.offsets, a.column_indices, values_of(a)};
}

inline coo_view coo_of(const matrix_view& a)
{
    return {a.rows, a.columns, extent_of(a), a.row_indices, a.column_indices, values_of(a)};
}

inline bsr_view bsr_of(const matrix_view& a)
{
    return {
        {a.segments(), divide_up(a.columns, a.block_width), extent_of(a), a.offsets, a.column_indices, values_of(a)},
        {a.block_height, a.block_width, a.column_major}};
}

inline dense_view dense_of(const matrix_view& a)
{
    const auto in_order = a.column_major ? dense_view::column_major : dense_view::row_major;
    return in_order(a.rows, a.columns, a.leading_dimension, values_of(a));
}

// And back.

inline matrix_view view_of(const csr_view& a)
{
    const matrix_type type{structure::compressed, a.rows, a.columns, a.entries.bound, a.values.type};
    return {type, a.offsets, {}, a.indices, a.values.data, a.entries.on_device};
}

inline matrix_view view_of(const coo_view& a)
{
    const matrix_type type{structure::coordinates, a.rows, a.columns, a.entries.bound, a.values.type};
    return {type, {}, a.row_indices, a.column_indices, a.values.data, a.entries.on_device};
}

inline matrix_view view_of(const bsr_view& a)
{
    matrix_view view = view_of(a.blocks);
    view.kind = structure::blocks;
    view.rows *= a.shape.rows;
    view.columns *= a.shape.columns;
    view.block_height = a.shape.rows;
    view.block_width = a.shape.columns;
    view.column_major = a.shape.column_major;
    return view;
}

inline matrix_view view_of(const dense_view& a)
{
    matrix_view view{{structure::dense, a.rows, a.columns, a.elements(), a.values.type, form::canonical}};
    view.values = a.values.data;
    view.column_major = a.column_stride != 1;
    view.leading_dimension = view.column_major ? a.column_stride : a.row_stride;
    return view;
}

} // namespace sprocket::detail
