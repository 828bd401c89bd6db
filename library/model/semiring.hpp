// Monoids and semirings. They are run-time values: the choice costs less than the loads around it.
#pragma once

#include "model/product_numbers.hpp"

namespace sprocket::detail {

template <class Number>
constexpr bool has_order = std::is_arithmetic_v<Number>;

/// The type in which sums and products of a number wrap, where they would overflow.
template <class Number>
using wrapping =
    typename std::conditional_t<std::is_integral_v<Number>, std::make_unsigned<Number>, std::common_type<Number>>::type;

template <class Number>
SPROCKET_DEVICE Number sum_of(Number a, Number b)
{
    return static_cast<Number>(static_cast<wrapping<Number>>(a) + static_cast<wrapping<Number>>(b));
}

template <class Number>
SPROCKET_DEVICE Number product_of(Number a, Number b)
{
    return static_cast<Number>(static_cast<wrapping<Number>>(a) * static_cast<wrapping<Number>>(b));
}

SPROCKET_HOST_DEVICE constexpr sprocket_monoid monoid_of(sprocket_semiring semiring)
{
    switch (semiring) {
    case SPROCKET_MIN_PLUS: return SPROCKET_MIN;
    case SPROCKET_MAX_PLUS: return SPROCKET_MAX;
    default: return SPROCKET_PLUS;
    }
}

/// The term of two entries, whose values are loaded only if the semiring looks at them.
template <class Number, class LoadFirst, class LoadSecond>
SPROCKET_DEVICE Number term_of([[maybe_unused]] sprocket_semiring semiring, LoadFirst first, LoadSecond second)
{
    if constexpr (has_order<Number>) {
        const bool counts = semiring == SPROCKET_PLUS_PAIR;
        const Number a = counts ? 1 : first();
        const Number b = counts ? 0 : second();
        return semiring == SPROCKET_PLUS_TIMES ? product_of(a, b) : sum_of(a, b);
    } else {
        return first() * second();
    }
}

/// Terms added up by a monoid. It starts at the identity and only a comparison that holds replaces it, so min and max
/// never take up a NaN.
template <class Number>
class accumulator {
public:
    SPROCKET_DEVICE explicit accumulator(sprocket_monoid monoid) : monoid_(monoid)
    {
        if constexpr (has_order<Number>) {
            value_ = monoid == SPROCKET_PLUS ? 0 : monoid == SPROCKET_MIN ? greatest() : lowest();
        }
    }

    SPROCKET_DEVICE Number value() const { return value_; }

    SPROCKET_DEVICE void add(Number term)
    {
        if constexpr (has_order<Number>) {
            const bool replaces = monoid_ == SPROCKET_MIN ? term < value_ : term > value_;
            value_ = monoid_ == SPROCKET_PLUS ? sum_of(value_, term) : replaces ? term : value_;
        } else {
            value_ = value_ + term;
        }
    }

private:
    SPROCKET_DEVICE static Number greatest()
    {
        if constexpr (std::is_integral_v<Number>) {
            return static_cast<Number>(~wrapping<Number>{0} >> 1);
        } else {
            return static_cast<Number>(HUGE_VALF);
        }
    }

    SPROCKET_DEVICE static Number lowest() { return -greatest() - (std::is_integral_v<Number> ? 1 : 0); }

    sprocket_monoid monoid_;
    Number value_{};
};

template <class Visitor>
void with_ordered_number(value_type type, Visitor&& visit)
{
    switch (type) {
    case SPROCKET_INT32: return visit(int32_t{});
    case SPROCKET_INT64: return visit(int64_t{});
    case SPROCKET_FLOAT32: return visit(float{});
    case SPROCKET_FLOAT64: return visit(double{});
    default: throw error(SPROCKET_NOT_SUPPORTED, "semirings work on 32 and 64-bit integers, float and double");
    }
}

} // namespace sprocket::detail
