/**
 * @file
 * Conversions and rankings across processes, over two collectives that the caller supplies. mpi.h supplies MPI's.
 *
 * Every rank of the group makes each of these calls, in the same order, even if it has no entries. They all wait.
 * A failure on one rank gives all ranks its status and its sentence. The exceptions are a bad `group` or a null
 * `exchange`, through which no rank can be told, and a collective that itself fails.
 */
#ifndef SPROCKET_DISTRIBUTED_H
#define SPROCKET_DISTRIBUTED_H

#include "sprocket.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The processes that work together. Both collectives are complete when they return, and return 0 on success. */
typedef struct sprocket_group {
    size_t struct_size;
    int32_t rank;
    int32_t size;
    /** Replaces each of `count` numbers in host memory by its sum over all ranks. */
    int (*all_reduce)(void* user, int64_t* numbers, int64_t count);
    /**
     * Sends rank r the bytes of `send` from `send_starts[r]` to before `send_starts[r + 1]`, and puts what rank r sends
     * at `receive_starts[r]` in `receive`. Both lists are in host memory, and so are the bytes unless `on_device` is 1.
     */
    int (*all_to_all)(void* user, const void* send, const int64_t* send_starts, void* receive,
                      const int64_t* receive_starts, int on_device);
    void* user;
    int64_t takes_device_memory; /**< If zero, a GPU's bytes travel through pinned host memory. */
} sprocket_group;

/**
 * Tells all ranks whether the caller's own work, such as an allocation, failed on any. `sentence` says why, or is null.
 * A rank that gives a failure can make this call in place of whichever call of this header the others make next.
 */
SPROCKET_API sprocket_status sprocket_group_agree(const sprocket_group* group, sprocket_status own,
                                                  const char* sentence);

/**
 * Makes one finished ranking of all ranks' matrices, as sprocket_ranking_create() and its passes would of all of them
 * in the order of the ranks. No value travels. This rank's `count` matrices are its members 0, 1, and so on.
 */
SPROCKET_API sprocket_status sprocket_ranking_create_across(sprocket_context* context, const sprocket_group* group,
                                                            const sprocket_rule* rule, sprocket_value_type score_type,
                                                            const sprocket_member* members, int64_t count,
                                                            sprocket_ranking** ranking, sprocket_ranking_state* state);

/** Entries that have been sent to the ranks that own their rows. */
typedef struct sprocket_exchange sprocket_exchange;

/**
 * Assembles or transposes a matrix that is spread over the ranks. Each rank ends with the canonical CSR of its own
 * rows, with the bits that one device gives for all sources joined in the order of the ranks.
 *
 * - A COO `source` has the shape of the whole matrix, and any of its entries.
 * - A CSR `source` has some whole rows, which follow those of the rank before.
 * - `target` is CSR, and its `rows` are how many this rank owns. They too follow those of the rank before.
 * - `rule` may be null. It can set `assembly`, by default a sum, `operation` and `refreshable`.
 *
 * This call sends each entry once, and gives the `entries` of this rank's target. The source's arrays must stay alive
 * and unchanged until a fill has succeeded.
 */
SPROCKET_API sprocket_status sprocket_exchange_create(sprocket_context* context, const sprocket_group* group,
                                                      const sprocket_matrix* source, const sprocket_rule* rule,
                                                      const sprocket_matrix* target, sprocket_exchange** exchange,
                                                      int64_t* entries);

/** Writes this rank's target, as sprocket_fill() does. It can be repeated only after a failure. */
SPROCKET_API sprocket_status sprocket_exchange_fill(sprocket_exchange* exchange, const sprocket_matrix* target);

/** Redoes the fill of a refreshable exchange for new values of the source, and sends nothing but those. */
SPROCKET_API sprocket_status sprocket_exchange_refresh(sprocket_exchange* exchange, const void* source_values,
                                                       void* target_values);

/** Destroys an exchange, before its context. The other ranks take no part. Null is allowed. */
SPROCKET_API void sprocket_exchange_destroy(sprocket_exchange* exchange);

#ifdef __cplusplus
}
#endif

#endif
