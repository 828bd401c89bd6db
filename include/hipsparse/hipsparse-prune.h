/**
 * @file
 * Dropping small entries. Comparisons are strict, NaN is dropped, and what stays keeps its bits and its order.
 *
 * A prune takes three calls: the size query; the Nnz call, which writes m + 1 offsets and the total; and the main call,
 * which writes indices and values. `_bufferSize` and `_bufferSizeExt` are the same.
 *
 * A percentage, from 0 to 100, stands for a threshold: among N magnitudes in ascending order, the one at position
 * ceil(percentage / 100 * N) - 1, or the first. That is computed in the precision of the values, or in double if N
 * exceeds 2^24. The buffer must reach the main call as the Nnz call left it.
 */
#ifndef HIPSPARSE_PRUNE_H
#define HIPSPARSE_PRUNE_H

#include "hipsparse-types.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Column-major dense to CSR, keeping |v| > *threshold. A negative threshold keeps zeros too. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSpruneDense2csr_bufferSize(hipsparseHandle_t handle, int m, int n,
                                                                       const float* A, int lda, const float* threshold,
                                                                       hipsparseMatDescr_t descr, const float* csrVal,
                                                                       const int* csrRowPtr, const int* csrColInd,
                                                                       size_t* bufferSize);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDpruneDense2csr_bufferSize(
    hipsparseHandle_t handle, int m, int n, const double* A, int lda, const double* threshold,
    hipsparseMatDescr_t descr, const double* csrVal, const int* csrRowPtr, const int* csrColInd, size_t* bufferSize);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSpruneDense2csr_bufferSizeExt(
    hipsparseHandle_t handle, int m, int n, const float* A, int lda, const float* threshold, hipsparseMatDescr_t descr,
    const float* csrVal, const int* csrRowPtr, const int* csrColInd, size_t* bufferSize);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDpruneDense2csr_bufferSizeExt(
    hipsparseHandle_t handle, int m, int n, const double* A, int lda, const double* threshold,
    hipsparseMatDescr_t descr, const double* csrVal, const int* csrRowPtr, const int* csrColInd, size_t* bufferSize);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSpruneDense2csrNnz(hipsparseHandle_t handle, int m, int n, const float* A,
                                                               int lda, const float* threshold,
                                                               hipsparseMatDescr_t descr, int* csrRowPtr,
                                                               int* nnzTotalDevHostPtr, void* buffer);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDpruneDense2csrNnz(hipsparseHandle_t handle, int m, int n, const double* A,
                                                               int lda, const double* threshold,
                                                               hipsparseMatDescr_t descr, int* csrRowPtr,
                                                               int* nnzTotalDevHostPtr, void* buffer);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSpruneDense2csr(hipsparseHandle_t handle, int m, int n, const float* A,
                                                            int lda, const float* threshold, hipsparseMatDescr_t descr,
                                                            float* csrVal, const int* csrRowPtr, int* csrColInd,
                                                            void* buffer);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDpruneDense2csr(hipsparseHandle_t handle, int m, int n, const double* A,
                                                            int lda, const double* threshold, hipsparseMatDescr_t descr,
                                                            double* csrVal, const int* csrRowPtr, int* csrColInd,
                                                            void* buffer);

/** The same by percentage, of all m * n elements. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSpruneDense2csrByPercentage_bufferSize(
    hipsparseHandle_t handle, int m, int n, const float* A, int lda, float percentage, hipsparseMatDescr_t descr,
    const float* csrVal, const int* csrRowPtr, const int* csrColInd, pruneInfo_t info, size_t* bufferSize);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDpruneDense2csrByPercentage_bufferSize(
    hipsparseHandle_t handle, int m, int n, const double* A, int lda, double percentage, hipsparseMatDescr_t descr,
    const double* csrVal, const int* csrRowPtr, const int* csrColInd, pruneInfo_t info, size_t* bufferSize);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSpruneDense2csrByPercentage_bufferSizeExt(
    hipsparseHandle_t handle, int m, int n, const float* A, int lda, float percentage, hipsparseMatDescr_t descr,
    const float* csrVal, const int* csrRowPtr, const int* csrColInd, pruneInfo_t info, size_t* bufferSize);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDpruneDense2csrByPercentage_bufferSizeExt(
    hipsparseHandle_t handle, int m, int n, const double* A, int lda, double percentage, hipsparseMatDescr_t descr,
    const double* csrVal, const int* csrRowPtr, const int* csrColInd, pruneInfo_t info, size_t* bufferSize);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSpruneDense2csrNnzByPercentage(hipsparseHandle_t handle, int m, int n,
                                                                           const float* A, int lda, float percentage,
                                                                           hipsparseMatDescr_t descr, int* csrRowPtr,
                                                                           int* nnzTotalDevHostPtr, pruneInfo_t info,
                                                                           void* buffer);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDpruneDense2csrNnzByPercentage(hipsparseHandle_t handle, int m, int n,
                                                                           const double* A, int lda, double percentage,
                                                                           hipsparseMatDescr_t descr, int* csrRowPtr,
                                                                           int* nnzTotalDevHostPtr, pruneInfo_t info,
                                                                           void* buffer);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSpruneDense2csrByPercentage(hipsparseHandle_t handle, int m, int n,
                                                                        const float* A, int lda, float percentage,
                                                                        hipsparseMatDescr_t descr, float* csrVal,
                                                                        const int* csrRowPtr, int* csrColInd,
                                                                        pruneInfo_t info, void* buffer);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDpruneDense2csrByPercentage(hipsparseHandle_t handle, int m, int n,
                                                                        const double* A, int lda, double percentage,
                                                                        hipsparseMatDescr_t descr, double* csrVal,
                                                                        const int* csrRowPtr, int* csrColInd,
                                                                        pruneInfo_t info, void* buffer);

/**
 * CSR to CSR, keeping |v| > *threshold. The Nnz call refuses a negative threshold; to see one in device
 * memory it waits, unless the stream is being captured. Rows may be unsorted, and the two bases may differ.
 */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSpruneCsr2csr_bufferSize(hipsparseHandle_t handle, int m, int n, int nnzA,
                                                                     hipsparseMatDescr_t descrA, const float* csrValA,
                                                                     const int* csrRowPtrA, const int* csrColIndA,
                                                                     const float* threshold, hipsparseMatDescr_t descrC,
                                                                     const float* csrValC, const int* csrRowPtrC,
                                                                     const int* csrColIndC, size_t* bufferSize);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDpruneCsr2csr_bufferSize(
    hipsparseHandle_t handle, int m, int n, int nnzA, hipsparseMatDescr_t descrA, const double* csrValA,
    const int* csrRowPtrA, const int* csrColIndA, const double* threshold, hipsparseMatDescr_t descrC,
    const double* csrValC, const int* csrRowPtrC, const int* csrColIndC, size_t* bufferSize);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSpruneCsr2csr_bufferSizeExt(
    hipsparseHandle_t handle, int m, int n, int nnzA, hipsparseMatDescr_t descrA, const float* csrValA,
    const int* csrRowPtrA, const int* csrColIndA, const float* threshold, hipsparseMatDescr_t descrC,
    const float* csrValC, const int* csrRowPtrC, const int* csrColIndC, size_t* bufferSize);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDpruneCsr2csr_bufferSizeExt(
    hipsparseHandle_t handle, int m, int n, int nnzA, hipsparseMatDescr_t descrA, const double* csrValA,
    const int* csrRowPtrA, const int* csrColIndA, const double* threshold, hipsparseMatDescr_t descrC,
    const double* csrValC, const int* csrRowPtrC, const int* csrColIndC, size_t* bufferSize);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSpruneCsr2csrNnz(hipsparseHandle_t handle, int m, int n, int nnzA,
                                                             hipsparseMatDescr_t descrA, const float* csrValA,
                                                             const int* csrRowPtrA, const int* csrColIndA,
                                                             const float* threshold, hipsparseMatDescr_t descrC,
                                                             int* csrRowPtrC, int* nnzTotalDevHostPtr, void* buffer);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDpruneCsr2csrNnz(hipsparseHandle_t handle, int m, int n, int nnzA,
                                                             hipsparseMatDescr_t descrA, const double* csrValA,
                                                             const int* csrRowPtrA, const int* csrColIndA,
                                                             const double* threshold, hipsparseMatDescr_t descrC,
                                                             int* csrRowPtrC, int* nnzTotalDevHostPtr, void* buffer);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSpruneCsr2csr(hipsparseHandle_t handle, int m, int n, int nnzA,
                                                          hipsparseMatDescr_t descrA, const float* csrValA,
                                                          const int* csrRowPtrA, const int* csrColIndA,
                                                          const float* threshold, hipsparseMatDescr_t descrC,
                                                          float* csrValC, const int* csrRowPtrC, int* csrColIndC,
                                                          void* buffer);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDpruneCsr2csr(hipsparseHandle_t handle, int m, int n, int nnzA,
                                                          hipsparseMatDescr_t descrA, const double* csrValA,
                                                          const int* csrRowPtrA, const int* csrColIndA,
                                                          const double* threshold, hipsparseMatDescr_t descrC,
                                                          double* csrValC, const int* csrRowPtrC, int* csrColIndC,
                                                          void* buffer);

/** The same by percentage, of the nnzA stored entries. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSpruneCsr2csrByPercentage_bufferSize(
    hipsparseHandle_t handle, int m, int n, int nnzA, hipsparseMatDescr_t descrA, const float* csrValA,
    const int* csrRowPtrA, const int* csrColIndA, float percentage, hipsparseMatDescr_t descrC, const float* csrValC,
    const int* csrRowPtrC, const int* csrColIndC, pruneInfo_t info, size_t* bufferSize);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDpruneCsr2csrByPercentage_bufferSize(
    hipsparseHandle_t handle, int m, int n, int nnzA, hipsparseMatDescr_t descrA, const double* csrValA,
    const int* csrRowPtrA, const int* csrColIndA, double percentage, hipsparseMatDescr_t descrC, const double* csrValC,
    const int* csrRowPtrC, const int* csrColIndC, pruneInfo_t info, size_t* bufferSize);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSpruneCsr2csrByPercentage_bufferSizeExt(
    hipsparseHandle_t handle, int m, int n, int nnzA, hipsparseMatDescr_t descrA, const float* csrValA,
    const int* csrRowPtrA, const int* csrColIndA, float percentage, hipsparseMatDescr_t descrC, const float* csrValC,
    const int* csrRowPtrC, const int* csrColIndC, pruneInfo_t info, size_t* bufferSize);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDpruneCsr2csrByPercentage_bufferSizeExt(
    hipsparseHandle_t handle, int m, int n, int nnzA, hipsparseMatDescr_t descrA, const double* csrValA,
    const int* csrRowPtrA, const int* csrColIndA, double percentage, hipsparseMatDescr_t descrC, const double* csrValC,
    const int* csrRowPtrC, const int* csrColIndC, pruneInfo_t info, size_t* bufferSize);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSpruneCsr2csrNnzByPercentage(
    hipsparseHandle_t handle, int m, int n, int nnzA, hipsparseMatDescr_t descrA, const float* csrValA,
    const int* csrRowPtrA, const int* csrColIndA, float percentage, hipsparseMatDescr_t descrC, int* csrRowPtrC,
    int* nnzTotalDevHostPtr, pruneInfo_t info, void* buffer);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDpruneCsr2csrNnzByPercentage(
    hipsparseHandle_t handle, int m, int n, int nnzA, hipsparseMatDescr_t descrA, const double* csrValA,
    const int* csrRowPtrA, const int* csrColIndA, double percentage, hipsparseMatDescr_t descrC, int* csrRowPtrC,
    int* nnzTotalDevHostPtr, pruneInfo_t info, void* buffer);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSpruneCsr2csrByPercentage(hipsparseHandle_t handle, int m, int n, int nnzA,
                                                                      hipsparseMatDescr_t descrA, const float* csrValA,
                                                                      const int* csrRowPtrA, const int* csrColIndA,
                                                                      float percentage, hipsparseMatDescr_t descrC,
                                                                      float* csrValC, const int* csrRowPtrC,
                                                                      int* csrColIndC, pruneInfo_t info, void* buffer);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDpruneCsr2csrByPercentage(hipsparseHandle_t handle, int m, int n, int nnzA,
                                                                      hipsparseMatDescr_t descrA, const double* csrValA,
                                                                      const int* csrRowPtrA, const int* csrColIndA,
                                                                      double percentage, hipsparseMatDescr_t descrC,
                                                                      double* csrValC, const int* csrRowPtrC,
                                                                      int* csrColIndC, pruneInfo_t info, void* buffer);

/** Counts the entries with |v| > the real part of tol, in each row and in all. `tol` is not negative. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSnnz_compress(hipsparseHandle_t handle, int m, hipsparseMatDescr_t descrA,
                                                          const float* csrValA, const int* csrRowPtrA, int* nnzPerRow,
                                                          int* nnzC, float tol);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDnnz_compress(hipsparseHandle_t handle, int m, hipsparseMatDescr_t descrA,
                                                          const double* csrValA, const int* csrRowPtrA, int* nnzPerRow,
                                                          int* nnzC, double tol);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCnnz_compress(hipsparseHandle_t handle, int m, hipsparseMatDescr_t descrA,
                                                          const hipComplex* csrValA, const int* csrRowPtrA,
                                                          int* nnzPerRow, int* nnzC, hipComplex tol);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseZnnz_compress(hipsparseHandle_t handle, int m, hipsparseMatDescr_t descrA,
                                                          const hipDoubleComplex* csrValA, const int* csrRowPtrA,
                                                          int* nnzPerRow, int* nnzC, hipDoubleComplex tol);

/** Copies the entries that nnz_compress counted, and writes their offsets. Mind the order: indices, then offsets. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseScsr2csr_compress(hipsparseHandle_t handle, int m, int n,
                                                              hipsparseMatDescr_t descrA, const float* csrValA,
                                                              const int* csrColIndA, const int* csrRowPtrA, int nnzA,
                                                              const int* nnzPerRow, float* csrValC, int* csrColIndC,
                                                              int* csrRowPtrC, float tol);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDcsr2csr_compress(hipsparseHandle_t handle, int m, int n,
                                                              hipsparseMatDescr_t descrA, const double* csrValA,
                                                              const int* csrColIndA, const int* csrRowPtrA, int nnzA,
                                                              const int* nnzPerRow, double* csrValC, int* csrColIndC,
                                                              int* csrRowPtrC, double tol);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCcsr2csr_compress(hipsparseHandle_t handle, int m, int n,
                                                              hipsparseMatDescr_t descrA, const hipComplex* csrValA,
                                                              const int* csrColIndA, const int* csrRowPtrA, int nnzA,
                                                              const int* nnzPerRow, hipComplex* csrValC,
                                                              int* csrColIndC, int* csrRowPtrC, hipComplex tol);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseZcsr2csr_compress(hipsparseHandle_t handle, int m, int n,
                                                              hipsparseMatDescr_t descrA,
                                                              const hipDoubleComplex* csrValA, const int* csrColIndA,
                                                              const int* csrRowPtrA, int nnzA, const int* nnzPerRow,
                                                              hipDoubleComplex* csrValC, int* csrColIndC,
                                                              int* csrRowPtrC, hipDoubleComplex tol);

#ifdef __cplusplus
}
#endif

#endif
