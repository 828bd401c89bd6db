// HYB, as plain serial code.
#pragma once

#include "common/number.hpp"

namespace clients::reference {

struct hyb_matrix {
    /// Slot j of row i is at j * rows + i. Unused slots hold column -1 and value 0.
    index_list ell_columns;
    number_list ell_values;
    coo_matrix rest;
};

/// The first `width` entries of each row go to slots. Real column indices, but not the -1, get `ell_base` added.
hyb_matrix to_hyb(const csr_matrix& a, std::int64_t width, int ell_base = 0);

} // namespace clients::reference
