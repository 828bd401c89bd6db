#include "api/sprocket/plan.hpp"

#include "api/sprocket/checks.hpp"
#include "api/sprocket/inspect.hpp"
#include "backends/gpu/primitives/arrays.hpp"

namespace sprocket::detail {

namespace {

constexpr const char* needs_warm_run =
    "a refreshable plan allocates whenever its target grows, so convert once at this capacity before capturing";

int64_t most_entries(const any_view& target)
{
    return target.has_offsets() ? target.offsets.limit() : INT64_MAX;
}

/// Demands of the source what SPROCKET_ASSEMBLE_NONE says of it.
void check_source(context& ctx, const conversion& job)
{
    const any_view& a = job.source;
    const index_names names = index_names::fields("source", job.source_flipped ? SPROCKET_CSC : a.format);
    const bool is_coo = a.format == SPROCKET_COO;
    const bool in_order =
        job.rule.assembly == SPROCKET_ASSEMBLE_NONE && (!is_coo || job.target.format != SPROCKET_DENSE);
    const bool canonical = in_order && (job.target.format == SPROCKET_BSR || job.rule.keep == SPROCKET_KEEP_N_OF_M);
    check_input(ctx, a, names, canonical ? SPROCKET_CANONICAL : SPROCKET_WELL_FORMED);
    if (is_coo && in_order && !canonical) {
        check_indices(ctx, a.row_indices, a.entries.bound, a.rows, names, SPROCKET_SORTED);
    }
}

[[noreturn]] void overflow(int64_t entries, const std::string& limit)
{
    throw error(SPROCKET_OVERFLOW, "the result has " + std::to_string(entries) + " entries, and " + limit);
}

} // namespace

plan::plan(context& ctx, const sprocket_matrix* source, const sprocket_rule* rule, const sprocket_matrix* target)
    : ctx_(ctx), job_(checked_conversion(source, rule, target)), planned_target_(*target)
{
    planned_target_.struct_size = sizeof planned_target_;
    // Stages tell a count on the device by its pointer, so they are measured at an address that is not null.
    workspace rehearsal(this);
    const pipeline measured(rehearsal, job_);
    workspace_bytes_ = rehearsal.buffer_bytes();
}

plan::~plan()
{
    order_.follow(ctx_);
}

void plan::lay_out(void* buffer)
{
    counted_.reset();
    traced_.reset();
    workspace memory(buffer);
    stages_.emplace(memory, job_);
}

void plan::set_workspace(void* buffer, std::size_t bytes)
{
    require(buffer != nullptr, "workspace is null");
    require(bytes >= workspace_bytes_, "bytes is less than the plan's workspace size");
    const call_order::scope ordered(order_, ctx_);
    lay_out(buffer);
    pooled_.reset();
}

const pipeline& plan::stages()
{
    if (!stages_) {
        pooled_ = ctx_.allocate(workspace_bytes_);
        lay_out(pooled_.get());
    }
    return *stages_; // NOLINT(bugprone-unchecked-optional-access): lay_out fills it
}

void plan::require_no_capture(const char* sentence) const
{
    require(!ctx_.is_capturing(), sentence, SPROCKET_NOT_SUPPORTED);
}

int64_t plan::count()
{
    require_no_capture("a count cannot be captured in a graph; sprocket_convert can");
    const call_order::scope ordered(order_, ctx_);
    return run_count();
}

int64_t plan::run_count()
{
    counted_.reset();
    traced_.reset();
    check_source(ctx_, job_);
    stages().count(ctx_);
    const extent entries = stages().entries();
    const int64_t found = entries.on_device ? read_index(ctx_, entries.on_device) : entries.bound;
    if (found > most_entries(job_.target)) {
        overflow(found, "target.offset_type is too narrow for them");
    }
    counted_ = found;
    return found;
}

template <class Write>
void plan::write(any_view target, Write write_arrays)
{
    counted_.reset();
    traced_.reset();
    if (job_.rule.refreshable == 0) {
        write_arrays(target);
        return;
    }

    const value_array values = target.values;
    const int64_t count = target.value_count();
    target.values.type = stages().written_type();
    if (count > position_capacity_) {
        require_no_capture(needs_warm_run);
        positions_.push_back(ctx_.allocate(count * target.values.element_bytes()));
        position_capacity_ = count;
    }
    target.values.data = positions_.empty() ? nullptr : positions_.back().get();
    if (target.format == SPROCKET_DENSE && count != target.entries.bound) {
        fill_sequence(ctx_, as_positions(target.values), count, value_route::gap, 0);
    }
    write_arrays(target);
    traced_ = target;
    route(job_.source.values.data, values.data);
}

void plan::fill(const sprocket_matrix* target)
{
    any_view to = checked_target(target, planned_target_);
    require_no_capture("a fill cannot be captured in a graph; sprocket_convert can");
    const call_order::scope ordered(order_, ctx_);
    const std::optional<int64_t> callers_count = counted_;
    const int64_t entries = callers_count ? *callers_count : run_count();
    if (entries > to.entries.bound) {
        // A caller who did not count has not promised to leave the source alone until the next fill.
        counted_ = callers_count;
        overflow(entries, "target.entries is " + std::to_string(to.entries.bound));
    }
    to.entries = entries;
    write(to, [&](const any_view& arrays) { stages().write(ctx_, arrays); });
}

void plan::convert(const sprocket_matrix* target, sprocket_outcome* outcome)
{
    any_view to = checked_target(target, planned_target_);
    checked_values(outcome, SPROCKET_INT64, 0, "outcome");
    const auto fitted = [&](const pipeline& work) {
        const extent needed = work.entries();
        const int64_t capacity = lesser(to.entries.bound, most_entries(to));
        const bool hopeless = !needed.on_device && needed.bound > capacity;
        to.entries = {hopeless ? 0 : lesser(needed.bound, capacity), needed.on_device};
        return to;
    };

    const call_order::scope ordered(order_, ctx_);
    check_source(ctx_, job_);
    if (!stages_ && ctx_.is_capturing()) {
        // What is allocated during a capture belongs to the graph, so the plan cannot keep it.
        require(job_.rule.refreshable == 0, needs_warm_run, SPROCKET_NOT_SUPPORTED);
        const device_memory buffer = ctx_.allocate(workspace_bytes_);
        workspace memory(buffer.get());
        const pipeline work(memory, job_);
        work.count_and_write(ctx_, fitted(work), outcome);
        return;
    }
    write(fitted(stages()), [&](const any_view& arrays) { stages().count_and_write(ctx_, arrays, outcome); });
}

void plan::refresh(const void* source_values, void* target_values)
{
    require(job_.rule.refreshable != 0, "the plan's rule is not refreshable");
    const call_order::scope ordered(order_, ctx_);
    route(source_values, target_values);
}

void plan::route(const void* source_values, void* target_values)
{
    if (!traced_) {
        throw error(SPROCKET_INVALID_ARGUMENT, "the plan has no fill or convert to redo since its latest count");
    }
    const any_view target = *traced_;
    const value_type type = job_.source.values.type;
    const value_array from = checked_values(source_values, type, job_.source.value_count(), "source_values");
    const value_array to = checked_values(target_values, type, target.value_count(), "target_values");
    const extent groups = target.format == SPROCKET_DENSE ? extent(target.value_count()) : target.entries;
    route_values(ctx_, stages().route(target.values), from, groups, target.values_per_entry(), to);
}

} // namespace sprocket::detail
