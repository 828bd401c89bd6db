// Each thread counts its share's entries by owner, and then moves them.
#include "backends/cpu/deal.hpp"

#include "backends/cpu/queue.hpp"
#include "model/dispatch.hpp"

#include <algorithm>
#include <utility>

namespace sprocket::detail::cpu {

namespace {

/// `places` has a row of `stride` for each part.
void deal_in_parts(team crew, const dealing& job, int parts, int64_t* places, int64_t stride)
{
    const range all{0, job.entries.entries.bound};
    crew.run(parts, [=](int part) {
        int64_t* const own = places + part * stride;
        const range share = all.share(part, parts);
        std::fill_n(own, job.owners, 0);
        for (int64_t i = share.first; i < share.last; ++i) {
            ++own[job.owner_of(job.entries.row_indices.get(i))];
        }
    });
    int64_t sum = job.starts[0] = 0;
    for (int owner = 0; owner < job.owners; ++owner) {
        for (int part = 0; part < parts; ++part) {
            sum += std::exchange(places[part * stride + owner], sum);
        }
        job.starts[owner + 1] = sum;
    }
    with_word_or_none(job.dealt.values.type, [&](auto word) {
        crew.run(parts, [=](int part) {
            int64_t* const own = places + part * stride;
            const range share = all.share(part, parts);
            for (int64_t i = share.first; i < share.last; ++i) {
                const int owner = job.owner_of(job.entries.row_indices.get(i));
                const int64_t place = own[owner]++;
                job.move_indices(i, owner, place);
                job.dealt.values.set(place, job.entries.values.get<decltype(word)>(i));
                if (job.origins) {
                    job.origins.set(place, i);
                }
            }
        });
    });
}

} // namespace

void deal(context& ctx, const dealing& job)
{
    // No two threads count in one cache line, and the counters take no more than a byte for each entry.
    const int64_t entries = job.entries.entries.bound;
    const int64_t stride = round_up(job.owners, 16);
    const auto parts =
        static_cast<int>(lesser<int64_t>(team(ctx.threads()).parts_for(entries), entries / (8 * stride) + 1));
    const device_memory counters = ctx.allocate(parts * stride * sizeof(int64_t));
    enqueue(ctx, [=, places = static_cast<int64_t*>(counters.get())](team crew) {
        deal_in_parts(crew, job, parts, places, stride);
    });
}

} // namespace sprocket::detail::cpu
