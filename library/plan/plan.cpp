#include "plan/plan.hpp"

#include "model/checks.hpp"
#include "model/overlap.hpp"

namespace sprocket::detail {

namespace {

void require_no_capture(const context& ctx, const char* sentence)
{
    require(!ctx.is_capturing(), sentence, SPROCKET_NOT_SUPPORTED);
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
      target_format_(target.format), names_(index_names::fields("source", source.format)), likely_room_(likely_room())
{
    if (rule.keep == SPROCKET_KEEP_RANKED) {
        require(ranked != nullptr, "rule.ranking is null");
        ranked->complete(job_, rule.member);
    }
    // What cannot be planned is refused here. The program that serves any form is long, and a count never runs it.
    program_for(likely_assumptions(), false);
}

plan::~plan()
{
    order_.follow(ctx_);
}

const program& plan::program_for(const assumptions& assumed, bool at_once) const
{
    const bool fuses_count = at_once && !job_.refreshable;
    const std::tuple key(assumed.known, assumed.room, assumed.inner_list_rises, fuses_count);
    auto found = programs_.find(key);
    if (found == programs_.end()) {
        conversion job = job_;
        job.source.known = assumed.known;
        job.room = assumed.room;
        job.inner_list_rises = assumed.inner_list_rises;
        found = programs_.emplace(key, compile(lower(job), backend_of(ctx_), fuses_count)).first;
    }
    return found->second;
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
    const program& work = program_for(job_.source.known, false);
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
