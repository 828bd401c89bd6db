// What the products of a sparse matrix with a dense vector have in common.
#pragma once

#include "api/hipsparse/entry.hpp"

namespace sprocket::front {

/// All but the matrix, as the caller gave it.
struct product_arguments {
    hipsparseOperation_t operation;
    const void* alpha;
    value_array x;
    const void* beta;
    value_array y;

    bool transposes() const { return operation != HIPSPARSE_OPERATION_NON_TRANSPOSE; }

    void require_scalars() const
    {
        require_non_null(alpha, "alpha");
        require_non_null(beta, "beta");
    }

    product read(call c) const
    {
        return {scalar::at(alpha, c.scalars_on_device, y.type), scalar::at(beta, c.scalars_on_device, y.type), x, y,
                operation == HIPSPARSE_OPERATION_CONJUGATE_TRANSPOSE};
    }

    void require_vectors() const
    {
        require_non_null(x.data, "x");
        require_non_null(y.data, "y");
    }

    /// For a matrix with a zero dimension, which needs no pointer.
    void scale_if_given(call c, int m, int n) const
    {
        if (y.data != nullptr) {
            routines_of(c.ctx).multiply(c.ctx,
                                        sparse_operator::of(coo_view{m, n, 0, {}, {}, {}}).transposed_if(transposes()),
                                        read(c), nullptr);
        }
    }
};

} // namespace sprocket::front
