// Arithmetic on the words that carry values, for the few steps that need a value's meaning.
#pragma once

#include "model/magnitude.hpp"

namespace sprocket::detail {

SPROCKET_DEVICE float widen_half(uint16_t bits, value_type type)
{
    if (type == SPROCKET_BFLOAT16) {
        return bit_cast<float>(uint32_t{bits} << 16);
    }
    const uint32_t shifted = (bits & 0x7FFFU) << 13;
    const bool finite = (bits & 0x7C00U) != 0x7C00U;
    const float magnitude = finite ? bit_cast<float>(shifted) * 0x1p112F : bit_cast<float>(shifted | 0x7F800000U);
    return (bits & 0x8000U) != 0 ? -magnitude : magnitude;
}

/// To the nearest, ties to even.
SPROCKET_DEVICE uint16_t narrow_to_half(float value, value_type type)
{
    const auto shift_rounding = [](uint32_t bits, int by) {
        return (bits + (1U << by) / 2 - 1 + (bits >> by & 1)) >> by;
    };
    const uint32_t sign = bit_cast<uint32_t>(value) >> 16 & 0x8000U;
    const uint32_t bits = bit_cast<uint32_t>(value) & INT32_MAX;
    const auto magnitude = bit_cast<float>(bits);
    if (bits > 0x7F800000U) {
        return 0x7FFF;
    }
    if (type == SPROCKET_BFLOAT16) {
        return static_cast<uint16_t>(sign | shift_rounding(bits, 16));
    }
    // Next to a half, a float's last place is worth as much as the least subnormal.
    const uint32_t subnormal = bit_cast<uint32_t>(magnitude + 0.5F) - bit_cast<uint32_t>(0.5F);
    const uint32_t normal = lesser(shift_rounding(bits - (112U << 23), 13), 0x7C00U);
    return static_cast<uint16_t>(sign | (magnitude < 0x1p-14F ? subnormal : normal));
}

SPROCKET_DEVICE float widen_float8(uint8_t bits, value_type type)
{
    if (type == SPROCKET_FLOAT8_E5M2) {
        return widen_half(static_cast<uint16_t>(bits << 8), SPROCKET_FLOAT16);
    }
    const uint32_t key = bits & 0x7FU;
    const float magnitude = key == 0x7F ? bit_cast<float>(0x7FC00000U) : bit_cast<float>(key << 20) * 0x1p120F;
    return (bits & 0x80U) != 0 ? -magnitude : magnitude;
}

/// The bits of the nearest number in a format of up to 32 bits, with ties to even.
SPROCKET_DEVICE uint32_t narrow_real(double value, int exponent_bits, int fraction_bits, bool has_infinity)
{
    const int key_bits = exponent_bits + fraction_bits;
    const auto sign = static_cast<uint32_t>(bit_cast<uint64_t>(value) >> 63 << key_bits);
    const uint64_t bits = bit_cast<uint64_t>(value) & INT64_MAX;
    const uint32_t too_large = (1U << key_bits) - (has_infinity ? 1U << fraction_bits : 1);
    if (bits > uint64_t{0x7FF} << 52) {
        return sign | too_large | 1U << (fraction_bits - 1);
    }
    // Counted from that of the least normal number. The hidden bit, and a carry out of the fraction, add to it.
    const int exponent = static_cast<int>(bits >> 52) - 1025 + (1 << (exponent_bits - 1));
    const uint64_t significand = (bits << 12 >> 12) | uint64_t{1} << 52;
    const int shift = lesser(52 - fraction_bits - lesser(exponent, 0), 63);
    const uint64_t rounded = (significand + (uint64_t{1} << shift) / 2 - 1 + (significand >> shift & 1)) >> shift;
    const uint64_t key = (static_cast<uint64_t>(greater(exponent, 0)) << fraction_bits) + rounded;
    return sign | static_cast<uint32_t>(lesser<uint64_t>(key, too_large));
}

SPROCKET_DEVICE uint8_t narrow_to_float8(float value, value_type type)
{
    return static_cast<uint8_t>(type == SPROCKET_FLOAT8_E5M2 ? narrow_real(value, 5, 2, true)
                                                             : narrow_real(value, 4, 3, false));
}

/// The value of a real floating-point word.
template <class Word>
SPROCKET_DEVICE auto real_value(Word word, [[maybe_unused]] value_type type)
{
    if constexpr (sizeof(Word) == 1) {
        return widen_float8(word, type);
    } else if constexpr (sizeof(Word) == 2) {
        return widen_half(word, type);
    } else {
        return bit_cast<std::conditional_t<sizeof(Word) == 4, float, double>>(word);
    }
}

/// For real types.
template <class Word>
SPROCKET_DEVICE bool is_less(Word a, Word b, value_type type)
{
    using Signed = std::make_signed_t<Word>;
    if (is_integer(type)) {
        return is_unsigned(type) ? a < b : static_cast<Signed>(a) < static_cast<Signed>(b);
    }
    return real_value(a, type) < real_value(b, type);
}

/// For real types.
template <class Word>
SPROCKET_DEVICE bool is_nan(Word a, value_type type)
{
    return !is_integer(type) && !(::fabs(real_value(a, type)) >= 0);
}

/// Integers wrap, and bool is a logical or. Sums of narrower floating-point types are made in float: see merge.hpp.
template <class Word>
SPROCKET_DEVICE Word add_values(Word a, Word b, [[maybe_unused]] value_type type)
{
    if constexpr (sizeof(Word) <= 2) {
        return static_cast<Word>(type == SPROCKET_BOOL ? a | b : a + b);
    } else if constexpr (sizeof(Word) == 16) {
        return {add_values(a.low, b.low, SPROCKET_FLOAT64), add_values(a.high, b.high, SPROCKET_FLOAT64)};
    } else {
        if constexpr (sizeof(Word) == 8) {
            if (type == SPROCKET_COMPLEX64) {
                const auto add_part = [&](int shift) {
                    const auto part = [&](Word word) { return static_cast<uint32_t>(word >> shift); };
                    return Word{add_values(part(a), part(b), SPROCKET_FLOAT32)} << shift;
                };
                return add_part(0) | add_part(32);
            }
        }
        return is_integer(type) ? a + b : bit_cast<Word>(real_value(a, type) + real_value(b, type));
    }
}

/// For floating-point types of 4 bytes or more, real or complex.
template <class Word>
SPROCKET_DEVICE Word divided(Word sum, uint64_t count, [[maybe_unused]] value_type type)
{
    if constexpr (sizeof(Word) == 16) {
        return {divided(sum.low, count, SPROCKET_FLOAT64), divided(sum.high, count, SPROCKET_FLOAT64)};
    } else {
        if constexpr (sizeof(Word) == 8) {
            if (type == SPROCKET_COMPLEX64) {
                return Word{divided(static_cast<uint32_t>(sum >> 32), count, SPROCKET_FLOAT32)} << 32 |
                       divided(static_cast<uint32_t>(sum), count, SPROCKET_FLOAT32);
            }
        }
        const auto real = real_value(sum, type);
        return bit_cast<Word>(real / static_cast<decltype(real)>(count));
    }
}

/// For complex types.
template <class Word>
SPROCKET_DEVICE Word conjugated(Word value)
{
    constexpr uint64_t sign = uint64_t{1} << 63;
    if constexpr (sizeof(Word) == 16) {
        value.high ^= sign;
    } else if constexpr (sizeof(Word) == 8) {
        value ^= sign;
    }
    return value;
}

/// The magnitude that a key stands for.
SPROCKET_DEVICE double magnitude_of(uint64_t key, value_type type)
{
    if (is_integer(type)) {
        return static_cast<double>(key);
    }
    switch (is_complex(type) ? bytes_of(type) / 2 : bytes_of(type)) {
    case 1: return widen_float8(static_cast<uint8_t>(key), type);
    case 2: return widen_half(static_cast<uint16_t>(key), type);
    case 4: return bit_cast<float>(static_cast<uint32_t>(key));
    default: return bit_cast<double>(key);
    }
}

/// Keys for ranking, in which all NaNs tie: their payloads differ from chip to chip.
class rank_keys {
public:
    explicit rank_keys(value_type type)
        : type_(type), nan_(is_integer(type) ? UINT64_MAX : greatest_number_key(type) + 1)
    {
    }

    template <class Word>
    SPROCKET_DEVICE key_of<Word> operator()(Word value) const
    {
        return lesser(magnitude_key(value, type_), static_cast<key_of<Word>>(nan_));
    }

    SPROCKET_DEVICE bool is_nan(uint64_t key) const { return key == nan_ && !is_integer(type_); }

private:
    value_type type_;
    uint64_t nan_;
};

} // namespace sprocket::detail
