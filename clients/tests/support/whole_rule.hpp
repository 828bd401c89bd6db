// Runs a conversion with any fields of the rule set, and holds all that it writes to the reference.
#pragma once

#include "reference/whole_rule.hpp"
#include "tests/support/random_case.hpp"

namespace clients::tests {

struct whole_case {
    std::int64_t rows;
    std::int64_t columns;
    form from;
    form to;
    reference::whole_rule rule = {sprocket::rule()};
    bool is_scrambled = false; ///< whether a source that can be has duplicates and is in no order
    bool has_specials = false; ///< NaN and the infinities
    bool has_cuts = false;
    bool converts = false;
    bool is_in_place = false;
    // These stand for arrays, which the run draws.
    bool scales_rows = false;
    bool scales_columns = false;
    std::int64_t selected_rows = -1;
    std::int64_t selected_columns = -1;
    bool lists_rise = false; ///< those that are short enough to
};

/// Small multiples of a quarter, or small integers, so that there are many ties and every type holds them.
number_list draw_values(dice& roll, std::int64_t count, sprocket_value_type type, bool has_specials = false);

/// False, with no failure, if the library refuses the combination as one that makes no sense.
bool expect_whole_conversion(whole_case c, dice& roll);

} // namespace clients::tests
