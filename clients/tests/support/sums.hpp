// The comparison of computed values with a reference.
#pragma once

#include "reference/algebra.hpp"
#include "tests/support/image.hpp"

namespace clients::tests {

/// For 32 and 64-bit integers, and for float, double and their complex types.
number_list numbers_in(const image& array);

/// A sum of n terms may be off by (n + 4) epsilon times the sum of their magnitudes. Integers may not be off at all,
/// nor may anything if `exact` says that no step rounds.
testing::AssertionResult within_rounding(const image& actual, const std::vector<reference::sum>& expected,
                                         bool exact = false);

} // namespace clients::tests
