// Values whose type is known only at run time: reading them as numbers, and casting them as sprocket.h says.
#pragma once

#include "model/numbers.hpp"

namespace sprocket::detail {

SPROCKET_DEVICE uint64_t load_bits(const void* array, int bytes, int64_t i)
{
    return bytes == 4   ? static_cast<const uint32_t*>(array)[i]
           : bytes == 2 ? static_cast<const uint16_t*>(array)[i]
           : bytes == 8 ? static_cast<const uint64_t*>(array)[i]
                        : static_cast<const uint8_t*>(array)[i];
}

SPROCKET_DEVICE void store_bits(void* array, int bytes, int64_t i, uint64_t bits)
{
    if (bytes == 4) {
        static_cast<uint32_t*>(array)[i] = static_cast<uint32_t>(bits);
    } else if (bytes == 2) {
        static_cast<uint16_t*>(array)[i] = static_cast<uint16_t>(bits);
    } else if (bytes == 8) {
        static_cast<uint64_t*>(array)[i] = bits;
    } else {
        static_cast<uint8_t*>(array)[i] = static_cast<uint8_t>(bits);
    }
}

/// Any value, in the low bytes.
SPROCKET_DEVICE word128 load_value(value_array from, int64_t i)
{
    const int bytes = from.element_bytes();
    const bool is_double = bytes == 16;
    return {bytes != 0 ? load_bits(from.data, lesser(bytes, 8), is_double ? 2 * i : i) : 0,
            is_double ? load_bits(from.data, 8, 2 * i + 1) : 0};
}

SPROCKET_DEVICE void store_value(value_array to, int64_t i, word128 value)
{
    const int bytes = to.element_bytes();
    if (bytes == 16) {
        store_bits(to.data, 8, 2 * i, value.low);
        store_bits(to.data, 8, 2 * i + 1, value.high);
    } else if (bytes != 0) {
        store_bits(to.data, bytes, i, value.low);
    }
}

struct whole_number {
    uint64_t magnitude;
    bool is_negative;
};

SPROCKET_DEVICE whole_number as_whole(uint64_t bits, value_type type)
{
    const int unused = 64 - 8 * bytes_of(type);
    const bool is_negative = !is_unsigned(type) && static_cast<int64_t>(bits << unused) < 0;
    return {is_negative ? -bits << unused >> unused : bits, is_negative};
}

/// Of a complex value, the real part. An integer of more than 53 bits is rounded.
SPROCKET_DEVICE double as_real(uint64_t bits, value_type type)
{
    if (is_integer(type)) {
        const whole_number whole = as_whole(bits, type);
        const auto magnitude = static_cast<double>(whole.magnitude);
        return whole.is_negative ? -magnitude : magnitude;
    }
    // A key is a value without its sign, so this decodes both.
    return magnitude_of(bits, type);
}

SPROCKET_DEVICE double as_magnitude(word128 value, value_type type)
{
    if (type == SPROCKET_COMPLEX128) {
        return bit_cast<double>(magnitude_key(value, type));
    }
    return ::fabs(as_real(type == SPROCKET_COMPLEX64 ? magnitude_key(value.low, type) : value.low, type));
}

/// The casts to one type.
class caster {
public:
    explicit caster(value_type to)
        : to_(to), exponent_bits_(traits_of(to).exponent_bits), fraction_bits_(traits_of(to).fraction_bits),
          has_infinity_(traits_of(to).has_infinity)
    {
    }

    /// `from` is complex only if this type is.
    SPROCKET_DEVICE word128 operator()(word128 value, value_type from) const
    {
        const uint64_t real = part(value.low, from);
        const uint64_t imaginary =
            is_complex(from) ? part(from == SPROCKET_COMPLEX64 ? value.low >> 32 : value.high, from) : 0;
        return {to_ == SPROCKET_COMPLEX64 ? real | imaginary << 32 : real, imaginary};
    }

private:
    SPROCKET_DEVICE uint64_t part(uint64_t bits, value_type from) const
    {
        if (is_integer(from) && is_integer(to_)) {
            return clamped(as_whole(bits, from));
        }
        const double real =
            is_integer(from) && !is_double() ? rounded_to_odd(as_whole(bits, from)) : as_real(bits, from);
        if (to_ == SPROCKET_BOOL) {
            return real != 0 ? 1 : 0;
        }
        if (is_integer(to_)) {
            const double magnitude = ::rint(::fabs(real));
            const uint64_t beyond = magnitude >= 0x1p64 ? UINT64_MAX : 0;
            return clamped({magnitude < 0x1p64 ? static_cast<uint64_t>(magnitude) : beyond, real < 0});
        }
        return is_double() ? bit_cast<uint64_t>(real)
                           : narrow_real(real, exponent_bits_, fraction_bits_, has_infinity_);
    }

    SPROCKET_DEVICE bool is_double() const { return exponent_bits_ == 11; }

    /// What a double cannot hold leaves a trace in its last place, so that rounding again is as good as rounding once.
    SPROCKET_DEVICE static double rounded_to_odd(whole_number whole)
    {
        const uint64_t lost = whole.magnitude >> 53 != 0 ? whole.magnitude & 0x7FF : 0;
        const auto magnitude = static_cast<double>((whole.magnitude - lost) | (lost != 0 ? 0x800 : 0));
        return whole.is_negative ? -magnitude : magnitude;
    }

    SPROCKET_DEVICE uint64_t clamped(whole_number whole) const
    {
        if (to_ == SPROCKET_BOOL) {
            return whole.magnitude != 0 ? 1 : 0;
        }
        const uint64_t all = UINT64_MAX >> (64 - 8 * bytes_of(to_));
        if (is_unsigned(to_)) {
            return whole.is_negative ? 0 : lesser(whole.magnitude, all);
        }
        return whole.is_negative ? -lesser(whole.magnitude, all / 2 + 1) & all : lesser(whole.magnitude, all / 2);
    }

    value_type to_;
    int exponent_bits_;
    int fraction_bits_;
    bool has_infinity_;
};

} // namespace sprocket::detail
