// Starting kernels.
#pragma once

#include "backends/gpu/platform/kernel.hpp"
#include "backends/gpu/runtime.hpp"
#include "model/error.hpp"

namespace sprocket::detail {

/// As many blocks as the chip runs at once, and no more than there are tiles. The kernel loops over its share.
inline grid resident_grid(const context& ctx, int64_t tiles, int threads, int resident_blocks = 0)
{
    constexpr int threads_per_multiprocessor = 2048;
    const int each = resident_blocks != 0 ? resident_blocks : threads_per_multiprocessor / threads;
    return {lesser<int64_t>(tiles, int64_t{ctx.multiprocessors()} * each), threads};
}

/// For a kernel that loops over tiles of `count`: a block for each, unless only the device knows how many there are.
inline grid tile_grid(const context& ctx, extent count, int tile_size, int threads)
{
    const int64_t tiles = divide_up(count.bound, tile_size);
    return count.on_device ? resident_grid(ctx, tiles, threads)
                           : grid{lesser<int64_t>(tiles, UINT32_MAX / threads), threads};
}

/// An empty grid launches nothing.
template <class... Parameters>
void launch(context& ctx, void (*kernel)(Parameters...), grid shape, std::common_type_t<Parameters>... arguments)
{
    if (shape.blocks == 0) {
        return;
    }
    require(shape.blocks <= UINT32_MAX / shape.threads, "the matrix has more tiles than a grid holds",
            SPROCKET_OVERFLOW);
    const device_scope current(ctx);
    check(launch_kernel(kernel, shape, stream_of(ctx), arguments...), "launch a kernel");
}

SPROCKET_DEVICE int thread_index()
{
    return static_cast<int>(threadIdx.x);
}

SPROCKET_DEVICE int64_t block_index()
{
    return blockIdx.x;
}

SPROCKET_DEVICE int64_t block_count()
{
    return gridDim.x;
}

} // namespace sprocket::detail
