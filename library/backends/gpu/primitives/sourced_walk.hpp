// A walk over the entries of CSR whose rows are copies of rows in a source, which tells where each entry lies there.
#pragma once

#include "backends/gpu/primitives/entry_walk.hpp"

namespace sprocket::detail {

/// A wave's entries. Their source is looked up once a row, and passed on in the row's label: the position there that
/// the tile's start would have, and in the low bits the place in the tile at which the row starts.
template <class Tile>
struct sourced_slice {
    static constexpr int place_bits = bits_for(Tile::size + 1);

    wave_slice<Tile::items> entries;
    int64_t labels[Tile::items];

    SPROCKET_DEVICE static int64_t label(int64_t tile_first, int64_t row_first, uint64_t start)
    {
        const uint64_t origin = start - row_first + tile_first + Tile::size; // the size keeps it positive
        return static_cast<int64_t>(origin << place_bits | lesser<uint64_t>(row_first - tile_first, Tile::size));
    }

    /// visit(round, position in the source, whether it starts a row).
    template <class Visit>
    SPROCKET_DEVICE void for_each(Visit visit) const
    {
        entries.for_each_at_once([&](int round) {
            const int place = entries.start + entries.offset(round);
            visit(round, (labels[round] >> place_bits) + (place - Tile::size),
                  (static_cast<int>(labels[round]) & ((1 << place_bits) - 1)) == place);
        });
    }
};

template <class Tile, class Starts, class Visit>
struct visit_sourced_slices {
    row_offsets c;
    Starts starts;
    Visit visit;

    SPROCKET_DEVICE void operator()(int64_t first, int64_t end, int64_t* marks) const
    {
        sourced_slice<Tile> slice{{first, end}, {}};
        find_rows<Tile>(c, first, lesser<int64_t>(first + Tile::size, end), marks, slice.labels,
                        [&](int64_t row, interval own) { return slice.label(first, own.first, starts(row)); });
        visit(slice);
    }
};

/// Each wave calls visit(sourced_slice). starts(row) is the row's start in the source, and is asked of empty rows too.
template <class Starts, class Visit>
void for_each_sourced_slice(context& ctx, row_offsets c, extent entries, Starts starts, Visit visit)
{
    using tile = tuning::entry_walk<int64_t>;
    for_each_tile<int64_t, tile>(ctx, entries, visit_sourced_slices<tile, Starts, Visit>{c, starts, visit});
}

} // namespace sprocket::detail
