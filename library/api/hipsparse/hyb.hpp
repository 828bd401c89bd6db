// What a hipsparseHybMat_t points to.
#pragma once

#include "api/hipsparse/front.hpp"

#include <vector>

namespace sprocket::front {

/// Programs read and write these through a cast, so their layout is part of the ABI and their content is input.
struct hyb_fields {
    int m = 0;
    int n = 0;
    hipsparseHybPartition_t partition = HIPSPARSE_HYB_PARTITION_AUTO;
    int ell_slots = 0;
    int ell_width = 0;
    int* ell_columns = nullptr;
    void* ell_values = nullptr;
    int coo_count = 0;
    int* coo_rows = nullptr;
    int* coo_columns = nullptr;
    void* coo_values = nullptr;
};

struct hyb_matrix {
    hyb_fields fields;
    value_type type = SPROCKET_PATTERN; ///< PATTERN until csr2hyb has filled it
    std::vector<device_memory> arrays;

    /// Refuses fields that contradict each other, and values of another type than `wanted`.
    hyb_view view(int base, value_type wanted) const;
};

/// For SPROCKET_CHECK.
void check_hyb(context& ctx, const hyb_view& h);

} // namespace sprocket::front
