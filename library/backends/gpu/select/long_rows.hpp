// The rows of row_select that are too long for registers. Each read of such a row finds one more digit of its cut.
#pragma once

#include "backends/gpu/select/row_job.hpp"

namespace sprocket::detail {

using block_tile = tuning::select_by_block;
constexpr int cut_digit_bits = 8;
constexpr int cut_bins = 1 << cut_digit_bits;
static_assert(block_tile::threads == cut_bins);

/// The digits of the key from the top, and then those of the place.
struct cut_digit {
    int shift;
    int bits; ///< not positive after the last digit
    bool of_place;

    SPROCKET_HOST_DEVICE static cut_digit at(int step, int key_bits, int place_bits)
    {
        const auto key_steps = static_cast<int>(divide_up(key_bits, cut_digit_bits));
        const int left =
            step < key_steps ? key_bits - step * cut_digit_bits : place_bits - (step - key_steps) * cut_digit_bits;
        return {left - lesser<int>(left, +cut_digit_bits), lesser<int>(left, +cut_digit_bits), step >= key_steps};
    }
};

/// visit(slice, round, key, inside) by whole waves, for `part` of a row. Each round is whole words of the mask.
template <class Score, class Visit>
SPROCKET_DEVICE void for_each_key(const select_job& job, const one_row& row, interval part, Visit visit)
{
    for (int64_t first = part.first - part.first % mask_word_bits; first < part.last; first += block_tile::size) {
        const wave_slice<block_tile::items> slice(first, part.last);
        typename Score::word values[block_tile::items];
        job.values.load(slice, values);
        decltype(Score::score(job, row, 0, values[0])) scores[block_tile::items];
        SPROCKET_UNROLL
        for (int round = 0; round < block_tile::items; ++round) {
            scores[round] = Score::score(job, row, slice.position(round), values[round]);
        }
        const int skipped = count_before(part.first, slice.first, mask_word_bits);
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
        uint32_t counts[cut_bins];
    };
    auto& shared = block_shared<storage>();
    const int own_bin = cut_bins - 1 - thread_index();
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
    const int64_t wanted = cut.wanted - block_exclusive_sum<cut_bins>(in_bin).before;
    if (wanted > 0 && wanted <= in_bin) {
        const uint64_t digit = static_cast<uint64_t>(cut_bins - 1 - thread_index()) << by.shift;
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
        if (lane_index() % mask_word_bits == 0) {
            job.drop(position >> bits_for(mask_word_bits), static_cast<uint32_t>(dropped >> lane_index()));
        }
    });
}

/// By the whole grid, with a block for each row.
template <class Score>
SPROCKET_DEVICE void select_long_rows(const select_job& job)
{
    struct storage {
        row_cut cut;
    };
    auto& shared = block_shared<storage>();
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

/// For the rows of the chip's list, which has room for `most_rows` in `most_pieces`.
void select_huge_rows(context& ctx, const select_job& job, int64_t most_rows, int64_t most_pieces);

} // namespace sprocket::detail
