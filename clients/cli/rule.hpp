// What prune was asked to keep, and what it reports.
#pragma once

#include "cli/rule_arrays.hpp"
#include "common/files/decimal.hpp"
#include "common/files/matrix.hpp"

#include <optional>
#include <string>

namespace clients::cli {

/// In the order of the words that --per takes.
enum class scope { matrix, row, column };

/// One of the library's keep rules, but for the numbers and arrays that depend on the matrix.
struct prune_rule {
    sprocket_rule native = {};
    bool threshold_is_rounded = false;     ///< Whether it differs from the number that was written.
    std::optional<files::decimal> percent; ///< Of the entries to remove; stands in for the count.
    bool together = false;                 ///< Whether one ranking covers all the tensors of a model.
    rule_paths paths;

    /// Once all flags are in: refuses those that make no sense together, and makes one rule of the rest.
    void settle(scope per, bool whole_model);

    /// Whether a mask, a band or a rule for the diagonal hides some entries from the rule.
    bool narrows() const;

    /// What the rule must see in one piece. A row is enough for one that judges each entry alone.
    scope compares_within() const;

    /// For a matrix that has so many `entries`: if it is dense, so many that are not zero.
    sprocket_rule for_matrix(sprocket_value_type type, std::int64_t entries, const rule_arrays& arrays) const;
};

/// The entries of one matrix or of several, and their sum of squares.
struct prune_tally {
    std::int64_t entries = 0;
    long double squares = 0;
};

/// Such as "8 -> 4 (50% kept)".
std::string entries_kept(std::int64_t before, std::int64_t after);

/// A line if a cast made zeros of some values, or changed their norm by a tenth or more. Otherwise nothing.
std::string cast_report(sprocket_value_type type, files::array::census before, files::array::census after);

/// The lines with which prune ends.
std::string prune_report(const prune_tally& before, const prune_tally& after);

} // namespace clients::cli
