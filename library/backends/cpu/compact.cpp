// Ranking a mask, and moving what it keeps.
#include "backends/cpu/mask.hpp"
#include "backends/cpu/steps.hpp"
#include "model/dispatch.hpp"

namespace sprocket::detail::cpu {

namespace {

template <class Word>
void move_entries(team crew, bit_mask mask, const coo_view& a, const coo_view& c)
{
    mask.for_each_set(crew, a.entries.get(), c.entries.bound, [=](int64_t from, int64_t to) {
        if (c.row_indices) {
            c.row_indices.set(to, a.row_indices.get(from));
        }
        c.column_indices.set(to, a.column_indices.get(from));
        c.values.set(to, a.values.get<Word>(from));
    });
}

template <class Word>
void move_elements(team crew, bit_mask mask, const dense_view& a, const coo_view& c)
{
    mask.for_each_set(crew, a.elements(), c.entries.bound, [=, row = int64_t{0}](int64_t from, int64_t to) mutable {
        if (from - row * a.columns >= a.columns) {
            row = from / a.columns;
        }
        const int64_t column = from - row * a.columns;
        if (c.row_indices) {
            c.row_indices.set(to, row);
        }
        c.column_indices.set(to, column);
        c.values.set(to, a.values.get<Word>(a.position(row, column)));
    });
}

/// Without a branch, which the processor could not predict.
template <class Word>
Word kept_or_zero(Word value, bool is_kept)
{
    if constexpr (sizeof(Word) == 16) {
        return {kept_or_zero(value.low, is_kept), kept_or_zero(value.high, is_kept)};
    } else {
        return value & static_cast<Word>(Word{0} - Word{is_kept});
    }
}

} // namespace

void bit_mask::clear(team crew, int64_t bits) const
{
    crew.for_each(bits / group_bits + 1, [groups = groups_](int64_t i) { groups[i] = {}; }, group_words);
}

int64_t bit_mask::rank_all(team crew, int64_t bits) const
{
    const int64_t count = bits / group_bits + 1;
    const auto rank_group = [groups = groups_](int64_t i) {
        group& own = groups[i];
        for (int word = 0; word < group_words; ++word) {
            own.words_before |= static_cast<uint64_t>(own.before) << word * rank_bits;
            own.before += __builtin_popcountll(own.words[word]);
        }
    };
    crew.for_each(count, rank_group, group_words);
    int64_t total = 0;
    for (int64_t i = 0; i < count; ++i) {
        total += std::exchange(groups_[i].before, total);
    }
    return total;
}

void compact(team crew, const step& work)
{
    const bit_mask mask = bit_mask::in(work.scratch);
    const matrix_view& a = work.in;
    const matrix_view& c = work.out;
    if (c.offsets) {
        const int64_t most = lesser(c.entries, c.offsets.limit());
        crew.for_each(a.rows + 1, [=, rows = row_starts::of(a), offsets = c.offsets](int64_t row) {
            offsets.set(row, lesser(mask.rank(greater<int64_t>(rows[row], 0)), most));
        });
    }
    if (c.column_indices) {
        with_word_or_none(c.type, [&](auto word) {
            using Word = decltype(word);
            a.is_dense() ? move_elements<Word>(crew, mask, dense_of(a), coo_of(c))
                         : move_entries<Word>(crew, mask, coo_of(a), coo_of(c));
        });
    }
}

void keep_marked(team crew, const step& work)
{
    const bit_mask mask = bit_mask::in(work.scratch);
    const dense_view a = dense_of(work.in);
    const dense_view c = dense_of(work.out);
    with_word(c.values.type, [&](auto zero) {
        using Word = decltype(zero);
        Word one = zero;
        if constexpr (sizeof(Word) == 16) {
            one.low = bits_of_one(c.values.type);
        } else {
            one = static_cast<Word>(bits_of_one(c.values.type));
        }
        std::array<Word, 64> ones;
        ones.fill(one);
        for_each_piece(crew, row_starts::of(work.out), [=](int64_t row, range piece) {
            mask.for_each_word(piece, [&](int64_t first, int count, const uint8_t* is_kept) {
                const int64_t column = first - row * c.columns;
                const Word* const from = a.values.data != nullptr
                                             ? static_cast<const Word*>(a.values.data) + row * a.row_stride + column
                                             : ones.data();
                Word* const to = static_cast<Word*>(c.values.data) + row * c.row_stride + column;
                for (int k = 0; k < count; ++k) {
                    to[k] = kept_or_zero(from[k], is_kept[k] != 0);
                }
            });
        });
    });
}

void list_marked(team crew, const step& work)
{
    const bit_mask mask = bit_mask::in(work.scratch);
    const index_array starts = work.out.offsets;
    const int64_t entries = count_of(work.in);
    const int64_t marked = mask.rank(entries);
    mask.for_each_set(crew, entries, marked, [=](int64_t position, int64_t row) { starts.set(row, position); });
    fill_sequence(crew, starts.from(marked), work.out.rows + 1 - marked, entries, 0);
}

} // namespace sprocket::detail::cpu
