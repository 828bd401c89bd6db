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
#include "primitives/for_each.hpp"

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

    template <int Threads>
    SPROCKET_DEVICE void prefetch(int64_t first, int count) const
    {
        block_prefetch<Threads>(keys.from(first).data, count * keys.element_bytes());
        if (values) {
            block_prefetch<Threads>(values.from(first).data, count * values.element_bytes());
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
    uint64_t longest_row;
};

/// Chunks that are whole rows fill the list from the front, and parts of rows from the back.
struct chunk_list {
    int chunk_size;
    int64_t capacity;
    chunk* chunks;
    chunk_counts* counts;

    SPROCKET_DEVICE chunk& part(int64_t i) const { return chunks[capacity - 1 - i]; }

    SPROCKET_DEVICE void add(interval row) const
    {
        const int64_t length = row.last - row.first;
        if (length <= chunk_size) {
            chunks[atomic_add(&counts->whole_rows, int64_t{1})] = {row.first, row.first, row.last};
            return;
        }
        atomic_max(&counts->longest_row, length);
        int64_t i = atomic_add(&counts->parts, divide_up(length, chunk_size));
        for (int64_t first = row.first; first < row.last; first += chunk_size) {
            part(i++) = {first, row.first, row.last};
        }
    }
};

void list_longer_rows(context& ctx, row_offsets a, chunk_list list)
{
    ctx.clear(list.counts, sizeof(chunk_counts));
    for_each_loaded(
        ctx, a.rows, [=] __device__(int64_t row) { return a.entries_of(row); },
        [=] __device__(int64_t /*row*/, interval row) {
            if (row.last - row.first > longest_short_row) {
                list.add(row);
            }
        });
}

/// A block owns the rows that start in its tile, short of a margin into which the last of them may reach.
template <class Index>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::short_rows<Index>::threads, tuning::short_rows<Index>::resident)
    sort_short_rows_kernel(row_offsets a, extent entries, sortable data)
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

    // Where the row starts in the tile and, above that, where it ends; 0 for rows that this block does not sort.
    constexpr int end_shift = 16;
    Index spans[tile::items];
    find_rows<tile>(a, tile_first, tile_end, shared.marks, spans, [&](int64_t /*number*/, interval row) {
        const int64_t length = row.last - row.first;
        const bool is_ours =
            length > 1 && length <= longest_short_row && row.first >= tile_first && row.first < tile_first + owned;
        return is_ours ? (row.last - tile_first) << end_shift | (row.first - tile_first) : 0;
    });
    const auto start_of = [&](int round) { return static_cast<int>(spans[round] & ((1 << end_shift) - 1)); };

    Index keys[tile::items];
    Index values[tile::items];
    SPROCKET_UNROLL
    for (int round = 0; round < tile::items; ++round) {
        spans[round] = slice.has(round) ? spans[round] : 0;
        keys[round] = spans[round] != 0 ? data.keys.get<Index>(slice.position(round)) : 0;
        values[round] = spans[round] != 0 ? data.value<Index>(slice.position(round)) : 0;
    }
    SPROCKET_UNROLL
    for (int round = 0; round < tile::items; ++round) {
        const int at = slice.start + slice.offset(round);
        shared.keys[at] = static_cast<Unique>(keys[round]) << tuning::short_row_bits |
                          ((at - start_of(round)) & (longest_short_row - 1));
    }
    __syncthreads();

    SPROCKET_UNROLL
    for (int round = 0; round < tile::items; ++round) {
        if (spans[round] != 0) {
            const Unique own = shared.keys[slice.start + slice.offset(round)];
            int smaller = 0;
            for (int i = start_of(round); i < static_cast<int>(spans[round] >> end_shift); ++i) {
                smaller += shared.keys[i] < own ? 1 : 0;
            }
            data.set<Index>(tile_first + start_of(round) + smaller, keys[round], values[round]);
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
        digit_counts<tile::threads> digits;
    };
    auto& shared = block_shared<storage>();
    const chunk_counts counts = *list.counts;
    const auto listed = [&](int64_t i) {
        return i < counts.parts                       ? list.part(i)
               : i < counts.parts + counts.whole_rows ? list.chunks[i - counts.parts]
                                                      : chunk{};
    };
    chunk next = listed(block_index());
    for (int64_t i = block_index(); i < counts.parts + counts.whole_rows; i += block_count()) {
        const chunk own = next;
        next = listed(i + block_count());
        const int count = count_before(own.row_end, own.first, tile::size);
        const int rounds = wave_uniform((count + tile::threads - 1) / tile::threads);
        const wave_slice<tile::items> slice(own.first, own.first + count, rounds);
        Index keys[tile::items];
        Index values[tile::items];
        slice.load(keys, [&](int64_t at) { return home.keys.get<Index>(at); }, last_key<Index>);
        slice.load(values, [&](int64_t at) { return home.value<Index>(at); });

        home.prefetch<tile::threads>(next.first, count_before(next.row_end, next.first, tile::size));

        for (int pass = 0; pass < digits.count; ++pass) {
            int slots[tile::items];
            rank_by_digit<tile>(shared.digits, keys, rounds, digits[pass], slots);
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

/// `keys` holds two sorted runs, the second from `middle`. Lists where this thread's share of their merge comes from.
template <int Items, class Index>
SPROCKET_DEVICE void merge_own_share(const Index* keys, int middle, int count, uint16_t* merged)
{
    const int first = thread_index() * Items;
    if (first >= count) {
        return;
    }
    int left = first_where(greater(0, first - (count - middle)), lesser(first, middle),
                           [&](int at) { return keys[at] > keys[middle + first - at - 1]; });
    int right = middle + first - left;
    Index left_key = keys[left];
    Index right_key = keys[right];
    SPROCKET_UNROLL
    for (int k = 0; k < Items; ++k) {
        const bool takes_left = left < middle && (right >= count || left_key <= right_key);
        const int taken = takes_left ? left++ : right++;
        merged[first + k] = static_cast<uint16_t>(taken);
        const Index following = keys[lesser(taken + 1, count)];
        left_key = takes_left ? following : left_key;
        right_key = takes_left ? right_key : following;
    }
}

/// Merges sorted runs of 2^pass chunks in pairs. A block makes one chunk of the result at a time.
template <class Index>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::merge_chunks<Index>::threads, tuning::merge_chunks<Index>::resident)
    merge_chunks_kernel(chunk_list list, int pass, sortable home, sortable spare)
{
    using tile = tuning::merge_chunks<Index>;
    struct storage {
        Index keys[tile::size + 1]; ///< what the chunk takes of the left run, then of the right
        uint16_t merged[tile::size];
    };
    auto& shared = block_shared<storage>();
    const int64_t run = int64_t{tile::size} << pass;
    await_previous_kernel();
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
        const int64_t done = ((own.first - own.row_first) / tile::size & ((int64_t{2} << pass) - 1)) * tile::size;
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
        const int64_t left_first = left + taken.first;
        const int64_t right_first = right + done - taken.first;
        const auto source = [&](int at) { return at + (at < from_left ? left_first : right_first - from_left); };
        const wave_slice<tile::items> slice(0, count);
        Index items[tile::items];
        slice.load(items, [&](int64_t at) { return from.keys.get<Index>(source(static_cast<int>(at))); });
        if (from.values) {
            block_prefetch<tile::threads>(from.values.from(left_first).data, from_left * from.values.element_bytes());
            block_prefetch<tile::threads>(from.values.from(right_first).data,
                                          (count - from_left) * from.values.element_bytes());
        }
        slice.for_each([&](int round) { shared.keys[slice.start + slice.offset(round)] = items[round]; });
        __syncthreads();

        merge_own_share<tile::items>(shared.keys, from_left, count, shared.merged);
        wave_sync();
        const auto merged = [&](int round) { return shared.merged[slice.start + slice.offset(round)]; };
        slice.load(items, [&](int64_t at) { return from.value<Index>(source(shared.merged[at])); });
        slice.for_each([&](int round) {
            to.set<Index>(own.first + slice.position(round), shared.keys[merged(round)], items[round]);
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

    with_index(work->wide || key_bits > 32 || a.rows > INT32_MAX, [&](auto index) {
        using tile = tuning::short_rows<decltype(index)>;
        launch(ctx, sort_short_rows_kernel<decltype(index)>,
               {divide_up(a.entries.bound, tile::size - longest_short_row), tile::threads}, {a.offsets, a.rows},
               a.entries, home);
    });
    if (a.entries.bound <= longest_short_row) {
        return;
    }
    list_longer_rows(ctx, {a.offsets, a.rows}, work->list);
    with_index(work->wide, [&](auto index) {
        using Index = decltype(index);
        using tile = tuning::row_chunk<Index>;
        launch(ctx, sort_chunks_kernel<Index>,
               resident_grid(ctx, work->list.capacity, tile::threads, tuning::chunk_blocks), work->list,
               digit_sequence::for_keys_below(a.columns), home, work->spare);
        const grid shape =
            resident_grid(ctx, work->list.capacity, tile::threads, tuning::merge_chunks<Index>::resident);
        for (int pass = 0; pass < bits_for(divide_up(a.entries.bound, tile::size)); ++pass) {
            launch(ctx, merge_chunks_kernel<Index>, shape.early(), work->list, pass, home, work->spare);
        }
    });
}

} // namespace sprocket::detail
