// What comes before and after a selection: making scores, and judging entries by their place.
#pragma once

#include "backends/pointwise/cells.hpp"
#include "model/scores.hpp"

namespace sprocket::detail::pointwise {

SPROCKET_DEVICE double score_at(value_array values, int64_t at, sprocket_score by)
{
    const word128 value = load_value(values, at);
    return is_by_value(by) ? as_real(value.low, values.type) : as_magnitude(value, values.type);
}

struct scale_score {
    cells places;
    value_array from;
    value_array to;
    score_scales scales;
    sprocket_score by;
    bool drops_a_sign;

    explicit scale_score(const step& work)
        : places(work.in), from(values_of(work.in)), to(values_of(work.out)), scales{work.row_scale, work.column_scale},
          by(work.by), drops_a_sign(work.keep.keeps == criterion::share)
    {
    }

    SPROCKET_DEVICE void operator()(int64_t i) const
    {
        const auto [at, row, column] = places[i];
        double score = score_at(from, at, by);
        if (drops_a_sign && (favours_smallest(by) ? score > 0 : score < 0)) {
            score = bit_cast<double>(INT64_MAX);
        }
        if (to.type == SPROCKET_FLOAT32) {
            to.set(at, scales.apply(static_cast<float>(score), row, column));
        } else {
            to.set(at, scales.apply(score, row, column));
        }
    }
};

template <class Word>
struct order_score {
    value_array from;
    value_array to;
    score_order order;

    explicit order_score(const step& work)
        : from(values_of(work.in)), to(values_of(work.out)), order(from.type, work.by)
    {
    }

    SPROCKET_DEVICE void operator()(int64_t i) const { to.set(i, order(from.get<Word>(i))); }
};

/// The column of a row's diagonal.
SPROCKET_DEVICE int64_t diagonal_of(int64_t row, int64_t batch_height)
{
    return batch_height != 0 ? row % batch_height : row;
}

struct judge_entry {
    cells places;
    const uint8_t* mask;
    uint8_t* verdicts;
    narrowing sees;
    finder winners;
    block_shape block;
    bool winners_flipped;

    explicit judge_entry(const step& work)
        : places(work.in), mask(static_cast<const uint8_t*>(work.in.values)),
          verdicts(static_cast<uint8_t*>(work.out.values)), sees(work.sees), winners(work.other), block(work.block),
          winners_flipped(work.other_flipped)
    {
    }

    SPROCKET_DEVICE static bool shows(sprocket_side side, bool is_inside)
    {
        return side == SPROCKET_BOTH_SIDES || is_inside == (side == SPROCKET_INSIDE);
    }

    SPROCKET_DEVICE void operator()(int64_t i) const
    {
        const auto [at, row, column] = places[i];
        const int64_t diagonal = column - diagonal_of(row, sees.height);
        bool stays = shows(sees.mask, mask != nullptr && mask[at] != 0) &&
                     shows(sees.band, diagonal >= sees.lowest_diagonal && diagonal <= sees.highest_diagonal);
        if (diagonal == 0 && sees.diagonal != SPROCKET_DIAGONAL_AS_OTHERS) {
            stays = sees.diagonal != SPROCKET_DIAGONAL_DROP;
        } else if (stays && winners) {
            const int64_t down = row / block.rows;
            const int64_t across = column / block.columns;
            stays = winners(winners_flipped ? across : down, winners_flipped ? down : across) >= 0;
        }
        verdicts[at] = stays ? 1 : 0;
    }
};

struct fold_entry {
    coo_view a;
    index_array columns;
    int64_t batch_height;

    SPROCKET_DEVICE void operator()(int64_t i) const
    {
        const bool stays = a.values.get<uint8_t>(i) != 0;
        columns.set(i, stays ? a.column_indices.get(i) : diagonal_of(a.row_indices.get(i), batch_height));
    }
};

struct coarsen_entry {
    coo_view a;
    coo_view c;
    block_shape block;

    SPROCKET_DEVICE void operator()(int64_t i) const
    {
        const double magnitude = as_magnitude(load_value(a.values, i), a.values.type);
        c.row_indices.set(i, a.row_indices.get(i) / block.rows);
        c.column_indices.set(i, a.column_indices.get(i) / block.columns);
        c.values.set(i, magnitude * magnitude);
    }
};

/// The sums are row-major, without gaps.
struct sum_block {
    dense_view a;
    double* sums;
    int64_t blocks_across;
    block_shape block;
    task terms;

    SPROCKET_DEVICE void operator()(int64_t i) const
    {
        const int64_t top = i / blocks_across * block.rows;
        const int64_t left = i % blocks_across * block.columns;
        double sum = 0;
        for (int64_t row = top; row < lesser(top + block.rows, a.rows); ++row) {
            for (int64_t column = left; column < lesser(left + block.columns, a.columns); ++column) {
                const double magnitude = as_magnitude(load_value(a.values, a.position(row, column)), a.values.type);
                const double term = terms == task::count_nonzeros && magnitude != 0 ? 1 : magnitude;
                sum = ::fma(term, terms == task::sum_squares ? term : 1, sum);
            }
        }
        sums[i] = sum;
    }
};

struct take_root {
    const double* squares;
    double* roots;

    SPROCKET_DEVICE void operator()(int64_t i) const { roots[i] = ::sqrt(squares[i]); }
};

struct join_row {
    index_array from;
    index_array to;
    int64_t rows_in_each;

    SPROCKET_DEVICE void operator()(int64_t row) const { to.set(row, from.get(row * rows_in_each)); }
};

/// Turns a double into a word that is the less, the less it is favoured, and back.
SPROCKET_DEVICE uint64_t reordered(uint64_t bits, bool is_negative, sprocket_score by)
{
    return bits ^ (is_negative ? UINT64_MAX : uint64_t{1} << 63) ^ (favours_smallest(by) ? UINT64_MAX : 0);
}

template <class Machine>
struct lower_cut {
    coo_view kept;
    uint64_t* cuts;
    scope within;
    int64_t rows_in_each;
    sprocket_score by;

    SPROCKET_DEVICE void operator()(int64_t i) const
    {
        const double score = score_at(kept.values, i, by);
        const int64_t own =
            within == scope::column ? kept.column_indices.get(i) : kept.row_indices.get(i) / rows_in_each;
        if (::fabs(score) >= 0) {
            Machine::lower(cuts + own, reordered(score == 0 ? 0 : bit_cast<uint64_t>(score), score < 0, by));
        }
    }
};

struct finish_cut {
    uint64_t* cuts;
    sprocket_score by;

    SPROCKET_DEVICE void operator()(int64_t i) const
    {
        if (const uint64_t key = cuts[i]; key != UINT64_MAX) {
            cuts[i] = reordered(key, (key >> 63 != 0) == favours_smallest(by), by);
        }
    }
};

template <class Machine>
void note_cuts(const Machine& machine, const step& work)
{
    auto* const cuts = static_cast<uint64_t*>(work.out.values);
    fill_with_greatest(machine, cuts, work.out.rows);
    machine.for_each(extent_of(work.in),
                     lower_cut<Machine>{coo_of(work.in), cuts, work.keep.within,
                                        greater<int64_t>(work.in.rows / work.out.rows, 1), work.by});
    machine.for_each(work.out.rows, finish_cut{cuts, work.by});
}

} // namespace sprocket::detail::pointwise
