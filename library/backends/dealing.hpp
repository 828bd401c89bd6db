// Dealing entries out to the owners of their rows: a stable partition.
#pragma once

#include "model/views.hpp"

namespace sprocket::detail {

struct dealing {
    coo_view entries; ///< at least one, counted on the host
    /// Where the entries' row 0 and column 0 lie in the whole matrix.
    int64_t top;
    int64_t left;
    int owners;
    const int64_t* first_rows; ///< of each owner, ascending from 0; in the context's memory

    coo_view dealt;      ///< with rows that count from their owner's first
    int64_t* starts;     ///< of each owner's entries in `dealt`, and their end
    index_array origins; ///< null, or gets the position that each dealt entry had

    /// For an entry's own row. Owners of no rows are passed over, and no branch depends on the row.
    SPROCKET_DEVICE int owner_of(int64_t row) const
    {
        int owner = 0;
        for (int left_to_search = owners; left_to_search > 1; left_to_search -= left_to_search / 2) {
            owner += first_rows[owner + left_to_search / 2] <= top + row ? left_to_search / 2 : 0;
        }
        return owner;
    }

    SPROCKET_DEVICE void move_indices(int64_t from, int owner, int64_t to) const
    {
        dealt.row_indices.set(to, top + entries.row_indices.get(from) - first_rows[owner]);
        dealt.column_indices.set(to, left + entries.column_indices.get(from));
    }
};

} // namespace sprocket::detail
