/**
 * @file
 * The generic API's vectors and matrices. A descriptor records what it is given, and neither reads nor owns the arrays.
 * Getters need all their outputs. Destroying null fails.
 */
#ifndef HIPSPARSE_DESCRIPTORS_H
#define HIPSPARSE_DESCRIPTORS_H

#include "hipsparse-types.h"

#ifdef __cplusplus
extern "C" {
#endif

/** A sparse vector: `nnz` of `size` elements. The arrays may be null if `nnz` is 0. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCreateSpVec(hipsparseSpVecDescr_t* spVecDescr, int64_t size, int64_t nnz,
                                                        void* indices, void* values, hipsparseIndexType_t idxType,
                                                        hipsparseIndexBase_t idxBase, hipDataType valueType);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCreateConstSpVec(hipsparseConstSpVecDescr_t* spVecDescr, int64_t size,
                                                             int64_t nnz, const void* indices, const void* values,
                                                             hipsparseIndexType_t idxType, hipsparseIndexBase_t idxBase,
                                                             hipDataType valueType);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDestroySpVec(hipsparseConstSpVecDescr_t spVecDescr);

/** Reading and changing a sparse vector. New values must not be null. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSpVecGet(hipsparseSpVecDescr_t spVecDescr, int64_t* size, int64_t* nnz,
                                                     void** indices, void** values, hipsparseIndexType_t* idxType,
                                                     hipsparseIndexBase_t* idxBase, hipDataType* valueType);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseConstSpVecGet(hipsparseConstSpVecDescr_t spVecDescr, int64_t* size,
                                                          int64_t* nnz, const void** indices, const void** values,
                                                          hipsparseIndexType_t* idxType, hipsparseIndexBase_t* idxBase,
                                                          hipDataType* valueType);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSpVecGetIndexBase(hipsparseConstSpVecDescr_t spVecDescr,
                                                              hipsparseIndexBase_t* idxBase);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSpVecGetValues(hipsparseSpVecDescr_t spVecDescr, void** values);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseConstSpVecGetValues(hipsparseConstSpVecDescr_t spVecDescr,
                                                                const void** values);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSpVecSetValues(hipsparseSpVecDescr_t spVecDescr, void* values);

/**
 * A sparse matrix of at most rows * cols entries. Any array may be null if `nnz` is 0. CooAoS has one index array, in
 * which rows and columns alternate.
 */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCreateCoo(hipsparseSpMatDescr_t* spMatDescr, int64_t rows, int64_t cols,
                                                      int64_t nnz, void* cooRowInd, void* cooColInd, void* cooValues,
                                                      hipsparseIndexType_t cooIdxType, hipsparseIndexBase_t idxBase,
                                                      hipDataType valueType);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCreateConstCoo(hipsparseConstSpMatDescr_t* spMatDescr, int64_t rows,
                                                           int64_t cols, int64_t nnz, const void* cooRowInd,
                                                           const void* cooColInd, const void* cooValues,
                                                           hipsparseIndexType_t cooIdxType,
                                                           hipsparseIndexBase_t idxBase, hipDataType valueType);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCreateCooAoS(hipsparseSpMatDescr_t* spMatDescr, int64_t rows, int64_t cols,
                                                         int64_t nnz, void* cooInd, void* cooValues,
                                                         hipsparseIndexType_t cooIdxType, hipsparseIndexBase_t idxBase,
                                                         hipDataType valueType);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCreateCsr(hipsparseSpMatDescr_t* spMatDescr, int64_t rows, int64_t cols,
                                                      int64_t nnz, void* csrRowOffsets, void* csrColInd,
                                                      void* csrValues, hipsparseIndexType_t csrRowOffsetsType,
                                                      hipsparseIndexType_t csrColIndType, hipsparseIndexBase_t idxBase,
                                                      hipDataType valueType);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCreateConstCsr(hipsparseConstSpMatDescr_t* spMatDescr, int64_t rows,
                                                           int64_t cols, int64_t nnz, const void* csrRowOffsets,
                                                           const void* csrColInd, const void* csrValues,
                                                           hipsparseIndexType_t csrRowOffsetsType,
                                                           hipsparseIndexType_t csrColIndType,
                                                           hipsparseIndexBase_t idxBase, hipDataType valueType);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCreateCsc(hipsparseSpMatDescr_t* spMatDescr, int64_t rows, int64_t cols,
                                                      int64_t nnz, void* cscColOffsets, void* cscRowInd,
                                                      void* cscValues, hipsparseIndexType_t cscColOffsetsType,
                                                      hipsparseIndexType_t cscRowIndType, hipsparseIndexBase_t idxBase,
                                                      hipDataType valueType);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCreateConstCsc(hipsparseConstSpMatDescr_t* spMatDescr, int64_t rows,
                                                           int64_t cols, int64_t nnz, const void* cscColOffsets,
                                                           const void* cscRowInd, const void* cscValues,
                                                           hipsparseIndexType_t cscColOffsetsType,
                                                           hipsparseIndexType_t cscRowIndType,
                                                           hipsparseIndexBase_t idxBase, hipDataType valueType);

/**
 * Sliced-ELL: slices of `sliceSize` rows, the last one too, each padded to one width and stored column by column. There
 * is an offset for each slice and one more. `sellValuesSize` counts entries and padding, whose column index is -1 in
 * either base and whose value is ignored. Any array may be null if `sellValuesSize` is 0.
 */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCreateSlicedEll(hipsparseSpMatDescr_t* spMatDescr, int64_t rows,
                                                            int64_t cols, int64_t nnz, int64_t sellValuesSize,
                                                            int64_t sliceSize, void* sellSliceOffsets, void* sellColInd,
                                                            void* sellValues, hipsparseIndexType_t sellSliceOffsetsType,
                                                            hipsparseIndexType_t sellColIndType,
                                                            hipsparseIndexBase_t idxBase, hipDataType valueType);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCreateConstSlicedEll(hipsparseConstSpMatDescr_t* spMatDescr, int64_t rows,
                                                                 int64_t cols, int64_t nnz, int64_t sellValuesSize,
                                                                 int64_t sliceSize, const void* sellSliceOffsets,
                                                                 const void* sellColInd, const void* sellValues,
                                                                 hipsparseIndexType_t sellSliceOffsetsType,
                                                                 hipsparseIndexType_t sellColIndType,
                                                                 hipsparseIndexBase_t idxBase, hipDataType valueType);

/**
 * BSR: mb x nb square blocks, of which `nnzb` are stored, each in `order`. SpMatGetSize returns those three numbers.
 * Any array may be null if `nnzb` is 0.
 */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCreateBsr(hipsparseSpMatDescr_t* spMatDescr, int64_t mb, int64_t nb,
                                                      int64_t nnzb, int64_t rowBlockDim, int64_t colBlockDim,
                                                      void* bsrRowPtr, void* bsrColInd, void* bsrValues,
                                                      hipsparseIndexType_t bsrRowPtrType,
                                                      hipsparseIndexType_t bsrColIndType, hipsparseIndexBase_t idxBase,
                                                      hipDataType valueType, hipsparseOrder_t order);
HIPSPARSE_EXPORT hipsparseStatus_t
hipsparseCreateConstBsr(hipsparseConstSpMatDescr_t* spMatDescr, int64_t mb, int64_t nb, int64_t nnzb,
                        int64_t rowBlockDim, int64_t colBlockDim, const void* bsrRowPtr, const void* bsrColInd,
                        const void* bsrValues, hipsparseIndexType_t bsrRowPtrType, hipsparseIndexType_t bsrColIndType,
                        hipsparseIndexBase_t idxBase, hipDataType valueType, hipsparseOrder_t order);

/** A Blocked-ELL matrix is only the target of DenseToSparse. One call destroys every format. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCreateBlockedEll(hipsparseSpMatDescr_t* spMatDescr, int64_t rows,
                                                             int64_t cols, int64_t ellBlockSize, int64_t ellCols,
                                                             void* ellColInd, void* ellValue,
                                                             hipsparseIndexType_t ellIdxType,
                                                             hipsparseIndexBase_t idxBase, hipDataType valueType);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCreateConstBlockedEll(hipsparseConstSpMatDescr_t* spMatDescr, int64_t rows,
                                                                  int64_t cols, int64_t ellBlockSize, int64_t ellCols,
                                                                  const void* ellColInd, const void* ellValue,
                                                                  hipsparseIndexType_t ellIdxType,
                                                                  hipsparseIndexBase_t idxBase, hipDataType valueType);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDestroySpMat(hipsparseConstSpMatDescr_t spMatDescr);

/** All that the matrix was created with. The format is not checked. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCooGet(hipsparseSpMatDescr_t spMatDescr, int64_t* rows, int64_t* cols,
                                                   int64_t* nnz, void** cooRowInd, void** cooColInd, void** cooValues,
                                                   hipsparseIndexType_t* idxType, hipsparseIndexBase_t* idxBase,
                                                   hipDataType* valueType);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseConstCooGet(hipsparseConstSpMatDescr_t spMatDescr, int64_t* rows,
                                                        int64_t* cols, int64_t* nnz, const void** cooRowInd,
                                                        const void** cooColInd, const void** cooValues,
                                                        hipsparseIndexType_t* idxType, hipsparseIndexBase_t* idxBase,
                                                        hipDataType* valueType);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCooAoSGet(hipsparseSpMatDescr_t spMatDescr, int64_t* rows, int64_t* cols,
                                                      int64_t* nnz, void** cooInd, void** cooValues,
                                                      hipsparseIndexType_t* idxType, hipsparseIndexBase_t* idxBase,
                                                      hipDataType* valueType);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCsrGet(hipsparseSpMatDescr_t spMatDescr, int64_t* rows, int64_t* cols,
                                                   int64_t* nnz, void** csrRowOffsets, void** csrColInd,
                                                   void** csrValues, hipsparseIndexType_t* csrRowOffsetsType,
                                                   hipsparseIndexType_t* csrColIndType, hipsparseIndexBase_t* idxBase,
                                                   hipDataType* valueType);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseConstCsrGet(hipsparseConstSpMatDescr_t spMatDescr, int64_t* rows,
                                                        int64_t* cols, int64_t* nnz, const void** csrRowOffsets,
                                                        const void** csrColInd, const void** csrValues,
                                                        hipsparseIndexType_t* csrRowOffsetsType,
                                                        hipsparseIndexType_t* csrColIndType,
                                                        hipsparseIndexBase_t* idxBase, hipDataType* valueType);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCscGet(hipsparseSpMatDescr_t spMatDescr, int64_t* rows, int64_t* cols,
                                                   int64_t* nnz, void** cscColOffsets, void** cscRowInd,
                                                   void** cscValues, hipsparseIndexType_t* cscColOffsetsType,
                                                   hipsparseIndexType_t* cscRowIndType, hipsparseIndexBase_t* idxBase,
                                                   hipDataType* valueType);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseConstCscGet(hipsparseConstSpMatDescr_t spMatDescr, int64_t* rows,
                                                        int64_t* cols, int64_t* nnz, const void** cscColOffsets,
                                                        const void** cscRowInd, const void** cscValues,
                                                        hipsparseIndexType_t* cscColOffsetsType,
                                                        hipsparseIndexType_t* cscRowIndType,
                                                        hipsparseIndexBase_t* idxBase, hipDataType* valueType);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseBlockedEllGet(hipsparseSpMatDescr_t spMatDescr, int64_t* rows,
                                                          int64_t* cols, int64_t* ellBlockSize, int64_t* ellCols,
                                                          void** ellColInd, void** ellValue,
                                                          hipsparseIndexType_t* ellIdxType,
                                                          hipsparseIndexBase_t* idxBase, hipDataType* valueType);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseConstBlockedEllGet(hipsparseConstSpMatDescr_t spMatDescr, int64_t* rows,
                                                               int64_t* cols, int64_t* ellBlockSize, int64_t* ellCols,
                                                               const void** ellColInd, const void** ellValue,
                                                               hipsparseIndexType_t* ellIdxType,
                                                               hipsparseIndexBase_t* idxBase, hipDataType* valueType);

/** Replaces the arrays and keeps nnz. Offsets must not be null; the others may be if nnz is 0. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCsrSetPointers(hipsparseSpMatDescr_t spMatDescr, void* csrRowOffsets,
                                                           void* csrColInd, void* csrValues);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCscSetPointers(hipsparseSpMatDescr_t spMatDescr, void* cscColOffsets,
                                                           void* cscRowInd, void* cscValues);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCooSetPointers(hipsparseSpMatDescr_t spMatDescr, void* cooRowInd,
                                                           void* cooColInd, void* cooValues);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseBlockedEllSetPointers(hipsparseSpMatDescr_t spMatDescr, void* ellColInd,
                                                                  void* ellValue);

/** Single properties, for any format. New values must not be null. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSpMatGetSize(hipsparseConstSpMatDescr_t spMatDescr, int64_t* rows,
                                                         int64_t* cols, int64_t* nnz);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSpMatGetFormat(hipsparseConstSpMatDescr_t spMatDescr,
                                                           hipsparseFormat_t* format);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSpMatGetIndexBase(hipsparseConstSpMatDescr_t spMatDescr,
                                                              hipsparseIndexBase_t* idxBase);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSpMatGetValues(hipsparseSpMatDescr_t spMatDescr, void** values);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseConstSpMatGetValues(hipsparseConstSpMatDescr_t spMatDescr,
                                                                const void** values);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSpMatSetValues(hipsparseSpMatDescr_t spMatDescr, void* values);

/** A count of 1 or more, and strides of 0 or more. No routine here looks at them. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSpMatGetStridedBatch(hipsparseConstSpMatDescr_t spMatDescr,
                                                                 int* batchCount);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSpMatSetStridedBatch(hipsparseSpMatDescr_t spMatDescr, int batchCount);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCooSetStridedBatch(hipsparseSpMatDescr_t spMatDescr, int batchCount,
                                                               int64_t batchStride);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCsrSetStridedBatch(hipsparseSpMatDescr_t spMatDescr, int batchCount,
                                                               int64_t offsetsBatchStride,
                                                               int64_t columnsValuesBatchStride);

/** `data` is a hipsparseFillMode_t or a hipsparseDiagType_t in host memory. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSpMatGetAttribute(hipsparseConstSpMatDescr_t spMatDescr,
                                                              hipsparseSpMatAttribute_t attribute, void* data,
                                                              size_t dataSize);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSpMatSetAttribute(hipsparseSpMatDescr_t spMatDescr,
                                                              hipsparseSpMatAttribute_t attribute, const void* data,
                                                              size_t dataSize);

/** A dense vector. It may be created with null values if it is empty. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCreateDnVec(hipsparseDnVecDescr_t* dnVecDescr, int64_t size, void* values,
                                                        hipDataType valueType);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCreateConstDnVec(hipsparseConstDnVecDescr_t* dnVecDescr, int64_t size,
                                                             const void* values, hipDataType valueType);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDestroyDnVec(hipsparseConstDnVecDescr_t dnVecDescr);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDnVecGet(hipsparseDnVecDescr_t dnVecDescr, int64_t* size, void** values,
                                                     hipDataType* valueType);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseConstDnVecGet(hipsparseConstDnVecDescr_t dnVecDescr, int64_t* size,
                                                          const void** values, hipDataType* valueType);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDnVecGetValues(hipsparseDnVecDescr_t dnVecDescr, void** values);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseConstDnVecGetValues(hipsparseConstDnVecDescr_t dnVecDescr,
                                                                const void** values);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDnVecSetValues(hipsparseDnVecDescr_t dnVecDescr, void* values);

/** A dense matrix. `ld` is at least 1, and at least the length of a column (ORDER_COL) or of a row (ORDER_ROW). */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCreateDnMat(hipsparseDnMatDescr_t* dnMatDescr, int64_t rows, int64_t cols,
                                                        int64_t ld, void* values, hipDataType valueType,
                                                        hipsparseOrder_t order);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCreateConstDnMat(hipsparseConstDnMatDescr_t* dnMatDescr, int64_t rows,
                                                             int64_t cols, int64_t ld, const void* values,
                                                             hipDataType valueType, hipsparseOrder_t order);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDestroyDnMat(hipsparseConstDnMatDescr_t dnMatDescr);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDnMatGet(hipsparseDnMatDescr_t dnMatDescr, int64_t* rows, int64_t* cols,
                                                     int64_t* ld, void** values, hipDataType* valueType,
                                                     hipsparseOrder_t* order);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseConstDnMatGet(hipsparseConstDnMatDescr_t dnMatDescr, int64_t* rows,
                                                          int64_t* cols, int64_t* ld, const void** values,
                                                          hipDataType* valueType, hipsparseOrder_t* order);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDnMatGetValues(hipsparseDnMatDescr_t dnMatDescr, void** values);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseConstDnMatGetValues(hipsparseConstDnMatDescr_t dnMatDescr,
                                                                const void** values);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDnMatSetValues(hipsparseDnMatDescr_t dnMatDescr, void* values);

/** With a count above 1, the stride must span a whole matrix. No routine here looks at them. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDnMatGetStridedBatch(hipsparseConstDnMatDescr_t dnMatDescr, int* batchCount,
                                                                 int64_t* batchStride);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDnMatSetStridedBatch(hipsparseDnMatDescr_t dnMatDescr, int batchCount,
                                                                 int64_t batchStride);

#ifdef __cplusplus
}
#endif

#endif
