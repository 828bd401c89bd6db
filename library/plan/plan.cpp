#include "plan/plan.hpp"

#include "backends/workspace.hpp"
#include "model/checks.hpp"
#include "model/overlap.hpp"

#include <algorithm>

namespace sprocket::detail {

namespace {

int64_t most_entries(const matrix_view& target)
{
    return target.has_offsets() ? target.offsets.limit() : INT64_MAX;
}

[[noreturn]] void overflow(int64_t entries, const std::string& limit)
{
    throw error(SPROCKET_OVERFLOW, "the result has " + std::to_string(entries) + " entries, and " + limit);
}

matrix_view cut_to(matrix_view target, int64_t entries)
{
    if (entries > target.entries) {
        overflow(entries, "target.entries is " + std::to_string(target.entries));
    }
    target.entries = entries;
    return target;
}

void require_no_capture(const context& ctx, const char* sentence)
{
    require(!ctx.is_capturing(), sentence, SPROCKET_NOT_SUPPORTED);
}

/// Whether the first step makes the target's offsets, and the others only copy.
bool only_regroups(const program& work)
{
    const std::vector<planned_step>& steps = work.steps;
    return steps.size() >= 2 && !work.needs_workspace() && steps[0].op == operation::copy_rows &&
           steps[0].out.offsets && steps[1].op == operation::copy_columns && work.is_of_target(steps[0].out) &&
           std::all_of(steps.begin() + 2, steps.end(),
                       [](const planned_step& s) { return s.op == operation::map_values; });
}

/// Twice what the lists would select of evenly spread entries. Only CSR and CSC are selected from as they lie, so any
/// other source needs room for all anyway, and would be unpacked or sorted again by a second try.
int64_t likely_room(const conversion& job, const sprocket_matrix& source)
{
    constexpr double slack = 512; // since a short list may well choose more than its share
    if (!job.has_lists() || job.source.kind != structure::compressed) {
        return job.room;
    }
    const auto share = [](index_array list, int64_t length, int64_t among) {
        return list ? static_cast<double>(length) / static_cast<double>(greater<int64_t>(among, 1)) : 0;
    };
    const double chosen =
        greater(share(job.row_list, job.rows, source.rows), share(job.column_list, job.columns, source.columns));
    const double room = 2 * chosen * static_cast<double>(job.room) + slack;
    return room < static_cast<double>(job.room) ? static_cast<int64_t>(room) : job.room;
}

void fill_with_minus_one(context& ctx, void* words, int64_t count)
{
    if (words != nullptr) {
        run(ctx, {operation::mark_gaps, {}, view_of(dense_view::row_major(1, count, count, {words, SPROCKET_INT64}))});
    }
}

} // namespace

plan::plan(context& ctx, const sprocket_matrix& source, const sprocket_rule& rule, const sprocket_matrix& target,
           const ranking* ranked)
    : ctx_(ctx), source_(source), rule_(rule), job_(checked_conversion(source, rule, target)),
      target_format_(target.format), names_(index_names::fields("source", source.format)),
      likely_room_(likely_room(job_, source))
{
    if (rule.keep == SPROCKET_KEEP_RANKED) {
        require(ranked != nullptr, "rule.ranking is null");
        ranked->complete(job_, rule.member);
    }
    // What cannot be planned is refused here. The program that serves any form is long, and a count never runs it.
    program_to_count(job_.source.known == form::unknown ? form::canonical : job_.source.known);
}

plan::~plan()
{
    order_.follow(ctx_);
}

const program& plan::program_for(form known, bool at_once, int64_t room) const
{
    const bool fuses_count = at_once && !job_.refreshable;
    const std::tuple key(known, fuses_count, room);
    auto found = programs_.find(key);
    if (found == programs_.end()) {
        conversion job = job_;
        job.source.known = known;
        job.room = room;
        found = programs_.emplace(key, compile(lower(job), backend_of(ctx_), fuses_count)).first;
    }
    return found->second;
}

int64_t plan::room_to_count() const
{
    // A lent workspace is there anyway, and all runs of a refreshable plan share one record.
    return lent_ != nullptr || job_.refreshable ? job_.room : likely_room_;
}

std::size_t plan::workspace_bytes() const
{
    std::size_t most = program_for(job_.source.known, true).workspace_bytes;
    for (const form known : forms_to_expect(job_.source)) {
        most = greater(most, program_for(known, false).workspace_bytes);
    }
    return most;
}

const std::string& plan::explanation()
{
    if (!explanation_.empty()) {
        return explanation_;
    }
    std::string text;
    const auto describe = [&](const std::string& when, const program& work) {
        text += when + ", in at most " + std::to_string(work.workspace_bytes) + " bytes:\n" + explain(work);
    };
    const bool inspects = job_.source.known == form::unknown;
    for (const form known : forms_to_expect(job_.source)) {
        if (known != form::unknown) {
            describe(inspects ? std::string("Count and fill, if they find the source ") + name_of(known)
                              : "Count and fill",
                     program_for(known, false));
        }
    }
    describe("Convert", program_for(job_.source.known, true));
    return explanation_ = text;
}

void plan::set_workspace(void* memory, std::size_t bytes)
{
    require(memory != nullptr, "workspace is null");
    require(bytes >= workspace_bytes(), "bytes is less than the plan's workspace size");
    const call_order::scope ordered(order_, ctx_);
    counted_.reset();
    lent_ = memory;
    lent_bytes_ = bytes;
    release(pooled_);
}

void plan::set_source(const sprocket_matrix& source, const void* mask)
{
    const matrix_view view = checked_conversion_source(source, "source");
    require(source.format == source_.format && is_described_alike(view, job_.source) &&
                view.entries == job_.source.entries && view.known == job_.source.known,
            "source differs from the plan's in more than its arrays");
    require(mask == nullptr || job_.keep.by == score::mask || job_.sees.mask != SPROCKET_BOTH_SIDES,
            "mask is set, and the plan's rule does not read one");
    counted_.reset();
    source_ = source;
    job_.source = view;
    rule_.mask = mask != nullptr ? mask : rule_.mask;
}

matrix_view plan::target_with_room(const sprocket_matrix& target, int64_t entries) const
{
    return cut_to(checked_target(target), entries);
}

void plan::release(block& held)
{
    if (held.is_in_graph) {
        retired_.push_back(std::move(held.memory));
    }
    held = {};
}

void* plan::reserve(block& held, std::size_t bytes)
{
    const bool is_capturing = ctx_.is_capturing();
    if (bytes > held.bytes) {
        // What is allocated during a capture belongs to the graph, so the plan could not keep it.
        require(!is_capturing,
                "a refreshable or tracing plan allocates whenever its target grows, so convert once at this capacity "
                "before "
                "capturing",
                SPROCKET_NOT_SUPPORTED);
        release(held);
        held = {ctx_.allocate(bytes), bytes};
    }
    held.is_in_graph = held.is_in_graph || (is_capturing && bytes != 0);
    return held.memory.get();
}

plan::progress plan::start(const program& work, void* workspace)
{
    require(
        lent_ == nullptr || work.workspace_bytes <= lent_bytes_,
        "the selection repeats more entries than the lent workspace has room for; the plan's workspace size has grown",
        SPROCKET_OVERFLOW);
    progress run{&work, {}};
    run.arrays.set_source(job_.source);
    run.arrays.set_rule(rule_);
    if (job_.refreshable) {
        // A captured refresh reads these as its own program laid them out.
        for (block* const held : {&record_, &positions_}) {
            if (held->is_in_graph && recorded_by_ != &work && !ctx_.is_capturing()) {
                release(*held);
            }
        }
        run.arrays.set_arena(home::record, reserve(record_, work.record_bytes));
        recorded_by_ = &work;
    }
    if (work.needs_workspace()) {
        run.arrays.set_arena(home::workspace,
                             workspace != nullptr ? workspace : reserve(pooled_, work.workspace_bytes));
    }
    counted_.reset();
    refreshable_.reset();
    return run;
}

int64_t plan::count()
{
    require_no_capture(ctx_, "a count cannot be captured in a graph; sprocket_convert can");
    const call_order::scope ordered(order_, ctx_);
    return counted_.emplace(run_count()).arrays.entries.value_or(0);
}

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

plan::progress plan::run_count()
{
    counted_.reset();
    check_statement(ctx_, job_.source, names_);
    if (const std::optional<progress> regrouped = count_by_regrouping()) {
        return *regrouped;
    }
    const form found = inspected_form(ctx_, job_.source, names_);
    // Once a graph may hold its convert, a refreshable plan keeps to that program, so that all runs share one record.
    const form assumed = job_.refreshable && has_converted_ ? job_.source.known : found;
    const program& work = program_to_count(assumed);
    progress run = start(work, lent_);
    int64_t entries = work.result.entries;
    if (job_.has_lists()) {
        std::optional<int64_t> selected = count_selection(run);
        for (; !selected; selected = count_selection(run)) {
            run = start(program_to_count(assumed), lent_);
        }
        entries = *selected;
    } else if (work.result.count) {
        entries = ctx_.receive([&](index_array count) {
            bindings counting = run.arrays;
            counting.count = count;
            counting.run(ctx_, work, 0, work.count_point);
        });
    } else {
        run.arrays.run(ctx_, work, 0, work.count_point);
    }
    if (entries > most_entries(job_.target)) {
        overflow(entries, "target.offset_type is too narrow for them");
    }
    run.arrays.entries = entries;
    return run;
}

/// Nothing if the program had too little room, which the next one will have.
std::optional<int64_t> plan::count_selection(progress& run)
{
    const program& work = *run.work;
    std::array<int64_t, 3> found{};
    ctx_.receive(found.data(), found.size(), [&](int64_t* words) {
        words[0] = work.result.entries;
        words[1] = words[2] = 0;
        bindings counting = run.arrays;
        counting.count = index_array(words);
        counting.demand = index_array(words + 1);
        counting[home::defect] = words + 2;
        counting.run(ctx_, work, 0, work.count_point);
    });
    const auto [entries, demand, defect] = found;
    if (defect != SPROCKET_NO_DEFECT) {
        require_indices(ctx_, job_.row_list, job_.row_list ? job_.rows : 0, source_.rows,
                        {"selected_rows", nullptr, "rule"});
        require_indices(ctx_, job_.column_list, job_.column_list ? job_.columns : 0, source_.columns,
                        {"selected_columns", nullptr, "rule"});
        throw error(SPROCKET_INVALID_MATRIX, "a matrix or a list changed while it was being inspected");
    }
    if (demand > room_to_count()) {
        job_.room = greater(job_.room, demand);
        // With some to spare, for a plan whose lists change from run to run.
        likely_room_ = demand + lesser(demand, job_.room - demand);
        return std::nullopt;
    }
    return entries;
}

void plan::finish(progress& run, std::size_t first, const matrix_view& target, const sprocket_matrix& given)
{
    const program& work = *run.work;
    run.arrays.set_target(target);
    run.arrays[home::origins] = given.origins;
    run.arrays[home::destinations] = given.destinations;
    if (job_.records_positions()) {
        run.arrays[home::positions] = reserve(positions_, target.value_count() * bytes_of(work.result.type));
    }
    if (run.offsets) {
        step copy = run.arrays.bind(work, work.steps[first++]);
        copy.in.kind = structure::compressed;
        copy.in.offsets = run.offsets;
        detail::run(ctx_, copy);
    }
    if (target.entries != 0) {
        run.arrays.run(ctx_, work, first, work.steps.size());
    } else {
        run.arrays.run(ctx_, work, first, work.count_point);
        detail::run(ctx_, {operation::clear, {}, target});
        fill_with_minus_one(ctx_, given.destinations, job_.source.value_count());
        fill_with_minus_one(ctx_, rule_.cuts, job_.cuts); // which is NaN
    }
    if (job_.refreshable) {
        refreshable_ = run;
    }
}

void plan::fill(const sprocket_matrix& target)
{
    const matrix_view given = checked_target(target);
    require_no_capture(ctx_, "a fill cannot be captured in a graph; sprocket_convert can");
    const call_order::scope ordered(order_, ctx_);
    // A caller who did not count has not promised to leave the source alone, so that count is not kept.
    progress run = counted_ ? *counted_ : run_count();
    const matrix_view to = cut_to(given, run.arrays.entries.value_or(0));
    require_clear_of_inputs(to, target);
    counted_.reset();
    finish(run, run.work->count_point, to, target);
    // Such a plan lives long, and its refreshes need no workspace.
    if (job_.refreshable && !has_converted_) {
        release(pooled_);
    }
}

std::optional<step> plan::only_step(const sprocket_matrix& target)
{
    const program& work = program_to_count(job_.source.known);
    if (!job_.source.is_dense() || work.steps.size() != 1 || work.needs_workspace() || work.result.entries == 0) {
        return std::nullopt;
    }
    const matrix_view to = target_with_room(target, work.result.entries);
    require_clear_of_inputs(to, target);
    progress run = start(work, nullptr);
    run.arrays.set_target(to);
    return run.arrays.bind(work, work.steps[0]);
}

void plan::require_room_if_count_is_known(int64_t capacity) const
{
    const std::vector<form> forms = forms_to_expect(job_.source);
    const form worst = forms.size() == 1 ? forms.front() : forms[forms.size() - 2];
    if (const planned_matrix& result = program_for(worst, false).result; !result.count && result.entries > capacity) {
        overflow(result.entries, "the target has room for " + std::to_string(capacity));
    }
}

void plan::convert(const sprocket_matrix& target, sprocket_outcome* outcome)
{
    matrix_view to = checked_target(target);
    checked_values(outcome, SPROCKET_INT64, 0, "outcome");
    const int64_t capacity = lesser(to.entries, most_entries(to));
    if (job_.has_lists() && lent_ == nullptr && !job_.source.is_dense()) {
        job_.room = greater(job_.room, capacity * to.values_per_entry());
    }
    const program& work = program_for(job_.source.known, capacity != 0);
    const bool may_overflow = work.result.entries > capacity;
    if (may_overflow && outcome == nullptr) {
        require_room_if_count_is_known(capacity);
    }
    to.entries = may_overflow && !work.result.count ? 0 : lesser(work.result.entries, capacity);
    require_clear_of_inputs(to, target, outcome);

    const call_order::scope ordered(order_, ctx_);
    check_statement(ctx_, job_.source, names_);
    device_memory of_graph;
    if (ctx_.is_capturing()) {
        // Refused before anything is recorded.
        reserve(positions_, job_.records_positions() ? to.value_count() * bytes_of(work.result.type) : 0);
        reserve(record_, work.record_bytes);
        if (work.needs_workspace() && lent_ == nullptr && pooled_.bytes < work.workspace_bytes) {
            of_graph = ctx_.allocate(work.workspace_bytes);
        }
    }
    progress run = start(work, of_graph != nullptr ? of_graph.get() : lent_);
    has_converted_ = true;
    run.arrays[home::outcome] = outcome;
    ctx_.clear(rule_.defect, rule_.defect != nullptr ? sizeof(int32_t) : 0);
    finish(run, 0, to, target);
    if (outcome != nullptr ? !work.writes_outcome() : may_overflow) {
        step report{operation::report, run.arrays.bind(work, work.result), to};
        report.in.entries = work.result.entries;
        report.outcome = outcome;
        detail::run(ctx_, report);
    }
    if (work.demand) {
        step excess{operation::pointwise};
        excess.does = task::report_excess;
        excess.in.entries = job_.room;
        excess.in.count = run.arrays.array(work, work.demand);
        excess.outcome = outcome;
        detail::run(ctx_, excess);
    }
}

void plan::refresh(const void* source_values, void* target_values)
{
    require(job_.refreshable, "the plan's rule is not refreshable");
    if (!refreshable_) {
        throw error(SPROCKET_INVALID_ARGUMENT, "the plan has no fill or convert to redo since its latest count");
    }
    const program& work = *refreshable_->work;
    step gather = refreshable_->arrays.bind(work, work.steps.back());
    gather.route.use = gather.route.use == route_use::first ? route_use::again : route_use::once;
    gather.in.values = checked_values(source_values, gather.in.type, gather.in.value_count(), "source_values").data;
    gather.out.values = checked_values(target_values, gather.out.type, gather.out.value_count(), "target_values").data;
    require_apart({footprints_of(gather.out, "target").back()}, {footprints_of(gather.in, "source").back()});

    const call_order::scope ordered(order_, ctx_);
    if (ctx_.is_capturing()) {
        record_.is_in_graph = positions_.is_in_graph = true;
    }
    run(ctx_, gather);
}

} // namespace sprocket::detail
