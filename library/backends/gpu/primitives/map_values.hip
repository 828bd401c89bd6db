#include "backends/gpu/primitives/map_values.hpp"

#include "backends/gpu/primitives/merge_runs.hpp"
#include "backends/gpu/primitives/staging.hpp"
#include "model/dispatch.hpp"

namespace sprocket::detail {

namespace {

struct value_groups {
    extent count;
    int64_t size;

    template <class Tile>
    grid tiles(const context& ctx) const
    {
        return tile_grid(ctx, {count.bound * size, count.on_device}, Tile::size, Tile::threads);
    }
};

value_groups groups_of(const matrix_view& c)
{
    return {c.is_dense() ? extent(c.value_count()) : extent_of(c), c.values_per_entry()};
}

template <class Word>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::route_values<Word>::threads, 0)
    route_kernel(value_route route, value_array from, staged_values staged, value_groups groups, value_array to)
{
    using tile = tuning::route_values<Word>;
    const bool is_staged = staged.is_used();
    const int64_t end = groups.count.get() * groups.size;
    for (int64_t first = block_index() * tile::size; first < end; first += block_count() * tile::size) {
        const wave_slice<tile::items> slice(first, end);
        int64_t sources[tile::items];
        constexpr int64_t past_the_end = value_route::gap;
        if (route.sources && !route.sources.wide) {
            slice.load(sources, [&](int64_t i) { return int64_t{route.sources.get<int32_t>(i)}; }, past_the_end);
        } else {
            slice.load(sources, [&](int64_t i) { return route.sources ? route.sources.get(i) : i; }, past_the_end);
        }
        Word values[tile::items] = {};
        const auto fetch = [&](auto value_at) {
            SPROCKET_UNROLL
            for (int round = 0; round < tile::items; ++round) {
                if (sources[round] >= 0) {
                    values[round] = value_at(sources[round]);
                }
            }
        };
        if (is_staged) {
            fetch([&](int64_t source) { return staged.get<Word>(from, source); });
        } else {
            fetch([&](int64_t source) { return from.get<Word>(source); });
        }
        SPROCKET_UNROLL
        for (int round = 0; round < tile::items; ++round) {
            if (sources[round] != value_route::gap) {
                const bool conjugates = route.conjugate && sources[round] != value_route::padding;
                to.set(slice.position(round), conjugates ? conjugated(values[round]) : values[round]);
            }
        }
    }
}

template <class Word>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::merge_values::threads, 0)
    merge_route_kernel(value_route route, value_groups groups, run_merger merger)
{
    constexpr int threads = tuning::merge_values::threads;
    const int64_t end = groups.count.get() * groups.size;
    for (int64_t i = block_index() * threads + thread_index(); i < end; i += block_count() * threads) {
        if (const int64_t run = route.sources ? route.sources.get(i) : i; run >= 0) {
            merger.merge<Word>(route.starts.get(run), route.starts.get(run + 1), i);
        } else if (run == value_route::padding) {
            merger.to.set(i, Word{});
        }
    }
}

void route_values(context& ctx, const value_route& route, value_array from, staged_values staged, value_groups groups,
                  value_array to)
{
    with_word(to.type, [&](auto word) {
        using Word = decltype(word);
        launch(ctx, route_kernel<Word>, groups.tiles<tuning::route_values<Word>>(ctx), route, from, staged, groups, to);
    });
}

int64_t values_in_runs(const step& work)
{
    return greater(work.in.value_count(), work.route.order_length);
}

void merge_values(context& ctx, const step& work)
{
    const value_groups groups = groups_of(work.out);
    const scratch<long_runs> runs(ctx, work.scratch, values_in_runs(work));
    const run_merger merger = runs->start(ctx, work.route, values_of(work.in), values_of(work.out));
    with_word(work.out.type, [&](auto word) {
        launch(ctx, merge_route_kernel<decltype(word)>, groups.tiles<tuning::merge_values>(ctx), work.route, groups,
               merger);
    });
    long_runs::finish(ctx, merger);
}

bool may_stage(const step& work)
{
    const int64_t values = work.in.value_count();
    return work.route.use != route_use::once && !work.route.sources.wide && !work.in.is_dense() &&
           values <= staging::most_values && values * bytes_of(work.in.type) >= tuning::fewest_bytes_to_stage;
}

} // namespace

std::size_t map_values_bytes(const step& work)
{
    if (work.route.starts) {
        return bytes_for<long_runs>(values_in_runs(work));
    }
    return may_stage(work) ? bytes_for<staging>(work.in.value_count(), work.in.type) : 0;
}

void map_values(context& ctx, const step& work)
{
    const value_groups groups = groups_of(work.out);
    if (groups.count.bound == 0) {
        return;
    }
    if (work.route.starts) {
        return merge_values(ctx, work);
    }
    staged_values staged;
    if (may_stage(work) && groups.size == 1) {
        const scratch<staging> tiles(ctx, work.scratch, work.in.value_count(), work.in.type);
        if (work.route.use == route_use::first) {
            tiles->prepare(ctx, work.route.sources, groups.count);
        }
        staged = tiles->stage(ctx, values_of(work.in));
    }
    route_values(ctx, work.route, values_of(work.in), staged, groups, values_of(work.out));
}

void copy_values(context& ctx, value_array from, extent count, value_array to)
{
    route_values(ctx, {}, from, {}, {count, 1}, to);
}

} // namespace sprocket::detail
