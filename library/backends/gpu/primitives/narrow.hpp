// 32-bit arithmetic on 64-bit arrays, whose numbers are mostly small.
#pragma once

#include "model/arrays.hpp"

namespace sprocket::detail {

/// `array.get<Index>(i)` for an element that is known to fit `Number`. Where that is the narrower type, it loads the
/// element's low half, which is first in memory, with no test of the array's width.
template <class Index, class Number>
SPROCKET_DEVICE Number get_as(index_array array, int64_t i)
{
    if constexpr (sizeof(Number) < sizeof(Index)) {
        return array.less_base(*static_cast<const int32_t*>(array.from(i).data));
    } else {
        return array.get<Index>(i);
    }
}

} // namespace sprocket::detail
