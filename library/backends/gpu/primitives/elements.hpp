// Values read in one order, whether they are a sparse matrix's entries or a dense matrix's rows one after another.
#pragma once

#include "backends/gpu/primitives/block.hpp"
#include "backends/gpu/primitives/divisor.hpp"
#include "model/views.hpp"

namespace sprocket::detail {

struct element_sequence {
    value_array values;
    extent count;

    element_sequence(value_array values, extent count) : values(values), count(count), rows_(1) {}

    explicit element_sequence(const dense_view& a)
        : values(a.values), count(a.elements()), row_stride_(a.row_stride), column_stride_(a.column_stride),
          contiguous_((a.column_stride == 1 || a.columns == 1) && (a.row_stride == a.columns || a.rows == 1)),
          rows_(a.columns)
    {
    }

    /// Set `is_read_again` if the slice will be read again soon enough to be worth keeping in the cache.
    template <class Word, int Items>
    SPROCKET_DEVICE void load(wave_slice<Items> slice, Word (&items)[Items], bool is_read_again = false) const
    {
        if (contiguous_ && (is_read_again || sizeof(Word) < 4)) { // load_once is plain for the smallest words
            slice.load(items, [&](int64_t i) { return values.get<Word>(i); });
            return;
        }
        if (contiguous_) {
            slice.load(items, [&](int64_t i) { return load_once(static_cast<const Word*>(values.data) + i); });
            return;
        }
        const row_splitter::origin start = rows_.at(slice.first);
        SPROCKET_UNROLL
        for (int round = 0; round < Items; ++round) {
            const auto [row, column] = rows_.after<int64_t>(start, slice.offset(round));
            items[round] = slice.has(round) ? values.get<Word>(row * row_stride_ + column * column_stride_) : Word{};
        }
    }

    /// Asks the cache for the tile that starts at `first`. The whole block calls it.
    template <class Tile, class Word>
    SPROCKET_DEVICE void prefetch_tile(int64_t first, int64_t end) const
    {
        if (contiguous_ && first < end) {
            block_prefetch<Tile::threads>(static_cast<const Word*>(values.data) + first,
                                          count_before(end, first, Tile::size) * sizeof(Word));
        }
    }

    /// One lane's `count` elements from `first`; the items after them are zero.
    template <class Word, int Items>
    SPROCKET_DEVICE void load_run(int64_t first, int count, Word (&items)[Items]) const
    {
        const auto load_from = [&](auto position) {
            SPROCKET_UNROLL
            for (int k = 0; k < Items; ++k) {
                items[k] = k < count ? values.get<Word>(position(first + k)) : Word{};
            }
        };
        if (contiguous_) {
            load_from([](int64_t i) { return i; });
        } else {
            load_from([&](int64_t i) { return strided(i); });
        }
    }

    template <class Word>
    SPROCKET_DEVICE Word get(int64_t i) const
    {
        return values.get<Word>(contiguous_ ? i : strided(i));
    }

private:
    SPROCKET_DEVICE int64_t strided(int64_t i) const
    {
        const auto [row, column, lead] = rows_.at(i);
        return row * row_stride_ + column * column_stride_;
    }

    int64_t row_stride_ = 0;
    int64_t column_stride_ = 0;
    bool contiguous_ = true;
    row_splitter rows_;
};

} // namespace sprocket::detail
