// A running sum across the tiles of one kernel (Merrill and Garland's decoupled look-back).
//
// A tile's flag and sum share one 64-bit atomic, so no fence orders them. Tiles are numbered by a ticket, so every
// tile that a block waits for has already started.
#pragma once

#include "core/workspace.hpp"
#include "primitives/tuning.hpp"
#include "primitives/wave.hpp"

namespace sprocket::detail {

class look_back {
public:
    look_back(workspace& memory, int64_t most_tiles) : ticket_(memory.take<int64_t>(most_tiles + 1)) {}

    /// Before each launch.
    void reset(context& ctx, int64_t tiles) const { ctx.clear(ticket_, (tiles + 1) * sizeof(int64_t)); }

    /// The tile that this block handles. Once a block, by all its threads.
    SPROCKET_DEVICE int64_t take_tile() const
    {
        struct storage {
            int64_t tile;
        };
        auto& shared = block_shared<storage>();
        if (thread_index() == 0) {
            shared.tile = atomic_add(ticket_, int64_t{1});
        }
        __syncthreads();
        return shared.tile;
    }

    /// Publishes this tile's sum, and returns that of all earlier tiles. Once a block, by all its threads.
    SPROCKET_DEVICE int64_t sum_before(int64_t tile, int64_t own_sum) const
    {
        struct storage {
            int64_t before;
        };
        auto& shared = block_shared<storage>();
        if (wave_index() == 0) {
            publish(tile, own_sum, tile_only);
            const int64_t before = gather_earlier(tile);
            publish(tile, before + own_sum, with_all_earlier);
            if (lane_index() == 0) {
                shared.before = before;
            }
        }
        __syncthreads();
        return shared.before;
    }

private:
    static constexpr int flag_bits = 2;
    static constexpr uint64_t tile_only = 1;
    static constexpr uint64_t with_all_earlier = 2;

    SPROCKET_DEVICE uint64_t* state(int64_t tile) const { return reinterpret_cast<uint64_t*>(ticket_ + 1 + tile); }

    SPROCKET_DEVICE void publish(int64_t tile, int64_t sum, uint64_t flag) const
    {
        if (lane_index() == 0) {
            store_relaxed(state(tile), static_cast<uint64_t>(sum) << flag_bits | flag);
        }
    }

    SPROCKET_DEVICE uint64_t peek(int64_t tile) const
    {
        return tile < 0 ? uint64_t{with_all_earlier} : load_relaxed(state(tile));
    }

    /// Tiles finish faster than one window can be read, so several windows are read at once.
    SPROCKET_DEVICE int64_t gather_earlier(int64_t tile) const
    {
        int64_t sum = 0;
        for (int64_t nearest = tile - 1 - lane_index();; nearest -= tuning::look_back_depth * wave_size) {
            uint64_t seen[tuning::look_back_depth];
            SPROCKET_UNROLL
            for (int window = 0; window < tuning::look_back_depth; ++window) {
                seen[window] = peek(nearest - window * wave_size);
            }
            SPROCKET_UNROLL
            for (int window = 0; window < tuning::look_back_depth; ++window) {
                while (ballot(seen[window] == 0) != 0) {
                    spin_pause();
                    seen[window] = peek(nearest - window * wave_size);
                }
                const lane_mask complete = ballot((seen[window] & with_all_earlier) != 0);
                sum += (complete & lanes_before()) == 0 ? static_cast<int64_t>(seen[window] >> flag_bits) : 0;
                if (complete != 0) {
                    return wave_reduce(sum);
                }
            }
        }
    }

    int64_t* ticket_; ///< followed by the tiles' states
};

} // namespace sprocket::detail
