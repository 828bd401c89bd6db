/**
 * @file
 * Sprocket's native API. A conversion is a source matrix, a rule for which entries to keep, and a target format:
 * plan it, count the result, allocate, fill.
 *
 * Arrays are device memory, aligned to their element size. Work goes to the context's stream, and a call waits for
 * the device only where it says so. A context and its plans serve one thread at a time.
 *
 * Structs start with their own size, so that they can grow. Zero is the default of every other field:
 * `sprocket_matrix a = {.struct_size = sizeof a, .format = SPROCKET_CSR, ...};`
 */
#ifndef SPROCKET_SPROCKET_H
#define SPROCKET_SPROCKET_H

#include <stddef.h>
#include <stdint.h>

#define SPROCKET_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/** What a call returns. After a failure, sprocket_last_error() says why. */
typedef enum sprocket_status {
    SPROCKET_SUCCESS = 0,
    SPROCKET_INVALID_ARGUMENT = 1,
    SPROCKET_NOT_SUPPORTED = 2, /**< The arguments are valid one by one, but not together. */
    SPROCKET_OUT_OF_MEMORY = 3,
    SPROCKET_OVERFLOW = 4,  /**< The result does not fit the index type, or the capacity. */
    SPROCKET_NO_DEVICE = 5, /**< No GPU, no driver, or no code for this GPU. */
    SPROCKET_DEVICE_ERROR = 6,
    SPROCKET_INTERNAL_ERROR = 7
} sprocket_status;

/** The type of a matrix's values. Complex numbers are a real part followed by an imaginary part. */
typedef enum sprocket_value_type {
    SPROCKET_PATTERN = 0, /**< No values. */
    SPROCKET_FLOAT16 = 1,
    SPROCKET_BFLOAT16 = 2,
    SPROCKET_FLOAT32 = 3,
    SPROCKET_FLOAT64 = 4,
    SPROCKET_COMPLEX64 = 5,
    SPROCKET_COMPLEX128 = 6,
    SPROCKET_INT8 = 7,
    SPROCKET_INT32 = 8,
    SPROCKET_INT64 = 9,
    SPROCKET_BOOL = 10 /**< One byte, 0 or 1. */
} sprocket_value_type;

/** The type of an array of indices or offsets. */
typedef enum sprocket_index_type { SPROCKET_INDEX32 = 0, SPROCKET_INDEX64 = 1 } sprocket_index_type;

/** The order of the elements of a dense matrix. */
typedef enum sprocket_order { SPROCKET_ROW_MAJOR = 0, SPROCKET_COLUMN_MAJOR = 1 } sprocket_order;

/** How a matrix is stored, and which arrays of sprocket_matrix it uses besides `values`. */
typedef enum sprocket_format {
    SPROCKET_DENSE = 1, /**< None. */
    SPROCKET_CSR = 2,   /**< `offsets` (rows + 1) and `column_indices`. */
    SPROCKET_CSC = 3,   /**< `offsets` (columns + 1) and `row_indices`. */
    SPROCKET_COO = 4    /**< `row_indices` and `column_indices`. */
} sprocket_format;

/** Describes arrays that the caller owns. Fields that the format does not use are ignored. */
typedef struct sprocket_matrix {
    size_t struct_size;
    sprocket_format format;
    sprocket_value_type value_type;
    sprocket_index_type offset_type;
    sprocket_index_type index_type;
    int32_t base; /**< 0 or 1: the first index and the first offset. */
    sprocket_order order;
    int64_t rows;
    int64_t columns;
    int64_t entries;           /**< Stored entries; in a target, how many its arrays can hold. */
    int64_t leading_dimension; /**< Dense: elements from one row (or column) to the next; 0 means no gap. */
    void* offsets;
    void* row_indices;
    void* column_indices;
    void* values;
} sprocket_matrix;

/** Which entries a conversion keeps. The magnitude of a complex value is its modulus. */
typedef enum sprocket_keep {
    SPROCKET_KEEP_STORED = 0,  /**< All that a sparse source stores; the non-zero elements of a dense one. */
    SPROCKET_KEEP_NONZERO = 1, /**< Drops zeros of either sign; NaN stays. */
    SPROCKET_KEEP_ABOVE = 2,   /**< Magnitude greater than `threshold`; NaN goes. */
    SPROCKET_KEEP_LARGEST = 3  /**< Exactly the `count` largest magnitudes; ties go to the earlier entry. */
} sprocket_keep;

/** What the target is of the source. */
typedef enum sprocket_operation {
    SPROCKET_NO_TRANSPOSE = 0,
    SPROCKET_TRANSPOSE = 1,
    SPROCKET_CONJUGATE_TRANSPOSE = 2
} sprocket_operation;

/** What happens to the entries on their way from source to target. */
typedef struct sprocket_rule {
    size_t struct_size;
    sprocket_keep keep;
    sprocket_operation operation; /**< Applied after `keep`. */
    double threshold;
    int64_t count;
} sprocket_rule;

/** A stream, and a pool of device memory, on the device that was current when it was created. */
typedef struct sprocket_context sprocket_context;

/** One conversion of one source, and what its count leaves for its fill. */
typedef struct sprocket_plan sprocket_plan;

/** The release, such as "0.1.0". */
SPROCKET_API const char* sprocket_version(void);

/** The back end that this library was built for: "amd", "cuda" or "host". */
SPROCKET_API const char* sprocket_backend(void);

/** A sentence about this thread's latest failure, valid until its next one. Never null. */
SPROCKET_API const char* sprocket_last_error(void);

/** Creates a context whose stream is the null stream. */
SPROCKET_API sprocket_status sprocket_context_create(sprocket_context** context);

/** Destroys a context, after its plans. Null is allowed. */
SPROCKET_API void sprocket_context_destroy(sprocket_context* context);

/** Sends later work to `stream`, a hipStream_t or cudaStream_t. */
SPROCKET_API sprocket_status sprocket_context_set_stream(sprocket_context* context, void* stream);

/**
 * Plans a conversion; this is host work only. All three structs are copied, and the source's arrays must stay valid.
 * Of `target`, only the format, types, base and shape count here. A null `rule` keeps what is stored.
 */
SPROCKET_API sprocket_status sprocket_plan_create(sprocket_context* context, const sprocket_matrix* source,
                                                  const sprocket_rule* rule, const sprocket_matrix* target,
                                                  sprocket_plan** plan);

/** Destroys a plan, and frees the memory that it took. Null is allowed. */
SPROCKET_API void sprocket_plan_destroy(sprocket_plan* plan);

/** How much device memory the plan works in. */
SPROCKET_API sprocket_status sprocket_plan_workspace_size(const sprocket_plan* plan, size_t* bytes);

/**
 * Lends the plan its workspace, at any alignment, until the plan is destroyed. Without this call the plan takes it
 * from the context.
 */
SPROCKET_API sprocket_status sprocket_plan_set_workspace(sprocket_plan* plan, void* workspace, size_t bytes);

/** Finds how many entries the target will have, and waits for that number. */
SPROCKET_API sprocket_status sprocket_count(sprocket_plan* plan, int64_t* entries);

/** Writes the target's arrays, which must not overlap the source's. Counts first if the caller has not. */
SPROCKET_API sprocket_status sprocket_fill(sprocket_plan* plan, const sprocket_matrix* target);

#ifdef __cplusplus
}
#endif

#endif
