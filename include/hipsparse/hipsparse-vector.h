/**
 * @file
 * Moving values between a sparse vector x and a dense vector y.
 */
#ifndef HIPSPARSE_VECTOR_H
#define HIPSPARSE_VECTOR_H

#include "hipsparse-types.h"

#ifdef __cplusplus
extern "C" {
#endif

/** xVal[i] = y[xInd[i] - base] */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSgthr(hipsparseHandle_t handle, int nnz, const float* y, float* xVal,
                                                  const int* xInd, hipsparseIndexBase_t idxBase);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDgthr(hipsparseHandle_t handle, int nnz, const double* y, double* xVal,
                                                  const int* xInd, hipsparseIndexBase_t idxBase);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCgthr(hipsparseHandle_t handle, int nnz, const hipComplex* y,
                                                  hipComplex* xVal, const int* xInd, hipsparseIndexBase_t idxBase);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseZgthr(hipsparseHandle_t handle, int nnz, const hipDoubleComplex* y,
                                                  hipDoubleComplex* xVal, const int* xInd,
                                                  hipsparseIndexBase_t idxBase);

/** As gthr, and then sets those elements of y to zero. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSgthrz(hipsparseHandle_t handle, int nnz, float* y, float* xVal,
                                                   const int* xInd, hipsparseIndexBase_t idxBase);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDgthrz(hipsparseHandle_t handle, int nnz, double* y, double* xVal,
                                                   const int* xInd, hipsparseIndexBase_t idxBase);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCgthrz(hipsparseHandle_t handle, int nnz, hipComplex* y, hipComplex* xVal,
                                                   const int* xInd, hipsparseIndexBase_t idxBase);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseZgthrz(hipsparseHandle_t handle, int nnz, hipDoubleComplex* y,
                                                   hipDoubleComplex* xVal, const int* xInd,
                                                   hipsparseIndexBase_t idxBase);

/** y[xInd[i] - base] = xVal[i] */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSsctr(hipsparseHandle_t handle, int nnz, const float* xVal, const int* xInd,
                                                  float* y, hipsparseIndexBase_t idxBase);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDsctr(hipsparseHandle_t handle, int nnz, const double* xVal,
                                                  const int* xInd, double* y, hipsparseIndexBase_t idxBase);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCsctr(hipsparseHandle_t handle, int nnz, const hipComplex* xVal,
                                                  const int* xInd, hipComplex* y, hipsparseIndexBase_t idxBase);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseZsctr(hipsparseHandle_t handle, int nnz, const hipDoubleComplex* xVal,
                                                  const int* xInd, hipDoubleComplex* y, hipsparseIndexBase_t idxBase);

/** gthr and sctr, for indices of either width. The two vectors have one value type, also int8, half or bfloat16. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseGather(hipsparseHandle_t handle, hipsparseConstDnVecDescr_t vecY,
                                                   hipsparseSpVecDescr_t vecX);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseScatter(hipsparseHandle_t handle, hipsparseConstSpVecDescr_t vecX,
                                                    hipsparseDnVecDescr_t vecY);

#ifdef __cplusplus
}
#endif

#endif
