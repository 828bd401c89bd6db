// PNG files.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace clients::files {

class output_file;

using colour = std::array<std::uint8_t, 3>; ///< Red, green, blue.

struct picture {
    int width = 0;
    int height = 0;
    std::vector<colour> pixels = {}; ///< Row by row.
};

/// Writes and commits `file`.
void write_png(output_file& file, const picture& image);

} // namespace clients::files
