// Numbers the blocks of a block row from left to right, by counting bits. A merge of its rows would do the same, but
// there the processor must guess which row comes next, and on most matrices it cannot.
#pragma once

#include "backends/cpu/rows.hpp"
#include "model/dispatch.hpp"

#include <algorithm>

namespace sprocket::detail::cpu {

/// An entry's key is its block column, counted from the leftmost. Each key sets a bit, and the set bits before it are
/// its block's number. Keys that lie far apart would need too many bits. So their leading digits are numbered first,
/// and each of those gets one word for the next digit.
class block_numbers {
public:
    /// The rows are sorted.
    block_numbers(const csr_view& a, block_shape shape, int64_t block_row)
        : indices_(a.indices), rows_{block_row * shape.rows, lesser((block_row + 1) * shape.rows, a.rows)},
          entries_{a.offsets.get(rows_.first), a.offsets.get(rows_.last)}, width_(shape.columns)
    {
        int64_t least = INT64_MAX;
        int64_t greatest = 0;
        for (int64_t row = rows_.first; row < rows_.last; ++row) {
            if (const range own{a.offsets.get(row), a.offsets.get(row + 1)}; own.size() > 0) {
                least = lesser(least, indices_.get(own.first));
                greatest = greater(greatest, indices_.get(own.last - 1));
            }
        }
        left_ = least / width_;
        last_key_ = greatest / width_ - left_;
    }

    range rows() const { return rows_; }

    /// Keys that lie far apart must all be held at once. Others are read in pieces, however many they are.
    bool fit_on_stack() const
    {
        return entries_.size() > 0 && last_key_ < INT32_MAX / width_ && (holds_all() || last_key_ / 64 < most_held);
    }

    /// Returns how many blocks there are. They must fit on the stack.
    int count()
    {
        int shift = 0;
        while (holds_all() && last_key_ >> shift >> digit_bits >= lesser<int64_t>(2 * entries_.size(), most_held)) {
            shift += digit_bits;
        }
        int words = static_cast<int>(last_key_ >> shift >> digit_bits) + 1;
        std::fill_n(bits_, words, 0);
        for (int64_t first = entries_.first; first < entries_.last; first += most_held) {
            for (int k = 0, size = hold(first, entries_.last, shift); k < size; ++k) {
                set(codes_[k]);
            }
        }
        const auto size = static_cast<int>(entries_.size());
        for (words = rank(words); shift > 0; words = rank(words)) {
            shift -= digit_bits;
            for (int k = 0; k < size; ++k) {
                codes_[k] = number_of(codes_[k]) << digit_bits | (keys_[k] >> shift & 63);
            }
            std::fill_n(bits_, words, 0);
            for (int k = 0; k < size; ++k) {
                set(codes_[k]);
            }
        }
        return words;
    }

    /// After count(): visit(entry, its block's number, block column, column in the block) for some of the entries.
    template <class Visit>
    void for_each(range among, Visit visit)
    {
        const int64_t left = left_;
        for (int64_t first = among.first; first < among.last; first += most_held) {
            const int64_t before = holds_all() ? entries_.first : first;
            const int64_t last = holds_all() ? among.last : first + hold(first, among.last, 0);
            for (int64_t i = first; i < last; ++i) {
                visit(i, number_of(codes_[i - before]), left + keys_[i - before], remainders_[i - before]);
            }
        }
    }

private:
    static constexpr int most_held = 1 << 12;
    static constexpr int digit_bits = 6;

    bool holds_all() const { return entries_.size() <= most_held; }

    /// Reads the next entries, and returns how many.
    int hold(int64_t first, int64_t end, int shift)
    {
        const int size = count_before(end, first, most_held);
        // Below 2^31, a product and a shift divide exactly, and a vector can do those.
        const int precision = 31 + bits_for(width_);
        const auto reciprocal = static_cast<uint32_t>(((uint64_t{1} << precision) - 1) / width_ + 1);
        with_index(
            indices_.wide, [&, from = indices_.from(first), width = width_, origin = left_ * width_](auto index) {
                using Index = decltype(index);
                const Index* const columns = static_cast<const Index*>(from.data);
                for (int k = 0; k < size; ++k) {
                    const auto column = static_cast<uint32_t>(columns[k] - static_cast<Index>(origin + from.base));
                    const auto key = static_cast<uint32_t>(uint64_t{column} * reciprocal >> precision);
                    keys_[k] = key;
                    remainders_[k] = column - key * width;
                    codes_[k] = key >> shift;
                }
            });
        return size;
    }

    void set(uint32_t code) { bits_[code / 64] |= uint64_t{1} << code % 64; }

    /// Returns how many bits are set.
    int rank(int words)
    {
        int found = 0;
        for (int word = 0; word < words; ++word) {
            before_[word] = found;
            found += __builtin_popcountll(bits_[word]);
        }
        return found;
    }

    uint32_t number_of(uint32_t code) const
    {
        return before_[code / 64] + __builtin_popcountll(bits_[code / 64] << (63 - code % 64)) - 1;
    }

    index_array indices_;
    range rows_;
    range entries_;
    int32_t width_;
    int64_t left_; ///< the block column of key 0
    int64_t last_key_;

    // For each entry that is held.
    uint32_t keys_[most_held];
    uint32_t remainders_[most_held];
    uint32_t codes_[most_held]; ///< which bit stands for its key's digits so far

    uint64_t bits_[most_held];
    uint32_t before_[most_held]; ///< for each word, the set bits before it
};

} // namespace sprocket::detail::cpu
