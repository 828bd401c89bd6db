#include "backends/gpu/sort/patch_transpose.hpp"

#include "backends/gpu/primitives/block.hpp"
#include "backends/gpu/primitives/narrow.hpp"
#include "backends/gpu/primitives/scan.hpp"
#include "backends/gpu/primitives/search.hpp"
#include "backends/gpu/sort/bucket_sort.hpp"
#include "model/dispatch.hpp"

namespace sprocket::detail {

namespace {

/// The rows of a band, and the most columns of a strip. A block that moves a patch has a thread for each.
constexpr int side = tuning::patch_side;
/// So many neighbouring strips of a band are counted by one block, whose waves have a lane for each.
constexpr int counted_strips = narrowest_wave;

struct patch_tables {
    /// The bits of `reciprocal`'s fraction: enough to divide any of a block's columns by `width` exactly, and few
    /// enough that no product overflows, even for a lane past the end of a row.
    static constexpr int precision = 22;

    int width; ///< of a strip
    uint32_t reciprocal;
    int strips;
    int bands;
    int32_t* row_runs = nullptr;    ///< for each row, then each strip and the end: where the run starts in the source
    int32_t* column_runs = nullptr; ///< for each column, then each band: the same in the target, and at first a count
    int32_t* left_over = nullptr;   ///< how many entries the bucket sort gets: all or none

    patch_tables(int64_t rows, int64_t columns, int width)
        : width(width), reciprocal((1U << precision) / width + 1), strips(static_cast<int>(divide_up(columns, width))),
          bands(static_cast<int>(divide_up(rows, side)))
    {
    }

    /// The column and the strip are numbered within a counting block, whose last strip takes all that lies beyond.
    SPROCKET_DEVICE int strip_of(int column) const
    {
        return lesser(static_cast<int>(reciprocal * column >> precision), counted_strips - 1);
    }
    SPROCKET_DEVICE int32_t* runs_of_row(int64_t row) const { return row_runs + row * (strips + 1); }
    SPROCKET_DEVICE int32_t* runs_of_column(int64_t column) const { return column_runs + column * bands; }
};

/// visit(the low half of the first index, the step to the next). The test of the width stays outside the visitor's
/// loop.
template <class Visit>
SPROCKET_DEVICE void with_low_halves(index_array indices, Visit visit)
{
    const auto* const halves = static_cast<const uint32_t*>(indices.data);
    indices.wide ? visit(halves, int64_t{2}) : visit(halves, int64_t{1});
}

struct count_memory {
    using tile = tuning::count_patches;

    /// For each column, then for strays from other strips, then for each lane past the end of a row.
    uint32_t counts[counted_strips * side + 1 + tile::items * wave_size];
    uint32_t run_lengths[tile::threads]; ///< for each wave, then each strip
    int32_t ends[2][side];               ///< of each row's entries in the block's strips
};

/// A wave counts the entries [first, end) of a row by column and by strip. Returns whether their columns ascend.
SPROCKET_DEVICE bool count_row(count_memory& shared, const patch_tables& tables, index_array indices, int first,
                               int end, int first_column, uint32_t columns)
{
    constexpr int items = tuning::count_patches::items;
    bool ascends = first <= end;
    int last = -1;
    for (; first < end; first += items * wave_size) {
        const auto slice = wave_slice<items>::of(first, lesser(end - first, items * wave_size));
        uint32_t held[items] = {};
        with_low_halves(indices, [&](const uint32_t* halves, int64_t step) {
            const uint32_t* const own = halves + step * slice.position(0);
            slice.for_each([&](int round) { held[round] = own[step * round * wave_size]; });
        });
        SPROCKET_UNROLL
        for (int round = 0; round < items; ++round) {
            const uint32_t column = lesser(held[round] - indices.base - first_column, columns);
            const auto own = static_cast<int>(slice.has(round) ? column : columns + 1 + slice.offset(round));
            // The first lane looks at the last one, which shows it its column of the previous round.
            ascends &= shuffle(lane_index() == wave_size - 1 ? last : own, lane_index() - 1) < own;
            last = own;
            atomicAdd(&shared.counts[own], 1U);
            atomicAdd(&shared.run_lengths[wave_index() * wave_size + tables.strip_of(own)], 1U);
        }
    }
    return ballot(!ascends) == 0;
}

__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::count_patches::threads, tuning::count_patches::resident)
    count_patches_kernel(csr_view a, patch_tables tables)
{
    constexpr int threads = tuning::count_patches::threads;
    static_assert(threads == 2 * side);
    auto& shared = block_shared<count_memory>();
    const int blocks_in_band = (tables.strips + counted_strips - 1) / counted_strips;
    const int band = static_cast<int>(blockIdx.x) / blocks_in_band;
    const int first_strip = static_cast<int>(blockIdx.x) % blocks_in_band * counted_strips;
    const int strips = lesser(tables.strips - first_strip, counted_strips);
    const int first_column = first_strip * tables.width;
    const int columns = count_before(a.columns, first_column, strips * tables.width);
    const int64_t first_row = int64_t{band} * side;
    const int rows = count_before(a.rows, first_row, side);
    const auto entries = static_cast<int>(a.entries.get());
    for (int column = thread_index(); column <= columns; column += threads) {
        shared.counts[column] = 0;
    }
    shared.run_lengths[thread_index()] = 0;
    if (const int row = thread_index() % side; row < rows) {
        const int first = entries == 0 ? 0 : count_before(a.offsets.get(first_row + row), 0, entries);
        const int end = entries == 0 ? 0 : count_before(a.offsets.get(first_row + row + 1), 0, entries);
        // Neighbouring blocks make the same search, so between them they see the whole row, whatever its order.
        const int edge = first_column + thread_index() / side * columns;
        const auto reaches = [&](int entry) { return get_as<int64_t, int32_t>(a.indices, entry) >= edge; };
        shared.ends[thread_index() / side][row] = edge == 0           ? first
                                                  : edge == a.columns ? end
                                                                      : first_where(first, end, reaches);
    }
    __syncthreads();

    bool ascends = true;
    for (int row = wave_uniform(wave_index()); row < rows && ascends; row += threads / wave_size) {
        const int first = wave_uniform(shared.ends[0][row]);
        const int end = wave_uniform(shared.ends[1][row]);
        ascends = count_row(shared, tables, a.indices, first, end, first_column, columns);
        wave_sync();
        const auto length = static_cast<int>(shared.run_lengths[thread_index()]);
        shared.run_lengths[thread_index()] = 0;
        const int start = first + wave_inclusive_scan(length) - length;
        int32_t* const runs = tables.runs_of_row(first_row + row) + first_strip;
        if (lane_index() < strips) {
            runs[lane_index()] = start;
        }
        if (lane_index() == 0 && first_strip + strips == tables.strips) {
            runs[strips] = end;
        }
        wave_sync();
    }
    __syncthreads();
    if (lane_index() == 0 && (!ascends || shared.counts[columns] != 0)) {
        *tables.left_over = entries;
    }
    for (int column = thread_index(); column < columns; column += threads) {
        tables.runs_of_column(first_column + column)[band] = static_cast<int32_t>(shared.counts[column]);
    }
}

// An entry's *place* is its number in the patch by row, and its *slot* is the same by column. Its *tag* is its column
// in the strip times `side`, plus its row in the band.

/// A word of the mask marks so many rows of one column. Its upper half is the slot of the first marked one.
constexpr int word_rows = 16;
constexpr int column_words = side / word_rows;

template <class Word>
struct patch_memory {
    static constexpr int size = tuning::patch<Word>::size;

    struct ranking {
        uint32_t mask[side * (column_words + 1)]; ///< a gap after each column spreads them over the banks
        uint8_t rows[size];                       ///< by place
    };
    struct staging {
        Word values[size]; ///< by slot
        uint16_t tags[size];
    };
    union {
        ranking ranked;
        staging staged;
    };
    int32_t place_to_source[side]; ///< for each row
    int32_t slot_to_target[side];  ///< for each column

    SPROCKET_DEVICE uint32_t* word_of(uint32_t tag) { return ranked.mask + (tag / word_rows + tag / side); }
};

/// Numbers the marked entries by column, by the whole block. Returns the slots of the thread's column.
SPROCKET_DEVICE interval rank_marks(uint32_t* words, bool has_column)
{
    int count = 0;
    if (has_column) {
        SPROCKET_UNROLL
        for (int i = 0; i < column_words; ++i) {
            count += popcount(words[i]);
        }
    }
    const int first = block_exclusive_sum<side>(count).before;
    if (has_column) {
        uint32_t slot = first;
        SPROCKET_UNROLL
        for (int i = 0; i < column_words; ++i) {
            const uint32_t marks = words[i];
            words[i] = slot << word_rows | marks;
            slot += popcount(marks);
        }
    }
    return {first, first + count};
}

/// Sorts up to a tile of the `count` places by column, from the source into shared.staged. By the whole block, once the
/// places have their rows. Returns the slots of the thread's column.
template <class Word>
SPROCKET_DEVICE interval stage_patch(patch_memory<Word>& shared, const csr_view& a, int first_column, bool has_column,
                                     int count)
{
    constexpr int items = tuning::patch<Word>::items;
    const int own = thread_index();
    uint32_t* const own_words = shared.word_of(own * side);
    if (has_column) {
        SPROCKET_UNROLL
        for (int i = 0; i < column_words; ++i) {
            own_words[i] = 0;
        }
    }
    __syncthreads();

    // Past the end a thread repeats its last entry, which is cheaper than a test at every step.
    const int last = own + (count - 1 - own) / side * side;
    const auto for_each_item = [&](auto visit) {
        if (own < count) {
            SPROCKET_UNROLL
            for (int k = 0; k < items; ++k) {
                visit(k);
            }
        }
    };
    uint32_t tags[items] = {}; // and later the slots, in their upper halves
    uint32_t columns[items] = {};
    Word values[items] = {};
    with_low_halves(a.indices, [&](const uint32_t* halves, int64_t step) {
        for_each_item([&](int k) {
            const int place = lesser(k * side + own, last);
            tags[k] = shared.ranked.rows[place];
            const uint32_t source = shared.place_to_source[tags[k]] + place;
            columns[k] = load_ahead(halves + step * source);
            if constexpr (has_values<Word>) {
                values[k] = load_ahead(static_cast<const Word*>(a.values.data) + source);
            }
        });
    });
    for_each_item([&](int k) {
        tags[k] += (columns[k] - a.indices.base - first_column) * side;
        atomicOr(shared.word_of(tags[k]), 1U << tags[k] % word_rows);
    });
    __syncthreads();
    const interval slots = rank_marks(own_words, has_column);
    __syncthreads();
    for_each_item([&](int k) {
        const uint32_t word = *shared.word_of(tags[k]);
        tags[k] += ((word >> word_rows) + popcount(word & ((1U << tags[k] % word_rows) - 1))) << word_rows;
    });
    __syncthreads();
    for_each_item([&](int k) {
        shared.staged.tags[tags[k] >> word_rows] = static_cast<uint16_t>(tags[k]);
        shared.staged.values[tags[k] >> word_rows] = values[k];
    });
    return slots;
}

template <class Word>
__global__ void SPROCKET_LAUNCH_BOUNDS(side, tuning::patch<Word>::resident)
    move_patches_kernel(csr_view a, patch_tables tables, csr_view t)
{
    using tile = tuning::patch<Word>;
    auto& shared = block_shared<patch_memory<Word>>();
    // Neighbours share sectors, in the source along a band and in the target along a strip, so they run together.
    constexpr int together = tuning::bands_moved_together;
    const int first_band = static_cast<int>(blockIdx.x) / tables.strips / together * together;
    const int bands = lesser(tables.bands - first_band, together);
    const int number = static_cast<int>(blockIdx.x) - first_band * tables.strips;
    const int band = first_band + number % bands;
    const int strip = number / bands;
    const int first_column = strip * tables.width;
    const int own = thread_index();
    const bool has_column = own < count_before(a.columns, first_column, tables.width);
    await_previous_kernel();
    if (wave_uniform(*tables.left_over) != 0) {
        return;
    }

    int run_start = 0;
    int run_length = 0;
    if (const int64_t row = int64_t{band} * side + own; row < a.rows) {
        run_start = tables.runs_of_row(row)[strip];
        run_length = tables.runs_of_row(row)[strip + 1] - run_start;
    }
    int target = has_column ? tables.runs_of_column(first_column + own)[band] : 0;
    if (band == 0 && has_column) {
        t.offsets.set(first_column + own, target);
    }
    if (block_index() == 0 && own == 0) {
        t.offsets.set(a.columns, *tables.runs_of_column(a.columns));
    }
    const partial_sum<int> places = block_exclusive_sum<side>(run_length);

    // A patch that outgrows the tile is moved in turns.
    int first_place = places.before;
    for (int left = wave_uniform(places.total); left > 0; left -= tile::size, first_place -= tile::size) {
        shared.place_to_source[own] = run_start - first_place;
        SPROCKET_KEEP_ROLLED
        for (int place = greater(first_place, 0); place < lesser(first_place + run_length, tile::size); ++place) {
            shared.ranked.rows[place] = static_cast<uint8_t>(own);
        }
        const interval slots = stage_patch(shared, a, first_column, has_column, left);
        shared.slot_to_target[own] = target - static_cast<int>(slots.first);
        target += static_cast<int>(slots.last - slots.first);
        __syncthreads();
        const auto write = [&](auto* rows) {
            SPROCKET_UNROLL
            for (int k = 0; k < tile::items; ++k) {
                if (const int slot = k * side + own; slot < left) {
                    const uint32_t tag = shared.staged.tags[slot];
                    const uint32_t to = shared.slot_to_target[tag / side] + slot;
                    rows[to] = band * side + t.indices.base + tag % side;
                    t.values.set(to, shared.staged.values[slot]);
                }
            }
        };
        t.indices.wide ? write(static_cast<uint64_t*>(t.indices.data)) : write(static_cast<uint32_t*>(t.indices.data));
        __syncthreads();
    }
}

/// What evenly spread entries put in one column of a band.
double column_run_length(int64_t rows, int64_t columns, int64_t entries)
{
    const double density = static_cast<double>(entries) / static_cast<double>(rows) / static_cast<double>(columns);
    return lesser(density, 1.0) * static_cast<double>(lesser<int64_t>(rows, side));
}

int strip_width(int64_t rows, int64_t columns, int64_t entries, value_type type)
{
    int room = 0;
    with_word_or_none(type,
                      [&](auto word) { room = tuning::patch<decltype(word)>::size * tuning::patch_percent / 100; });
    const double widest = room / greater(column_run_length(rows, columns, entries), 1.0);
    return static_cast<int>(divide_up(columns, divide_up(columns, lesser(static_cast<int>(widest), side))));
}

struct patch_layout {
    patch_tables tables;
    int64_t column_runs;
    prefix_sum scan;
    void* buckets;

    patch_layout(workspace& memory, int64_t rows, int64_t columns, int64_t entries, value_type type)
        : tables(rows, columns, strip_width(rows, columns, entries, type)), column_runs(columns * tables.bands + 1),
          scan(memory, column_runs, false),
          buckets(memory.take_bytes(static_cast<int64_t>(bucket_sort_bytes(rows, columns, entries, type))))
    {
        tables.row_runs = memory.take<int32_t>(rows * (tables.strips + 1));
        tables.column_runs = memory.take<int32_t>(column_runs);
        tables.left_over = memory.take<int32_t>(1);
    }
};

} // namespace

bool fills_patches(int64_t rows, int64_t columns, int64_t entries)
{
    return entries >= tuning::fewest_entries_for_patches && entries >= rows * tuning::shortest_mean_row_for_patches &&
           column_run_length(rows, columns, entries) >= tuning::shortest_run_in_patches;
}

std::size_t patch_transpose_bytes(int64_t rows, int64_t columns, int64_t entries, value_type type)
{
    return bytes_for<patch_layout>(rows, columns, entries, type);
}

void patch_transpose(context& ctx, const csr_view& a, const csr_view& t, void* buffer)
{
    const scratch<patch_layout> work(ctx, buffer, a.rows, a.columns, a.entries.bound, t.values.type);
    const patch_tables& tables = work->tables;
    ctx.clear(tables.left_over, sizeof *tables.left_over);
    launch(ctx, count_patches_kernel,
           {tables.bands * divide_up(tables.strips, counted_strips), tuning::count_patches::threads}, a, tables);
    work->scan(ctx, index_array(tables.column_runs), work->column_runs);
    coo_view left_over = entries_of(a);
    left_over.entries.on_device = index_array(tables.left_over);
    bucket_sort(ctx, left_over, a.offsets, t, work->buckets);
    // This comes last, since a sort of no entries writes offsets too.
    with_word_or_none(t.values.type, [&](auto word) {
        launch(ctx, move_patches_kernel<decltype(word)>, grid{int64_t{tables.bands} * tables.strips, side}.early(), a,
               tables, t);
    });
}

} // namespace sprocket::detail
