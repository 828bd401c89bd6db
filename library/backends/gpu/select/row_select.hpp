// Marks the largest magnitudes of each row, with ties going to the earlier entry.
//
// Rows are listed by length. A short one goes to a team of lanes, which hold it in registers (short_rows.hpp); a
// long one to a block (long_rows.hpp); and a huge one is cut into pieces for the whole chip (huge_rows.hip).
#pragma once

#include "backends/gpu/primitives/elements.hpp"
#include "backends/gpu/primitives/entry_walk.hpp"
#include "backends/gpu/primitives/mask.hpp"
#include "model/scores.hpp"

namespace sprocket::detail {

struct row_cut;
struct row_piece;

struct row_lists {
    /// Teams of 1, 2, 4, ... lanes, then blocks, then the chip.
    static constexpr int teams = tuning::largest_team_bits + 1;
    static constexpr int for_block = teams;
    static constexpr int for_chip = teams + 1;
    static constexpr int kinds = teams + 2;

    int64_t* counts; ///< of each list, and then of the pieces
    int64_t* rows[kinds];
    int64_t longest_for_block;
    row_cut* cuts;       ///< for each row of the chip's list
    int64_t* histograms; ///< likewise
    row_piece* pieces;
};

class row_select {
public:
    /// Rows longer than `usual_longest` are right, but may be slow. The quota is a share, or a positive count.
    row_select(workspace& memory, int64_t rows, int64_t usual_longest, int64_t entries, quota kept);

    /// Writes all of `mask`. Scales are floats, for a dense matrix of real values of 2 or 4 bytes.
    void operator()(context& ctx, row_offsets a, const element_sequence& values, score_scales scales,
                    const mask_view& mask) const;

private:
    quota kept_;
    row_lists lists_{};
    int64_t capacities_[row_lists::kinds] = {};
    int64_t most_pieces_;
};

} // namespace sprocket::detail
