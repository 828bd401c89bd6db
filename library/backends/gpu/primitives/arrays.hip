#include "backends/gpu/primitives/arrays.hpp"

#include "backends/gpu/primitives/for_each.hpp"

namespace sprocket::detail {

void fill_sequence(context& ctx, index_array out, int64_t count, int64_t first, int64_t step)
{
    for_each(ctx, out ? count : 0, [=] __device__(int64_t i) { out.set(i, first + i * step); });
}

void copy_indices(context& ctx, index_array from, index_array to, extent count)
{
    for_each(ctx, count, [=] __device__(int64_t i) { to.set(i, from.get(i)); });
}

} // namespace sprocket::detail
