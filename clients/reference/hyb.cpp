#include "reference/hyb.hpp"

namespace clients::reference {

hyb_matrix to_hyb(const csr_matrix& a, std::int64_t width, int ell_base)
{
    hyb_matrix h{index_list(width * a.rows, -1), number_list(width * a.rows), {a.rows, a.columns}};
    for (std::int64_t row = 0; row < a.rows; ++row) {
        for (std::int64_t entry = a.offsets[row]; entry < a.offsets[row + 1]; ++entry) {
            if (const std::int64_t slot = entry - a.offsets[row]; slot < width) {
                h.ell_columns[slot * a.rows + row] = a.indices[entry] + ell_base;
                h.ell_values[slot * a.rows + row] = a.values[entry];
            } else {
                h.rest.row_indices.push_back(row);
                h.rest.column_indices.push_back(a.indices[entry]);
                h.rest.values.push_back(a.values[entry]);
            }
        }
    }
    return h;
}

} // namespace clients::reference
