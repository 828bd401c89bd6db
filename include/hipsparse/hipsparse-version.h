/*
 * The release of hipSPARSE that Sprocket presents itself as: that of ROCm 6.4, or with SPROCKET_HIPSPARSE_MAJOR defined
 * as 4, one of the line that began with ROCm 7. Both have the same routines.
 */
#ifndef HIPSPARSE_VERSION_H
#define HIPSPARSE_VERSION_H

#if !defined(SPROCKET_HIPSPARSE_MAJOR) || SPROCKET_HIPSPARSE_MAJOR == 3
#define hipsparseVersionMajor 3
#define hipsparseVersionMinor 2
#elif SPROCKET_HIPSPARSE_MAJOR == 4
#define hipsparseVersionMajor 4
#define hipsparseVersionMinor 7
#else
#error "SPROCKET_HIPSPARSE_MAJOR must be 3 or 4"
#endif
#define hipsparseVersionPatch 0
#define hipsparseVersionTweak

#endif
