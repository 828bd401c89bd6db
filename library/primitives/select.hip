#include "primitives/select.hpp"

#include "core/dispatch.hpp"
#include "primitives/block.hpp"
#include "primitives/elements.hpp"
#include "primitives/magnitude.hpp"

namespace sprocket::detail {

namespace {

constexpr int most_bins = 1 << tuning::select_first_digit_bits;
constexpr int most_blocks = 1024;
constexpr int elements_per_stashed_key = 6;
constexpr int64_t not_stashed = -1;

struct digit_pass {
    int shift;
    int bits;
    bool first;
};

/// The keys that can still be the answer. Each block stashes those of its own tiles as soon as they fit its share,
/// and never reads the source again; typically the source is read twice.
template <class Key>
struct stash_view {
    Key* keys;
    int64_t* counts; ///< by block
    int block_capacity;
};

template <class Word>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::select<Word>::threads, tuning::select<Word>::resident)
    count_candidates_kernel(element_sequence source, digit_pass pass, const selection* so_far,
                            stash_view<key_of<Word>> stash, int64_t* histogram)
{
    using tile = tuning::select<Word>;
    using Key = key_of<Word>;
    struct storage {
        uint32_t bins[most_bins];
        uint32_t stashed;
    };
    auto& shared = block_shared<storage>();
    const uint32_t bins = 1U << pass.bits;
    for (uint32_t bin = thread_index(); bin < bins; bin += tile::threads) {
        shared.bins[bin] = 0;
    }
    if (thread_index() == 0) {
        shared.stashed = 0;
    }
    const Key least = pass.first ? 0 : static_cast<Key>(so_far->key);
    const int64_t stashed = pass.first ? not_stashed : stash.counts[block_index()];
    const auto capacity = static_cast<uint32_t>(stash.block_capacity);
    Key* const own_stash = stash.keys + block_index() * capacity;
    const auto count_if_candidate = [&](Key key) {
        const Key digit = static_cast<Key>(key - least) >> pass.shift;
        if (digit < bins) {
            atomicAdd(&shared.bins[digit], 1U);
        }
        return digit < bins;
    };
    __syncthreads();

    if (stashed != not_stashed) {
        batched(
            thread_index(), static_cast<int>(stashed), tile::threads, [&](int i) { return own_stash[i]; },
            [&](int /*i*/, Key key) { count_if_candidate(key); });
    } else {
        const int64_t end = source.count.get();
        for (int64_t first = block_index() * tile::size; first < end; first += block_count() * tile::size) {
            const wave_slice<tile::items> slice(first, end);
            Word values[tile::items];
            source.load(slice, values);
            SPROCKET_UNROLL
            for (int round = 0; round < tile::items; ++round) {
                const Key key = magnitude_key(values[round], source.values.type);
                if (slice.has(round) && count_if_candidate(key) && !pass.first) {
                    if (const uint32_t slot = atomicAdd(&shared.stashed, 1U); slot < capacity) {
                        own_stash[slot] = key;
                    }
                }
            }
        }
    }
    __syncthreads();

    if (thread_index() == 0 && stashed == not_stashed) {
        stash.counts[block_index()] =
            !pass.first && shared.stashed <= capacity ? int64_t{shared.stashed} : int64_t{not_stashed};
    }
    for (uint32_t bin = thread_index(); bin < bins; bin += tile::threads) {
        if (shared.bins[bin] != 0) {
            atomic_add(&histogram[bin], int64_t{shared.bins[bin]});
        }
    }
}

constexpr int choose_threads = 1024;

/// Adds the digit whose bin holds the wanted rank to the key, and clears the histogram for the next pass.
__global__ void SPROCKET_LAUNCH_BOUNDS(choose_threads, 0)
    choose_digit_kernel(digit_pass pass, int64_t rank, int64_t* histogram, selection* so_far)
{
    constexpr int items = most_bins / choose_threads;
    const selection earlier = pass.first ? selection{0, rank, 0} : *so_far;
    int64_t counts[items];
    int64_t own_sum = 0;
    SPROCKET_UNROLL
    for (int k = 0; k < items; ++k) {
        counts[k] = histogram[thread_index() * items + k];
        histogram[thread_index() * items + k] = 0;
        own_sum += counts[k];
    }
    int64_t within = earlier.equal_before - block_exclusive_sum<choose_threads>(own_sum).before;
    SPROCKET_UNROLL
    for (int k = 0; k < items; ++k) {
        if (within >= 0 && within < counts[k]) {
            *so_far = {earlier.key | static_cast<uint64_t>(thread_index() * items + k) << pass.shift, within,
                       counts[k]};
        }
        within -= counts[k];
    }
}

} // namespace

radix_select::radix_select(workspace& memory, int64_t elements, value_type type)
    : result_(memory.take<selection>(1)), histogram_(memory.take<int64_t>(most_bins)),
      stashed_(memory.take<int64_t>(most_blocks)), stash_capacity_(elements / elements_per_stashed_key),
      stash_(memory.take_bytes(stash_capacity_, bytes_of(type) <= 4 ? 4 : 8))
{
}

void radix_select::operator()(context& ctx, value_array values, extent count, int64_t rank) const
{
    run(ctx, {values, count}, rank);
}

void radix_select::operator()(context& ctx, const dense_view& a, int64_t rank) const
{
    // Order does not matter here, so take that of memory.
    run(ctx, element_sequence(a.column_stride == 1 ? a : a.transposed()), rank);
}

void radix_select::run(context& ctx, const element_sequence& source, int64_t rank) const
{
    ctx.clear(histogram_, most_bins * sizeof(int64_t));
    with_word(source.values.type, [&](auto word) {
        using Word = decltype(word);
        using tile = tuning::select<Word>;
        const grid shape =
            resident_grid(ctx, lesser<int64_t>(source.count.bound / tile::size + 1, most_blocks), tile::threads);
        const stash_view<key_of<Word>> stash{
            static_cast<key_of<Word>*>(stash_), stashed_,
            static_cast<int>(lesser<int64_t>(stash_capacity_ / shape.blocks, INT32_MAX / 2))};
        const int all_bits = key_bits(source.values.type);
        for (int left = all_bits; left > 0;) {
            const bool first = left == all_bits;
            const int bits = lesser(left, first ? tuning::select_first_digit_bits : tuning::select_digit_bits);
            left -= bits;
            const digit_pass pass{left, bits, first};
            launch(ctx, count_candidates_kernel<Word>, shape, source, pass, result_, stash, histogram_);
            launch(ctx, choose_digit_kernel, {1, choose_threads}, pass, rank, histogram_, result_);
        }
    });
}

} // namespace sprocket::detail
