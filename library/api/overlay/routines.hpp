// The drop-in's routines that an overlay exports, in lists that apply `DO` to each name.
#pragma once

#define SPROCKET_S_D(DO, name) DO(S##name) DO(D##name)
#define SPROCKET_S_D_C_Z(DO, name) SPROCKET_S_D(DO, name) DO(C##name) DO(Z##name)

// clang-format off
/// hipSPARSE and cuSPARSE have these, with the same parameters.
#define SPROCKET_COMMON_ROUTINES(DO)                    \
    SPROCKET_S_D(DO, pruneDense2csr_bufferSizeExt)      \
    SPROCKET_S_D(DO, pruneDense2csrNnz)                 \
    SPROCKET_S_D(DO, pruneDense2csr)                    \
    SPROCKET_S_D(DO, pruneCsr2csr_bufferSizeExt)        \
    SPROCKET_S_D(DO, pruneCsr2csrNnz)                   \
    SPROCKET_S_D(DO, pruneCsr2csr)                      \
    SPROCKET_S_D_C_Z(DO, nnz_compress)                  \
    SPROCKET_S_D_C_Z(DO, csr2csr_compress)              \
    SPROCKET_S_D_C_Z(DO, nnz)                           \
    DO(SparseToDense_bufferSize)                        \
    DO(SparseToDense)                                   \
    DO(Csr2cscEx2_bufferSize)                           \
    DO(Csr2cscEx2)                                      \
    DO(Xcsr2coo)                                        \
    DO(Xcoo2csr)                                        \
    DO(CreateIdentityPermutation)                       \
    DO(Xcsrsort_bufferSizeExt)                          \
    DO(Xcsrsort)                                        \
    DO(Xcscsort_bufferSizeExt)                          \
    DO(Xcscsort)                                        \
    DO(Xcoosort_bufferSizeExt)                          \
    DO(XcoosortByRow)                                   \
    DO(XcoosortByColumn)                                \
    SPROCKET_S_D_C_Z(DO, bsr2csr)                       \
    DO(Xcsr2gebsrNnz)                                   \
    SPROCKET_S_D_C_Z(DO, csr2gebsr)                     \
    SPROCKET_S_D_C_Z(DO, gebsr2csr)                     \
    SPROCKET_S_D_C_Z(DO, gebsr2gebsc)                   \
    SPROCKET_S_D_C_Z(DO, gebsr2gebsr_bufferSize)        \
    DO(Xgebsr2gebsrNnz)                                 \
    SPROCKET_S_D_C_Z(DO, gebsr2gebsr)

/// cuSPARSE takes the percentage of the D forms as a float.
#define SPROCKET_PERCENTAGE_ROUTINES(DO)                        \
    SPROCKET_S_D(DO, pruneDense2csrByPercentage_bufferSizeExt)  \
    SPROCKET_S_D(DO, pruneDense2csrNnzByPercentage)             \
    SPROCKET_S_D(DO, pruneDense2csrByPercentage)                \
    SPROCKET_S_D(DO, pruneCsr2csrByPercentage_bufferSizeExt)    \
    SPROCKET_S_D(DO, pruneCsr2csrNnzByPercentage)               \
    SPROCKET_S_D(DO, pruneCsr2csrByPercentage)

/// cuSPARSE returns an int from these, and has forms that end in Ext for a size_t.
#define SPROCKET_BLOCK_SIZE_QUERIES(DO)                 \
    SPROCKET_S_D_C_Z(DO, csr2gebsr_bufferSize)          \
    SPROCKET_S_D_C_Z(DO, gebsr2gebsc_bufferSize)

/// cuSPARSE never had these.
#define SPROCKET_PRUNE_SIZE_QUERIES(DO)                         \
    SPROCKET_S_D(DO, pruneDense2csr_bufferSize)                 \
    SPROCKET_S_D(DO, pruneCsr2csr_bufferSize)                   \
    SPROCKET_S_D(DO, pruneDense2csrByPercentage_bufferSize)     \
    SPROCKET_S_D(DO, pruneCsr2csrByPercentage_bufferSize)

/// cuSPARSE has dropped these.
#define SPROCKET_TYPED_CONVERSIONS(DO)                  \
    SPROCKET_S_D_C_Z(DO, csr2csc)                       \
    SPROCKET_S_D_C_Z(DO, dense2csr)                     \
    SPROCKET_S_D_C_Z(DO, dense2csc)                     \
    SPROCKET_S_D_C_Z(DO, csr2dense)                     \
    SPROCKET_S_D_C_Z(DO, csc2dense)

#define SPROCKET_HYB_CONVERSIONS(DO)                    \
    SPROCKET_S_D_C_Z(DO, csr2hyb)                       \
    SPROCKET_S_D_C_Z(DO, hyb2csr)

/// These write into a descriptor or an info object, which no public function can.
#define SPROCKET_STATEFUL_ROUTINES(DO)                  \
    DO(DenseToSparse_bufferSize)                        \
    DO(DenseToSparse_analysis)                          \
    DO(DenseToSparse_convert)                           \
    SPROCKET_S_D_C_Z(DO, csru2csr_bufferSizeExt)        \
    SPROCKET_S_D_C_Z(DO, csru2csr)                      \
    SPROCKET_S_D_C_Z(DO, csr2csru)

#define SPROCKET_SERVED_OVER_HIPSPARSE(DO)              \
    SPROCKET_COMMON_ROUTINES(DO)                        \
    DO(Xcsr2bsrNnz)                                     \
    SPROCKET_S_D_C_Z(DO, csr2bsr)                       \
    SPROCKET_PERCENTAGE_ROUTINES(DO)                    \
    SPROCKET_BLOCK_SIZE_QUERIES(DO)                     \
    SPROCKET_PRUNE_SIZE_QUERIES(DO)                     \
    SPROCKET_TYPED_CONVERSIONS(DO)
// clang-format on
