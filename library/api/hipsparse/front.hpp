// All that the routines know of the library that they stand in for: its handles, its descriptors and its quirks.
//
// The drop-in answers from its own objects, and the overlay through the vendor's getters. An accessor that takes a
// `name` refuses a null descriptor by that name.
#pragma once

#include "api/private.hpp"

#include <hipsparse/hipsparse.h>

namespace sprocket::front {

using namespace detail;

/// Where the vendors go their own ways with valid input. The defaults are hipSPARSE's.
struct quirks {
    bool refuses_negative_csr_threshold = true;
    /// Whether a percentage is divided in float and multiplied in double, and not all in the routine's own precision.
    bool ranks_in_mixed_precision = false;
    bool ranks_nan_lowest = false;
    bool typed_csr2csc_waits = true;
    bool limits_ell_width = true;
};

extern const quirks dialect;

/// What a handle means for one call.
struct call {
    context& ctx;
    bool scalars_on_device;
};

call open_call(hipsparseHandle_t handle);

struct matrix_traits {
    hipsparseMatrixType_t type = HIPSPARSE_MATRIX_TYPE_GENERAL;
    hipsparseIndexBase_t base = HIPSPARSE_INDEX_BASE_ZERO;
};

matrix_traits read_traits(hipsparseMatDescr_t descriptor, const char* name);

struct sparse_vector {
    int64_t size;
    int64_t entries;
    void* indices;
    void* values;
    hipsparseIndexType_t index_type;
    hipsparseIndexBase_t base;
    hipDataType data_type;
};

/// The rows, columns and entries of BSR count blocks.
struct sparse_matrix {
    hipsparseFormat_t format;
    int64_t rows;
    int64_t columns;
    int64_t entries;
    void* outer; ///< the offsets, the rows of COO, or null in a format that has neither
    void* inner; ///< the other indices
    void* values;
    hipsparseIndexType_t outer_type;
    hipsparseIndexType_t inner_type;
    hipsparseIndexBase_t base;
    hipDataType data_type;
    strip_shape strip = {}; ///< of BSR and Sliced-ELL
    int64_t padding = 0;    ///< the slots of Sliced-ELL that hold no entry
    int64_t ell_block_size = 0;
    int64_t ell_columns = 0;

    /// The length of `inner` in all formats but COO-AoS and Blocked-ELL.
    int64_t slots() const { return entries + padding; }
};

struct dense_vector {
    int64_t size;
    void* values;
    hipDataType data_type;
};

struct dense_matrix {
    int64_t rows;
    int64_t columns;
    int64_t leading_dimension;
    void* values;
    hipDataType data_type;
    hipsparseOrder_t order;

    bool is_column_major() const { return order == HIPSPARSE_ORDER_COL; }
};

sparse_vector read_sparse_vector(hipsparseConstSpVecDescr_t descriptor, const char* name);
sparse_matrix read_sparse_matrix(hipsparseConstSpMatDescr_t descriptor, const char* name);
dense_vector read_dense_vector(hipsparseConstDnVecDescr_t descriptor, const char* name);
dense_matrix read_dense_matrix(hipsparseConstDnMatDescr_t descriptor, const char* name);

/// No vendor has a public way to do this, so only the drop-in can serve DenseToSparse. Blocked-ELL gets its width too.
void store_entries(hipsparseSpMatDescr_t descriptor, int64_t entries);

} // namespace sprocket::front
