// A wave sorts a row in its registers, by a bitonic network. What it sorts is each key with its place in the row below
// it, so equal keys keep their order, and the places then say where keys and values come from.
#include "backends/gpu/sort/sort_rows.hpp"

namespace sprocket::detail {

namespace {

constexpr int threads = tuning::medium_rows::threads;

/// Element i of the wave is item i % Items of lane i / Items. Each meets element i ^ Partner, and the earlier one takes
/// the lesser.
template <int Partner, class T, int Items>
SPROCKET_DEVICE void compare_with(T (&items)[Items])
{
    constexpr int lanes_apart = Partner / Items;
    T others[Items];
    SPROCKET_UNROLL
    for (int k = 0; k < Items; ++k) {
        const T other = items[k ^ Partner % Items];
        others[k] = lanes_apart == 0 ? other : shuffle(other, lane_index() ^ lanes_apart);
    }
    SPROCKET_UNROLL
    for (int k = 0; k < Items; ++k) {
        const bool is_earlier = lanes_apart == 0 ? k < (k ^ Partner) : lane_index() < (lane_index() ^ lanes_apart);
        items[k] = is_earlier ? lesser(items[k], others[k]) : greater(items[k], others[k]);
    }
}

/// Sorts each bitonic stretch of 2 * Half elements.
template <int Half, class T, int Items>
SPROCKET_DEVICE void merge_halves(T (&items)[Items])
{
    if constexpr (Half > 0) {
        compare_with<Half>(items);
        merge_halves<Half / 2>(items);
    }
}

/// Sorts each stretch of `Length` elements.
template <int Length, class T, int Items>
SPROCKET_DEVICE void sort_stretches(T (&items)[Items])
{
    if constexpr (Length > 1) {
        sort_stretches<Length / 2>(items);
        compare_with<Length - 1>(items);
        merge_halves<Length / 4>(items);
    }
}

/// Each item becomes the one that was at its place in the slice. They pass through `shared`.
template <class T, int Items>
SPROCKET_DEVICE void reorder(wave_slice<Items> slice, const int (&places)[Items], void* shared, T (&items)[Items])
{
    T* const staged = static_cast<T*>(shared);
    wave_sync();
    slice.for_each([&](int round) { staged[slice.offset(round)] = items[round]; });
    wave_sync();
    slice.for_each([&](int round) { items[round] = staged[places[round]]; });
}

template <class Index, class Unique, int Size>
__global__ void SPROCKET_LAUNCH_BOUNDS(threads, 0)
    sort_medium_rows_kernel(const interval* rows, const int64_t* count, sort_ends ends)
{
    using Key = std::make_signed_t<Unique>;
    constexpr int items = Size / wave_size;
    constexpr int waves = threads / wave_size;
    constexpr int line = prefetch_bytes / sizeof(Index);
    struct storage {
        Index staged[waves][Size + wave_size];
    };
    void* const staged = block_shared<storage>().staged[wave_index()];
    await_previous_kernel();
    const int64_t end = *count;
    const int64_t step = block_count() * waves;
    const auto listed = [&](int64_t i) { return i < end ? rows[i] : interval{}; };

    int64_t i = block_index() * waves + wave_uniform(wave_index());
    for (interval next = listed(i); wave_uniform(i < end ? 1 : 0) != 0; i += step) {
        const auto slice = wave_slice<items>::of(next.first, wave_uniform(static_cast<int>(next.last - next.first)));
        next = listed(i + step);
        Key keys[items];
        slice.load(keys, [&](int64_t at) { return get_as<Index, Key>(ends.from.keys, at); });
        Unique sorted[items];
        SPROCKET_UNROLL
        for (int round = 0; round < items; ++round) {
            sorted[round] =
                slice.has(round) ? static_cast<Unique>(keys[round]) * Size + slice.offset(round) : ~Unique{0};
        }
        for (int64_t at = next.first + lane_index() * line; at < next.last; at += wave_size * line) {
            ends.from.prefetch(at);
        }
        sort_stretches<Size>(sorted);

        // From each lane's stretch to rounds of the wave. A gap after each stretch spreads them over the banks.
        auto* const staged_places = static_cast<int32_t*>(staged);
        SPROCKET_UNROLL
        for (int k = 0; k < items; ++k) {
            staged_places[lane_index() * (items + 1) + k] = static_cast<int32_t>(sorted[k] % Size);
        }
        ends.with_value_width<Index>([&](auto word, sortable from, sortable to) {
            using Value = decltype(word);
            Value values[items]; // only now are there registers for them
            slice.load(values, [&](int64_t at) { return from.value<Value>(at); });
            wave_sync();
            int places[items];
            SPROCKET_UNROLL
            for (int round = 0; round < items; ++round) {
                places[round] = staged_places[slice.offset(round) + slice.offset(round) / items];
            }
            reorder(slice, places, staged, keys);
            slice.for_each([&](int round) { to.keys.set<Index>(slice.position(round), keys[round]); });
            if (to.values) {
                reorder(slice, places, staged, values);
                slice.for_each([&](int round) { to.values.set<Value>(slice.position(round), values[round]); });
            }
        });
        wave_sync();
    }
}

template <class Index, class Unique, int Kind = 0>
auto kernel_for(int kind)
{
    if constexpr (Kind + 1 < medium_lists::kinds) {
        if (kind != Kind) {
            return kernel_for<Index, Unique, Kind + 1>(kind);
        }
    }
    return &sort_medium_rows_kernel<Index, Unique, medium_lists::longest(Kind)>;
}

} // namespace

void sort_medium_rows(context& ctx, const medium_lists& lists, int kind, int64_t most_rows, sort_ends ends,
                      sort_widths widths)
{
    const grid shape =
        resident_grid(ctx, divide_up(most_rows, threads / narrowest_wave), threads, tuning::medium_row_blocks);
    widths.dispatch(tuning::short_row_bits + kind, [&](auto index, auto unique) {
        launch(ctx, kernel_for<decltype(index), decltype(unique)>(kind), shape.early(), lists.rows[kind],
               lists.counts + kind, ends);
    });
}

} // namespace sprocket::detail
