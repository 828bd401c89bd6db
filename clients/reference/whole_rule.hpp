// All of a sprocket_rule, stage by stage as sprocket.h lists them, on a plain list of entries.
#pragma once

#include "common/number.hpp"

#include <optional>

namespace clients::reference {

/// A rule with its arrays on the host. Of its pointers, none counts.
struct whole_rule : sprocket_rule {
    // By position in the source.
    number_list mask_bytes = {};
    number_list own_scores = {};

    number_list row_factors = {};
    number_list column_factors = {};
    std::optional<index_list> row_list = {};
    std::optional<index_list> column_list = {};
};

struct traced_entry {
    std::int64_t row;
    std::int64_t column;
    index_list sources; ///< the positions of the duplicates that it is made of
    number value = {};
};

struct whole_result {
    std::int64_t rows;
    std::int64_t columns;
    std::vector<traced_entry> entries = {}; ///< sorted, and without their values cast
    sprocket_assembly merge = SPROCKET_ASSEMBLE_NONE;
    std::vector<double> cuts = {};
};

/// `positions` holds the source's entries, with their positions in `values` for values.
whole_result convert(const coo_matrix& positions, const number_list& values, const sprocket_matrix& source,
                     const whole_rule& rule, sprocket_format target);

/// Of `values`, by the entry's sources.
number merged_value(const traced_entry& entry, const number_list& values, sprocket_assembly how,
                    sprocket_value_type type);

} // namespace clients::reference
