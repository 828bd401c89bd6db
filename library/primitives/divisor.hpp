// Division by a number that the host knows, as a multiplication: GPUs have no integer divide.
#pragma once

#include "core/arithmetic.hpp"
#include "platform/kernel.hpp"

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

} // namespace sprocket::detail
