// Division by a number that the host knows, as a multiplication: GPUs have no integer divide.
#pragma once

#include "core/arithmetic.hpp"
#include "platform/kernel.hpp"

#include <type_traits>

namespace sprocket::detail {

class divisor {
public:
    struct result {
        int64_t quotient;
        int64_t remainder;
    };

    /// Zero acts as one, for shapes with nothing to divide.
    explicit divisor(int64_t value) : value_(greater<int64_t>(value, 1)), reciprocal_(UINT64_MAX / value_) {}

    /// `dividend` is not negative, so the estimate is at most one too small.
    SPROCKET_DEVICE result divide(int64_t dividend) const
    {
        const auto estimate = static_cast<int64_t>(multiply_high(dividend, reciprocal_));
        const int64_t rest = dividend - estimate * value_;
        return rest < value_ ? result{estimate, rest} : result{estimate + 1, rest - value_};
    }

private:
    int64_t value_;
    uint64_t reciprocal_;
};

/// For dividends in [0, 2^31), where one 32-bit multiplication gives the exact quotient.
class narrow_divisor {
public:
    struct result {
        int32_t quotient;
        int32_t remainder;
    };

    /// `value` is positive.
    explicit narrow_divisor(int32_t value)
        : value_(value), shift_(31 + bits_for(value)),
          reciprocal_(static_cast<uint32_t>((uint64_t{1} << shift_) / value + 1))
    {
    }

    SPROCKET_DEVICE result divide(int32_t dividend) const
    {
        const auto quotient = static_cast<int32_t>(uint64_t{reciprocal_} * static_cast<uint32_t>(dividend) >> shift_);
        return {quotient, dividend - quotient * value_};
    }

private:
    int32_t value_;
    int shift_;
    uint32_t reciprocal_;
};

template <class Index>
using divisor_for = std::conditional_t<sizeof(Index) == 4, narrow_divisor, divisor>;

} // namespace sprocket::detail
