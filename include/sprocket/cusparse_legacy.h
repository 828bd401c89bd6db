/**
 * @file
 * The routines that CUDA 11 and 12 removed from cuSPARSE, with their parameters of CUDA 10. Needs CUDA 11 or later:
 *
 *     nvcc -include sprocket/cusparse_legacy.h program.cu -lsprocket_overlay -lcusparse
 *
 * They take cuSPARSE's own handle and matrix descriptor, and work on the handle's stream. Arrays are in device memory.
 * After a failure, sprocket_last_error() says why, and so does the log of SPROCKET_LOG=1.
 */
#ifndef SPROCKET_CUSPARSE_LEGACY_H
#define SPROCKET_CUSPARSE_LEGACY_H

#include <cusparse.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The first entries of each row in ELL form, and the rest in COO form. It owns its device memory. */
typedef struct cusparseHybMat* cusparseHybMat_t;

/** How csr2hyb chooses the ELL width: the mean length of a row rounded up, userEllWidth, or the longest row. */
typedef enum {
    CUSPARSE_HYB_PARTITION_AUTO = 0,
    CUSPARSE_HYB_PARTITION_USER = 1,
    CUSPARSE_HYB_PARTITION_MAX = 2
} cusparseHybPartition_t;

cusparseStatus_t cusparseCreateHybMat(cusparseHybMat_t* hybA);
cusparseStatus_t cusparseDestroyHybMat(cusparseHybMat_t hybA);

/** Transposes CSR. Rows ascend within each column of the result. CUSPARSE_ACTION_SYMBOLIC moves no values. */
cusparseStatus_t cusparseScsr2csc(cusparseHandle_t handle, int m, int n, int nnz, const float* csrVal,
                                  const int* csrRowPtr, const int* csrColInd, float* cscVal, int* cscRowInd,
                                  int* cscColPtr, cusparseAction_t copyValues, cusparseIndexBase_t idxBase);
cusparseStatus_t cusparseDcsr2csc(cusparseHandle_t handle, int m, int n, int nnz, const double* csrVal,
                                  const int* csrRowPtr, const int* csrColInd, double* cscVal, int* cscRowInd,
                                  int* cscColPtr, cusparseAction_t copyValues, cusparseIndexBase_t idxBase);
cusparseStatus_t cusparseCcsr2csc(cusparseHandle_t handle, int m, int n, int nnz, const cuComplex* csrVal,
                                  const int* csrRowPtr, const int* csrColInd, cuComplex* cscVal, int* cscRowInd,
                                  int* cscColPtr, cusparseAction_t copyValues, cusparseIndexBase_t idxBase);
cusparseStatus_t cusparseZcsr2csc(cusparseHandle_t handle, int m, int n, int nnz, const cuDoubleComplex* csrVal,
                                  const int* csrRowPtr, const int* csrColInd, cuDoubleComplex* cscVal, int* cscRowInd,
                                  int* cscColPtr, cusparseAction_t copyValues, cusparseIndexBase_t idxBase);

/** Stores the non-zeros of column-major A. nnzPerRow and nnzPerCol come from cusparseSnnz() and its like. */
cusparseStatus_t cusparseSdense2csr(cusparseHandle_t handle, int m, int n, cusparseMatDescr_t descrA, const float* A,
                                    int lda, const int* nnzPerRow, float* csrVal, int* csrRowPtr, int* csrColInd);
cusparseStatus_t cusparseDdense2csr(cusparseHandle_t handle, int m, int n, cusparseMatDescr_t descrA, const double* A,
                                    int lda, const int* nnzPerRow, double* csrVal, int* csrRowPtr, int* csrColInd);
cusparseStatus_t cusparseCdense2csr(cusparseHandle_t handle, int m, int n, cusparseMatDescr_t descrA,
                                    const cuComplex* A, int lda, const int* nnzPerRow, cuComplex* csrVal,
                                    int* csrRowPtr, int* csrColInd);
cusparseStatus_t cusparseZdense2csr(cusparseHandle_t handle, int m, int n, cusparseMatDescr_t descrA,
                                    const cuDoubleComplex* A, int lda, const int* nnzPerRow, cuDoubleComplex* csrVal,
                                    int* csrRowPtr, int* csrColInd);
cusparseStatus_t cusparseSdense2csc(cusparseHandle_t handle, int m, int n, cusparseMatDescr_t descrA, const float* A,
                                    int lda, const int* nnzPerCol, float* cscVal, int* cscRowInd, int* cscColPtr);
cusparseStatus_t cusparseDdense2csc(cusparseHandle_t handle, int m, int n, cusparseMatDescr_t descrA, const double* A,
                                    int lda, const int* nnzPerCol, double* cscVal, int* cscRowInd, int* cscColPtr);
cusparseStatus_t cusparseCdense2csc(cusparseHandle_t handle, int m, int n, cusparseMatDescr_t descrA,
                                    const cuComplex* A, int lda, const int* nnzPerCol, cuComplex* cscVal,
                                    int* cscRowInd, int* cscColPtr);
cusparseStatus_t cusparseZdense2csc(cusparseHandle_t handle, int m, int n, cusparseMatDescr_t descrA,
                                    const cuDoubleComplex* A, int lda, const int* nnzPerCol, cuDoubleComplex* cscVal,
                                    int* cscRowInd, int* cscColPtr);

/** Writes all m x n elements of column-major A, and nothing between its columns. */
cusparseStatus_t cusparseScsr2dense(cusparseHandle_t handle, int m, int n, cusparseMatDescr_t descrA,
                                    const float* csrVal, const int* csrRowPtr, const int* csrColInd, float* A, int lda);
cusparseStatus_t cusparseDcsr2dense(cusparseHandle_t handle, int m, int n, cusparseMatDescr_t descrA,
                                    const double* csrVal, const int* csrRowPtr, const int* csrColInd, double* A,
                                    int lda);
cusparseStatus_t cusparseCcsr2dense(cusparseHandle_t handle, int m, int n, cusparseMatDescr_t descrA,
                                    const cuComplex* csrVal, const int* csrRowPtr, const int* csrColInd, cuComplex* A,
                                    int lda);
cusparseStatus_t cusparseZcsr2dense(cusparseHandle_t handle, int m, int n, cusparseMatDescr_t descrA,
                                    const cuDoubleComplex* csrVal, const int* csrRowPtr, const int* csrColInd,
                                    cuDoubleComplex* A, int lda);
cusparseStatus_t cusparseScsc2dense(cusparseHandle_t handle, int m, int n, cusparseMatDescr_t descrA,
                                    const float* cscVal, const int* cscRowInd, const int* cscColPtr, float* A, int lda);
cusparseStatus_t cusparseDcsc2dense(cusparseHandle_t handle, int m, int n, cusparseMatDescr_t descrA,
                                    const double* cscVal, const int* cscRowInd, const int* cscColPtr, double* A,
                                    int lda);
cusparseStatus_t cusparseCcsc2dense(cusparseHandle_t handle, int m, int n, cusparseMatDescr_t descrA,
                                    const cuComplex* cscVal, const int* cscRowInd, const int* cscColPtr, cuComplex* A,
                                    int lda);
cusparseStatus_t cusparseZcsc2dense(cusparseHandle_t handle, int m, int n, cusparseMatDescr_t descrA,
                                    const cuDoubleComplex* cscVal, const int* cscRowInd, const int* cscColPtr,
                                    cuDoubleComplex* A, int lda);

/** xVal[i] = y[xInd[i] - base] */
cusparseStatus_t cusparseSgthr(cusparseHandle_t handle, int nnz, const float* y, float* xVal, const int* xInd,
                               cusparseIndexBase_t idxBase);
cusparseStatus_t cusparseDgthr(cusparseHandle_t handle, int nnz, const double* y, double* xVal, const int* xInd,
                               cusparseIndexBase_t idxBase);
cusparseStatus_t cusparseCgthr(cusparseHandle_t handle, int nnz, const cuComplex* y, cuComplex* xVal, const int* xInd,
                               cusparseIndexBase_t idxBase);
cusparseStatus_t cusparseZgthr(cusparseHandle_t handle, int nnz, const cuDoubleComplex* y, cuDoubleComplex* xVal,
                               const int* xInd, cusparseIndexBase_t idxBase);

/** As gthr, and then sets those elements of y to zero. */
cusparseStatus_t cusparseSgthrz(cusparseHandle_t handle, int nnz, float* y, float* xVal, const int* xInd,
                                cusparseIndexBase_t idxBase);
cusparseStatus_t cusparseDgthrz(cusparseHandle_t handle, int nnz, double* y, double* xVal, const int* xInd,
                                cusparseIndexBase_t idxBase);
cusparseStatus_t cusparseCgthrz(cusparseHandle_t handle, int nnz, cuComplex* y, cuComplex* xVal, const int* xInd,
                                cusparseIndexBase_t idxBase);
cusparseStatus_t cusparseZgthrz(cusparseHandle_t handle, int nnz, cuDoubleComplex* y, cuDoubleComplex* xVal,
                                const int* xInd, cusparseIndexBase_t idxBase);

/** y[xInd[i] - base] = xVal[i] */
cusparseStatus_t cusparseSsctr(cusparseHandle_t handle, int nnz, const float* xVal, const int* xInd, float* y,
                               cusparseIndexBase_t idxBase);
cusparseStatus_t cusparseDsctr(cusparseHandle_t handle, int nnz, const double* xVal, const int* xInd, double* y,
                               cusparseIndexBase_t idxBase);
cusparseStatus_t cusparseCsctr(cusparseHandle_t handle, int nnz, const cuComplex* xVal, const int* xInd, cuComplex* y,
                               cusparseIndexBase_t idxBase);
cusparseStatus_t cusparseZsctr(cusparseHandle_t handle, int nnz, const cuDoubleComplex* xVal, const int* xInd,
                               cuDoubleComplex* y, cusparseIndexBase_t idxBase);

/** y = alpha op(A) x + beta y, where A is m x n. With beta 0, y is not read. The scalars follow the pointer mode. */
cusparseStatus_t cusparseScsrmv(cusparseHandle_t handle, cusparseOperation_t transA, int m, int n, int nnz,
                                const float* alpha, cusparseMatDescr_t descrA, const float* csrVal,
                                const int* csrRowPtr, const int* csrColInd, const float* x, const float* beta,
                                float* y);
cusparseStatus_t cusparseDcsrmv(cusparseHandle_t handle, cusparseOperation_t transA, int m, int n, int nnz,
                                const double* alpha, cusparseMatDescr_t descrA, const double* csrVal,
                                const int* csrRowPtr, const int* csrColInd, const double* x, const double* beta,
                                double* y);
cusparseStatus_t cusparseCcsrmv(cusparseHandle_t handle, cusparseOperation_t transA, int m, int n, int nnz,
                                const cuComplex* alpha, cusparseMatDescr_t descrA, const cuComplex* csrVal,
                                const int* csrRowPtr, const int* csrColInd, const cuComplex* x, const cuComplex* beta,
                                cuComplex* y);
cusparseStatus_t cusparseZcsrmv(cusparseHandle_t handle, cusparseOperation_t transA, int m, int n, int nnz,
                                const cuDoubleComplex* alpha, cusparseMatDescr_t descrA, const cuDoubleComplex* csrVal,
                                const int* csrRowPtr, const int* csrColInd, const cuDoubleComplex* x,
                                const cuDoubleComplex* beta, cuDoubleComplex* y);

/** Replaces the content of hybA, and waits for the stream. */
cusparseStatus_t cusparseScsr2hyb(cusparseHandle_t handle, int m, int n, cusparseMatDescr_t descrA, const float* csrVal,
                                  const int* csrRowPtr, const int* csrColInd, cusparseHybMat_t hybA, int userEllWidth,
                                  cusparseHybPartition_t partitionType);
cusparseStatus_t cusparseDcsr2hyb(cusparseHandle_t handle, int m, int n, cusparseMatDescr_t descrA,
                                  const double* csrVal, const int* csrRowPtr, const int* csrColInd,
                                  cusparseHybMat_t hybA, int userEllWidth, cusparseHybPartition_t partitionType);
cusparseStatus_t cusparseCcsr2hyb(cusparseHandle_t handle, int m, int n, cusparseMatDescr_t descrA,
                                  const cuComplex* csrVal, const int* csrRowPtr, const int* csrColInd,
                                  cusparseHybMat_t hybA, int userEllWidth, cusparseHybPartition_t partitionType);
cusparseStatus_t cusparseZcsr2hyb(cusparseHandle_t handle, int m, int n, cusparseMatDescr_t descrA,
                                  const cuDoubleComplex* csrVal, const int* csrRowPtr, const int* csrColInd,
                                  cusparseHybMat_t hybA, int userEllWidth, cusparseHybPartition_t partitionType);

/** Gives back the matrix that csr2hyb took. descrA must have the index base that it had then. */
cusparseStatus_t cusparseShyb2csr(cusparseHandle_t handle, cusparseMatDescr_t descrA, cusparseHybMat_t hybA,
                                  float* csrVal, int* csrRowPtr, int* csrColInd);
cusparseStatus_t cusparseDhyb2csr(cusparseHandle_t handle, cusparseMatDescr_t descrA, cusparseHybMat_t hybA,
                                  double* csrVal, int* csrRowPtr, int* csrColInd);
cusparseStatus_t cusparseChyb2csr(cusparseHandle_t handle, cusparseMatDescr_t descrA, cusparseHybMat_t hybA,
                                  cuComplex* csrVal, int* csrRowPtr, int* csrColInd);
cusparseStatus_t cusparseZhyb2csr(cusparseHandle_t handle, cusparseMatDescr_t descrA, cusparseHybMat_t hybA,
                                  cuDoubleComplex* csrVal, int* csrRowPtr, int* csrColInd);

/** csrmv on a HYB matrix. */
cusparseStatus_t cusparseShybmv(cusparseHandle_t handle, cusparseOperation_t transA, const float* alpha,
                                cusparseMatDescr_t descrA, cusparseHybMat_t hybA, const float* x, const float* beta,
                                float* y);
cusparseStatus_t cusparseDhybmv(cusparseHandle_t handle, cusparseOperation_t transA, const double* alpha,
                                cusparseMatDescr_t descrA, cusparseHybMat_t hybA, const double* x, const double* beta,
                                double* y);
cusparseStatus_t cusparseChybmv(cusparseHandle_t handle, cusparseOperation_t transA, const cuComplex* alpha,
                                cusparseMatDescr_t descrA, cusparseHybMat_t hybA, const cuComplex* x,
                                const cuComplex* beta, cuComplex* y);
cusparseStatus_t cusparseZhybmv(cusparseHandle_t handle, cusparseOperation_t transA, const cuDoubleComplex* alpha,
                                cusparseMatDescr_t descrA, cusparseHybMat_t hybA, const cuDoubleComplex* x,
                                const cuDoubleComplex* beta, cuDoubleComplex* y);

#ifdef __cplusplus
}
#endif

#endif
