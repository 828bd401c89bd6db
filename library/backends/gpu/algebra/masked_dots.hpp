// The dot products of a masked product, one group at a time.
#pragma once

#include "backends/gpu/algebra/masked.hpp"

namespace sprocket::detail {

/// The mask's entries, sorted by group.
struct grouped_entries {
    extent count;
    index_array groups;
    index_array rows;
    index_array positions; ///< in the mask
};

/// Both by position in the mask.
struct dot_results {
    value_array values;
    uint8_t* found; ///< set to 1 where there is a result, and otherwise left alone
};

/// Gives each entry of `group` to a team of 2^team_bits lanes, at most narrowest_wave of them.
void compute_group(context& ctx, const masked_job& job, const grouped_entries& entries, int group, dot_kernel kernel,
                   int team_bits, dot_results out);

} // namespace sprocket::detail
