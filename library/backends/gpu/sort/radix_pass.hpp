// One pass of a stable radix sort of a matrix's entries, by a digit of their key.
//
// It takes any size and width, and no memory for a dimension. The first pass can read a CSR matrix as it is.
#pragma once

#include "backends/gpu/primitives/entry_walk.hpp"
#include "backends/gpu/primitives/scan.hpp"
#include "backends/gpu/sort/digit_rank.hpp"
#include "backends/workspace.hpp"
#include "model/views.hpp"

namespace sprocket::detail {

struct records {
    index_array keys; ///< in a target, may be null
    index_array rows;
    value_array values;

    static records of(const coo_view& a) { return {a.column_indices, a.row_indices, a.values}; }
};

struct radix_job {
    extent entries;
    records from;
    records to;
    /// If not null, `from` has these in place of rows.
    row_offsets from_offsets = {};
};

class radix_pass {
public:
    /// Keys and rows are below `limit`.
    radix_pass(workspace& memory, int64_t entries, int64_t limit, value_type type);

    void operator()(context& ctx, const radix_job& job, digit by) const;

    /// After a pass: writes where each of the first `values` values of its digit starts, and the last one ends.
    void write_starts(context& ctx, int64_t values, index_array offsets) const;

private:
    bool wide_;
    int tile_size_;
    int64_t tiles_;
    index_array starts_; ///< for each digit, then each tile: where those entries go
    int64_t* tile_rows_; ///< for a CSR source, the row of each tile's first entry
    prefix_sum scan_;
};

} // namespace sprocket::detail
