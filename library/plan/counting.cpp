// A plan's count. It may wait, so it finds out what the source and the lists are like, runs the program that suits
// them, and tries again if it guessed wrong.
#include "plan/plan.hpp"

#include "backends/workspace.hpp"
#include "model/error.hpp"

#include <algorithm>

namespace sprocket::detail {

namespace {

/// Whether the first step makes the target's offsets, and the others only copy.
bool only_regroups(const program& work)
{
    const std::vector<planned_step>& steps = work.steps;
    return steps.size() >= 2 && !work.needs_workspace() && steps[0].op == operation::copy_rows &&
           steps[0].out.offsets && steps[1].op == operation::copy_columns && work.is_of_target(steps[0].out) &&
           std::all_of(steps.begin() + 2, steps.end(),
                       [](const planned_step& s) { return s.op == operation::map_values; });
}

/// A list of the caller's, which picks among the rows or the columns of the source's view.
struct list_view {
    index_array indices;
    int64_t length;
    int64_t among;

    double share() const
    {
        return indices ? static_cast<double>(length) / static_cast<double>(greater<int64_t>(among, 1)) : 0;
    }
};

list_view outer_list(const conversion& job)
{
    return job.source_flipped ? list_view{job.column_list, job.columns, job.source.rows}
                              : list_view{job.row_list, job.rows, job.source.rows};
}

list_view inner_list(const conversion& job)
{
    return job.source_flipped ? list_view{job.row_list, job.rows, job.source.columns}
                              : list_view{job.column_list, job.columns, job.source.columns};
}

/// Runs the first steps so that they check the indices that the program will use. Returns how many that took.
std::size_t run_with_checks(context& ctx, const program& work, const bindings& arrays, int64_t room, int64_t* doubt)
{
    step first = arrays.bind(work, work.steps[0]);
    first.doubt = doubt;
    run(ctx, first);
    if (first.does == task::count_mirrored) {
        return 1;
    }
    arrays.run(ctx, work, 1, 2); // the scan
    first.does = task::check_selected_rows;
    first.out.entries = room;
    first.out.count = first.out.offsets.from(first.out.rows);
    run(ctx, first);
    return 2;
}

} // namespace

/// A lent workspace is there anyway, and all runs of a refreshable plan share one record.
bool plan::may_guess() const
{
    return lent_ == nullptr && !job_.refreshable;
}

/// Twice what the lists would select of evenly spread entries. Only CSR and CSC are selected from as they lie, so any
/// other source needs room for all anyway, and would be unpacked or sorted again by a second try.
int64_t plan::likely_room() const
{
    constexpr double slack = 512; // since a short list may well choose more than its share
    if (!job_.has_lists() || job_.source.kind != structure::compressed) {
        return job_.room;
    }
    const double chosen = greater(outer_list(job_).share(), inner_list(job_).share());
    const double room = 2 * chosen * static_cast<double>(job_.room) + slack;
    return room < static_cast<double>(job_.room) ? static_cast<int64_t>(room) : job_.room;
}

plan::assumptions plan::likely_assumptions() const
{
    const matrix_view& source = job_.source;
    // Mirroring leaves entries in no order, whatever they had.
    const form likely = job_.symmetric && source.kind == structure::coordinates ? form::in_range : form::canonical;
    return {source.known != form::unknown ? source.known : likely, may_guess() ? likely_room_ : job_.room,
            may_guess() && source.kind == structure::compressed && inner_list(job_).indices};
}

/// A list is inspected as the diagonal entries that it names.
bool plan::inner_list_rises()
{
    const auto [list, length, among] = inner_list(job_);
    return length != 0 &&
           backend_of(ctx_).find_form(ctx_, view_of(coo_view{among, among, length, list, list, {}})) == form::canonical;
}

/// An inspection reads every index. Mirroring does that anyway, and a selection of few rows needs only theirs.
bool plan::checks_in_passing(const assumptions& assumed) const
{
    const bool mirrors = job_.symmetric && job_.source.kind == structure::coordinates;
    const list_view rows = outer_list(job_);
    const bool selects_few = job_.source.kind == structure::compressed && rows.indices && rows.share() < 0.5;
    if (job_.source.known != form::unknown || !may_guess() || !(mirrors || selects_few)) {
        return false;
    }
    return program_for(assumed, false).steps[0].does == (mirrors ? task::count_mirrored : task::count_selected_rows);
}

form plan::form_to_assume()
{
    const form found = inspected_form(ctx_, job_.source, names_);
    // Once a graph may hold its convert, a refreshable plan keeps to that program, so that all runs share one record.
    return job_.refreshable && has_converted_ ? job_.source.known : found;
}

/// COO that is grouped by row only needs offsets to become CSR, and the kernel that finds those can check it too.
std::optional<plan::progress> plan::count_by_regrouping()
{
    const matrix_view& source = job_.source;
    if (source.known != form::unknown || source.kind != structure::coordinates || source.rows > source.entries ||
        source.entries > most_entries(job_.target) || !backend_of(ctx_).has(operation::try_regroup)) {
        return std::nullopt;
    }
    const program& work = program_for(form::grouped, false);
    const bool wide = source.entries > INT32_MAX;
    workspace measure;
    measure.take_indices(source.rows + 1, wide);
    if (!only_regroups(work) || (lent_ != nullptr && measure.buffer_bytes() > workspace_bytes())) {
        return std::nullopt;
    }
    void* const memory = lent_ != nullptr ? lent_ : reserve(pooled_, measure.buffer_bytes());
    progress run = start(work, memory);
    run.offsets = workspace(memory).take_indices(source.rows + 1, wide);
    run.arrays.entries = source.entries;
    const int64_t doubt = ctx_.receive([&](index_array flag) {
        step look{operation::try_regroup, source};
        look.out.offsets = run.offsets;
        look.doubt = &(*static_cast<int64_t*>(flag.data) = 0);
        detail::run(ctx_, look);
    });
    return doubt == 0 ? std::optional(run) : std::nullopt;
}

plan::findings plan::run_to_count_point(progress& run, bool checks)
{
    const program& work = *run.work;
    findings found{work.result.entries};
    const auto wait_for = [&](const auto& steps) {
        std::array<int64_t, 4> words = {found.entries, found.demand, found.defect, found.doubt};
        ctx_.receive(words.data(), words.size(), [&](int64_t* mail) {
            std::copy(words.begin(), words.end(), mail);
            bindings counting = run.arrays;
            counting.count = index_array(mail);
            counting.demand = index_array(mail + 1);
            counting[home::defect] = mail + 2;
            steps(counting, mail + 3);
        });
        found = {words[0], work.demand && work.demand == work.result.count ? words[0] : words[1], words[2], words[3]};
    };
    std::size_t done = 0;
    if (checks) {
        wait_for([&](const bindings& arrays, int64_t* doubt) {
            done = run_with_checks(ctx_, work, arrays, likely_room_, doubt);
        });
    }
    if (found.doubt != 0 || done >= work.count_point) {
        return found;
    }
    const auto rest = [&](const bindings& arrays, int64_t* /*doubt*/) {
        arrays.run(ctx_, work, done, work.count_point);
    };
    job_.has_lists() || work.result.count ? wait_for(rest) : rest(run.arrays, nullptr);
    return found;
}

void plan::refuse_lists()
{
    require_indices(ctx_, job_.row_list, job_.row_list ? job_.rows : 0, source_.rows,
                    {"selected_rows", nullptr, "rule"});
    require_indices(ctx_, job_.column_list, job_.column_list ? job_.columns : 0, source_.columns,
                    {"selected_columns", nullptr, "rule"});
    throw error(SPROCKET_INVALID_MATRIX, "a matrix or a list changed while it was being inspected");
}

plan::progress plan::run_count()
{
    counted_.reset();
    check_statement(ctx_, job_.source, names_);
    if (const std::optional<progress> regrouped = count_by_regrouping()) {
        return *regrouped;
    }
    assumptions assumed = likely_assumptions();
    assumed.inner_list_rises = assumed.inner_list_rises && inner_list_rises();
    bool checks = checks_in_passing(assumed);
    assumed.known = checks ? assumed.known : form_to_assume();
    for (;;) {
        progress run = start(program_for(assumed, false), lent_);
        const findings found = run_to_count_point(run, checks);
        // The checks went only as far as the room, and an inspection is quicker than they are for most of the entries.
        if (checks && (found.doubt != 0 || found.demand > greater(assumed.room, job_.source.entries / 2))) {
            checks = false;
            assumed.known = form_to_assume();
        } else if (found.defect != SPROCKET_NO_DEFECT) {
            refuse_lists();
        } else if (found.demand > assumed.room) {
            job_.room = greater(job_.room, found.demand);
            // With some to spare, for a plan whose lists change from run to run.
            likely_room_ = found.demand + lesser(found.demand, job_.room - found.demand);
            assumed.room = likely_assumptions().room;
        } else if (found.entries > most_entries(job_.target)) {
            overflow(found.entries, "target.offset_type is too narrow for them");
        } else {
            run.arrays.entries = found.entries;
            return run;
        }
    }
}

} // namespace sprocket::detail
