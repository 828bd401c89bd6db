// The types of products. A `Number` is what a product is computed in, and a `Factor` is what x is stored
// as: the Number itself, int8_t, or uint16_t for both half types.
#pragma once

#include "model/error.hpp"
#include "model/numbers.hpp"
#include "model/product.hpp"

#include <cmath>

namespace sprocket::detail {

template <class Real>
struct alignas(2 * sizeof(Real)) complex {
    Real real;
    Real imaginary;

    SPROCKET_DEVICE complex operator+(complex b) const { return {real + b.real, imaginary + b.imaginary}; }
    SPROCKET_DEVICE bool operator==(complex b) const { return real == b.real && imaginary == b.imaginary; }
    SPROCKET_DEVICE complex operator*(complex b) const
    {
        return {std::fma(real, b.real, -imaginary * b.imaginary), std::fma(real, b.imaginary, imaginary * b.real)};
    }
};

template <class Real>
SPROCKET_DEVICE Real conjugate_if(bool /*wanted*/, Real value)
{
    return value;
}

template <class Real>
SPROCKET_DEVICE complex<Real> conjugate_if(bool wanted, complex<Real> value)
{
    return {value.real, wanted ? -value.imaginary : value.imaginary};
}

/// a b + c, which leaves the compiler nothing to fuse, and so rounds alike in every kernel.
template <class Number>
SPROCKET_DEVICE Number multiply_add(Number a, Number b, Number c)
{
    if constexpr (std::is_floating_point_v<Number>) {
        return std::fma(a, b, c);
    } else if constexpr (std::is_integral_v<Number>) {
        return a * b + c;
    } else {
        return {std::fma(a.real, b.real, std::fma(-a.imaginary, b.imaginary, c.real)),
                std::fma(a.real, b.imaginary, std::fma(a.imaginary, b.real, c.imaginary))};
    }
}

/// A sum and not a choice, which the compiler would make between addresses, at the price of scratch memory on AMD.
template <class Number>
SPROCKET_DEVICE Number value_of(const scalar& number)
{
    Number on_host;
    __builtin_memcpy(&on_host, &number.on_host, sizeof on_host);
    return on_host + (number.on_device != nullptr ? *static_cast<const Number*>(number.on_device) : Number{});
}

/// Element i of an array whose type is `Number`, or one that widens to it.
template <class Number>
SPROCKET_DEVICE Number widened(value_array values, int64_t i)
{
    if constexpr (std::is_same_v<Number, float>) {
        return values.get<float>(i);
    } else if constexpr (std::is_same_v<Number, double>) {
        return values.type == SPROCKET_FLOAT32 ? values.get<float>(i) : values.get<double>(i);
    } else {
        using Real = decltype(Number::real);
        if (!is_complex(values.type)) {
            return {widened<Real>(values, i), 0};
        }
        const value_array parts(values.data, values.type == SPROCKET_COMPLEX64 ? SPROCKET_FLOAT32 : SPROCKET_FLOAT64);
        return {widened<Real>(parts, 2 * i), widened<Real>(parts, 2 * i + 1)};
    }
}

template <class Factor>
constexpr bool is_small = sizeof(Factor) < 4;

template <class Number, class Factor>
SPROCKET_DEVICE Number to_number(Factor factor, [[maybe_unused]] value_type type)
{
    if constexpr (std::is_same_v<Factor, uint16_t>) {
        return widen_half(factor, type);
    } else {
        return static_cast<Number>(factor);
    }
}

/// Element i of a matrix's values. Small ones stay as they are, so that nothing waits for the load until to_number.
template <class Factor>
SPROCKET_DEVICE Factor factor_at(value_array values, int64_t i)
{
    if constexpr (is_small<Factor>) {
        return values.get<Factor>(i);
    } else {
        return widened<Factor>(values, i);
    }
}

template <class Visitor>
void with_number(value_type type, Visitor&& visit)
{
    switch (type) {
    case SPROCKET_FLOAT32: return visit(float{});
    case SPROCKET_FLOAT64: return visit(double{});
    case SPROCKET_COMPLEX64: return visit(complex<float>{});
    case SPROCKET_COMPLEX128: return visit(complex<double>{});
    default: throw error(SPROCKET_NOT_SUPPORTED, "products are computed in float, double or their complex types");
    }
}

/// visit(number, factor), for types of which small_widens_to holds. Integer sums are unsigned, so that they wrap.
template <class Visitor>
void with_small_factor(value_type stored, value_type computed, Visitor&& visit)
{
    if (stored != SPROCKET_INT8) {
        visit(float{}, uint16_t{});
    } else if (computed == SPROCKET_FLOAT32) {
        visit(float{}, int8_t{});
    } else {
        visit(uint32_t{}, int8_t{});
    }
}

/// visit(number, factor), for a product in type `computed` of a matrix of type `stored`.
template <class Visitor>
void with_factor(value_type stored, value_type computed, Visitor&& visit)
{
    if (small_widens_to(stored, computed)) {
        with_small_factor(stored, computed, visit);
    } else {
        with_number(computed, [&](auto number) { visit(number, number); });
    }
}

} // namespace sprocket::detail
