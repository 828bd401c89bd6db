// The inner loop's side of key_range.hpp: from a value's bits to its key, and the test of a key.
#pragma once

#include "model/key_range.hpp"

#include <cmath>

namespace sprocket::detail {

template <class Word>
using key_of = std::conditional_t<sizeof(Word) <= 4, uint32_t, uint64_t>;

struct standard_root {
    SPROCKET_DEVICE static double of(double x) { return ::sqrt(x); }
};

/// The same bits on every chip: scaling by a power of two is exact, and the one fused operation is spelled out.
template <class Root = standard_root>
SPROCKET_DEVICE double modulus(double real, double imaginary)
{
    const double a = ::fabs(real) > ::fabs(imaginary) ? real : imaginary;
    const double b = ::fabs(real) > ::fabs(imaginary) ? imaginary : real;
    const bool huge = ::fabs(a) > 0x1p500;
    const bool tiny = ::fabs(a) < 0x1p-400;
    const double scale = huge ? 0x1p-600 : tiny ? 0x1p600 : 1;
    const double unscale = huge ? 0x1p600 : tiny ? 0x1p-600 : 1;
    return Root::of(::fma(a * scale, a * scale, (b * scale) * (b * scale))) * unscale;
}

template <class Root = standard_root, class Word>
SPROCKET_DEVICE key_of<Word> magnitude_key(Word value, [[maybe_unused]] value_type type)
{
    if constexpr (sizeof(Word) == 16) {
        return bit_cast<uint64_t>(modulus<Root>(bit_cast<double>(value.low), bit_cast<double>(value.high))) & INT64_MAX;
    } else {
        if constexpr (sizeof(Word) == 8) {
            if (type == SPROCKET_COMPLEX64) {
                const double real = bit_cast<float>(static_cast<uint32_t>(value));
                const double imaginary = bit_cast<float>(static_cast<uint32_t>(value >> 32));
                return bit_cast<uint32_t>(static_cast<float>(Root::of(::fma(real, real, imaginary * imaginary)))) &
                       INT32_MAX;
            }
        }
        // A float loses its sign bit, which leaves nothing to negate.
        constexpr auto all = static_cast<Word>(-1);
        const Word bits = value & (is_integer(type) ? all : all >> 1);
        const auto absolute = static_cast<Word>(static_cast<std::make_signed_t<Word>>(bits) < 0 ? -bits : bits);
        return is_unsigned(type) ? bits : absolute;
    }
}

/// A key_range made ready for a kernel's inner loop, where a real value costs one multiply-add and one comparison:
/// doubling a float drops its sign, and the integers far enough from zero are one range that wraps around.
template <class Word>
class keep_test {
public:
    SPROCKET_DEVICE keep_test(key_range rule, value_type type) : type_(type), nonzero_(rule.is_nonzero())
    {
        if (rule.device_threshold != nullptr) {
            const Key threshold = *static_cast<const Key*>(rule.device_threshold);
            if (is_unsigned(type) && threshold == static_cast<Key>(-1)) {
                return;
            }
            rule.least = greater(rule.least, least_above(threshold, rule));
        }
        const uint64_t sign = uint64_t{1} << (8 * sizeof(Bits) - 1);
        const uint64_t largest = is_unsigned(type) ? sign - 1 + sign : is_integer(type) ? sign : sign - 1;
        const uint64_t greatest = lesser(rule.greatest, largest);
        if (rule.least > greatest) {
            return;
        }
        factor_ = is_integer(type) ? 1 : 2;
        first_ = static_cast<Key>(factor_ * rule.least);
        const uint64_t both_signs = is_integer(type) && rule.least == 0 ? UINT64_MAX : 2 * (greatest - rule.least);
        span_ = static_cast<Bits>(is_unsigned(type) ? greatest - rule.least : both_signs);
    }

    SPROCKET_DEVICE bool operator()(Word value) const
    {
        // A complex zero needs no square root to be told.
        if constexpr (sizeof(Word) == 16) {
            return nonzero_ ? (value.low | value.high) << 1 != 0 : in_range(magnitude_key(value, type_));
        } else {
            if constexpr (sizeof(Word) == 8) {
                if (type_ == SPROCKET_COMPLEX64) {
                    return nonzero_ ? static_cast<uint32_t>(value | value >> 32) << 1 != 0
                                    : in_range(magnitude_key(value, type_));
                }
            }
            return in_range(value);
        }
    }

private:
    using Key = key_of<Word>;
    using Bits = std::conditional_t<sizeof(Word) == 16, Key, Word>;

    SPROCKET_DEVICE bool in_range(Key bits) const { return static_cast<Bits>(bits * factor_ - first_) <= span_; }

    SPROCKET_DEVICE uint64_t least_above(Key threshold, key_range rule) const
    {
        const Key magnitude = is_integer(type_) ? threshold : threshold << 1 >> 1;
        const bool negative = magnitude != threshold && magnitude != 0 && magnitude <= rule.greatest;
        return negative ? 0 : uint64_t{magnitude} + 1;
    }

    value_type type_;
    bool nonzero_;
    // These keep nothing.
    uint32_t factor_ = 0;
    Key first_ = 1;
    Bits span_ = 0;
};

/// Whether a value's key lies between two, both included.
template <class Word>
class key_test {
public:
    SPROCKET_DEVICE key_test(uint64_t least, uint64_t greatest, value_type type)
        : type_(type), least_(static_cast<key_of<Word>>(least)), span_(static_cast<key_of<Word>>(greatest - least))
    {
    }

    SPROCKET_DEVICE bool operator()(Word value) const { return magnitude_key(value, type_) - least_ <= span_; }

private:
    value_type type_;
    key_of<Word> least_;
    key_of<Word> span_;
};

/// Bit k is holds(values[k]).
template <class Test, class Word, int Items>
SPROCKET_DEVICE uint32_t bits_where(const Test& holds, const Word (&values)[Items])
{
    uint32_t bits = 0;
    SPROCKET_UNROLL
    for (int k = 0; k < Items; ++k) {
        bits |= holds(values[k]) ? 1U << k : 0;
    }
    return bits;
}

} // namespace sprocket::detail
