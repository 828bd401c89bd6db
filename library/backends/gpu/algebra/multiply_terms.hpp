// How the kernels of a product read its terms, and how they hand over sums that are not whole rows.
#pragma once

#include "backends/context.hpp"
#include "backends/gpu/platform/kernel.hpp"
#include "model/product_numbers.hpp"

namespace sprocket::detail {

template <class Real>
SPROCKET_DEVICE void add_atomically(Real* sum, Real amount)
{
    atomicAdd(sum, amount);
}

template <class Real>
SPROCKET_DEVICE void add_atomically(complex<Real>* sum, complex<Real> amount)
{
    atomicAdd(&sum->real, amount.real);
    atomicAdd(&sum->imaginary, amount.imaginary);
}

template <class Number, class Factor = Number>
struct typed_product {
    product p;
    value_array values; ///< the matrix's

    SPROCKET_DEVICE Number value(int64_t entry) const
    {
        return conjugate_if(p.conjugate, to_number<Number>(factor_at<Factor>(values, entry), values.type));
    }

    SPROCKET_DEVICE Number x(int64_t column) const { return to_number<Number>(p.x.get<Factor>(column), p.x.type); }

    SPROCKET_DEVICE Number term(int64_t entry, int64_t column) const { return value(entry) * x(column); }

    SPROCKET_DEVICE void add(int64_t row, Number sum) const
    {
        add_atomically(static_cast<Number*>(p.y.data) + row, value_of<Number>(p.alpha) * sum);
    }
};

/// Part of the sum of a row that another thread writes. Row -1 means none.
template <class Number>
struct carry {
    int64_t row;
    Number sum;
};

/// Adds alpha times each of `count` carries to its row of y, in a fixed order. Those of one row are neighbours.
void add_carries(context& ctx, const void* carries, int64_t count, const product& p);

} // namespace sprocket::detail
