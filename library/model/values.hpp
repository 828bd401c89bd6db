// The table of value types. Kernels move values as words of their size, and ask here what the bits mean.
#pragma once

#include "model/arithmetic.hpp"
#include "model/table.hpp"

#include <sprocket/sprocket.h>

#include <cstddef>

namespace sprocket::detail {

using value_type = sprocket_value_type;

enum class number_kind { none, boolean, unsigned_integer, signed_integer, real, complex };

struct value_traits {
    const char* name = nullptr;
    number_kind kind = number_kind::none;
    int bytes = 0;
    int exponent_bits = 0; ///< of a real number, or of each part of a complex one
    int fraction_bits = 0;
    bool has_infinity = true; ///< otherwise the largest exponent holds numbers too, and one NaN
};

constexpr value_traits traits_of(value_type type)
{
    switch (type) {
    case SPROCKET_PATTERN: return {"pattern", number_kind::none, 0};
    case SPROCKET_FLOAT16: return {"float16", number_kind::real, 2, 5, 10};
    case SPROCKET_BFLOAT16: return {"bfloat16", number_kind::real, 2, 8, 7};
    case SPROCKET_FLOAT32: return {"float32", number_kind::real, 4, 8, 23};
    case SPROCKET_FLOAT64: return {"float64", number_kind::real, 8, 11, 52};
    case SPROCKET_COMPLEX64: return {"complex64", number_kind::complex, 8, 8, 23};
    case SPROCKET_COMPLEX128: return {"complex128", number_kind::complex, 16, 11, 52};
    case SPROCKET_INT8: return {"int8", number_kind::signed_integer, 1};
    case SPROCKET_INT32: return {"int32", number_kind::signed_integer, 4};
    case SPROCKET_INT64: return {"int64", number_kind::signed_integer, 8};
    case SPROCKET_BOOL: return {"bool", number_kind::boolean, 1};
    case SPROCKET_INT16: return {"int16", number_kind::signed_integer, 2};
    case SPROCKET_UINT8: return {"uint8", number_kind::unsigned_integer, 1};
    case SPROCKET_FLOAT8_E4M3: return {"float8_e4m3", number_kind::real, 1, 4, 3, false};
    case SPROCKET_FLOAT8_E5M2: return {"float8_e5m2", number_kind::real, 1, 5, 2};
    case SPROCKET_UINT16: return {"uint16", number_kind::unsigned_integer, 2};
    case SPROCKET_UINT32: return {"uint32", number_kind::unsigned_integer, 4};
    case SPROCKET_UINT64: return {"uint64", number_kind::unsigned_integer, 8};
    }
    return {};
}

constexpr value_type last_value_type =
    last_row(SPROCKET_PATTERN, +[](value_type type) { return traits_of(type).name; });

/// A bit for each type with a property. Kernels read the table in this form, which costs them a shift.
template <class Property>
constexpr uint32_t types_where(Property holds)
{
    uint32_t types = 0;
    for (int type = 0; type <= last_value_type; ++type) {
        types |= holds(traits_of(static_cast<value_type>(type))) ? 1U << type : 0;
    }
    return types;
}

template <number_kind Kind>
constexpr uint32_t types_of_kind = types_where([](value_traits row) { return row.kind == Kind; });
template <std::size_t Bytes>
constexpr uint32_t types_of_size = types_where([](value_traits row) { return row.bytes == Bytes; });

constexpr uint32_t unsigned_types = types_of_kind<number_kind::boolean> | types_of_kind<number_kind::unsigned_integer>;
constexpr uint32_t integer_types = unsigned_types | types_of_kind<number_kind::signed_integer>;
constexpr uint32_t complex_types = types_of_kind<number_kind::complex>;

SPROCKET_HOST_DEVICE constexpr bool is_among(uint32_t types, value_type type)
{
    return (types >> type & 1) != 0;
}

SPROCKET_HOST_DEVICE constexpr int bytes_of(value_type type)
{
    return is_among(types_of_size<4>, type)    ? 4
           : is_among(types_of_size<8>, type)  ? 8
           : is_among(types_of_size<2>, type)  ? 2
           : is_among(types_of_size<16>, type) ? 16
                                               : int{is_among(types_of_size<1>, type)};
}

/// Bool is one.
SPROCKET_HOST_DEVICE constexpr bool is_integer(value_type type)
{
    return is_among(integer_types, type);
}

SPROCKET_HOST_DEVICE constexpr bool is_unsigned(value_type type)
{
    return is_among(unsigned_types, type);
}

/// Of a complex type, those of the real part.
constexpr uint64_t bits_of_one(value_type type)
{
    const value_traits row = traits_of(type);
    return row.exponent_bits == 0 ? 1 : ((uint64_t{1} << (row.exponent_bits - 1)) - 1) << row.fraction_bits;
}

constexpr value_type unsigned_type(int bytes)
{
    return bytes == 1 ? SPROCKET_UINT8 : bytes == 2 ? SPROCKET_UINT16 : bytes == 4 ? SPROCKET_UINT32 : SPROCKET_UINT64;
}

SPROCKET_HOST_DEVICE constexpr bool is_complex(value_type type)
{
    return is_among(complex_types, type);
}

} // namespace sprocket::detail
