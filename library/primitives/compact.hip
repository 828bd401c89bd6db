#include "primitives/compact.hpp"

#include "core/dispatch.hpp"
#include "primitives/block.hpp"
#include "primitives/elements.hpp"
#include "primitives/magnitude.hpp"

namespace sprocket::detail {

namespace {

constexpr int smallest_tile = tuning::compact<word128, int64_t>::size;

// A value travels with a tag, from which its coordinates are written.

template <class Index>
struct stored_columns {
    using tag = Index;
    index_array columns;

    template <int Items>
    SPROCKET_DEVICE void load(wave_slice<Items> slice, tag (&tags)[Items]) const
    {
        slice.load(tags, [&](int64_t i) { return columns.get<Index>(i); });
    }

    SPROCKET_DEVICE void store(const coo_view& c, int64_t to, int64_t /*slice_first*/, tag column) const
    {
        c.column_indices.set<Index>(to, column);
    }
};

struct dense_coordinates {
    using tag = uint16_t;
    divisor columns;

    template <int Items>
    SPROCKET_DEVICE void load(wave_slice<Items> slice, tag (&tags)[Items]) const
    {
        SPROCKET_UNROLL
        for (int round = 0; round < Items; ++round) {
            tags[round] = static_cast<tag>(slice.offset(round));
        }
    }

    SPROCKET_DEVICE void store(const coo_view& c, int64_t to, int64_t slice_first, tag offset) const
    {
        const auto [row, column] = columns.divide(slice_first + offset);
        if (c.row_indices) {
            c.row_indices.set(to, row);
        }
        c.column_indices.set(to, column);
    }
};

template <class Word, class Coordinates>
using tile_for = tuning::compact<Word, typename Coordinates::tag>;

/// Each wave packs what it keeps into its part of shared memory, where it waits out the look-back.
template <class Word, class Coordinates>
__global__ void SPROCKET_LAUNCH_BOUNDS((tile_for<Word, Coordinates>::threads), (tile_for<Word, Coordinates>::resident))
    compact_kernel(element_sequence source, Coordinates coordinates, keep_rule rule, coo_view c, mask_view record,
                   look_back chain)
{
    using tile = tile_for<Word, Coordinates>;
    using Tag = typename Coordinates::tag;
    struct storage {
        Word values[tile::size];
        Tag tags[tile::size];
    };
    auto& shared = block_shared<storage>();
    const int64_t tile_index = chain.take_tile();
    const wave_slice<tile::items> slice(tile_index * tile::size, source.count.get());

    Word values[tile::items];
    Tag tags[tile::items];
    source.load(slice, values);
    coordinates.load(slice, tags);

    const keep_test<Word> keep(rule, source.values.type);
    int packed = 0;
    lane_mask own_votes = 0;
    SPROCKET_UNROLL
    for (int round = 0; round < tile::items; ++round) {
        const bool kept = slice.has(round) && keep(values[round]);
        const lane_mask votes = ballot(kept);
        if (kept) {
            const int slot = slice.start + packed + popcount(votes & lanes_before());
            shared.values[slot] = values[round];
            shared.tags[slot] = tags[round];
        }
        packed += popcount(votes);
        own_votes = round == lane_index() ? votes : own_votes;
    }
    if (record.groups != nullptr) {
        record.store(slice, own_votes);
    }

    const partial_sum<int> in_tile = sum_over_waves<tile::threads>(packed);
    const int64_t first = chain.sum_before(tile_index, in_tile.total) + in_tile.before;
    const int room = count_before(c.entries.bound, first, packed);
    for (int i = lane_index(); i < room; i += wave_size) {
        coordinates.store(c, first + i, slice.first, shared.tags[slice.start + i]);
        if (c.values.data != nullptr) {
            c.values.set(first + i, shared.values[slice.start + i]);
        }
    }
}

template <class Coordinates>
void launch_compact(context& ctx, const element_sequence& source, Coordinates coordinates, keep_rule rule, coo_view c,
                    const mask_view& record, const look_back& chain)
{
    c.values.data = c.values.type == SPROCKET_PATTERN ? nullptr : c.values.data;
    with_word(source.values.type, [&](auto word) {
        using tile = tile_for<decltype(word), Coordinates>;
        const int64_t tiles =
            divide_up(record.groups != nullptr ? record.padded_bits() : source.count.bound, tile::size);
        chain.reset(ctx, tiles);
        launch(ctx, compact_kernel<decltype(word), Coordinates>, {tiles, tile::threads}, source, coordinates, rule, c,
               record, chain);
    });
}

} // namespace

compaction::compaction(workspace& memory, int64_t elements) : chain_(memory, elements / smallest_tile + 1) {}

void compaction::operator()(context& ctx, const csr_view& a, keep_rule rule, const coo_view& c,
                            const mask_view& record) const
{
    with_index(a.indices.wide || c.column_indices.wide, [&](auto index) {
        launch_compact(ctx, {a.values, a.entries}, stored_columns<decltype(index)>{a.indices}, rule, c, record, chain_);
    });
}

void compaction::operator()(context& ctx, const dense_view& a, keep_rule rule, const coo_view& c,
                            const mask_view& record) const
{
    launch_compact(ctx, element_sequence(a), dense_coordinates{divisor(a.columns)}, rule, c, record, chain_);
}

} // namespace sprocket::detail
