#include "backends/gpu/select/row_select.hpp"

#include "backends/gpu/primitives/for_each.hpp"
#include "model/dispatch.hpp"
#include "model/numbers.hpp"

namespace sprocket::detail {

/// A row keeps the entries whose key, and then whose distance from the row's end, is at least the cut's.
struct row_cut {
    uint64_t key;
    uint64_t place;
    int64_t wanted; ///< of the entries that agree with the digits found so far; 0 once the cut is final
};

struct row_piece {
    int64_t listed; ///< the row's position in the chip's list
    int64_t first;
};

namespace {

using team_tile = tuning::select_by_team;
using block_tile = tuning::select_by_block;
constexpr int digit_bits = 8;
constexpr int bins = 1 << digit_bits;
constexpr int word_bits = 32;
static_assert(block_tile::threads == bins && team_tile::items < word_bits);

SPROCKET_HOST_DEVICE constexpr int64_t longest_for_team(int team_bits)
{
    return int64_t{team_tile::items} << team_bits;
}

struct select_job {
    row_offsets a;
    element_sequence values;
    score_scales scales;
    rank_keys keys;
    int key_bits;
    quota kept;
    row_lists lists;
    mask_view mask;

    SPROCKET_DEVICE void drop(int64_t word, uint32_t bits) const
    {
        if (bits != 0) {
            atomicAnd(mask.words<uint32_t>() + word, ~bits);
        }
    }
};

struct one_row : interval {
    int64_t number;

    SPROCKET_DEVICE one_row(const select_job& job, int64_t row) : interval(job.a.entries_of(row)), number(row) {}

    /// Before any digit is known. One that keeps nothing is final at once.
    SPROCKET_DEVICE row_cut first_cut(const select_job& job) const
    {
        const int64_t wanted = job.kept.of(last - first);
        return {wanted == 0 ? UINT64_MAX : 0, wanted == 0 ? static_cast<uint64_t>(last - first) : 0, wanted};
    }
};

// The two kinds of score, for the value at a position of a row. Outside the row they give any.

template <class Word>
struct own_magnitude {
    using word = Word;
    using key = key_of<Word>;
    static constexpr bool keeps_zero = true;

    SPROCKET_DEVICE static Word score(const select_job& /*job*/, const one_row& /*row*/, int64_t /*position*/,
                                      Word value)
    {
        return value;
    }
};

template <class Word>
struct scaled_magnitude {
    using word = Word;
    using key = uint32_t;
    static constexpr bool keeps_zero = false; ///< a scale may be infinite

    SPROCKET_DEVICE static uint32_t score(const select_job& job, const one_row& row, int64_t position, Word value)
    {
        const int64_t column = position >= row.first && position < row.last ? position - row.first : 0;
        return bit_cast<uint32_t>(job.scales.apply(real_value(value, job.values.values.type), row.number, column));
    }
};

/// Also empties the lists, which spares a launch.
void mark_all(context& ctx, mask_view mask, extent entries, int64_t* list_counts)
{
    static_assert(row_lists::kinds <= mask_view::group_bits / word_bits);
    for_each(ctx, mask.padded_bits() / word_bits, [=] __device__(int64_t word) {
        const int ones = count_before(entries.get(), word * word_bits, word_bits);
        mask.words<uint32_t>()[word] = static_cast<uint32_t>((uint64_t{1} << ones) - 1);
        if (word < row_lists::kinds) {
            list_counts[word] = list_counts[row_lists::kinds] = 0;
        }
    });
}

/// Lists the rows that have something to drop.
__global__ void SPROCKET_LAUNCH_BOUNDS(block_tile::threads, 0) list_rows_kernel(select_job job)
{
    struct storage {
        int32_t counts[row_lists::kinds];
        int64_t firsts[row_lists::kinds];
    };
    auto& shared = block_shared<storage>();
    const row_lists& lists = job.lists;
    if (thread_index() < row_lists::kinds) {
        shared.counts[thread_index()] = 0;
    }
    await_previous_kernel();
    const int64_t row = block_index() * block_tile::threads + thread_index();
    const interval entries = row < job.a.rows ? job.a.entries_of(row) : interval{};
    const int64_t length = entries.last - entries.first;
    int kind = length > lists.longest_for_block ? 1 : 0;
    SPROCKET_UNROLL
    for (int team_bits = 0; team_bits < row_lists::teams; ++team_bits) {
        kind += length > longest_for_team(team_bits) ? 1 : 0;
    }
    __syncthreads();
    const int slot = length > job.kept.of(length) ? atomic_add(&shared.counts[kind], 1) : -1;
    __syncthreads();
    if (thread_index() < row_lists::kinds && shared.counts[thread_index()] != 0) {
        shared.firsts[thread_index()] =
            atomic_add(&lists.counts[thread_index()], int64_t{shared.counts[thread_index()]});
    }
    __syncthreads();
    if (slot < 0) {
        return;
    }

    const int64_t listed = shared.firsts[kind] + slot;
    SPROCKET_UNROLL
    for (int each = 0; each < row_lists::kinds; ++each) {
        if (each == kind) {
            lists.rows[each][listed] = row;
        }
    }
    if (kind == row_lists::for_chip) {
        lists.cuts[listed] = one_row(job, row).first_cut(job);
        int64_t piece = atomic_add(&lists.counts[row_lists::kinds], divide_up(length, tuning::select_piece));
        for (int64_t first = entries.first; first < entries.last; first += tuning::select_piece) {
            lists.pieces[piece++] = {listed, first};
        }
    }
}

template <class T, class Combine>
SPROCKET_DEVICE T team_reduce(T value, int team_bits, Combine combine)
{
    SPROCKET_UNROLL
    for (int bit = 0; bit < tuning::largest_team_bits; ++bit) {
        if (bit < team_bits) {
            value = combine(value, shuffle(value, lane_index() ^ (1 << bit)));
        }
    }
    return value;
}

/// Which of its `held` keys a lane drops, so that its team keeps `wanted`. The keys after those are zero.
template <class Key>
SPROCKET_DEVICE uint32_t dropped_in_team(const Key (&keys)[team_tile::items], int held, int wanted, int team_bits)
{
    const auto bits_where = [&](auto holds) {
        uint32_t bits = 0;
        SPROCKET_UNROLL
        for (int k = 0; k < team_tile::items; ++k) {
            bits |= holds(keys[k]) ? 1U << k : 0;
        }
        return bits & ((1U << held) - 1);
    };
    Key low = ~Key{0};
    Key high = 0;
    SPROCKET_UNROLL
    for (int k = 0; k < team_tile::items; ++k) {
        low = k < held ? lesser(low, keys[k]) : low;
        high = greater(high, keys[k]);
    }
    low = team_reduce(low, team_bits, [](Key a, Key b) { return lesser(a, b); });
    high = team_reduce(high, team_bits, [](Key a, Key b) { return greater(a, b); });

    // At least `wanted` keys reach `low`, and fewer exceed `high`. A probe that exactly as many reach ends the search.
    bool tied = low <= high;
    while (ballot(low < high) != 0) {
        const Key probe = high - (high - low) / 2;
        int reach = 0;
        SPROCKET_UNROLL
        for (const Key key : keys) {
            reach += key >= probe ? 1 : 0;
        }
        reach = team_reduce(reach, team_bits, plus{});
        if (low < high) {
            tied = reach != wanted;
            low = reach >= wanted ? probe : low;
            high = reach > wanted ? high : reach == wanted ? probe : probe - 1;
        }
        wave_sync(); // the one way back: see the rule for loops in platform/kernel.hpp
    }

    const uint32_t below = bits_where([&](Key key) { return key < low; });
    if (ballot(tied) == 0) {
        return below;
    }
    uint32_t ties = bits_where([&](Key key) { return key == low; });
    const int above = team_reduce(held - popcount(below | ties), team_bits, plus{});
    const int ties_before = wave_inclusive_scan(popcount(ties)) - popcount(ties);
    const int team_start = shuffle(ties_before, lane_index() >> team_bits << team_bits);
    for (int room = wanted - above - (ties_before - team_start); room > 0 && ties != 0; --room) {
        ties &= ties - 1;
    }
    return below | ties;
}

/// Each lane of a team takes a run of its row. The list's first tile falls to block `first_block`. Returns the block
/// after that of its last.
template <class Score>
SPROCKET_DEVICE uint32_t select_in_teams(const select_job& job, const int64_t* rows, int team_bits,
                                         uint32_t first_block)
{
    static_assert(1 << tuning::largest_team_bits <= wave_size);
    const int64_t lanes = job.lists.counts[team_bits] << team_bits;
    const int64_t own_tile = (blockIdx.x + gridDim.x - first_block) % gridDim.x;
    for (int64_t start = own_tile * team_tile::threads; start < lanes; start += block_count() * team_tile::threads) {
        const int64_t lane = start + thread_index();
        const one_row row(job, lane < lanes ? rows[lane >> team_bits] : 0);
        const interval entries{row.first, lane < lanes ? row.last : row.first};
        const int share = (static_cast<int>(entries.last - entries.first) + (1 << team_bits) - 1) >> team_bits;
        const int64_t first = entries.first + (thread_index() & ((1 << team_bits) - 1)) * share;
        const int held = count_before(entries.last, first, share);

        typename Score::word values[team_tile::items];
        job.values.load_run(first, held, values);
        typename Score::key keys[team_tile::items];
        SPROCKET_UNROLL
        for (int k = 0; k < team_tile::items; ++k) {
            keys[k] = Score::keeps_zero || k < held ? job.keys(Score::score(job, row, first + k, values[k])) : 0;
        }
        const auto wanted = static_cast<int>(job.kept.of(entries.last - entries.first));
        const uint64_t dropped = uint64_t{dropped_in_team(keys, held, wanted, team_bits)} << first % word_bits;
        job.drop(first / word_bits, static_cast<uint32_t>(dropped));
        job.drop(first / word_bits + 1, static_cast<uint32_t>(dropped >> word_bits));
    }
    return (first_block + static_cast<uint32_t>(divide_up(lanes, team_tile::threads))) % gridDim.x;
}

template <class Score>
__global__ void SPROCKET_LAUNCH_BOUNDS(team_tile::threads, 0) team_select_kernel(select_job job)
{
    await_previous_kernel();
    uint32_t first_block = 0;
    SPROCKET_KEEP_ROLLED
    for (int team_bits = 0; team_bits < row_lists::teams; ++team_bits) {
        const int64_t* rows = nullptr;
        SPROCKET_UNROLL
        for (int each = 0; each < row_lists::teams; ++each) {
            rows = each == team_bits ? job.lists.rows[each] : rows;
        }
        first_block = select_in_teams<Score>(job, rows, team_bits, first_block);
    }
}

/// The digits of the key from the top, and then those of the place.
struct cut_digit {
    int shift;
    int bits; ///< not positive after the last digit
    bool of_place;

    SPROCKET_HOST_DEVICE static cut_digit at(int step, int key_bits, int place_bits)
    {
        const auto key_steps = static_cast<int>(divide_up(key_bits, digit_bits));
        const int left = step < key_steps ? key_bits - step * digit_bits : place_bits - (step - key_steps) * digit_bits;
        return {left - lesser<int>(left, +digit_bits), lesser<int>(left, +digit_bits), step >= key_steps};
    }
};

/// visit(slice, round, key, inside) by whole waves, for `part` of a row. Each round is whole words of the mask.
template <class Score, class Visit>
SPROCKET_DEVICE void for_each_key(const select_job& job, const one_row& row, interval part, Visit visit)
{
    for (int64_t first = part.first - part.first % word_bits; first < part.last; first += block_tile::size) {
        const wave_slice<block_tile::items> slice(first, part.last);
        typename Score::word values[block_tile::items];
        job.values.load(slice, values);
        decltype(Score::score(job, row, 0, values[0])) scores[block_tile::items];
        SPROCKET_UNROLL
        for (int round = 0; round < block_tile::items; ++round) {
            scores[round] = Score::score(job, row, slice.position(round), values[round]);
        }
        const int skipped = count_before(part.first, slice.first, word_bits);
        SPROCKET_UNROLL
        for (int round = 0; round < block_tile::items; ++round) {
            if (slice.any_has(round)) {
                visit(slice.position(round), job.keys(scores[round]),
                      slice.has(round) && (round > 0 || lane_index() >= skipped));
            }
        }
    }
}

/// By the whole block. Thread t returns how many candidates have the digit that is t-th from the top.
template <class Score>
SPROCKET_DEVICE uint32_t count_digits(const select_job& job, const one_row& row, interval part, row_cut cut,
                                      cut_digit by)
{
    using Key = typename Score::key;
    struct storage {
        uint32_t counts[bins];
    };
    auto& shared = block_shared<storage>();
    const int own_bin = bins - 1 - thread_index();
    shared.counts[own_bin] = 0;
    __syncthreads();
    const auto count_if = [&](bool candidate, auto digit) {
        if (candidate && digit < 1U << by.bits) {
            atomicAdd(&shared.counts[digit], 1U);
        }
    };
    if (by.of_place) {
        for_each_key<Score>(job, row, part, [&](int64_t position, Key key, bool inside) {
            count_if(inside && key == cut.key,
                     (static_cast<uint64_t>(row.last - 1 - position) - cut.place) >> by.shift);
        });
    } else {
        for_each_key<Score>(job, row, part, [&](int64_t /*position*/, Key key, bool inside) {
            count_if(inside, (key - static_cast<Key>(cut.key)) >> by.shift);
        });
    }
    __syncthreads();
    return shared.counts[own_bin];
}

/// Adds to the cut the digit whose bin holds the last wanted entry. By the whole block; one thread writes.
template <class Count>
SPROCKET_DEVICE void choose_digit(row_cut cut, cut_digit by, Count in_bin, row_cut& next)
{
    const int64_t wanted = cut.wanted - block_exclusive_sum<bins>(in_bin).before;
    if (wanted > 0 && wanted <= in_bin) {
        const uint64_t digit = static_cast<uint64_t>(bins - 1 - thread_index()) << by.shift;
        next = {cut.key | (by.of_place ? 0 : digit), cut.place | (by.of_place ? digit : 0),
                wanted == in_bin ? 0 : wanted};
    }
}

template <class Score>
SPROCKET_DEVICE void drop_below(const select_job& job, const one_row& row, interval part, row_cut cut)
{
    using Key = typename Score::key;
    const auto least = static_cast<Key>(cut.key);
    const int64_t ties_end = row.last - static_cast<int64_t>(cut.place);
    for_each_key<Score>(job, row, part, [&](int64_t position, Key key, bool inside) {
        const lane_mask dropped = ballot(inside && (key < least || (key == least && position >= ties_end)));
        if (lane_index() % word_bits == 0) {
            job.drop(position >> bits_for(word_bits), static_cast<uint32_t>(dropped >> lane_index()));
        }
    });
}

template <class Score>
__global__ void SPROCKET_LAUNCH_BOUNDS(block_tile::threads, block_tile::resident) block_select_kernel(select_job job)
{
    struct storage {
        row_cut cut;
    };
    auto& shared = block_shared<storage>();
    await_previous_kernel();
    for (int64_t listed = block_index(); listed < job.lists.counts[row_lists::for_block]; listed += block_count()) {
        const one_row row(job, job.lists.rows[row_lists::for_block][listed]);
        const int place_bits = highest_bit(static_cast<uint64_t>(row.last - row.first)) + 1;
        row_cut cut = row.first_cut(job);
        for (int step = 0; cut.wanted != 0; ++step) {
            const cut_digit by = cut_digit::at(step, job.key_bits, place_bits);
            choose_digit(cut, by, count_digits<Score>(job, row, row, cut, by), shared.cut);
            __syncthreads();
            cut = shared.cut;
        }
        drop_below<Score>(job, row, row, cut);
    }
}

/// Counts a digit of each piece or, after the last digit, drops its entries.
template <class Score>
__global__ void SPROCKET_LAUNCH_BOUNDS(block_tile::threads, block_tile::resident)
    piece_select_kernel(select_job job, cut_digit by)
{
    const row_lists& lists = job.lists;
    for (int64_t i = block_index(); i < lists.counts[row_lists::kinds]; i += block_count()) {
        const row_piece piece = lists.pieces[i];
        const one_row row(job, lists.rows[row_lists::for_chip][piece.listed]);
        const interval part{piece.first, lesser(piece.first + tuning::select_piece, row.last)};
        const row_cut cut = lists.cuts[piece.listed];
        if (by.bits <= 0) {
            drop_below<Score>(job, row, part, cut);
        } else if (cut.wanted != 0) {
            if (const int64_t in_bin = count_digits<Score>(job, row, part, cut, by); in_bin != 0) {
                atomic_add(&lists.histograms[piece.listed * bins + thread_index()], in_bin);
            }
        }
    }
}

/// A block for each row of the chip's list. Clears the histogram for the next digit.
__global__ void SPROCKET_LAUNCH_BOUNDS(bins, 0) choose_digits_kernel(row_lists lists, cut_digit by)
{
    if (block_index() < lists.counts[row_lists::for_chip]) {
        int64_t& bin = lists.histograms[block_index() * bins + thread_index()];
        const int64_t in_bin = bin;
        bin = 0;
        choose_digit(lists.cuts[block_index()], by, in_bin, lists.cuts[block_index()]);
    }
}

} // namespace

row_select::row_select(workspace& memory, int64_t rows, int64_t usual_longest, int64_t entries, quota kept)
    : kept_(kept)
{
    // The chip's list costs a dozen launches even when it is empty, so it is left out if only duplicates could fill it.
    lists_.longest_for_block = usual_longest > tuning::longest_row_for_block || entries > INT32_MAX
                                   ? tuning::longest_row_for_block
                                   : INT32_MAX;
    lists_.counts = memory.take<int64_t>(row_lists::kinds + 1);
    for (int kind = 0; kind < row_lists::kinds; ++kind) {
        const int64_t shorter = kind == row_lists::for_chip ? lists_.longest_for_block
                                : kind > 0                  ? longest_for_team(kind - 1)
                                : kept.is_share()           ? 0
                                                            : 1;
        capacities_[kind] = lesser(rows, entries / (shorter + 1));
        lists_.rows[kind] = memory.take<int64_t>(capacities_[kind]);
    }
    const int64_t huge_rows = capacities_[row_lists::for_chip];
    most_pieces_ = huge_rows == 0 ? 0 : entries / tuning::select_piece + huge_rows;
    lists_.cuts = memory.take<row_cut>(huge_rows);
    lists_.histograms = memory.take<int64_t>(huge_rows * bins);
    lists_.pieces = memory.take<row_piece>(most_pieces_);
}

void row_select::operator()(context& ctx, row_offsets a, const element_sequence& values, score_scales scales,
                            const mask_view& mask) const
{
    const bool is_scaled = scales.rows != nullptr || scales.columns != nullptr;
    const value_type type = is_scaled ? SPROCKET_FLOAT32 : values.values.type;
    const select_job job{a, values, scales, rank_keys(type), key_bits(type), kept_, lists_, mask};
    const int64_t huge_rows = capacities_[row_lists::for_chip];
    mark_all(ctx, mask, values.count, lists_.counts);
    ctx.clear(lists_.histograms, huge_rows * bins * sizeof(int64_t));
    launch(ctx, list_rows_kernel, grid{divide_up(a.rows, block_tile::threads), block_tile::threads}.early(), job);

    int64_t lanes = 0;
    for (int team_bits = 0; team_bits < row_lists::teams; ++team_bits) {
        lanes = greater(lanes, longest_for_team(team_bits) > kept_.count ? capacities_[team_bits] << team_bits : 0);
    }
    const auto select_by = [&](auto score) {
        using Score = decltype(score);
        launch(ctx, team_select_kernel<Score>,
               resident_grid(ctx, divide_up(lanes, team_tile::threads), team_tile::threads).early(), job);
        launch(ctx, block_select_kernel<Score>, resident_grid(ctx, capacities_[row_lists::for_block], bins).early(),
               job);
        for (int step = 0; huge_rows != 0; ++step) {
            const cut_digit by = cut_digit::at(step, job.key_bits, bits_for(values.count.bound));
            launch(ctx, piece_select_kernel<Score>, resident_grid(ctx, most_pieces_, bins), job, by);
            if (by.bits <= 0) {
                break;
            }
            launch(ctx, choose_digits_kernel, {huge_rows, bins}, lists_, by);
        }
    };
    if (!is_scaled) {
        with_word(type, [&](auto word) { select_by(own_magnitude<decltype(word)>{}); });
    } else if (bytes_of(values.values.type) == 2) {
        select_by(scaled_magnitude<uint16_t>{});
    } else {
        select_by(scaled_magnitude<uint32_t>{});
    }
}

} // namespace sprocket::detail
