// The tile that the kernels of across.hpp share.
//
// A thread has a *run* of neighbouring elements of one row. Threads take runs in two orders: down the columns to *load*
// them, so that loads are coalesced, and along the rows to count and *list* the kept elements in the target's order.
#pragma once

#include "backends/gpu/primitives/block.hpp"
#include "backends/gpu/primitives/mask.hpp"
#include "model/magnitude.hpp"

namespace sprocket::detail::across {

constexpr int threads = tuning::across<uint32_t>::threads;
constexpr int thread_bits = bits_for(threads);

template <class Word>
constexpr int run_length = tuning::across<Word>::items;

/// A tile's counts for this many rows share one word of the tile queue.
constexpr int rows_in_word = 4;
constexpr int count_bits = 64 / rows_in_word;

struct run_place {
    int64_t row;
    int64_t run;
};

/// Tiles are 2^height_bits rows by 2^width_bits runs. Each strip of rows is cut into `pieces` of them.
struct run_tiling {
    int height_bits;
    int width_bits;
    int64_t strips;
    int64_t pieces;

    explicit run_tiling(const dense_view& a)
    {
        const int length = tuning::across_items(a.values.element_bytes());
        const int64_t runs = round_up(a.columns, 64) / length;
        const auto least_height = greater<int64_t>(rows_in_word, lesser<int64_t>(a.rows, length));
        width_bits = lesser(thread_bits - bits_for(least_height), bits_for(runs));
        height_bits = thread_bits - width_bits;
        strips = divide_up(a.rows, height());
        pieces = divide_up(runs, 1 << width_bits);
    }

    SPROCKET_HOST_DEVICE int height() const { return 1 << height_bits; }
    SPROCKET_HOST_DEVICE int64_t tiles() const { return strips * pieces; }
    /// Where a tile publishes its counts in the tile queue. The last piece of a strip has no need to.
    SPROCKET_HOST_DEVICE int64_t queue_word(int64_t strip, int64_t piece) const
    {
        return (strip * (pieces - 1) + piece) * (height() / rows_in_word);
    }
};

/// One thread's view of one tile.
struct run_tile {
    int height_bits;
    int width_bits;
    run_place corner;

    SPROCKET_DEVICE run_tile(const run_tiling& tiling, int64_t strip, int64_t piece)
        : height_bits(tiling.height_bits), width_bits(tiling.width_bits),
          corner{strip << height_bits, piece << width_bits}
    {
    }

    SPROCKET_DEVICE int row_of_loader(int thread) const { return thread & ((1 << height_bits) - 1); }
    SPROCKET_DEVICE run_place loaded() const
    {
        return {corner.row + row_of_loader(thread_index()), corner.run + (thread_index() >> height_bits)};
    }

    SPROCKET_DEVICE int listed_row() const { return thread_index() >> width_bits; }
    SPROCKET_DEVICE int listed_run() const { return thread_index() & ((1 << width_bits) - 1); }
    SPROCKET_DEVICE run_place listed() const { return {corner.row + listed_row(), corner.run + listed_run()}; }
    /// The thread that loads the run which this one lists.
    SPROCKET_DEVICE int loader() const { return listed_run() << height_bits | listed_row(); }
};

template <class Word>
SPROCKET_DEVICE const Word* address_of(const dense_view& a, run_place at)
{
    return static_cast<const Word*>(a.values.data) + a.position(at.row, at.run * run_length<Word>);
}

/// A bit for each element of a run that lies within the matrix.
template <class Word>
SPROCKET_DEVICE uint32_t bits_inside(const dense_view& a, run_place at)
{
    const int count = at.row < a.rows ? count_before(a.columns, at.run * run_length<Word>, run_length<Word>) : 0;
    return static_cast<uint32_t>((uint64_t{1} << count) - 1);
}

template <class Word>
SPROCKET_DEVICE void load_run(const dense_view& a, run_place at, uint32_t wanted, Word (&values)[run_length<Word>])
{
    const Word* element = address_of<Word>(a, wanted != 0 ? at : run_place{});
    SPROCKET_UNROLL
    for (int k = 0; k < run_length<Word>; ++k) {
        values[k] = (wanted >> k & 1) != 0 ? *element : Word{};
        element += a.column_stride;
    }
}

/// Returns the bits of the elements that are kept.
template <class Word>
SPROCKET_DEVICE uint32_t load_and_test(const dense_view& a, run_place at, const keep_test<Word>& keep,
                                       Word (&values)[run_length<Word>])
{
    const uint32_t inside = bits_inside<Word>(a, at);
    load_run(a, at, inside, values);
    return bits_where(keep, values) & inside;
}

/// A tile in shared memory, to be transposed. Cell k * threads + t is element k of the run that thread t loaded.
template <class Word>
struct turned_tile {
    Word cells[run_length<Word> * (threads + 1)]; ///< padded, so that a row's cells lie in different banks
    uint16_t listed[run_length<Word> * threads];  ///< the kept cells, row by row
    uint32_t bits[threads];                       ///< by loader
    int64_t list_to_target[threads];              ///< by row

    SPROCKET_DEVICE void put(const Word (&values)[run_length<Word>])
    {
        SPROCKET_UNROLL
        for (int k = 0; k < run_length<Word>; ++k) {
            cells[k * (threads + 1) + thread_index()] = values[k];
        }
    }

    SPROCKET_DEVICE void list(const run_tile& tile, uint32_t kept, int slot)
    {
        for (; kept != 0; kept &= kept - 1) {
            listed[slot++] = static_cast<uint16_t>(lowest_bit(kept) * threads + tile.loader());
        }
    }

    /// Takes values from the cells or, if `direct` is not null, from that matrix.
    template <class Index>
    SPROCKET_DEVICE void write(const run_tile& tile, int count, const coo_view& c,
                               const dense_view* direct = nullptr) const
    {
        for (int slot = thread_index(); slot < count; slot += threads) {
            const uint32_t cell = listed[slot];
            const auto k = static_cast<int>(cell / threads);
            const auto loader = static_cast<int>(cell % threads);
            const int64_t to = list_to_target[tile.row_of_loader(loader)] + slot;
            if (to >= c.entries.bound) {
                return;
            }
            const Index row = static_cast<Index>(tile.corner.row) + tile.row_of_loader(loader);
            const Index column =
                (static_cast<Index>(tile.corner.run) + (loader >> tile.height_bits)) * run_length<Word> + k;
            if (c.values.type != SPROCKET_PATTERN) {
                c.values.set(to, direct != nullptr ? direct->values.get<Word>(direct->position(row, column))
                                                   : cells[cell + k]);
            }
            set_entry(c, to, row, column, no_word{});
        }
    }
};

} // namespace sprocket::detail::across
