// One pass of a stable radix sort of a matrix's entries, by a digit of their column.
//
// The first pass can read a CSR matrix as it is, and the last can count columns in place of writing them, so a
// transposition neither packs nor unpacks.
#pragma once

#include "core/views.hpp"
#include "core/workspace.hpp"
#include "primitives/digit_rank.hpp"
#include "primitives/scan.hpp"

namespace sprocket::detail {

struct radix_job {
    coo_view from;
    coo_view to;
    /// If not null, `from` has these offsets, and its row indices are `{}`.
    index_array from_offsets = {};
    /// If not null, `to` has no column indices, and each entry adds 1 to its column here.
    index_array column_counts = {};
};

class radix_pass {
public:
    /// `wide` if any array of any job is.
    radix_pass(workspace& memory, int64_t entries, bool wide, value_type type);

    void operator()(context& ctx, const radix_job& job, digit by) const;

private:
    bool wide_;
    int64_t tiles_;
    index_array starts_; ///< for each digit, then each tile: where those entries go
    prefix_sum scan_;
};

} // namespace sprocket::detail
