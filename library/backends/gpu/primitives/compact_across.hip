#include "backends/gpu/primitives/across.hpp"

#include "backends/gpu/primitives/across_tile.hpp"
#include "backends/gpu/primitives/divisor.hpp"
#include "model/dispatch.hpp"

namespace sprocket::detail {

using namespace across;

namespace {

/// A row's offset places its first piece. Later pieces add what the tiles before them in the strip have published,
/// from where this block left off if it was in the same strip. As in `compaction`, a block writes a tile out only after
/// it has counted its next one, so that it hardly ever waits.
template <class Word>
__global__ void SPROCKET_LAUNCH_BOUNDS(threads, tuning::compact_across_resident)
    compact_across_kernel(dense_view a, key_range rule, run_tiling tiling, narrow_divisor pieces, csr_view c,
                          tile_queue queue)
{
    struct storage {
        int32_t first_slots[threads + 1]; ///< by row
        int32_t kept_before[threads];     ///< by row, in the tiles summed so far
        int32_t taken;
    };
    auto& shared = block_shared<storage>();
    auto& turned = launch_shared<turned_tile<Word>>();
    const keep_test<Word> keep(rule, a.values.type);
    const int words = tiling.height() / rows_in_word;
    const int own_word_row = (thread_index() & (words - 1)) * rows_in_word;

    int32_t waiting = -1;
    int32_t waiting_count = 0;
    int32_t summed = 0;
    const auto write_out = [&] {
        const auto [strip, piece] = pieces.divide(waiting);
        const run_tile tile(tiling, strip, piece);
        const int64_t row = tile.corner.row + thread_index();
        const bool places_row = thread_index() < tiling.height() && row < a.rows;
        const int32_t offset = places_row ? c.offsets.get<int32_t>(row) : 0;
        int32_t sums[rows_in_word] = {};
        queue.await<threads>(tiling.queue_word(strip, greater(piece - (waiting - summed), 0)),
                             tiling.queue_word(strip, piece), [&](int64_t counts) {
                                 SPROCKET_UNROLL
                                 for (int k = 0; k < rows_in_word; ++k) {
                                     sums[k] += static_cast<uint16_t>(counts >> k * count_bits);
                                 }
                             });
        summed = waiting;
        SPROCKET_UNROLL
        for (int k = 0; k < rows_in_word; ++k) {
            if (sums[k] != 0) {
                atomic_add(&shared.kept_before[own_word_row + k], sums[k]);
            }
        }
        __syncthreads();
        if (places_row) {
            turned.list_to_target[thread_index()] += offset + shared.kept_before[thread_index()];
        }
        __syncthreads();
        turned.template write<int32_t>(tile, waiting_count, {c.rows, c.columns, c.entries, {}, c.indices, c.values});
    };

    if (thread_index() == 0) {
        shared.taken = static_cast<int32_t>(queue.take());
    }
    __syncthreads();
    for (int32_t current = shared.taken; current < tiling.tiles(); current = shared.taken) {
        const auto [strip, piece] = pieces.divide(current);
        const run_tile tile(tiling, strip, piece);
        Word values[run_length<Word>];
        turned.bits[thread_index()] = load_and_test(a, tile.loaded(), keep, values);
        __syncthreads();

        const uint32_t bits = turned.bits[tile.loader()];
        const partial_sum<int> kept = block_exclusive_sum<threads>(popcount(bits));
        if (tile.listed_run() == 0) {
            shared.first_slots[tile.listed_row()] = kept.before;
        }
        if (thread_index() == 0) {
            shared.first_slots[tiling.height()] = kept.total;
        }
        __syncthreads();
        if (thread_index() < words && piece + 1 < tiling.pieces) {
            int64_t counts = 0;
            for (int k = 0; k < rows_in_word; ++k) {
                const int32_t* const slots = shared.first_slots + own_word_row + k;
                counts |= int64_t{slots[1] - slots[0]} << k * count_bits;
            }
            queue.publish(tiling.queue_word(strip, piece) + thread_index(), counts);
        }

        if (waiting >= 0) {
            write_out();
        }
        if (thread_index() == 0) {
            shared.taken = static_cast<int32_t>(queue.take());
        }
        __syncthreads();
        if (waiting < current - piece) {
            shared.kept_before[thread_index()] = 0;
        }
        if (thread_index() < tiling.height()) {
            turned.list_to_target[thread_index()] = -shared.first_slots[thread_index()];
        }
        turned.put(values);
        turned.list(tile, bits, kept.before);
        waiting = current;
        waiting_count = kept.total;
    }
    __syncthreads();
    if (waiting >= 0) {
        write_out();
    }
}

int64_t queue_words(const run_tiling& tiling)
{
    return tiling.tiles() == 0 ? 0 : tiling.queue_word(tiling.strips, 0);
}

} // namespace

compaction_across::compaction_across(workspace& memory, const dense_view& a)
    : queue_(memory, queue_words(run_tiling(a)))
{
}

void compaction_across::operator()(context& ctx, const dense_view& a, key_range rule, const csr_view& c) const
{
    const run_tiling tiling(a);
    queue_.reset(ctx, queue_words(tiling));
    with_real_word(a.values.type, [&](auto word) {
        using Word = decltype(word);
        grid shape = resident_grid(ctx, tiling.tiles(), threads, tuning::compact_across_resident);
        shape.shared_bytes = sizeof(turned_tile<Word>);
        launch(ctx, compact_across_kernel<Word>, shape, a, rule, tiling,
               narrow_divisor(static_cast<int32_t>(tiling.pieces)), c, queue_);
    });
}

} // namespace sprocket::detail
