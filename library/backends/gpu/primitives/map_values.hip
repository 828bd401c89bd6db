#include "backends/gpu/primitives/map_values.hpp"

#include "backends/gpu/primitives/block.hpp"
#include "model/dispatch.hpp"
#include "model/merge.hpp"

namespace sprocket::detail {

namespace {

template <class Word>
SPROCKET_DEVICE Word merge_run(const value_route& route, value_array from, int64_t run)
{
    const int64_t start = route.starts.get(run);
    const int64_t stop = route.starts.get(run + 1);
    const int64_t first = route.merge == SPROCKET_ASSEMBLE_LAST ? stop - 1 : start;
    const int64_t end = route.merge == SPROCKET_ASSEMBLE_FIRST ? start + 1 : stop;
    duplicate_merge<Word> merged(route.merge, from.type);
    batched(
        first, end, 1, [&](int64_t j) { return from.get<Word>(route.order ? route.order.get(j) : j); },
        [&](int64_t /*j*/, Word value) { merged.take(value); });
    return merged.result();
}

template <class Word, bool Merges>
using tile_for = std::conditional_t<Merges, tuning::merge_values, tuning::route_values<Word>>;

template <class Word, bool Merges>
__global__ void SPROCKET_LAUNCH_BOUNDS((tile_for<Word, Merges>::threads), 0)
    route_kernel(value_route route, value_array from, extent groups, int64_t group_size, value_array to)
{
    using tile = tile_for<Word, Merges>;
    const int64_t end = groups.get() * group_size;
    for (int64_t first = block_index() * tile::size; first < end; first += block_count() * tile::size) {
        const wave_slice<tile::items> slice(first, end);
        int64_t sources[tile::items];
        slice.load(sources, [&](int64_t i) { return route.sources ? route.sources.get(i) : i; });
        Word values[tile::items] = {};
        SPROCKET_UNROLL
        for (int round = 0; round < tile::items; ++round) {
            if (slice.has(round) && sources[round] >= 0) {
                if constexpr (Merges) {
                    values[round] = merge_run<Word>(route, from, sources[round]);
                } else {
                    values[round] = from.get<Word>(sources[round]);
                }
            }
        }
        SPROCKET_UNROLL
        for (int round = 0; round < tile::items; ++round) {
            if (slice.has(round) && sources[round] != value_route::gap) {
                const bool conjugates = route.conjugate && sources[round] != value_route::padding;
                to.set(slice.position(round), conjugates ? conjugated(values[round]) : values[round]);
            }
        }
    }
}

template <class Word, bool Merges>
void launch_route(context& ctx, const value_route& route, value_array from, extent groups, int64_t group_size,
                  value_array to)
{
    using tile = tile_for<Word, Merges>;
    const grid shape = tile_grid(ctx, {groups.bound * group_size, groups.on_device}, tile::size, tile::threads);
    launch(ctx, route_kernel<Word, Merges>, shape, route, from, groups, group_size, to);
}

} // namespace

void map_values(context& ctx, const value_route& route, value_array from, extent groups, int64_t group_size,
                value_array to)
{
    with_word(to.type, [&](auto word) {
        using Word = decltype(word);
        (route.starts ? launch_route<Word, true> : launch_route<Word, false>)(ctx, route, from, groups, group_size, to);
    });
}

} // namespace sprocket::detail
