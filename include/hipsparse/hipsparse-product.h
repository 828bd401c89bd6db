/**
 * @file
 * Products of a sparse matrix or a sparse vector with a dense vector.
 *
 * alpha, beta and the result of a dot product are wherever the handle's pointer mode says. With beta = 0, y is not
 * read. A matrix without entries, or with a zero dimension, still scales y. Overlapping x and y are refused.
 *
 * The dot products, CSC transposed, and CSR, BSR and Sliced-ELL as they are give the same bits on every run. The other
 * products add with atomics, so their rounding can vary.
 */
#ifndef HIPSPARSE_PRODUCT_H
#define HIPSPARSE_PRODUCT_H

#include "hipsparse-types.h"

#ifdef __cplusplus
extern "C" {
#endif

/**
 * y = alpha op(A) x + beta y, where A, not op(A), is m x n. A SYMMETRIC matrix also applies each entry off the diagonal
 * mirrored, and a TRIANGULAR one acts as GENERAL; both must be square. HERMITIAN is NOT_SUPPORTED. The fill mode and
 * the diagonal type play no part.
 */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseScsrmv(hipsparseHandle_t handle, hipsparseOperation_t transA, int m, int n,
                                                   int nnz, const float* alpha, hipsparseMatDescr_t descrA,
                                                   const float* csrVal, const int* csrRowPtr, const int* csrColInd,
                                                   const float* x, const float* beta, float* y);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDcsrmv(hipsparseHandle_t handle, hipsparseOperation_t transA, int m, int n,
                                                   int nnz, const double* alpha, hipsparseMatDescr_t descrA,
                                                   const double* csrVal, const int* csrRowPtr, const int* csrColInd,
                                                   const double* x, const double* beta, double* y);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCcsrmv(hipsparseHandle_t handle, hipsparseOperation_t transA, int m, int n,
                                                   int nnz, const hipComplex* alpha, hipsparseMatDescr_t descrA,
                                                   const hipComplex* csrVal, const int* csrRowPtr, const int* csrColInd,
                                                   const hipComplex* x, const hipComplex* beta, hipComplex* y);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseZcsrmv(hipsparseHandle_t handle, hipsparseOperation_t transA, int m, int n,
                                                   int nnz, const hipDoubleComplex* alpha, hipsparseMatDescr_t descrA,
                                                   const hipDoubleComplex* csrVal, const int* csrRowPtr,
                                                   const int* csrColInd, const hipDoubleComplex* x,
                                                   const hipDoubleComplex* beta, hipDoubleComplex* y);

/** csrmv for a HYB matrix, of the GENERAL type only. descrA has the base that hybA was built with. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseShybmv(hipsparseHandle_t handle, hipsparseOperation_t transA,
                                                   const float* alpha, hipsparseMatDescr_t descrA,
                                                   hipsparseHybMat_t hybA, const float* x, const float* beta, float* y);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDhybmv(hipsparseHandle_t handle, hipsparseOperation_t transA,
                                                   const double* alpha, hipsparseMatDescr_t descrA,
                                                   hipsparseHybMat_t hybA, const double* x, const double* beta,
                                                   double* y);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseChybmv(hipsparseHandle_t handle, hipsparseOperation_t transA,
                                                   const hipComplex* alpha, hipsparseMatDescr_t descrA,
                                                   hipsparseHybMat_t hybA, const hipComplex* x, const hipComplex* beta,
                                                   hipComplex* y);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseZhybmv(hipsparseHandle_t handle, hipsparseOperation_t transA,
                                                   const hipDoubleComplex* alpha, hipsparseMatDescr_t descrA,
                                                   hipsparseHybMat_t hybA, const hipDoubleComplex* x,
                                                   const hipDoubleComplex* beta, hipDoubleComplex* y);

/**
 * y = alpha op(A) x + beta y for CSR, CSC, COO, COO-AoS, BSR and Sliced-ELL, with entries in any order.
 *
 * x, y, alpha and beta have computeType. So has A, or else it is float with double, real with the complex type of its
 * precision, or hipComplex with hipDoubleComplex. Or A and x share a small type, and computeType is for the rest: int8
 * with int32, whose sums wrap, or int8, half or bfloat16 with float.
 *
 * Any alg from 0 to 8 is accepted, and all act alike. The buffer may be null.
 *
 * Preprocessing is optional, and may wait for the stream. It leaves hints in the buffer, which speed up later products
 * of matA with that buffer. They never change a result, even if the matrix or the buffer has changed since.
 */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSpMV_bufferSize(hipsparseHandle_t handle, hipsparseOperation_t opA,
                                                            const void* alpha, hipsparseConstSpMatDescr_t matA,
                                                            hipsparseConstDnVecDescr_t vecX, const void* beta,
                                                            hipsparseDnVecDescr_t vecY, hipDataType computeType,
                                                            hipsparseSpMVAlg_t alg, size_t* bufferSize);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSpMV_preprocess(hipsparseHandle_t handle, hipsparseOperation_t opA,
                                                            const void* alpha, hipsparseConstSpMatDescr_t matA,
                                                            hipsparseConstDnVecDescr_t vecX, const void* beta,
                                                            hipsparseDnVecDescr_t vecY, hipDataType computeType,
                                                            hipsparseSpMVAlg_t alg, void* externalBuffer);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSpMV(hipsparseHandle_t handle, hipsparseOperation_t opA, const void* alpha,
                                                 hipsparseConstSpMatDescr_t matA, hipsparseConstDnVecDescr_t vecX,
                                                 const void* beta, hipsparseDnVecDescr_t vecY, hipDataType computeType,
                                                 hipsparseSpMVAlg_t alg, void* externalBuffer);

/** The sum of xVal[i] y[xInd[i] - base]. Waits in either pointer mode, unless a graph is capturing it. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSdoti(hipsparseHandle_t handle, int nnz, const float* xVal, const int* xInd,
                                                  const float* y, float* result, hipsparseIndexBase_t idxBase);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDdoti(hipsparseHandle_t handle, int nnz, const double* xVal,
                                                  const int* xInd, const double* y, double* result,
                                                  hipsparseIndexBase_t idxBase);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCdoti(hipsparseHandle_t handle, int nnz, const hipComplex* xVal,
                                                  const int* xInd, const hipComplex* y, hipComplex* result,
                                                  hipsparseIndexBase_t idxBase);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseZdoti(hipsparseHandle_t handle, int nnz, const hipDoubleComplex* xVal,
                                                  const int* xInd, const hipDoubleComplex* y, hipDoubleComplex* result,
                                                  hipsparseIndexBase_t idxBase);

/** As doti, with xVal conjugated. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCdotci(hipsparseHandle_t handle, int nnz, const hipComplex* xVal,
                                                   const int* xInd, const hipComplex* y, hipComplex* result,
                                                   hipsparseIndexBase_t idxBase);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseZdotci(hipsparseHandle_t handle, int nnz, const hipDoubleComplex* xVal,
                                                   const int* xInd, const hipDoubleComplex* y, hipDoubleComplex* result,
                                                   hipsparseIndexBase_t idxBase);

/**
 * doti, or dotci for CONJUGATE_TRANSPOSE; TRANSPOSE of complex data is NOT_SUPPORTED. Both vectors have computeType, or
 * both are int8 with int32, or int8, half or bfloat16 with float. Waits only in host pointer mode.
 */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSpVV_bufferSize(hipsparseHandle_t handle, hipsparseOperation_t opX,
                                                            hipsparseConstSpVecDescr_t vecX,
                                                            hipsparseConstDnVecDescr_t vecY, void* result,
                                                            hipDataType computeType, size_t* bufferSize);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSpVV(hipsparseHandle_t handle, hipsparseOperation_t opX,
                                                 hipsparseConstSpVecDescr_t vecX, hipsparseConstDnVecDescr_t vecY,
                                                 void* result, hipDataType computeType, void* externalBuffer);

#ifdef __cplusplus
}
#endif

#endif
