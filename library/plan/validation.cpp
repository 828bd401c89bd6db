#include "plan/validation.hpp"

#include "model/error.hpp"

#include <string>

namespace sprocket::detail {

namespace {

/// An element of an index array, as the caller sees it.
struct element {
    const char* array;
    int64_t position;
    int64_t value; ///< with its base
    int64_t first; ///< the range of an index
    int64_t last;

    bool is_in_range() const { return value >= first && value <= last; }
};

element read_element(context& ctx, const char* name, index_array array, int64_t position, int64_t length)
{
    const int64_t value = read_index(ctx, array.without_base().from(position));
    return {name, position, value, array.base, length - 1 + array.base};
}

/// Of the two indices of a COO entry, the row is to blame if it is out of range or falls.
element culprit(context& ctx, const matrix_view& a, const index_names& names, sprocket_finding found, int stride)
{
    if (found.defect == SPROCKET_BAD_OFFSET) {
        return read_element(ctx, names.outer, a.offsets, found.position, 0);
    }
    const int64_t position = found.position * stride;
    if (a.kind == structure::coordinates) {
        const element row = read_element(ctx, names.outer, a.row_indices, position, a.rows);
        const bool falls = found.defect == SPROCKET_UNSORTED &&
                           row.value < read_element(ctx, names.outer, a.row_indices, position - stride, a.rows).value;
        if (!a.column_indices || !row.is_in_range() || falls) {
            return row;
        }
    }
    element column = read_element(ctx, names.inner, a.column_indices, position, divide_up(a.columns, a.block_width));
    column.position += stride - 1;
    return column;
}

std::string complaint(sprocket_defect defect, const element& at, const std::string& entries)
{
    switch (defect) {
    case SPROCKET_BAD_OFFSET: return "out of place: offsets rise from the base by " + entries;
    case SPROCKET_BAD_INDEX:
        return at.is_in_range() ? "where only padding may be"
                                : "outside the range " + std::to_string(at.first) + " to " + std::to_string(at.last);
    case SPROCKET_UNSORTED: return "out of order";
    default: return "a duplicate";
    }
}

} // namespace

int64_t read_index(context& ctx, index_array from)
{
    const auto one = [](index_array at) { return view_of(csr_view{1, 1, 1, {}, at, {}}); };
    return ctx.receive([&](index_array to) { run(ctx, {operation::copy_columns, one(from), one(to)}); });
}

form inspected_form(context& ctx, const matrix_view& a, const index_names& names)
{
    const form found = a.known != form::unknown ? a.known : backend_of(ctx).find_form(ctx, a);
    if (found == form::unknown) {
        require_form(ctx, a, SPROCKET_WELL_FORMED, names);
        throw error(SPROCKET_INVALID_MATRIX, "a matrix changed while it was being inspected");
    }
    return found;
}

void require_form(context& ctx, matrix_view a, sprocket_form wanted, const index_names& names,
                  sprocket_finding* finding, int stride)
{
    if (a.entries == extent::unbounded) {
        // Should that be negative, none of the others is to blame.
        const int64_t shown = last_offset(ctx, a.offsets, a.segments());
        a.entries = shown < 0 ? a.offsets.limit() : shown;
        a.count = {};
    }
    const sprocket_finding found = backend_of(ctx).find_defect(ctx, a, wanted, stride);
    if (finding != nullptr) {
        *finding = found;
    }
    if (found.defect != SPROCKET_NO_DEFECT) {
        const element at = culprit(ctx, a, names, found, stride);
        const std::string owner = names.owner != nullptr ? names.owner + std::string(".") : "";
        const std::string entries = owner + "entries, which is " + std::to_string(a.entries);
        throw error(SPROCKET_INVALID_MATRIX, owner + at.array + " at position " + std::to_string(at.position) + " is " +
                                                 std::to_string(at.value) + ", " +
                                                 complaint(found.defect, at, entries));
    }
}

} // namespace sprocket::detail
