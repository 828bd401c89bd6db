/**
 * @file
 * Computing with matrices: SpMV, reductions, dot products and the masked product. sprocket.h includes this file, and
 * its rules hold here.
 *
 * A vector is a sprocket_matrix with one row or one column: SPROCKET_DENSE, or SPROCKET_COO, which needs only the
 * indices of its long dimension. An output that overlaps an input is refused. Integers wrap. Results have the same bits
 * on every run, except where sprocket_spmv() says otherwise.
 */
#ifndef SPROCKET_ALGEBRA_H
#define SPROCKET_ALGEBRA_H

#include "sprocket.h"

#ifdef __cplusplus
extern "C" {
#endif

/** How terms are combined into one number. Min and max ignore NaN. */
typedef enum sprocket_monoid {
    SPROCKET_PLUS = 0, /**< With no terms: 0. */
    SPROCKET_MIN = 1,  /**< With no terms: infinity, or the greatest integer. */
    SPROCKET_MAX = 2   /**< With no terms: minus infinity, or the lowest integer. */
} sprocket_monoid;

/** How a dot product makes a term of two entries a and b that share an index, and how it combines the terms. */
typedef enum sprocket_semiring {
    SPROCKET_PLUS_TIMES = 0, /**< The sum of a b. */
    SPROCKET_MIN_PLUS = 1,   /**< The least a + b. */
    SPROCKET_MAX_PLUS = 2,   /**< The greatest a + b. */
    SPROCKET_PLUS_PAIR = 3   /**< The sum of 1, which counts the shared indices and reads no value. */
} sprocket_semiring;

/** Which entries of a mask ask for a result. */
typedef enum sprocket_mask_kind {
    SPROCKET_STRUCTURAL_MASK = 0, /**< All that it stores. */
    SPROCKET_VALUED_MASK = 1      /**< Those whose value is not zero. */
} sprocket_mask_kind;

/** Where these calls find their scalars and scratch memory. Null options mean that every field is zero. */
typedef struct sprocket_algebra_options {
    size_t struct_size;
    /**
     * Not zero: alpha, beta, results and counts are in device memory, so no call waits and a graph can capture any.
     * Zero: they are in host memory, and a call that returns a result or a count waits for it.
     */
    int32_t scalars_on_device;
    void* workspace; /**< At any alignment. If null, the call takes it from the context. */
    size_t workspace_bytes;
    /** If not null, the call checks its arguments, writes the size of its workspace here, and does nothing else. */
    size_t* workspace_query;
    int64_t hints; /**< Zero, or as sprocket_spmv_prepare() set it. */
    /**
     * Device memory, or null: gets the sprocket_defect that a call finds if it does not wait. After a defect the call's
     * results mean nothing, but it has stayed inside all arrays.
     */
    int32_t* defect;
} sprocket_algebra_options;

/**
 * y = alpha op(A) x + beta y. With beta = 0, y is not read.
 *
 * A is CSR, CSC or COO, with its entries in any order. x and y are contiguous dense vectors. They, alpha and beta have
 * one type: FLOAT32, FLOAT64, COMPLEX64 or COMPLEX128. A has that type or a narrower one: FLOAT32 for vectors of
 * FLOAT64 or COMPLEX64, and FLOAT64 or COMPLEX64 for vectors of COMPLEX128.
 *
 * Untransposed CSR and transposed CSC give the same bits on every run. The others add with atomics, so rounding varies.
 */
SPROCKET_API sprocket_status sprocket_spmv(sprocket_context* context, sprocket_operation operation, const void* alpha,
                                           const sprocket_matrix* a, const sprocket_matrix* x, const void* beta,
                                           const sprocket_matrix* y, const sprocket_algebra_options* options);

/**
 * Optional: speeds up the products by op(A) that sprocket_spmv() computes in `type` with these `options`, most of all
 * for large graphs. It leaves hints in `options->workspace`, which has the size that sprocket_spmv() asks for, and
 * notes them in `options->hints`. They never change a result, even if A or the workspace has changed since.
 *
 * It may wait. Under graph capture, and for the products that add with atomics, it leaves no hints.
 */
SPROCKET_API sprocket_status sprocket_spmv_prepare(sprocket_context* context, sprocket_operation operation,
                                                   const sprocket_matrix* a, sprocket_value_type type,
                                                   sprocket_algebra_options* options);

/**
 * Combines the values of a vector or a dense, CSR, CSC or COO matrix. `result` has their type: INT32, INT64, FLOAT32 or
 * FLOAT64, or for SPROCKET_PLUS a complex one. Min and max sum duplicates first, unless the index arrays are null.
 */
SPROCKET_API sprocket_status sprocket_reduce(sprocket_context* context, sprocket_monoid monoid,
                                             const sprocket_matrix* a, void* result,
                                             const sprocket_algebra_options* options);

/**
 * The dot product of op(x) and y, two vectors of one length, either of them dense or sparse. Only
 * SPROCKET_CONJUGATE_TRANSPOSE changes x.
 *
 * x, y and `result` have one type: INT32, INT64, FLOAT32 or FLOAT64, or for SPROCKET_PLUS_TIMES a complex one. `terms`,
 * unless null, gets the number of indices that the vectors share.
 */
SPROCKET_API sprocket_status sprocket_dot(sprocket_context* context, sprocket_semiring semiring,
                                          sprocket_operation operation, const sprocket_matrix* x,
                                          const sprocket_matrix* y, void* result, int64_t* terms,
                                          const sprocket_algebra_options* options);

/**
 * A dot product for each entry of a mask. If the mask is CSR, C = A B^T: entry (i, j) pairs row i of A with row j of B.
 * If it is CSC, C = A^T B: entry (i, j) pairs column i of A with column j of B.
 *
 * A and B are each dense, or in the mask's format. C has the mask's format and shape. A, B and C have one value type:
 * INT32, INT64, FLOAT32 or FLOAT64. SPROCKET_PLUS_PAIR reads no values, so there A and B may have any.
 *
 * C has the mask's entries in the mask's order, duplicates included, except for those whose two vectors share no index.
 * `entries`, unless null, gets their number.
 * `c->entries` is the capacity, and as many as the mask has are always enough. If it is too small, C is cut off there,
 * and with scalars on the host the call returns SPROCKET_OVERFLOW.
 */
SPROCKET_API sprocket_status sprocket_masked_product(sprocket_context* context, sprocket_semiring semiring,
                                                     const sprocket_matrix* mask, sprocket_mask_kind mask_kind,
                                                     const sprocket_matrix* a, const sprocket_matrix* b,
                                                     const sprocket_matrix* c, int64_t* entries,
                                                     const sprocket_algebra_options* options);

#ifdef __cplusplus
}
#endif

#endif
