/* The release of hipSPARSE that Sprocket matches: the one in ROCm 6.2. */
#ifndef HIPSPARSE_VERSION_H
#define HIPSPARSE_VERSION_H

#define hipsparseVersionMajor 3
#define hipsparseVersionMinor 1
#define hipsparseVersionPatch 1
#define hipsparseVersionTweak

#endif
