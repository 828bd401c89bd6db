// The bucket sort's layout, and the tables that lead from its first pass to its second.
#include "backends/gpu/sort/bucket_sort.hpp"

#include "backends/gpu/primitives/search.hpp"
#include "backends/gpu/sort/bucket_tables.hpp"
#include "backends/workspace.hpp"

namespace sprocket::detail {

namespace {

/// Transposes the table of runs, a band of tiles by as many buckets at a time, and writes band_sums.
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::transpose_runs::threads, tuning::transpose_runs::resident)
    transpose_runs_kernel(bucket_tables tables, extent entries)
{
    using tile = tuning::transpose_runs;
    static_assert(tile::size == band_tiles * band_tiles);
    constexpr int team = band_tiles / eight_runs::size;
    constexpr int step = tile::threads / team;
    constexpr int rounds = band_tiles / step;
    struct storage {
        alignas(4) uint16_t starts[band_tiles][band_tiles + 2];
    };
    auto& shared = block_shared<storage>();
    const bucket_shape& shape = tables.shape;
    const int across = shape.buckets / band_tiles + 1;
    const int band = static_cast<int>(blockIdx.x) / across;
    const int first_bucket = static_cast<int>(blockIdx.x) % across * band_tiles;
    const int x = thread_index() % team * eight_runs::size;
    const int y = thread_index() / team;
    await_previous_kernel();
    const int tiles = count_before(divide_up(entries.get(), bucket_tile::size), band * band_tiles, band_tiles);

    const int stride = shape.by_bucket.values();
    const uint16_t* const from = tables.tile_runs + int64_t{band} * band_tiles * stride + first_bucket + x;
    eight_runs runs[rounds] = {};
    SPROCKET_UNROLL
    for (int k = 0; k < rounds; ++k) {
        if (const int row = k * step + y; row < tiles && first_bucket + x < stride) {
            runs[k] = *reinterpret_cast<const eight_runs*>(from + row * stride);
        }
    }
    SPROCKET_UNROLL
    for (int k = 0; k < rounds * eight_runs::size; ++k) {
        shared.starts[k / eight_runs::size * step + y][x + k % eight_runs::size] =
            runs[k / eight_runs::size].starts[k % eight_runs::size];
    }
    __syncthreads();

    SPROCKET_UNROLL
    for (int k = 0; k < rounds; ++k) {
        int sum = 0;
        SPROCKET_UNROLL
        for (int i = 0; i < eight_runs::size; ++i) {
            sum += runs[k].starts[i] = shared.starts[x + i][k * step + y];
        }
        SPROCKET_UNROLL
        for (int distance = 1; distance < team; distance *= 2) {
            sum += shuffle(sum, lane_index() ^ distance);
        }
        if (const int bucket = first_bucket + k * step + y; bucket <= shape.buckets) {
            const int64_t cell = int64_t{bucket} * shape.bands + band;
            if (tiles > 0) {
                *reinterpret_cast<eight_runs*>(tables.bucket_runs + cell * band_tiles + x) = runs[k];
            }
            tables.band_sums[cell] = sum;
        }
    }
}

constexpr int buckets_in_block = tuning::for_each::threads / narrowest_wave;

/// A wave for each bucket writes where it and its bands start. The starts of its runs add up to its own.
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::for_each::threads, 0) start_bands_kernel(bucket_tables tables)
{
    const bucket_shape& shape = tables.shape;
    const auto first_bucket = static_cast<int>(block_index()) * buckets_in_block;
    await_previous_kernel();
    for (int bucket = first_bucket + wave_uniform(wave_index());
         bucket < lesser(first_bucket + buckets_in_block, shape.buckets + 1);
         bucket += tuning::for_each::threads / wave_size) {
        const int32_t* const sums = tables.band_sums + int64_t{bucket} * shape.bands;
        int start = 0;
        batched(
            lane_index(), shape.bands, wave_size, [&](int band) { return sums[band]; },
            [&](int /*band*/, int sum) { start += sum; });
        start = wave_reduce(start);
        if (lane_index() == 0) {
            tables.bucket_starts[bucket] = start;
        }
        for (int first = 0; first < shape.bands; first += wave_size) {
            const int band = first + lane_index();
            const int count = band < shape.bands && bucket < shape.buckets ? sums[shape.bands + band] - sums[band] : 0;
            const int through = start + wave_inclusive_scan(count);
            if (band < shape.bands) {
                tables.band_starts[int64_t{bucket} * shape.bands + band] = through - count;
            }
            start = shuffle(through, wave_size - 1);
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
    const auto start_of = [&](int bucket) { return tables.bucket_starts[lesser(bucket, shape.buckets)]; };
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
        // Most pieces reach into all bands, unless the matrix is banded itself.
        const int searched_for_first = bands[1] > first ? 0 : shape.bands;
        const int skipped_for_end = bands[shape.bands - 1] < first + count ? shape.bands : 0;
        piece = {bucket,
                 first,
                 count,
                 first_where(0, searched_for_first, [&](int band) { return bands[band + 1] > first; }),
                 first_where(skipped_for_end, shape.bands, [&](int band) { return bands[band] >= first + count; }),
                 is_scattered ? bucket_tables::first_counts_row(bands[0]) + part : -1};
    }
    if (number < tables.most_pieces) {
        tables.pieces[number] = piece;
    }
    if (block_index() == 0 && cuts) {
        tables.next_piece[0] = 0;
    }
}

/// The widest bucket whose remainders fit in one word with the rows.
int64_t widest_packed(int64_t rows)
{
    return (int64_t{1} << 32) / greater<int64_t>(rows, 1);
}

/// Buckets up to this wide are narrowed to that, since tiles with room to spare cost less than one more array.
int64_t widest_narrowed(int64_t rows)
{
    return widest_packed(rows) * 3 / 2;
}

int64_t narrowed(int64_t width, int64_t rows)
{
    return width <= widest_narrowed(rows) ? lesser(width, widest_packed(rows)) : width;
}

/// The width at which evenly spread entries fill each bucket's tile, within the limits on a bucket and on their number.
int64_t filling_width(int64_t entries, int64_t rows, int64_t columns)
{
    int64_t width = columns * tuning::bucket_entries / greater<int64_t>(entries, 1);
    width = lesser(width, lesser<int64_t>(columns, piece_size));
    const int64_t narrowest = divide_up(columns, tuning::most_buckets);
    return greater(widest_packed(rows) >= narrowest ? narrowed(width, rows) : width, narrowest);
}

int width_for(int64_t entries, int64_t rows, int64_t columns, value_type type)
{
    const int64_t filling = filling_width(entries, rows, columns);
    // Wider buckets have to be cut. They make longer runs to gather, and shorter ones to write.
    const auto widened = [&](int64_t width) {
        return static_cast<int>(greater(filling, lesser<int64_t>(columns / tuning::fewest_cut_buckets, width)));
    };
    if (filling == 1) {
        return 1;
    }
    if (entries > int64_t{tuning::most_buckets} * tuning::bucket_entries) {
        return widened(narrowed(tuning::widest_cut_bucket, rows)); // most would be cut anyway
    }
    // Long columns make cutting cheap. It pays where runs are very short, or values travel apart from their rows.
    const bool has_dear_runs = bytes_of(type) > 4 || columns / filling > tuning::most_buckets_with_long_runs;
    const bool has_long_columns = entries / columns >= tuning::shortest_column_to_cut;
    const int64_t cut_width = lesser<int64_t>(tuning::long_columns_in_bucket, widest_packed(rows));
    return widened(has_dear_runs && has_long_columns ? cut_width : 0);
}

/// Each array is given the most room that it takes for this many entries or fewer.
struct bucket_layout {
    bucket_tables tables;
    grouped_tiles grouped;

    bucket_layout(workspace& memory, int64_t rows, int64_t columns, int64_t entries, value_type type, int64_t ample)
        : tables{{entries, columns, width_for(entries, rows, columns, type)}}
    {
        const bucket_shape& shape = tables.shape;
        // Fewer entries may have more buckets, but only as long as they could fill them.
        const int64_t filled = lesser(entries, int64_t{tuning::most_buckets} * tuning::bucket_entries);
        const bucket_shape finest(filled, columns, static_cast<int>(filling_width(filled, rows, columns)));
        const auto runs_in = [&](int64_t tiles) {
            return greater(shape.by_bucket.values() * tiles,
                           finest.by_bucket.values() * lesser<int64_t>(tiles, finest.tiles));
        };
        const int64_t cells =
            greater((shape.buckets + int64_t{1}) * shape.bands, (finest.buckets + int64_t{1}) * finest.bands);
        tables.tile_rows = memory.take<int32_t>(shape.tiles + 1);
        const int64_t tiles_in_room = take_entries(memory, rows, entries, type, ample);
        const int64_t counts =
            greater(int64_t{bucket_tables::first_counts_row(entries)} * shape.width, 2 * lesser(entries, columns));
        tables.column_counts = memory.take<int32_t>(greater(counts, runs_in(tiles_in_room) / 2));
        tables.tile_runs = reinterpret_cast<uint16_t*>(tables.column_counts);
        tables.bucket_runs = memory.take<uint16_t>(cells * band_tiles);
        tables.band_sums = memory.take<int32_t>(cells);
        tables.band_starts = memory.take<int32_t>(cells);
        const int most_buckets = greater(shape.buckets, finest.buckets);
        tables.bucket_starts = memory.take<int32_t>(most_buckets + 1);
        tables.most_pieces = static_cast<int>(shape.buckets + entries / piece_size);
        tables.pieces = memory.take<bucket_piece>(most_buckets + entries / piece_size);
        tables.next_piece = memory.take<int32_t>(3);
        tables.late = memory.take<late_buckets>(1);
    }

private:
    /// Returns the most tiles that this many entries or fewer can have without an overflow.
    int64_t take_entries(workspace& memory, int64_t rows, int64_t entries, value_type type, int64_t ample)
    {
        const bucket_shape& shape = tables.shape;
        const bool is_packed = shape.width <= widest_packed(rows);
        const int64_t ample_tiles =
            divide_up(is_packed && bytes_of(type) == 4 ? lesser(ample, entries) : entries, bucket_tile::size);
        const int64_t held_tiles =
            greater<int64_t>(ample_tiles, shape.tiles - shape.tiles * tuning::overflowing_sixteenths / 16);
        const int64_t room = held_tiles * bucket_tile::size;
        grouped.held = held_tiles < shape.tiles ? static_cast<uint32_t>(room) : UINT32_MAX;
        const int value_bytes = bytes_of(type) == 0 ? 0 : greater(bytes_of(type), 4);
        if (value_bytes == 4) {
            grouped.pairs = memory.take<row_and_value>(room);
        } else {
            grouped.rows = memory.take<uint32_t>(room);
            grouped.values = memory.take_values(room, type);
        }
        int64_t unpacked_tiles = 0;
        if (!is_packed) {
            grouped.remainders = memory.take<uint16_t>(room);
        } else if (filling_width(1, rows, shape.columns) > widest_packed(rows)) {
            // Fewer entries have wider buckets, whose remainders may need an array.
            const int64_t fewer = int64_t{shape.columns} * tuning::bucket_entries / (widest_narrowed(rows) + 1);
            unpacked_tiles = divide_up(lesser(fewer, entries), bucket_tile::size);
            const int64_t its_bytes = unpacked_tiles * bucket_tile::size * (6 + value_bytes);
            memory.take_bytes(greater<int64_t>(its_bytes - room * (4 + value_bytes), 0));
        }
        // So few tiles have none to spare.
        return greater(greater(ample_tiles, unpacked_tiles),
                       lesser<int64_t>(shape.tiles, 16 / tuning::overflowing_sixteenths));
    }
};

} // namespace

bool fits_buckets(int64_t rows, int64_t columns)
{
    return rows <= INT32_MAX && columns > 0 && columns <= int64_t{tuning::most_buckets} * piece_size;
}

std::size_t bucket_sort_bytes(int64_t rows, int64_t columns, int64_t entries, value_type type, int64_t ample)
{
    return bytes_for<bucket_layout>(rows, columns, entries, type, ample);
}

void bucket_sort(context& ctx, const coo_view& a, index_array offsets, const csr_view& t, void* buffer, int64_t ample)
{
    const scratch<bucket_layout> work(ctx, buffer, a.rows, a.columns, a.entries.bound, t.values.type, ample);
    bucket_tables tables = work->tables;
    grouped_tiles grouped = work->grouped;
    if (grouped.held != UINT32_MAX) {
        grouped.overflow = workspace(t.indices.data).take<row_and_value>(0);
        // The target's values are free until the gather.
        tables.tile_runs = workspace(t.values.data).take<uint16_t>(0);
    }
    const bucket_shape& shape = tables.shape;
    group_tiles(ctx, a, offsets, tables, grouped, t.values.type);
    const grid squares{int64_t{shape.buckets / band_tiles + 1} * shape.bands, tuning::transpose_runs::threads};
    launch(ctx, transpose_runs_kernel, squares.early(), tables, a.entries);
    launch(ctx, start_bands_kernel, grid{shape.buckets / buckets_in_block + 1, tuning::for_each::threads}.early(),
           tables);
    const grid listers{divide_up(tables.most_pieces, bucket_tile::threads), bucket_tile::threads, sizeof(tile_memory)};
    launch(ctx, list_pieces_kernel, listers.early(), tables);
    csr_view counted = t;
    counted.entries = a.entries;
    gather_pieces(ctx, tables, grouped, counted);
}

} // namespace sprocket::detail
