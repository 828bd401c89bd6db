#include "backends/gpu/sort/small_sort.hpp"

#include "backends/gpu/primitives/any_word.hpp"
#include "backends/gpu/primitives/entry_walk.hpp"
#include "backends/gpu/sort/digit_rank.hpp"
#include "backends/workspace.hpp"
#include "model/dispatch.hpp"

namespace sprocket::detail {

namespace {

using tile = tuning::small_sort;
constexpr int place_bits = bits_for(tile::size);

/// With room for the row past the last.
int key_bits(int64_t rows, int64_t columns)
{
    return bits_for(rows + 1) + bits_for(columns + 1);
}

/// The entries between the launches, in whole tiles.
struct sorted_tiles {
    index_array keys; ///< an entry's row in the target, and below that its column
    /// As they came, since one that is out of range does not fit its key, and a sort in place must not lose it.
    index_array columns;
    value_array values;

    sorted_tiles(workspace& memory, int64_t rows, int64_t columns, int64_t entries, value_type type)
        : keys(memory.take_indices(round_up(entries, tile::size), key_bits(rows, columns) > 30)),
          columns(memory.take_indices(entries, greater(rows, columns) > INT32_MAX)),
          values(memory.take_values(entries, type))
    {
    }
};

struct small_job {
    sortable_entries from;
    sortable_entries to;
    sorted_tiles tiles;
    bool transposes; ///< the source's rows then ascend already
    int column_bits;
    digit_sequence digits;
};

__global__ void SPROCKET_LAUNCH_BOUNDS(tile::threads, tile::resident) sort_tiles_kernel(small_job job)
{
    union storage {
        int32_t marks[tile::size];
        int64_t keys[tile::size];
        digit_counts<tile::threads> digits;
    };
    auto& shared = block_shared<storage>();
    const coo_view& a = job.from.entries;
    await_previous_kernel();
    const int64_t first = block_index() * tile::size;
    const int64_t end = lesser(first + tile::size, a.entries.get());
    if (end <= first) {
        return;
    }
    const wave_slice<tile::items> slice(first, end);
    int64_t keys[tile::items];
    slice.load(keys, [&](int64_t i) { return a.column_indices.get(i); });
    int32_t rows[tile::items];
    if (a.row_indices) {
        slice.load(rows, [&](int64_t i) { return static_cast<int32_t>(a.row_indices.get(i)); });
    } else {
        find_rows<tile>({job.from.offsets, a.rows}, first, end, shared.marks, rows);
    }
    SPROCKET_UNROLL
    for (int round = 0; round < tile::items; ++round) {
        const auto row = static_cast<int64_t>(lesser<uint64_t>(rows[round], a.rows - 1));
        const auto column = static_cast<int64_t>(lesser<uint64_t>(keys[round], a.columns - (job.transposes ? 1 : 0)));
        const int64_t key = job.transposes ? column << job.column_bits | row : row << job.column_bits | column;
        keys[round] = slice.has(round) ? key << place_bits | (slice.start + slice.offset(round)) : last_key<int64_t>;
    }

    for (int pass = 0; pass < job.digits.count; ++pass) {
        digit by = job.digits[pass];
        by.shift += place_bits + (job.transposes ? job.column_bits : 0);
        int slots[tile::items];
        __syncthreads();
        rank_by_digit<tile>(shared.digits, keys, by, slots);
        __syncthreads();
        SPROCKET_UNROLL
        for (int round = 0; round < tile::items; ++round) {
            shared.keys[slots[round]] = keys[round];
        }
        __syncthreads();
        SPROCKET_UNROLL
        for (int round = 0; round < tile::items; ++round) {
            keys[round] = shared.keys[slice.start + slice.offset(round)];
        }
    }

    const auto source = [&](int round) { return first + (keys[round] & (tile::size - 1)); };
    with_word_of(job.tiles.values, [&](auto word) {
        decltype(word) values[tile::items];
        slice.for_each([&](int round) { values[round] = a.values.get<decltype(word)>(source(round)); });
        slice.for_each([&](int round) { job.tiles.values.set(slice.position(round), values[round]); });
    });
    int64_t columns[tile::items];
    slice.for_each([&](int round) {
        columns[round] = job.transposes ? keys[round] >> place_bits & ((int64_t{1} << job.column_bits) - 1)
                                        : a.column_indices.get(source(round));
    });
    slice.for_each([&](int round) { job.tiles.columns.set(slice.position(round), columns[round]); });
    SPROCKET_UNROLL
    for (int round = 0; round < tile::items; ++round) {
        job.tiles.keys.set(slice.position(round),
                           slice.has(round) ? keys[round] >> place_bits : job.tiles.keys.limit());
    }
}

constexpr int merge_threads = tuning::small_merge::threads;
constexpr int merge_batch = tuning::small_merge::items;
constexpr int most_tiles = round_up(divide_up(tuning::largest_small_sort, tile::size), merge_batch);

/// How many entries of all tiles but `own_tile` come before `key`. Equal ones do if their tile does. By the whole
/// block, whose keys lie from `least` to `greatest`: it first finds the stretch of each tile that those two enclose.
template <class Key>
SPROCKET_DEVICE int count_before_key(const Key* keys, int tiles, int own_tile, Key key, Key least, Key greatest)
{
    constexpr int team = 4;
    struct storage {
        int32_t ends[most_tiles][2];
    };
    auto& shared = block_shared<storage>();
    const auto bound_in = [&](int other, Key of) { return of + (other < own_tile ? 1 : 0); };
    for (int first = 0; first < 2 * round_up(tiles, merge_batch); first += merge_threads / team) {
        const int search = first + thread_index() / team;
        const int other = search / 2;
        const Key bound = bound_in(other, search % 2 == 0 ? least : greatest);
        const interval found = team_narrow<team>(0, other < tiles && other != own_tile ? tile::size : 0, 0,
                                                 [&](int64_t i) { return keys[other * tile::size + i] >= bound; });
        if (other < most_tiles && thread_index() % team == 0) {
            shared.ends[other][search % 2] = static_cast<int32_t>(found.first);
        }
    }
    __syncthreads();

    int before = 0;
    for (int first = 0; first < tiles; first += merge_batch) {
        // The stretches of a batch are widened to one length, so that its searches take each step together.
        int widest = 0;
        SPROCKET_UNROLL
        for (int k = 0; k < merge_batch; ++k) {
            widest = greater(widest, shared.ends[first + k][1] - shared.ends[first + k][0]);
        }
        int found[merge_batch];
        Key bounds[merge_batch];
        SPROCKET_UNROLL
        for (int k = 0; k < merge_batch; ++k) {
            const int start = lesser(first + k, tiles - 1) * tile::size;
            found[k] = start + lesser(shared.ends[first + k][0], tile::size - widest);
            bounds[k] = first + k < tiles && first + k != own_tile ? bound_in(first + k, key) : 0;
            before -= start;
        }
        SPROCKET_KEEP_ROLLED
        for (int left = widest + 1; left > 1; left -= left / 2) {
            const Key* const probes = keys + (left / 2 - 1);
            Key probed[merge_batch];
            SPROCKET_UNROLL
            for (int k = 0; k < merge_batch; ++k) {
                probed[k] = probes[found[k]];
            }
            SPROCKET_UNROLL
            for (int k = 0; k < merge_batch; ++k) {
                found[k] += probed[k] < bounds[k] ? left / 2 : 0;
            }
        }
        SPROCKET_UNROLL
        for (const int position : found) {
            before += position;
        }
    }
    return before;
}

/// A thread for each entry and then, from a new block, for each offset.
template <class Key>
__global__ void SPROCKET_LAUNCH_BOUNDS(merge_threads, tuning::small_merge::resident)
    merge_tiles_kernel(small_job job, int entry_blocks)
{
    const coo_view& c = job.to.entries;
    const auto* const keys = static_cast<const Key*>(job.tiles.keys.data);
    const bool has_entries = block_index() < entry_blocks;
    const auto first = static_cast<int>(block_index() - (has_entries ? 0 : entry_blocks)) * merge_threads;
    await_previous_kernel();
    const auto entries = static_cast<int>(job.from.entries.entries.get());
    const int last = lesser(first + merge_threads - 1, has_entries ? entries - 1 : static_cast<int>(c.rows));
    if (last < first) {
        return;
    }
    const auto key_at = [&](int i) { return has_entries ? keys[i] : static_cast<Key>(i) << job.column_bits; };
    const int own = lesser(first + thread_index(), last);
    const Key key = key_at(own);
    const int before = count_before_key(keys, (entries + tile::size - 1) / tile::size,
                                        has_entries ? first / tile::size : -1, key, key_at(first), key_at(last));
    if (first + thread_index() > last) {
        return;
    }
    if (!has_entries) {
        job.to.offsets.set(own, before);
        return;
    }
    const int target = before + own % tile::size;
    const int64_t column = job.tiles.columns.get(own);
    copy_value(job.tiles.values, own, c.values, target);
    c.column_indices.set(target, column);
    if (c.row_indices) {
        c.row_indices.set(target, key >> job.column_bits);
    }
}

void sort(context& ctx, const sortable_entries& from, const sortable_entries& to, bool transposes, void* buffer)
{
    const coo_view& c = to.entries;
    const int64_t entries = from.entries.entries.bound;
    const scratch<sorted_tiles> tiles(ctx, buffer, c.rows, c.columns, entries, c.values.type);
    const int column_bits = bits_for(c.columns + 1);
    const small_job job{from,        to,
                        *tiles,      transposes,
                        column_bits, digit_sequence::for_keys_below(transposes ? c.rows : c.rows << column_bits)};
    launch(ctx, sort_tiles_kernel, grid{divide_up(entries, tile::size), tile::threads}.early(), job);
    const auto entry_blocks = static_cast<int>(divide_up(entries, merge_threads));
    const grid searchers{entry_blocks + (to.offsets ? c.rows / merge_threads + 1 : 0), merge_threads};
    with_index(tiles->keys.wide,
               [&](auto key) { launch(ctx, merge_tiles_kernel<decltype(key)>, searchers.early(), job, entry_blocks); });
}

} // namespace

bool is_small_sort(int64_t rows, int64_t columns, int64_t entries, int64_t offsets)
{
    return greater(rows, columns) <= INT32_MAX && key_bits(rows, columns) + place_bits < 64 &&
           entries <= tuning::largest_small_sort - offsets;
}

std::size_t small_sort_bytes(int64_t rows, int64_t columns, int64_t entries, value_type type)
{
    const int64_t most = lesser(entries, tuning::largest_small_sort);
    return is_small_sort(rows, columns, most) ? bytes_for<sorted_tiles>(rows, columns, most, type) : 0;
}

void small_sort(context& ctx, const sortable_entries& a, const sortable_entries& sorted, void* buffer)
{
    sort(ctx, a, sorted, false, buffer);
}

void small_transpose(context& ctx, const csr_view& a, const csr_view& t, void* buffer)
{
    sort(ctx, sortable_entries::of(a), sortable_entries::of(t), true, buffer);
}

} // namespace sprocket::detail
