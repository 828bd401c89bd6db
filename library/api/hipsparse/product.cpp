// csrmv and hybmv.
#include "api/hipsparse/product.hpp"

#include "api/hipsparse/descriptors.hpp"
#include "api/hipsparse/hyb.hpp"

using namespace sprocket::front;

namespace {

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
    routines_of(c.ctx).multiply(c.ctx, matrix.transposed_if(given.transposes()), given.read(c), nullptr);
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
    routines_of(c.ctx).multiply_hyb(c.ctx, parts, given.transposes(), given.read(c));
}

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
