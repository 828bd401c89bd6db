// A picture of where a matrix's entries are.
#pragma once

#include "common/files/matrix.hpp"
#include "common/files/picture.hpp"

namespace clients::cli {

/// Cuts the matrix into at most 800 x 800 cells. An empty cell is white, and the others go from light to dark blue
/// with the logarithm of their count, so that a lone entry shows and a crowded matrix does not turn solid.
files::picture spy(const files::matrix& a);

} // namespace clients::cli
