// A stable sort of one large tile by a digit of up to 14 bits, on the chip.
//
// Each entry draws its rank among those of its digit from a shared counter. Waves take turns at the counters, so only
// the lanes of one wave can draw out of order. NVIDIA's chips serve those in order without promising to, so the result
// is checked, and repaired if need be. That costs far less than a ballot for each bit of the digit.
#pragma once

#include "backends/gpu/primitives/block.hpp"

namespace sprocket::detail {

using bucket_tile = tuning::bucket_tile;
using tile_slice = wave_slice<bucket_tile::items>;
/// A thread's share of a tile: a word for each round of its wave's slice.
using tile_words = uint32_t[bucket_tile::items];

template <class Visit>
SPROCKET_DEVICE void for_each_round(Visit visit)
{
    SPROCKET_UNROLL
    for (int round = 0; round < bucket_tile::items; ++round) {
        visit(round);
    }
}

struct tile_memory {
    /// A tile, and a gap after each round of a wave.
    static constexpr int size = bucket_tile::size + bucket_tile::size / narrowest_wave;

    struct alignas(16) quad {
        uint32_t at[4];
    };

    union {
        uint32_t words[size];
        quad quads[size / 4];
        int32_t marks[size];
    };
    int32_t wave_totals[bucket_tile::threads / narrowest_wave];
    int32_t is_out_of_order;
};

/// A grid of tiles' blocks that stay, each with `Shared` in shared memory.
template <class Shared = tile_memory>
grid staying_blocks(const context& ctx, int64_t jobs, int resident = bucket_tile::resident)
{
    grid blocks = resident_grid(ctx, jobs, bucket_tile::threads, resident).early();
    blocks.shared_bytes = sizeof(Shared);
    return blocks;
}

/// Every `Stride`th element, and zeros past the end.
///
/// Here and below, a lane finds its first element and goes on by constants. Given a position for each round, older
/// compilers for AMD keep all of those across tiles, in more registers than there are.
template <int Stride = 1, class Element>
SPROCKET_DEVICE void load_words(tile_slice slice, const Element* array, tile_words& words)
{
    const Element* const own = array + Stride * slice.position(0);
    if (slice.count == bucket_tile::items * wave_size) {
        for_each_round([&](int round) { words[round] = own[Stride * round * wave_size]; });
    } else {
        for_each_round([&](int round) { words[round] = slice.has(round) ? own[Stride * round * wave_size] : 0; });
    }
}

/// Indices of either width that fit 32 bits. They keep their base, because removing it would wait for the load.
SPROCKET_DEVICE void load_indices(tile_slice slice, index_array from, tile_words& words)
{
    const auto* const low_halves = static_cast<const uint32_t*>(from.data);
    from.wide ? load_words<2>(slice, low_halves, words) : load_words(slice, low_halves, words);
}

SPROCKET_DEVICE void prefetch_tile(const void* array, int element_bytes, int64_t first, int64_t end)
{
    block_prefetch<bucket_tile::threads>(static_cast<const char*>(array) + first * element_bytes,
                                         count_before(end, first, bucket_tile::size) * element_bytes);
}

/// Combines the numbers of all earlier threads, starting from 0. For a sum this is block_exclusive_sum, but cheaper
/// with so many waves. A barrier must separate two calls.
template <class Combine = plus>
SPROCKET_DEVICE int combine_earlier(tile_memory& shared, int own, Combine combine = {})
{
    const int through = wave_inclusive_scan(own, combine);
    if (lane_index() == wave_size - 1) {
        shared.wave_totals[wave_index()] = through;
    }
    const int in_wave = shuffle(through, lane_index() - 1);
    __syncthreads();
    const int waves = wave_reduce(lane_index() < wave_index() ? shared.wave_totals[lane_index()] : 0, combine);
    return combine(waves, lane_index() > 0 ? in_wave : 0);
}

/// Gives each place of the slice the greatest of `shared.marks` up to it, and at least 0. For marks that ascend, this
/// is the nearest one. The caller's next barrier frees `shared`. It pays to test for idle waves only where
/// tiles are often `PartlyFilled`.
template <bool PartlyFilled = false>
SPROCKET_DEVICE void spread_marks(tile_memory& shared, tile_slice slice, tile_words& words)
{
    struct alignas(8) pair {
        int32_t first, second;
    };
    constexpr int pairs = bucket_tile::items / 2;
    static_assert(pairs * 2 == bucket_tile::items && pairs % 2 == 1, "neighbouring threads need different banks");
    pair* const own = reinterpret_cast<pair*>(shared.marks) + thread_index() * pairs;
    const bool is_idle = PartlyFilled && slice.count == 0;
    pair held[pairs] = {};
    int greatest = 0;
    if (!is_idle) {
        SPROCKET_UNROLL
        for (int k = 0; k < pairs; ++k) {
            held[k] = own[k];
            greatest = greater(greatest, greater(held[k].first, held[k].second));
        }
    }
    greatest = combine_earlier(shared, greatest, [](int a, int b) { return greater(a, b); });
    if (is_idle) {
        for_each_round([&](int round) { words[round] = 0; });
        return;
    }
    SPROCKET_UNROLL
    for (int k = 0; k < pairs; ++k) {
        const int first = greater(greatest, held[k].first);
        greatest = greater(first, held[k].second);
        own[k] = {first, greatest};
    }
    wave_sync();
    const int32_t* const spread = shared.marks + slice.start + lane_index();
    for_each_round([&](int round) { words[round] = spread[round * wave_size]; });
}

/// The counters of a sort: for each value of the digit, and for each lane past the end of the tile, one for each team
/// of waves. Teams count side by side. An odd number of them spreads a team's counters over all banks.
class digit_counters {
public:
    /// At most a tile's size.
    explicit digit_counters(int values)
        : values_(values),
          teams_(values <= 1 << tuning::most_balloted_bits
                     ? lone_waves
                     : lesser((tile_memory::size / (values + widest_wave) - 1) | 1, tuning::most_counting_teams)),
          reciprocal_((1U << precision) / teams_ + 1)
    {
    }

    /// With few values most atomics would collide. Each wave then has its own counters, and ranks by ballots.
    SPROCKET_DEVICE bool is_balloted() const { return teams_ == lone_waves; }
    SPROCKET_HOST_DEVICE int values() const { return values_; }
    SPROCKET_DEVICE int teams() const { return teams_; }
    SPROCKET_DEVICE int quads() const { return ((values_ + wave_size) * teams_ + 3) / 4; }
    /// A division that is exact for the number of any counter.
    SPROCKET_DEVICE int per_team(uint32_t number) const { return static_cast<int>(number * reciprocal_ >> precision); }

private:
    static constexpr int lone_waves = bucket_tile::threads / narrowest_wave | 1;
    static constexpr int precision = 18;

    int values_;
    int teams_;
    uint32_t reciprocal_;
};

/// The order of a sorted tile, whose places and slots are both dealt to the waves in slices. All threads of the block
/// make each call. A wave with any entries works as if it had a full slice, which spares a test at every step.
class sorted_tile {
public:
    /// Sorts the entries of the waves' slices by their `digits`. visit(digit, its first slot) is called once for each
    /// value of the digit. A barrier must have freed `shared`.
    template <class Visit>
    SPROCKET_DEVICE sorted_tile(tile_memory& shared, tile_slice slice, const tile_words& digits,
                                const digit_counters& counters, Visit visit)
        : shared_(shared), slice_(slice), counters_(counters)
    {
        draw_ranks(digits);
        counts_to_slots();
        SPROCKET_KEEP_ROLLED
        for (int digit = thread_index(); digit < counters.values(); digit += bucket_tile::threads) {
            visit(digit, static_cast<int>(shared.words[digit * counters.teams()] / word_bytes));
        }
        if_working([&](int round) { order_[round] += word_at(order_[round] >> half_bits); });
        __syncthreads();
        // The limit never binds. It stops the compiler from keeping a register for each round from tile to tile.
        const int first_staged = lesser(staged_at(), slice_.count * tile_memory::size);
        if_working([&](int round) {
            word_at(order_[round] & low_half) =
                (order_[round] & ~low_half) + (first_staged + round * staged_step) * word_bytes;
        });
        __syncthreads();
        read_order();
    }

    /// Of the entry in this round's slot.
    SPROCKET_DEVICE int digit(int round) const { return counters_.per_team((order_[round] >> half_bits) / word_bytes); }

    /// From a word for each place of the slice to a word for each of its slots.
    SPROCKET_DEVICE void permute(tile_words& words) const { pass_through(words, low_half); }

    /// The same for a further array. Its mask has the same effect; were it equal, the compiler would keep the masked
    /// offsets, in registers that it then lacks.
    SPROCKET_DEVICE void permute_next(tile_words& words) const
    {
        __syncthreads();
        pass_through(words, low_half + 1 - word_bytes);
    }

private:
    // A word of `order_` holds two byte offsets into shared memory, so that using either takes one instruction. The
    // upper is of the entry's counter. The lower is of its rank, then of its slot, and in the end, for the entry in a
    // slot, of where that entry is staged.
    static constexpr int word_bytes = sizeof(uint32_t);
    static constexpr int half_bits = 16;
    static constexpr uint32_t low_half = UINT16_MAX;
    static_assert(tile_memory::size * word_bytes <= low_half);

    SPROCKET_DEVICE uint32_t& word_at(uint32_t byte_offset) const
    {
        return *reinterpret_cast<uint32_t*>(reinterpret_cast<char*>(shared_.words) + byte_offset);
    }

    SPROCKET_DEVICE int first_slot() const { return slice_.start + lane_index(); }

    /// Without a gap after each round, rows of 16 or 32 entries would have their like columns on the same banks.
    static constexpr int staged_step = wave_size + 1;

    /// Of the first round.
    SPROCKET_DEVICE int staged_at() const
    {
        return first_slot() + static_cast<int>(static_cast<uint32_t>(slice_.start) / wave_size);
    }

    template <class Visit>
    SPROCKET_DEVICE void if_working(Visit visit) const
    {
        if (slice_.count > 0) {
            for_each_round(visit);
        }
    }

    SPROCKET_DEVICE void pass_through(tile_words& words, uint32_t mask) const
    {
        if_working([&](int round) { (shared_.words + staged_at())[round * staged_step] = words[round]; });
        __syncthreads();
        if_working([&](int round) { words[round] = word_at(order_[round] & mask); });
    }

    /// Teams are odd in number, so the low bits of a counter's number tell a wave's few counters apart.
    SPROCKET_DEVICE uint32_t draw_by_ballots(uint32_t counter_offset) const
    {
        lane_mask same = ~lane_mask{0};
        SPROCKET_UNROLL
        for (int bit = 0; bit < tuning::most_balloted_bits; ++bit) {
            same &= ballot_same(counter_offset, bits_for(word_bytes) + bit);
        }
        const uint32_t drawn = word_at(counter_offset) + popcount(same & lanes_before()) * word_bytes;
        wave_sync();
        if (same >> lane_index() == 1) {
            word_at(counter_offset) = drawn + word_bytes;
        }
        wave_sync();
        return drawn;
    }

    SPROCKET_DEVICE void draw_ranks(const tile_words& digits)
    {
        constexpr int waves = bucket_tile::threads / wave_size;
        const int teams = counters_.teams();
        const int team = wave_index() * teams / waves;
        const int first_of_team = counters_.per_team(team * waves + teams - 1);
        const int own_turn = wave_uniform(slice_.count > 0 ? wave_index() - first_of_team : -1);
        for_each_round([&](int round) { order_[round] = digits[round]; });
        if (slice_.count < bucket_tile::items * wave_size) {
            for_each_round([&](int round) {
                order_[round] = slice_.has(round) ? order_[round] : counters_.values() + lane_index();
            });
        }
        for_each_round([&](int round) { order_[round] = order_[round] * (teams * word_bytes) + team * word_bytes; });

        // A counter starts with its own offset in its upper half, so no instruction waits for the result of an atomic.
        SPROCKET_KEEP_ROLLED
        for (int quad = thread_index(); quad < counters_.quads(); quad += bucket_tile::threads) {
            constexpr uint32_t step = word_bytes << half_bits;
            const uint32_t first = 4 * step * quad;
            shared_.quads[quad] = {{first, first + step, first + 2 * step, first + 3 * step}};
        }
        if (thread_index() == 0) {
            shared_.is_out_of_order = 0;
        }
        const int turns = counters_.per_team(waves + teams - 1);
        SPROCKET_KEEP_ROLLED
        for (int turn = 0; turn < turns; ++turn) {
            __syncthreads();
            if (counters_.is_balloted() && slice_.count == bucket_tile::items * wave_size) {
                for_each_round([&](int round) { order_[round] = draw_by_ballots(order_[round]); });
            } else if (turn == own_turn) {
                for_each_round([&](int round) {
                    order_[round] = atomicAdd(&word_at(order_[round]), uint32_t{word_bytes});
                    wave_sync();
                });
            }
        }
        __syncthreads();
    }

    SPROCKET_DEVICE void counts_to_slots() const
    {
        // An odd share keeps neighbouring threads on different banks.
        const int share = (counters_.quads() + bucket_tile::threads - 1) / bucket_tile::threads | 1;
        const int first = thread_index() * share;
        const int end = lesser(first + share, counters_.quads());
        uint32_t sum = 0;
        SPROCKET_KEEP_ROLLED
        for (int quad = first; quad < end; ++quad) {
            const tile_memory::quad counts = shared_.quads[quad];
            sum += counts.at[0] + counts.at[1] + counts.at[2] + counts.at[3];
        }
        sum = combine_earlier(shared_, static_cast<int>(sum & low_half));
        SPROCKET_KEEP_ROLLED
        for (int quad = first; quad < end; ++quad) {
            tile_memory::quad counts = shared_.quads[quad];
            SPROCKET_UNROLL
            for (uint32_t& counter : counts.at) {
                const uint32_t slot = sum & low_half;
                sum += counter;
                counter = slot;
            }
            shared_.quads[quad] = counts;
        }
        __syncthreads();
    }

    SPROCKET_DEVICE void read_order()
    {
        const uint32_t* const own = shared_.words + first_slot();
        bool descends = false;
        if_working([&](int round) {
            order_[round] = own[round * wave_size];
            descends |= own[round > 0 || first_slot() > 0 ? round * wave_size - 1 : 0] > order_[round];
        });
        if (descends) {
            shared_.is_out_of_order = 1;
        }
        __syncthreads();
        if (wave_uniform(shared_.is_out_of_order) != 0) {
            repair_order();
            if_working([&](int round) { order_[round] = own[round * wave_size]; });
            __syncthreads();
        }
    }

    /// Odd-even transposition sort: what is out of order lies in stretches no longer than a wave.
    SPROCKET_DEVICE void repair_order() const
    {
        SPROCKET_KEEP_ROLLED
        for (int step = 0; step < wave_size; ++step) {
            SPROCKET_KEEP_ROLLED
            for (int at = 2 * lane_index() + step % 2; at < slice_.count; at += 2 * wave_size) {
                if (const int right = slice_.start + at; right > 0 && shared_.words[right - 1] > shared_.words[right]) {
                    const uint32_t word = shared_.words[right];
                    shared_.words[right] = shared_.words[right - 1];
                    shared_.words[right - 1] = word;
                }
            }
            __syncthreads();
        }
    }

    tile_memory& shared_;
    tile_slice slice_;
    const digit_counters& counters_;
    tile_words order_;
};

/// store(round, from[positions[round]]), for values that are too wide to hold through a sort.
template <class Word, class Store>
SPROCKET_DEVICE void fetch_values(value_array from, const tile_words& positions, Store store)
{
    constexpr int batch = tuning::values_in_flight<Word>;
    static_assert(bucket_tile::items % batch == 0);
    SPROCKET_UNROLL
    for (int first = 0; first < bucket_tile::items; first += batch) {
        Word loaded[batch];
        SPROCKET_UNROLL
        for (int k = 0; k < batch; ++k) {
            loaded[k] = load_ahead(static_cast<const Word*>(from.data) + positions[first + k]);
        }
        SPROCKET_UNROLL
        for (int k = 0; k < batch; ++k) {
            store(first + k, loaded[k]);
        }
    }
}

} // namespace sprocket::detail
