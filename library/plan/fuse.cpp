// Fast paths: each replaces two neighbouring steps by one.
#include "plan/program.hpp"

#include <algorithm>

namespace sprocket::detail {

namespace {

/// Whether a dense matrix is marked by its own values, and then compacted.
bool prunes_dense(const planned_step& mark, const planned_step& compact)
{
    const bool moves = compact.op == operation::compact || compact.op == operation::keep_marked;
    return mark.op == operation::mark && moves && mark.in.is_dense() && mark.keep.by == score::magnitude &&
           compact.in.values == mark.in.values;
}

bool is_filter(const planned_step& mark, const planned_step& compact)
{
    return prunes_dense(mark, compact) && mark.keep.keeps == criterion::threshold && !compact.out.is_dense();
}

bool is_filter_to_dense(const planned_step& mark, const planned_step& keep)
{
    return prunes_dense(mark, keep) && mark.keep.keeps == criterion::threshold && keep.out.is_dense();
}

/// Whether the largest stay of rows, or of groups in rows, that have at most so many elements side by side in memory.
bool prunes_groups(const planned_step& mark, const planned_step& compact, int64_t longest)
{
    return prunes_dense(mark, compact) && mark.keep.works_by_row() && mark.keep.keeps == criterion::count &&
           !mark.in.column_major && mark.in.rows == compact.in.rows && group_of(mark) <= longest;
}

bool is_two_of_four(const planned_step& mark, const planned_step& compact)
{
    return prunes_groups(mark, compact, 4) && mark.keep.count == 2 && mark.keep.group == 4 && mark.in.columns % 4 == 0;
}

bool is_n_of_m(const planned_step& mark, const planned_step& compact)
{
    return prunes_groups(mark, compact, widest_fused_group) && !mark.row_scale && !mark.column_scale;
}

bool is_keep_largest(const planned_step& mark, const planned_step& compact)
{
    return prunes_groups(mark, compact, longest_fused_row);
}

template <operation Prune>
bool returns_to_dense(const planned_step& prune, const planned_step& pack)
{
    return prune.op == Prune && pack.op == operation::pack_dense && pack.out.column_major == prune.in.column_major &&
           pack.out.type == prune.in.type;
}

bool is_sort_to_rows(const planned_step& sort, const planned_step& copy)
{
    return sort.op == operation::sort && copy.op == operation::copy_rows &&
           copy.in.row_indices == sort.out.row_indices && copy.out.kind == structure::compressed;
}

bool merges_listed(const planned_step& list, const planned_step& map)
{
    return list.op == operation::list_marked && map.op == operation::map_values &&
           map.route.starts == list.out.offsets && !map.route.sources && !map.route.order && !map.route.conjugate &&
           map.out.type == map.in.type;
}

bool merges_compacted(const planned_step& compact, const planned_step& merge)
{
    return compact.op == operation::compact && merge.op == operation::merge && merge.scratch == compact.scratch;
}

struct fast_path {
    operation op;
    bool (*fits)(const planned_step& first, const planned_step& second);
    bool reads_as_second = false; ///< whether its source is the second step's
};

constexpr fast_path fast_paths[] = {
    {operation::filter, is_filter},
    {operation::zero_dropped, is_filter_to_dense},
    {operation::zero_dropped, returns_to_dense<operation::filter>},
    {operation::two_of_four, is_two_of_four},
    {operation::two_of_four, returns_to_dense<operation::two_of_four>},
    {operation::n_of_m, is_n_of_m},
    {operation::n_of_m, returns_to_dense<operation::n_of_m>},
    {operation::keep_largest, is_keep_largest},
    {operation::keep_largest, returns_to_dense<operation::keep_largest>},
    {operation::sort_to_rows, is_sort_to_rows},
    {operation::merge, merges_listed, true},
    {operation::merge, merges_compacted, true},
};

/// Whether something that only the step before `second` writes is needed later: an array, or a mark's mask.
bool hides_needed_array(const program& work, std::size_t second)
{
    const auto is_in = [](buffer_id wanted, const auto& user) {
        bool is_used = false;
        for_each_buffer(user, [&](buffer_id id) { is_used = is_used || id == wanted; });
        return is_used;
    };
    const auto is_needed_later = [&](buffer_id id) {
        const auto later = work.steps.begin() + static_cast<std::ptrdiff_t>(second) + 1;
        return is_in(id, work.result) ||
               std::any_of(later, work.steps.end(), [&](const planned_step& each) { return is_in(id, each); });
    };
    const planned_step& first = work.steps[second - 1];
    bool found = first.op == operation::mark && is_needed_later(first.scratch);
    for_each_buffer(first.out, [&](buffer_id written) {
        found = found || (!is_in(written, work.steps[second].out) && is_needed_later(written));
    });
    return found;
}

/// Where one list selects just the entries of the result, their count is the demand too, which spares a launch.
void drop_needless_note(program& work)
{
    const auto is_needless = [&](const planned_step& s) {
        return s.does == task::note_demand && s.in.count == work.result.count && s.other.count == work.result.count;
    };
    if (const auto note = std::find_if(work.steps.begin(), work.steps.end(), is_needless); note != work.steps.end()) {
        work.steps.erase(note);
        work.demand = work.result.count;
        --work.count_point;
    }
}

} // namespace

void fuse(program& work, const backend& runner, bool at_once)
{
    std::vector<planned_step>& steps = work.steps;
    for (const fast_path& path : fast_paths) {
        for (std::size_t second = 1; second < steps.size() && runner.has(path.op); ++second) {
            planned_step& first = steps[second - 1];
            if ((at_once || second != work.count_point) && path.fits(first, steps[second]) &&
                !hides_needed_array(work, second)) {
                first.op = path.op;
                if (path.reads_as_second) {
                    first.in = steps[second].in;
                    first.route.merge = steps[second].route.merge;
                }
                first.out = steps[second].out;
                steps.erase(steps.begin() + static_cast<std::ptrdiff_t>(second));
                work.count_point -= work.count_point > second ? 1 : 0;
            }
        }
    }
    drop_needless_note(work);
    // That spares a small conversion one launch of its three.
    if (!steps.empty() && steps.back().op == operation::filter) {
        steps.back().outcome = {static_cast<int>(work.buffers.size())};
        work.buffers.push_back({home::outcome});
    }
}

} // namespace sprocket::detail
