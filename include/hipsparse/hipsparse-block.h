/**
 * @file
 * Block formats and HYB. A BSR block is square, and a GEBSR block has any shape; the direction says whether its cells
 * are stored by row or by column. Input and output each have their own base.
 *
 * An Nnz call writes the offsets of the block rows and the number of blocks; the main call then writes the rest.
 *
 * The source of a conversion to blocks may have unsorted rows, and its duplicates are summed. Such a call waits to
 * learn whether it needs a sort, unless the stream is being captured.
 */
#ifndef HIPSPARSE_BLOCK_H
#define HIPSPARSE_BLOCK_H

#include "hipsparse-types.h"

#ifdef __cplusplus
extern "C" {
#endif

/** CSR to BSR. Any stored entry makes a block, whose other cells are zero. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseXcsr2bsrNnz(hipsparseHandle_t handle, hipsparseDirection_t dirA, int m,
                                                        int n, hipsparseMatDescr_t descrA, const int* csrRowPtrA,
                                                        const int* csrColIndA, int blockDim, hipsparseMatDescr_t descrC,
                                                        int* bsrRowPtrC, int* bsrNnzb);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseScsr2bsr(hipsparseHandle_t handle, hipsparseDirection_t dirA, int m, int n,
                                                     hipsparseMatDescr_t descrA, const float* csrValA,
                                                     const int* csrRowPtrA, const int* csrColIndA, int blockDim,
                                                     hipsparseMatDescr_t descrC, float* bsrValC, int* bsrRowPtrC,
                                                     int* bsrColIndC);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDcsr2bsr(hipsparseHandle_t handle, hipsparseDirection_t dirA, int m, int n,
                                                     hipsparseMatDescr_t descrA, const double* csrValA,
                                                     const int* csrRowPtrA, const int* csrColIndA, int blockDim,
                                                     hipsparseMatDescr_t descrC, double* bsrValC, int* bsrRowPtrC,
                                                     int* bsrColIndC);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCcsr2bsr(hipsparseHandle_t handle, hipsparseDirection_t dirA, int m, int n,
                                                     hipsparseMatDescr_t descrA, const hipComplex* csrValA,
                                                     const int* csrRowPtrA, const int* csrColIndA, int blockDim,
                                                     hipsparseMatDescr_t descrC, hipComplex* bsrValC, int* bsrRowPtrC,
                                                     int* bsrColIndC);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseZcsr2bsr(hipsparseHandle_t handle, hipsparseDirection_t dirA, int m, int n,
                                                     hipsparseMatDescr_t descrA, const hipDoubleComplex* csrValA,
                                                     const int* csrRowPtrA, const int* csrColIndA, int blockDim,
                                                     hipsparseMatDescr_t descrC, hipDoubleComplex* bsrValC,
                                                     int* bsrRowPtrC, int* bsrColIndC);

/** The same for any block shape. The buffer may be null. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseScsr2gebsr_bufferSize(hipsparseHandle_t handle, hipsparseDirection_t dir,
                                                                  int m, int n, hipsparseMatDescr_t csr_descr,
                                                                  const float* csr_val, const int* csr_row_ptr,
                                                                  const int* csr_col_ind, int row_block_dim,
                                                                  int col_block_dim, size_t* p_buffer_size);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDcsr2gebsr_bufferSize(hipsparseHandle_t handle, hipsparseDirection_t dir,
                                                                  int m, int n, hipsparseMatDescr_t csr_descr,
                                                                  const double* csr_val, const int* csr_row_ptr,
                                                                  const int* csr_col_ind, int row_block_dim,
                                                                  int col_block_dim, size_t* p_buffer_size);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCcsr2gebsr_bufferSize(hipsparseHandle_t handle, hipsparseDirection_t dir,
                                                                  int m, int n, hipsparseMatDescr_t csr_descr,
                                                                  const hipComplex* csr_val, const int* csr_row_ptr,
                                                                  const int* csr_col_ind, int row_block_dim,
                                                                  int col_block_dim, size_t* p_buffer_size);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseZcsr2gebsr_bufferSize(hipsparseHandle_t handle, hipsparseDirection_t dir,
                                                                  int m, int n, hipsparseMatDescr_t csr_descr,
                                                                  const hipDoubleComplex* csr_val,
                                                                  const int* csr_row_ptr, const int* csr_col_ind,
                                                                  int row_block_dim, int col_block_dim,
                                                                  size_t* p_buffer_size);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseXcsr2gebsrNnz(hipsparseHandle_t handle, hipsparseDirection_t dir, int m,
                                                          int n, hipsparseMatDescr_t csr_descr, const int* csr_row_ptr,
                                                          const int* csr_col_ind, hipsparseMatDescr_t bsr_descr,
                                                          int* bsr_row_ptr, int row_block_dim, int col_block_dim,
                                                          int* bsr_nnz_devhost, void* p_buffer);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseScsr2gebsr(hipsparseHandle_t handle, hipsparseDirection_t dir, int m, int n,
                                                       hipsparseMatDescr_t csr_descr, const float* csr_val,
                                                       const int* csr_row_ptr, const int* csr_col_ind,
                                                       hipsparseMatDescr_t bsr_descr, float* bsr_val, int* bsr_row_ptr,
                                                       int* bsr_col_ind, int row_block_dim, int col_block_dim,
                                                       void* p_buffer);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDcsr2gebsr(hipsparseHandle_t handle, hipsparseDirection_t dir, int m, int n,
                                                       hipsparseMatDescr_t csr_descr, const double* csr_val,
                                                       const int* csr_row_ptr, const int* csr_col_ind,
                                                       hipsparseMatDescr_t bsr_descr, double* bsr_val, int* bsr_row_ptr,
                                                       int* bsr_col_ind, int row_block_dim, int col_block_dim,
                                                       void* p_buffer);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCcsr2gebsr(hipsparseHandle_t handle, hipsparseDirection_t dir, int m, int n,
                                                       hipsparseMatDescr_t csr_descr, const hipComplex* csr_val,
                                                       const int* csr_row_ptr, const int* csr_col_ind,
                                                       hipsparseMatDescr_t bsr_descr, hipComplex* bsr_val,
                                                       int* bsr_row_ptr, int* bsr_col_ind, int row_block_dim,
                                                       int col_block_dim, void* p_buffer);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseZcsr2gebsr(hipsparseHandle_t handle, hipsparseDirection_t dir, int m, int n,
                                                       hipsparseMatDescr_t csr_descr, const hipDoubleComplex* csr_val,
                                                       const int* csr_row_ptr, const int* csr_col_ind,
                                                       hipsparseMatDescr_t bsr_descr, hipDoubleComplex* bsr_val,
                                                       int* bsr_row_ptr, int* bsr_col_ind, int row_block_dim,
                                                       int col_block_dim, void* p_buffer);

/** Every cell of every block becomes an entry, zero or not. Writes the offsets too. If rows x columns exceeds int,
 * waits to check that the entries do not; a capture skips that. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSbsr2csr(hipsparseHandle_t handle, hipsparseDirection_t dirA, int mb,
                                                     int nb, hipsparseMatDescr_t descrA, const float* bsrValA,
                                                     const int* bsrRowPtrA, const int* bsrColIndA, int blockDim,
                                                     hipsparseMatDescr_t descrC, float* csrValC, int* csrRowPtrC,
                                                     int* csrColIndC);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDbsr2csr(hipsparseHandle_t handle, hipsparseDirection_t dirA, int mb,
                                                     int nb, hipsparseMatDescr_t descrA, const double* bsrValA,
                                                     const int* bsrRowPtrA, const int* bsrColIndA, int blockDim,
                                                     hipsparseMatDescr_t descrC, double* csrValC, int* csrRowPtrC,
                                                     int* csrColIndC);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCbsr2csr(hipsparseHandle_t handle, hipsparseDirection_t dirA, int mb,
                                                     int nb, hipsparseMatDescr_t descrA, const hipComplex* bsrValA,
                                                     const int* bsrRowPtrA, const int* bsrColIndA, int blockDim,
                                                     hipsparseMatDescr_t descrC, hipComplex* csrValC, int* csrRowPtrC,
                                                     int* csrColIndC);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseZbsr2csr(hipsparseHandle_t handle, hipsparseDirection_t dirA, int mb,
                                                     int nb, hipsparseMatDescr_t descrA,
                                                     const hipDoubleComplex* bsrValA, const int* bsrRowPtrA,
                                                     const int* bsrColIndA, int blockDim, hipsparseMatDescr_t descrC,
                                                     hipDoubleComplex* csrValC, int* csrRowPtrC, int* csrColIndC);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSgebsr2csr(hipsparseHandle_t handle, hipsparseDirection_t dirA, int mb,
                                                       int nb, hipsparseMatDescr_t descrA, const float* bsrValA,
                                                       const int* bsrRowPtrA, const int* bsrColIndA, int rowBlockDim,
                                                       int colBlockDim, hipsparseMatDescr_t descrC, float* csrValC,
                                                       int* csrRowPtrC, int* csrColIndC);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDgebsr2csr(hipsparseHandle_t handle, hipsparseDirection_t dirA, int mb,
                                                       int nb, hipsparseMatDescr_t descrA, const double* bsrValA,
                                                       const int* bsrRowPtrA, const int* bsrColIndA, int rowBlockDim,
                                                       int colBlockDim, hipsparseMatDescr_t descrC, double* csrValC,
                                                       int* csrRowPtrC, int* csrColIndC);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCgebsr2csr(hipsparseHandle_t handle, hipsparseDirection_t dirA, int mb,
                                                       int nb, hipsparseMatDescr_t descrA, const hipComplex* bsrValA,
                                                       const int* bsrRowPtrA, const int* bsrColIndA, int rowBlockDim,
                                                       int colBlockDim, hipsparseMatDescr_t descrC, hipComplex* csrValC,
                                                       int* csrRowPtrC, int* csrColIndC);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseZgebsr2csr(hipsparseHandle_t handle, hipsparseDirection_t dirA, int mb,
                                                       int nb, hipsparseMatDescr_t descrA,
                                                       const hipDoubleComplex* bsrValA, const int* bsrRowPtrA,
                                                       const int* bsrColIndA, int rowBlockDim, int colBlockDim,
                                                       hipsparseMatDescr_t descrC, hipDoubleComplex* csrValC,
                                                       int* csrRowPtrC, int* csrColIndC);

/** Transposes the pattern of blocks as csr2csc does. The cells within a block stay as they are. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSgebsr2gebsc_bufferSize(hipsparseHandle_t handle, int mb, int nb, int nnzb,
                                                                    const float* bsr_val, const int* bsr_row_ptr,
                                                                    const int* bsr_col_ind, int row_block_dim,
                                                                    int col_block_dim, size_t* p_buffer_size);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDgebsr2gebsc_bufferSize(hipsparseHandle_t handle, int mb, int nb, int nnzb,
                                                                    const double* bsr_val, const int* bsr_row_ptr,
                                                                    const int* bsr_col_ind, int row_block_dim,
                                                                    int col_block_dim, size_t* p_buffer_size);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCgebsr2gebsc_bufferSize(hipsparseHandle_t handle, int mb, int nb, int nnzb,
                                                                    const hipComplex* bsr_val, const int* bsr_row_ptr,
                                                                    const int* bsr_col_ind, int row_block_dim,
                                                                    int col_block_dim, size_t* p_buffer_size);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseZgebsr2gebsc_bufferSize(hipsparseHandle_t handle, int mb, int nb, int nnzb,
                                                                    const hipDoubleComplex* bsr_val,
                                                                    const int* bsr_row_ptr, const int* bsr_col_ind,
                                                                    int row_block_dim, int col_block_dim,
                                                                    size_t* p_buffer_size);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSgebsr2gebsc(hipsparseHandle_t handle, int mb, int nb, int nnzb,
                                                         const float* bsr_val, const int* bsr_row_ptr,
                                                         const int* bsr_col_ind, int row_block_dim, int col_block_dim,
                                                         float* bsc_val, int* bsc_row_ind, int* bsc_col_ptr,
                                                         hipsparseAction_t copy_values, hipsparseIndexBase_t idx_base,
                                                         void* temp_buffer);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDgebsr2gebsc(hipsparseHandle_t handle, int mb, int nb, int nnzb,
                                                         const double* bsr_val, const int* bsr_row_ptr,
                                                         const int* bsr_col_ind, int row_block_dim, int col_block_dim,
                                                         double* bsc_val, int* bsc_row_ind, int* bsc_col_ptr,
                                                         hipsparseAction_t copy_values, hipsparseIndexBase_t idx_base,
                                                         void* temp_buffer);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCgebsr2gebsc(hipsparseHandle_t handle, int mb, int nb, int nnzb,
                                                         const hipComplex* bsr_val, const int* bsr_row_ptr,
                                                         const int* bsr_col_ind, int row_block_dim, int col_block_dim,
                                                         hipComplex* bsc_val, int* bsc_row_ind, int* bsc_col_ptr,
                                                         hipsparseAction_t copy_values, hipsparseIndexBase_t idx_base,
                                                         void* temp_buffer);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseZgebsr2gebsc(hipsparseHandle_t handle, int mb, int nb, int nnzb,
                                                         const hipDoubleComplex* bsr_val, const int* bsr_row_ptr,
                                                         const int* bsr_col_ind, int row_block_dim, int col_block_dim,
                                                         hipDoubleComplex* bsc_val, int* bsc_row_ind, int* bsc_col_ptr,
                                                         hipsparseAction_t copy_values, hipsparseIndexBase_t idx_base,
                                                         void* temp_buffer);

/** Changes the block shape, with the result of going through CSR. The size of this buffer is an int. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSgebsr2gebsr_bufferSize(
    hipsparseHandle_t handle, hipsparseDirection_t dirA, int mb, int nb, int nnzb, hipsparseMatDescr_t descrA,
    const float* bsrValA, const int* bsrRowPtrA, const int* bsrColIndA, int rowBlockDimA, int colBlockDimA,
    int rowBlockDimC, int colBlockDimC, int* bufferSize);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDgebsr2gebsr_bufferSize(
    hipsparseHandle_t handle, hipsparseDirection_t dirA, int mb, int nb, int nnzb, hipsparseMatDescr_t descrA,
    const double* bsrValA, const int* bsrRowPtrA, const int* bsrColIndA, int rowBlockDimA, int colBlockDimA,
    int rowBlockDimC, int colBlockDimC, int* bufferSize);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCgebsr2gebsr_bufferSize(
    hipsparseHandle_t handle, hipsparseDirection_t dirA, int mb, int nb, int nnzb, hipsparseMatDescr_t descrA,
    const hipComplex* bsrValA, const int* bsrRowPtrA, const int* bsrColIndA, int rowBlockDimA, int colBlockDimA,
    int rowBlockDimC, int colBlockDimC, int* bufferSize);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseZgebsr2gebsr_bufferSize(
    hipsparseHandle_t handle, hipsparseDirection_t dirA, int mb, int nb, int nnzb, hipsparseMatDescr_t descrA,
    const hipDoubleComplex* bsrValA, const int* bsrRowPtrA, const int* bsrColIndA, int rowBlockDimA, int colBlockDimA,
    int rowBlockDimC, int colBlockDimC, int* bufferSize);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseXgebsr2gebsrNnz(
    hipsparseHandle_t handle, hipsparseDirection_t dirA, int mb, int nb, int nnzb, hipsparseMatDescr_t descrA,
    const int* bsrRowPtrA, const int* bsrColIndA, int rowBlockDimA, int colBlockDimA, hipsparseMatDescr_t descrC,
    int* bsrRowPtrC, int rowBlockDimC, int colBlockDimC, int* nnzTotalDevHostPtr, void* buffer);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSgebsr2gebsr(hipsparseHandle_t handle, hipsparseDirection_t dirA, int mb,
                                                         int nb, int nnzb, hipsparseMatDescr_t descrA,
                                                         const float* bsrValA, const int* bsrRowPtrA,
                                                         const int* bsrColIndA, int rowBlockDimA, int colBlockDimA,
                                                         hipsparseMatDescr_t descrC, float* bsrValC, int* bsrRowPtrC,
                                                         int* bsrColIndC, int rowBlockDimC, int colBlockDimC,
                                                         void* buffer);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDgebsr2gebsr(hipsparseHandle_t handle, hipsparseDirection_t dirA, int mb,
                                                         int nb, int nnzb, hipsparseMatDescr_t descrA,
                                                         const double* bsrValA, const int* bsrRowPtrA,
                                                         const int* bsrColIndA, int rowBlockDimA, int colBlockDimA,
                                                         hipsparseMatDescr_t descrC, double* bsrValC, int* bsrRowPtrC,
                                                         int* bsrColIndC, int rowBlockDimC, int colBlockDimC,
                                                         void* buffer);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCgebsr2gebsr(hipsparseHandle_t handle, hipsparseDirection_t dirA, int mb,
                                                         int nb, int nnzb, hipsparseMatDescr_t descrA,
                                                         const hipComplex* bsrValA, const int* bsrRowPtrA,
                                                         const int* bsrColIndA, int rowBlockDimA, int colBlockDimA,
                                                         hipsparseMatDescr_t descrC, hipComplex* bsrValC,
                                                         int* bsrRowPtrC, int* bsrColIndC, int rowBlockDimC,
                                                         int colBlockDimC, void* buffer);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseZgebsr2gebsr(hipsparseHandle_t handle, hipsparseDirection_t dirA, int mb,
                                                         int nb, int nnzb, hipsparseMatDescr_t descrA,
                                                         const hipDoubleComplex* bsrValA, const int* bsrRowPtrA,
                                                         const int* bsrColIndA, int rowBlockDimA, int colBlockDimA,
                                                         hipsparseMatDescr_t descrC, hipDoubleComplex* bsrValC,
                                                         int* bsrRowPtrC, int* bsrColIndC, int rowBlockDimC,
                                                         int colBlockDimC, void* buffer);

/**
 * Puts the first entries of each row in ELL and the rest in COO. The ELL width is the mean row length rounded up
 * (AUTO), `userEllWidth` (USER) or the longest row (MAX), and must not exceed max(1, ceil(2 * nnz / m)). Waits.
 */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseScsr2hyb(hipsparseHandle_t handle, int m, int n, hipsparseMatDescr_t descrA,
                                                     const float* csrSortedValA, const int* csrSortedRowPtrA,
                                                     const int* csrSortedColIndA, hipsparseHybMat_t hybA,
                                                     int userEllWidth, hipsparseHybPartition_t partitionType);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDcsr2hyb(hipsparseHandle_t handle, int m, int n, hipsparseMatDescr_t descrA,
                                                     const double* csrSortedValA, const int* csrSortedRowPtrA,
                                                     const int* csrSortedColIndA, hipsparseHybMat_t hybA,
                                                     int userEllWidth, hipsparseHybPartition_t partitionType);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCcsr2hyb(hipsparseHandle_t handle, int m, int n, hipsparseMatDescr_t descrA,
                                                     const hipComplex* csrSortedValA, const int* csrSortedRowPtrA,
                                                     const int* csrSortedColIndA, hipsparseHybMat_t hybA,
                                                     int userEllWidth, hipsparseHybPartition_t partitionType);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseZcsr2hyb(hipsparseHandle_t handle, int m, int n, hipsparseMatDescr_t descrA,
                                                     const hipDoubleComplex* csrSortedValA, const int* csrSortedRowPtrA,
                                                     const int* csrSortedColIndA, hipsparseHybMat_t hybA,
                                                     int userEllWidth, hipsparseHybPartition_t partitionType);

/** Gives back the CSR matrix that `hybA` was made from. The base must be the same. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseShyb2csr(hipsparseHandle_t handle, hipsparseMatDescr_t descrA,
                                                     hipsparseHybMat_t hybA, float* csrSortedValA,
                                                     int* csrSortedRowPtrA, int* csrSortedColIndA);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDhyb2csr(hipsparseHandle_t handle, hipsparseMatDescr_t descrA,
                                                     hipsparseHybMat_t hybA, double* csrSortedValA,
                                                     int* csrSortedRowPtrA, int* csrSortedColIndA);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseChyb2csr(hipsparseHandle_t handle, hipsparseMatDescr_t descrA,
                                                     hipsparseHybMat_t hybA, hipComplex* csrSortedValA,
                                                     int* csrSortedRowPtrA, int* csrSortedColIndA);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseZhyb2csr(hipsparseHandle_t handle, hipsparseMatDescr_t descrA,
                                                     hipsparseHybMat_t hybA, hipDoubleComplex* csrSortedValA,
                                                     int* csrSortedRowPtrA, int* csrSortedColIndA);

#ifdef __cplusplus
}
#endif

#endif
