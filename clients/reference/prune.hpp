// Rules for which entries to keep, as plain serial code.
#pragma once

#include "common/number.hpp"

#include <functional>

namespace clients::reference {

/// Rounded to the precision of `type`. NaN if either part is.
double magnitude(number value, sprocket_value_type type);

/// The entries for whose position in `a` `keep` holds, in their order.
csr_matrix keep_if(const csr_matrix& a, const std::function<bool(std::int64_t entry)>& keep);

/// Keeps NaN and subnormals, and drops both zeros.
csr_matrix keep_nonzero(const csr_matrix& a);

/// Keeps magnitudes strictly above `threshold`, so never NaN.
csr_matrix keep_above(const csr_matrix& a, double threshold, sprocket_value_type type);

/// The rank from 0, among `count` magnitudes, of hipSPARSE's threshold. Its rounding follows `type`.
std::int64_t percentage_rank(std::int64_t count, double percentage, sprocket_value_type type);

/// The magnitude of that rank, where NaN ranks above infinity; 0 if there are no values.
double percentage_threshold(const number_list& values, double percentage, sprocket_value_type type);

} // namespace clients::reference
