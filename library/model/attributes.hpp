// Function and loop attributes, in a form that every compiler of the project accepts.
#pragma once

#if defined(__CUDACC__) || defined(__HIP__)
#define SPROCKET_DEVICE __attribute__((device)) __attribute__((always_inline)) inline
#define SPROCKET_HOST_DEVICE __attribute__((host)) SPROCKET_DEVICE
#define SPROCKET_UNROLL _Pragma("unroll")
#define SPROCKET_KEEP_ROLLED _Pragma("unroll 1")
#else
#define SPROCKET_DEVICE inline
#define SPROCKET_HOST_DEVICE inline
#define SPROCKET_UNROLL
#define SPROCKET_KEEP_ROLLED
#endif

/// Exported from libsprocket for its two fronts, under the symbol version SPROCKET_PRIVATE.
#define SPROCKET_PRIVATE __attribute__((visibility("default")))
