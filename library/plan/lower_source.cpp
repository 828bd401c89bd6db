// From the source to the entries that the keep rule speaks of: unpacking, selecting and mirroring.
#include "plan/lowering.hpp"

#include "backends/pointwise/runs.hpp"

namespace sprocket::detail {

planned_matrix lowering::unpacked_blocks(const planned_matrix& a)
{
    planned_matrix cells = shaped_like(a, csr, a.value_count());
    cells.columns = round_up(a.columns, a.block_width);
    if (a.count || a.rows % a.block_height != 0) {
        cells = with_new_count(cells);
        add({operation::count_cells, a, outline_of(cells)});
        counted();
    }
    cells = add({operation::unpack_blocks, a, with_new_arrays(cells)});
    if (std::exchange(cells.columns, a.columns) == a.columns) {
        return cells;
    }
    return selected(cells, cells, {score::position, scope::entry, criterion::band}, cells);
}

planned_matrix lowering::unpacked(const planned_matrix& a)
{
    switch (a.kind) {
    case structure::dense:
    case structure::compressed:
    case structure::coordinates:
    case structure::blocked_ell: break; // which is never a source
    case structure::packed_2_4:
        return add(pointwise(task::unpack_2_4, a, with_new_arrays(plain_dense(a.rows, a.columns, a.type))));
    case structure::blocks: return unpacked_blocks(a);
    case structure::slices:
        return counted_and_filled(operation::count_slice_entries, operation::unpack_slices, a,
                                  shaped_like(a, csr, a.entries));
    }
    return a;
}

void lowering::unpack_with_payload()
{
    // A mask is laid out as the source's values, so it is unpacked as they are, and applied before anything moves.
    const bool moves = !a_.is_dense() || job_.has_lists() || job_.symmetric;
    const bool masks = keep_.by == score::mask && (moves || sees_.hides_any());
    const planned_matrix mask = masks ? unpacked(a_.with_values(given(home::mask), SPROCKET_BOOL)) : planned_matrix{};

    const bool has_companions = job_.scores.given != SPROCKET_PATTERN || sees_.mask != SPROCKET_BOTH_SIDES;
    carries_positions_ = job_.records_positions() || (has_companions && moves);
    if (carries_positions_) {
        a_ = add({operation::number, a_, with_new_values(a_, position_type())});
    } else if (!target_needs_values() && keep_.by != score::magnitude && !a_.is_dense() &&
               a_.kind != structure::packed_2_4) {
        a_ = a_.pattern();
    }
    a_ = unpacked(a_);
    if (masks) {
        a_ = selected(a_, a_.with_values(mask.values, mask.type), keep_, a_.is_dense() ? shaped_like(a_, csr, 0) : a_);
        keep_ = {};
    }
}

/// The offsets of a row for each of so many items. A step writes counts there, and a scan does the rest.
planned_matrix lowering::new_counts(int64_t items, int64_t most)
{
    return with_new_rows({{csr, items, 0, most}}, csr);
}

/// A step that counts the copies of each run of entries, and flags some of those and of so many columns.
planned_step lowering::count_by_runs(task does, const planned_matrix& a, int64_t most, int64_t columns)
{
    planned_step count = pointwise(does, a, new_counts(runs_of(a.entries), most));
    count.scratch = new_values(run_flags::bytes(columns, a.entries), SPROCKET_UINT8);
    return count;
}

/// An entry for each element of a list. One more column than the source has takes those that are out of range.
planned_matrix lowering::list_as_matrix(bool of_columns)
{
    const int64_t length = of_columns ? job_.columns : job_.rows;
    const int64_t among = of_columns != job_.source_flipped ? source_.columns : source_.rows;
    planned_step list = pointwise(task::list_as_matrix, {}, with_new_arrays({{csr, length, among + 1, length}}));
    list.row_list = of_columns ? given(home::column_list, job_.column_list) : given(home::row_list, job_.row_list);
    list.defect = given(home::defect);
    const planned_matrix result = add(list);
    checked_ = work.steps.size();
    return result;
}

void lowering::note_demand(const planned_matrix& first, const planned_matrix& second)
{
    planned_step note = pointwise(task::note_demand, first, with_new_count({}));
    note.other = second;
    work.demand = add(note).count;
    counted();
    checked_ = work.steps.size();
}

void lowering::select_rows(planned_matrix& counts, bool is_last)
{
    planned_matrix chosen = shaped_like(a_, csr, job_.room);
    chosen.rows = flipped_ ? job_.columns : job_.rows;
    planned_step count = pointwise(task::count_selected_rows, a_, new_counts(chosen.rows, INT64_MAX));
    count.row_list = flipped_ ? given(home::column_list, job_.column_list) : given(home::row_list, job_.row_list);
    count.defect = given(home::defect);
    counts = add({operation::scan, {}, with_new_count(add(count))});
    if (is_last) {
        note_demand(counts, counts);
    }
    chosen.offsets = counts.offsets;
    chosen.count = counts.count;
    chosen = add({operation::copy_rows, chosen, with_new_rows(chosen, csr)});
    planned_step copy = pointwise(task::copy_selected_rows, a_, with_new_entries(chosen));
    copy.row_list = count.row_list;
    a_ = add(copy);
}

/// The transpose of the list tells each column where it goes. That of a rising list needs only offsets, and no sort.
planned_matrix lowering::places_of_columns()
{
    if (!job_.inner_list_rises) {
        const planned_matrix list = list_as_matrix(!flipped_);
        return add({operation::transpose, list, with_new_arrays(list.transposed())});
    }
    const int64_t length = flipped_ ? job_.rows : job_.columns;
    planned_matrix places{{coo, a_.columns, length, length, SPROCKET_PATTERN, form::canonical}};
    places.row_indices = flipped_ ? given(home::row_list, job_.row_list) : given(home::column_list, job_.column_list);
    return regrouped(places, csr);
}

void lowering::select_columns(const planned_matrix& row_counts)
{
    const planned_matrix places = places_of_columns();
    planned_step count =
        count_by_runs(task::count_copies, a_, job_.inner_list_rises ? a_.entries : INT64_MAX, a_.columns);
    count.other = places;
    const planned_matrix counts = add({operation::scan, {}, with_new_count(add(count))});
    note_demand(counts, row_counts.offsets ? row_counts : counts);

    planned_matrix copies = shaped_like(a_, csr, job_.room);
    copies.columns = places.columns;
    copies.count = counts.count;
    planned_step write = pointwise(task::write_copies, a_, with_new_arrays(copies));
    write.other = places;
    write.scratch = count.scratch;
    write.route.starts = counts.offsets;
    const form known = a_.known;
    a_ = add(write);
    if (!job_.inner_list_rises || known < form::sorted) {
        a_.known = form::grouped;
        a_ = sorted(a_, true);
        a_.known = greater(a_.known, known);
    }
    verdict_ = {};
}

void lowering::select()
{
    if (!job_.has_lists()) {
        return;
    }
    if (a_.is_dense()) {
        planned_step copy =
            pointwise(task::select_dense, a_, with_new_arrays(plain_dense(job_.rows, job_.columns, a_.type)));
        copy.row_list = job_.row_list ? given(home::row_list, job_.row_list) : buffer_id{};
        copy.column_list = job_.column_list ? given(home::column_list, job_.column_list) : buffer_id{};
        copy.defect = given(home::defect);
        a_ = add(copy);
        checked_ = work.steps.size();
        return;
    }
    order(form::grouped);
    a_ = regrouped(a_, csr);
    const bool selects_columns{flipped_ ? job_.row_list : job_.column_list};
    planned_matrix row_counts;
    if (flipped_ ? job_.column_list : job_.row_list) {
        select_rows(row_counts, !selects_columns);
    }
    if (selects_columns) {
        select_columns(row_counts);
    }
}

void lowering::mirror()
{
    if (!job_.symmetric) {
        return;
    }
    // Also if a mask has made it sparse, zeros and all.
    if (source_.is_dense() || source_.kind == structure::packed_2_4) {
        const planned_matrix values = carries_positions_ ? companion(source_.values, source_.type, job_.assembly) : a_;
        a_ = selected(a_, values, selection::of({}), a_.is_dense() ? shaped_like(a_, coo, 0) : a_);
    }
    const planned_matrix entries = regrouped(a_, coo);
    planned_matrix both = shaped_like(entries, coo, 2 * entries.entries);
    planned_step count = count_by_runs(task::count_mirrored, entries, both.entries, 0);
    count.sees = sees_;
    const planned_matrix counts = add({operation::scan, {}, with_new_count(add(count))});
    counted();
    both.count = counts.count;
    planned_step write = pointwise(task::write_mirrored, entries, with_new_arrays(both));
    write.sees = sees_;
    write.scratch = count.scratch;
    write.route.starts = counts.offsets;
    a_ = add(write);
    a_.known = form::in_range;
    verdict_ = {};
    sees_.diagonal = sees_.diagonal == SPROCKET_DIAGONAL_DROP ? SPROCKET_DIAGONAL_AS_OTHERS : sees_.diagonal;
}

} // namespace sprocket::detail
