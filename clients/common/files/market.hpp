// Matrix Market files, plain or compressed with gzip.
#pragma once

#include "common/files/files.hpp"

namespace clients::files {

/// A coordinate file gives COO, and an array file a column-major dense matrix.
matrix read_market(const std::string& path, const progress& report);

} // namespace clients::files
