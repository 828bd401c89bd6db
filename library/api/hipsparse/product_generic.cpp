// SpMV, which keeps a note in the descriptor and so is in the drop-in alone.
#include "api/hipsparse/descriptors.hpp"
#include "api/hipsparse/product.hpp"

using namespace sprocket::front;

namespace {

/// The highest number that any ROCm release gives to an SpMV algorithm.
constexpr int last_algorithm = 8;

sparse_operator operator_of(const sparse_matrix& a)
{
    require(a.format != HIPSPARSE_FORMAT_BLOCKED_ELL, "matA is Blocked-ELL, which SpMV does not take");
    const value_array values(a.values, value_or_small_type_of(a.data_type, "matA"));
    const index_array outer(a.outer, is_wide(a.outer_type, "matA"), a.base);
    const index_array inner(a.inner, is_wide(a.inner_type, "matA"), a.base);
    require(outer.wide || !inner.wide, "matA has 64-bit indices with 32-bit offsets", SPROCKET_NOT_SUPPORTED);
    const bool has_outer = outer || a.format == HIPSPARSE_FORMAT_COO_AOS;
    require(a.slots() == 0 || (has_outer && inner && a.values != nullptr),
            "matA has entries, but one of its arrays is null");
    switch (a.format) {
    case HIPSPARSE_FORMAT_CSR: return sparse_operator::of(csr_view{a.rows, a.columns, a.entries, outer, inner, values});
    case HIPSPARSE_FORMAT_CSC:
        return sparse_operator::of(csr_view{a.columns, a.rows, a.entries, outer, inner, values}).transposed_if(true);
    case HIPSPARSE_FORMAT_COO: return sparse_operator::of(coo_view{a.rows, a.columns, a.entries, outer, inner, values});
    case HIPSPARSE_FORMAT_BSR:
        return sparse_operator::of(strip_view{
            {a.rows * a.strip.height, a.columns * a.strip.block_width, a.entries, outer, inner, values}, a.strip});
    case HIPSPARSE_FORMAT_SLICED_ELL:
        return sparse_operator::of(strip_view{{a.rows, a.columns, a.slots(), outer, inner, values}, a.strip});
    default:
        return {sparse_operator::storage::interleaved,
                {a.rows, a.columns, a.entries, inner, inner.from(inner ? 1 : 0), values},
                {}};
    }
}

void check_strips(context& ctx, const sparse_operator& a, const index_names& names)
{
    matrix_view view = view_of(
        csr_view{a.entries.rows, a.entries.columns, a.entries.entries, a.offsets, a.entries.column_indices, {}});
    if (a.strip.index_per_cell) {
        view.kind = structure::slices;
        view.slice_height = a.strip.height;
    } else { // the pattern of the blocks
        view.rows /= a.strip.height;
        view.columns /= a.strip.block_width;
    }
    check_input(ctx, view, names);
}

void check_operator(context& ctx, const sparse_operator& a, const index_names& names)
{
    using storage = sparse_operator::storage;
    if (a.stored_as == storage::strips) {
        return check_strips(ctx, a, names);
    }
    if (!a.offsets) {
        return check_input(ctx, a.entries, names, a.stored_as == storage::interleaved ? 2 : 1);
    }
    const coo_view lines = a.stored_as == storage::columns ? a.entries.transposed() : a.entries;
    check_input(ctx, csr_view{lines.rows, lines.columns, lines.entries, a.offsets, lines.column_indices, {}}, names);
}

/// The arguments that the three SpMV calls share, checked.
struct generic_product {
    sparse_operator stored;
    sparse_operator matrix; ///< after the operation
    index_names names;
    product_arguments given;

    generic_product(hipsparseOperation_t operation, const void* alpha, hipsparseConstSpMatDescr_t matA,
                    hipsparseConstDnVecDescr_t vecX, const void* beta, hipsparseDnVecDescr_t vecY,
                    hipDataType compute_type, hipsparseSpMVAlg_t algorithm)
    {
        require_valid(operation, "opA");
        require_valid(compute_type, "computeType");
        require_enum(algorithm, HIPSPARSE_SPMV_ALG_DEFAULT, last_algorithm, "alg");
        given = {operation, alpha, {}, beta, {}};
        given.require_scalars();
        const sparse_matrix a = read_sparse_matrix(matA, "matA");
        const dense_vector x = read_dense_vector(vecX, "vecX");
        const dense_vector y = read_dense_vector(vecY, "vecY");
        stored = operator_of(a);
        matrix = stored.transposed_if(given.transposes());
        names = names_of(a.format, "matA");

        const value_type type = value_type_of(compute_type, "computeType", {SPROCKET_INT32});
        const value_type a_type = matrix.entries.values.type;
        const bool is_small = small_widens_to(a_type, type);
        require(is_small || widens_to(a_type, type), "the value type of matA does not widen to computeType",
                SPROCKET_NOT_SUPPORTED);
        require(x.data_type == (is_small ? a.data_type : compute_type),
                is_small ? "vecX must have the value type of matA" : "vecX must have computeType",
                SPROCKET_NOT_SUPPORTED);
        require(y.data_type == compute_type, "vecY must have computeType", SPROCKET_NOT_SUPPORTED);
        require_at_least(x.size, matrix.entries.columns, "the size of vecX");
        require_at_least(y.size, matrix.entries.rows, "the size of vecY");
        given.x = {x.values, is_small ? a_type : type};
        given.y = {y.values, type};
    }
};

} // namespace

hipsparseStatus_t hipsparseSpMV_bufferSize(hipsparseHandle_t handle, hipsparseOperation_t opA, const void* alpha,
                                           hipsparseConstSpMatDescr_t matA, hipsparseConstDnVecDescr_t vecX,
                                           const void* beta, hipsparseDnVecDescr_t vecY, hipDataType computeType,
                                           hipsparseSpMVAlg_t alg, size_t* bufferSize)
{
    return api_call(handle, [&](call c) {
        require_non_null(bufferSize, "bufferSize");
        const generic_product p(opA, alpha, matA, vecX, beta, vecY, computeType, alg);
        // Callers size one buffer and then use it for either operation.
        *bufferSize = greater(routines_of(c.ctx).multiply_bytes(p.matrix, p.given.y.type),
                              routines_of(c.ctx).multiply_bytes(p.matrix.transposed_if(true), p.given.y.type));
    });
}

hipsparseStatus_t hipsparseSpMV_preprocess(hipsparseHandle_t handle, hipsparseOperation_t opA, const void* alpha,
                                           hipsparseConstSpMatDescr_t matA, hipsparseConstDnVecDescr_t vecX,
                                           const void* beta, hipsparseDnVecDescr_t vecY, hipDataType computeType,
                                           hipsparseSpMVAlg_t alg, void* externalBuffer)
{
    return api_call(handle, [&](call c) {
        const generic_product p(opA, alpha, matA, vecX, beta, vecY, computeType, alg);
        check_operator(c.ctx, p.stored, p.names);
        // An operation without hints leaves those of the other in place.
        if (const preparation held =
                routines_of(c.ctx).prepare_multiply(c.ctx, p.matrix, p.given.y.type, externalBuffer);
            held != preparation::none) {
            note_hints(matA, externalBuffer, held);
        }
    });
}

hipsparseStatus_t hipsparseSpMV(hipsparseHandle_t handle, hipsparseOperation_t opA, const void* alpha,
                                hipsparseConstSpMatDescr_t matA, hipsparseConstDnVecDescr_t vecX, const void* beta,
                                hipsparseDnVecDescr_t vecY, hipDataType computeType, hipsparseSpMVAlg_t alg,
                                void* externalBuffer)
{
    return api_call(handle, [&](call c) {
        const generic_product p(opA, alpha, matA, vecX, beta, vecY, computeType, alg);
        check_operator(c.ctx, p.stored, p.names);
        product operands = p.given.read(c);
        operands.prepared = hints_in(matA, externalBuffer);
        routines_of(c.ctx).multiply(c.ctx, p.matrix, operands, externalBuffer);
    });
}
