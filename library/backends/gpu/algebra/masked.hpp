// The masked product C<M> = A B^T: a dot product of two rows for each entry of M.
#pragma once

#include "backends/context.hpp"
#include "model/views.hpp"

namespace sprocket::detail {

/// The ways to compute one dot product.
enum class dot_kernel {
    automatic,    ///< by the lengths of its two vectors
    dense_dense,  ///< a team of lanes strides over both
    sparse_dense, ///< a team strides over the sparse one
    short_short,  ///< one thread merges them
    short_long,   ///< a team searches the longer for each entry of the shorter
    long_long     ///< a team cuts their merge path into equal pieces
};

/// A matrix whose rows are the vectors: canonical CSR, or dense.
struct masked_operand {
    bool is_sparse = false;
    csr_view sparse = {};
    dense_view dense = {};

    bool is_empty() const { return is_sparse ? sparse.entries.bound == 0 : dense.elements() == 0; }
};

struct masked_job {
    sprocket_semiring semiring;
    csr_view mask; ///< if it has values, its zeros do not count
    masked_operand a;
    masked_operand b;
    csr_view c;
    dot_kernel kernel = dot_kernel::automatic; ///< any other takes all the dot products, or is refused
};

std::size_t masked_product_bytes(const masked_job& job);

/// Writes C up to its capacity, and to `total`, unless that is null, how many entries it has in all. Does not wait.
/// A null `buffer` means scratch from the context's pool.
void masked_product(context& ctx, const masked_job& job, index_array total, void* buffer);

} // namespace sprocket::detail
