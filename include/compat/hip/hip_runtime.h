/* The part of HIP that a hipSPARSE caller uses, for Sprocket's `cuda` and `host` builds. It has no kernel language. */
#ifndef SPROCKET_HIP_RUNTIME_H
#define SPROCKET_HIP_RUNTIME_H

#include <hip/hip_runtime_api.h>
#include <hip/library_types.h>

#endif
