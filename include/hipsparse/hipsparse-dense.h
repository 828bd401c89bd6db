/**
 * @file
 * Between dense and sparse. Every element but zero, of either sign, is an entry: NaN and subnormals too. The padding up
 * to the leading dimension is neither read nor written. The typed routines take column-major, GENERAL matrices.
 *
 * A sparse source may be unsorted, and its duplicates are summed. Calls to dense wait to learn whether it needs a sort,
 * unless the stream is being captured.
 */
#ifndef HIPSPARSE_DENSE_H
#define HIPSPARSE_DENSE_H

#include "hipsparse-types.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Counts the entries of each row (m counts) or each column (n counts), and of the whole matrix. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSnnz(hipsparseHandle_t handle, hipsparseDirection_t dirA, int m, int n,
                                                 hipsparseMatDescr_t descrA, const float* A, int lda,
                                                 int* nnzPerRowColumn, int* nnzTotalDevHostPtr);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDnnz(hipsparseHandle_t handle, hipsparseDirection_t dirA, int m, int n,
                                                 hipsparseMatDescr_t descrA, const double* A, int lda,
                                                 int* nnzPerRowColumn, int* nnzTotalDevHostPtr);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCnnz(hipsparseHandle_t handle, hipsparseDirection_t dirA, int m, int n,
                                                 hipsparseMatDescr_t descrA, const hipComplex* A, int lda,
                                                 int* nnzPerRowColumn, int* nnzTotalDevHostPtr);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseZnnz(hipsparseHandle_t handle, hipsparseDirection_t dirA, int m, int n,
                                                 hipsparseMatDescr_t descrA, const hipDoubleComplex* A, int lda,
                                                 int* nnzPerRowColumn, int* nnzTotalDevHostPtr);

/**
 * Given the counts from nnz, writes offsets, ascending indices and values. The CSC forms take indices before offsets.
 */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSdense2csr(hipsparseHandle_t handle, int m, int n,
                                                       hipsparseMatDescr_t descr, const float* A, int lda,
                                                       const int* nnzPerRowColumn, float* csrVal, int* csrRowPtr,
                                                       int* csrColInd);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDdense2csr(hipsparseHandle_t handle, int m, int n,
                                                       hipsparseMatDescr_t descr, const double* A, int lda,
                                                       const int* nnzPerRowColumn, double* csrVal, int* csrRowPtr,
                                                       int* csrColInd);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCdense2csr(hipsparseHandle_t handle, int m, int n,
                                                       hipsparseMatDescr_t descr, const hipComplex* A, int lda,
                                                       const int* nnzPerRowColumn, hipComplex* csrVal, int* csrRowPtr,
                                                       int* csrColInd);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseZdense2csr(hipsparseHandle_t handle, int m, int n,
                                                       hipsparseMatDescr_t descr, const hipDoubleComplex* A, int lda,
                                                       const int* nnzPerRowColumn, hipDoubleComplex* csrVal,
                                                       int* csrRowPtr, int* csrColInd);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSdense2csc(hipsparseHandle_t handle, int m, int n,
                                                       hipsparseMatDescr_t descr, const float* A, int lda,
                                                       const int* nnzPerRowColumn, float* cscVal, int* cscRowInd,
                                                       int* cscColPtr);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDdense2csc(hipsparseHandle_t handle, int m, int n,
                                                       hipsparseMatDescr_t descr, const double* A, int lda,
                                                       const int* nnzPerRowColumn, double* cscVal, int* cscRowInd,
                                                       int* cscColPtr);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCdense2csc(hipsparseHandle_t handle, int m, int n,
                                                       hipsparseMatDescr_t descr, const hipComplex* A, int lda,
                                                       const int* nnzPerRowColumn, hipComplex* cscVal, int* cscRowInd,
                                                       int* cscColPtr);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseZdense2csc(hipsparseHandle_t handle, int m, int n,
                                                       hipsparseMatDescr_t descr, const hipDoubleComplex* A, int lda,
                                                       const int* nnzPerRowColumn, hipDoubleComplex* cscVal,
                                                       int* cscRowInd, int* cscColPtr);

/** Writes all m * n elements. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseScsr2dense(hipsparseHandle_t handle, int m, int n,
                                                       hipsparseMatDescr_t descr, const float* csrVal,
                                                       const int* csrRowPtr, const int* csrColInd, float* A, int lda);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDcsr2dense(hipsparseHandle_t handle, int m, int n,
                                                       hipsparseMatDescr_t descr, const double* csrVal,
                                                       const int* csrRowPtr, const int* csrColInd, double* A, int lda);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCcsr2dense(hipsparseHandle_t handle, int m, int n,
                                                       hipsparseMatDescr_t descr, const hipComplex* csrVal,
                                                       const int* csrRowPtr, const int* csrColInd, hipComplex* A,
                                                       int lda);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseZcsr2dense(hipsparseHandle_t handle, int m, int n,
                                                       hipsparseMatDescr_t descr, const hipDoubleComplex* csrVal,
                                                       const int* csrRowPtr, const int* csrColInd, hipDoubleComplex* A,
                                                       int lda);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseScsc2dense(hipsparseHandle_t handle, int m, int n,
                                                       hipsparseMatDescr_t descr, const float* cscVal,
                                                       const int* cscRowInd, const int* cscColPtr, float* A, int lda);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDcsc2dense(hipsparseHandle_t handle, int m, int n,
                                                       hipsparseMatDescr_t descr, const double* cscVal,
                                                       const int* cscRowInd, const int* cscColPtr, double* A, int lda);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCcsc2dense(hipsparseHandle_t handle, int m, int n,
                                                       hipsparseMatDescr_t descr, const hipComplex* cscVal,
                                                       const int* cscRowInd, const int* cscColPtr, hipComplex* A,
                                                       int lda);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseZcsc2dense(hipsparseHandle_t handle, int m, int n,
                                                       hipsparseMatDescr_t descr, const hipDoubleComplex* cscVal,
                                                       const int* cscRowInd, const int* cscColPtr, hipDoubleComplex* A,
                                                       int lda);

/**
 * CSR, CSC or COO to a dense matrix of the same shape and value type, in either order. Offsets and indices are 32 and
 * 32, 64 and 32, or 64 and 64 bits wide. Values may also be half or bfloat16.
 */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSparseToDense_bufferSize(hipsparseHandle_t handle,
                                                                     hipsparseConstSpMatDescr_t matA,
                                                                     hipsparseDnMatDescr_t matB,
                                                                     hipsparseSparseToDenseAlg_t alg,
                                                                     size_t* bufferSize);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSparseToDense(hipsparseHandle_t handle, hipsparseConstSpMatDescr_t matA,
                                                          hipsparseDnMatDescr_t matB, hipsparseSparseToDenseAlg_t alg,
                                                          void* externalBuffer);

/**
 * The reverse. The analysis waits, stores the number of entries in `matB`, and writes none of its arrays. The caller
 * then allocates and sets them, and converts with the buffer as the analysis left it. COO comes out sorted by row, then
 * column.
 */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDenseToSparse_bufferSize(hipsparseHandle_t handle,
                                                                     hipsparseConstDnMatDescr_t matA,
                                                                     hipsparseSpMatDescr_t matB,
                                                                     hipsparseDenseToSparseAlg_t alg,
                                                                     size_t* bufferSize);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDenseToSparse_analysis(hipsparseHandle_t handle,
                                                                   hipsparseConstDnMatDescr_t matA,
                                                                   hipsparseSpMatDescr_t matB,
                                                                   hipsparseDenseToSparseAlg_t alg,
                                                                   void* externalBuffer);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDenseToSparse_convert(hipsparseHandle_t handle,
                                                                  hipsparseConstDnMatDescr_t matA,
                                                                  hipsparseSpMatDescr_t matB,
                                                                  hipsparseDenseToSparseAlg_t alg,
                                                                  void* externalBuffer);

#ifdef __cplusplus
}
#endif

#endif
