// What prune was asked to keep, and what it reports.
#pragma once

#include "common/files/decimal.hpp"
#include "common/files/matrix.hpp"

#include <optional>
#include <string>

namespace clients::cli {

/// One of the library's keep rules, but for the numbers that depend on the matrix.
struct prune_rule {
    sprocket_rule native = {};
    bool threshold_is_rounded = false;     ///< Whether it differs from the number that was written.
    std::optional<files::decimal> percent; ///< Of the entries to remove; stands in for the count.
    bool together = false;                 ///< Whether one ranking covers all the tensors of a model.

    /// For a matrix that has so many `entries`: if it is dense, so many that are not zero.
    sprocket_rule for_matrix(sprocket_value_type type, std::int64_t entries) const;
};

/// The entries of one matrix or of several, and their sum of squares.
struct prune_tally {
    std::int64_t entries = 0;
    long double squares = 0;
};

/// Such as "8 -> 4 (50% kept)".
std::string entries_kept(std::int64_t before, std::int64_t after);

/// The lines with which prune ends.
std::string prune_report(const prune_tally& before, const prune_tally& after);

} // namespace clients::cli
