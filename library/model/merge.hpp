// What the duplicates of one position come to. Every back end merges them by this definition, and so gets the same
// bits.
#pragma once

#include "model/numbers.hpp"

namespace sprocket::detail {

/// A sum is a fixed tree, so that a long one can be made in parallel: each `leaf_size` values in a row are added in
/// order, so are the sums of each `leaf_size` leaves, and so are theirs. Narrower floats are added as floats, and
/// rounded once. No sum starts from zero, which would turn -0 into +0, and a lone value keeps its bits.
template <class Word>
class merge_rule {
public:
    static constexpr int leaf_size = 256;
    static constexpr int branch_size = leaf_size * leaf_size;
    /// What a part of the tree comes to.
    using partial = std::conditional_t<sizeof(Word) <= 2, uint32_t, Word>;

    SPROCKET_HOST_DEVICE merge_rule(sprocket_assembly how, value_type type) : how_(how), type_(type) {}

    SPROCKET_DEVICE partial begin(Word value) const
    {
        if constexpr (sizeof(Word) <= 2) {
            return widens() ? bit_cast<partial>(real_value(value, type_)) : value;
        } else {
            return value;
        }
    }

    SPROCKET_DEVICE partial join(partial earlier, partial later) const
    {
        if constexpr (sizeof(Word) == 1) {
            if (adds() && is_integer(type_)) {
                return add_values(static_cast<Word>(earlier), static_cast<Word>(later), type_);
            }
        }
        if (adds()) {
            earlier = add_values(earlier, later, type_);
        } else if (replaces(static_cast<Word>(earlier), static_cast<Word>(later))) {
            earlier = later;
        }
        return earlier;
    }

    SPROCKET_DEVICE Word end(partial whole, int64_t values) const
    {
        if (how_ == SPROCKET_ASSEMBLE_MEAN) {
            whole = divided(whole, values, type_);
        }
        if constexpr (sizeof(Word) == 1) {
            return widens() ? narrow_to_float8(bit_cast<float>(whole), type_) : static_cast<Word>(whole);
        } else if constexpr (sizeof(Word) == 2) {
            return widens() ? narrow_to_half(bit_cast<float>(whole), type_) : static_cast<Word>(whole);
        } else {
            return whole;
        }
    }

private:
    SPROCKET_DEVICE bool adds() const { return how_ == SPROCKET_ASSEMBLE_SUM || how_ == SPROCKET_ASSEMBLE_MEAN; }
    SPROCKET_DEVICE bool widens() const { return adds() && !is_integer(type_); }

    SPROCKET_DEVICE bool replaces([[maybe_unused]] Word chosen, [[maybe_unused]] Word later) const
    {
        if constexpr (sizeof(Word) <= 8) {
            if (how_ == SPROCKET_ASSEMBLE_LEAST || how_ == SPROCKET_ASSEMBLE_GREATEST) {
                const bool beats =
                    how_ == SPROCKET_ASSEMBLE_LEAST ? is_less(later, chosen, type_) : is_less(chosen, later, type_);
                return beats || (is_nan(later, type_) && !is_nan(chosen, type_));
            }
        }
        return how_ == SPROCKET_ASSEMBLE_LAST;
    }

    sprocket_assembly how_;
    value_type type_;
};

/// Takes a position's values one by one, in input order.
template <class Word>
class duplicate_merge {
public:
    static constexpr int64_t leaf_size = merge_rule<Word>::leaf_size;

    SPROCKET_DEVICE duplicate_merge(sprocket_assembly how, value_type type) : rule_(how, type) {}

    SPROCKET_DEVICE bool is_empty() const { return count_ == 0; }

    /// A full leaf or branch moves up when the next value arrives.
    SPROCKET_DEVICE void take(Word value)
    {
        const bool starts_leaf = count_ % leaf_size == 0;
        if (count_ == 0) {
            first_ = value;
        } else if (starts_leaf) {
            branch_ = joined(branch_, leaf_, (count_ - 1) % branch_size >= leaf_size);
            if (count_ % branch_size == 0) {
                root_ = joined(root_, branch_, count_ > branch_size);
            }
        }
        leaf_ = joined(leaf_, rule_.begin(value), !starts_leaf);
        ++count_;
    }

    /// Zero if it took nothing.
    SPROCKET_DEVICE Word result() const
    {
        if (count_ <= 1) {
            return first_;
        }
        const partial branch = joined(branch_, leaf_, (count_ - 1) % branch_size >= leaf_size);
        return rule_.end(joined(root_, branch, count_ > branch_size), static_cast<int64_t>(count_));
    }

private:
    using partial = typename merge_rule<Word>::partial;
    static constexpr uint64_t branch_size = merge_rule<Word>::branch_size;

    SPROCKET_DEVICE partial joined(partial earlier, partial later, bool has_earlier) const
    {
        return has_earlier ? rule_.join(earlier, later) : later;
    }

    merge_rule<Word> rule_;
    uint64_t count_ = 0;
    Word first_{};
    partial leaf_{};
    partial branch_{};
    partial root_{};
};

} // namespace sprocket::detail
