#include "plan/program.hpp"

#include "backends/workspace.hpp"

#include <algorithm>

namespace sprocket::detail {

namespace {

/// From the first step that touches a buffer to the last.
struct lifetime {
    buffer* of;
    std::size_t first = SIZE_MAX;
    std::size_t last = 0;

    bool meets(const lifetime& other) const { return first <= other.last && other.first <= last; }
};

std::vector<lifetime> lifetimes_of(program& work)
{
    std::vector<lifetime> all;
    all.reserve(work.buffers.size());
    for (buffer& each : work.buffers) {
        all.push_back({&each});
    }
    const auto touched_at = [&](std::size_t when) {
        return [&all, when](buffer_id id) {
            all[id.number].first = lesser(all[id.number].first, when);
            all[id.number].last = when;
        };
    };
    for (std::size_t i = 0; i < work.steps.size(); ++i) {
        for_each_buffer(work.steps[i], touched_at(i));
    }
    for_each_buffer(work.result, touched_at(work.steps.size()));
    if (work.demand) {
        touched_at(work.steps.size())(work.demand);
    }
    return all;
}

/// The largest buffers go first, each into the lowest gap among those that live when it does. Returns the bytes taken.
std::size_t place_in(home where, std::vector<lifetime> all)
{
    const auto is_elsewhere = [&](const lifetime& each) {
        return each.of->lives_in != where || each.first > each.last;
    };
    all.erase(std::remove_if(all.begin(), all.end(), is_elsewhere), all.end());
    std::sort(all.begin(), all.end(), [](const lifetime& a, const lifetime& b) {
        return a.of->bytes != b.of->bytes ? a.of->bytes > b.of->bytes : a.of < b.of;
    });

    std::size_t total = 0;
    std::vector<lifetime> placed; // by offset
    for (const lifetime& next : all) {
        std::size_t offset = 0;
        for (const lifetime& other : placed) {
            if (next.meets(other) && other.of->offset < workspace::end_of(offset, next.of->bytes)) {
                offset = greater(offset, workspace::end_of(other.of->offset, other.of->bytes));
            }
        }
        next.of->offset = offset;
        total = greater(total, workspace::end_of(offset, next.of->bytes));
        const auto is_later = [&](const lifetime& other) { return other.of->offset > offset; };
        placed.insert(std::find_if(placed.begin(), placed.end(), is_later), next);
    }
    return total;
}

} // namespace

void place(program& work, const backend& runner)
{
    const bindings stand_ins = bindings::stand_ins();
    for (const planned_step& each : work.steps) {
        std::size_t& bytes = work[each.scratch].bytes;
        bytes = greater(bytes, runner.scratch_bytes(stand_ins.bind(work, each)));
    }
    const std::vector<lifetime> lifetimes = lifetimes_of(work);
    work.workspace_bytes = place_in(home::workspace, lifetimes) + workspace::alignment;
    const std::size_t recorded = place_in(home::record, lifetimes);
    work.record_bytes = recorded == 0 ? 0 : recorded + workspace::alignment;
}

} // namespace sprocket::detail
