#include "primitives/radix_pass.hpp"

#include "core/dispatch.hpp"
#include "primitives/entry_walk.hpp"

namespace sprocket::detail {

namespace {

template <class Index, class Tile>
__global__ void SPROCKET_LAUNCH_BOUNDS(Tile::threads, 0)
    count_digits_kernel(index_array keys, extent entries, digit by, index_array counts)
{
    struct storage {
        int32_t counts[most_digit_values];
    };
    auto& shared = block_shared<storage>();
    const wave_slice<Tile::items> slice(block_index() * Tile::size, entries.get());
    Index own[Tile::items];
    slice.load(own, [&](int64_t i) { return keys.get<Index>(i); });
    if (thread_index() < by.values()) {
        shared.counts[thread_index()] = 0;
    }
    __syncthreads();
    slice.for_each([&](int round) { atomic_add(&shared.counts[by.of(own[round])], 1); });
    __syncthreads();
    if (thread_index() < by.values()) {
        counts.set<Index>(thread_index() * block_count() + block_index(), shared.counts[thread_index()]);
    }
}

/// Puts a tile's items into their slots in shared memory, where `emit(k, slot, item)` takes them in sorted order.
template <class Tile, class T, class Emit>
SPROCKET_DEVICE void exchange(const T (&items)[Tile::items], const int (&slots)[Tile::items], T* staged, Emit emit)
{
    SPROCKET_UNROLL
    for (int round = 0; round < Tile::items; ++round) {
        staged[slots[round]] = items[round];
    }
    __syncthreads();
    SPROCKET_UNROLL
    for (int k = 0; k < Tile::items; ++k) {
        const int slot = k * Tile::threads + thread_index();
        emit(k, slot, staged[slot]);
    }
    __syncthreads();
}

/// A run of output ends in the middle of a sector, which is slow unless the next tile completes it at about the same
/// time. So tiles are large, and one to a multiprocessor, which keeps neighbours in step.
template <class Index, class Word>
__global__ void SPROCKET_LAUNCH_BOUNDS((tuning::radix_pass<Index, Word>::threads),
                                       (tuning::radix_pass<Index, Word>::resident))
    scatter_digits_kernel(radix_job job, digit by, index_array starts)
{
    using tile = tuning::radix_pass<Index, Word>;
    struct storage {
        union {
            Index indices[tile::size];
            Word values[tile::size];
        };
        Index slot_to_target[most_digit_values];
    };
    auto& shared = block_shared<storage>();
    const int64_t tile_first = block_index() * tile::size;
    const int count = count_before(job.from.entries.get(), tile_first, tile::size);
    if (count == 0) {
        return;
    }
    const wave_slice<tile::items> slice(tile_first, tile_first + count);

    Index columns[tile::items];
    slice.load(columns, [&](int64_t i) { return job.from.column_indices.get<Index>(i); }, last_key<Index>);
    const bool owns_digit = thread_index() < by.values();
    const Index digit_start = owns_digit ? starts.get<Index>(thread_index() * block_count() + block_index()) : 0;
    Index rows[tile::items]; // with their base, because removing it would wait for the load
    if (job.from_offsets) {
        find_rows<tile>({job.from_offsets, job.from.rows}, tile_first, tile_first + count, shared.indices, rows);
    } else {
        slice.load(rows, [&](int64_t i) { return job.from.row_indices.without_base().get<Index>(i); });
    }

    int slots[tile::items];
    const int first_slot = rank_by_digit<tile>(slice, columns, by, slots);
    if (owns_digit) {
        shared.slot_to_target[thread_index()] = digit_start - first_slot;
    }

    using Target = std::make_unsigned_t<Index>;
    const auto target_of = [&](int slot, Index column) {
        return static_cast<Target>(shared.slot_to_target[by.of(column)]) + slot;
    };
    Target targets[tile::items];
    if (job.column_counts) {
        exchange<tile>(columns, slots, shared.indices, [&](int k, int slot, Index column) {
            targets[k] = target_of(slot, column);
            count_runs(job.column_counts, column, slot < count);
        });
    } else {
        exchange<tile>(columns, slots, shared.indices, [&](int k, int slot, Index column) {
            targets[k] = target_of(slot, column);
            if (slot < count) {
                job.to.column_indices.set<Index>(targets[k], column);
            }
        });
    }

    Word values[tile::items];
    slice.load(values, [&](int64_t i) { return job.from.values.get<Word>(i); });
    exchange<tile>(rows, slots, shared.indices, [&](int k, int slot, Index row) {
        if (slot < count) {
            job.to.row_indices.set<Index>(targets[k], row - job.from.row_indices.base);
        }
    });
    if constexpr (has_values<Word>) {
        exchange<tile>(values, slots, shared.values, [&](int k, int slot, Word value) {
            if (slot < count) {
                job.to.values.set(targets[k], value);
            }
        });
    }
}

template <class Visitor>
void with_record(bool wide, value_type type, Visitor&& visit)
{
    with_index(wide, [&](auto index) { with_word_or_none(type, [&](auto word) { visit(index, word); }); });
}

int64_t tiles_for(int64_t entries, bool wide, value_type type)
{
    int64_t tiles = 0;
    with_record(wide, type, [&](auto index, auto word) {
        tiles = divide_up(entries, tuning::radix_pass<decltype(index), decltype(word)>::size);
    });
    return tiles;
}

} // namespace

radix_pass::radix_pass(workspace& memory, int64_t entries, bool wide, value_type type)
    : wide_(wide || entries > INT32_MAX), tiles_(tiles_for(entries, wide_, type)),
      starts_(memory.take_indices(tiles_ * most_digit_values, wide_)), scan_(memory, tiles_ * most_digit_values, wide_)
{
}

void radix_pass::operator()(context& ctx, const radix_job& job, digit by) const
{
    with_record(wide_, job.to.values.type, [&](auto index, auto word) {
        using Index = decltype(index);
        using tile = tuning::radix_pass<Index, decltype(word)>;
        const grid shape{tiles_, tile::threads};
        launch(ctx, count_digits_kernel<Index, tile>, shape, job.from.column_indices, job.from.entries, by, starts_);
        scan_(ctx, starts_, tiles_ * by.values());
        launch(ctx, scatter_digits_kernel<Index, decltype(word)>, shape, job, by, starts_);
    });
}

} // namespace sprocket::detail
