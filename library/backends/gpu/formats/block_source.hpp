// The two things that blocks are made from, both seen as rows of entries. Rows past the last one are empty.
#pragma once

#include "backends/gpu/formats/block.hpp"
#include "backends/gpu/primitives/divisor.hpp"
#include "model/error.hpp"

#include <type_traits>

namespace sprocket::detail {

/// Positions within a block, plus those within a tile, are 32-bit.
inline void require_supported(block_shape shape)
{
    require(shape.cells() <= 1 << 30, "a block may have at most 2^30 elements", SPROCKET_NOT_SUPPORTED);
}

inline bool has_wide_arrays(const csr_view& a)
{
    return a.offsets.wide || a.indices.wide;
}

/// count * factor, or unbounded if that is too large.
inline int64_t scaled_bound(int64_t count, int64_t factor)
{
    return count > extent::unbounded / factor ? extent::unbounded : count * factor;
}

template <class Index>
class csr_rows {
public:
    using index = Index;
    /// Unsigned, since the last block row may overhang the largest index.
    using row_number = std::make_unsigned_t<Index>;

    struct row {
        Index first;
        Index length;
    };

    explicit csr_rows(const csr_view& a)
        : rows_(static_cast<row_number>(a.rows)), offsets_(a.offsets), indices_(a.indices)
    {
    }

    SPROCKET_DEVICE Index entries() const { return entries_before(rows_); }
    SPROCKET_DEVICE Index entries_before(row_number i) const { return offsets_.get<Index>(lesser(i, rows_)); }

    SPROCKET_DEVICE row at(row_number i) const
    {
        const Index first = entries_before(i);
        return {first, entries_before(i + 1) - first};
    }

    /// Row i + down, given that the rows from row i, which is `top`, are all of one length.
    SPROCKET_DEVICE row equally_long(row_number /*i*/, row top, int down) const
    {
        return {top.first + down * top.length, top.length};
    }

    SPROCKET_DEVICE Index column(row of, Index k) const { return indices_.get<Index>(of.first + k); }
    /// With their base.
    SPROCKET_DEVICE const Index* stored_columns(row of) const
    {
        static_assert(sizeof(Index) == 4, "only these are known to be of this width");
        return static_cast<const Index*>(indices_.data) + of.first;
    }
    SPROCKET_DEVICE Index value_position(row of, Index k) const { return of.first + k; }
    /// The same for a caller that already knows which entry of the matrix that is.
    SPROCKET_DEVICE Index value_position(row_number /*i*/, Index /*k*/, Index entry) const { return entry; }

    SPROCKET_DEVICE void prefetch_columns(row of) const
    {
        constexpr int line = prefetch_bytes / sizeof(Index);
        for (Index k = 0; k < of.length; k += line) {
            prefetch(indices_.from(of.first + k).data);
        }
    }

private:
    row_number rows_;
    index_array offsets_;
    index_array indices_;
};

/// A block matrix as the CSR matrix that has an entry for each of its cells.
class expanded_rows {
public:
    using index = int64_t;
    using row_number = uint64_t;

    struct row {
        int64_t first_block;
        int64_t length;
        int32_t within_block;
    };

    explicit expanded_rows(const bsr_view& a)
        : blocks_(a.blocks), shape_(a.shape), height_(a.shape.rows), width_(a.shape.columns)
    {
    }

    SPROCKET_DEVICE int64_t entries() const { return blocks_.entries() * shape_.cells(); }

    SPROCKET_DEVICE int64_t entries_before(row_number i) const
    {
        const row own = at(i);
        return own.first_block * shape_.cells() + own.within_block * own.length;
    }

    SPROCKET_DEVICE row at(row_number i) const
    {
        const auto [block_row, within] = height_.divide(static_cast<int64_t>(i));
        const auto blocks = blocks_.at(block_row);
        return {blocks.first, blocks.length * shape_.columns, static_cast<int32_t>(within)};
    }

    SPROCKET_DEVICE row equally_long(row_number i, row /*top*/, int down) const { return at(i + down); }

    SPROCKET_DEVICE int64_t column(row of, int64_t k) const
    {
        const auto [block, within] = width_.divide(k);
        return blocks_.column({of.first_block, 0}, block) * shape_.columns + within;
    }

    SPROCKET_DEVICE int64_t value_position(row of, int64_t k) const
    {
        const auto [block, within] = width_.divide(k);
        return (of.first_block + block) * shape_.cells() + of.within_block * shape_.row_stride() +
               within * shape_.column_stride();
    }

    SPROCKET_DEVICE int64_t value_position(row_number i, int64_t k, int64_t /*entry*/) const
    {
        return value_position(at(i), k);
    }

    /// A block's rows share its one index, so there is little to wait for.
    SPROCKET_DEVICE void prefetch_columns(row /*of*/) const {}

private:
    csr_rows<int64_t> blocks_;
    block_shape shape_;
    divisor height_;
    divisor width_;
};

} // namespace sprocket::detail
