// Choosing the size of a value at run time, for kernels that are too cheap to be compiled once for each size.
#pragma once

#include "model/arrays.hpp"

namespace sprocket::detail {

/// Calls visit(word) with an unsigned word of the size of one value. Does nothing for a pattern.
template <class Visit>
SPROCKET_DEVICE void with_word_of(value_array values, Visit visit)
{
    switch (values.element_bytes()) {
    case 1: return visit(uint8_t{});
    case 2: return visit(uint16_t{});
    case 4: return visit(uint32_t{});
    case 8: return visit(uint64_t{});
    case 16: return visit(word128{});
    default: return;
    }
}

SPROCKET_DEVICE void copy_value(value_array from, int64_t source, value_array to, int64_t target)
{
    with_word_of(to, [&](auto word) { to.set(target, from.get<decltype(word)>(source)); });
}

} // namespace sprocket::detail
