// Hands out tiles in order to the blocks of a persistent kernel, and gives them a prefix sum over the tiles' counts.
// Each block publishes its tile's count. To find a tile's offset, it adds the few hundred counts published since its
// previous tile. A decoupled look-back would also wait for other blocks' prefix sums, which is slower on an H100.
//
// A count and its "ready" flag share one atomic word, so no fence is needed. Tiles are taken from an atomic counter, so
// any tile that a block waits for already belongs to a running block, and the wait cannot deadlock.
#pragma once

#include "backends/gpu/primitives/block.hpp"
#include "backends/workspace.hpp"

namespace sprocket::detail {

class tile_queue {
public:
    tile_queue(workspace& memory, int64_t most_tiles) : ticket_(memory.take<int64_t>(most_tiles + 1)) {}

    /// Before each launch.
    void reset(context& ctx, int64_t tiles) const { ctx.clear(ticket_, (tiles + 1) * sizeof(int64_t)); }

    /// By one thread: the next tile that no block has taken.
    SPROCKET_DEVICE int64_t take() const { return atomic_add(ticket_, int64_t{1}); }

    /// By one thread, as early as it can: other blocks wait for this.
    SPROCKET_DEVICE void publish(int64_t tile, int64_t sum) const
    {
        store_relaxed(state(tile), static_cast<uint64_t>(sum) + 1);
    }

    /// Waits for each tile of [first, end) to be published, and calls visit(sum). The block's threads share the tiles.
    template <int Threads, class Visit>
    SPROCKET_DEVICE void await(int64_t first, int64_t end, Visit visit) const
    {
        batched(
            first + thread_index(), end, Threads, [&](int64_t tile) { return load_relaxed(state(tile)); },
            [&](int64_t tile, uint64_t seen) {
                for (; seen == 0; seen = load_relaxed(state(tile))) {
                    spin_pause();
                }
                visit(static_cast<int64_t>(seen) - 1);
            });
    }

    /// The sum over tiles [first, end), by the whole block. A barrier must separate two calls.
    template <int Threads>
    SPROCKET_DEVICE int64_t sum(int64_t first, int64_t end) const
    {
        int64_t own = 0;
        await<Threads>(first, end, [&](int64_t published) { own += published; });
        return sum_over_waves<Threads>(wave_reduce(own)).total;
    }

private:
    SPROCKET_DEVICE uint64_t* state(int64_t tile) const { return reinterpret_cast<uint64_t*>(ticket_ + 1 + tile); }

    int64_t* ticket_; ///< followed by each tile's sum plus one, or zero until it is known
};

} // namespace sprocket::detail
