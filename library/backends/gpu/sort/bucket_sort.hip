// The bucket sort's layout, and the tables that lead from its first pass to its second.
#include "backends/gpu/sort/bucket_sort.hpp"

#include "backends/gpu/primitives/scan.hpp"
#include "backends/gpu/primitives/search.hpp"
#include "backends/gpu/sort/bucket_tables.hpp"

namespace sprocket::detail {

namespace {

/// Transposes the table of runs, a band of tiles by as many buckets at a time, and counts each bucket's entries in
/// each band.
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::transpose_runs::threads, tuning::transpose_runs::resident)
    transpose_runs_kernel(bucket_tables tables, extent entries)
{
    using tile = tuning::transpose_runs;
    static_assert(tile::size == band_tiles * band_tiles);
    constexpr int step = tile::threads / band_tiles;
    struct storage {
        uint16_t starts[band_tiles][band_tiles + 2]; ///< with the next bucket's, which end the last one's runs
    };
    auto& shared = block_shared<storage>();
    const bucket_shape& shape = tables.shape;
    const int across = shape.buckets / band_tiles + 1;
    const int band = static_cast<int>(blockIdx.x) / across;
    const int first_bucket = static_cast<int>(blockIdx.x) % across * band_tiles;
    const int x = thread_index() % band_tiles;
    const int y = thread_index() / band_tiles;
    const int bucket = first_bucket + x;
    await_previous_kernel();
    const int tiles = count_before(divide_up(entries.get(), bucket_tile::size), band * band_tiles, band_tiles);

    const uint16_t* const from = tables.tile_runs + int64_t{band} * band_tiles * (shape.buckets + 1) + bucket;
    const auto start_at = [&](int row, int step_right) -> int {
        return row < tiles && bucket + step_right <= shape.buckets ? from[row * (shape.buckets + 1) + step_right] : 0;
    };
    int starts[tile::items];
    SPROCKET_UNROLL
    for (int k = 0; k < tile::items; ++k) {
        starts[k] = start_at(k * step + y, 0);
    }
    if (y == 0) {
        shared.starts[x][band_tiles] = static_cast<uint16_t>(start_at(x, band_tiles - x));
    }
    SPROCKET_UNROLL
    for (int k = 0; k < tile::items; ++k) {
        shared.starts[k * step + y][x] = static_cast<uint16_t>(starts[k]);
    }
    __syncthreads();

    if (y == 0 && bucket < shape.buckets) {
        int count = 0;
        for (const auto& in_tile : shared.starts) {
            count += in_tile[x + 1] - in_tile[x];
        }
        tables.band_starts[int64_t{bucket} * shape.bands + band] = count;
    }
    uint16_t* const to = tables.bucket_runs + (int64_t{first_bucket} * shape.bands + band) * band_tiles + x;
    SPROCKET_UNROLL
    for (int k = 0; k < tile::items; ++k) {
        if (const int row = k * step + y; tiles > 0 && first_bucket + row <= shape.buckets) {
            to[row * shape.bands * band_tiles] = shared.starts[x][row];
        }
    }
}

/// Every block numbers the pieces of all buckets, and then describes a piece with each thread.
__global__ void SPROCKET_LAUNCH_BOUNDS(bucket_tile::threads, 0) list_pieces_kernel(bucket_tables tables)
{
    constexpr int share = tuning::most_buckets / bucket_tile::threads + 1;
    static_assert(share * bucket_tile::threads <= bucket_tile::size);
    auto& shared = launch_shared<tile_memory>();
    const bucket_shape& shape = tables.shape;
    await_previous_kernel();
    if (block_index() == 0 && thread_index() == 0) {
        tables.next_piece[0] = tables.most_pieces;
        tables.next_piece[1] = 0;
    }
    const auto start_of = [&](int bucket) { return *tables.bands_of(lesser(bucket, shape.buckets)); };
    int pieces[share];
    int own = 0;
    bool cuts = false;
    SPROCKET_UNROLL
    for (int k = 0; k < share; ++k) {
        const int bucket = thread_index() * share + k;
        pieces[k] = (start_of(bucket + 1) - start_of(bucket) + piece_size - 1) / piece_size;
        own += pieces[k];
        cuts |= pieces[k] > 1;
    }
    int before = combine_earlier(shared, own);
    SPROCKET_UNROLL
    for (int k = 0; k < share; ++k) {
        shared.words[thread_index() * share + k] = before;
        before += pieces[k];
    }
    __syncthreads();

    const auto number = static_cast<int>(block_index() * bucket_tile::threads + thread_index());
    const auto first_piece = [&](int bucket) { return static_cast<int>(shared.words[bucket]); };
    const int bucket = first_where(0, shape.buckets, [&](int b) { return first_piece(b + 1) > number; });
    bucket_piece piece = bucket_piece::none();
    if (bucket < shape.buckets) {
        const int32_t* const bands = tables.bands_of(bucket);
        const int part = number - first_piece(bucket);
        const bool is_scattered = bands[shape.bands] - bands[0] > piece_size && shape.width > 1;
        const int first = bands[0] + part * piece_size;
        const int count = lesser(bands[shape.bands] - first, piece_size);
        piece = {bucket,
                 first,
                 count,
                 first_where(0, shape.bands, [&](int band) { return bands[band + 1] > first; }),
                 first_where(0, shape.bands, [&](int band) { return bands[band] >= first + count; }),
                 is_scattered ? bucket_tables::first_counts_row(bands[0]) + part : -1};
    }
    if (number < tables.most_pieces) {
        tables.pieces[number] = piece;
    }
    if (block_index() == 0 && cuts) {
        tables.next_piece[0] = 0;
    }
}

/// The width at which evenly spread entries fill each bucket's tile, within the limits on a bucket and on their number.
int64_t filling_width(int64_t entries, int64_t columns)
{
    const int64_t filling = columns * tuning::bucket_entries / greater<int64_t>(entries, 1);
    return greater(lesser(filling, lesser<int64_t>(columns, piece_size)), divide_up(columns, tuning::most_buckets));
}

int width_for(int64_t entries, int64_t columns, value_type type)
{
    const int64_t filling = filling_width(entries, columns);
    // Wider buckets have to be cut. They make longer runs to gather, and shorter ones to write.
    const auto widened = [&](int64_t width) {
        return static_cast<int>(greater(filling, lesser<int64_t>(columns / tuning::fewest_cut_buckets, width)));
    };
    if (filling == 1) {
        return 1;
    }
    if (entries > int64_t{tuning::most_buckets} * tuning::bucket_entries) {
        return widened(tuning::widest_cut_bucket); // most would be cut anyway
    }
    // Values that travel apart from their rows make short runs twice as dear, and long columns make cutting cheap.
    const bool has_long_columns = entries / columns >= tuning::shortest_column_to_cut;
    return widened(bytes_of(type) > 4 && has_long_columns ? tuning::long_columns_in_bucket : 0);
}

/// Each array is given the most room that it takes for this many entries or fewer.
struct bucket_layout {
    bucket_tables tables;
    grouped_tiles grouped;
    int64_t bucket_room;
    prefix_sum scan;

    bucket_layout(workspace& memory, int64_t rows, int64_t columns, int64_t entries, value_type type)
        : tables{{entries, columns, width_for(entries, columns, type)}},
          bucket_room(greater<int64_t>(divide_up(columns, filling_width(entries, columns)), tables.shape.buckets) + 1),
          scan(memory, bucket_room * tables.shape.bands, false)
    {
        const bucket_shape& shape = tables.shape;
        tables.tile_rows = memory.take<int32_t>(shape.tiles + 1);
        const int64_t counts =
            greater(int64_t{bucket_tables::first_counts_row(entries)} * shape.width, 2 * lesser(entries, columns));
        tables.column_counts = memory.take<int32_t>(greater(counts, divide_up(bucket_room * shape.tiles, 2)));
        tables.tile_runs = reinterpret_cast<uint16_t*>(tables.column_counts);
        tables.bucket_runs = memory.take<uint16_t>(bucket_room * shape.bands * band_tiles);
        tables.band_starts = memory.take<int32_t>(bucket_room * shape.bands);
        tables.most_pieces = static_cast<int>(shape.buckets + entries / piece_size);
        tables.pieces = memory.take<bucket_piece>(bucket_room + entries / piece_size);
        tables.next_piece = memory.take<int32_t>(2);
        take_entries(memory, rows, entries, type);
    }

private:
    void take_entries(workspace& memory, int64_t rows, int64_t entries, value_type type)
    {
        const int64_t room = round_up(entries, bucket_tile::size);
        const int value_bytes = bytes_of(type) == 0 ? 0 : greater(bytes_of(type), 4);
        if (value_bytes == 4) {
            grouped.pairs = memory.take<row_and_value>(room);
        } else {
            grouped.rows = memory.take<uint32_t>(room);
            grouped.values = memory.take_values(room, type);
        }
        const int64_t widest_packed = (int64_t{1} << 32) / greater<int64_t>(rows, 1);
        if (tables.shape.width > widest_packed) {
            grouped.remainders = memory.take<uint16_t>(room);
        } else if (filling_width(1, tables.shape.columns) > widest_packed) {
            // Fewer entries have wider buckets, whose remainders may need an array.
            const int64_t fewer = int64_t{tables.shape.columns} * tuning::bucket_entries / (widest_packed + 1);
            const int64_t its_bytes = round_up(lesser(fewer, entries), bucket_tile::size) * (6 + value_bytes);
            memory.take_bytes(greater<int64_t>(its_bytes - room * (4 + value_bytes), 0));
        }
    }
};

} // namespace

bool fits_buckets(int64_t rows, int64_t columns)
{
    return rows <= INT32_MAX && columns > 0 && columns <= int64_t{tuning::most_buckets} * piece_size;
}

std::size_t bucket_sort_bytes(int64_t rows, int64_t columns, int64_t entries, value_type type)
{
    return bytes_for<bucket_layout>(rows, columns, entries, type);
}

void bucket_sort(context& ctx, const coo_view& a, index_array offsets, const csr_view& t, void* buffer)
{
    const scratch<bucket_layout> work(ctx, buffer, a.rows, a.columns, a.entries.bound, t.values.type);
    const bucket_tables& tables = work->tables;
    const bucket_shape& shape = tables.shape;
    group_tiles(ctx, a, offsets, tables, work->grouped, t.values.type);
    const grid squares{int64_t{shape.buckets / band_tiles + 1} * shape.bands, tuning::transpose_runs::threads};
    launch(ctx, transpose_runs_kernel, squares.early(), tables, a.entries);
    work->scan(ctx, index_array(tables.band_starts), int64_t{shape.buckets} * shape.bands + 1);
    const grid listers{divide_up(tables.most_pieces, bucket_tile::threads), bucket_tile::threads, sizeof(tile_memory)};
    launch(ctx, list_pieces_kernel, listers.early(), tables);
    gather_pieces(ctx, tables, work->grouped, t);
}

} // namespace sprocket::detail
