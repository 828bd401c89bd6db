#include "backends/gpu/primitives/arrays.hpp"

#include "backends/gpu/primitives/for_each.hpp"

namespace sprocket::detail {

void fill_sequence(context& ctx, index_array out, int64_t count, int64_t first, int64_t step)
{
    for_each(ctx, out ? count : 0, [=] __device__(int64_t i) { out.set(i, first + i * step); });
}

void copy_offsets(context& ctx, index_array from, index_array to, extent count, int64_t capacity)
{
    for_each_loaded(
        ctx, count, [=] __device__(int64_t i) { return from.get(i); },
        [=] __device__(int64_t i, int64_t index) { to.set(i, lesser(index, capacity)); });
}

void copy_indices(context& ctx, index_array from, index_array to, extent count)
{
    // The runtime's copy is a little faster, and slower to start.
    constexpr int64_t long_copy = 1 << 22;
    if (count.bound >= long_copy && !count.on_device && from.wide == to.wide && from.base == to.base &&
        from.data != to.data) {
        return ctx.copy(to.data, from.data, count.bound * to.element_bytes());
    }
    copy_offsets(ctx, from, to, count, INT64_MAX);
}

} // namespace sprocket::detail
