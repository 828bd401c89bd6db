// The banner and the size line of a Matrix Market file.
#pragma once

#include "common/files/text_file.hpp"

#include <sprocket/sprocket.h>

#include <cstdint>
#include <string>

namespace clients::files {

enum class symmetry { general, symmetric, skew, hermitian };

struct market_header {
    bool dense = false;
    sprocket_value_type type = SPROCKET_FLOAT64;
    files::symmetry symmetry = symmetry::general;
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::int64_t entries = 0;   ///< In the file, before symmetry is expanded.
    std::int64_t size_line = 0; ///< Its number, from 1.
};

/// Leaves in `lines` what it has read beyond the size line.
market_header read_market_header(text_file& file, std::string& lines);

} // namespace clients::files
