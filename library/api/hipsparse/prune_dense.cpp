// pruneDense2csr, by threshold and by percentage.
#include "api/hipsparse/selection.hpp"

using namespace sprocket::front;

namespace {

dense_view check_scalars(const dense_argument& source, const pruning& keep)
{
    const dense_view a = source.checked_view();
    keep.check_scalar();
    return a;
}

/// Returns the base of the result.
int check_inputs(const dense_view& a, const pruning& keep, hipsparseMatDescr_t descr)
{
    const int base = read_traits(descr, "descr").base;
    keep.check_pointer();
    require_non_null(a.values.data, "A");
    return base;
}

void size(call c, const dense_argument& source, const pruning& keep, hipsparseMatDescr_t descr, std::size_t* bytes)
{
    const dense_view a = check_scalars(source, keep);
    require_non_null(bytes, "bufferSize");
    if (a.elements() == 0) {
        *bytes = empty_input_bytes;
        return;
    }
    check_inputs(a, keep, descr);
    *bytes = keep.buffer_bytes(c, view_of(a));
}

void count(call c, const dense_argument& source, const pruning& keep, hipsparseMatDescr_t descr, int* row_offsets,
           int* total, void* buffer)
{
    const dense_view a = check_scalars(source, keep);
    const index_array offsets(row_offsets, base_or_zero(descr));
    if (a.elements() == 0) {
        write_empty_offsets(c.ctx, offsets, a.rows);
        write_total(c, total, 0);
        return;
    }
    check_inputs(a, keep, descr);
    require_non_null(total, "nnzTotalDevHostPtr");
    require_non_null(row_offsets, csr_names.offsets);
    require_non_null(buffer, "buffer");

    keep.count(c, view_of(a), offsets, total, buffer);
}

void fill(call c, const dense_argument& source, const pruning& keep, hipsparseMatDescr_t descr,
          const compressed_arrays& arrays, void* buffer)
{
    const dense_view a = check_scalars(source, keep);
    if (a.elements() == 0) {
        return;
    }
    const csr_view target = arrays.view(a.rows, a.columns, extent::unbounded, check_inputs(a, keep, descr));
    require_non_null(buffer, "buffer");
    if (!require_arrays_unless_empty(c.ctx, target, csr_names)) {
        return;
    }
    check_offsets(c.ctx, target.offsets, target.rows, csr_names.offsets);

    keep.fill(c, view_of(a), target, buffer);
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define SPROCKET_SIZE_BY_THRESHOLD(X, T, suffix)                                                                       \
    hipsparseStatus_t hipsparse##X##pruneDense2csr##suffix(hipsparseHandle_t handle, int m, int n, const T* A,         \
                                                           int lda, const T* threshold, hipsparseMatDescr_t descr,     \
                                                           const T*, const int*, const int*, size_t* bufferSize)       \
    {                                                                                                                  \
        return api_call(handle, size, dense_argument{m, n, typed(A), lda}, pruning::by_threshold(threshold), descr,    \
                        bufferSize);                                                                                   \
    }
#define SPROCKET_PRUNE_BY_THRESHOLD(X, T)                                                                              \
    SPROCKET_SIZE_BY_THRESHOLD(X, T, _bufferSize)                                                                      \
    SPROCKET_SIZE_BY_THRESHOLD(X, T, _bufferSizeExt)                                                                   \
    hipsparseStatus_t hipsparse##X##pruneDense2csrNnz(hipsparseHandle_t handle, int m, int n, const T* A, int lda,     \
                                                      const T* threshold, hipsparseMatDescr_t descr, int* csrRowPtr,   \
                                                      int* nnzTotalDevHostPtr, void* buffer)                           \
    {                                                                                                                  \
        return api_call(handle, count, dense_argument{m, n, typed(A), lda}, pruning::by_threshold(threshold), descr,   \
                        csrRowPtr, nnzTotalDevHostPtr, buffer);                                                        \
    }                                                                                                                  \
    hipsparseStatus_t hipsparse##X##pruneDense2csr(hipsparseHandle_t handle, int m, int n, const T* A, int lda,        \
                                                   const T* threshold, hipsparseMatDescr_t descr, T* csrVal,           \
                                                   const int* csrRowPtr, int* csrColInd, void* buffer)                 \
    {                                                                                                                  \
        return api_call(handle, fill, dense_argument{m, n, typed(A), lda}, pruning::by_threshold(threshold), descr,    \
                        compressed_arrays{csrRowPtr, csrColInd, typed(csrVal)}, buffer);                               \
    }
// NOLINTEND(bugprone-macro-parentheses)

SPROCKET_FOR_REAL_TYPES(SPROCKET_PRUNE_BY_THRESHOLD)

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define SPROCKET_SIZE_BY_PERCENTAGE(X, T, suffix)                                                                      \
    hipsparseStatus_t hipsparse##X##pruneDense2csrByPercentage##suffix(                                                \
        hipsparseHandle_t handle, int m, int n, const T* A, int lda, T percentage, hipsparseMatDescr_t descr,          \
        const T*, const int*, const int*, pruneInfo_t info, size_t* bufferSize)                                        \
    {                                                                                                                  \
        return api_call(handle, size, dense_argument{m, n, typed(A), lda}, pruning::by_percentage(percentage, info),   \
                        descr, bufferSize);                                                                            \
    }
#define SPROCKET_PRUNE_BY_PERCENTAGE(X, T)                                                                             \
    SPROCKET_SIZE_BY_PERCENTAGE(X, T, _bufferSize)                                                                     \
    SPROCKET_SIZE_BY_PERCENTAGE(X, T, _bufferSizeExt)                                                                  \
    hipsparseStatus_t hipsparse##X##pruneDense2csrNnzByPercentage(                                                     \
        hipsparseHandle_t handle, int m, int n, const T* A, int lda, T percentage, hipsparseMatDescr_t descr,          \
        int* csrRowPtr, int* nnzTotalDevHostPtr, pruneInfo_t info, void* buffer)                                       \
    {                                                                                                                  \
        return api_call(handle, count, dense_argument{m, n, typed(A), lda}, pruning::by_percentage(percentage, info),  \
                        descr, csrRowPtr, nnzTotalDevHostPtr, buffer);                                                 \
    }                                                                                                                  \
    hipsparseStatus_t hipsparse##X##pruneDense2csrByPercentage(                                                        \
        hipsparseHandle_t handle, int m, int n, const T* A, int lda, T percentage, hipsparseMatDescr_t descr,          \
        T* csrVal, const int* csrRowPtr, int* csrColInd, pruneInfo_t info, void* buffer)                               \
    {                                                                                                                  \
        return api_call(handle, fill, dense_argument{m, n, typed(A), lda}, pruning::by_percentage(percentage, info),   \
                        descr, compressed_arrays{csrRowPtr, csrColInd, typed(csrVal)}, buffer);                        \
    }
// NOLINTEND(bugprone-macro-parentheses)

SPROCKET_FOR_REAL_TYPES(SPROCKET_PRUNE_BY_PERCENTAGE)
