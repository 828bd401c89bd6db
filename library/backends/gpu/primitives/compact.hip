#include "backends/gpu/primitives/compact.hpp"

#include "backends/gpu/primitives/block.hpp"
#include "backends/gpu/primitives/elements.hpp"
#include "backends/gpu/primitives/for_each.hpp"
#include "backends/gpu/primitives/search.hpp"
#include "model/dispatch.hpp"
#include "model/magnitude.hpp"

namespace sprocket::detail {

namespace {

constexpr int smallest_tile = tuning::compact<word128, int32_t>::size;

// A value travels with a tag, from which its coordinates are written.

struct stored_columns {
    using tag = int32_t;
    index_array columns;

    template <int Items>
    SPROCKET_DEVICE void load(wave_slice<Items> slice, tag (&tags)[Items]) const
    {
        // The base stays on for now: removing it would wait for the load.
        slice.load(tags, [&](int64_t i) { return columns.without_base().get<tag>(i); });
    }

    SPROCKET_DEVICE int origin(int64_t /*slice_first*/) const { return 0; }

    SPROCKET_DEVICE void store(const coo_view& c, int64_t to, int /*origin*/, tag column) const
    {
        c.column_indices.set<tag>(to, column - columns.base);
    }

    template <class Rank>
    SPROCKET_DEVICE void write_offsets(const coo_view& /*c*/, int /*origin*/, int /*span*/, Rank /*rank*/) const
    {
    }
};

template <class Index>
struct dense_coordinates {
    using tag = uint16_t;
    row_splitter rows;
    index_array offsets;
    index_array total;
    sprocket_outcome* outcome;

    template <int Items>
    SPROCKET_DEVICE void load(wave_slice<Items> slice, tag (&tags)[Items]) const
    {
        SPROCKET_UNROLL
        for (int round = 0; round < Items; ++round) {
            tags[round] = static_cast<tag>(slice.offset(round));
        }
    }

    SPROCKET_DEVICE row_splitter::origin origin(int64_t slice_first) const { return rows.at(slice_first); }

    SPROCKET_DEVICE void store(const coo_view& c, int64_t to, row_splitter::origin origin, tag offset) const
    {
        const auto [row, column] = rows.after<Index>(origin, offset);
        set_entry<Index>(c, to, row, column, no_word{});
    }

    /// For the rows that start among `span` elements, by a wave. rank(offset) counts what is kept before one of them.
    template <class Rank>
    SPROCKET_DEVICE void write_offsets(const coo_view& c, row_splitter::origin origin, int span, Rank rank) const
    {
        for (int64_t row = origin.row + (origin.column > 0 ? 1 : 0) + lane_index(); row <= c.rows; row += wave_size) {
            const int64_t offset = (row - origin.row) * c.columns - origin.column;
            if (offset >= span) {
                return;
            }
            const int64_t kept = rank(static_cast<tag>(offset));
            if (offsets) {
                offsets.set(row, lesser(kept, c.entries.bound));
            }
            if (total && row == c.rows) {
                total.set(0, kept);
            }
            if (outcome != nullptr && row == c.rows) {
                *outcome = outcome_of(kept, c.entries.bound);
            }
        }
    }
};

template <class Word, class Coordinates>
using tile_for = tuning::compact<Word, typename Coordinates::tag>;

/// A wave's kept elements, packed in its part of shared memory, while their place in the target is not yet known.
struct packed_slice {
    int64_t tile = -1;
    int count = 0;
    int before_in_tile = 0;
};

/// A block writes a tile out only after it has loaded and counted its next one. By then the tiles before it have long
/// been counted, so blocks hardly ever wait for each other.
template <class Word, class Coordinates>
__global__ void SPROCKET_LAUNCH_BOUNDS((tile_for<Word, Coordinates>::threads), (tile_for<Word, Coordinates>::resident))
    compact_kernel(element_sequence source, Coordinates coordinates, key_range rule, coo_view c, tile_queue queue,
                   int64_t tiles)
{
    using tile = tile_for<Word, Coordinates>;
    using Tag = typename Coordinates::tag;
    struct storage {
        Word values[tile::size];
        Tag tags[tile::size];
        int64_t taken;
    };
    auto& shared = block_shared<storage>();
    const keep_test<Word> keep(rule, source.values.type);
    const int64_t end = source.count.get();

    packed_slice waiting;
    int64_t summed_tiles = 0;
    int64_t kept_in_summed = 0;
    const auto write_out = [&] {
        kept_in_summed += queue.sum<tile::threads>(summed_tiles, waiting.tile);
        summed_tiles = waiting.tile;
        source.template prefetch_tile<tile, Word>(shared.taken * tile::size, end);
        const wave_slice<tile::items> slice(waiting.tile * tile::size, end);
        const int64_t first = kept_in_summed + waiting.before_in_tile;
        const auto origin = coordinates.origin(slice.first);
        const int room = count_before(c.entries.bound, first, waiting.count);
        for (int i = lane_index(); i < room; i += wave_size) {
            coordinates.store(c, first + i, origin, shared.tags[slice.start + i]);
            if (c.values.data != nullptr) {
                c.values.set(first + i, shared.values[slice.start + i]);
            }
        }
        coordinates.write_offsets(c, origin, tile::items * wave_size, [&](Tag offset) {
            return first + first_where(0, waiting.count, [&](int i) { return shared.tags[slice.start + i] >= offset; });
        });
        wave_sync();
    };

    if (thread_index() == 0) {
        shared.taken = queue.take();
    }
    __syncthreads();
    for (int64_t current = shared.taken; current < tiles;) {
        const wave_slice<tile::items> slice(current * tile::size, end);
        Word values[tile::items];
        Tag tags[tile::items];
        source.load(slice, values);
        coordinates.load(slice, tags);
        uint32_t kept = 0;
        SPROCKET_UNROLL
        for (int round = 0; round < tile::items; ++round) {
            kept |= keep(values[round]) ? 1U << round : 0;
        }
        kept &= slice.rounds_held();
        const int count = wave_reduce(popcount(kept));
        const partial_sum<int> in_tile = sum_over_waves<tile::threads>(count);

        if (thread_index() == 0) {
            queue.publish(current, in_tile.total);
            shared.taken = queue.take();
        }

        if (waiting.tile >= 0) {
            write_out();
        }
        waiting = {current, count, in_tile.before};
        int slot = slice.start;
        SPROCKET_UNROLL
        for (int round = 0; round < tile::items; ++round) {
            const bool own = (kept >> round & 1) != 0;
            const lane_mask votes = ballot(own);
            const int own_slot = slot + popcount(votes & lanes_before());
            if (own) {
                shared.values[own_slot] = values[round];
                shared.tags[own_slot] = tags[round];
            }
            slot += popcount(votes);
        }

        __syncthreads();
        current = shared.taken;
    }
    if (waiting.tile >= 0) {
        write_out();
    }
}

template <class Word, class Coordinates>
void launch_compact(context& ctx, const element_sequence& source, Coordinates coordinates, key_range rule, coo_view c,
                    const tile_queue& queue)
{
    using tile = tile_for<Word, Coordinates>;
    c.values.data = c.values.type == SPROCKET_PATTERN ? nullptr : c.values.data;
    const int64_t tiles = source.count.bound / tile::size + 1; // the end has an offset too
    queue.reset(ctx, tiles);
    launch(ctx, compact_kernel<Word, Coordinates>, resident_grid(ctx, tiles, tile::threads), source, coordinates, rule,
           c, queue, tiles);
}

} // namespace

void write_outcome(context& ctx, extent needed, int64_t capacity, sprocket_outcome* outcome, int32_t* flag)
{
    for_each<1>(ctx, outcome != nullptr || flag != nullptr ? 1 : 0, [=] __device__(int64_t /*only*/) {
        if (outcome != nullptr) {
            *outcome = outcome_of(needed.get(), capacity);
        } else if (needed.get() > capacity && *flag == SPROCKET_NO_DEFECT) {
            // The report of a damaged matrix, if one is waiting, is the graver.
            *flag = context::unseen_overflow;
        }
    });
}

compaction::compaction(workspace& memory, int64_t elements) : queue_(memory, elements / smallest_tile + 1) {}

void compaction::operator()(context& ctx, const csr_view& a, key_range rule, const coo_view& c) const
{
    with_typed_word(a.values.type, [&](auto word) {
        launch_compact<decltype(word)>(ctx, {a.values, a.entries}, stored_columns{a.indices}, rule, c, queue_);
    });
}

void compaction::operator()(context& ctx, const dense_view& a, key_range rule, coo_view c, index_array offsets,
                            index_array total, sprocket_outcome* outcome) const
{
    c.rows = a.rows;
    c.columns = a.columns;
    with_index(c.row_indices.wide || c.column_indices.wide, [&](auto index) {
        with_word(a.values.type, [&](auto word) {
            launch_compact<decltype(word)>(
                ctx, element_sequence(a),
                dense_coordinates<decltype(index)>{row_splitter(a.columns), offsets, total, outcome}, rule, c, queue_);
        });
    });
}

} // namespace sprocket::detail
