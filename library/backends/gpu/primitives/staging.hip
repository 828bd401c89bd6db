#include "backends/gpu/primitives/staging.hpp"

#include "backends/gpu/primitives/any_word.hpp"
#include "backends/gpu/primitives/for_each.hpp"

namespace sprocket::detail {

namespace {

using tile = tuning::tile<256, 8>;

/// The cache fetches 64 bytes at a time, and one such sector in 64 is watched.
constexpr int sector_bits = 6;
constexpr int sample_bits = 6;

/// Leaves a positive balance if too many reads of the watched sectors come long after the previous one.
__global__ void SPROCKET_LAUNCH_BOUNDS(tile::threads, 0)
    count_misses_kernel(index_array sources, extent count, int sector_shift, int64_t* balance, uint64_t* last_read)
{
    const int64_t start = greater<int64_t>(count.get() - tuning::watched_reads, 0) / 2;
    const int64_t end = count.get() - start;
    int64_t own = 0;
    for (int64_t first = start + block_index() * tile::size; first < end; first += block_count() * tile::size) {
        const wave_slice<tile::items> slice(first, end);
        const uint64_t now = (first >> tuning::gather_window_bits) + 2;
        int32_t read[tile::items];
        slice.load(read, [&](int64_t i) { return sources.get<int32_t>(i); }, -1);
        SPROCKET_UNROLL
        for (const int32_t source : read) {
            const int32_t sector = source >> sector_shift;
            if (source >= 0 && ((sector ^ sector >> sample_bits) & ((1 << sample_bits) - 1)) == 0) {
                const bool misses = load_relaxed(last_read + (sector >> sample_bits)) + 1 < now;
                store_relaxed(last_read + (sector >> sample_bits), now);
                own += (misses ? 100 : 0) - tuning::missed_percent_to_stage;
            }
        }
    }
    own = sum_over_waves<tile::threads>(wave_reduce(own)).total;
    if (thread_index() == 0) {
        atomic_add(balance, own);
    }
}

/// Slots are drawn in roughly the order of the gather. Which value gets which changes no result.
struct draw_slot {
    index_array sources;
    const int64_t* balance;
    int32_t values;
    int tile_bits;
    int32_t* filled;
    uint16_t* places;

    SPROCKET_DEVICE void operator()(int64_t i) const
    {
        const int32_t source = *balance > 0 ? sources.get<int32_t>(i) : -1;
        const int32_t size = 1 << tile_bits;
        // Only values that are read twice can fill a tile. The rest then stay where they are.
        if (const int32_t slot = source >= 0 ? atomic_add(filled + (source >> tile_bits), 1) : size; slot < size) {
            const int32_t staged = (source & -size) + slot;
            places[staged] = static_cast<uint16_t>(source & (size - 1));
            sources.set<int32_t>(i, values + staged);
        }
    }
};

__global__ void SPROCKET_LAUNCH_BOUNDS(tile::threads, 0)
    stage_kernel(value_array from, int64_t values, int tile_bits, const int64_t* balance, const int32_t* filled,
                 const uint16_t* places, value_array copy)
{
    struct storage {
        word128 words[tuning::staged_tile_bytes / sizeof(word128)];
    };
    const int64_t end = *balance > 0 ? values : 0;
    const int size = 1 << tile_bits;
    with_word_of(copy, [&](auto word) {
        using Word = decltype(word);
        auto* const held = reinterpret_cast<Word*>(block_shared<storage>().words);
        for (int64_t first = block_index() * size; first < end; first += block_count() * size) {
            const int staged = lesser(filled[first >> tile_bits], size);
            batched<tile::items>(
                thread_index(), count_before(end, first, size), tile::threads,
                [&](int i) { return from.get<Word>(first + i); }, [&](int i, Word value) { held[i] = value; });
            __syncthreads();
            batched<tile::items>(
                thread_index(), staged, tile::threads, [&](int i) { return places[first + i]; },
                [&](int i, int place) { copy.set(first + i, held[place & (size - 1)]); });
            __syncthreads();
        }
    });
}

} // namespace

staging::staging(workspace& memory, int64_t values, value_type type)
    : values_(values), tile_bits_(bits_for(tuning::staged_tile_bytes / bytes_of(type))),
      tiles_(divide_up(values, 1 << tile_bits_)),
      samples_((values * bytes_of(type) >> (sector_bits + sample_bits)) + 1),
      tallies_(memory.take<int64_t>(1 + samples_ + divide_up(tiles_, 2))),
      filled_(tallies_ != nullptr ? reinterpret_cast<int32_t*>(tallies_ + 1 + samples_) : nullptr),
      places_(memory.take<uint16_t>(tiles_ << tile_bits_)), copy_(memory.take_values(tiles_ << tile_bits_, type))
{
}

void staging::prepare(context& ctx, index_array sources, extent count) const
{
    ctx.clear(tallies_, (1 + samples_) * sizeof(int64_t) + tiles_ * sizeof(int32_t));
    launch(ctx, count_misses_kernel, resident_grid(ctx, divide_up(count.bound, tile::size), tile::threads, 2), sources,
           count, sector_bits - bits_for(copy_.element_bytes()), tallies_, reinterpret_cast<uint64_t*>(tallies_ + 1));
    for_each<2>(ctx, count, draw_slot{sources, tallies_, static_cast<int32_t>(values_), tile_bits_, filled_, places_});
}

staged_values staging::stage(context& ctx, value_array from) const
{
    launch(ctx, stage_kernel, resident_grid(ctx, tiles_, tile::threads, tuning::staging_blocks), from, values_,
           tile_bits_, tallies_, filled_, places_, copy_);
    return {values_, copy_, tallies_};
}

} // namespace sprocket::detail
