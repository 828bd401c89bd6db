// The operands of y = alpha A x + beta y, other than A.
#pragma once

#include "core/arrays.hpp"

namespace sprocket::detail {

/// A number in device memory, or else the bytes of one.
struct scalar {
    const void* on_device = nullptr;
    word128 on_host = {};
};

/// All four have one type, and the matrix has that type or one that widens to it. With beta = 0, y is not read.
struct product {
    scalar alpha;
    scalar beta;
    value_array x;
    value_array y;
    bool conjugate = false; ///< of the matrix's values
};

} // namespace sprocket::detail
