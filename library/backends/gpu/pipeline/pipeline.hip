#include "backends/gpu/pipeline/pipeline.hpp"

#include "backends/gpu/primitives/arrays.hpp"
#include "backends/gpu/primitives/compact.hpp"

namespace sprocket::detail {

namespace {

bool is_plain(sprocket_format format)
{
    return format == SPROCKET_CSR || format == SPROCKET_COO;
}

any_view with_row_array(workspace& memory, any_view a, sprocket_format format)
{
    a.format = format;
    a.offsets = a.row_indices = {};
    if (format == SPROCKET_CSR) {
        a.offsets = memory.take_indices(a.rows + 1, a.entries.bound > INT32_MAX);
    } else {
        a.row_indices = memory.take_indices(a.entries.bound, a.rows > INT32_MAX);
    }
    return a;
}

bool keeps_nothing(const conversion& job)
{
    const sprocket_keep keep = job.rule.keep;
    const bool counts =
        keep == SPROCKET_KEEP_LARGEST || keep == SPROCKET_KEEP_LARGEST_PER_ROW || keep == SPROCKET_KEEP_N_OF_M;
    return job.source.entries.bound == 0 || job.source.rows == 0 || job.source.columns == 0 ||
           (counts && job.rule.count == 0);
}

/// COO that is bound for a dense target may be in any order, and some rules walk its rows.
sprocket_assembly assembly_of(const conversion& job)
{
    const bool unordered = job.rule.assembly == SPROCKET_ASSEMBLE_NONE && job.source.format == SPROCKET_COO &&
                           job.target.format == SPROCKET_DENSE;
    return unordered && needs_rows(job.rule.keep) ? SPROCKET_ASSEMBLE_SORT : job.rule.assembly;
}

} // namespace

pipeline::pipeline(workspace& memory, const conversion& job)
    : job_(job), target_(job.target), current_(job.source), flipped_(job.source_flipped),
      mask_(job.rule.mask, SPROCKET_BOOL)
{
    if (job.rule.refreshable != 0) {
        target_.values.type = job.source.value_count() < INT32_MAX ? SPROCKET_INT32 : SPROCKET_INT64;
    }
    if (keeps_nothing(job)) {
        last_ = empty_stage(memory, target_);
        return;
    }
    if (job.rule.keep == SPROCKET_KEEP_MASK && current_.has_offsets() && current_.format != SPROCKET_CSR) {
        current_.values = mask_;
        unpack(memory);
        mask_ = settled(memory).values;
        current_ = job.source;
    }
    if (job.rule.refreshable != 0) {
        number_values(memory);
    } else if (written_type() == SPROCKET_PATTERN && !needs_values(job.rule.keep) &&
               current_.format != SPROCKET_DENSE) {
        current_.values = {};
    }
    unpack(memory);
    assemble(memory);
    keep(memory);
    pack(memory);
}

const any_view& pipeline::settled(workspace& memory)
{
    if (last_) {
        const any_view& result = last_->result();
        current_ = with_row_array(memory, result, result.format);
        current_.column_indices = memory.take_indices(result.entries.bound, result.columns > INT32_MAX);
        current_.values = memory.take_values(result.entries.bound, result.values.type);
        steps_.emplace_back([work = std::move(last_), to = current_](context& ctx) { work->count_and_write(ctx, to); });
    }
    return current_;
}

const any_view& pipeline::settled_as(workspace& memory, sprocket_format format)
{
    if (const any_view from = settled(memory); is_plain(from.format) && from.format != format) {
        current_ = with_row_array(memory, from, format);
        steps_.emplace_back([from, to = current_](context& ctx) { copy_rows(ctx, from, to); });
    }
    return current_;
}

void pipeline::number_values(workspace& memory)
{
    const int64_t count = current_.value_count();
    current_.values = memory.take_values(count, written_type());
    steps_.emplace_back(
        [count, numbers = as_positions(current_.values)](context& ctx) { fill_sequence(ctx, numbers, count, 0, 1); });
}

void pipeline::unpack(workspace& memory)
{
    const any_view packed = current_;
    if (packed.format == SPROCKET_SLICED_ELL) {
        last_ = from_sliced_ell_stage(memory, packed);
    } else if (packed.format == SPROCKET_BSR) {
        last_ = from_bsr_stage(packed);
        if (packed.rows % packed.block_height != 0 || packed.columns % packed.block_width != 0) {
            any_view inside = settled(memory);
            inside.rows = packed.rows;
            inside.columns = packed.columns;
            inside.entries.on_device = inside.offsets.from(packed.rows);
            sprocket_rule crop{};
            crop.keep = SPROCKET_KEEP_BAND;
            crop.lowest_diagonal = INT64_MIN;
            crop.highest_diagonal = INT64_MAX;
            last_ = keep_stage(memory, {inside, {}, crop, inside.values.type, SPROCKET_CSR});
        }
    }
}

/// A dense matrix, or a COO matrix that is about to be sorted, turns to face the target for nothing.
void pipeline::flip_if_free()
{
    const bool order_matters = works_by_row(job_.rule.keep) || job_.rule.keep == SPROCKET_KEEP_LARGEST;
    if (!order_matters && flipped_ != job_.target_flipped) {
        current_ = current_.transposed();
        flipped_ = !flipped_;
    }
}

void pipeline::assemble(workspace& memory)
{
    const sprocket_assembly how = assembly_of(job_);
    if (how == SPROCKET_ASSEMBLE_NONE || current_.format == SPROCKET_DENSE) {
        return;
    }
    if (can_sort_rows(settled(memory))) {
        last_ = sort_rows_stage(memory, current_);
    } else {
        settled_as(memory, SPROCKET_COO);
        flip_if_free();
        last_ = sort_stage(memory, current_);
    }
    if (how == SPROCKET_ASSEMBLE_SORT) {
        return;
    }

    const any_view& sorted = settled_as(memory, SPROCKET_CSR);
    const index_array starts = memory.take_indices(sorted.entries.bound + 1, sorted.entries.bound > INT32_MAX);
    if (job_.rule.refreshable != 0) {
        route_ = {false, {}, starts, as_positions(sorted.values), how};
    }
    last_ = merge_stage(memory, sorted, job_.rule.refreshable != 0 ? SPROCKET_ASSEMBLE_NONE : how, starts);
}

value_array pipeline::judged_values(workspace& memory)
{
    if (job_.rule.keep == SPROCKET_KEEP_MASK) {
        return mask_;
    }
    if (job_.rule.refreshable == 0 || job_.rule.keep == SPROCKET_KEEP_BAND) {
        return current_.values;
    }
    const value_array source = job_.source.values;
    if (current_.format == SPROCKET_DENSE) {
        return source;
    }
    const value_array judged = memory.take_values(current_.entries.bound, source.type);
    value_route so_far = route_;
    so_far.sources = as_positions(current_.values);
    steps_.emplace_back(
        [=, entries = current_.entries](context& ctx) { route_values(ctx, so_far, source, entries, 1, judged); });
    return judged;
}

void pipeline::keep(workspace& memory)
{
    sprocket_rule rule = job_.rule;
    const bool dense = current_.format == SPROCKET_DENSE;
    if (dense) {
        flip_if_free();
    } else if (rule.keep == SPROCKET_KEEP_STORED) {
        return;
    } else if (works_by_row(rule.keep)) {
        turn(memory, false);
    }
    if (flipped_) {
        rule.lowest_diagonal = -greater(job_.rule.highest_diagonal, -INT64_MAX);
        rule.highest_diagonal = -greater(job_.rule.lowest_diagonal, -INT64_MAX);
    }
    const any_view a = needs_rows(rule.keep) ? settled_as(memory, SPROCKET_CSR) : settled(memory);
    const bool turns = flipped_ != job_.target_flipped;
    const bool to_coo = target_.format == SPROCKET_COO && !turns;
    keep_job job{a, judged_values(memory), rule, written_type(), to_coo ? SPROCKET_COO : SPROCKET_CSR};

    if (dense && rule.keep == SPROCKET_KEEP_N_OF_M && rule.count == 2 && rule.group == 4 && a.columns % 4 == 0 &&
        !a.column_major && rule.refreshable == 0) {
        const bool to_dense = target_.format == SPROCKET_DENSE && target_.column_major == turns && !conjugates();
        job.format = to_dense ? SPROCKET_DENSE : job.format;
        last_ = two_of_four_stage(job, to_dense && turns);
    } else {
        last_ = keep_stage(memory, job);
    }
}

void pipeline::turn(workspace& memory, bool flipped)
{
    if (flipped_ != flipped) {
        last_ = transpose_stage(memory, settled_as(memory, SPROCKET_CSR));
        flipped_ = flipped;
    }
}

bool pipeline::conjugates() const
{
    return job_.rule.operation == SPROCKET_CONJUGATE_TRANSPOSE && is_complex(written_type());
}

void pipeline::pack(workspace& memory)
{
    const sprocket_format format = target_.format;
    if (last_ && last_->result().format == SPROCKET_DENSE) {
        return;
    }
    if (format != SPROCKET_DENSE) {
        turn(memory, job_.target_flipped);
    }
    if (conjugates() || (!last_ && is_plain(format))) {
        const any_view& a = settled(memory);
        last_ = copy_stage(a, is_plain(format) ? format : a.format, conjugates());
    }

    if (format == SPROCKET_DENSE) {
        last_ = to_dense_stage(memory, settled(memory), target_, flipped_ != job_.target_flipped);
    } else if (format == SPROCKET_BSR) {
        last_ = to_bsr_stage(memory, settled_as(memory, SPROCKET_CSR), target_);
    } else if (format == SPROCKET_SLICED_ELL) {
        last_ = to_sliced_ell_stage(memory, settled_as(memory, SPROCKET_CSR), target_);
    } else if (last_->result().format != format) {
        last_rows_ = with_row_array(memory, last_->result(), last_->result().format);
    }
}

value_route pipeline::route(value_array positions) const
{
    value_route whole = route_;
    whole.conjugate = job_.rule.operation == SPROCKET_CONJUGATE_TRANSPOSE && is_complex(job_.source.values.type);
    whole.sources = as_positions(positions);
    return whole;
}

void pipeline::count(context& ctx) const
{
    for (const auto& step : steps_) {
        step(ctx);
    }
    last_->count(ctx);
}

void pipeline::finish(context& ctx, const any_view& target, decltype(&stage::write) write) const
{
    if (last_->result().format == target.format) {
        (*last_.*write)(ctx, target);
        return;
    }
    any_view almost = last_rows_.with_values(target.values);
    almost.entries = target.entries;
    almost.column_indices = target.column_indices;
    (*last_.*write)(ctx, almost);
    copy_rows(ctx, almost, target);
}

void pipeline::write(context& ctx, const any_view& target) const
{
    if (target.entries.bound == 0) {
        fill_sequence(ctx, target.offsets, target.segments() + 1, 0, 0);
    } else {
        finish(ctx, target, &stage::write);
    }
}

void pipeline::count_and_write(context& ctx, const any_view& target, sprocket_outcome* outcome) const
{
    if (target.entries.bound == 0) {
        count(ctx);
        write(ctx, target);
    } else {
        for (const auto& step : steps_) {
            step(ctx);
        }
        if (last_->result().format == target.format && last_->convert_and_report(ctx, target, outcome)) {
            return;
        }
        finish(ctx, target, &stage::count_and_write);
    }
    write_outcome(ctx, entries(), target.entries.bound, outcome);
}

} // namespace sprocket::detail
