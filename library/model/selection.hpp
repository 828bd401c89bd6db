// Which entries stay: a score for each entry, a scope within which entries compete, and a criterion. The table lowers
// the public keep rules onto these.
#pragma once

#include "model/key_range.hpp"

#include <cmath>

namespace sprocket::detail {

enum class score {
    position,  ///< the entry's row and column
    magnitude, ///< of its value, or of a key that the planner has put in its place
    mask,      ///< the caller's byte for it
};

enum class scope {
    entry, ///< each is judged alone, or against its duplicates
    group, ///< of `group` columns in a row
    row,
    column, ///< only in a conversion: its steps get the rows of the transpose
    matrix,
};

enum class criterion {
    all,
    first,     ///< the first of its scope, in a matrix that is in order
    band,      ///< between two diagonals, and left of the last column
    threshold, ///< a key among `keys`
    share,     ///< at least `share` of the largest in scope
    count,     ///< among the largest in scope, as many as `kept()` says; ties go to the earlier entry
    rank,      ///< a key among `keys`, and above the one that has `count` smaller or equal keys before it
};

/// How many of a scope's entries stay.
struct quota {
    int64_t count = 0;
    double sparsity = -1; ///< unless negative, the share that goes, in place of `count`

    SPROCKET_HOST_DEVICE bool is_share() const { return sparsity >= 0; }

    /// A count may exceed the entries.
    SPROCKET_HOST_DEVICE int64_t of(int64_t entries) const
    {
        return is_share()
                   ? entries - lesser(static_cast<int64_t>(::rint(sparsity * static_cast<double>(entries))), entries)
                   : count;
    }
};

struct selection {
    score by = score::position;
    scope within = scope::entry;
    criterion keeps = criterion::all;
    key_range keys = {};
    double share = 0;
    int64_t count = 0;
    int64_t group = 0;
    int64_t lowest_diagonal = INT64_MIN;
    int64_t highest_diagonal = INT64_MAX;
    double sparsity = -1;

    quota kept() const { return {count, sparsity}; }

    static selection of(key_range keys) { return {score::magnitude, scope::entry, criterion::threshold, keys}; }

    bool works_by_row() const { return within == scope::row || within == scope::group; }

    /// The same choice in the transposed matrix, if each entry is judged alone.
    selection transposed() const
    {
        selection t = *this;
        t.lowest_diagonal = -greater(highest_diagonal, -INT64_MAX);
        t.highest_diagonal = -greater(lowest_diagonal, -INT64_MAX);
        return t;
    }
};

/// The parameters of sprocket_rule, as bits.
enum parameters : unsigned {
    reads_threshold = 1,
    reads_count = 2,
    reads_group = 4,
    reads_band = 8,
    reads_mask = 16,
    reads_sparsity = 32,
    reads_ranking = 64,
};

struct keep_traits {
    const char* name = nullptr;
    score by = score::position;
    scope within = scope::entry;
    criterion keeps = criterion::all;
    unsigned reads = 0;

    bool takes_scores() const { return by == score::magnitude && reads != 0; }
};

constexpr keep_traits traits_of(sprocket_keep keep)
{
    // clang-format off
    switch (keep) {
    case SPROCKET_KEEP_STORED:              return {"STORED",              score::position,  scope::entry,  criterion::all};
    case SPROCKET_KEEP_NONZERO:             return {"NONZERO",             score::magnitude, scope::entry,  criterion::threshold};
    case SPROCKET_KEEP_ABOVE:               return {"ABOVE",               score::magnitude, scope::entry,  criterion::threshold, reads_threshold};
    case SPROCKET_KEEP_LARGEST:             return {"LARGEST",             score::magnitude, scope::matrix, criterion::count,     reads_count};
    case SPROCKET_KEEP_LARGEST_PER_ROW:     return {"LARGEST_PER_ROW",     score::magnitude, scope::row,    criterion::count,     reads_count};
    case SPROCKET_KEEP_N_OF_M:              return {"N_OF_M",              score::magnitude, scope::group,  criterion::count,     reads_count | reads_group};
    case SPROCKET_KEEP_RELATIVE:            return {"RELATIVE",            score::magnitude, scope::row,    criterion::share,     reads_threshold};
    case SPROCKET_KEEP_BAND:                return {"BAND",                score::position,  scope::entry,  criterion::band,      reads_band};
    case SPROCKET_KEEP_MASK:                return {"MASK",                score::mask,      scope::entry,  criterion::threshold, reads_mask};
    case SPROCKET_KEEP_LARGEST_PER_COLUMN:  return {"LARGEST_PER_COLUMN",  score::magnitude, scope::column, criterion::count,     reads_count};
    case SPROCKET_KEEP_SPARSITY:            return {"SPARSITY",            score::magnitude, scope::matrix, criterion::count,     reads_sparsity};
    case SPROCKET_KEEP_SPARSITY_PER_ROW:    return {"SPARSITY_PER_ROW",    score::magnitude, scope::row,    criterion::count,     reads_sparsity};
    case SPROCKET_KEEP_SPARSITY_PER_COLUMN: return {"SPARSITY_PER_COLUMN", score::magnitude, scope::column, criterion::count,     reads_sparsity};
    case SPROCKET_KEEP_RELATIVE_PER_COLUMN: return {"RELATIVE_PER_COLUMN", score::magnitude, scope::column, criterion::share,     reads_threshold};
    case SPROCKET_KEEP_RANKED:              return {"RANKED",              score::magnitude, scope::matrix, criterion::count,     reads_ranking};
    }
    // clang-format on
    return {};
}

constexpr sprocket_keep last_keep =
    last_row(SPROCKET_KEEP_STORED, +[](sprocket_keep keep) { return traits_of(keep).name; });

} // namespace sprocket::detail
