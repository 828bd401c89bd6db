// What the kernels of row_select share: a row, its scores and its cut.
#pragma once

#include "backends/gpu/select/row_select.hpp"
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

constexpr int mask_word_bits = 32;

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

template <class Visitor>
void with_score(const select_job& job, Visitor&& visit)
{
    const value_type type = job.values.values.type;
    if (job.scales.rows == nullptr && job.scales.columns == nullptr) {
        with_word(type, [&](auto word) { visit(own_magnitude<decltype(word)>{}); });
    } else if (bytes_of(type) == 2) {
        visit(scaled_magnitude<uint16_t>{});
    } else {
        visit(scaled_magnitude<uint32_t>{});
    }
}

} // namespace sprocket::detail
