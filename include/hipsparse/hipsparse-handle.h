/**
 * @file
 * Handles, the descriptor of the typed routines, and the objects that some of them keep state in.
 */
#ifndef HIPSPARSE_HANDLE_H
#define HIPSPARSE_HANDLE_H

#include "hipsparse-types.h"

#ifdef __cplusplus
extern "C" {
#endif

/** A handle belongs to the device that was current when it was made, and serves one thread at a time. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCreate(hipsparseHandle_t* handle);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDestroy(hipsparseHandle_t handle);

/** The enumerator's name, and a few words about it. Never null. */
HIPSPARSE_EXPORT const char* hipsparseGetErrorName(hipsparseStatus_t status);
HIPSPARSE_EXPORT const char* hipsparseGetErrorString(hipsparseStatus_t status);

/**
 * The hipSPARSE version that this library matches, as major * 100000 + minor * 100 + patch; and Sprocket's own, as a
 * string of at most 128 bytes. For a null handle these two return NOT_INITIALIZED.
 */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseGetVersion(hipsparseHandle_t handle, int* version);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseGetGitRevision(hipsparseHandle_t handle, char* rev);

/**
 * The stream that gets all work. At first it is the null stream. The old one may still hold work, or be gone: the
 * handle shares nothing between calls, and the caller orders those that share an array, a buffer or an info object.
 */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSetStream(hipsparseHandle_t handle, hipStream_t streamId);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseGetStream(hipsparseHandle_t handle, hipStream_t* streamId);

/** Where thresholds and totals live. At first it is the host. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSetPointerMode(hipsparseHandle_t handle, hipsparsePointerMode_t mode);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseGetPointerMode(hipsparseHandle_t handle, hipsparsePointerMode_t* mode);

/**
 * A new descriptor is GENERAL, LOWER, NON_UNIT and zero-based. Destroying null succeeds; copying onto itself fails.
 */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCreateMatDescr(hipsparseMatDescr_t* descrA);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDestroyMatDescr(hipsparseMatDescr_t descrA);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCopyMatDescr(hipsparseMatDescr_t dest, hipsparseMatDescr_t src);

/** Given a null descriptor, a getter returns the default. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSetMatType(hipsparseMatDescr_t descrA, hipsparseMatrixType_t type);
HIPSPARSE_EXPORT hipsparseMatrixType_t hipsparseGetMatType(hipsparseMatDescr_t descrA);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSetMatFillMode(hipsparseMatDescr_t descrA, hipsparseFillMode_t fillMode);
HIPSPARSE_EXPORT hipsparseFillMode_t hipsparseGetMatFillMode(hipsparseMatDescr_t descrA);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSetMatDiagType(hipsparseMatDescr_t descrA, hipsparseDiagType_t diagType);
HIPSPARSE_EXPORT hipsparseDiagType_t hipsparseGetMatDiagType(hipsparseMatDescr_t descrA);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseSetMatIndexBase(hipsparseMatDescr_t descrA, hipsparseIndexBase_t base);
HIPSPARSE_EXPORT hipsparseIndexBase_t hipsparseGetMatIndexBase(hipsparseMatDescr_t descrA);

/** A matrix in HYB format, which owns its device memory. Destroying null fails. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCreateHybMat(hipsparseHybMat_t* hybA);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDestroyHybMat(hipsparseHybMat_t hybA);

/** Owns the permutation that csru2csr leaves for csr2csru. Destroying null succeeds. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCreateCsru2csrInfo(csru2csrInfo_t* info);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDestroyCsru2csrInfo(csru2csrInfo_t info);

/** Required by the routines that prune by percentage. Destroying null succeeds. */
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseCreatePruneInfo(pruneInfo_t* info);
HIPSPARSE_EXPORT hipsparseStatus_t hipsparseDestroyPruneInfo(pruneInfo_t info);

#ifdef __cplusplus
}
#endif

#endif
