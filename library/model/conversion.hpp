// A conversion is a source, a rule and a target.
#pragma once

#include "model/matrix.hpp"
#include "model/selection.hpp"

namespace sprocket::detail {

/// What a selection by magnitude judges in place of the values. A type of PATTERN means that there is no such thing.
struct scoring {
    sprocket_score by = SPROCKET_LARGEST_MAGNITUDE;
    value_type given = SPROCKET_PATTERN; ///< of the caller's scores
    value_type row_scale = SPROCKET_PATTERN;
    value_type column_scale = SPROCKET_PATTERN;
    value_type ranked_as = SPROCKET_PATTERN; ///< in a ranking over several matrices
    int block_height = 0;
    int block_width = 0;

    bool is_scaled() const { return row_scale != SPROCKET_PATTERN || column_scale != SPROCKET_PATTERN; }
    bool has_blocks() const { return block_height != 0; }
};

/// Which entries a selection gets to see, by where they are.
struct narrowing {
    sprocket_side mask = SPROCKET_BOTH_SIDES;
    sprocket_side band = SPROCKET_BOTH_SIDES;
    sprocket_diagonal diagonal = SPROCKET_DIAGONAL_AS_OTHERS;
    int64_t lowest_diagonal = 0;
    int64_t highest_diagonal = 0;
    int64_t height = 0; ///< of each matrix of a batch; 0 if there is just one

    bool hides_any() const
    {
        return mask != SPROCKET_BOTH_SIDES || band != SPROCKET_BOTH_SIDES || diagonal != SPROCKET_DIAGONAL_AS_OTHERS;
    }
    bool spares_diagonal() const { return diagonal == SPROCKET_DIAGONAL_KEEP || diagonal == SPROCKET_DIAGONAL_LUMP; }
};

struct conversion {
    /// A planner looks at the widths and bases of their arrays, and never at an address.
    matrix_view source;
    matrix_view target;
    /// Whether each view shows the transpose of the matrix that the selection speaks of.
    bool source_flipped = false;
    bool target_flipped = false;

    sprocket_assembly assembly = SPROCKET_ASSEMBLE_NONE;
    selection keep = {};
    bool conjugates = false;
    bool refreshable = false;

    index_array row_list = {};
    index_array column_list = {};
    int64_t rows = 0; ///< once those are applied
    int64_t columns = 0;
    int64_t room = 0;              ///< for the entries that they select
    bool inner_list_rises = false; ///< whether the list for the view's columns is known to be in range, and to rise

    bool symmetric = false;
    scoring scores = {};
    narrowing sees = {};
    bool ones = false;
    bool traces = false;
    int64_t cuts = 0; ///< how many the caller wants

    bool has_lists() const { return row_list || column_list; }
    /// Whether each of the target's values has to know where it came from.
    bool records_positions() const { return refreshable || traces; }
    value_type score_type() const { return scores.given != SPROCKET_PATTERN ? scores.given : source.type; }
};

} // namespace sprocket::detail
