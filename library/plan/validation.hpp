// Looking into device arrays from the host, and saying what is wrong with them. All of it waits.
#pragma once

#include "backends/backend.hpp"
#include "backends/context.hpp"

namespace sprocket::detail {

/// The first element, without its base.
SPROCKET_PRIVATE int64_t read_index(context& ctx, index_array from);

/// How many entries the offsets show.
inline int64_t last_offset(context& ctx, index_array offsets, int64_t rows)
{
    return read_index(ctx, offsets.from(rows));
}

/// What the caller calls the index arrays of a view.
struct index_names {
    const char* outer;           ///< the offsets, or the rows of COO
    const char* inner = nullptr; ///< the columns
    const char* owner = nullptr; ///< the struct or descriptor that holds them, if any

    /// Those of a sprocket_matrix.
    static index_names fields(const char* owner, sprocket_format format)
    {
        const format_traits row = traits_of(format);
        return {traits_of(row.kind).has_offsets ? "offsets" : "row_indices",
                row.is_transposed ? "row_indices" : "column_indices", owner};
    }
};

/// Throws a sentence with the array, position and value of the first defect, after storing it in `finding` unless that
/// is null. The view is as find_defect takes it, but that its offsets may stand in for `entries`.
SPROCKET_PRIVATE void require_form(context& ctx, matrix_view a, sprocket_form wanted, const index_names& names,
                                   sprocket_finding* finding = nullptr, int stride = 1);

/// The form of a sparse matrix, which is inspected unless something is known of it. Throws as above if it is damaged.
SPROCKET_PRIVATE form inspected_form(context& ctx, const matrix_view& a, const index_names& names);

/// `count` indices into something of `length`, as the rows of a matrix. The length may be unbounded.
inline matrix_view view_of_indices(index_array indices, int64_t count, int64_t length)
{
    return view_of(coo_view{lesser(length - 1, indices.limit()) + 1, 1, count, indices, {}, {}});
}

inline void require_indices(context& ctx, index_array indices, int64_t count, int64_t length, const index_names& names)
{
    if (count != 0) {
        require_form(ctx, view_of_indices(indices, count, length), SPROCKET_WELL_FORMED, names);
    }
}

// The rest is what SPROCKET_CHECK turns on. A matrix that is known to have no entries is not read, as in the routines.

inline void check_input(context& ctx, const matrix_view& a, const index_names& names,
                        sprocket_form wanted = SPROCKET_WELL_FORMED, int stride = 1)
{
    if (ctx.checks_input() && !a.is_dense() && a.kind != structure::packed_2_4 && a.entries != 0) {
        require_form(ctx, a, wanted, names, nullptr, stride);
    }
}

/// Holds the caller to what it has stated.
inline void check_statement(context& ctx, const matrix_view& a, const index_names& names)
{
    check_input(ctx, a, names,
                a.known == form::canonical ? SPROCKET_CANONICAL
                : a.known == form::sorted  ? SPROCKET_SORTED
                                           : SPROCKET_WELL_FORMED);
}

inline void check_input(context& ctx, const csr_view& a, const index_names& names,
                        sprocket_form wanted = SPROCKET_WELL_FORMED)
{
    check_input(ctx, view_of(a), names, wanted);
}

inline void check_input(context& ctx, const coo_view& a, const index_names& names, int stride = 1)
{
    check_input(ctx, view_of(a), names, SPROCKET_WELL_FORMED, stride);
}

/// For a call that reads no indices with them.
inline void check_offsets(context& ctx, index_array offsets, int64_t rows, const char* name,
                          int64_t entries = extent::unbounded)
{
    check_input(ctx, csr_view{rows, 0, entries, offsets, {}, {}}, {name});
}

inline void check_indices(context& ctx, index_array indices, int64_t count, int64_t length, const index_names& names,
                          sprocket_form wanted = SPROCKET_WELL_FORMED)
{
    check_input(ctx, view_of_indices(indices, count, length), names, wanted);
}

} // namespace sprocket::detail
