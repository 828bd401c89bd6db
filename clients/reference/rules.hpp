// The native API's assembly and keep rules, as plain serial code.
#pragma once

#include "common/number.hpp"

namespace clients::reference {

/// To the nearest value of `type`, as sprocket.h says.
number cast(number value, sprocket_value_type type);

/// What the duplicates of one position come to.
number merged(const number_list& duplicates, sprocket_assembly how, sprocket_value_type type);

/// The entries of `a`, which come in any order, by row. Sums are made and rounded as sprocket.h says.
csr_matrix assemble(const coo_matrix& a, sprocket_assembly how, sprocket_value_type type);

/// The mask of the tests: a fixed, irregular choice of positions.
bool is_in_mask(std::int64_t row, std::int64_t column);

/// Whether `rule` keeps each entry of `a`. Its mask is is_in_mask.
std::vector<bool> kept_entries(const csr_matrix& a, const sprocket_rule& rule, sprocket_value_type type);

} // namespace clients::reference
