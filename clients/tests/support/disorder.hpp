// Sources as people really have them: shuffled, with duplicates, and now and then damaged.
#pragma once

#include "tests/support/random_case.hpp"

namespace clients::tests {

/// From what a test must do the most for, to the least.
enum class disorder {
    shuffled_duplicates,
    shuffled,
    shuffled_within_rows,
    sorted_duplicates,
    one_swap,
    one_duplicate,
    none
};
constexpr int disorders = 7;

/// The pattern of `a`, which is canonical, in that disorder.
coo_matrix disordered(const coo_matrix& a, disorder kind, dice& roll);

/// Random arrays for a sparse matrix of the shape that `how` gives, with about `entries` entries. It is blocks that
/// BSR has out of order.
reference::stored_matrix random_arrays(const form& how, std::int64_t entries, disorder kind, generate::content values,
                                       dice& roll);

/// Spoils one offset or index, and returns the kind of defect.
sprocket_defect damage(reference::stored_matrix& a, const form& how, dice& roll);

} // namespace clients::tests
