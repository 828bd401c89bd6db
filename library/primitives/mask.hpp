// A bit for each element of a source, set where the element is kept. Once ranked, the mask answers in constant time
// where any element goes, so offsets are look-ups and entries move with no communication between blocks.
// It takes 1.25 bits an element.
#pragma once

#include "core/views.hpp"
#include "core/workspace.hpp"
#include "primitives/keep_rule.hpp"
#include "primitives/scan.hpp"
#include "primitives/wave.hpp"

namespace sprocket::detail {

struct mask_view {
    static constexpr int group_bits = platform::bit_group::bits;

    platform::bit_group* groups = nullptr;
    int64_t* ranks = nullptr; ///< the set bits before each group
    int64_t bits = 0;
    /// For a dense source, the bits from one row to the next.
    int64_t row_bits = 0;
    /// Whether the source's memory runs down its columns, across the mask. Rows are then padded to whole words.
    bool across = false;

    /// One bit more than `bits`, at least, so that the end has a rank too. Markers write all of them.
    SPROCKET_HOST_DEVICE int64_t padded_bits() const { return (bits / group_bits + 1) * group_bits; }

    /// The mask as an array of any unsigned type: bit i is the same bit in all of them.
    template <class Word>
    SPROCKET_DEVICE Word* words() const
    {
        return reinterpret_cast<Word*>(groups);
    }

    SPROCKET_DEVICE bool test(int64_t position) const
    {
        return (words<uint32_t>()[position >> 5] >> (position & 31) & 1) != 0;
    }

    /// The number of set bits before `position`.
    SPROCKET_DEVICE int64_t rank(int64_t position) const
    {
        const auto at = static_cast<uint64_t>(position);
        const platform::bit_group group = groups[at / group_bits];
        int within = 0;
        SPROCKET_UNROLL
        for (int word = 0; word < group_bits / 64; ++word) {
            const int wanted = static_cast<int>(at % group_bits) - 64 * word;
            within += wanted > 0 ? popcount(group.words[word] << greater(64 - wanted, 0)) : 0;
        }
        return ranks[at / group_bits] + within;
    }

    /// Sets a wave's slice of the mask to kept(round), which is false past the slice's end.
    template <int Items, class Kept>
    SPROCKET_DEVICE void mark(wave_slice<Items> slice, Kept kept) const
    {
        static_assert(Items <= wave_size);
        lane_mask own = 0;
        SPROCKET_UNROLL
        for (int round = 0; round < Items; ++round) {
            const lane_mask votes = ballot(slice.has(round) && kept(round));
            own = round == lane_index() ? votes : own;
        }
        const int64_t position = slice.first + lane_index() * wave_size;
        if (lane_index() < Items && position < padded_bits()) {
            words<lane_mask>()[static_cast<uint64_t>(position) / wave_size] = own;
        }
    }
};

/// The layout of a mask. Mark it, rank it, then read it.
class ranked_mask {
public:
    /// For the entries of a sparse matrix.
    ranked_mask(workspace& memory, int64_t entries);
    /// For the elements of a dense matrix, row by row.
    ranked_mask(workspace& memory, const dense_view& a);

    const mask_view& view() const { return view_; }

    void mark(context& ctx, value_array values, extent count, keep_rule rule) const;
    void mark(context& ctx, const dense_view& a, keep_rule rule) const;
    void rank(context& ctx) const;

    /// Writes the rows + 1 offsets of the kept entries, and their total; either may be null. `source_offsets` is null
    /// for a dense source. Offsets stop growing at `capacity`; the total does not.
    void write_offsets(context& ctx, int64_t rows, index_array source_offsets, index_array offsets, index_array total,
                       int64_t capacity = extent::unbounded) const;

private:
    ranked_mask(workspace& memory, mask_view shape);

    mask_view view_;
    prefix_bit_count count_bits_;
};

} // namespace sprocket::detail
