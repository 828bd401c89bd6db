#include "backends/gpu/primitives/compact.hpp"

#include "backends/gpu/primitives/across.hpp"
#include "backends/gpu/primitives/block.hpp"
#include "backends/gpu/primitives/divisor.hpp"
#include "model/dispatch.hpp"

namespace sprocket::detail {

namespace {

using tile = tuning::move_marked;
constexpr int word_bits = 32;
static_assert(tile::items == word_bits);
constexpr int offsets_in_block = tile::threads * tuning::batch;

// A mover is set to a tile's start, then loads and stores the elements at offsets from there.

template <class Index, class Word>
struct sparse_mover {
    static constexpr bool is_sparse = true;
    static constexpr int resident = tuning::move_marked_wide_resident;

    struct entry {
        Index row;
        Index column;
        Word value;
    };

    coo_view a;
    index_array source_offsets;
    int64_t start = 0;

    SPROCKET_DEVICE void move_to(int64_t position) { start = position; }

    SPROCKET_DEVICE entry load(uint32_t offset) const
    {
        return {a.row_indices ? a.row_indices.get<Index>(start + offset) : 0,
                a.column_indices.get<Index>(start + offset), a.values.get<Word>(start + offset)};
    }

    SPROCKET_DEVICE void store(const coo_view& c, int64_t to, uint32_t /*offset*/, entry loaded) const
    {
        set_entry<Index>(c, to, loaded.row, loaded.column, loaded.value);
    }
};

template <class Index, class Word>
struct dense_mover {
    static constexpr bool is_sparse = false;
    static constexpr int resident =
        sizeof(Index) + sizeof(Word) <= 8 ? tile::resident : tuning::move_marked_wide_resident;

    dense_view a;
    row_splitter rows;
    row_splitter::origin start = {};

    SPROCKET_DEVICE void move_to(int64_t position) { start = rows.at(position); }

    SPROCKET_DEVICE Word load(uint32_t offset) const
    {
        const auto [row, column] = rows.after<std::make_unsigned_t<Index>>(start, offset);
        return a.values.get<Word>(a.position(row, column));
    }

    SPROCKET_DEVICE void store(const coo_view& c, int64_t to, uint32_t offset, Word value) const
    {
        const auto [row, column] = rows.after<Index>(start, offset);
        set_entry<Index>(c, to, row, column, value);
    }
};

/// A sparse source's offsets are written by blocks after those of the tiles, which spares a launch.
SPROCKET_DEVICE void write_offsets(const mask_view& mask, index_array source, offsets_share share, int64_t block,
                                   int64_t capacity)
{
    batched(
        block * offsets_in_block + thread_index(), lesser((block + 1) * offsets_in_block, share.rows + 1),
        tile::threads, [&](int64_t row) { return mask.rank(lesser(source.get(row), mask.bits)); },
        [&](int64_t row, int64_t kept) { share.offsets.set(row, lesser(kept, capacity)); });
}

/// Lists the tile's set bits, then moves the list: work follows the kept elements, and stores are coalesced.
template <class Mover>
__global__ void SPROCKET_LAUNCH_BOUNDS(tile::threads, Mover::resident)
    move_marked_kernel(mask_view mask, Mover mover, coo_view c, offsets_share share)
{
    struct storage {
        uint16_t listed[tile::size];
    };
    auto& shared = block_shared<storage>();
    if constexpr (Mover::is_sparse) {
        if (const int64_t spare = block_index() - divide_up(mask.bits, tile::size); spare >= 0) {
            return write_offsets(mask, mover.source_offsets, share, spare, c.entries.bound);
        }
    }
    const int64_t tile_first = block_index() * tile::size;
    const int own_first = thread_index() * word_bits;
    uint32_t bits =
        tile_first + own_first < mask.bits ? mask.words<uint32_t>()[block_index() * tile::threads + thread_index()] : 0;
    const int64_t first_target = mask.rank_of_group(tile_first);

    if constexpr (!Mover::is_sparse) {
        mask.write_share(share, c.entries.bound);
    }

    const partial_sum<int> kept = block_exclusive_sum<tile::threads>(popcount(bits));
    for (int slot = kept.before; bits != 0; bits &= bits - 1) {
        shared.listed[slot++] = static_cast<uint16_t>(own_first + lowest_bit(bits));
    }
    __syncthreads();

    // Slots before the first make each wave's stores start on a line.
    const int room = count_before(c.entries.bound, first_target, kept.total);
    const int lead = room > 0 ? static_cast<int>(first_target) & (wave_size - 1) : 0;
    mover.move_to(tile_first);
    const auto listed = [&](int slot) { return shared.listed[greater(slot, 0)]; };
    batched(
        thread_index() - lead, room, tile::threads, [&](int slot) { return mover.load(listed(slot)); },
        [&](int slot, auto loaded) {
            if (slot >= 0) {
                mover.store(c, first_target + slot, listed(slot), loaded);
            }
        });
}

template <template <class, class> class Mover, class... Source>
void launch_mover(context& ctx, const mask_view& mask, const coo_view& c, offsets_share share, bool wide_source,
                  const Source&... source)
{
    with_index(wide_source || c.row_indices.wide || c.column_indices.wide, [&](auto index) {
        with_word_or_none(c.values.type, [&](auto word) {
            using mover = Mover<decltype(index), decltype(word)>;
            const int64_t spare = mover::is_sparse && share.offsets ? share.rows / offsets_in_block + 1 : 0;
            launch(ctx, move_marked_kernel<mover>, {divide_up(mask.bits, tile::size) + spare, tile::threads}, mask,
                   mover{source...}, c, share);
        });
    });
}

} // namespace

void move_marked(context& ctx, const mask_view& mask, const coo_view& a, const coo_view& c, index_array source_offsets,
                 index_array offsets)
{
    launch_mover<sparse_mover>(ctx, mask, c, {offsets, a.rows}, a.row_indices.wide || a.column_indices.wide, a,
                               source_offsets);
}

void move_marked(context& ctx, const mask_view& mask, const dense_view& a, const coo_view& c, index_array offsets)
{
    if (mask.across) {
        move_marked_across(ctx, mask, a, c, offsets);
    } else {
        launch_mover<dense_mover>(ctx, mask, c, offsets_share::among(divide_up(mask.bits, tile::size), offsets, a.rows),
                                  greater(a.rows, a.columns) > INT32_MAX, a, row_splitter(a.columns));
    }
}

} // namespace sprocket::detail
