// One matrix's share of a pass of a ranking over several. The host narrows the window between passes.
#include "backends/gpu/primitives/elements.hpp"
#include "backends/gpu/select/steps.hpp"
#include "model/dispatch.hpp"
#include "model/numbers.hpp"

namespace sprocket::detail {

namespace {

template <class Word>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::select<Word>::threads, tuning::select<Word>::resident)
    count_keys_kernel(element_sequence source, rank_keys keys, key_digits window, int64_t* counts)
{
    using tile = tuning::select<Word>;
    using Key = key_of<Word>;
    struct storage {
        uint32_t counts[key_digits::most_bins];
    };
    auto& shared = block_shared<storage>();
    for (int bin = thread_index(); bin < window.bins; bin += tile::threads) {
        shared.counts[bin] = 0;
    }
    __syncthreads();

    const auto least = static_cast<Key>(window.least);
    const auto greatest = static_cast<Key>(window.greatest());
    const int64_t end = source.count.get();
    int64_t above = 0;
    for (int64_t first = block_index() * tile::size; first < end; first += block_count() * tile::size) {
        const wave_slice<tile::items> slice(first, end);
        Word values[tile::items];
        source.load(slice, values);
        int above_here = 0;
        slice.for_each([&](int round) {
            const Key key = keys(values[round]);
            above_here += key > greatest ? 1 : 0;
            if (key - least <= greatest - least) {
                atomicAdd(&shared.counts[(key - least) >> window.shift], 1U);
            }
        });
        above += above_here;
    }
    above = sum_over_waves<tile::threads>(wave_reduce(above)).total;

    if (thread_index() == 0) {
        atomic_add(&counts[window.bins], above);
    }
    for (int bin = thread_index(); bin < window.bins; bin += tile::threads) {
        if (shared.counts[bin] != 0) {
            atomic_add(&counts[bin], int64_t{shared.counts[bin]});
        }
    }
}

} // namespace

void count_keys(context& ctx, const step& work)
{
    const matrix_view& a = work.in;
    // Order does not matter here, so take that of memory.
    const element_sequence source = !a.is_dense() ? element_sequence(values_of(a), extent_of(a))
                                                  : element_sequence(dense_of(a.column_major ? a.transposed() : a));
    with_word(a.type, [&](auto word) {
        // A ranking casts its scores to a real type.
        if constexpr (sizeof word <= 8) {
            using tile = tuning::select<decltype(word)>;
            grid shape = resident_grid(ctx, divide_up(a.entries, tile::size), tile::threads, tile::resident);
            shape.blocks = greater(shape.blocks, divide_up(a.entries, INT32_MAX)); // a block counts in 32 bits
            launch(ctx, count_keys_kernel<decltype(word)>, shape, source, rank_keys(a.type), work.digits,
                   static_cast<int64_t*>(work.out.values));
        }
    });
}

} // namespace sprocket::detail
