// A product takes entries in any order, and checks each index as it uses it. Only offsets need a look ahead of it.
#include "api/sprocket/algebra_call.hpp"
#include "model/overlap.hpp"

using namespace sprocket::detail;

namespace {

matrix_view checked_dense_vector(const sprocket_matrix* vector, int64_t length, const char* name)
{
    const matrix_view v = checked_vector(read_struct(vector, name), name).view;
    require_supported(v.is_dense() && (dense_of(v).column_stride == 1 || v.columns <= 1),
                      name + std::string(" is not dense, or has gaps"));
    require(v.columns == length,
            (name + (" has " + std::to_string(v.columns)) + " elements, and op(a) needs " + std::to_string(length))
                .c_str());
    return v;
}

struct spmv_operand : operand {
    sparse_operator matrix; ///< after the operation
};

spmv_operand checked_operator(const sprocket_matrix* given, sprocket_operation operation)
{
    require_between(operation, SPROCKET_NO_TRANSPOSE, SPROCKET_CONJUGATE_TRANSPOSE, "operation");
    const sprocket_matrix matrix = read_struct(given, "a");
    const operand a = checked_operand(matrix, "a");
    require_supported(a.view.kind == structure::compressed || a.view.kind == structure::coordinates,
                      "a.format is not CSR, CSC or COO");
    const sparse_operator stored =
        a.view.has_offsets() ? sparse_operator::of(csr_of(a.view)) : sparse_operator::of(coo_of(a.view));
    return {a, stored.transposed_if((operation != SPROCKET_NO_TRANSPOSE) != traits_of(matrix.format).is_transposed)};
}

preparation checked_hints(int64_t hints)
{
    require(hints >= 0 && hints <= static_cast<int64_t>(preparation::starts_and_table),
            "options.hints is neither zero nor as sprocket_spmv_prepare set it");
    return static_cast<preparation>(hints);
}

} // namespace

sprocket_status sprocket_spmv(sprocket_context* context, sprocket_operation operation, const void* alpha,
                              const sprocket_matrix* a, const sprocket_matrix* x, const void* beta,
                              const sprocket_matrix* y, const sprocket_algebra_options* options)
{
    return guarded([&] {
        algebra_call call(context, options);
        const spmv_operand given = checked_operator(a, operation);
        const matrix_view in = checked_dense_vector(x, given.matrix.entries.columns, "x");
        const matrix_view out = checked_dense_vector(y, given.matrix.entries.rows, "y");
        require_supported(is_floating(out.type), "y.value_type is not float, double or one of their complex types");
        require_supported(in.type == out.type, "x.value_type is not that of y");
        require_supported(widens_to(given.view.type, out.type), "a.value_type does not widen to that of y");
        call.checked_scalar(alpha, out.type, "alpha");
        call.checked_scalar(beta, out.type, "beta");
        const std::size_t own_bytes = call.algebra().multiply_bytes(given.matrix, out.type);
        if (!call.proceeds_with(own_bytes + offset_check::bytes(call.ctx(), given.view))) {
            return;
        }
        product p{scalar::at(alpha, call.on_device(), out.type),
                  scalar::at(beta, call.on_device(), out.type),
                  values_of(in),
                  values_of(out),
                  operation == SPROCKET_CONJUGATE_TRANSPOSE,
                  checked_hints(call.options().hints)};
        require_apart(footprints_of(out, "y"), footprints_of(given.view, "a"));
        check_statement(call.ctx(), given.view, given.names);

        p.defect = call.defect();
        p.offsets_found = call.look_at_offsets(given.view, own_bytes);
        call.algebra().multiply(call.ctx(), given.matrix, p, call.options().workspace);
    });
}

sprocket_status sprocket_spmv_prepare(sprocket_context* context, sprocket_operation operation, const sprocket_matrix* a,
                                      sprocket_value_type type, sprocket_algebra_options* options)
{
    return guarded([&] {
        algebra_call call(context, options);
        require(options != nullptr, "options is null");
        const spmv_operand given = checked_operator(a, operation);
        require_between(type, SPROCKET_PATTERN, last_value_type, "type");
        require_supported(is_floating(type), "type is not float, double or one of their complex types");
        require_supported(widens_to(given.view.type, type), "a.value_type does not widen to type");
        if (!call.proceeds_with(call.algebra().multiply_bytes(given.matrix, type) +
                                offset_check::bytes(call.ctx(), given.view))) {
            return;
        }
        require(call.options().workspace != nullptr, "options.workspace is null, and the hints need one");
        check_statement(call.ctx(), given.view, given.names);
        if (!call.ctx().is_capturing()) {
            inspected_form(call.ctx(), given.view, given.names);
        }
        options->hints = static_cast<int64_t>(
            call.algebra().prepare_multiply(call.ctx(), given.matrix, type, call.options().workspace));
    });
}
