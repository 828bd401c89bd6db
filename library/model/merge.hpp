// What the duplicates of one position come to. Every back end merges them by this definition, and so gets the same
// bits.
#pragma once

#include "model/numbers.hpp"

namespace sprocket::detail {

/// Takes a position's values one by one, in input order.
///
/// A sum is a fixed tree, so that a long one can be made in parallel: each `leaf_size` values in a row are added in
/// order, so are the sums of each `leaf_size` leaves, and so are theirs. Halves are added as floats, and rounded once.
template <class Word>
class duplicate_merge {
public:
    static constexpr int64_t leaf_size = 256;

    SPROCKET_DEVICE duplicate_merge(sprocket_assembly how, value_type type) : how_(how), type_(type) {}

    SPROCKET_DEVICE bool is_empty() const { return count_ == 0; }

    SPROCKET_DEVICE void take(Word value)
    {
        if (count_ == 0 || replaces(value)) {
            chosen_ = value;
        }
        if (how_ == SPROCKET_ASSEMBLE_SUM) {
            add_to_tree(widened(value));
        }
        ++count_;
    }

    /// Zero if it took nothing. A lone value keeps its bits.
    SPROCKET_DEVICE Word result() const
    {
        if (how_ != SPROCKET_ASSEMBLE_SUM || count_ <= 1) {
            return chosen_;
        }
        const Sum branch = joined(branch_, leaf_, (count_ - 1) % branch_size >= leaf_size);
        const Sum whole = joined(root_, branch, count_ > branch_size);
        if constexpr (sizeof(Word) == 2) {
            return is_integer(type_) ? static_cast<Word>(whole) : narrow_to_half(bit_cast<float>(whole), type_);
        } else {
            return whole;
        }
    }

private:
    using Sum = std::conditional_t<sizeof(Word) == 2, uint32_t, Word>;
    static constexpr uint64_t branch_size = leaf_size * leaf_size;

    SPROCKET_DEVICE bool replaces([[maybe_unused]] Word later) const
    {
        if constexpr (sizeof(Word) <= 8) {
            if (how_ == SPROCKET_ASSEMBLE_LEAST || how_ == SPROCKET_ASSEMBLE_GREATEST) {
                const bool beats =
                    how_ == SPROCKET_ASSEMBLE_LEAST ? is_less(later, chosen_, type_) : is_less(chosen_, later, type_);
                return beats || (is_nan(later, type_) && !is_nan(chosen_, type_));
            }
        }
        return how_ == SPROCKET_ASSEMBLE_LAST;
    }

    SPROCKET_DEVICE Sum widened(Word value) const
    {
        if constexpr (sizeof(Word) == 2) {
            return is_integer(type_) ? value : bit_cast<Sum>(widen_half(value, type_));
        } else {
            return value;
        }
    }

    /// No sum starts from zero, which would turn -0 into +0.
    SPROCKET_DEVICE Sum joined(Sum earlier, Sum later, bool has_earlier) const
    {
        return has_earlier ? add_values(earlier, later, type_) : later;
    }

    /// A full leaf or branch moves up when the next value arrives.
    SPROCKET_DEVICE void add_to_tree(Sum value)
    {
        const bool starts_leaf = count_ % leaf_size == 0;
        if (starts_leaf && count_ != 0) {
            branch_ = joined(branch_, leaf_, (count_ - 1) % branch_size >= leaf_size);
            if (count_ % branch_size == 0) {
                root_ = joined(root_, branch_, count_ > branch_size);
            }
        }
        leaf_ = joined(leaf_, value, !starts_leaf);
    }

    sprocket_assembly how_;
    value_type type_;
    uint64_t count_ = 0;
    Word chosen_{};
    Sum leaf_{};
    Sum branch_{};
    Sum root_{};
};

} // namespace sprocket::detail
