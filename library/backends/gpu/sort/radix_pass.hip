#include "backends/gpu/sort/radix_pass.hpp"

#include "model/dispatch.hpp"

namespace sprocket::detail {

namespace {

template <class Index, int Items>
SPROCKET_DEVICE void count_digits(wave_slice<Items> slice, const Index (&keys)[Items], int32_t base, digit by,
                                  int32_t* counts)
{
    slice.for_each([&](int round) { atomic_add(&counts[by.of(keys[round] - base)], 1); });
}

template <class Index, class Tile>
__global__ void SPROCKET_LAUNCH_BOUNDS(Tile::threads, 0)
    count_digits_kernel(packed_array keys, extent entries, digit by, index_array counts, row_offsets a,
                        int64_t* tile_rows)
{
    struct storage {
        int32_t counts[most_digit_values];
    };
    auto& shared = block_shared<storage>();
    // Backwards: the previous pass wrote the end last, and the scatter reads the start first.
    const int64_t tile = block_count() - 1 - block_index();
    const wave_slice<Tile::items> slice(tile * Tile::size, entries.get());
    Index own[Tile::items];
    load_packed<1>(slice, keys, own);
    if (thread_index() < by.values()) {
        shared.counts[thread_index()] = 0;
    }
    __syncthreads();
    count_digits(slice, own, keys.base, by, shared.counts);
    __syncthreads();
    if (thread_index() < by.values()) {
        counts.set<Index>(thread_index() * block_count() + tile, shared.counts[thread_index()]);
    }
    // Here other blocks hide the search, and in the scatter none would.
    if (a.offsets && wave_uniform(wave_index()) == 0) {
        const int64_t row =
            wave_first_where(0, a.rows - 1, [&](int64_t r) { return a.offsets.get(r + 1) > tile * Tile::size; });
        if (lane_index() == 0) {
            tile_rows[tile] = row;
        }
    }
}

template <class Index, class Word>
struct scatter_storage {
    using tile = tuning::radix_pass<Index, Word>;
    union {
        wave_slots counts;
        Index indices[tile::size];
        Word values[tile::size];
    };
    Index slot_to_target[most_digit_values];
};

/// Puts a tile's items into their slots, once the block is done with what `staged` held.
template <class T, int Items>
SPROCKET_DEVICE void stage(const T (&items)[Items], const int (&slots)[Items], T* staged)
{
    __syncthreads();
    SPROCKET_UNROLL
    for (int round = 0; round < Items; ++round) {
        staged[slots[round]] = items[round];
    }
}

/// emit(k, slot) for the staged slots in order.
template <class Tile, class Emit>
SPROCKET_DEVICE void for_each_slot(Emit emit)
{
    __syncthreads();
    fall_in_step();
    SPROCKET_UNROLL
    for (int k = 0; k < Tile::items; ++k) {
        emit(k, k * Tile::threads + thread_index());
    }
}

/// Blocks that are in step take neighbouring tiles. Such groups take turns among several regions of the source: with
/// one, digits of equal counts can lead all writes to the same few channels of memory, for the whole pass.
struct tile_order {
    uint32_t in_step = 1;
    uint32_t regions = 1;

    static tile_order of(const radix_job& job, int64_t tiles)
    {
        const tile_order tuned = job.drops_digit ? tile_order{tuning::shrinking_tiles_in_step}
                                                 : tile_order{tuning::radix_tiles_in_step, tuning::radix_regions};
        return tiles < tuned.round() ? tile_order{} : tuned;
    }

    /// The grid is a multiple of this.
    int64_t round() const { return int64_t{in_step} * regions; }

    SPROCKET_DEVICE int64_t tile_of_block() const
    {
        const uint32_t group = blockIdx.x / in_step;
        return group % regions * (gridDim.x / regions) + group / regions * in_step + blockIdx.x % in_step;
    }
};

/// A digit's run of output ends in the middle of a sector, which costs as much as moving 200 bytes unless the next tile
/// completes it at once. So tiles are large, and neighbours write in step.
template <class Index, class Word>
__global__ void SPROCKET_LAUNCH_BOUNDS((tuning::radix_pass<Index, Word>::threads),
                                       (tuning::radix_pass<Index, Word>::resident))
    scatter_digits_kernel(radix_job job, digit by, index_array starts, int64_t tiles, const int64_t* tile_rows,
                          tile_order order)
{
    using tile = tuning::radix_pass<Index, Word>;
    using Target = std::make_unsigned_t<Index>;
    auto& shared = block_shared<scatter_storage<Index, Word>>();
    const int64_t own_tile = order.tile_of_block();
    const int64_t tile_first = own_tile * tile::size;
    const int count = count_before(job.entries.get(), tile_first, tile::size);
    if (count == 0) {
        return;
    }
    const wave_slice<tile::items> slice(tile_first, tile_first + count);

    Index keys[tile::items];
    load_packed<1>(slice, job.from.keys, keys, last_key<Index> + job.from.keys.base);
    const bool owns_digit = thread_index() < by.values();
    const Index digit_start = owns_digit ? starts.get<Index>(thread_index() * tiles + own_tile) : 0;
    Index rows[tile::items];
    if (job.from_offsets.offsets) {
        find_rows_among<tile>(job.from_offsets, tile_first, tile_first + count, shared.indices, rows, [&] {
            const interval span{tile_rows[own_tile],
                                own_tile + 1 < tiles ? tile_rows[own_tile + 1] : job.from_offsets.rows - 1};
            __syncthreads();
            return span;
        });
        __syncthreads();
    } else {
        load_packed<4>(slice, job.from.rows, rows);
    }
    if constexpr (has_values<Word>) {
        block_prefetch<tile::threads>(static_cast<const Word*>(job.from.values.data) + tile_first,
                                      count * sizeof(Word));
    }

    SPROCKET_UNROLL
    for (Index& key : keys) {
        key -= job.from.keys.base;
    }
    int slots[tile::items];
    const int first_slot = rank_by_digit<tile>(shared.counts, keys, tile::items, by, slots);
    if (owns_digit) {
        shared.slot_to_target[thread_index()] = digit_start - first_slot;
    }

    if (job.slots != nullptr) {
        constexpr int words = sizeof(wave_slots) / sizeof(word128);
        for (int i = thread_index(); i < words; i += tile::threads) {
            reinterpret_cast<word128*>(job.slots + own_tile)[i] = reinterpret_cast<const word128*>(&shared.counts)[i];
        }
    }

    stage(keys, slots, shared.indices);
    Target targets[tile::items];
    const int dropped_bits = job.drops_digit ? by.shift + by.bits : 0;
    const int keys_to_write = job.to.keys.data != nullptr ? count : 0;
    with_elements<1>(job.to.keys, [&](auto* to) {
        for_each_slot<tile>([&](int k, int slot) {
            const Index key = shared.indices[slot];
            targets[k] = static_cast<Target>(shared.slot_to_target[by.of(key)]) + slot;
            if (slot < keys_to_write) {
                to[targets[k]] = (key >> dropped_bits) + job.to.keys.base;
            }
        });
    });

    stage(rows, slots, shared.indices);
    Word values[tile::items];
    slice.load(values, [&](int64_t i) { return job.from.values.get<Word>(i); });
    with_elements<4>(job.to.rows, [&](auto* to) {
        for_each_slot<tile>([&](int k, int slot) {
            if (slot < count) {
                to[targets[k]] = shared.indices[slot] + (job.to.rows.base - job.from.rows.base);
            }
        });
    });

    if constexpr (has_values<Word>) {
        stage(values, slots, shared.values);
        for_each_slot<tile>([&](int k, int slot) {
            if (slot < count) {
                job.to.values.set(targets[k], shared.values[slot]);
            }
        });
    }
}

struct tile_starts {
    index_array at;
    int64_t tiles;
    int items;
};

/// A group's entries of one digit go where their tile's do, after those of earlier waves, and after those that precede
/// the group in its own wave's slice. Only the last need counting.
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::split_groups::threads, 0)
    split_groups_kernel(radix_job job, digit by, tile_starts starts, group_starts from, group_starts to)
{
    using tile = tuning::split_groups;
    constexpr int groups = tuning::groups_split_together;
    struct storage {
        int32_t before[groups][most_digit_values + 1];
        int64_t tiles[groups];
    };
    auto& shared = block_shared<storage>();
    const int64_t first_group = block_index() * groups;
    const int own_groups = count_before(from.count, first_group, groups);
    const int slice_size = starts.items * wave_size;
    constexpr int waves = tuning::radix_threads / wave_size;
    for (int group = wave_uniform(wave_index()); group < own_groups; group += tile::threads / wave_size) {
        const int64_t start = from.at ? from.at.get(first_group + group) : 0;
        const int64_t slices_before = greater<int64_t>(start - 1, 0) / slice_size;
        const auto slice = wave_slice<tile::items>::of(
            slices_before * slice_size, wave_uniform(static_cast<int>(start - slices_before * slice_size)));
        int32_t keys[tile::items];
        load_packed<1>(slice, job.from.keys, keys);
        const int64_t its_tile = slices_before / waves;
        const int wave = static_cast<int>(slices_before % waves);
        for (int value = lane_index(); value <= by.values(); value += wave_size) {
            shared.before[group][value] = wave > 0 && value < by.values() ? job.slots[its_tile].seen[wave][value] -
                                                                                job.slots[its_tile].seen[0][value]
                                                                          : 0;
        }
        if (lane_index() == 0) {
            shared.tiles[group] = its_tile;
        }
        wave_sync();
        count_digits(slice, keys, job.from.keys.base, by, shared.before[group]);
    }
    __syncthreads();

    const int group = thread_index() % groups;
    const int values = by.values() + (first_group + group == 0 ? 1 : 0); // the end follows the last digit
    batched(
        thread_index() / groups, group < own_groups ? values : 0, tile::threads / groups,
        [&](int value) { return starts.at.get(value * starts.tiles + shared.tiles[group]); },
        [&](int value, int64_t tile_start) {
            if (const int64_t split = value * from.count + first_group + group; split < to.count) {
                to.at.set(split, tile_start + shared.before[group][value]);
            }
        });
}

template <class Visitor>
void with_record(bool wide, value_type type, Visitor&& visit)
{
    with_index(wide, [&](auto index) { with_word_or_none(type, [&](auto word) { visit(index, word); }); });
}

int tile_size_for(bool wide, value_type type)
{
    int size = 0;
    with_record(wide, type,
                [&](auto index, auto word) { size = tuning::radix_pass<decltype(index), decltype(word)>::size; });
    return size;
}

} // namespace

radix_pass::radix_pass(workspace& memory, int64_t entries, int64_t limit, value_type type)
    : wide_(greater(entries, limit) > INT32_MAX), tile_size_(tile_size_for(wide_, type)),
      tiles_(divide_up(entries, tile_size_)), starts_(memory.take_indices(tiles_ * most_digit_values + 1, wide_)),
      tile_rows_(memory.take<int64_t>(tiles_)), scan_(memory, tiles_ * most_digit_values + 1, wide_)
{
}

void radix_pass::operator()(context& ctx, const radix_job& job, digit by) const
{
    with_record(wide_, job.to.values.type, [&](auto index, auto word) {
        using Index = decltype(index);
        using Word = decltype(word);
        using tile = tuning::radix_pass<Index, Word>;
        launch(ctx, count_digits_kernel<Index, tile>, {tiles_, tile::threads}, job.from.keys, job.entries, by, starts_,
               job.from_offsets, tile_rows_);
        scan_(ctx, starts_, tiles_ * by.values() + 1);
        const tile_order order = tile_order::of(job, tiles_);
        grid shape{round_up(tiles_, order.round()), tile::threads};
        shape.blocks_in_step = static_cast<int>(order.in_step);
        launch(ctx, scatter_digits_kernel<Index, Word>, shape, job, by, starts_, tiles_, tile_rows_, order);
    });
}

void radix_pass::split_groups(context& ctx, const radix_job& job, digit by, group_starts from, group_starts to) const
{
    launch(ctx, split_groups_kernel,
           {divide_up(from.count, tuning::groups_split_together), tuning::split_groups::threads}, job, by,
           {starts_, tiles_, tile_size_ / tuning::radix_threads}, from, to);
}

} // namespace sprocket::detail
