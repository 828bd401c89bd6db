#include "backends/gpu/primitives/gather.hpp"

#include "backends/gpu/primitives/divisor.hpp"
#include "backends/gpu/primitives/tuning.hpp"
#include "backends/gpu/primitives/wave.hpp"
#include "model/dispatch.hpp"

namespace sprocket::detail {

namespace {

enum class movement { gather, gather_and_clear, scatter };

struct move_job {
    movement kind;
    value_array from;
    index_array positions;
    extent count;
    value_array to;
    int64_t group_size = 1;
};

/// A thread loads all its positions, then all its values, and only then stores.
template <class Word>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::gather<Word>::threads, tuning::gather<Word>::resident)
    move_kernel(move_job job, divisor group)
{
    using tile = tuning::gather<Word>;
    const int64_t end = job.count.get() * job.group_size;
    for (int64_t first = block_index() * tile::size; first < end; first += block_count() * tile::size) {
        const wave_slice<tile::items> slice(first, end);
        int64_t far[tile::items];
        if (job.group_size > 1) {
            slice.load(far, [&](int64_t i) {
                const auto [element, within] = group.divide(i);
                return job.positions.get(element) * job.group_size + within;
            });
        } else if (job.positions.wide) {
            slice.load(far, [&](int64_t i) { return job.positions.get(i); });
        } else {
            slice.load(far, [&](int64_t i) { return int64_t{job.positions.get<int32_t>(i)}; });
        }

        const bool scatters = job.kind == movement::scatter;
        Word values[tile::items];
        SPROCKET_UNROLL
        for (int round = 0; round < tile::items; ++round) {
            values[round] =
                slice.has(round) ? job.from.get<Word>(scatters ? slice.position(round) : far[round]) : Word{};
        }
        SPROCKET_UNROLL
        for (int round = 0; round < tile::items; ++round) {
            if (slice.has(round)) {
                job.to.set(scatters ? far[round] : slice.position(round), values[round]);
                if (job.kind == movement::gather_and_clear) {
                    job.from.set(far[round], Word{});
                }
            }
        }
    }
}

void move_values(context& ctx, const move_job& job)
{
    const extent words(job.count.bound == extent::unbounded ? extent::unbounded : job.count.bound * job.group_size,
                       job.count.on_device);
    with_word(job.to.type, [&](auto word) {
        using tile = tuning::gather<decltype(word)>;
        launch(ctx, move_kernel<decltype(word)>, tile_grid(ctx, words, tile::size, tile::threads), job,
               divisor(job.group_size));
    });
}

} // namespace

void gather(context& ctx, value_array from, index_array positions, extent count, value_array to)
{
    move_values(ctx, {movement::gather, from, positions, count, to});
}

void gather_and_clear(context& ctx, value_array from, index_array positions, extent count, value_array to)
{
    move_values(ctx, {movement::gather_and_clear, from, positions, count, to});
}

void gather_groups(context& ctx, value_array from, index_array positions, extent count, int64_t group_size,
                   value_array to)
{
    move_values(ctx, {movement::gather, from, positions, count, to, group_size});
}

void scatter(context& ctx, value_array from, index_array positions, extent count, value_array to)
{
    move_values(ctx, {movement::scatter, from, positions, count, to});
}

} // namespace sprocket::detail
