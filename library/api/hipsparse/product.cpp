// Products of a sparse matrix with a dense vector.
#include "api/hipsparse/descriptors.hpp"
#include "api/hipsparse/hyb.hpp"

using namespace sprocket::front;

namespace {

/// The highest number that any ROCm release gives to an SpMV algorithm.
constexpr int last_algorithm = 8;

/// All but the matrix, as the caller gave it.
struct product_arguments {
    hipsparseOperation_t operation;
    const void* alpha;
    value_array x;
    const void* beta;
    value_array y;

    bool transposes() const { return operation != HIPSPARSE_OPERATION_NON_TRANSPOSE; }

    void require_scalars() const
    {
        require_non_null(alpha, "alpha");
        require_non_null(beta, "beta");
    }

    product read(call c) const
    {
        return {scalar::at(alpha, c.scalars_on_device, y.type), scalar::at(beta, c.scalars_on_device, y.type), x, y,
                operation == HIPSPARSE_OPERATION_CONJUGATE_TRANSPOSE};
    }

    void require_vectors() const
    {
        require_non_null(x.data, "x");
        require_non_null(y.data, "y");
    }

    /// For a matrix with a zero dimension, which needs no pointer.
    void scale_if_given(call c, int m, int n) const
    {
        if (y.data != nullptr) {
            multiply(c.ctx, sparse_operator::of(coo_view{m, n, 0, {}, {}, {}}).transposed_if(transposes()), read(c),
                     nullptr);
        }
    }
};

void multiply_csr(call c, int m, int n, int nnz, hipsparseMatDescr_t descriptor, compressed_arrays arrays,
                  const product_arguments& given)
{
    require_valid(given.operation, "transA");
    require_shape(m, n);
    require_non_negative(nnz, "nnz");
    const matrix_traits traits = read_traits(descriptor, "descrA");
    given.require_scalars();
    if (m == 0 || n == 0) {
        given.scale_if_given(c, m, n);
        return;
    }
    if (traits.type == HIPSPARSE_MATRIX_TYPE_HERMITIAN) {
        refuse("descrA", "has the matrix type HERMITIAN", SPROCKET_NOT_SUPPORTED);
    }
    require(m == n || traits.type == HIPSPARSE_MATRIX_TYPE_GENERAL,
            "descrA is symmetric or triangular, but m is not n");
    const csr_view a = arrays.view(m, n, nnz, traits.base);
    require_arrays(a, csr_names);
    given.require_vectors();
    check_input(c.ctx, a, csr_names);

    sparse_operator matrix = sparse_operator::of(a);
    if (traits.type == HIPSPARSE_MATRIX_TYPE_SYMMETRIC) {
        matrix.stored_as = sparse_operator::storage::symmetric;
    }
    multiply(c.ctx, matrix.transposed_if(given.transposes()), given.read(c), nullptr);
}

void multiply_hyb(call c, hipsparseMatDescr_t descriptor, hipsparseHybMat_t hyb, const product_arguments& given)
{
    require_valid(given.operation, "transA");
    const matrix_traits traits = read_traits(descriptor, "descrA");
    const auto& a = object_at<const hyb_matrix>(hyb, "hybA");
    require_shape(a.fields.m, a.fields.n);
    given.require_scalars();
    require_general(traits, "descrA");
    if (a.fields.m == 0 || a.fields.n == 0) {
        given.scale_if_given(c, a.fields.m, a.fields.n);
        return;
    }
    given.require_vectors();
    const hyb_view parts = a.view(traits.base, given.y.type);
    check_hyb(c.ctx, parts);
    multiply(c.ctx, parts, given.transposes(), given.read(c));
}

sparse_operator operator_of(const sparse_matrix& a)
{
    require(a.format != HIPSPARSE_FORMAT_BLOCKED_ELL, "matA is Blocked-ELL; it must be CSR, CSC, COO or COO-AoS");
    const value_array values(a.values, value_type_of(a.data_type, "matA"));
    const index_array outer(a.outer, is_wide(a.outer_type, "matA"), a.base);
    const index_array inner(a.inner, is_wide(a.inner_type, "matA"), a.base);
    require(outer.wide || !inner.wide, "matA has 64-bit indices with 32-bit offsets", SPROCKET_NOT_SUPPORTED);
    const bool has_outer = outer || a.format == HIPSPARSE_FORMAT_COO_AOS;
    require(a.entries == 0 || (has_outer && inner && a.values != nullptr),
            "matA has entries, but one of its arrays is null");
    switch (a.format) {
    case HIPSPARSE_FORMAT_CSR: return sparse_operator::of(csr_view{a.rows, a.columns, a.entries, outer, inner, values});
    case HIPSPARSE_FORMAT_CSC:
        return sparse_operator::of(csr_view{a.columns, a.rows, a.entries, outer, inner, values}).transposed_if(true);
    case HIPSPARSE_FORMAT_COO: return sparse_operator::of(coo_view{a.rows, a.columns, a.entries, outer, inner, values});
    default:
        return {sparse_operator::storage::interleaved,
                {a.rows, a.columns, a.entries, inner, inner.from(inner ? 1 : 0), values},
                {}};
    }
}

void check_operator(context& ctx, const sparse_operator& a, const index_names& names)
{
    using storage = sparse_operator::storage;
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

        const value_type type = value_type_of(compute_type, "computeType");
        require(x.data_type == compute_type && y.data_type == compute_type, "vecX and vecY must have computeType",
                SPROCKET_NOT_SUPPORTED);
        require(widens_to(matrix.entries.values.type, type), "the value type of matA does not widen to computeType",
                SPROCKET_NOT_SUPPORTED);
        require_at_least(x.size, matrix.entries.columns, "the size of vecX");
        require_at_least(y.size, matrix.entries.rows, "the size of vecY");
        given.x = {x.values, type};
        given.y = {y.values, type};
    }
};

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define SPROCKET_DEFINE_PRODUCTS(X, T)                                                                                 \
    hipsparseStatus_t hipsparse##X##csrmv(hipsparseHandle_t handle, hipsparseOperation_t transA, int m, int n,         \
                                          int nnz, const T* alpha, hipsparseMatDescr_t descrA, const T* csrVal,        \
                                          const int* csrRowPtr, const int* csrColInd, const T* x, const T* beta, T* y) \
    {                                                                                                                  \
        return api_call(handle, multiply_csr, m, n, nnz, descrA,                                                       \
                        compressed_arrays{csrRowPtr, csrColInd, typed(csrVal)},                                        \
                        product_arguments{transA, alpha, typed(x), beta, typed(y)});                                   \
    }                                                                                                                  \
    hipsparseStatus_t hipsparse##X##hybmv(hipsparseHandle_t handle, hipsparseOperation_t transA, const T* alpha,       \
                                          hipsparseMatDescr_t descrA, hipsparseHybMat_t hybA, const T* x,              \
                                          const T* beta, T* y)                                                         \
    {                                                                                                                  \
        return api_call(handle, multiply_hyb, descrA, hybA,                                                            \
                        product_arguments{transA, alpha, typed(x), beta, typed(y)});                                   \
    }
// NOLINTEND(bugprone-macro-parentheses)
SPROCKET_FOR_ALL_TYPES(SPROCKET_DEFINE_PRODUCTS)

hipsparseStatus_t hipsparseSpMV_bufferSize(hipsparseHandle_t handle, hipsparseOperation_t opA, const void* alpha,
                                           hipsparseConstSpMatDescr_t matA, hipsparseConstDnVecDescr_t vecX,
                                           const void* beta, hipsparseDnVecDescr_t vecY, hipDataType computeType,
                                           hipsparseSpMVAlg_t alg, size_t* bufferSize)
{
    return api_call(handle, [&](call) {
        require_non_null(bufferSize, "bufferSize");
        const generic_product p(opA, alpha, matA, vecX, beta, vecY, computeType, alg);
        // Callers size one buffer and then use it for either operation.
        *bufferSize = greater(multiply_bytes(p.matrix, p.given.y.type),
                              multiply_bytes(p.matrix.transposed_if(true), p.given.y.type));
    });
}

hipsparseStatus_t hipsparseSpMV_preprocess(hipsparseHandle_t handle, hipsparseOperation_t opA, const void* alpha,
                                           hipsparseConstSpMatDescr_t matA, hipsparseConstDnVecDescr_t vecX,
                                           const void* beta, hipsparseDnVecDescr_t vecY, hipDataType computeType,
                                           hipsparseSpMVAlg_t alg, void* /*externalBuffer*/)
{
    return api_call(handle,
                    [&](call) { const generic_product checked(opA, alpha, matA, vecX, beta, vecY, computeType, alg); });
}

hipsparseStatus_t hipsparseSpMV(hipsparseHandle_t handle, hipsparseOperation_t opA, const void* alpha,
                                hipsparseConstSpMatDescr_t matA, hipsparseConstDnVecDescr_t vecX, const void* beta,
                                hipsparseDnVecDescr_t vecY, hipDataType computeType, hipsparseSpMVAlg_t alg,
                                void* externalBuffer)
{
    return api_call(handle, [&](call c) {
        const generic_product p(opA, alpha, matA, vecX, beta, vecY, computeType, alg);
        check_operator(c.ctx, p.stored, p.names);
        multiply(c.ctx, p.matrix, p.given.read(c), externalBuffer);
    });
}
