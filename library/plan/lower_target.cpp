// From the kept entries to the target: their values, its format, and its arrays.
#include "model/error.hpp"
#include "plan/lowering.hpp"

#include <algorithm>

namespace sprocket::detail {

value_type lowering::position_type() const
{
    // Merged duplicates are numbered afresh, and there may be more of those than the source has values.
    const int64_t selected = source_.is_dense() && job_.has_lists() ? job_.rows * job_.columns : job_.room;
    return greater(source_.value_count(), job_.symmetric ? 2 * selected : selected) < INT32_MAX ? SPROCKET_INT32
                                                                                                : SPROCKET_INT64;
}

bool lowering::target_needs_values() const
{
    return job_.target.type != SPROCKET_PATTERN && !job_.ones;
}

/// `result` by two steps: one counts into offsets, and the other fills.
planned_matrix lowering::counted_and_filled(operation count, operation fill, const planned_matrix& a,
                                            planned_matrix result)
{
    result = add({count, a, outline_of(with_new_count(with_new_rows(result, result.kind)))}).with_values({}, a.type);
    counted();
    // The count's own offsets know no capacity.
    result = add({operation::copy_rows, result, with_new_rows(result, result.kind)});
    return add({fill, a, with_new_entries(result)});
}

/// Where positions are recorded, they take the place of its values.
planned_matrix lowering::target_of(int64_t entries) const
{
    planned_matrix target{job_.target};
    target.entries = entries;
    target.type = job_.records_positions() ? position_type() : target.type;
    return target;
}

/// The target's values, and first what a refresh needs in their gaps. Or the matrix that a packed target is made of.
planned_matrix lowering::dense_target()
{
    if (!job_.target.is_dense()) {
        return with_new_arrays(plain_dense(job_.target.rows, job_.target.columns, job_.target.type));
    }
    const planned_matrix target = with_new_arrays(target_of(job_.target.entries));
    const bool has_gaps = target.value_count() != target.entries;
    return job_.records_positions() && has_gaps ? add({operation::mark_gaps, target, target}) : target;
}

/// Whether the packing of the target does all that the keep rule asks.
bool lowering::packs_from_dense() const
{
    const scoring& scores = job_.scores;
    const bool is_plain = a_.is_dense() && a_.type == job_.target.type && !carries_positions_ && !job_.ones &&
                          !job_.conjugates && !sees_.hides_any() && scores.by == SPROCKET_LARGEST_MAGNITUDE &&
                          scores.given == SPROCKET_PATTERN && !scores.is_scaled() && !scores.has_blocks() &&
                          scores.ranked_as == SPROCKET_PATTERN;
    const bool drops_zeros =
        keep_.by == score::magnitude && keep_.keeps == criterion::threshold && keep_.keys.is_nonzero();
    return is_plain &&
           (job_.target.kind == structure::packed_2_4 || (job_.target.kind == structure::blocked_ell && drops_zeros));
}

/// Once the scores and the mask have been gathered, so can the values be.
void lowering::drop_positions()
{
    if (carries_positions_) {
        a_ = target_needs_values() ? companion(source_.values, source_.type, route_.merge) : a_.pattern();
        carries_positions_ = false;
    }
}

void lowering::finish_values()
{
    if (a_.is_dense() || job_.records_positions()) {
        return;
    }
    drop_positions();
    if (job_.ones) {
        a_ = add(pointwise(task::fill_ones, a_.pattern(), with_new_values(a_, job_.target.type)));
    } else {
        a_ = target_needs_values() ? cast(a_, job_.target.type) : a_.pattern();
    }
}

void lowering::clear()
{
    for (const bool of_columns : {false, true}) {
        if (of_columns ? job_.column_list : job_.row_list) {
            list_as_matrix(of_columns);
        }
    }
    if (job_.cuts != 0) {
        add({operation::mark_gaps, cuts(), cuts()});
    }
    const bool is_packed = job_.target.kind == structure::packed_2_4;
    a_ = add(
        {operation::clear, {}, job_.target.is_dense() || is_packed ? dense_target() : with_new_arrays(target_of(0))});
    if (is_packed) {
        flipped_ = job_.target_flipped;
        pack();
    }
}

/// Finds which blocks there are, and lets each place of the target fetch its value.
void lowering::pack_ell()
{
    const matrix_type& target = job_.target;
    const int64_t across = divide_up(target.columns, target.block_width);
    planned_matrix blocks;
    if (a_.is_dense()) {
        const planned_matrix sums = block_sums(a_, task::count_nonzeros, {target.block_height, target.block_width});
        blocks = selected(sums, sums, selection::of({}), shaped_like(sums, csr, 0).pattern());
    } else {
        a_ = regrouped(a_, csr);
        blocks = target_of(product_up_to(a_.entries, target.segments(), across));
        blocks.kind = structure::blocks;
        blocks = counted_and_filled(operation::count_blocks, operation::pack_blocks, a_.pattern(), blocks);
    }
    const int64_t most =
        product_up_to(INT64_MAX / target.values_per_entry(), target.segments(), lesser(across, a_.entries));
    const planned_matrix slots = with_new_count(target_of(most));
    planned_step count = pointwise(task::count_ell_slots, blocks, outline_of(slots));
    count.other = with_new_count({});
    add(count);
    counted();
    planned_step fill = pointwise(task::pack_ell, a_, with_new_arrays(slots));
    fill.other = blocks;
    a_ = add(fill);
}

void lowering::pack()
{
    const matrix_type& target = job_.target;
    if (a_.is_dense() && flipped_ != job_.target_flipped) {
        flip();
    } else if (!target.is_dense()) {
        turn(job_.target_flipped);
    }
    if (job_.conjugates && is_complex(a_.type) && is_complex(source_.type) && !job_.ones) {
        planned_step conjugate{operation::map_values, a_, with_new_values(a_, a_.type)};
        conjugate.route.conjugate = true;
        a_ = add(conjugate);
    }
    switch (target.kind) {
    case structure::compressed:
    case structure::coordinates: a_ = regrouped(a_, target.kind); break;
    case structure::dense:
    case structure::packed_2_4:
        if (!a_.is_dense()) {
            const planned_matrix out = dense_target();
            add({operation::pack_dense, a_, flipped_ == job_.target_flipped ? out : out.transposed()});
            a_ = out;
        }
        if (!target.is_dense()) {
            a_ = add(pointwise(task::pack_2_4, a_, with_new_arrays(target_of(a_.entries / 2))));
        }
        break;
    case structure::blocked_ell: pack_ell(); break;
    case structure::blocks: {
        const int64_t most = product_up_to(a_.entries, target.segments(), divide_up(a_.columns, target.block_width));
        a_ = counted_and_filled(operation::count_blocks, operation::pack_blocks, regrouped(a_, csr), target_of(most));
        break;
    }
    case structure::slices: {
        const int64_t most = product_up_to(INT64_MAX, a_.entries, target.slice_height);
        require(most < INT64_MAX, "target.slice_height times the entries does not fit 64 bits", SPROCKET_OVERFLOW);
        a_ = counted_and_filled(operation::count_slots, operation::pack_slices, regrouped(a_, csr), target_of(most));
        break;
    }
    }
}

/// Makes the result's arrays the target's. One that is the source's, or is written before the count, is copied.
void lowering::deliver()
{
    work.count_point = a_.count ? work.count_point : checked_;
    const auto needs_copy = [&](buffer_id id) { return id && !is_written_after_count(id); };
    if (needs_copy(a_.offsets) || needs_copy(a_.row_indices)) {
        a_ = add({operation::copy_rows, a_, with_new_rows(a_, a_.kind)});
    }
    if (needs_copy(a_.column_indices)) {
        planned_matrix copy = a_;
        copy.column_indices = new_indices(a_.entries, a_.columns);
        a_ = add({operation::copy_columns, a_, copy});
    }
    if (needs_copy(a_.values)) {
        a_ = add({operation::map_values, a_, with_new_values(a_, a_.type)});
    }

    const auto move = [&](buffer_id id, home where, index_array like) {
        if (id) {
            work[id] = {where, 0, like.wide, like.base};
        }
    };
    move(a_.offsets, home::target_offsets, job_.target.offsets);
    move(a_.row_indices, home::target_rows, job_.target.row_indices);
    move(a_.column_indices, home::target_columns, job_.target.column_indices);
    move(a_.values, job_.records_positions() ? home::positions : home::target_values, as_positions({nullptr, a_.type}));
    // A row sort writes wherever its offsets say, and those of a COO target are not the target's own.
    for (const planned_step& each : work.steps) {
        if (each.op == operation::sort_rows && work.is_of_target(each.out)) {
            work[each.out.offsets].points_into_target = true;
        }
    }
    work.result = a_;
    if (job_.records_positions()) {
        record();
    }
}

/// The steps that read the recorded positions. The last gives the target its values, and is what a refresh repeats.
void lowering::record()
{
    const auto laid_out_as_target = [&](home where, value_type type) { return a_.with_values(given(where), type); };
    const auto reorders = [](const planned_step& s) { return s.op == operation::sort || s.op == operation::transpose; };
    if (job_.traces) {
        planned_step trace = pointwise(task::trace, {}, laid_out_as_target(home::origins, SPROCKET_INT64));
        trace.route = gather(a_, {}).route;
        trace.other = plain_dense(1, source_.value_count(), SPROCKET_INT64);
        trace.other.values = given(home::destinations);
        add(trace);
    }
    if (job_.target.type != SPROCKET_PATTERN) {
        planned_step refresh = gather(a_, laid_out_as_target(home::target_values, job_.target.type));
        refresh.route.conjugate = job_.conjugates && is_complex(source_.type);
        if (job_.ones || source_.type != job_.target.type) {
            refresh.op = operation::pointwise;
            refresh.does = job_.ones ? task::fill_ones : task::cast_values;
        } else if (job_.refreshable && !job_.has_lists() &&
                   std::any_of(work.steps.begin(), work.steps.end(), reorders)) {
            refresh.route.use = route_use::first;
        }
        add(refresh);
    }
    for (const buffer_id id : {route_.starts, route_.order, a_.count, work.steps.back().scratch}) {
        if (id && job_.refreshable) {
            work[id].lives_in = home::record;
        }
    }
}

} // namespace sprocket::detail
