// The arrays of each format of the native API. A sprocket_matrix gives the format, order, block and slice.
#pragma once

#include "common/number.hpp"

namespace clients::reference {

/// The column index of padding in Sliced-ELL, to which no base is added.
constexpr std::int64_t padding = -1;

struct stored_matrix {
    std::int64_t entries = 0;
    index_list offsets = {};
    index_list row_indices = {};
    index_list column_indices = {};
    number_list values = {}; ///< without gaps
};

/// Entries keep their order as far as the format allows.
stored_matrix store(const coo_matrix& a, const sprocket_matrix& form);

/// The entries that sparse arrays hold, row by row in blocks and slices, and otherwise as they lie. In place of each
/// value is its position in `a.values`.
coo_matrix entry_positions(const stored_matrix& a, const sprocket_matrix& form);

/// `a` with the zeros that a dense matrix or its blocks add.
coo_matrix with_fill_in(const coo_matrix& a, const sprocket_matrix& form);

} // namespace clients::reference
