// The typed conversions between dense and CSR or CSC. A CSC matrix is the CSR form of the transpose.
#include "api/hipsparse/entry.hpp"

using namespace sprocket::front;

namespace {

dense_view oriented(const dense_argument& dense, hipsparseDirection_t direction)
{
    const dense_view a = dense.checked_view();
    return direction == HIPSPARSE_DIRECTION_ROW ? a : a.transposed();
}

void count_nonzeros(call c, hipsparseDirection_t direction, const dense_argument& dense, hipsparseMatDescr_t descr,
                    int* counts, int* total)
{
    require_valid(direction, "dirA");
    const dense_view a = oriented(dense, direction);
    if (a.elements() == 0) {
        routines_of(c.ctx).fill_sequence(c.ctx, index_array(counts), a.rows, 0, 0);
        return write_total(c, total, 0);
    }
    const matrix_traits traits = read_traits(descr, "descrA");
    require_non_null(total, "nnzTotalDevHostPtr");
    require_general(traits, "descrA");
    require_non_null(a.values.data, "A");
    require_non_null(counts, "nnzPerRowColumn");

    deliver_total(c, total, a.elements(), traits.base, [&](index_array sum) {
        run(c.ctx,
            {operation::count_per_row, view_of(a), counted_into(index_array(counts), sum), nullptr, selection::of({})});
    });
}

void compress_dense(call c, hipsparseDirection_t direction, const dense_argument& dense, hipsparseMatDescr_t descr,
                    const int* counts, const compressed_arrays& arrays)
{
    const dense_view a = oriented(dense, direction);
    const csr_view target = arrays.view(a.rows, a.columns, extent::unbounded, base_or_zero(descr));
    if (a.elements() == 0) {
        return write_empty_offsets(c.ctx, target.offsets, a.rows);
    }
    require_general(read_traits(descr, "descr"), "descr");
    require_non_null(a.values.data, "A");
    require_non_null(counts, "nnzPerRowColumn");
    if (!require_arrays_unless_none_counted(c.ctx, target, counts, names_for(direction))) {
        return write_empty_offsets(c.ctx, target.offsets, a.rows);
    }

    require_apart(view_of(target), view_of(a));
    // The offsets fall out of the copy, which is cheaper than summing the caller's counts.
    run(c.ctx, {operation::filter, view_of(a), view_of(target), nullptr, selection::of({})});
}

void expand_to_dense(call c, hipsparseDirection_t direction, const dense_argument& dense, hipsparseMatDescr_t descr,
                     const compressed_arrays& arrays)
{
    const dense_view d = oriented(dense, direction);
    if (d.elements() == 0) {
        return;
    }
    const matrix_traits traits = read_traits(descr, "descr");
    require_general(traits, "descr");
    require_non_null(d.values.data, "A");
    csr_view a = arrays.view(d.rows, d.columns, 0, traits.base);
    if (require_arrays_unless_empty(c.ctx, a, names_for(direction))) {
        a = a.counted_on_device();
    }
    check_input(c.ctx, a, names_for(direction));

    convert_in_any_order(c, {operation::pack_dense, view_of(a), view_of(d)}, names_for(direction));
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define SPROCKET_DENSE(X, T)                                                                                           \
    hipsparseStatus_t hipsparse##X##nnz(hipsparseHandle_t handle, hipsparseDirection_t dirA, int m, int n,             \
                                        hipsparseMatDescr_t descrA, const T* A, int lda, int* nnzPerRowColumn,         \
                                        int* nnzTotalDevHostPtr)                                                       \
    {                                                                                                                  \
        return api_call(handle, count_nonzeros, dirA, dense_argument{m, n, typed(A), lda}, descrA, nnzPerRowColumn,    \
                        nnzTotalDevHostPtr);                                                                           \
    }                                                                                                                  \
    hipsparseStatus_t hipsparse##X##dense2csr(hipsparseHandle_t handle, int m, int n, hipsparseMatDescr_t descr,       \
                                              const T* A, int lda, const int* nnzPerRowColumn, T* csrVal,              \
                                              int* csrRowPtr, int* csrColInd)                                          \
    {                                                                                                                  \
        return api_call(handle, compress_dense, HIPSPARSE_DIRECTION_ROW, dense_argument{m, n, typed(A), lda}, descr,   \
                        nnzPerRowColumn, compressed_arrays{csrRowPtr, csrColInd, typed(csrVal)});                      \
    }                                                                                                                  \
    hipsparseStatus_t hipsparse##X##dense2csc(hipsparseHandle_t handle, int m, int n, hipsparseMatDescr_t descr,       \
                                              const T* A, int lda, const int* nnzPerRowColumn, T* cscVal,              \
                                              int* cscRowInd, int* cscColPtr)                                          \
    {                                                                                                                  \
        return api_call(handle, compress_dense, HIPSPARSE_DIRECTION_COLUMN, dense_argument{m, n, typed(A), lda},       \
                        descr, nnzPerRowColumn, compressed_arrays{cscColPtr, cscRowInd, typed(cscVal)});               \
    }                                                                                                                  \
    hipsparseStatus_t hipsparse##X##csr2dense(hipsparseHandle_t handle, int m, int n, hipsparseMatDescr_t descr,       \
                                              const T* csrVal, const int* csrRowPtr, const int* csrColInd, T* A,       \
                                              int lda)                                                                 \
    {                                                                                                                  \
        return api_call(handle, expand_to_dense, HIPSPARSE_DIRECTION_ROW, dense_argument{m, n, typed(A), lda}, descr,  \
                        compressed_arrays{csrRowPtr, csrColInd, typed(csrVal)});                                       \
    }                                                                                                                  \
    hipsparseStatus_t hipsparse##X##csc2dense(hipsparseHandle_t handle, int m, int n, hipsparseMatDescr_t descr,       \
                                              const T* cscVal, const int* cscRowInd, const int* cscColPtr, T* A,       \
                                              int lda)                                                                 \
    {                                                                                                                  \
        return api_call(handle, expand_to_dense, HIPSPARSE_DIRECTION_COLUMN, dense_argument{m, n, typed(A), lda},      \
                        descr, compressed_arrays{cscColPtr, cscRowInd, typed(cscVal)});                                \
    }
// NOLINTEND(bugprone-macro-parentheses)

SPROCKET_FOR_ALL_TYPES(SPROCKET_DENSE)
