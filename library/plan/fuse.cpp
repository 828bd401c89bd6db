// Fast paths: each replaces two neighbouring steps by one.
#include "plan/program.hpp"

namespace sprocket::detail {

namespace {

/// Whether a dense matrix is marked by its own values, and then compacted.
bool prunes_dense(const planned_step& mark, const planned_step& compact)
{
    return mark.op == operation::mark && compact.op == operation::compact && mark.in.is_dense() &&
           mark.keep.by == score::magnitude && compact.in.values == mark.in.values;
}

bool is_filter(const planned_step& mark, const planned_step& compact)
{
    return prunes_dense(mark, compact) && mark.keep.keeps == criterion::threshold;
}

bool is_two_of_four(const planned_step& mark, const planned_step& compact)
{
    return prunes_dense(mark, compact) && mark.keep.within == scope::group && mark.keep.count == 2 &&
           mark.keep.group == 4 && mark.in.columns % 4 == 0 && !mark.in.column_major;
}

bool is_two_of_four_to_dense(const planned_step& prune, const planned_step& pack)
{
    return prune.op == operation::two_of_four && pack.op == operation::pack_dense && !pack.out.column_major;
}

struct fast_path {
    operation op;
    bool (*fits)(const planned_step& first, const planned_step& second);
};

constexpr fast_path fast_paths[] = {
    {operation::filter, is_filter},
    {operation::two_of_four, is_two_of_four},
    {operation::two_of_four, is_two_of_four_to_dense},
};

} // namespace

void fuse(program& work, const backend& runner, bool at_once)
{
    std::vector<planned_step>& steps = work.steps;
    for (const fast_path& path : fast_paths) {
        for (std::size_t second = 1; second < steps.size() && runner.has(path.op); ++second) {
            planned_step& first = steps[second - 1];
            if ((at_once || second != work.count_point) && path.fits(first, steps[second])) {
                first.op = path.op;
                first.out = steps[second].out;
                steps.erase(steps.begin() + static_cast<std::ptrdiff_t>(second));
                work.count_point -= work.count_point > second ? 1 : 0;
            }
        }
    }
    // That spares a small conversion one launch of its three.
    if (!steps.empty() && steps.back().op == operation::filter) {
        steps.back().outcome = {static_cast<int>(work.buffers.size())};
        work.buffers.push_back({home::outcome});
    }
}

} // namespace sprocket::detail
