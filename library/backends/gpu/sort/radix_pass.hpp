// One pass of a stable radix sort of a matrix's entries, by a digit of their key.
//
// The first pass can read a CSR matrix as it is. Each can drop the digit that it used, so that keys shrink to two
// bytes, to one and to nothing; where the groups of equal dropped digits start is then all that is kept of them.
#pragma once

#include "backends/gpu/primitives/entry_walk.hpp"
#include "backends/gpu/primitives/packed_array.hpp"
#include "backends/gpu/primitives/scan.hpp"
#include "backends/gpu/sort/digit_rank.hpp"
#include "backends/workspace.hpp"
#include "model/views.hpp"

namespace sprocket::detail {

struct records {
    packed_array keys; ///< in a target, may be null
    packed_array rows;
    value_array values;

    static records of(const coo_view& a) { return {a.column_indices, a.row_indices, a.values}; }
};

/// For each wave of a tile and each digit, the first slot of those entries in the sorted tile.
using wave_slots = digit_counts<tuning::radix_threads>;

struct radix_job {
    extent entries;
    records from;
    records to;
    /// If not null, `from` has these in place of rows.
    row_offsets from_offsets = {};
    /// Whether the target's keys lose the digit, and those below it.
    bool drops_digit = false;
    /// If not null, gets what split_groups needs; from `take_wave_slots`.
    wave_slots* slots = nullptr;
};

/// Where each of `count` groups of entries starts.
struct group_starts {
    index_array at; ///< null for one group
    int64_t count = 1;
};

class radix_pass {
public:
    /// Keys and rows are below `limit`.
    radix_pass(workspace& memory, int64_t entries, int64_t limit, value_type type);

    wave_slots* take_wave_slots(workspace& memory) const { return memory.take<wave_slots>(tiles_); }

    void operator()(context& ctx, const radix_job& job, digit by) const;

    /// After a pass, which has split group g of its source by digit d into group d * from.count + g of its target.
    /// Writes the starts of the first `to.count` of those; one beyond the last starts at the end. More than one
    /// group needs the job's `slots`.
    void split_groups(context& ctx, const radix_job& job, digit by, group_starts from, group_starts to) const;

private:
    bool wide_;
    int tile_size_;
    int64_t tiles_;
    index_array starts_; ///< for each digit, then each tile: where those entries go
    int64_t* tile_rows_; ///< for a CSR source, the row of each tile's first entry
    prefix_sum scan_;
};

} // namespace sprocket::detail
