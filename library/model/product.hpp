// The operands of y = alpha A x + beta y, other than A.
#pragma once

#include "model/arrays.hpp"
#include "model/formats.hpp"

namespace sprocket::detail {

/// A number in device memory, or else the bytes of one.
struct scalar {
    const void* on_device = nullptr;
    word128 on_host = {}; ///< zero if the number is on the device

    static scalar at(const void* address, bool is_on_device, value_type type)
    {
        scalar number{is_on_device ? address : nullptr};
        if (!is_on_device) {
            __builtin_memcpy(&number.on_host, address, bytes_of(type));
        }
        return number;
    }
};

/// Whether a product in type `computed` can take a matrix of type `stored`.
constexpr bool widens_to(value_type stored, value_type computed)
{
    const bool from_single =
        stored == SPROCKET_FLOAT32 && (computed == SPROCKET_FLOAT64 || computed == SPROCKET_COMPLEX64);
    const bool to_widest =
        computed == SPROCKET_COMPLEX128 && (stored == SPROCKET_FLOAT64 || stored == SPROCKET_COMPLEX64);
    return stored == computed || from_single || to_widest;
}

/// Whether a product in type `computed` can take both its factors in the 8 or 16-bit type `stored`.
constexpr bool small_widens_to(value_type stored, value_type computed)
{
    const bool is_half = stored == SPROCKET_FLOAT16 || stored == SPROCKET_BFLOAT16;
    return stored == SPROCKET_INT8 ? computed == SPROCKET_INT32 || computed == SPROCKET_FLOAT32
                                   : is_half && computed == SPROCKET_FLOAT32;
}

/// The hints that a product's buffer holds: the row where each wave starts, and the hottest columns. They decide its
/// speed alone, so the matrix or the buffer may have changed since.
enum class preparation : int32_t { none, starts, starts_and_table };

/// alpha, beta and y have the type of the product. Either x has it too, and the matrix one that `widens_to` it, or x
/// and the matrix share one that `small_widens_to` it. With beta = 0, y is not read.
struct product {
    scalar alpha;
    scalar beta;
    value_array x;
    value_array y;
    bool conjugate = false; ///< of the matrix's values
    preparation prepared = preparation::none;
    int32_t* defect = nullptr;           ///< if not null, told of an index outside the matrix; none is ever followed
    const form* offsets_found = nullptr; ///< if not null, an inspection's verdict on the offsets

    SPROCKET_DEVICE bool has_bad_offsets() const { return offsets_found != nullptr && *offsets_found == form::unknown; }

    SPROCKET_DEVICE void report_if(bool has_bad_index) const
    {
        if (has_bad_index && defect != nullptr) {
            *defect = SPROCKET_BAD_INDEX;
        }
    }
};

} // namespace sprocket::detail
