// Looking into device arrays from the host. All of it waits.
#pragma once

#include "backends/context.hpp"
#include "backends/gpu/pipeline/any_view.hpp"
#include "backends/gpu/primitives/arrays.hpp"

namespace sprocket::detail {

/// The first element, without its base.
inline int64_t read_index(context& ctx, index_array from)
{
    return ctx.receive([&](index_array to) { copy_indices(ctx, from, to, 1); });
}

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
        return {format == SPROCKET_COO ? "row_indices" : "offsets",
                format == SPROCKET_CSC ? "row_indices" : "column_indices", owner};
    }
};

/// Throws a sentence with the array, position and value of the first defect, after storing it in `finding` unless that
/// is null. The view is as find_defect takes it, but that its offsets may stand in for `entries`.
SPROCKET_PRIVATE void require_form(context& ctx, any_view a, sprocket_form form, const index_names& names,
                                   sprocket_finding* finding = nullptr, int stride = 1);

// The rest is what SPROCKET_CHECK turns on. A matrix that is known to have no entries is not read, as in the routines.

inline void check_input(context& ctx, const any_view& a, const index_names& names,
                        sprocket_form form = SPROCKET_WELL_FORMED, int stride = 1)
{
    if (ctx.checks_input() && a.format != SPROCKET_DENSE && a.entries.bound != 0) {
        require_form(ctx, a, form, names, nullptr, stride);
    }
}

inline void check_input(context& ctx, const csr_view& a, const index_names& names,
                        sprocket_form form = SPROCKET_WELL_FORMED)
{
    check_input(ctx, {SPROCKET_CSR, a.rows, a.columns, a.entries, {}, a.offsets, {}, a.indices}, names, form);
}

inline void check_input(context& ctx, const coo_view& a, const index_names& names, int stride = 1)
{
    check_input(ctx, {SPROCKET_COO, a.rows, a.columns, a.entries, {}, {}, a.row_indices, a.column_indices}, names,
                SPROCKET_WELL_FORMED, stride);
}

/// For a call that reads no indices with them.
inline void check_offsets(context& ctx, index_array offsets, int64_t rows, const char* name,
                          int64_t entries = extent::unbounded)
{
    check_input(ctx, csr_view{rows, 0, entries, offsets, {}, {}}, {name});
}

/// `count` indices into something of `length`, which may be unbounded.
inline void check_indices(context& ctx, index_array indices, int64_t count, int64_t length, const index_names& names,
                          sprocket_form form = SPROCKET_WELL_FORMED)
{
    check_input(ctx, {SPROCKET_COO, lesser(length - 1, indices.limit()) + 1, 1, count, {}, {}, indices}, names, form);
}

} // namespace sprocket::detail
