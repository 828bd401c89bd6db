// What the two passes of the bucket sort share.
#pragma once

#include "backends/gpu/primitives/divisor.hpp"
#include "backends/gpu/sort/tile_sort.hpp"
#include "model/views.hpp"

namespace sprocket::detail {

/// A band is as many tiles as one wave looks up a bucket's runs in.
constexpr int band_tiles = widest_wave;
/// Leaves room for a piece's lead.
constexpr int piece_size = bucket_tile::size - narrowest_wave;

/// The unit in which the table of runs is transposed.
struct alignas(16) eight_runs {
    static constexpr int size = 8;
    uint16_t starts[size];
};

/// An entry's remainder is its column within its bucket.
struct bucket_shape {
    int columns;
    int width; ///< of a bucket, in columns
    int buckets;
    int tiles;
    int bands;
    narrow_divisor column_to_bucket;
    digit_counters by_bucket; ///< with some more, which start at the end of the tile
    digit_counters by_remainder;

    bucket_shape(int64_t entries, int64_t columns, int width)
        : columns(static_cast<int>(columns)), width(width), buckets(static_cast<int>(divide_up(columns, width))),
          tiles(static_cast<int>(divide_up(entries, bucket_tile::size))),
          bands(static_cast<int>(greater<int64_t>(divide_up(tiles, band_tiles), 1))), column_to_bucket(width),
          by_bucket(runs_in_tile(buckets)), by_remainder(width), reciprocal_(UINT32_MAX / width)
    {
    }

    static int runs_in_tile(int64_t buckets) { return static_cast<int>(round_up(buckets + 1, eight_runs::size)); }

    struct unpacked {
        uint32_t row;
        uint32_t remainder;
    };

    /// From row * width + remainder, which may need all 32 bits. The estimate is at most one too small.
    SPROCKET_DEVICE unpacked unpack(uint32_t packed) const
    {
        const uint32_t estimate = multiply_high(packed, reciprocal_);
        const uint32_t rest = packed - estimate * width;
        return {estimate + (rest >= static_cast<uint32_t>(width) ? 1 : 0), lesser(rest, rest - width)};
    }

private:
    uint32_t reciprocal_;
};

/// Values of up to 4 bytes lie beside their rows, since a short run costs the gather a request for each array.
template <class Word>
constexpr bool is_paired = has_values<Word> && sizeof(Word) <= 4;

struct alignas(8) row_and_value {
    uint32_t row;
    uint32_t value;
};

/// The entries between the passes, in whole tiles.
struct grouped_tiles {
    /// Null where each row can be stored as row * width + remainder.
    uint16_t* remainders = nullptr;
    /// If not null, it stands for the other two.
    row_and_value* pairs = nullptr;
    uint32_t* rows = nullptr;
    value_array values;
    /// If not null, the pairs from position `held` on. They lie in the target's indices: see bucket_overflow.hip.
    row_and_value* overflow = nullptr;
    uint32_t held = UINT32_MAX;

    SPROCKET_DEVICE row_and_value* pair_at(uint32_t position) const
    {
        return (position < held ? pairs : overflow - held) + position;
    }
    /// Where a pair of the overflow goes when the target needs its memory.
    SPROCKET_DEVICE row_and_value* refuge_of(uint32_t position) const { return pairs + (2 * held - 1 - position); }
};

/// The first buckets are *late*: their indices would overwrite the overflow, so they wait for a second gather.
struct late_buckets {
    int buckets;
    int pieces;
    /// Whether the refuges are not all free. The values of late buckets then go with the first gather, and make room.
    int is_crowded;
};

/// As many of one bucket's entries as a block sorts at once, in the order of the source.
struct bucket_piece {
    int bucket;
    int first; ///< among the entries of all buckets
    int count; ///< 0 past the last piece
    int first_band;
    int end_band;
    int counts_row; ///< in column_counts, or -1 if the piece's entries end up side by side

    SPROCKET_DEVICE static bucket_piece none() { return {0, 0, 0, 0, 0, -1}; }
    /// Its tile starts with so many empty places, which aligns the stores of each wave.
    SPROCKET_DEVICE int lead() const { return first & (narrowest_wave - 1); }
};

struct bucket_tables {
    bucket_shape shape;
    int32_t* tile_rows = nullptr;     ///< for a CSR source, the row of each tile's first entry, and of the last
    uint16_t* tile_runs = nullptr;    ///< for each tile, then each value of by_bucket: where the run starts in the tile
    uint16_t* bucket_runs = nullptr;  ///< the same, transposed
    int32_t* band_sums = nullptr;     ///< for each bucket and the end, then each band: the sum of those starts
    int32_t* band_starts = nullptr;   ///< for each bucket, then each band: how many entries come before
    int32_t* bucket_starts = nullptr; ///< those of each first band, side by side
    bucket_piece* pieces = nullptr;
    int most_pieces = 0;
    int32_t* next_piece = nullptr; ///< to count the columns of, to gather, and to gather late
    late_buckets* late = nullptr;
    int32_t* column_counts = nullptr; ///< a row of `width` for each piece of a cut bucket; takes over from tile_runs

    SPROCKET_DEVICE const int32_t* bands_of(int bucket) const { return band_starts + int64_t{bucket} * shape.bands; }
    SPROCKET_DEVICE const uint16_t* runs_of(int bucket) const
    {
        return bucket_runs + int64_t{bucket} * shape.bands * band_tiles;
    }
    SPROCKET_DEVICE int32_t* counts_in(int row) const { return column_counts + int64_t{row} * shape.width; }
    /// Of the bucket that starts there. One that is cut has at most a piece for each half piece_size of its entries.
    SPROCKET_HOST_DEVICE static int first_counts_row(int64_t start) { return static_cast<int>(2 * start / piece_size); }
};

/// The first pass. Writes `to` and tile_runs.
void group_tiles(context& ctx, const coo_view& a, index_array offsets, const bucket_tables& tables,
                 const grouped_tiles& to, value_type type);

/// The second pass, once the pieces are listed.
void gather_pieces(context& ctx, const bucket_tables& tables, const grouped_tiles& from, const csr_view& t);

/// Ahead of a gather with an overflow: writes tables.late, and the first piece to gather.
void find_late_buckets(context& ctx, const bucket_tables& tables, const grouped_tiles& from, const csr_view& t);

/// After that gather: moves what the late buckets need of the overflow to its refuges.
void clear_overflow(context& ctx, const bucket_tables& tables, const grouped_tiles& from, extent entries);

} // namespace sprocket::detail
