// Arrays in the exact bytes that the device holds, and their comparison.
#pragma once

#include "common/number.hpp"

#include <gtest/gtest.h>

namespace clients::tests {

/// What guarded memory holds until something is written: as an index or a value, negative and far from zero.
constexpr unsigned char garbage = 0xcb;

struct image {
    sprocket_value_type type = SPROCKET_INT8;
    std::vector<unsigned char> bytes = {};
};

/// Each value must be exact in `type`, but that doubles round to single precision. A real type drops imaginary parts.
image value_image(const number_list& values, sprocket_value_type type);
image index_image(const index_list& indices, int base = 0, sprocket_index_type type = SPROCKET_INDEX32);

/// The same type and size, all garbage.
image blank(image like);

/// On failure, tells how many elements differ and shows the first few.
testing::AssertionResult same_bits(const image& actual, const image& expected);

} // namespace clients::tests
