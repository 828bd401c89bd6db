// Reductions and dot products. A sum of duplicates is a part of a larger sum, so plus-times needs no order.
#include "api/sprocket/algebra_call.hpp"

using namespace sprocket::detail;

namespace {

/// The matrix with its indices, if duplicates can change the result and there are arrays to tell them by.
std::optional<operand> with_duplicates_summed(const sprocket_matrix& a, sprocket_monoid monoid)
{
    const format_traits format = traits_of(a.format);
    if (monoid == SPROCKET_PLUS || format.kind == structure::dense) {
        return std::nullopt;
    }
    const bool has_rows = a.row_indices != nullptr;
    const bool has_columns = a.column_indices != nullptr;
    std::optional<operand> found;
    if (format.kind != structure::coordinates) {
        if (a.offsets != nullptr && (format.is_transposed ? has_rows : has_columns)) {
            found = checked_operand(a, "a");
        }
    } else if ((a.rows == 1 && has_columns) || (a.columns == 1 && has_rows)) {
        found = checked_vector(a, "a");
    } else if (has_rows && has_columns) {
        found = checked_operand(a, "a");
    }
    if (found) {
        found->wanted = form::canonical;
    }
    return found;
}

/// The offsets alone, if there are any: they must agree with `entries` on how many values there are.
operand offsets_of(const sprocket_matrix& a)
{
    if (traits_of(a.format).kind != structure::compressed || a.offsets == nullptr) {
        return {};
    }
    // The indices may be null and are not read, so the offsets stand in for them while the fields are checked.
    sprocket_matrix bare = a;
    bare.row_indices = bare.column_indices = a.offsets;
    bare.index_type = a.offset_type;
    (traits_of(a.format).is_transposed ? bare.rows : bare.columns) = 1;
    operand found = checked_operand(bare, "a");
    found.view.column_indices = {};
    return found;
}

vector_view vector_of(const matrix_view& v)
{
    return {extent_of(v), values_of(v), !v.is_dense(), v.row_indices, v.is_dense() ? dense_of(v).column_stride : 1};
}

} // namespace

sprocket_status sprocket_reduce(sprocket_context* context, sprocket_monoid monoid, const sprocket_matrix* a,
                                void* result, const sprocket_algebra_options* options)
{
    return guarded([&] {
        algebra_call call(context, options);
        require_between(monoid, SPROCKET_PLUS, SPROCKET_MAX, "monoid");
        const sprocket_matrix matrix = read_struct(a, "a");
        const dense_view elements = checked_elements(matrix, "a");
        require_summable(matrix.value_type, monoid == SPROCKET_PLUS, "a");
        const destination to{call.checked_scalar(result, matrix.value_type, "result"), nullptr, call.on_device()};
        const std::optional<operand> indexed = with_duplicates_summed(matrix, monoid);
        if (!indexed) {
            const operand offsets = offsets_of(matrix);
            if (call.proceeds_with(call.algebra().reduce_bytes())) {
                call.check_offsets(offsets);
                call.algebra().reduce(call.ctx(), monoid, elements, {}, to, call.options().workspace);
            }
        } else if (call.proceeds_with(call.algebra().reduce_bytes(), {&*indexed})) {
            const matrix_view& summed = call.prepared(*indexed);
            call.algebra().reduce(call.ctx(), monoid,
                                  dense_view::row_major(1, summed.entries, summed.entries, values_of(summed)),
                                  summed.count, to, call.options().workspace);
        }
    });
}

sprocket_status sprocket_dot(sprocket_context* context, sprocket_semiring semiring, sprocket_operation operation,
                             const sprocket_matrix* x, const sprocket_matrix* y, void* result, int64_t* terms,
                             const sprocket_algebra_options* options)
{
    return guarded([&] {
        algebra_call call(context, options);
        require_between(semiring, SPROCKET_PLUS_TIMES, SPROCKET_PLUS_PAIR, "semiring");
        require_between(operation, SPROCKET_NO_TRANSPOSE, SPROCKET_CONJUGATE_TRANSPOSE, "operation");
        operand first = checked_vector(read_struct(x, "x"), "x");
        operand second = checked_vector(read_struct(y, "y"), "y");
        const value_type type = first.view.type;
        require(first.view.columns == second.view.columns, "x and y differ in length");
        require_summable(type, semiring == SPROCKET_PLUS_TIMES, "x");
        require_supported(second.view.type == type, "y.value_type is not that of x");
        const destination to{call.checked_scalar(result, type, "result"), call.checked_count(terms, "terms"),
                             call.on_device()};
        const bool searches = !first.view.is_dense() && !second.view.is_dense();
        if (searches || semiring != SPROCKET_PLUS_TIMES || terms != nullptr) {
            first.wanted = second.wanted = form::canonical;
        }
        if (call.proceeds_with(call.algebra().reduce_bytes(), {&first, &second})) {
            const vector_view left = vector_of(call.prepared(first));
            call.algebra().dot(call.ctx(), semiring, left, operation == SPROCKET_CONJUGATE_TRANSPOSE,
                               vector_of(call.prepared(second)), to, call.options().workspace);
        }
    });
}
