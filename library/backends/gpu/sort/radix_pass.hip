#include "backends/gpu/sort/radix_pass.hpp"

#include "backends/gpu/primitives/for_each.hpp"
#include "model/dispatch.hpp"

namespace sprocket::detail {

namespace {

/// visit(a's data as a typed pointer). The branch stays outside the visitor's loop.
template <class Visit>
SPROCKET_DEVICE void with_elements(index_array a, Visit visit)
{
    a.wide ? visit(static_cast<int64_t*>(a.data)) : visit(static_cast<uint32_t*>(a.data));
}

/// With their base, because removing it would wait for the load.
template <class Index, int Items>
SPROCKET_DEVICE void load_indices(wave_slice<Items> slice, index_array a, Index (&items)[Items], Index filler = 0)
{
    with_elements(a, [&](const auto* elements) {
        slice.load(items, [&](int64_t i) { return static_cast<Index>(elements[i]); }, filler);
    });
}

template <class Index, class Tile>
__global__ void SPROCKET_LAUNCH_BOUNDS(Tile::threads, 0)
    count_digits_kernel(index_array keys, extent entries, digit by, index_array counts, row_offsets a,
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
    load_indices(slice, keys, own);
    if (thread_index() < by.values()) {
        shared.counts[thread_index()] = 0;
    }
    __syncthreads();
    slice.for_each([&](int round) { atomic_add(&shared.counts[by.of(own[round] - keys.base)], 1); });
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
        digit_counts<tile::threads> counts;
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
    SPROCKET_UNROLL
    for (int k = 0; k < Tile::items; ++k) {
        emit(k, k * Tile::threads + thread_index());
    }
}

/// Groups of blocks take neighbouring tiles, and take turns among several regions of the source: with one, digits of
/// equal counts can lead all writes to the same few channels of memory, for the whole pass.
constexpr int tiles_in_turn = tuning::radix_neighbours * tuning::radix_regions;

SPROCKET_DEVICE int64_t tile_of_block()
{
    constexpr uint32_t neighbours = tuning::radix_neighbours;
    constexpr uint32_t regions = tuning::radix_regions;
    const uint32_t group = blockIdx.x / neighbours;
    return group % regions * (gridDim.x / regions) + group / regions * neighbours + blockIdx.x % neighbours;
}

/// A digit's run of output ends in the middle of a sector, which costs as much as moving 200 bytes unless the next tile
/// completes it at once. So tiles are large.
template <class Index, class Word>
__global__ void SPROCKET_LAUNCH_BOUNDS((tuning::radix_pass<Index, Word>::threads),
                                       (tuning::radix_pass<Index, Word>::resident))
    scatter_digits_kernel(radix_job job, digit by, index_array starts, int64_t tiles, const int64_t* tile_rows)
{
    using tile = tuning::radix_pass<Index, Word>;
    using Target = std::make_unsigned_t<Index>;
    auto& shared = block_shared<scatter_storage<Index, Word>>();
    const int64_t own_tile = tile_of_block();
    const int64_t tile_first = own_tile * tile::size;
    const int count = count_before(job.entries.get(), tile_first, tile::size);
    if (count == 0) {
        return;
    }
    const wave_slice<tile::items> slice(tile_first, tile_first + count);

    Index keys[tile::items];
    load_indices(slice, job.from.keys, keys, last_key<Index> + job.from.keys.base);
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
        load_indices(slice, job.from.rows, rows);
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
    const int first_slot = rank_by_digit<tile>(shared.counts, keys, by, slots);
    if (owns_digit) {
        shared.slot_to_target[thread_index()] = digit_start - first_slot;
    }

    stage(keys, slots, shared.indices);
    Target targets[tile::items];
    const int keys_to_write = job.to.keys.data != nullptr ? count : 0;
    with_elements(job.to.keys, [&](auto* to) {
        for_each_slot<tile>([&](int k, int slot) {
            const Index key = shared.indices[slot];
            targets[k] = static_cast<Target>(shared.slot_to_target[by.of(key)]) + slot;
            if (slot < keys_to_write) {
                to[targets[k]] = key + job.to.keys.base;
            }
        });
    });

    stage(rows, slots, shared.indices);
    Word values[tile::items];
    slice.load(values, [&](int64_t i) { return job.from.values.get<Word>(i); });
    with_elements(job.to.rows, [&](auto* to) {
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
        launch(ctx, scatter_digits_kernel<Index, Word>, {round_up(tiles_, tiles_in_turn), tile::threads}, job, by,
               starts_, tiles_, tile_rows_);
    });
}

void radix_pass::write_starts(context& ctx, int64_t values, index_array offsets) const
{
    const index_array starts = starts_;
    const int64_t tiles = tiles_;
    for_each(ctx, values + 1, [=] __device__(int64_t value) { offsets.set(value, starts.get(value * tiles)); });
}

} // namespace sprocket::detail
