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

/// The value of a real floating-point word.
template <class Word>
SPROCKET_DEVICE auto real_value(Word word, [[maybe_unused]] value_type type)
{
    if constexpr (sizeof(Word) <= 2) {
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
        return is_unsigned<Word>(type) ? a < b : static_cast<Signed>(a) < static_cast<Signed>(b);
    }
    return real_value(a, type) < real_value(b, type);
}

/// For real types.
template <class Word>
SPROCKET_DEVICE bool is_nan(Word a, value_type type)
{
    return !is_integer(type) && !(::fabs(real_value(a, type)) >= 0);
}

/// Integers wrap, and bool is a logical or. Sums of halves are made in float: see merge.hpp.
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
    case 2: return widen_half(static_cast<uint16_t>(key), type);
    case 4: return bit_cast<float>(static_cast<uint32_t>(key));
    default: return bit_cast<double>(key);
    }
}

/// Keys for ranking, in which all NaNs tie: their payloads differ from chip to chip.
class rank_keys {
public:
    explicit rank_keys(value_type type) : type_(type), nan_(keys_above(type, 0).greatest + 1) {}

    template <class Word>
    SPROCKET_DEVICE key_of<Word> operator()(Word value) const
    {
        return lesser(magnitude_key(value, type_), static_cast<key_of<Word>>(nan_));
    }

    SPROCKET_DEVICE bool is_nan(uint64_t key) const { return key == nan_; }

private:
    value_type type_;
    uint64_t nan_;
};

} // namespace sprocket::detail
