#include "backends/gpu/primitives/scan.hpp"

#include "backends/gpu/platform/scan.hpp"
#include "backends/gpu/primitives/arrays.hpp"
#include "backends/gpu/primitives/block.hpp"
#include "model/dispatch.hpp"

namespace sprocket::detail {

namespace {

using tile = tuning::short_scan;

__global__ void SPROCKET_LAUNCH_BOUNDS(tile::threads, 0)
    short_scan_kernel(index_array out, int count, index_array total)
{
    await_previous_kernel();
    const int rounds = static_cast<int>(divide_up(count, tile::threads));
    const int first = thread_index() * rounds;
    int64_t items[tile::items];
    int64_t own_sum = 0;
    SPROCKET_UNROLL
    for (int k = 0; k < tile::items; ++k) {
        items[k] = k < rounds && first + k + 1 < count ? out.without_base().get(first + k) : 0;
        own_sum += items[k];
    }
    int64_t sum = block_exclusive_sum<tile::threads>(own_sum).before;
    SPROCKET_UNROLL
    for (int k = 0; k < tile::items; ++k) {
        if (k < rounds && first + k < count) {
            out.set(first + k, sum);
        }
        sum += items[k];
    }
    if (total && thread_index() == tile::threads - 1) {
        total.set(0, sum);
    }
}

void vendor_sum(void* storage, std::size_t& bytes, index_array items, int64_t count, hipStream_t stream)
{
    with_index(items.wide, [&](auto index) {
        using Sum = decltype(index);
        auto* const sums = static_cast<Sum*>(items.data);
        check(platform::exclusive_sum<Sum>(storage, bytes, sums, sums, items.base, count, stream), "run a scan");
    });
}

} // namespace

prefix_sum::prefix_sum(workspace& memory, int64_t most_items, bool wide)
{
    if (most_items > tile::size) {
        vendor_sum(nullptr, bytes_, {nullptr, wide, 0}, most_items, nullptr);
    }
    storage_ = memory.take_bytes(static_cast<int64_t>(bytes_));
}

void prefix_sum::operator()(context& ctx, index_array items, int64_t count, index_array total) const
{
    if (count <= tile::size) {
        launch(ctx, short_scan_kernel, grid{1, tile::threads}.early(), items, static_cast<int>(count), total);
        return;
    }
    ctx.clear(items.from(count - 1).data, items.element_bytes()); // the vendors read it
    const device_scope current(ctx);
    std::size_t bytes = bytes_;
    vendor_sum(storage_, bytes, items, count, stream_of(ctx));
    copy_indices(ctx, items.from(count - 1), total, total ? 1 : 0);
}

} // namespace sprocket::detail
