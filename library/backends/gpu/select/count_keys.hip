// A pass of a ranking over several matrices, a number of them to a launch. The host narrows the window between passes.
#include "backends/backend.hpp"
#include "backends/gpu/primitives/elements.hpp"
#include "backends/gpu/select/steps.hpp"
#include "model/dispatch.hpp"
#include "model/numbers.hpp"

namespace sprocket::detail {

namespace {

struct counted_matrix {
    element_sequence source = {{}, 0};
    bool is_in_chunks = false; ///< its values can be read 16 bytes at a time, and a mask makes keys of them
    int64_t* counts = nullptr;
    int first_block = 0;
    int blocks = 0;
};

struct counted_matrices {
    counted_matrix at[most_steps_together];
};

template <class Word>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::count_chunks::threads, tuning::count_chunks::resident)
    count_keys_kernel(counted_matrices all, rank_keys keys, key_digits window)
{
    using tile = tuning::count_chunks;
    using Key = key_of<Word>;
    constexpr int in_chunk = sizeof(word128) / sizeof(Word);
    struct storage {
        uint32_t counts[key_digits::most_bins + wave_size];
    };
    auto& shared = block_shared<storage>();
    for (int bin = thread_index(); bin < window.bins; bin += tile::threads) {
        shared.counts[bin] = 0;
    }
    __syncthreads();
    int number = 0;
    while (block_index() >= all.at[number].first_block + all.at[number].blocks) {
        ++number;
    }
    const counted_matrix& own = all.at[number];
    const int64_t own_block = block_index() - own.first_block;
    const int64_t end = own.source.count.get();
    const int64_t chunks = own.is_in_chunks ? end / in_chunk : 0;

    const auto least = static_cast<Key>(window.least);
    const auto greatest = static_cast<Key>(window.greatest());
    int above = 0;
    // Keys outside the window go to a spare bin of the lane's, which costs less than a branch.
    const Key spare = static_cast<Key>(window.bins) + static_cast<Key>(lane_index());
    const auto count = [&](Key key) {
        above += key > greatest ? 1 : 0;
        atomicAdd(&shared.counts[lesser<Key>((key - least) >> window.shift, spare)], 1U);
    };
    const Key mask = static_cast<Word>(-1) >> (is_integer(own.source.values.type) ? 0 : 1);
    const Key highest = keys(static_cast<Word>(mask));
    for (int64_t first = own_block * tile::size; first < chunks; first += own.blocks * tile::size) {
        const wave_slice<tile::items> slice(first, chunks);
        word128 loaded[tile::items];
        slice.load(loaded,
                   [&](int64_t i) { return load_once(static_cast<const word128*>(own.source.values.data) + i); });
        slice.for_each([&](int round) {
            SPROCKET_UNROLL
            for (int k = 0; k < in_chunk; ++k) {
                const uint64_t half = k < in_chunk / 2 ? loaded[round].low : loaded[round].high;
                count(lesser<Key>(static_cast<Key>(half >> k * 8 * sizeof(Word) % 64) & mask, highest));
            }
        });
    }
    for (int64_t first = chunks * in_chunk + own_block * tile::size; first < end; first += own.blocks * tile::size) {
        const wave_slice<tile::items> slice(first, end);
        Word values[tile::items];
        own.source.load(slice, values);
        slice.for_each([&](int round) { count(keys(values[round])); });
    }
    above = sum_over_waves<tile::threads>(wave_reduce(above)).total;

    if (thread_index() == 0) {
        atomic_add(&own.counts[window.bins], int64_t{above});
    }
    for (int bin = thread_index(); bin < window.bins; bin += tile::threads) {
        if (shared.counts[bin] != 0) {
            atomic_add(&own.counts[bin], int64_t{shared.counts[bin]});
        }
    }
}

counted_matrix counted(const step& work)
{
    // Order does not matter here, so take that of memory.
    const matrix_view a = work.in.is_dense() && work.in.column_major ? work.in.transposed() : work.in;
    const bool is_in_chunks = a.value_count() == a.entries && (!is_integer(a.type) || is_unsigned(a.type)) &&
                              reinterpret_cast<std::uintptr_t>(a.values) % sizeof(word128) == 0;
    return {a.is_dense() ? element_sequence(dense_of(a)) : element_sequence(values_of(a), extent_of(a)), is_in_chunks,
            static_cast<int64_t*>(work.out.values)};
}

} // namespace

void count_keys_together(context& ctx, const step* steps, int count)
{
    using tile = tuning::count_chunks;
    const value_type type = steps[0].in.type;
    int64_t entries = 0;
    for (int i = 0; i < count; ++i) {
        entries += steps[i].in.entries;
    }
    const int64_t wanted_blocks = int64_t{ctx.multiprocessors()} * tile::resident * tuning::count_turns;
    const int64_t in_tile = tile::size * int64_t{sizeof(word128)} / bytes_of(type);
    // A block counts in 32 bits.
    const int64_t in_block = lesser<int64_t>(round_up(entries / wanted_blocks + 1, in_tile), 1 << 30);
    counted_matrices all;
    int blocks = 0;
    for (int i = 0; i < count; ++i) {
        all.at[i] = counted(steps[i]);
        all.at[i].first_block = blocks;
        blocks += all.at[i].blocks = static_cast<int>(divide_up(steps[i].in.entries, in_block));
    }
    with_word(type, [&](auto word) {
        // A ranking casts its scores to a real type.
        if constexpr (sizeof word <= 8) {
            launch(ctx, count_keys_kernel<decltype(word)>, {blocks, tile::threads}, all, rank_keys(type),
                   steps[0].digits);
        }
    });
}

} // namespace sprocket::detail
