// From run-time types to the few that kernels are built for. The visitor gets a value of the chosen type.
#pragma once

#include "model/arrays.hpp"
#include "model/error.hpp"

namespace sprocket::detail {

// The word that carries values of `type`. A routine that takes fewer types builds fewer kernels.

/// For those that only hipSPARSE's S and D forms call.
template <class Visitor>
void with_real_word(value_type type, Visitor&& visit)
{
    switch (bytes_of(type)) {
    case 4: return visit(uint32_t{});
    case 8: return visit(uint64_t{});
    case 0: throw error(SPROCKET_NOT_SUPPORTED, "this operation needs values, and the matrix has none");
    default: throw error(SPROCKET_NOT_SUPPORTED, "this operation does not take values of this size");
    }
}

/// For its S, D, C and Z forms.
template <class Visitor>
void with_typed_word(value_type type, Visitor&& visit)
{
    bytes_of(type) == 16 ? visit(word128{}) : with_real_word(type, visit);
}

/// For any type but PATTERN.
template <class Visitor>
void with_word(value_type type, Visitor&& visit)
{
    switch (bytes_of(type)) {
    case 1: return visit(uint8_t{});
    case 2: return visit(uint16_t{});
    default: return with_typed_word(type, visit);
    }
}

template <class Visitor>
void with_word_or_none(value_type type, Visitor&& visit)
{
    if (type == SPROCKET_PATTERN) {
        visit(no_word{});
    } else {
        with_word(type, visit);
    }
}

/// int64_t reads and writes index arrays of both widths; int32_t only narrow ones.
template <class Visitor>
void with_index(bool any_wide, Visitor&& visit)
{
    if (any_wide) {
        visit(int64_t{});
    } else {
        visit(int32_t{});
    }
}

} // namespace sprocket::detail
