// The device's side of keep_rule.hpp: from a value's bits to its key, and the test of a key.
#pragma once

#include "platform/kernel.hpp"
#include "primitives/keep_rule.hpp"

#include <cmath>

namespace sprocket::detail {

template <class Word>
using key_of = std::conditional_t<sizeof(Word) <= 4, uint32_t, uint64_t>;

/// The same bits on every chip: scaling by a power of two is exact, and the one fused operation is spelled out.
SPROCKET_DEVICE double modulus(double real, double imaginary)
{
    const double a = ::fabs(real) > ::fabs(imaginary) ? real : imaginary;
    const double b = ::fabs(real) > ::fabs(imaginary) ? imaginary : real;
    const bool huge = ::fabs(a) > 0x1p500;
    const bool tiny = ::fabs(a) < 0x1p-400;
    const double scale = huge ? 0x1p-600 : tiny ? 0x1p600 : 1;
    const double unscale = huge ? 0x1p600 : tiny ? 0x1p-600 : 1;
    return ::sqrt(::fma(a * scale, a * scale, (b * scale) * (b * scale))) * unscale;
}

template <class Word>
SPROCKET_DEVICE key_of<Word> magnitude_key(Word value, [[maybe_unused]] value_type type)
{
    if constexpr (sizeof(Word) == 16) {
        return bit_cast<uint64_t>(modulus(bit_cast<double>(value.low), bit_cast<double>(value.high))) & INT64_MAX;
    } else {
        if constexpr (sizeof(Word) == 8) {
            if (type == SPROCKET_COMPLEX64) {
                const double real = bit_cast<float>(static_cast<uint32_t>(value));
                const double imaginary = bit_cast<float>(static_cast<uint32_t>(value >> 32));
                return bit_cast<uint32_t>(static_cast<float>(::sqrt(::fma(real, real, imaginary * imaginary)))) &
                       INT32_MAX;
            }
        }
        constexpr Word sign = Word{1} << (8 * sizeof(Word) - 1);
        return is_integer(type) && (value & sign) != 0 ? static_cast<Word>(-value) : static_cast<Word>(value & ~sign);
    }
}

/// A keep_rule made ready for a kernel's inner loop.
template <class Word>
class keep_test {
public:
    SPROCKET_DEVICE keep_test(keep_rule rule, value_type type) : type_(type), nonzero_(rule.is_nonzero())
    {
        if (rule.device_threshold != nullptr) {
            rule.least = greater(rule.least, least_above(*static_cast<const Key*>(rule.device_threshold), rule));
        }
        const bool keeps_none = rule.least > rule.greatest;
        least_ = keeps_none ? 1 : static_cast<Key>(rule.least);
        greatest_ = keeps_none ? 0 : static_cast<Key>(rule.greatest);
    }

    SPROCKET_DEVICE bool operator()(Word value) const
    {
        // A zero needs no square root to be told.
        if constexpr (sizeof(Word) == 16) {
            if (nonzero_) {
                return (value.low | value.high) << 1 != 0;
            }
        } else if constexpr (sizeof(Word) == 8) {
            if (nonzero_ && type_ == SPROCKET_COMPLEX64) {
                return static_cast<uint32_t>(value | value >> 32) << 1 != 0;
            }
        }
        const Key key = magnitude_key(value, type_);
        return key >= least_ && key <= greatest_;
    }

private:
    using Key = key_of<Word>;

    SPROCKET_DEVICE uint64_t least_above(Key threshold, keep_rule rule) const
    {
        const Key magnitude = is_integer(type_) ? threshold : threshold << 1 >> 1;
        const bool negative = magnitude != threshold && magnitude != 0 && magnitude <= rule.greatest;
        return negative ? 0 : uint64_t{magnitude} + 1;
    }

    value_type type_;
    bool nonzero_;
    Key least_;
    Key greatest_;
};

} // namespace sprocket::detail
