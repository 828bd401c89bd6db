#include "primitives/compact.hpp"

#include "core/dispatch.hpp"
#include "primitives/block.hpp"
#include "primitives/divisor.hpp"

namespace sprocket::detail {

namespace {

using tile = tuning::move_marked;
constexpr int word_bits = 32;
static_assert(tile::items == word_bits);

/// A tile is a rectangle of the mask's words. It is flat, unless the source runs across the mask: then it takes in
/// enough rows to use the whole of each memory line that it touches.
struct word_tiling {
    int64_t rows;
    int64_t row_words;
    int width_bits;
    divisor tiles_per_strip;
    int64_t tiles;

    static word_tiling of(const mask_view& mask)
    {
        constexpr int tile_bits = bits_for(tile::threads);
        constexpr int64_t rows_across = 32;
        const int64_t rows = mask.across ? mask.bits / mask.row_bits : 1;
        const int64_t row_words = divide_up(mask.across ? mask.row_bits : mask.bits, word_bits);
        const int width_bits = lesser(tile_bits - bits_for(lesser(rows, rows_across)), bits_for(row_words));
        const int64_t per_strip = divide_up(row_words, 1 << width_bits);
        return {rows, row_words, width_bits, divisor(per_strip),
                per_strip * divide_up(rows, tile::threads >> width_bits)};
    }
};

template <class Index, class Word>
struct entry {
    Index row;
    Index column;
    Word value;
};

// A reader is moved to a tile's corner, then reads at offsets from there.

template <class Index, class Word>
struct sparse_reader {
    coo_view a;
    int64_t corner = 0;

    SPROCKET_DEVICE void move_to(int64_t /*mask_row*/, int64_t position) { corner = position; }

    SPROCKET_DEVICE entry<Index, Word> operator()(uint32_t /*down*/, uint32_t along) const
    {
        return {a.row_indices ? a.row_indices.get<Index>(corner + along) : 0,
                a.column_indices.get<Index>(corner + along), a.values.get<Word>(corner + along)};
    }
};

template <class Index, class Word>
struct dense_reader {
    dense_view a;
    bool across;
    row_splitter rows;
    row_splitter::origin corner = {};

    SPROCKET_DEVICE void move_to(int64_t mask_row, int64_t position)
    {
        corner = across ? row_splitter::origin{mask_row, position, 0} : rows.at(position);
    }

    SPROCKET_DEVICE entry<Index, Word> operator()(uint32_t down, uint32_t along) const
    {
        using Unsigned = std::make_unsigned_t<Index>;
        const auto [top, column] = rows.after<Unsigned>(corner, along);
        return {static_cast<Index>(top + down), static_cast<Index>(column),
                a.values.get<Word>(a.position(top + down, column))};
    }
};

/// Lists the tile's set bits, then moves the list: work follows the kept elements, and stores are coalesced.
template <class Reader>
__global__ void SPROCKET_LAUNCH_BOUNDS(tile::threads, tile::resident)
    move_marked_kernel(mask_view mask, word_tiling tiling, Reader read, coo_view c)
{
    struct storage {
        uint16_t listed[tile::size];           ///< a thread's number, then a bit of its word
        int64_t list_to_target[tile::threads]; ///< by thread
    };
    auto& shared = block_shared<storage>();
    const divisor::result corner = tiling.tiles_per_strip.divide(block_index());
    const int64_t first_row = corner.quotient * (tile::threads >> tiling.width_bits);
    const int64_t first_word = corner.remainder << tiling.width_bits;
    const int width = 1 << tiling.width_bits;

    const int64_t row = first_row + (thread_index() >> tiling.width_bits);
    const int64_t word_in_row = first_word + (thread_index() & (width - 1));
    const bool inside = row < tiling.rows && word_in_row < tiling.row_words;
    const int64_t word = inside ? row * tiling.row_words + word_in_row : 0;
    uint32_t bits = inside ? mask.words<uint32_t>()[word] : 0;
    const int64_t rank = mask.rank(word * word_bits);

    const partial_sum<int> kept = block_exclusive_sum<tile::threads>(popcount(bits));
    shared.list_to_target[thread_index()] = rank - kept.before;
    for (int slot = kept.before; bits != 0; bits &= bits - 1) {
        shared.listed[slot++] = static_cast<uint16_t>(thread_index() * word_bits + lowest_bit(bits));
    }
    __syncthreads();

    read.move_to(first_row, first_word * word_bits);
    batched(
        thread_index(), kept.total, tile::threads,
        [&](int slot) {
            const uint32_t bit = shared.listed[slot];
            return read(bit / word_bits >> tiling.width_bits, bit & (width * word_bits - 1));
        },
        [&](int slot, auto moved) {
            using Index = decltype(moved.column);
            const int64_t to = shared.list_to_target[shared.listed[slot] / word_bits] + slot;
            if (to >= c.entries.bound) {
                return;
            }
            if (c.row_indices) {
                c.row_indices.set<Index>(to, moved.row);
            }
            c.column_indices.set<Index>(to, moved.column);
            c.values.set(to, moved.value);
        });
}

template <template <class, class> class Reader, class... Source>
void launch_mover(context& ctx, const mask_view& mask, const coo_view& c, bool wide_source, const Source&... source)
{
    const word_tiling tiling = word_tiling::of(mask);
    with_index(wide_source || c.row_indices.wide || c.column_indices.wide, [&](auto index) {
        with_word_or_none(c.values.type, [&](auto word) {
            using reader = Reader<decltype(index), decltype(word)>;
            launch(ctx, move_marked_kernel<reader>, {tiling.tiles, tile::threads}, mask, tiling, reader{source...}, c);
        });
    });
}

} // namespace

void move_marked(context& ctx, const mask_view& mask, const coo_view& a, const coo_view& c)
{
    launch_mover<sparse_reader>(ctx, mask, c, a.row_indices.wide || a.column_indices.wide, a);
}

void move_marked(context& ctx, const mask_view& mask, const dense_view& a, const coo_view& c)
{
    launch_mover<dense_reader>(ctx, mask, c, greater(a.rows, a.columns) > INT32_MAX, a, mask.across,
                               row_splitter(a.columns));
}

} // namespace sprocket::detail
