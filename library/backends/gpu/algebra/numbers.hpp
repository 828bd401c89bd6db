// The four number types of products, on the device.
#pragma once

#include "backends/gpu/algebra/product.hpp"
#include "backends/gpu/platform/kernel.hpp"
#include "model/error.hpp"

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

} // namespace sprocket::detail
