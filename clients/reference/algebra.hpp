// Products and reductions as plain serial code, in double precision.
#pragma once

#include "common/number.hpp"

namespace clients::reference {

/// A result, and what bounds its rounding error in any order of summation.
struct sum {
    number value;
    double magnitudes = 0; ///< of the terms
    std::int64_t terms = 0;
};

/// alpha A x + beta y, where beta = 0 leaves y unread.
std::vector<sum> multiply(number alpha, const coo_matrix& a, const number_list& x, number beta, const number_list& y);

coo_matrix operated(coo_matrix a, sprocket_operation operation);

/// With each entry off the diagonal also in its mirror image.
coo_matrix mirrored(coo_matrix a);

/// Min and max of nothing are infinite, whatever the type.
sum reduce(sprocket_monoid monoid, const number_list& values);

/// Of row i of `a` and row j of `b`, both canonical.
sum dot(sprocket_semiring semiring, const csr_matrix& a, std::int64_t i, const csr_matrix& b, std::int64_t j);

/// C<M> = A B^T, without the entries that have no term.
host_csr<sum> masked_product(sprocket_semiring semiring, const csr_matrix& mask, sprocket_mask_kind kind,
                             const csr_matrix& a, const csr_matrix& b);

} // namespace clients::reference
