/**
 * @file
 * Sprocket's native API. A conversion is a source matrix, a rule for which entries to keep, and a target format:
 * plan it, count the result, allocate, fill.
 *
 * Arrays are device memory, aligned to their element size. Work goes to the context's stream, and a call waits for
 * the device only where it says so. A context and its plans serve one thread at a time.
 *
 * A sparse matrix may be in any order and hold duplicates, which mean their sum. Calls inspect it on the device, unless
 * its `known` field says what they would find. A bad offset or index gives SPROCKET_INVALID_MATRIX. A call that does
 * not wait cannot return that, so it reports the defect to a pointer of the caller's or, without one, through the
 * context's next call that waits.
 *
 * A struct that the caller fills starts with its own size, so that it can grow. Zero is the default of every other
 * field: `sprocket_matrix a = {.struct_size = sizeof a, .format = SPROCKET_CSR, ...};`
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
 * A cast rounds once, to the nearest, with ties to even. What is too large becomes infinite or, in FLOAT8_E4M3, NaN.
 * An integer type takes its nearest value, and 0 for NaN. Bool is 1 for all but zero. Complex never becomes real.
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
     * them. `values` is row-major, rows x columns / 2, which is also `entries`. `column_indices` holds two bits for
     * each value, rows x columns / 8 bytes in all, aligned to 4. Values of two bytes need rows and columns that are
     * multiples of 32, and values of one byte multiples of 16 and 64. There are no others.
     *
     * As a target it takes the rule N_OF_M with 2 and 4. As a source it is read as the dense matrix that it stands for.
     */
    SPROCKET_PACKED_2_4 = 7,
    /**
     * Only a target. Every row of blocks has as many slots as the fullest needs, and `entries` counts all slots.
     * `column_indices` has a row of slots after another, with `base` - 1 for those at the end that are unused. `values`
     * is a row-major matrix of those slots side by side, so cuSPARSE's ellCols is block_width x entries / rows of
     * blocks.
     */
    SPROCKET_BLOCKED_ELL = 8
} sprocket_format;

/**
 * What the caller knows of a sparse matrix, as sprocket_form defines it. The library trusts a statement, and saves the
 * inspection and the memory for a sort. With SPROCKET_CHECK=1 in the environment when a context is created, each call
 * validates it first, and waits for that, except under graph capture.
 */
typedef enum sprocket_known {
    SPROCKET_KNOWN_NOTHING = 0,
    SPROCKET_KNOWN_WELL_FORMED = 1, /**< Taken to be out of order. */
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
     * In a target whose rule `traces`, or null. Laid out as the target's `values`, whether it has any or not: where
     * each came from in the source's `values`, from 0, or -1 for padding. Of merged duplicates it names the first, or
     * under SPROCKET_ASSEMBLE_LAST the last.
     */
    int64_t* origins;
    /** The same the other way: for each of the source's values, the first of the target's that it went to, or -1. */
    int64_t* destinations;
} sprocket_matrix;

/**
 * Which entries a conversion keeps. Rows, columns and diagonals are the source's, and every element of a dense source
 * is an entry. The magnitude of a complex value is its modulus. Where magnitudes are ranked, NaN is the largest and
 * ties go to the earlier entry. A parameter that the chosen rule does not read is refused unless it is zero.
 * All but STORED, NONZERO, BAND and MASK can go by other scores than magnitudes: see sprocket_score.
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
    /** Of n entries, drops the `sparsity` x n smallest, rounded to the nearest count with ties to even. */
    SPROCKET_KEEP_SPARSITY = 10,
    SPROCKET_KEEP_SPARSITY_PER_ROW = 11,
    SPROCKET_KEEP_SPARSITY_PER_COLUMN = 12,
    SPROCKET_KEEP_RELATIVE_PER_COLUMN = 13,
    SPROCKET_KEEP_RANKED = 14 /**< What `ranking` keeps of the matrix that it was given as number `member`. */
} sprocket_keep;

/**
 * What a keep rule favours. An entry's score is its value, or its element of `rule.scores`, or the magnitude of that.
 * It is multiplied by its column's scale and then its row's, if there are any: in double if the number or the scales
 * are doubles or integers of over 16 bits, and otherwise in float. NaN counts as the largest, and the two zeros tie.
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

/** Which side of a mask or a band the keep rule gets to see. Entries on the other side are dropped, and not counted. */
typedef enum sprocket_side { SPROCKET_BOTH_SIDES = 0, SPROCKET_INSIDE = 1, SPROCKET_OUTSIDE = 2 } sprocket_side;

/** What becomes of the entries on the diagonal. All but the first hide them from the keep rule and the two sides. */
typedef enum sprocket_diagonal {
    SPROCKET_DIAGONAL_AS_OTHERS = 0,
    SPROCKET_DIAGONAL_DROP = 1,
    SPROCKET_DIAGONAL_KEEP = 2,
    /** Keeps them, and adds to each what its row drops, which may create it. The matrix is square. */
    SPROCKET_DIAGONAL_LUMP = 3
} sprocket_diagonal;

/** What becomes of a sparse source's duplicates. All but the first sort the entries. */
typedef enum sprocket_assembly {
    /**
     * As SPROCKET_ASSEMBLE_SUM where the keep rule reads values, or the target is dense or BSR. Elsewhere duplicates
     * stay, and so does the order within a row; only COO whose rows do not ascend is sorted.
     */
    SPROCKET_ASSEMBLE_NONE = 0,
    SPROCKET_ASSEMBLE_SORT = 1, /**< Duplicates stay, in input order. */
    /**
     * Up to 256 are added in input order, and more by a fixed tree over such sums. Types narrower than float are added
     * in float and rounded once. Integers wrap; bool is a logical or.
     */
    SPROCKET_ASSEMBLE_SUM = 2,
    SPROCKET_ASSEMBLE_FIRST = 3,
    SPROCKET_ASSEMBLE_LAST = 4,
    SPROCKET_ASSEMBLE_LEAST = 5,    /**< By signed value; NaN wins. */
    SPROCKET_ASSEMBLE_GREATEST = 6, /**< By signed value; NaN wins. */
    SPROCKET_ASSEMBLE_MEAN = 7      /**< Their sum divided by their number. Not for integers. */
} sprocket_assembly;

/** What the target is of the source. */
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
 * 1. SPROCKET_KEEP_MASK, since it addresses the source as it is stored.
 * 2. `selected_rows` and `selected_columns`. From here on, rows and columns are those of the selection.
 * 3. `symmetric`, and then `assembly`.
 * 4. `mask_side`, `band_side` and `diagonal`, which narrow what `keep` sees, and then `keep`.
 * 5. `ones` or the cast to the target's value type, and `operation`.
 *
 * Its arrays are device memory, and must stay valid as the source's must.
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
    /** For `mask`, with any other rule than MASK. Merged duplicates are inside if the byte of any is not zero. */
    sprocket_side mask_side;
    sprocket_side band_side; /**< For `lowest_diagonal` and `highest_diagonal`, with any other rule than BAND. */

    /** Null, or what is judged in place of the source's `values`, laid out alike. Duplicates merge as values do. */
    const void* scores;
    const void* row_scale;    /**< Null, or a factor for the scores of each row. */
    const void* column_scale; /**< Null, or a factor for the scores of each column. Neither has a negative one. */
    sprocket_value_type score_type;
    sprocket_value_type scale_type; /**< Of both scales; not complex. */

    /**
     * Not zero: the keep rule judges whole blocks of this shape, as if each were one entry whose score is the Euclidean
     * norm of its entries' scores. Counts and groups are then of blocks. A sparse source has those that hold an entry.
     */
    int32_t block_height;
    int32_t block_width;
    /**
     * Above 1: the source is so many matrices of equal height, each below the last, and so is the target. Each has its
     * own ranking, band and diagonal. `row_scale` covers all rows, and `column_scale` serves every matrix.
     */
    int64_t batch;

    /**
     * Null, or for each row of the result the source's row that it is, in any order and with any repeats. The target's
     * shape gives the length, and a sparse source the base. An index that is out of range is a defect of the source,
     * and where the call cannot wait it selects an empty row. Only the chosen rows of a `known` CSR source are read.
     */
    const void* selected_rows;
    const void* selected_columns; /**< The same for columns. A selection has its entries sorted. */
    sprocket_index_type selection_type;

    /**
     * Not zero: each entry off the diagonal is followed by its mirror image, and SPROCKET_ASSEMBLE_NONE means SUM.
     * The matrix is square. Of a dense one, only the non-zeros count.
     */
    int32_t symmetric;
    int32_t ones;   /**< Not zero: each kept entry gets the value 1. With a dense bool target, that is the mask. */
    int32_t traces; /**< Not zero: a target may have `origins` and `destinations`. */

    /**
     * Null, or gets the threshold that a LARGEST or SPARSITY rule finds: the least favoured score that it keeps, or NaN
     * if it keeps no number. One for each matrix, row or column, as the rule has it. They are there after a fill or
     * convert.
     */
    double* cuts;

    const sprocket_ranking* ranking; /**< Finished. It is read when the plan is created, and not later. */
    int64_t member;
} sprocket_rule;

/**
 * What sprocket_convert() leaves in device memory. Callers' kernels read it, so it never grows: any rule and format
 * has one count, and whatever else a conversion may come to report goes to a pointer in the rule.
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
 * Of the defects that a matrix has, the kind that is listed first, at its first position. It never grows: a new kind
 * of defect is a new enumerator, and details go into the sentence.
 */
typedef struct sprocket_finding {
    sprocket_defect defect;
    int64_t position; /**< From 0, in `offsets` for a bad offset and otherwise in the index arrays; -1 for none. */
} sprocket_finding;

/**
 * Device memory from the caller, such as a framework's caching allocator. Both functions are ordered by `stream`, like
 * hipMallocAsync() and hipFreeAsync(): what is released may still be in use by the work that `stream` holds.
 * They run on the thread that calls Sprocket, also while `stream` is being captured, and must not call it back.
 */
typedef struct sprocket_allocator {
    size_t struct_size;
    /** Returns `bytes`, never 0, aligned to 16. Null makes the call fail with SPROCKET_OUT_OF_MEMORY. */
    void* (*allocate)(void* user, size_t bytes, void* stream);
    /** Gets each block once, with its size, and the context's stream as it is by then. */
    void (*release)(void* user, void* memory, size_t bytes, void* stream);
    void* user;
} sprocket_allocator;

/** Which device a context works on. */
typedef enum sprocket_device_type {
    SPROCKET_CURRENT_GPU = 0, /**< The one that is current when the context is created. */
    SPROCKET_GPU = 1,         /**< The one numbered `device`, as by hipSetDevice() or cudaSetDevice(). */
    /** It needs no GPU or driver. Its arrays are in host memory, it has no stream, and a call is done when it returns.
     */
    SPROCKET_CPU = 2
} sprocket_device_type;

/** How to create a context. */
typedef struct sprocket_context_options {
    size_t struct_size;
    sprocket_device_type device_type;
    int32_t device; /**< For SPROCKET_GPU; otherwise 0. */
    /** For SPROCKET_CPU, the most that a call uses; otherwise 0. The default follows OpenMP, and so the affinity. */
    int64_t threads;
} sprocket_context_options;

/**
 * A device, a stream on it, and scratch memory. Its calls work whichever device is current, and leave that one current.
 */
typedef struct sprocket_context sprocket_context;

/** One conversion, and what its count leaves for its fill. */
typedef struct sprocket_plan sprocket_plan;

/** The release, such as "0.1.0". */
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
 * or be gone. Each plan orders its own calls from stream to stream; the caller orders those that share an array, and
 * the replays of a graph.
 */
SPROCKET_API sprocket_status sprocket_context_set_stream(sprocket_context* context, void* stream);

/**
 * Takes all later device memory of the context and its plans from `allocator`, which is copied, or from the context's
 * pool again if that is null. Memory goes back to where it came from, at the latest when its plan is destroyed.
 */
SPROCKET_API sprocket_status sprocket_context_set_allocator(sprocket_context* context,
                                                            const sprocket_allocator* allocator);

/**
 * Plans a conversion; this is host work only. All three structs are copied, and the source's arrays must stay valid.
 * The arrays and `entries` of `target` do not count here. Its shape is the source's after the selection and the
 * operation. Values are cast to its value type, or left out if that is SPROCKET_PATTERN. A null `rule` keeps what is
 * stored.
 */
SPROCKET_API sprocket_status sprocket_plan_create(sprocket_context* context, const sprocket_matrix* source,
                                                  const sprocket_rule* rule, const sprocket_matrix* target,
                                                  sprocket_plan** plan);

/**
 * Destroys a plan, and frees the memory that it took in the order of the context's stream, which must exist and not be
 * under capture. Null is allowed.
 */
SPROCKET_API void sprocket_plan_destroy(sprocket_plan* plan);

/**
 * Points the plan at other arrays. `source` differs from the plan's in nothing else, and `mask`, unless null, replaces
 * the rule's. Graphs that were captured earlier keep the arrays that they had.
 */
SPROCKET_API sprocket_status sprocket_plan_set_source(sprocket_plan* plan, const sprocket_matrix* source,
                                                      const void* mask);

/** The steps that the plan runs, as lines of text for people to read. They stay valid until the plan is destroyed. */
SPROCKET_API sprocket_status sprocket_plan_explain(sprocket_plan* plan, const char** text);

/**
 * The most device memory that the plan can need. Unless the source is known to be in order, that includes a sort's.
 *
 * A selection is given room for as many entries as the source has. Where repeats make more, a count raises that room,
 * and this size with it; in a lent workspace that is now too small, it then returns SPROCKET_OVERFLOW. A convert in the
 * context's memory raises the room to the target's capacity, and reports a selection beyond that as an overflow.
 */
SPROCKET_API sprocket_status sprocket_plan_workspace_size(const sprocket_plan* plan, size_t* bytes);

/**
 * Lends the plan its workspace, at any alignment, until the plan is destroyed. Without this call the plan takes
 * from the context what each run needs.
 */
SPROCKET_API sprocket_status sprocket_plan_set_workspace(sprocket_plan* plan, void* workspace, size_t bytes);

/**
 * Finds the `entries` of the target (for a dense one, rows x columns), and waits if that depends on the data or
 * nothing is known of a sparse source. The source must not change between this call and the fill.
 */
SPROCKET_API sprocket_status sprocket_count(sprocket_plan* plan, int64_t* entries);

/**
 * Writes the target's arrays. Counts first, unless the caller has since the last fill. If `target->entries` is too
 * small, returns SPROCKET_OVERFLOW and writes nothing.
 *
 * An array that overlaps another or the source is refused, with one exception here and in sprocket_convert(): a dense
 * source may be its own target, and is then pruned in place. The rule must not select, mirror or transpose it.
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
 * Redoes the latest fill or convert of a refreshable plan for new values, moving only those, with no wait. The same
 * entries are kept, whatever the new values are. The two arrays are laid out as the source's and the target's were.
 */
SPROCKET_API sprocket_status sprocket_refresh(sprocket_plan* plan, const void* source_values, void* target_values);

/** Where a ranking stands after a pass. It never grows. */
typedef struct sprocket_ranking_state {
    int64_t is_finished; /**< 0 if it needs another pass. `cut` and `own_ties` are then 0. */
    int64_t entries;     /**< How many it ranks, in all processes. */
    int64_t kept;        /**< How many of those it keeps. */
    int64_t own_ties;    /**< How many entries of this process's matrices have the score `cut`. */
    double cut;          /**< The least favoured score that is kept, or NaN if none is. */
} sprocket_ranking_state;

/**
 * Starts one exact ranking over any number of matrices, of any shapes and formats, with no copy of any. It sees them
 * one at a time, in a few passes: two for 16-bit scores, three for 32 and six for 64.
 *
 *     do {
 *         for (i = 0; i < n; ++i) sprocket_ranking_add(ranking, &matrix[i], NULL);
 *         sprocket_ranking_end_pass(ranking, &state);
 *     } while (!state.is_finished);
 *
 * Matrix i is then converted, or pruned in place, by the rule that it was added with, changed to `.keep =
 * SPROCKET_KEEP_RANKED, .ranking = ranking, .member = i`. Ties go to the earlier matrix, then the earlier entry.
 *
 * Of `rule` it takes `by`, and LARGEST with `count` or SPARSITY with `sparsity`; any other field must be zero.
 * Scores are cast to `score_type`, which is not complex, before they are compared.
 */
SPROCKET_API sprocket_status sprocket_ranking_create(sprocket_context* context, const sprocket_rule* rule,
                                                     sprocket_value_type score_type, sprocket_ranking** ranking);

/** Destroys a ranking, before its context. Null is allowed. */
SPROCKET_API void sprocket_ranking_destroy(sprocket_ranking* ranking);

/**
 * Shows the ranking its next matrix. Every pass gets the same matrices in the same order, wherever they lie by then.
 * It waits only to inspect a sparse matrix of which nothing is known, so the arrays must outlast the stream's work.
 *
 * `rule` may be null. It can give the matrix scores, scales, blocks, sides, an assembly or a rule for its diagonal.
 * Its `keep` and `by` are zero, here and `by` also later: the ranking has those.
 */
SPROCKET_API sprocket_status sprocket_ranking_add(sprocket_ranking* ranking, const sprocket_matrix* matrix,
                                                  const sprocket_rule* rule);

/**
 * For a ranking across processes, after the matrices of a pass. Waits, and points at this process's `size` counts, at
 * most 4,096, in host memory. The caller replaces them by their sums over all processes, and then ends the pass.
 * A process without matrices makes the same calls.
 */
SPROCKET_API sprocket_status sprocket_ranking_histogram(sprocket_ranking* ranking, int64_t** counts, int64_t* size);

/** Ends a pass, and waits. SPROCKET_INVALID_ARGUMENT if it did not hold the matrices of the pass before. */
SPROCKET_API sprocket_status sprocket_ranking_end_pass(sprocket_ranking* ranking, sprocket_ranking_state* state);

/** For a finished ranking across processes: `ties` is the sum of `own_ties` over the processes before this one. */
SPROCKET_API sprocket_status sprocket_ranking_set_earlier_ties(sprocket_ranking* ranking, int64_t ties);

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
