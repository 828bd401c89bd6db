// Sorts each row by the method that suits its length, and the host never learns which that was:
//
//   short rows    each entry counts the smaller ones of its row, many rows to a block;
//   longer rows   are cut into chunks, each radix-sorted by one block on the chip;
//   their chunks  are then merged in pairs, by as many passes as the longest row needs.
#include "convert/sort.hpp"

#include "core/dispatch.hpp"
#include "core/workspace.hpp"
#include "primitives/digit_rank.hpp"
#include "primitives/entry_walk.hpp"

namespace sprocket::detail {

namespace {

constexpr int longest_short_row = 1 << tuning::short_row_bits;

/// Values move as integers of their width.
struct sortable {
    index_array keys;
    index_array values; ///< may be null

    template <class Index>
    SPROCKET_DEVICE Index value(int64_t i) const
    {
        return values ? values.get<Index>(i) : 0;
    }

    template <class Index>
    SPROCKET_DEVICE void set(int64_t i, Index key, Index value) const
    {
        keys.set<Index>(i, key);
        if (values) {
            values.set<Index>(i, value);
        }
    }
};

struct chunk {
    int64_t first;
    int64_t row_first;
    int64_t row_end;

    SPROCKET_DEVICE int merge_passes(int chunk_size) const
    {
        return bits_for(divide_up(row_end - row_first, chunk_size));
    }
};

struct chunk_counts {
    int64_t whole_rows;
    int64_t parts;
    unsigned long long longest_row;
};

/// Chunks that are whole rows fill the list from the front, and parts of rows from the back.
struct chunk_list {
    int chunk_size;
    int64_t capacity;
    chunk* chunks;
    chunk_counts* counts;

    SPROCKET_DEVICE chunk& part(int64_t i) const { return chunks[capacity - 1 - i]; }

    SPROCKET_DEVICE void add(chunk found) const
    {
        if (found.row_end - found.row_first <= chunk_size) {
            chunks[atomic_add(&counts->whole_rows, int64_t{1})] = found;
        } else {
            part(atomic_add(&counts->parts, int64_t{1})) = found;
            atomicMax(&counts->longest_row, static_cast<unsigned long long>(found.row_end - found.row_first));
        }
    }
};

/// A block owns the rows that start in its tile, short of a margin into which the last of them may reach.
template <class Index>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::short_rows<Index>::threads, tuning::short_rows<Index>::resident)
    sort_short_rows_kernel(row_offsets a, extent entries, sortable data, chunk_list longer)
{
    using tile = tuning::short_rows<Index>;
    /// A key and, below it, its place in the row: no two are equal, and equal keys keep their order.
    using Unique = std::make_unsigned_t<Index>;
    constexpr int owned = tile::size - longest_short_row;
    struct storage {
        Index marks[tile::size];
        Unique keys[tile::size];
    };
    auto& shared = block_shared<storage>();
    const int64_t tile_first = block_index() * owned;
    const int64_t tile_end = lesser<int64_t>(tile_first + tile::size, entries.get());
    if (tile_end <= tile_first) {
        return;
    }
    const wave_slice<tile::items> slice(tile_first, tile_end);
    Index rows[tile::items];
    find_rows<tile>(a, tile_first, tile_end, shared.marks, rows);

    int starts[tile::items];
    int lengths[tile::items]; // 0 for entries that this block does not sort
    SPROCKET_UNROLL
    for (int round = 0; round < tile::items; ++round) {
        const chunk here{slice.position(round), a.offsets.get(rows[round]), a.offsets.get(rows[round] + int64_t{1})};
        const bool is_short = here.row_end - here.row_first <= longest_short_row;
        const bool is_ours = here.row_first >= tile_first && here.row_first < tile_first + owned;
        starts[round] = static_cast<int>(here.row_first - tile_first);
        lengths[round] = slice.has(round) && is_short && is_ours ? static_cast<int>(here.row_end - here.row_first) : 0;
        const bool starts_chunk = ((here.first - here.row_first) & (longer.chunk_size - 1)) == 0;
        if (slice.has(round) && !is_short && starts_chunk && here.first < tile_first + owned) {
            longer.add(here);
        }
    }

    Index keys[tile::items];
    Index values[tile::items];
    SPROCKET_UNROLL
    for (int round = 0; round < tile::items; ++round) {
        keys[round] = lengths[round] > 1 ? data.keys.get<Index>(slice.position(round)) : 0;
        values[round] = lengths[round] > 1 ? data.value<Index>(slice.position(round)) : 0;
    }
    SPROCKET_UNROLL
    for (int round = 0; round < tile::items; ++round) {
        const int at = slice.start + slice.offset(round);
        shared.keys[at] = static_cast<Unique>(keys[round]) << tuning::short_row_bits |
                          ((at - starts[round]) & (longest_short_row - 1));
    }
    __syncthreads();

    SPROCKET_UNROLL
    for (int round = 0; round < tile::items; ++round) {
        if (lengths[round] > 1) {
            const Unique own = shared.keys[slice.start + slice.offset(round)];
            const Unique* const row = shared.keys + starts[round];
            int smaller = 0;
            for (int i = 0; i < lengths[round]; ++i) {
                smaller += row[i] < own ? 1 : 0;
            }
            data.set<Index>(tile_first + starts[round] + smaller, keys[round], values[round]);
        }
    }
}

/// A chunk goes to the side from which its row's merges will end at home.
template <class Index>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::row_chunk<Index>::threads, tuning::row_chunk<Index>::resident)
    sort_chunks_kernel(chunk_list list, digit_sequence digits, sortable home, sortable spare)
{
    using tile = tuning::row_chunk<Index>;
    struct storage {
        Index keys[tile::size];
        Index values[tile::size];
    };
    auto& shared = block_shared<storage>();
    const chunk_counts counts = *list.counts;
    for (int64_t i = block_index(); i < counts.parts + counts.whole_rows; i += block_count()) {
        const chunk own = i < counts.parts ? list.part(i) : list.chunks[i - counts.parts];
        const int count = count_before(own.row_end, own.first, tile::size);
        const wave_slice<tile::items> slice(own.first, own.first + count, (count + tile::threads - 1) / tile::threads);
        Index keys[tile::items];
        Index values[tile::items];
        slice.load(keys, [&](int64_t at) { return home.keys.get<Index>(at); }, last_key<Index>);
        slice.load(values, [&](int64_t at) { return home.value<Index>(at); });

        for (int pass = 0; pass < digits.count; ++pass) {
            int slots[tile::items];
            rank_by_digit<tile>(slice, keys, digits[pass], slots);
            slice.for_each([&](int round) {
                shared.keys[slots[round]] = keys[round];
                shared.values[slots[round]] = values[round];
            });
            __syncthreads();
            slice.for_each([&](int round) {
                keys[round] = shared.keys[slice.start + slice.offset(round)];
                values[round] = shared.values[slice.start + slice.offset(round)];
            });
        }
        const sortable to = own.merge_passes(tile::size) % 2 == 0 ? home : spare;
        slice.for_each([&](int round) { to.set<Index>(slice.position(round), keys[round], values[round]); });
    }
}

/// Merges sorted runs of 2^pass chunks in pairs. A block makes one chunk of the result at a time.
template <class Index>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::row_chunk<Index>::threads, tuning::row_chunk<Index>::resident)
    merge_chunks_kernel(chunk_list list, int pass, sortable home, sortable spare)
{
    using tile = tuning::row_chunk<Index>;
    struct storage {
        Index keys[tile::size];
    };
    auto& shared = block_shared<storage>();
    const int64_t run = int64_t{tile::size} << pass;
    const chunk_counts counts = *list.counts;
    for (int64_t i = block_index(); i < counts.parts && run < static_cast<int64_t>(counts.longest_row);
         i += block_count()) {
        const chunk own = list.part(i);
        const int passes_left = own.merge_passes(tile::size) - pass;
        if (passes_left <= 0) {
            continue;
        }
        const sortable from = passes_left % 2 == 0 ? home : spare;
        const sortable to = passes_left % 2 == 0 ? spare : home;
        const int count = count_before(own.row_end, own.first, tile::size);
        const int64_t done = (own.first - own.row_first) & (2 * run - 1);
        const int64_t left = own.first - done;
        const int64_t right = lesser(left + run, own.row_end);
        const int64_t right_length = lesser(run, own.row_end - right);

        // How many entries of the left run come before each end of the chunk.
        const interval taken =
            block_first_where(0, right - left, {done, done + count}, [&](int64_t at, int64_t merged) {
                const int64_t rival = merged - at - 1;
                return rival < 0 ||
                       (rival < right_length && from.keys.get<Index>(left + at) > from.keys.get<Index>(right + rival));
            });
        const auto from_left = static_cast<int>(taken.last - taken.first);
        const auto source = [&](int64_t at) {
            return at < from_left ? left + taken.first + at : right + done - taken.first + at - from_left;
        };
        const wave_slice<tile::items> slice(0, count);
        Index keys[tile::items];
        Index values[tile::items];
        slice.load(keys, [&](int64_t at) { return from.keys.get<Index>(source(at)); });
        slice.load(values, [&](int64_t at) { return from.value<Index>(source(at)); });
        slice.for_each([&](int round) { shared.keys[slice.start + slice.offset(round)] = keys[round]; });
        __syncthreads();

        slice.for_each([&](int round) {
            const int at = slice.start + slice.offset(round);
            const bool is_left = at < from_left;
            const Index least_later = keys[round] + (is_left ? 0 : 1); // the left run wins ties
            const int rival = first_where(is_left ? from_left : 0, is_left ? count : from_left,
                                          [&](int k) { return shared.keys[k] >= least_later; });
            to.set<Index>(own.first + at + rival - from_left, keys[round], values[round]);
        });
    }
}

struct sort_rows_layout {
    bool wide;
    chunk_list list{};
    sortable spare;

    sort_rows_layout(workspace& memory, const csr_view& a) : wide(a.indices.wide || a.values.element_bytes() == 8)
    {
        with_index(wide, [&](auto index) { list.chunk_size = tuning::row_chunk<decltype(index)>::size; });
        list.capacity = a.entries.bound / longest_short_row;
        list.chunks = memory.take<chunk>(list.capacity);
        list.counts = memory.take<chunk_counts>(1);
        const int64_t spare_entries = a.entries.bound > list.chunk_size ? a.entries.bound : 0;
        spare.keys = memory.take_indices(spare_entries, a.indices.wide);
        if (a.values.type != SPROCKET_PATTERN) {
            spare.values = memory.take_indices(spare_entries, a.values.element_bytes() == 8);
        }
    }
};

} // namespace

std::size_t sort_rows_bytes(const csr_view& a)
{
    return bytes_for<sort_rows_layout>(a);
}

void sort_rows(context& ctx, const csr_view& a, void* buffer)
{
    const int key_bits = bits_for(a.columns) + tuning::short_row_bits;
    require(key_bits <= 64, "rows can be sorted in matrices of up to 2^56 columns", SPROCKET_NOT_SUPPORTED);
    const scratch<sort_rows_layout> work(ctx, buffer, a);
    const sortable home{
        a.indices, {a.values.type == SPROCKET_PATTERN ? nullptr : a.values.data, a.values.element_bytes() == 8, 0}};

    ctx.clear(work->list.counts, sizeof(chunk_counts));
    with_index(work->wide || key_bits > 32 || a.rows > INT32_MAX, [&](auto index) {
        using tile = tuning::short_rows<decltype(index)>;
        launch(ctx, sort_short_rows_kernel<decltype(index)>,
               {divide_up(a.entries.bound, tile::size - longest_short_row), tile::threads}, {a.offsets, a.rows},
               a.entries, home, work->list);
    });
    with_index(work->wide, [&](auto index) {
        using Index = decltype(index);
        using tile = tuning::row_chunk<Index>;
        const grid shape = resident_grid(ctx, work->list.capacity, tile::threads);
        launch(ctx, sort_chunks_kernel<Index>, shape, work->list, digit_sequence::for_keys_below(a.columns), home,
               work->spare);
        for (int pass = 0; pass < bits_for(divide_up(a.entries.bound, tile::size)); ++pass) {
            launch(ctx, merge_chunks_kernel<Index>, shape, work->list, pass, home, work->spare);
        }
    });
}

} // namespace sprocket::detail
