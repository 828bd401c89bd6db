/**
 * @file
 * Sprocket's native API. A conversion is a source matrix, a rule for which entries to keep, and a target format:
 * plan it, count the result, allocate, fill.
 *
 * Arrays are in device memory (for a CPU context, host memory), aligned to their element size. Work is queued on the
 * context's stream, and a call waits for it only where it says so. A context and its plans serve one thread at a time.
 *
 * A sparse matrix may be in any order and hold duplicates, which mean their sum. Calls check its order and its indices,
 * unless its `known` field vouches for them. A bad offset or index gives SPROCKET_INVALID_MATRIX. A call that does not
 * wait cannot return that. It writes the defect to the `defect` pointer of its rule or options or, if that is null,
 * leaves it for the context's next call that waits to return. A selection may check only the rows that it takes.
 *
 * A struct that the caller fills starts with its own size, so that later releases can add fields. All other fields
 * default to zero: `sprocket_matrix a = {.struct_size = sizeof a, .format = SPROCKET_CSR, ...};`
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
    SPROCKET_INTERNAL_ERROR = 7,
    SPROCKET_INVALID_MATRIX = 8 /**< An offset or an index is bad, or sprocket_validate() found a defect. */
} sprocket_status;

/**
 * The type of a matrix's values. Complex numbers are a real part followed by an imaginary part.
 *
 * A cast rounds once, to the nearest value, with ties to even. Overflow gives infinity or, in FLOAT8_E4M3, NaN. A cast
 * to an integer type saturates, and makes NaN 0. Bool is 1 for all but zero. A cast from complex to real is refused.
 */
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
    SPROCKET_BOOL = 10, /**< One byte, 0 or 1. */
    SPROCKET_INT16 = 11,
    SPROCKET_UINT8 = 12,
    SPROCKET_FLOAT8_E4M3 = 13, /**< No infinity, and at most 448: PyTorch's float8_e4m3fn. */
    SPROCKET_FLOAT8_E5M2 = 14,
    SPROCKET_UINT16 = 15,
    SPROCKET_UINT32 = 16,
    SPROCKET_UINT64 = 17
} sprocket_value_type;

/** The type of an array of indices or offsets. */
typedef enum sprocket_index_type { SPROCKET_INDEX32 = 0, SPROCKET_INDEX64 = 1 } sprocket_index_type;

/** The order of the elements of a dense matrix, or of each block of a BSR matrix. */
typedef enum sprocket_order { SPROCKET_ROW_MAJOR = 0, SPROCKET_COLUMN_MAJOR = 1 } sprocket_order;

/** How a matrix is stored, and which arrays of sprocket_matrix it uses besides `values`. */
typedef enum sprocket_format {
    SPROCKET_DENSE = 1, /**< None. */
    SPROCKET_CSR = 2,   /**< `offsets` (rows + 1) and `column_indices`. */
    SPROCKET_CSC = 3,   /**< `offsets` (columns + 1) and `row_indices`. */
    SPROCKET_COO = 4,   /**< `row_indices` and `column_indices`. */
    /**
     * CSR whose entries are dense blocks: `offsets` (rows of blocks + 1), and `column_indices` in blocks. Blocks at the
     * edges may overhang the matrix. Every element of a block that lies inside the matrix is stored, zero or not.
     */
    SPROCKET_BSR = 5,
    /**
     * Slices of `slice_height` rows, the last one too, each padded to its longest row and stored column by column:
     * `offsets` (slices + 1) and `column_indices`. Padding follows a row's entries, with column index -1 and value 0.
     */
    SPROCKET_SLICED_ELL = 6,
    /**
     * Two of every four elements of a row, as CUTLASS and PyTorch's sparse_semi_structured_from_dense_cutlass() store
     * them. `values` is row-major, with rows x (columns / 2) `entries`. `column_indices` holds two bits for each value,
     * rows x columns / 8 bytes in all, aligned to 4. With values of two bytes, rows and columns must be multiples of
     * 32. With values of one byte, rows must be a multiple of 16 and columns of 64. Wider values are refused.
     *
     * As a target it takes the rule N_OF_M with 2 and 4. As a source it is read as the dense matrix that it stands for.
     */
    SPROCKET_PACKED_2_4 = 7,
    /**
     * Only a target. Each row of blocks has as many *slots* for blocks as the fullest needs; `entries` counts them all.
     * `column_indices` holds each slot's block column, row by row, and `base` - 1 for the unused slots at a row's end.
     * `values` is a row-major matrix in which the blocks of a row lie side by side. Its width, cuSPARSE's ellCols, is
     * block_width x entries / (rows of blocks).
     */
    SPROCKET_BLOCKED_ELL = 8
} sprocket_format;

/**
 * What the caller vouches for in a sparse matrix; sprocket_form defines the terms. The library trusts it, and so skips
 * its check and any needless sort. To debug, set SPROCKET_CHECK=1 in the environment before creating the context: each
 * call then verifies the claim first, and waits for that, except under graph capture.
 */
typedef enum sprocket_known {
    SPROCKET_KNOWN_NOTHING = 0,
    SPROCKET_KNOWN_WELL_FORMED = 1, /**< Its indices are in range, but it is treated as unsorted. */
    SPROCKET_KNOWN_SORTED = 2,
    SPROCKET_KNOWN_CANONICAL = 3
} sprocket_known;

/** Describes arrays that the caller owns. Fields that the format does not use are ignored. */
typedef struct sprocket_matrix {
    size_t struct_size;
    sprocket_format format;
    sprocket_value_type value_type;
    sprocket_index_type offset_type;
    sprocket_index_type index_type;
    int32_t base; /**< 0 or 1: the first index and the first offset. */
    sprocket_order order;
    int64_t rows; /**< In elements, for every format. */
    int64_t columns;
    /** Stored entries (BSR: blocks; ELL formats: with padding). In a target, the capacity of its arrays. */
    int64_t entries;
    int64_t leading_dimension; /**< Dense: elements from one row (or column) to the next; 0 means no gap. */
    int32_t block_height;      /**< BSR and Blocked-ELL: the rows of a block. */
    int32_t block_width;       /**< BSR and Blocked-ELL: the columns of a block. */
    int64_t slice_height;      /**< Sliced-ELL: the rows of a slice; 0 means all of them, which is plain ELL. */
    void* offsets;
    void* row_indices;
    void* column_indices;
    void* values;
    sprocket_known known; /**< Of a source; ignored in a target. */
    int32_t reserved;     /**< Zero. */
    /**
     * Null, or an output of a target whose rule sets `traces`. For each of the target's values (or entries, if it is a
     * pattern) it gets that value's position in the source's `values`, from 0, or -1 for padding. Of merged duplicates
     * it gets the first, or under SPROCKET_ASSEMBLE_LAST the last.
     */
    int64_t* origins;
    /** Its inverse: for each of the source's values, its first position in the target's, or -1 if it was dropped. */
    int64_t* destinations;
} sprocket_matrix;

/**
 * Which entries a conversion keeps. Rows, columns and diagonals are the source's, and every element of a dense source
 * is an entry. The magnitude of a complex value is its modulus. Where magnitudes are ranked, NaN is the largest and
 * ties go to the earlier entry. A parameter that the chosen rule does not read is refused unless it is zero.
 * All rules but STORED, NONZERO, BAND and MASK can compare something other than magnitudes: see sprocket_score.
 */
typedef enum sprocket_keep {
    SPROCKET_KEEP_STORED = 0,          /**< All that a sparse source stores; the non-zero elements of a dense one. */
    SPROCKET_KEEP_NONZERO = 1,         /**< Drops zeros of either sign; NaN stays. */
    SPROCKET_KEEP_ABOVE = 2,           /**< Magnitude greater than `threshold`; NaN goes. */
    SPROCKET_KEEP_LARGEST = 3,         /**< Exactly the `count` largest magnitudes, or all if there are fewer. */
    SPROCKET_KEEP_LARGEST_PER_ROW = 4, /**< The `count` largest magnitudes of each row. */
    SPROCKET_KEEP_N_OF_M = 5,          /**< In each row, the `count` largest magnitudes of every `group` columns. */
    SPROCKET_KEEP_RELATIVE = 6,        /**< Magnitude at least `threshold` times the largest of its row; NaN goes. */
    SPROCKET_KEEP_BAND = 7,            /**< `lowest_diagonal` <= column - row <= `highest_diagonal`. */
    SPROCKET_KEEP_MASK = 8,            /**< Those whose byte in `mask` is not zero. */
    SPROCKET_KEEP_LARGEST_PER_COLUMN = 9,
    /** Of n entries, drops the round(`sparsity` x n) smallest. A half rounds to the even count, as in Python. */
    SPROCKET_KEEP_SPARSITY = 10,
    SPROCKET_KEEP_SPARSITY_PER_ROW = 11,
    SPROCKET_KEEP_SPARSITY_PER_COLUMN = 12,
    SPROCKET_KEEP_RELATIVE_PER_COLUMN = 13,
    SPROCKET_KEEP_RANKED = 14 /**< What `ranking` keeps of its matrix number `member`, counted from 0. */
} sprocket_keep;

/**
 * What a keep rule favours. An entry's score is its value, or its element of `rule.scores`, or the magnitude of that.
 * Any column scale and then any row scale multiply it. That is done in float, or in double if the score or the scales
 * are doubles or integers of over 16 bits. NaN counts as the largest, and -0 ties with 0.
 *
 * Where the smallest are favoured, ABOVE keeps scores below the threshold. By value, RELATIVE looks only at values of
 * the favoured sign and at zeros, so SMALLEST_VALUE gives the classical strength of connection of multigrid.
 */
typedef enum sprocket_score {
    SPROCKET_LARGEST_MAGNITUDE = 0,
    SPROCKET_LARGEST_VALUE = 1,
    SPROCKET_SMALLEST_MAGNITUDE = 2,
    SPROCKET_SMALLEST_VALUE = 3
} sprocket_score;

/** Limits a keep rule to the entries inside or outside a mask or a band. The rest are dropped, and not ranked. */
typedef enum sprocket_side { SPROCKET_BOTH_SIDES = 0, SPROCKET_INSIDE = 1, SPROCKET_OUTSIDE = 2 } sprocket_side;

/** What becomes of the diagonal's entries. Except with AS_OTHERS, the keep rule, mask and band do not apply to them. */
typedef enum sprocket_diagonal {
    SPROCKET_DIAGONAL_AS_OTHERS = 0,
    SPROCKET_DIAGONAL_DROP = 1,
    SPROCKET_DIAGONAL_KEEP = 2,
    /** Keeps them, and adds to each the entries that its row drops, creating it if need be. The matrix is square. */
    SPROCKET_DIAGONAL_LUMP = 3
} sprocket_diagonal;

/** What becomes of a sparse source's duplicates. All but the first sort the entries. */
typedef enum sprocket_assembly {
    /**
     * Sums them if the keep rule reads values, or if the target is dense or has blocks. Otherwise duplicates stay, and
     * so does the order within each row; COO is sorted only if its rows do not ascend.
     */
    SPROCKET_ASSEMBLE_NONE = 0,
    SPROCKET_ASSEMBLE_SORT = 1, /**< Duplicates stay, in input order. */
    /**
     * Up to 256 duplicates are added in input order, and more in a fixed tree of such sums, so every device gives the
     * same bits. Floats narrower than 32 bits are added in float and rounded once. Integers wrap; bool is a logical or.
     */
    SPROCKET_ASSEMBLE_SUM = 2,
    SPROCKET_ASSEMBLE_FIRST = 3,
    SPROCKET_ASSEMBLE_LAST = 4,
    SPROCKET_ASSEMBLE_LEAST = 5,    /**< By signed value; NaN wins. */
    SPROCKET_ASSEMBLE_GREATEST = 6, /**< By signed value; NaN wins. */
    SPROCKET_ASSEMBLE_MEAN = 7      /**< Their sum divided by their number. Not for integers. */
} sprocket_assembly;

/** Whether the target is the source as it is, or its transpose. */
typedef enum sprocket_operation {
    SPROCKET_NO_TRANSPOSE = 0,
    SPROCKET_TRANSPOSE = 1,
    SPROCKET_CONJUGATE_TRANSPOSE = 2
} sprocket_operation;

/** One ranking over several matrices, which may lie in several processes. */
typedef struct sprocket_ranking sprocket_ranking;

/**
 * What happens to the entries on their way from source to target, in this order:
 *
 * 1. SPROCKET_KEEP_MASK, if that is the rule, since its bytes match the source's values as they are stored.
 * 2. `selected_rows` and `selected_columns`. From here on, rows and columns are those of the selection.
 * 3. `symmetric`, and then `assembly`.
 * 4. `mask_side`, `band_side` and `diagonal`, which narrow what `keep` sees, and then `keep`.
 * 5. `ones` or the cast to the target's value type, and `operation`.
 *
 * The arrays that a rule points to are in device memory, and must stay valid for as long as the source's.
 */
typedef struct sprocket_rule {
    size_t struct_size;
    sprocket_assembly assembly;
    sprocket_keep keep;
    sprocket_operation operation;
    int32_t refreshable; /**< Not zero: the plan records where values go, for sprocket_refresh(). */
    double threshold;
    int64_t count;
    int64_t group;
    int64_t lowest_diagonal;  /**< INT64_MIN leaves the band open below. */
    int64_t highest_diagonal; /**< INT64_MAX leaves the band open above. */
    const void* mask;         /**< Device memory: one byte for each element of the source's `values`, laid out alike. */
    int32_t* defect;          /**< Device memory, or null: gets the sprocket_defect that sprocket_convert() finds. */

    double sparsity; /**< From 0 to 1. */
    sprocket_score by;
    sprocket_diagonal diagonal;
    /** Applies `mask` ahead of any rule but MASK. Merged duplicates are inside if the byte of any is not zero. */
    sprocket_side mask_side;
    sprocket_side band_side; /**< Applies `lowest_diagonal` and `highest_diagonal` ahead of any rule but BAND. */

    /** Null, or what the rule compares in place of the source's `values`, laid out alike. Duplicates merge alike. */
    const void* scores;
    const void* row_scale;    /**< Null, or a factor for the scores of each row. */
    const void* column_scale; /**< Null, or the same for each column. No factor of either may be negative. */
    sprocket_value_type score_type;
    sprocket_value_type scale_type; /**< Of both scales; not complex. */

    /**
     * Not zero: the rule keeps or drops whole blocks of this shape, each scored by the Euclidean norm of its entries'
     * scores. `count` and `group` then count blocks. In a sparse source, only the blocks that hold an entry take part.
     */
    int32_t block_height;
    int32_t block_width;
    /**
     * Above 1: the source and the target are each a stack of this many matrices of equal height. Each matrix has its
     * own ranking, band and diagonal. `row_scale` covers the rows of the whole stack; all share one `column_scale`.
     */
    int64_t batch;

    /**
     * Null, or the source's rows to take, in any order and with any repeats, as in NumPy's a[rows]. The target's shape
     * gives their number, and they count from a sparse source's `base`. One out of range is a defect of the source; a
     * call that cannot wait takes an empty row for it. Of a `known` CSR source, only the chosen rows are read.
     *
     * Of any other CSR source, a count or fill of under half the rows may check only those, and the first and last
     * offset. Damage elsewhere then goes unreported, and does not affect the result. sprocket_validate() checks it all.
     */
    const void* selected_rows;
    const void* selected_columns; /**< The same for columns, and CSC. The result of a selection is sorted. */
    sprocket_index_type selection_type;

    /**
     * Not zero: each entry (i, j) off the diagonal is followed by a copy at (j, i), and SPROCKET_ASSEMBLE_NONE means
     * SUM. The matrix must be square. Of a dense one, only the non-zeros count.
     */
    int32_t symmetric;
    int32_t ones;   /**< Not zero: each kept entry gets the value 1. With a dense bool target, that is the mask. */
    int32_t traces; /**< Not zero: a target may have `origins` and `destinations`. */

    /**
     * Null, or an output for the threshold that a LARGEST or SPARSITY rule finds: the least favoured score that it
     * keeps, or NaN if it keeps no number. It has a double for each matrix, row or column that is ranked on its own.
     * sprocket_fill() and sprocket_convert() write them.
     */
    double* cuts;

    const sprocket_ranking* ranking; /**< For RANKED. It must be finished, and is read only to create the plan. */
    int64_t member;
} sprocket_rule;

/**
 * What sprocket_convert() writes to device memory. Callers' kernels read it, so no release will add a field. Any new
 * output of a conversion will go to a pointer in the rule.
 */
typedef struct sprocket_outcome {
    int64_t entries;  /**< As sprocket_count() gives them, whether or not they fit. */
    int64_t overflow; /**< 1 if they exceed the target's capacity or its offset type, or else 0. */
} sprocket_outcome;

/** What sprocket_validate() demands. Each includes the ones before. */
typedef enum sprocket_form {
    SPROCKET_WELL_FORMED = 0, /**< Offsets rise from the base to `entries`, and indices lie inside the matrix. */
    SPROCKET_SORTED = 1,      /**< Indices never fall within a row (CSC: a column); COO is sorted by row first. */
    SPROCKET_CANONICAL = 2    /**< No duplicates. */
} sprocket_form;

/** What can be wrong with a matrix. */
typedef enum sprocket_defect {
    SPROCKET_NO_DEFECT = 0,
    SPROCKET_BAD_OFFSET = 1,
    SPROCKET_BAD_INDEX = 2,
    SPROCKET_UNSORTED = 3,
    SPROCKET_DUPLICATE = 4
} sprocket_defect;

/**
 * The defect that sprocket_validate() found. Of several, it is the kind that sprocket_defect lists first, at its first
 * position. sprocket_last_error() has the details. No release will add a field.
 */
typedef struct sprocket_finding {
    sprocket_defect defect;
    int64_t position; /**< From 0, in `offsets` for a bad offset and otherwise in the index arrays; -1 for none. */
} sprocket_finding;

/**
 * Device memory from the caller, such as a framework's caching allocator. Both functions are ordered by `stream`, like
 * hipMallocAsync() and hipFreeAsync(): what is released may still be in use by the work that `stream` holds.
 * They run on the thread that calls Sprocket, even while `stream` is being captured, and must not call Sprocket.
 */
typedef struct sprocket_allocator {
    size_t struct_size;
    /** Returns `bytes` (never 0) of memory, aligned to 16. Null makes the call fail with SPROCKET_OUT_OF_MEMORY. */
    void* (*allocate)(void* user, size_t bytes, void* stream);
    /** Called once for each block, with its size and the context's current stream. */
    void (*release)(void* user, void* memory, size_t bytes, void* stream);
    void* user;
} sprocket_allocator;

/** Which device a context works on. */
typedef enum sprocket_device_type {
    SPROCKET_CURRENT_GPU = 0, /**< The one that is current when the context is created. */
    SPROCKET_GPU = 1,         /**< The one numbered `device`, as by hipSetDevice() or cudaSetDevice(). */
    /** Needs no GPU or driver. Arrays are in host memory, there is no stream, and a call has finished its work when it
     * returns. */
    SPROCKET_CPU = 2
} sprocket_device_type;

/** How to create a context. */
typedef struct sprocket_context_options {
    size_t struct_size;
    sprocket_device_type device_type;
    int32_t device; /**< For SPROCKET_GPU; otherwise 0. */
    /** For SPROCKET_CPU, the most threads that a call uses, or 0 for OpenMP's default. For a GPU, 0. */
    int64_t threads;
} sprocket_context_options;

/**
 * A device, a stream on it, and scratch memory. Calls run on this device, and leave the thread's current device as is.
 */
typedef struct sprocket_context sprocket_context;

/** One conversion. It also holds the intermediate results that sprocket_count() leaves for sprocket_fill(). */
typedef struct sprocket_plan sprocket_plan;

/** The release, such as "0.2.0". */
SPROCKET_API const char* sprocket_version(void);

/** The back end that this library was built for: "amd", "cuda" or "host". */
SPROCKET_API const char* sprocket_backend(void);

/** A sentence about this thread's latest failure, valid until its next one. Never null. */
SPROCKET_API const char* sprocket_last_error(void);

/** Creates a context on the current device. Its stream is that device's null stream. */
SPROCKET_API sprocket_status sprocket_context_create(sprocket_context** context);

/** The same on the device that `options` names; null means the defaults. SPROCKET_NO_DEVICE if there is none such. */
SPROCKET_API sprocket_status sprocket_context_create_with(const sprocket_context_options* options,
                                                          sprocket_context** context);

/** Destroys a context, after its plans. Null is allowed. */
SPROCKET_API void sprocket_context_destroy(sprocket_context* context);

/**
 * Sends later work to `stream`, a hipStream_t or cudaStream_t, and does not wait. The old stream may still hold work,
 * or have been destroyed. The calls of one plan stay in order across streams. The caller must order different plans
 * that share an array, and the replays of a graph.
 */
SPROCKET_API sprocket_status sprocket_context_set_stream(sprocket_context* context, void* stream);

/**
 * Takes all later device memory of the context and its plans from `allocator`, which is copied, or from the context's
 * pool again if that is null. Memory goes back to where it came from, at the latest when its plan is destroyed.
 */
SPROCKET_API sprocket_status sprocket_context_set_allocator(sprocket_context* context,
                                                            const sprocket_allocator* allocator);

/**
 * Plans a conversion, without touching the device. The three structs are copied; the source's arrays must stay valid.
 * `target` gives only the format, types and shape: its arrays and `entries` are ignored here. The shape is the source's
 * after any selection and transposition. Values are cast to its value type, or left out if that is SPROCKET_PATTERN.
 * A null `rule` keeps all that is stored.
 */
SPROCKET_API sprocket_status sprocket_plan_create(sprocket_context* context, const sprocket_matrix* source,
                                                  const sprocket_rule* rule, const sprocket_matrix* target,
                                                  sprocket_plan** plan);

/**
 * Destroys a plan. Its memory is freed after the work queued on the context's stream, so that stream must still exist,
 * and not be under capture. Null is allowed.
 */
SPROCKET_API void sprocket_plan_destroy(sprocket_plan* plan);

/**
 * Points the plan at other arrays. In all other fields, `source` must equal the plan's. `mask`, unless null, replaces
 * the rule's. Graphs that were captured earlier keep the arrays that they had.
 */
SPROCKET_API sprocket_status sprocket_plan_set_source(sprocket_plan* plan, const sprocket_matrix* source,
                                                      const void* mask);

/**
 * The steps that the plan runs, as lines of text for people to read. They stay valid until the plan is destroyed.
 * A count may find that it can skip some, such as the sorts for a list of columns that rises.
 */
SPROCKET_API sprocket_status sprocket_plan_explain(sprocket_plan* plan, const char** text);

/**
 * The most device memory that the plan can need. Unless the source is `known` to be in order, that allows for a sort.
 *
 * For a selection it allows as many entries as the source has, but repeated rows or columns can make more. Then
 * sprocket_count() raises this size, and returns SPROCKET_OVERFLOW if a lent workspace is now too small. Without a lent
 * workspace, sprocket_convert() allows as many as the target can hold, and reports any more as an overflow.
 */
SPROCKET_API sprocket_status sprocket_plan_workspace_size(const sprocket_plan* plan, size_t* bytes);

/**
 * Lends the plan its workspace, at any alignment, until the plan is destroyed. Without this call, each run allocates
 * what it needs from the context.
 */
SPROCKET_API sprocket_status sprocket_plan_set_workspace(sprocket_plan* plan, void* workspace, size_t bytes);

/**
 * Finds the `entries` of the target (for a dense one, rows x columns). It waits if they depend on the data, or if the
 * source is sparse and not `known`. The source must not change between this call and the fill.
 */
SPROCKET_API sprocket_status sprocket_count(sprocket_plan* plan, int64_t* entries);

/**
 * Writes the target's arrays. It counts first, unless sprocket_count() was called since the last fill. If
 * `target->entries` is too small, it returns SPROCKET_OVERFLOW and writes nothing.
 *
 * Target arrays that overlap each other or the source's are refused, here and in sprocket_convert(). But a dense source
 * may be its own target, and is then pruned in place, unless the rule selects, transposes or sets `symmetric`.
 */
SPROCKET_API sprocket_status sprocket_fill(sprocket_plan* plan, const sprocket_matrix* target);

/**
 * Counts and fills with no wait, so that a graph can capture it; the plan must then outlive the graph.
 * A source with a bad offset or index counts as empty, and `rule.defect` or the next call that waits reports it.
 *
 * `outcome` is device memory. After an overflow the target is incomplete, but nothing was written past its capacity,
 * and no offset points past it. With a null `outcome`, SPROCKET_OVERFLOW comes from this call if the count does not
 * depend on the data, and otherwise from the context's next call that waits.
 */
SPROCKET_API sprocket_status sprocket_convert(sprocket_plan* plan, const sprocket_matrix* target,
                                              sprocket_outcome* outcome);

/**
 * Repeats the latest fill or convert of a `refreshable` plan with new values. It writes only values, and does not wait.
 * The same entries are kept, whatever the new values are. The arrays are laid out as the source's and the target's.
 */
SPROCKET_API sprocket_status sprocket_refresh(sprocket_plan* plan, const void* source_values, void* target_values);

/** Where a ranking stands after a pass. No release will add a field. */
typedef struct sprocket_ranking_state {
    int64_t is_finished; /**< 0 if it needs another pass. `cut` and `own_ties` are then 0. */
    int64_t entries;     /**< How many it ranks, in all processes. */
    int64_t kept;        /**< How many of those it keeps. */
    int64_t own_ties;    /**< How many entries of this process's matrices have the score `cut`. */
    double cut;          /**< The least favoured score that is kept, or NaN if none is. */
} sprocket_ranking_state;

/**
 * Starts one exact ranking over any number of matrices, of any shapes and formats, and copies none. The caller shows
 * them to it one at a time, in a few passes: two for 16-bit scores, three for 32-bit and six for 64-bit.
 *
 *     do {
 *         for (i = 0; i < n; ++i) sprocket_ranking_add(ranking, &matrix[i], NULL);
 *         sprocket_ranking_end_pass(ranking, &state);
 *     } while (!state.is_finished);
 *
 * Matrix i is then converted, or pruned in place, by the rule that it was added with, changed to `.keep =
 * SPROCKET_KEEP_RANKED, .ranking = ranking, .member = i`. Ties go to the earlier matrix, then the earlier entry.
 *
 * `rule` sets `by`, and either LARGEST with `count` or SPARSITY with `sparsity`; all its other fields must be zero.
 * Scores are cast to `score_type`, which is not complex, before they are compared.
 */
SPROCKET_API sprocket_status sprocket_ranking_create(sprocket_context* context, const sprocket_rule* rule,
                                                     sprocket_value_type score_type, sprocket_ranking** ranking);

/** Destroys a ranking, before its context. Null is allowed. */
SPROCKET_API void sprocket_ranking_destroy(sprocket_ranking* ranking);

/**
 * Shows the ranking its next matrix. Each pass must get the same matrices in the same order, even if they have moved.
 * It waits only for a sparse matrix that is not `known`, so the arrays must stay valid until the stream has caught up.
 *
 * `rule` may be null. It can give the matrix scores, scales, blocks, a mask, a band, an assembly or a diagonal. Its
 * `keep` and `by` must be zero, since the ranking has its own. `by` stays zero in the rule that converts the matrix.
 */
SPROCKET_API sprocket_status sprocket_ranking_add(sprocket_ranking* ranking, const sprocket_matrix* matrix,
                                                  const sprocket_rule* rule);

/** The arguments of one sprocket_ranking_add(). It never grows. */
typedef struct sprocket_member {
    const sprocket_matrix* matrix;
    const sprocket_rule* rule;
} sprocket_member;

/**
 * The same as sprocket_ranking_add() for each of `count` members in turn, up to the first that fails. A GPU needs fewer
 * launches for it.
 */
SPROCKET_API sprocket_status sprocket_ranking_add_all(sprocket_ranking* ranking, const sprocket_member* members,
                                                      int64_t count);

/**
 * For a ranking across processes; call it after adding a pass's matrices. It waits, and points `counts` at this
 * process's histogram in host memory: `size` numbers, at most 4,096. Replace them by their sums over all processes, and
 * then end the pass. A process without matrices makes the same calls.
 */
SPROCKET_API sprocket_status sprocket_ranking_histogram(sprocket_ranking* ranking, int64_t** counts, int64_t* size);

/** Ends a pass, and waits. Returns SPROCKET_INVALID_ARGUMENT if its matrices were not those of the pass before. */
SPROCKET_API sprocket_status sprocket_ranking_end_pass(sprocket_ranking* ranking, sprocket_ranking_state* state);

/** For a finished ranking across processes: `ties` is the sum of `own_ties` over the processes before this one. */
SPROCKET_API sprocket_status sprocket_ranking_set_earlier_ties(sprocket_ranking* ranking, int64_t ties);

/**
 * Prunes the matrices of a finished ranking in place, as a plan for each would, and does not wait. `members` are all
 * that a pass had, in its order and with its rules. They must be dense, with scores, scales and masks that lie outside
 * them all. A refusal changes no matrix. It cannot be captured in a graph.
 */
SPROCKET_API sprocket_status sprocket_ranking_prune(const sprocket_ranking* ranking, const sprocket_member* members,
                                                    int64_t count);

/**
 * Checks a matrix's offsets and indices on the device, and waits. A defect gives SPROCKET_INVALID_MATRIX and a sentence
 * with its position. `finding` is host memory, or null.
 */
SPROCKET_API sprocket_status sprocket_validate(sprocket_context* context, const sprocket_matrix* matrix,
                                               sprocket_form form, sprocket_finding* finding);

#ifdef __cplusplus
}
#endif

#include "algebra.h"

#endif
