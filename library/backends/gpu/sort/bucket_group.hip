// The first pass of the bucket sort: each tile of the source is sorted by bucket, and stays where it is.
#include "backends/gpu/sort/bucket_tables.hpp"

#include "backends/gpu/primitives/entry_walk.hpp"
#include "backends/gpu/primitives/for_each.hpp"
#include "model/dispatch.hpp"

namespace sprocket::detail {

namespace {

/// An index out of range becomes the last, so that it cannot lead outside an array.
SPROCKET_DEVICE int32_t without_base(uint32_t index, index_array from, int64_t limit)
{
    return static_cast<int32_t>(lesser(index - from.base, static_cast<uint32_t>(limit - 1)));
}

/// Writes a tile's rows and values in their order. load_next() is called once its loads have registers to land
/// in, if possible before the last stores, which they would wait behind.
template <class Word, class LoadNext>
SPROCKET_DEVICE void write_grouped(const sorted_tile& order, tile_slice slice, tile_words& rows, value_array from,
                                   const grouped_tiles& to, LoadNext load_next)
{
    const auto store = [&](auto* array, auto element) {
        if (slice.count > 0) {
            for_each_round([&](int round) { (array + slice.position(0))[round * wave_size] = element(round); });
        }
    };
    tile_words values;
    if constexpr (is_paired<Word>) {
        load_words(slice, static_cast<const Word*>(from.data), values);
        order.permute(rows);
        order.permute_next(values);
        load_next();
        store(slice.first < to.held ? to.pairs : to.overflow - to.held,
              [&](int round) { return row_and_value{rows[round], values[round]}; });
        return;
    }
    order.permute(rows);
    store(to.rows, [&](int round) { return rows[round]; });
    if constexpr (sizeof(Word) == 8) {
        tile_words& high = rows;
        const Word* const own = static_cast<const Word*>(from.data) + slice.position(0);
        for_each_round([&](int round) {
            const Word value = slice.has(round) ? own[round * wave_size] : 0;
            values[round] = static_cast<uint32_t>(value);
            high[round] = static_cast<uint32_t>(value >> 32);
        });
        __syncthreads();
        order.permute(values);
        order.permute_next(high);
        load_next();
        store(static_cast<Word*>(to.values.data), [&](int round) { return Word{high[round]} << 32 | values[round]; });
        return;
    }
    if constexpr (sizeof(Word) == 16) {
        const auto first = static_cast<uint32_t>(slice.position(0));
        for_each_round([&](int round) { values[round] = slice.has(round) ? first + round * wave_size : 0; });
        order.permute_next(values);
        if (slice.count > 0) {
            Word* const own = static_cast<Word*>(to.values.data) + slice.position(0);
            fetch_values<Word>(from, values, [&](int round, Word value) { own[round * wave_size] = value; });
        }
    }
    load_next();
}

/// Blocks stay, so that each can fetch its next tile while it works.
template <class Word>
__global__ void SPROCKET_LAUNCH_BOUNDS(bucket_tile::threads, bucket_tile::resident)
    group_tiles_kernel(coo_view a, row_offsets offsets, bucket_tables tables, grouped_tiles to)
{
    auto& shared = launch_shared<tile_memory>();
    const bucket_shape& shape = tables.shape;
    await_previous_kernel();
    const int64_t end = a.entries.get();
    const auto slice_of = [&](int64_t tile) { return tile_slice(tile * bucket_tile::size, end); };
    const auto bucket_of = [&](uint32_t column) {
        return shape.column_to_bucket.divide(without_base(column, a.column_indices, a.columns));
    };
    struct row_span {
        int32_t first;
        int32_t last;
    };
    const auto span_of = [&](int64_t tile) {
        const bool is_wanted = tile * bucket_tile::size < end && !a.row_indices;
        return is_wanted ? row_span{tables.tile_rows[tile], tables.tile_rows[tile + 1]} : row_span{1, 0};
    };

    tile_words columns;
    load_indices(slice_of(block_index()), a.column_indices, columns);
    row_span span = span_of(block_index());
    for (int64_t tile = block_index(); tile * bucket_tile::size < end; tile += block_count()) {
        const int64_t first = tile * bucket_tile::size;
        const int64_t next = first + block_count() * bucket_tile::size;
        const tile_slice slice = slice_of(tile);
        tile_words rows;
        if (a.row_indices) {
            load_indices(slice, a.row_indices, rows);
            prefetch_tile(a.row_indices.data, a.row_indices.element_bytes(), next, end);
            for_each_round([&](int round) { rows[round] = without_base(rows[round], a.row_indices, a.rows); });
        } else {
            __syncthreads();
            mark_rows<bucket_tile>(offsets, first, lesser(first + bucket_tile::size, end), shared.marks, [&] {
                __syncthreads();
                return interval{span.first, span.last};
            });
            spread_marks(shared, slice, rows);
        }
        span = span_of(tile + block_count());
        if constexpr (has_values<Word> && sizeof(Word) <= 8) { // wider ones would crowd the cache
            prefetch_tile(a.values.data, sizeof(Word), first, end);
        }
        const uint32_t row_scale = to.remainders != nullptr ? 1 : shape.width;
        const uint32_t remainder_scale = to.remainders != nullptr ? 0 : 1;
        tile_words buckets;
        for_each_round([&](int round) {
            const auto [bucket, remainder] = bucket_of(columns[round]);
            buckets[round] = bucket;
            rows[round] = rows[round] * row_scale + remainder * remainder_scale;
        });

        __syncthreads();
        uint16_t* const runs = tables.tile_runs + tile * shape.by_bucket.values();
        const sorted_tile order(shared, slice, buckets, shape.by_bucket,
                                [&](int bucket, int slot) { runs[bucket] = static_cast<uint16_t>(slot); });
        prefetch_tile(a.column_indices.data, a.column_indices.element_bytes(), next, end);
        offsets.prefetch<bucket_tile::threads>({span.first, span.last});
        if (to.remainders != nullptr) {
            load_indices(slice, a.column_indices, columns);
            order.permute(columns);
            uint16_t* const remainders = to.remainders + slice.position(0);
            slice.for_each([&](int round) {
                remainders[round * wave_size] = static_cast<uint16_t>(bucket_of(columns[round]).remainder);
            });
            __syncthreads();
        }
        write_grouped<Word>(order, slice, rows, a.values, to,
                            [&] { load_indices(slice_of(tile + block_count()), a.column_indices, columns); });
    }
}

/// By a wave for each tile.
void find_tile_rows(context& ctx, row_offsets a, int tiles, extent entries, int32_t* tile_rows)
{
    for_each<1>(ctx, (tiles + int64_t{1}) * widest_wave, [=] __device__(int64_t searcher) {
        const int64_t tile = searcher / widest_wave;
        if (const int64_t end = entries.get(); (tile - 1) * bucket_tile::size < end && end > 0) {
            const int64_t entry = lesser(tile * bucket_tile::size, end - 1);
            const int64_t row =
                wave_first_where(0, a.rows - 1, [&](int64_t r) { return a.offsets.get(r + 1) > entry; });
            if (searcher % widest_wave == 0) {
                tile_rows[tile] = static_cast<int32_t>(row);
            }
        }
    });
}

} // namespace

void group_tiles(context& ctx, const coo_view& a, index_array offsets, const bucket_tables& tables,
                 const grouped_tiles& to, value_type type)
{
    if (!a.row_indices) {
        find_tile_rows(ctx, {offsets, a.rows}, tables.shape.tiles, a.entries, tables.tile_rows);
    }
    with_word_or_none(type, [&](auto word) {
        launch(ctx, group_tiles_kernel<decltype(word)>, staying_blocks(ctx, tables.shape.tiles), a, {offsets, a.rows},
               tables, to);
    });
}

} // namespace sprocket::detail
