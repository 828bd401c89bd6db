/**
 * @file
 * MPI's collectives for distributed.h. Link `sprocket::mpi`.
 */
#ifndef SPROCKET_MPI_H
#define SPROCKET_MPI_H

#include "distributed.h"

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Fills in `group` for the ranks of an intracommunicator, which must outlive the group. There is nothing to destroy.
 * `takes_device_memory` is set if Open MPI reports GPU support. With another GPU-aware MPI, set it yourself afterwards.
 */
SPROCKET_API sprocket_status sprocket_group_from_mpi(MPI_Comm communicator, sprocket_group* group);

#ifdef __cplusplus
}
#endif

#endif
