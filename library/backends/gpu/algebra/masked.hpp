// The masked product C<M> = A B^T: a dot product of two rows for each entry of M.
#pragma once

#include "backends/context.hpp"
#include "model/algebra.hpp"

namespace sprocket::detail {

std::size_t masked_product_bytes(const masked_job& job);

/// Writes C up to its capacity, and to `total`, unless that is null, how many entries it has in all. Does not wait.
/// A null `buffer` means scratch from the context's pool.
void masked_product(context& ctx, const masked_job& job, index_array total, void* buffer);

} // namespace sprocket::detail
