/**
 * @file
 * Opaque types and enums, with the values of ROCm 6 and later.
 */
#ifndef HIPSPARSE_TYPES_H
#define HIPSPARSE_TYPES_H

#include "hipsparse-export.h"
#include "hipsparse-version.h"

#include <hip/hip_complex.h>
#include <hip/hip_runtime.h>

#include <stddef.h>
#include <stdint.h>

typedef void* hipsparseHandle_t;
typedef void* hipsparseMatDescr_t;
typedef void* hipsparseHybMat_t;
typedef struct pruneInfo* pruneInfo_t;
typedef struct csru2csrInfo* csru2csrInfo_t;

typedef void* hipsparseSpVecDescr_t;
typedef void* hipsparseDnVecDescr_t;
typedef void* hipsparseDnMatDescr_t;
typedef const void* hipsparseConstSpVecDescr_t;
typedef const void* hipsparseConstDnVecDescr_t;
typedef const void* hipsparseConstDnMatDescr_t;

/* ROCm 7 gave the sparse matrix a type of its own. Calls pass the same pointer either way. */
#if hipsparseVersionMajor >= 4
typedef struct hipsparseSpMatDescr_st* hipsparseSpMatDescr_t;
typedef const struct hipsparseSpMatDescr_st* hipsparseConstSpMatDescr_t;
#else
typedef void* hipsparseSpMatDescr_t;
typedef const void* hipsparseConstSpMatDescr_t;
#endif

/* With a fixed type, a value outside the list is an argument to refuse rather than undefined behaviour. */
#if defined(__cplusplus) && __cplusplus >= 201103L
#define HIPSPARSE_ENUM enum : int
#else
#define HIPSPARSE_ENUM enum
#endif

/* clang-format off */
/** After a failure, sprocket_last_error() names the argument and the cause. */
typedef HIPSPARSE_ENUM {
    HIPSPARSE_STATUS_SUCCESS = 0,
    HIPSPARSE_STATUS_NOT_INITIALIZED = 1,
    HIPSPARSE_STATUS_ALLOC_FAILED = 2,
    HIPSPARSE_STATUS_INVALID_VALUE = 3,
    HIPSPARSE_STATUS_ARCH_MISMATCH = 4,
    HIPSPARSE_STATUS_MAPPING_ERROR = 5,
    HIPSPARSE_STATUS_EXECUTION_FAILED = 6,
    HIPSPARSE_STATUS_INTERNAL_ERROR = 7,
    HIPSPARSE_STATUS_MATRIX_TYPE_NOT_SUPPORTED = 8,
    HIPSPARSE_STATUS_ZERO_PIVOT = 9,
    HIPSPARSE_STATUS_NOT_SUPPORTED = 10,
    HIPSPARSE_STATUS_INSUFFICIENT_RESOURCES = 11
} hipsparseStatus_t;

typedef HIPSPARSE_ENUM {
    HIPSPARSE_POINTER_MODE_HOST = 0,
    HIPSPARSE_POINTER_MODE_DEVICE = 1
} hipsparsePointerMode_t;

/** Whether values move with the indices. */
typedef HIPSPARSE_ENUM {
    HIPSPARSE_ACTION_SYMBOLIC = 0,
    HIPSPARSE_ACTION_NUMERIC = 1
} hipsparseAction_t;

typedef HIPSPARSE_ENUM {
    HIPSPARSE_MATRIX_TYPE_GENERAL = 0,
    HIPSPARSE_MATRIX_TYPE_SYMMETRIC = 1,
    HIPSPARSE_MATRIX_TYPE_HERMITIAN = 2,
    HIPSPARSE_MATRIX_TYPE_TRIANGULAR = 3
} hipsparseMatrixType_t;

typedef HIPSPARSE_ENUM {
    HIPSPARSE_FILL_MODE_LOWER = 0,
    HIPSPARSE_FILL_MODE_UPPER = 1
} hipsparseFillMode_t;

typedef HIPSPARSE_ENUM {
    HIPSPARSE_DIAG_TYPE_NON_UNIT = 0,
    HIPSPARSE_DIAG_TYPE_UNIT = 1
} hipsparseDiagType_t;

typedef HIPSPARSE_ENUM {
    HIPSPARSE_INDEX_BASE_ZERO = 0,
    HIPSPARSE_INDEX_BASE_ONE = 1
} hipsparseIndexBase_t;

typedef HIPSPARSE_ENUM {
    HIPSPARSE_OPERATION_NON_TRANSPOSE = 0,
    HIPSPARSE_OPERATION_TRANSPOSE = 1,
    HIPSPARSE_OPERATION_CONJUGATE_TRANSPOSE = 2
} hipsparseOperation_t;

typedef HIPSPARSE_ENUM {
    HIPSPARSE_DIRECTION_ROW = 0,
    HIPSPARSE_DIRECTION_COLUMN = 1
} hipsparseDirection_t;

/** How csr2hyb chooses the ELL width. */
typedef HIPSPARSE_ENUM {
    HIPSPARSE_HYB_PARTITION_AUTO = 0,
    HIPSPARSE_HYB_PARTITION_USER = 1,
    HIPSPARSE_HYB_PARTITION_MAX = 2
} hipsparseHybPartition_t;

/** cuSPARSE numbers the last two the other way round. */
typedef HIPSPARSE_ENUM {
    HIPSPARSE_FORMAT_CSR = 1,
    HIPSPARSE_FORMAT_CSC = 2,
    HIPSPARSE_FORMAT_COO = 3,
    HIPSPARSE_FORMAT_COO_AOS = 4,
    HIPSPARSE_FORMAT_BLOCKED_ELL = 5,
    HIPSPARSE_FORMAT_SLICED_ELL = 6,
    HIPSPARSE_FORMAT_BSR = 7
} hipsparseFormat_t;

/** No routine takes 16-bit indices. */
typedef HIPSPARSE_ENUM {
    HIPSPARSE_INDEX_16U = 1,
    HIPSPARSE_INDEX_32I = 2,
    HIPSPARSE_INDEX_64I = 3
} hipsparseIndexType_t;

/** COLUMN is an older name. Calls also take 0, which is what ROW was before ROCm 6. */
typedef HIPSPARSE_ENUM {
    HIPSPARSE_ORDER_COLUMN = 1,
    HIPSPARSE_ORDER_COL = 1,
    HIPSPARSE_ORDER_ROW = 2
} hipsparseOrder_t;

typedef HIPSPARSE_ENUM {
    HIPSPARSE_SPMAT_FILL_MODE = 0,
    HIPSPARSE_SPMAT_DIAG_TYPE = 1
} hipsparseSpMatAttribute_t;

typedef HIPSPARSE_ENUM {
    HIPSPARSE_CSR2CSC_ALG_DEFAULT = 0,
    HIPSPARSE_CSR2CSC_ALG1 = 1,
    HIPSPARSE_CSR2CSC_ALG2 = 2
} hipsparseCsr2CscAlg_t;

typedef HIPSPARSE_ENUM {
    HIPSPARSE_SPARSETODENSE_ALG_DEFAULT = 0
} hipsparseSparseToDenseAlg_t;

typedef HIPSPARSE_ENUM {
    HIPSPARSE_DENSETOSPARSE_ALG_DEFAULT = 0
} hipsparseDenseToSparseAlg_t;

/** The first four are older names. */
typedef HIPSPARSE_ENUM {
    HIPSPARSE_MV_ALG_DEFAULT = 0,
    HIPSPARSE_COOMV_ALG = 1,
    HIPSPARSE_CSRMV_ALG1 = 2,
    HIPSPARSE_CSRMV_ALG2 = 3,
    HIPSPARSE_SPMV_ALG_DEFAULT = 0,
    HIPSPARSE_SPMV_COO_ALG1 = 1,
    HIPSPARSE_SPMV_CSR_ALG1 = 2,
    HIPSPARSE_SPMV_CSR_ALG2 = 3,
    HIPSPARSE_SPMV_COO_ALG2 = 4,
    HIPSPARSE_SPMV_SELL_ALG1 = 5,
    HIPSPARSE_SPMV_BSR_ALG1 = 6,
    HIPSPARSE_SPMV_CSR_ALG3 = 7
} hipsparseSpMVAlg_t;
/* clang-format on */

#undef HIPSPARSE_ENUM

#endif
