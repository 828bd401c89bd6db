#include "backends/gpu/select/select.hpp"

#include "backends/gpu/primitives/block.hpp"
#include "backends/gpu/primitives/elements.hpp"
#include "backends/gpu/primitives/mask.hpp"
#include "model/dispatch.hpp"
#include "model/magnitude.hpp"

namespace sprocket::detail {

namespace {

constexpr int bins = 1 << tuning::select_digit_bits;
/// After the bins, the histogram counts the keys below the window.
constexpr int below = bins;
constexpr int most_blocks = 1024;
constexpr int elements_per_stashed_key = 6;
constexpr int64_t not_stashed = -1;

/// A key's bin is its distance from the window's least, shifted down by this.
SPROCKET_DEVICE int shift_for(key_window window)
{
    return greater(highest_bit((window.greatest - window.least) | 1) + 1 - tuning::select_digit_bits, 0);
}

/// Clears the histogram, and opens the window: on all keys or, if `guesses`, on those that rank near `rank` in a
/// sample.
template <class Word>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::select_sample::threads, 0)
    open_window_kernel(element_sequence source, int key_bits, wanted_rank rank, bool guesses, key_window* window,
                       int64_t* histogram)
{
    using tile = tuning::select_sample;
    using Key = key_of<Word>;
    for (int bin = thread_index(); bin <= below; bin += tile::threads) {
        histogram[bin] = 0;
    }
    Key ends[2] = {};
    int unknown_bits = key_bits;
    if (const int64_t count = source.count.get(); guesses && count >= tile::size) {
        Key keys[tile::items];
        SPROCKET_UNROLL
        for (int k = 0; k < tile::items; ++k) {
            keys[k] = magnitude_key(source.get<Word>(sample_position(k * tile::threads + thread_index(), count)),
                                    source.values.type);
        }
        const float share = static_cast<float>(rank.among(count)) / static_cast<float>(count);
        const float margin = tuning::select_deviations * (::sqrtf(tile::size * share * (1 - share)) + 1);
        const int ranks[2] = {static_cast<int>(share * tile::size - margin),
                              static_cast<int>(share * tile::size + margin)};

        // Bisects for both ends at once, with a count in each half of a word.
        for (const int last = greater(key_bits - tuning::select_guessed_bits, 0); unknown_bits > last;) {
            const Key bit = Key{1} << --unknown_bits;
            int smaller = 0;
            SPROCKET_UNROLL
            for (const Key key : keys) {
                smaller += (key < (ends[0] | bit) ? 1 : 0) + (key < (ends[1] | bit) ? 1 << 16 : 0);
            }
            smaller = sum_over_waves<tile::threads>(wave_reduce(smaller)).total;
            ends[0] |= (smaller & 0xffff) <= ranks[0] ? bit : 0;
            ends[1] |= smaller >> 16 <= ranks[1] ? bit : 0;
            __syncthreads();
        }
    }
    if (thread_index() == 0) {
        *window = {ends[0], ends[1] | low_bits(unknown_bits), 0, false, false};
    }
}

/// The keys in the window. Each block stashes those of its own tiles as soon as they fit its share, and reads the
/// source again only if the answer turns out to lie elsewhere.
template <class Key>
struct stash_view {
    Key* keys;
    int64_t* counts; ///< by block: how many keys it stashed, and how many below those it passed over
    int block_capacity;
};

template <class Word>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::select<Word>::threads, tuning::select<Word>::resident)
    count_window_kernel(element_sequence source, const key_window* so_far, stash_view<key_of<Word>> stash,
                        int64_t* histogram)
{
    using tile = tuning::select<Word>;
    using Key = key_of<Word>;
    struct storage {
        uint32_t counts[bins];
        int32_t stashed;
    };
    auto& shared = block_shared<storage>();
    await_previous_kernel();
    const key_window window = *so_far;
    if (window.closed) {
        return;
    }
    for (int bin = thread_index(); bin < bins; bin += tile::threads) {
        shared.counts[bin] = 0;
    }
    if (thread_index() == 0) {
        shared.stashed = 0;
    }
    int64_t* const own_counts = stash.counts + 2 * block_index();
    const int64_t stashed = window.stash_holds_it ? own_counts[0] : not_stashed;
    const auto capacity = static_cast<uint32_t>(stash.block_capacity);
    Key* const own_stash = stash.keys + block_index() * capacity;
    const auto least = static_cast<Key>(window.least);
    const auto span = static_cast<Key>(window.greatest - window.least);
    const int shift = shift_for(window);
    int64_t smaller = stashed != not_stashed && thread_index() == 0 ? own_counts[1] : 0;
    __syncthreads();

    const auto count = [&](wave_slice<tile::items> slice, const Key(&keys)[tile::items]) {
        uint32_t inside = 0;
        uint32_t before = 0;
        SPROCKET_UNROLL
        for (int round = 0; round < tile::items; ++round) {
            inside |= static_cast<Key>(keys[round] - least) <= span ? 1U << round : 0;
            before |= keys[round] < least ? 1U << round : 0;
        }
        inside &= slice.rounds_held();
        smaller += popcount(before & slice.rounds_held());
        auto slot = static_cast<uint32_t>(wave_take_room(&shared.stashed, popcount(inside)));
        const uint32_t to_stash = slot + popcount(inside) <= capacity ? inside : 0;
        SPROCKET_UNROLL
        for (int round = 0; round < tile::items; ++round) {
            if ((inside >> round & 1) != 0) {
                atomicAdd(&shared.counts[(keys[round] - least) >> shift], 1U);
            }
            if ((to_stash >> round & 1) != 0) {
                own_stash[slot++] = keys[round];
            }
        }
    };
    Key keys[tile::items];
    if (stashed != not_stashed) {
        for (int64_t first = 0; first < stashed; first += tile::size) {
            const wave_slice<tile::items> slice(first, stashed);
            slice.load(keys, [&](int64_t i) { return own_stash[i]; });
            __syncthreads(); // the stash shrinks in place
            count(slice, keys);
        }
    } else {
        const int64_t end = source.count.get();
        for (int64_t first = block_index() * tile::size; first < end; first += block_count() * tile::size) {
            const wave_slice<tile::items> slice(first, end);
            Word values[tile::items];
            source.load(slice, values);
            SPROCKET_UNROLL
            for (int round = 0; round < tile::items; ++round) {
                keys[round] = magnitude_key(values[round], source.values.type);
            }
            count(slice, keys);
        }
    }
    smaller = sum_over_waves<tile::threads>(wave_reduce(smaller)).total;

    if (thread_index() == 0) {
        own_counts[0] =
            static_cast<uint32_t>(shared.stashed) <= capacity ? int64_t{shared.stashed} : int64_t{not_stashed};
        own_counts[1] = smaller;
        atomic_add(&histogram[below], smaller);
    }
    for (int bin = thread_index(); bin < bins; bin += tile::threads) {
        if (shared.counts[bin] != 0) {
            atomic_add(&histogram[bin], int64_t{shared.counts[bin]});
        }
    }
}

constexpr int narrow_threads = 1024;

struct key_span {
    uint64_t least;
    uint64_t greatest;
};

/// Narrows the window to the bin that holds the wanted rank or, if none does, turns it to the side that does. Clears
/// the histogram for the next pass. `nans` is all keys beyond those of numbers. The whole block calls it.
template <class Count>
SPROCKET_DEVICE void narrow(int64_t count, wanted_rank wanted, key_span nans, Count* histogram, key_window* so_far)
{
    constexpr int items = bins / narrow_threads;
    const key_window window = *so_far;
    // Where nothing is to be kept, the largest is found, and none of its ties is let in.
    const bool wants_none = wanted.among(count) == count;
    const int64_t rank = wants_none ? greater<int64_t>(count - 1, 0) : wanted.among(count);
    const auto narrow_to = [&](uint64_t least, uint64_t greatest, int64_t from_rank, bool stash_holds_it) {
        const bool is_nan = least >= nans.least;
        *so_far = {is_nan ? nans.least : least, is_nan ? nans.greatest : greatest,
                   wants_none ? 0
                   : is_nan   ? count - rank
                              : from_rank,
                   stash_holds_it && !is_nan, is_nan || least == greatest};
    };
    const int64_t in_window = rank - histogram[below];
    Count counts[items];
    Count own_sum = 0;
    SPROCKET_UNROLL
    for (int k = 0; k < items; ++k) {
        counts[k] = histogram[thread_index() * items + k];
        histogram[thread_index() * items + k] = 0;
        own_sum += counts[k];
    }
    const partial_sum<Count> sum = block_exclusive_sum<narrow_threads>(own_sum);
    const int shift = shift_for(window);
    int64_t within = in_window - sum.before;
    SPROCKET_UNROLL
    for (int k = 0; k < items; ++k) {
        if (within >= 0 && within < counts[k]) {
            const uint64_t least = window.least + (static_cast<uint64_t>(thread_index() * items + k) << shift);
            narrow_to(least, least + lesser(window.greatest - least, (uint64_t{1} << shift) - 1), counts[k] - within,
                      true);
        }
        within -= counts[k];
    }
    if (thread_index() == 0) {
        histogram[below] = 0;
        if (in_window < 0) {
            narrow_to(0, window.least - 1, -in_window, false);
        } else if (in_window >= sum.total) {
            narrow_to(window.greatest + 1, nans.greatest, count - rank, false);
        }
    }
}

__global__ void SPROCKET_LAUNCH_BOUNDS(narrow_threads, 0)
    narrow_window_kernel(extent elements, wanted_rank wanted, key_span nans, int64_t* histogram, key_window* so_far)
{
    await_previous_kernel();
    if (!so_far->closed) {
        narrow(elements.get(), wanted, nans, histogram, so_far);
    }
}

/// All the passes in one block, and then the mask of the elements from the wanted rank up.
template <class Word>
__global__ void SPROCKET_LAUNCH_BOUNDS(narrow_threads, 0)
    mark_few_kernel(element_sequence source, wanted_rank wanted, key_span nans, int passes, mask_view mask)
{
    using tile = tuning::select_in_block<Word>;
    static_assert(tile::threads == narrow_threads);
    using Key = key_of<Word>;
    struct storage {
        int32_t counts[below + 1];
        key_window window;
    };
    auto& shared = block_shared<storage>();
    for (int bin = thread_index(); bin <= below; bin += tile::threads) {
        shared.counts[bin] = 0;
    }
    if (thread_index() == 0) {
        shared.window = {0, nans.greatest, 0, false, false};
    }
    __syncthreads();

    const int64_t count = source.count.get();
    Word values[tile::items];
    for (int pass = 0; pass < passes && !shared.window.closed; ++pass) {
        const auto least = static_cast<Key>(shared.window.least);
        const auto span = static_cast<Key>(shared.window.greatest - least);
        const int shift = shift_for(shared.window);
        int smaller = 0;
        for (int first = 0; first < count; first += tile::size) {
            const wave_slice<tile::items> slice(first, count);
            source.load(slice, values, true);
            slice.for_each([&](int round) {
                const Key key = magnitude_key(values[round], source.values.type);
                smaller += key < least ? 1 : 0;
                if (static_cast<Key>(key - least) <= span) {
                    atomic_add(&shared.counts[(key - least) >> shift], 1);
                }
            });
        }
        if (smaller = wave_reduce(smaller); lane_index() == 0) {
            atomic_add(&shared.counts[below], smaller);
        }
        __syncthreads();
        narrow(count, wanted, nans, shared.counts, &shared.window);
        __syncthreads();
    }

    const auto least = static_cast<Key>(shared.window.least);
    const auto greatest = static_cast<Key>(shared.window.greatest);
    auto ties_left = static_cast<int>(shared.window.from_rank);
    for (int first = 0; first < mask.padded_bits(); first += tile::size) {
        const wave_slice<tile::items> slice(first, count);
        source.load(slice, values, true);
        int ties_ahead[tile::items]; // in the wave's slice; as good as none for a greater key, and all for a lesser
        int ties = 0;
        SPROCKET_UNROLL
        for (int round = 0; round < tile::items; ++round) {
            const Key key = magnitude_key(values[round], source.values.type);
            const lane_mask tied = ballot(slice.has(round) && key >= least && key <= greatest);
            ties_ahead[round] = key > greatest ? INT32_MIN
                                : key < least  ? INT32_MAX
                                               : ties + popcount(tied & lanes_before());
            ties += popcount(tied);
        }
        const partial_sum<int> waves = sum_over_waves<tile::threads>(ties);
        mask.mark(slice, [&](int round) { return ties_ahead[round] < ties_left - waves.before; });
        ties_left -= waves.total;
        __syncthreads();
    }
}

/// The largest key of all ties only with itself, whatever it stands for.
key_span nans_of(value_type type)
{
    return {lesser(greatest_number_key(type), UINT64_MAX - 1) + 1, low_bits(key_bits(type))};
}

int passes_for(value_type type)
{
    return static_cast<int>(divide_up(key_bits(type), tuning::select_digit_bits));
}

} // namespace

void mark_largest_of_few(context& ctx, const element_sequence& source, quota kept, const mask_view& mask)
{
    const value_type type = source.values.type;
    with_word(type, [&](auto word) {
        launch(ctx, mark_few_kernel<decltype(word)>, {1, narrow_threads}, source, kept, nans_of(type), passes_for(type),
               mask);
    });
}

radix_select::radix_select(workspace& memory, int64_t elements, value_type type)
    : window_(memory.take<key_window>(1)), histogram_(memory.take<int64_t>(below + 1)),
      stashed_(memory.take<int64_t>(2 * most_blocks)), stash_capacity_(elements / elements_per_stashed_key),
      stash_(memory.take_bytes(stash_capacity_, bytes_of(type) <= 4 ? 4 : 8))
{
}

void radix_select::operator()(context& ctx, value_array values, extent count, wanted_rank rank) const
{
    run(ctx, {values, count}, rank);
}

void radix_select::operator()(context& ctx, const dense_view& a, wanted_rank rank) const
{
    // Order does not matter here, so take that of memory.
    run(ctx, element_sequence(a.column_stride == 1 ? a : a.transposed()), rank);
}

void radix_select::run(context& ctx, const element_sequence& source, wanted_rank rank) const
{
    with_word(source.values.type, [&](auto word) {
        using Word = decltype(word);
        using tile = tuning::select<Word>;
        const grid shape = resident_grid(ctx, lesser<int64_t>(source.count.bound / tile::size + 1, most_blocks),
                                         tile::threads, tile::resident);
        const stash_view<key_of<Word>> stash{
            static_cast<key_of<Word>*>(stash_), stashed_,
            static_cast<int>(lesser<int64_t>(stash_capacity_ / shape.blocks, INT32_MAX / 2))};
        const int bits = key_bits(source.values.type);
        const key_span nans = nans_of(source.values.type);
        const bool guesses = source.count.bound >= tuning::fewest_to_sample;
        launch(ctx, open_window_kernel<Word>, {1, tuning::select_sample::threads}, source, bits, rank, guesses, window_,
               histogram_);

        // Enough passes for a wrong guess; those after the window has closed return at once.
        const int passes = passes_for(source.values.type) + (guesses ? 1 : 0);
        for (int pass = 0; pass < passes; ++pass) {
            launch(ctx, count_window_kernel<Word>, shape.early(guesses), source, window_, stash, histogram_);
            launch(ctx, narrow_window_kernel, grid{1, narrow_threads}.early(guesses), source.count, rank, nans,
                   histogram_, window_);
        }
    });
}

} // namespace sprocket::detail
