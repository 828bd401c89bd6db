// A radix sort of each row that would take too many merges. A row is cut into large tiles, and a pass has three steps:
// count each tile's digits, sum each digit's counts along the row, and move the tiles' entries.
#include "backends/gpu/sort/sort_rows.hpp"

#include "backends/gpu/sort/digit_rank.hpp"
#include "backends/gpu/sort/tile_sort.hpp"

namespace sprocket::detail {

namespace {

/// A tile, and its place in its row.
struct row_tile : chunk {
    int number;
    int siblings;
    int32_t* counts; ///< of its row: for each digit, then each tile

    SPROCKET_DEVICE int32_t* counts_of(int digit) const { return counts + digit * siblings; }
};

struct huge_pass {
    chunk_list list;
    int32_t* counts;
    digit by;
    sortable from;
    sortable to;

    /// visit(tile, the next one or an empty one) by the whole block, for its share of the tiles.
    template <class Visit>
    SPROCKET_DEVICE void for_each_tile(Visit visit) const
    {
        await_previous_kernel();
        const int64_t tiles = list.counts->huge_parts;
        const auto listed = [&](int64_t i) { return i < tiles ? list.huge_parts[i] : chunk{}; };
        chunk next = listed(block_index());
        for (int64_t i = block_index(); i < tiles; i += block_count()) {
            const chunk own = next;
            next = listed(i + block_count());
            const auto number = static_cast<int>(own.first - own.row_first) / bucket_tile::size;
            const auto siblings = static_cast<int>(own.row_end - own.row_first - 1) / bucket_tile::size + 1;
            visit(row_tile{own, number, siblings, counts + (i - number) * most_digit_values}, next);
        }
    }
};

/// Indices that fit 32 bits, to an array of either width.
template <class Target>
SPROCKET_DEVICE void store_indices(tile_slice slice, index_array to, const tile_words& words, Target target)
{
    if (to.wide) {
        slice.for_each(
            [&](int round) { static_cast<int64_t*>(to.data)[target(round)] = static_cast<int32_t>(words[round]); });
    } else {
        slice.for_each([&](int round) { static_cast<uint32_t*>(to.data)[target(round)] = words[round]; });
    }
}

/// Also copies the tiles to `to`, unless that is null.
__global__ void SPROCKET_LAUNCH_BOUNDS(bucket_tile::threads, tuning::count_columns_resident)
    count_tiles_kernel(huge_pass job)
{
    struct storage {
        int32_t counts[most_digit_values];
    };
    auto& shared = block_shared<storage>();
    job.for_each_tile([&](const row_tile& own, chunk next) {
        const tile_slice slice(own.first, own.row_end);
        tile_words words;
        load_indices(slice, job.from.keys, words);
        if (job.to.values) {
            prefetch_tile(job.from.values.data, job.from.values.element_bytes(), own.first, own.row_end);
        }
        prefetch_tile(job.from.keys.data, job.from.keys.element_bytes(), next.first, next.row_end);
        if (thread_index() < job.by.values()) {
            shared.counts[thread_index()] = 0;
        }
        __syncthreads();
        for_each_round([&](int round) { words[round] -= job.from.keys.base; });
        slice.for_each([&](int round) { atomic_add(&shared.counts[job.by.of(words[round])], 1); });
        __syncthreads();
        if (thread_index() < job.by.values()) {
            own.counts_of(thread_index())[own.number] = shared.counts[thread_index()];
        }
        if (job.to.keys) {
            store_indices(slice, job.to.keys, words, [&](int round) { return slice.position(round); });
        }
        if (job.to.values.wide) {
            batched<2 * tuning::batch>(
                thread_index(), count_before(own.row_end, own.first, bucket_tile::size), bucket_tile::threads,
                [&](int i) { return job.from.values.get(own.first + i); },
                [&](int i, int64_t value) { job.to.values.set(own.first + i, value); });
        } else if (job.to.values) {
            load_indices(slice, job.from.values, words);
            store_indices(slice, job.to.values, words, [&](int round) { return slice.position(round); });
        }
    });
}

/// The digits of a row are dealt to the waves of its tiles' blocks. The sums are inclusive.
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::sum_tiles::threads, 0) sum_tiles_kernel(huge_pass job)
{
    using tile = tuning::sum_tiles;
    job.for_each_tile([&](const row_tile& own, chunk /*next*/) {
        for (int digit = own.number + wave_uniform(wave_index()) * own.siblings; digit < job.by.values();
             digit += tile::threads / wave_size * own.siblings) {
            int32_t* const counts = own.counts_of(digit);
            int before = 0;
            for (int first = 0; first < own.siblings; first += tile::items * wave_size) {
                const auto slice =
                    wave_slice<tile::items>::of(first, count_before(own.siblings, first, tile::items * wave_size));
                int loaded[tile::items];
                slice.load(loaded, [&](int64_t i) { return counts[i]; });
                SPROCKET_UNROLL
                for (int round = 0; round < tile::items; ++round) {
                    const int through = wave_inclusive_scan(loaded[round]);
                    if (slice.has(round)) {
                        counts[slice.position(round)] = before + through;
                    }
                    before += shuffle(through, wave_size - 1);
                }
            }
        }
    });
}

struct move_memory {
    tile_memory tile;
    int32_t slot_to_target[most_digit_values]; ///< within the row
};

__global__ void SPROCKET_LAUNCH_BOUNDS(bucket_tile::threads, bucket_tile::resident)
    move_tiles_kernel(huge_pass job, digit_counters counters)
{
    auto& shared = launch_shared<move_memory>();
    job.for_each_tile([&](const row_tile& own, chunk next) {
        const tile_slice slice(own.first, own.row_end);
        tile_words words;
        load_indices(slice, job.from.keys, words);
        const bool owns_digit = thread_index() < job.by.values();
        const int32_t* const counts = own.counts_of(owns_digit ? thread_index() : 0);
        const int in_row = owns_digit ? counts[own.siblings - 1] : 0;
        const int in_earlier_tiles = own.number > 0 ? counts[own.number - 1] : 0;
        if (job.from.values) {
            prefetch_tile(job.from.values.data, job.from.values.element_bytes(), own.first, own.row_end);
        }
        __syncthreads();
        const int start = combine_earlier(shared.tile, in_row) + in_earlier_tiles;
        tile_words digits;
        for_each_round([&](int round) {
            words[round] -= job.from.keys.base;
            digits[round] = job.by.of(words[round]);
            words[round] += job.to.keys.base;
        });
        // Each digit is visited by the thread of its number.
        const sorted_tile order(shared.tile, slice, digits, counters,
                                [&](int digit, int slot) { shared.slot_to_target[digit] = start - slot; });
        prefetch_tile(job.from.keys.data, job.from.keys.element_bytes(), next.first, next.row_end);
        const auto target = [&](int round) {
            return own.row_first + (shared.slot_to_target[order.digit(round)] + slice.start + slice.offset(round));
        };

        tile_words values;
        if (job.from.values && !job.from.values.wide) {
            load_indices(slice, job.from.values, values);
        }
        order.permute(words);
        store_indices(slice, job.to.keys, words, target);
        if (job.from.values.wide) {
            const auto* const from = static_cast<const uint64_t*>(job.from.values.data);
            for_each_round([&](int round) {
                const uint64_t value = slice.has(round) ? from[slice.position(round)] : 0;
                values[round] = static_cast<uint32_t>(value);
                words[round] = static_cast<uint32_t>(value >> 32);
            });
            order.permute_next(values);
            order.permute_next(words);
            slice.for_each([&](int round) {
                static_cast<uint64_t*>(job.to.values.data)[target(round)] =
                    uint64_t{words[round]} << 32 | values[round];
            });
        } else if (job.from.values) {
            order.permute_next(values);
            slice.for_each(
                [&](int round) { static_cast<uint32_t*>(job.to.values.data)[target(round)] = values[round]; });
        }
    });
}

} // namespace

void sort_huge_rows(context& ctx, const chunk_list& list, int32_t* counts, int64_t columns, sort_ends ends,
                    sortable spare)
{
    const digit_sequence digits = digit_sequence::for_keys_below(greater<int64_t>(columns, 2));
    const int64_t tiles = list.huge_capacity;
    sortable from = ends.from;
    for (int pass = 0; pass < digits.count; ++pass) {
        // Passes alternate so as to end at home. If the first would stay there, it starts from a copy.
        const sortable to = (digits.count - pass) % 2 == 1 ? ends.to : spare;
        const bool copies = from.keys.data == to.keys.data;
        launch(ctx, count_tiles_kernel,
               resident_grid(ctx, tiles, bucket_tile::threads, tuning::count_columns_resident).early(),
               {list, counts, digits[pass], from, copies ? spare : sortable{}});
        const huge_pass job{list, counts, digits[pass], copies ? spare : from, to};
        launch(ctx, sum_tiles_kernel, resident_grid(ctx, tiles, tuning::sum_tiles::threads).early(), job);
        launch(ctx, move_tiles_kernel, staying_blocks<move_memory>(ctx, tiles), job, digit_counters(job.by.values()));
        from = to;
    }
}

} // namespace sprocket::detail
