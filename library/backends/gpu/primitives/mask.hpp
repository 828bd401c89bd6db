// A bit for each element of a source, set where the element is kept. An element's *rank* is the number of set bits
// before it, which is its place in the target. Prefix sums give any rank in constant time, so blocks can move entries
// and write offsets without waiting for each other. With those sums, the mask takes 1.125 bits an element.
#pragma once

#include "backends/gpu/primitives/scan.hpp"
#include "backends/gpu/primitives/tuning.hpp"
#include "backends/gpu/primitives/wave.hpp"
#include "backends/workspace.hpp"
#include "model/key_range.hpp"
#include "model/views.hpp"

namespace sprocket::detail {

/// As many bits as one memory sector holds.
struct alignas(16) bit_group {
    uint64_t words[4];
};

/// Writes one entry of the target. Its row index is written only if the target has that array.
template <class Index, class Word>
SPROCKET_DEVICE void set_entry(const coo_view& c, int64_t at, Index row, Index column, Word value)
{
    if (c.row_indices) {
        c.row_indices.set<Index>(at, row);
    }
    c.column_indices.set<Index>(at, column);
    c.values.set(at, value);
}

struct offsets_share {
    index_array offsets; ///< may be null
    int64_t rows = 0;
    int64_t per_block = 0;

    static offsets_share among(int64_t blocks, index_array offsets, int64_t rows)
    {
        return {offsets, rows, divide_up(rows, greater<int64_t>(blocks, 1))};
    }
};

struct mask_view {
    static constexpr int group_bits = 8 * sizeof(bit_group);
    static constexpr int chunk_bits = tuning::rank_groups::size * group_bits;

    bit_group* groups = nullptr;
    int32_t* group_ranks = nullptr; ///< the set bits before each group, within its chunk
    int64_t* chunk_ranks = nullptr; ///< the set bits before each chunk
    int64_t bits = 0;
    /// For a dense source, the bits from one row to the next.
    int64_t row_bits = 0;
    /// Whether the source's memory runs down its columns, across the mask. Rows are then padded to whole words.
    bool across = false;

    /// The bits that a marker must write: whole groups, and at least one more than `bits`, so that the end has a rank.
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
        const bit_group group = groups[at / group_bits];
        int within = 0;
        SPROCKET_UNROLL
        for (int word = 0; word < group_bits / 64; ++word) {
            const int wanted = static_cast<int>(at % group_bits) - 64 * word;
            within += wanted > 0 ? popcount(group.words[word] << greater(64 - wanted, 0)) : 0;
        }
        return rank_of_group(at) + within;
    }

    /// The number of set bits before the group that holds `position`.
    SPROCKET_DEVICE int64_t rank_of_group(uint64_t position) const
    {
        return chunk_ranks[position / chunk_bits] + group_ranks[position / group_bits];
    }

    /// Each block of a grid writes its share of a dense source's offsets, as `write_offsets` would.
    SPROCKET_DEVICE void write_share(offsets_share share, int64_t capacity) const
    {
        const int64_t first = block_index() * share.per_block;
        const int64_t end =
            block_index() + 1 < block_count() ? lesser(first + share.per_block, share.rows) : share.rows + 1;
        for (int64_t row = lesser(first, share.rows) + thread_index(); row < end && share.offsets; row += blockDim.x) {
            share.offsets.set(row, lesser(rank(row * row_bits), capacity));
        }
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
        set_rounds(slice, own);
    }

    /// Each lane brings the bits of the round that has its number.
    template <int Items>
    SPROCKET_DEVICE void set_rounds(wave_slice<Items> slice, lane_mask own) const
    {
        const int64_t position = slice.first + lane_index() * wave_size;
        if (lane_index() < Items && position < padded_bits()) {
            words<lane_mask>()[static_cast<uint64_t>(position) / wave_size] = own;
        }
    }
};

struct key_window;

/// A second mask of the same shape, for the elements whose keys lie in a window. A top-k rule finds its ties with it.
struct tie_marks {
    const key_window* window = nullptr; ///< in device memory; null for no second mask
    mask_view mask;
};

/// A mask and its prefix sums, in a workspace. Call mark(), then rank(), and then read it through view().
class ranked_mask {
public:
    /// For the entries of a sparse matrix.
    ranked_mask(workspace& memory, int64_t entries);
    /// For the elements of a dense matrix, row by row.
    ranked_mask(workspace& memory, const dense_view& a);
    /// Of the same shape as another.
    ranked_mask(workspace& memory, mask_view shape);

    const mask_view& view() const { return view_; }

    void mark(context& ctx, value_array values, extent count, key_range rule, const tie_marks& ties = {}) const;
    void mark(context& ctx, const dense_view& a, key_range rule, const tie_marks& ties = {}) const;
    /// Computes the prefix sums. Also writes how many bits are set, unless `total` is null. The mask of `ties` must be
    /// ranked: its first `window->from_rank` bits are set in this mask too.
    void rank(context& ctx, index_array total = {}, const tie_marks& ties = {}) const;

    /// Writes the rows + 1 offsets of the kept entries, unless `offsets` is null. They stop growing at `capacity`.
    /// `source_offsets` is null for a dense source.
    void write_offsets(context& ctx, int64_t rows, index_array source_offsets, index_array offsets,
                       int64_t capacity = extent::unbounded) const;

private:
    mask_view view_;
    int64_t chunks_;
    prefix_sum scan_;
};

} // namespace sprocket::detail
