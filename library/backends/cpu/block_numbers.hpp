// Two ways to number the blocks of a block row from left to right. A merge of its rows would do the same, but there the
// processor must guess which row comes next, and on most matrices it cannot.
#pragma once

#include "backends/cpu/radix_sort.hpp"

#include <algorithm>

namespace sprocket::detail::cpu {

/// The sorted rows that make up a block row. An entry's key is its block column, counted from the leftmost.
struct block_row_keys {
    index_array indices;
    range rows;
    range entries;
    int64_t left; ///< the block column of key 0
    int64_t span; ///< of the keys
    int64_t width;
    uint64_t reciprocal;

    block_row_keys(const csr_view& a, block_shape shape, int64_t block_row)
        : indices(a.indices), rows{block_row * shape.rows, lesser((block_row + 1) * shape.rows, a.rows)},
          entries{a.offsets.get(rows.first), a.offsets.get(rows.last)}, width(shape.columns),
          reciprocal((uint64_t{1} << 63) / width + 1)
    {
        int64_t least = INT64_MAX;
        int64_t greatest = 0;
        for (int64_t row = rows.first; row < rows.last; ++row) {
            if (const range own{a.offsets.get(row), a.offsets.get(row + 1)}; own.size() > 0) {
                least = lesser(least, indices.get(own.first));
                greatest = greater(greatest, indices.get(own.last - 1));
            }
        }
        left = least / width;
        span = greatest / width - left + 1;
    }

    bool are_small() const { return entries.size() > 0 && span <= INT32_MAX / width; }
    int64_t column_of(int64_t i) const { return indices.get(i) - left * width; }

    /// For small keys, this product is an exact division.
    int32_t key_of(int64_t column) const
    {
        __extension__ using wide = unsigned __int128;
        return static_cast<int32_t>(wide{reciprocal} * static_cast<uint64_t>(2 * column) >> 64);
    }
};

// In both, number() returns how many blocks there are, and calls on_block(number, key) for each.

/// A bit for each key in the span.
class numbers_by_bits {
public:
    static bool suit(const block_row_keys& keys)
    {
        return keys.are_small() && keys.span <= 64 * lesser<int64_t>(4 * keys.entries.size(), most_words);
    }

    template <class OnBlock>
    int number(block_row_keys keys, OnBlock on_block)
    {
        const auto words = static_cast<int>(divide_up(keys.span, 64));
        std::fill_n(bits_, words, 0);
        // Neighbours mostly share a word, which stays in a register meanwhile.
        int word = 0;
        uint64_t held = 0;
        for (int64_t i = keys.entries.first; i < keys.entries.last; ++i) {
            const int32_t key = keys.key_of(keys.column_of(i));
            if (key >> 6 != word) {
                bits_[std::exchange(word, key >> 6)] |= std::exchange(held, 0);
            }
            held |= uint64_t{1} << (key & 63);
        }
        bits_[word] |= held;
        int blocks = 0;
        for (word = 0; word < words; ++word) {
            before_[word] = blocks;
            int number = blocks;
            for (uint64_t left = bits_[word]; left != 0; left &= left - 1) {
                on_block(number++, 64 * word + __builtin_ctzll(left));
            }
            blocks += __builtin_popcountll(bits_[word]);
        }
        return blocks;
    }

    int of(int64_t /*place in the block row*/, int32_t key) const
    {
        return before_[key >> 6] + __builtin_popcountll(bits_[key >> 6] & ((uint64_t{1} << (key & 63)) - 1));
    }

private:
    static constexpr int most_words = 1 << 12;

    uint64_t bits_[most_words];
    int32_t before_[most_words];
};

/// For a few entries that lie far apart.
class numbers_by_sorting {
public:
    static bool suit(const block_row_keys& keys) { return keys.are_small() && keys.entries.size() <= most_on_stack; }

    template <class OnBlock>
    int number(block_row_keys keys, OnBlock on_block)
    {
        const auto size = static_cast<int>(keys.entries.size());
        int32_t unsorted[most_on_stack];
        int32_t order[most_on_stack];
        unsorted[0] = 0; // the compiler cannot tell that there is an entry
        for (int k = 0; k < size; ++k) {
            unsorted[k] = keys.key_of(keys.column_of(keys.entries.first + k));
        }
        find_places(unsorted, size, 0, static_cast<int32_t>(keys.span - 1), numbers_);
        for (int k = 0; k < size; ++k) {
            order[numbers_[k]] = k;
        }
        int number = 0;
        for (int place = 0, before = 0; place < size; ++place) {
            const int32_t key = unsorted[order[place]];
            number += key != std::exchange(before, key) ? 1 : 0;
            numbers_[order[place]] = number;
            on_block(number, key);
        }
        return number + 1;
    }

    int of(int64_t place, int32_t /*key*/) const { return numbers_[place]; }

private:
    int32_t numbers_[most_on_stack];
};

/// Returns visit(numbers) with the one that suits, or false if neither does.
template <class Visit>
bool with_block_numbers(const block_row_keys& keys, Visit visit)
{
    if (numbers_by_bits::suit(keys)) {
        numbers_by_bits numbers;
        return visit(numbers);
    }
    numbers_by_sorting numbers;
    return numbers_by_sorting::suit(keys) && visit(numbers);
}

} // namespace sprocket::detail::cpu
