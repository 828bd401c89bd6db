/**
 * @file
 * Transposing, sorting, and changing between offsets and row indices. Everything here is stable, and keeps duplicates.
 */
#ifndef HIPSPARSE_REORDER_H
#define HIPSPARSE_REORDER_H

#include "hipsparse-types.h"

#ifdef __cplusplus
extern "C" {
#endif

/**
 * CSR, sorted or not, to CSC with ascending rows. SYMBOLIC leaves the values alone, and they may be null. Waits, unless
 * a graph is capturing it.
 */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseScsr2csc(hipsparseHandle_t handle, int m, int n, int nnz,
                                                     const float* csrVal, const int* csrRowPtr, const int* csrColInd,
                                                     float* cscVal, int* cscRowInd, int* cscColPtr,
                                                     hipsparseAction_t copyValues, hipsparseIndexBase_t idxBase);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDcsr2csc(hipsparseHandle_t handle, int m, int n, int nnz,
                                                     const double* csrVal, const int* csrRowPtr, const int* csrColInd,
                                                     double* cscVal, int* cscRowInd, int* cscColPtr,
                                                     hipsparseAction_t copyValues, hipsparseIndexBase_t idxBase);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCcsr2csc(hipsparseHandle_t handle, int m, int n, int nnz,
                                                     const hipComplex* csrVal, const int* csrRowPtr,
                                                     const int* csrColInd, hipComplex* cscVal, int* cscRowInd,
                                                     int* cscColPtr, hipsparseAction_t copyValues,
                                                     hipsparseIndexBase_t idxBase);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseZcsr2csc(hipsparseHandle_t handle, int m, int n, int nnz,
                                                     const hipDoubleComplex* csrVal, const int* csrRowPtr,
                                                     const int* csrColInd, hipDoubleComplex* cscVal, int* cscRowInd,
                                                     int* cscColPtr, hipsparseAction_t copyValues,
                                                     hipsparseIndexBase_t idxBase);

/**
 * The same with the caller's buffer, and without waiting. Mind the order: offsets, then indices. `alg` has no effect.
 * Values may also be int8.
 */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCsr2cscEx2_bufferSize(
    hipsparseHandle_t handle, int m, int n, int nnz, const void* csrVal, const int* csrRowPtr, const int* csrColInd,
    void* cscVal, int* cscColPtr, int* cscRowInd, hipDataType valType, hipsparseAction_t copyValues,
    hipsparseIndexBase_t idxBase, hipsparseCsr2CscAlg_t alg, size_t* bufferSize);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCsr2cscEx2(hipsparseHandle_t handle, int m, int n, int nnz,
                                                       const void* csrVal, const int* csrRowPtr, const int* csrColInd,
                                                       void* cscVal, int* cscColPtr, int* cscRowInd,
                                                       hipDataType valType, hipsparseAction_t copyValues,
                                                       hipsparseIndexBase_t idxBase, hipsparseCsr2CscAlg_t alg,
                                                       void* buffer);

/** Writes the row of each entry. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseXcsr2coo(hipsparseHandle_t handle, const int* csrRowPtr, int nnz, int m,
                                                     int* cooRowInd, hipsparseIndexBase_t idxBase);

/** Writes m + 1 offsets from row indices that ascend. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseXcoo2csr(hipsparseHandle_t handle, const int* cooRowInd, int nnz, int m,
                                                     int* csrRowPtr, hipsparseIndexBase_t idxBase);

/** Writes 0, 1, ..., n - 1. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCreateIdentityPermutation(hipsparseHandle_t handle, int n, int* p);

/**
 * Sorts the indices of each row (CSR) or column (CSC) in place. `P`, unless null, is reordered with them: start from
 * the identity, and gather the values by it afterwards. An empty matrix needs 0 bytes.
 */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseXcsrsort_bufferSizeExt(hipsparseHandle_t handle, int m, int n, int nnz,
                                                                   const int* csrRowPtr, const int* csrColInd,
                                                                   size_t* bufferSize);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseXcsrsort(hipsparseHandle_t handle, int m, int n, int nnz,
                                                     hipsparseMatDescr_t descrA, const int* csrRowPtr, int* csrColInd,
                                                     int* P, void* buffer);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseXcscsort_bufferSizeExt(hipsparseHandle_t handle, int m, int n, int nnz,
                                                                   const int* cscColPtr, const int* cscRowInd,
                                                                   size_t* bufferSize);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseXcscsort(hipsparseHandle_t handle, int m, int n, int nnz,
                                                     hipsparseMatDescr_t descrA, const int* cscColPtr, int* cscRowInd,
                                                     int* P, void* buffer);

/** Sorts by one index and then the other, in place and in either base. `P` and the buffer are as for csrsort. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseXcoosort_bufferSizeExt(hipsparseHandle_t handle, int m, int n, int nnz,
                                                                   const int* cooRows, const int* cooCols,
                                                                   size_t* bufferSize);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseXcoosortByRow(hipsparseHandle_t handle, int m, int n, int nnz, int* cooRows,
                                                          int* cooCols, int* P, void* buffer);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseXcoosortByColumn(hipsparseHandle_t handle, int m, int n, int nnz,
                                                             int* cooRows, int* cooCols, int* P, void* buffer);

/** Sorts the indices and values of each row in place, and keeps the permutation in `info`. A new nnz allocates, which
 * waits. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseScsru2csr_bufferSizeExt(hipsparseHandle_t handle, int m, int n, int nnz,
                                                                    float* csrVal, const int* csrRowPtr, int* csrColInd,
                                                                    csru2csrInfo_t info, size_t* bufferSize);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDcsru2csr_bufferSizeExt(hipsparseHandle_t handle, int m, int n, int nnz,
                                                                    double* csrVal, const int* csrRowPtr,
                                                                    int* csrColInd, csru2csrInfo_t info,
                                                                    size_t* bufferSize);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCcsru2csr_bufferSizeExt(hipsparseHandle_t handle, int m, int n, int nnz,
                                                                    hipComplex* csrVal, const int* csrRowPtr,
                                                                    int* csrColInd, csru2csrInfo_t info,
                                                                    size_t* bufferSize);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseZcsru2csr_bufferSizeExt(hipsparseHandle_t handle, int m, int n, int nnz,
                                                                    hipDoubleComplex* csrVal, const int* csrRowPtr,
                                                                    int* csrColInd, csru2csrInfo_t info,
                                                                    size_t* bufferSize);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseScsru2csr(hipsparseHandle_t handle, int m, int n, int nnz,
                                                      hipsparseMatDescr_t descrA, float* csrVal, const int* csrRowPtr,
                                                      int* csrColInd, csru2csrInfo_t info, void* buffer);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDcsru2csr(hipsparseHandle_t handle, int m, int n, int nnz,
                                                      hipsparseMatDescr_t descrA, double* csrVal, const int* csrRowPtr,
                                                      int* csrColInd, csru2csrInfo_t info, void* buffer);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCcsru2csr(hipsparseHandle_t handle, int m, int n, int nnz,
                                                      hipsparseMatDescr_t descrA, hipComplex* csrVal,
                                                      const int* csrRowPtr, int* csrColInd, csru2csrInfo_t info,
                                                      void* buffer);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseZcsru2csr(hipsparseHandle_t handle, int m, int n, int nnz,
                                                      hipsparseMatDescr_t descrA, hipDoubleComplex* csrVal,
                                                      const int* csrRowPtr, int* csrColInd, csru2csrInfo_t info,
                                                      void* buffer);

/** Undoes the latest csru2csr of `info`, which must have had the same nnz. Takes a buffer of the same size. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseScsr2csru(hipsparseHandle_t handle, int m, int n, int nnz,
                                                      hipsparseMatDescr_t descrA, float* csrVal, const int* csrRowPtr,
                                                      int* csrColInd, csru2csrInfo_t info, void* buffer);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDcsr2csru(hipsparseHandle_t handle, int m, int n, int nnz,
                                                      hipsparseMatDescr_t descrA, double* csrVal, const int* csrRowPtr,
                                                      int* csrColInd, csru2csrInfo_t info, void* buffer);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCcsr2csru(hipsparseHandle_t handle, int m, int n, int nnz,
                                                      hipsparseMatDescr_t descrA, hipComplex* csrVal,
                                                      const int* csrRowPtr, int* csrColInd, csru2csrInfo_t info,
                                                      void* buffer);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseZcsr2csru(hipsparseHandle_t handle, int m, int n, int nnz,
                                                      hipsparseMatDescr_t descrA, hipDoubleComplex* csrVal,
                                                      const int* csrRowPtr, int* csrColInd, csru2csrInfo_t info,
                                                      void* buffer);

#ifdef __cplusplus
}
#endif

#endif
