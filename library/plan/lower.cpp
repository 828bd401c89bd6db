// The parts of a conversion in their order, and the steps that put entries in order.
#include "plan/lowering.hpp"

#include <algorithm>

namespace sprocket::detail {

lowering::lowering(const conversion& job)
    : job_(job), source_(given_source(job.source)), a_(source_), flipped_(job.source_flipped), keep_(job.keep),
      sees_(job.sees)
{
}

program lowering::convert()
{
    inspect();
    const bool wants_none = keep_.keeps == criterion::count && keep_.count == 0 && !keep_.kept().is_share();
    if (is_empty() || (wants_none && !sees_.spares_diagonal())) {
        clear();
    } else {
        prepare();
        keep();
        finish_values();
        pack();
    }
    deliver();
    return std::move(work);
}

program lowering::reach(form wanted)
{
    inspect();
    guard();
    a_ = unpacked(a_);
    order(wanted);
    work.result = job_.source.kind == coo ? a_ : regrouped(a_, csr);
    return std::move(work);
}

program lowering::count_keys(key_digits digits)
{
    if (!is_empty()) {
        prepare();
        const planned_matrix raw = raw_scores();
        const planned_matrix keys = keys_of(final_scores(narrow(raw, mask_of_entries())));
        planned_step count{operation::count_keys, keys, plain_dense(1, digits.bins + 1, SPROCKET_INT64)};
        count.out.values = given(home::outcome);
        count.digits = digits;
        add(count);
    }
    return std::move(work);
}

bool lowering::is_empty() const
{
    return source_.entries == 0 || source_.rows == 0 || source_.columns == 0 || job_.rows == 0 || job_.columns == 0;
}

/// Whether offsets for so many rows are in proportion to the arrays that the caller sees.
bool lowering::affords_offsets(int64_t rows) const
{
    const auto rows_seen = [](const matrix_type& a) { return a.kind == coo ? 0 : a.rows; };
    return rows / 4 <= std::max({source_.value_count(), rows_seen(source_), rows_seen(job_.target), int64_t{256}});
}

/// Makes the entries that the keep rule speaks of.
void lowering::prepare()
{
    guard();
    unpack_with_payload();
    select();
    mirror();
    order(wanted_form());
}

// A source of unknown form.

void lowering::inspect()
{
    if (a_.known == form::unknown) {
        planned_step look{operation::inspect, a_};
        look.verdict = verdict_ = new_indices(1, 0);
        look.defect = given(home::defect);
        add(look);
        checked_ = work.steps.size();
    }
}

planned_step lowering::by_verdict(operation op, const planned_matrix& in, const planned_matrix& out,
                                  form_range passes) const
{
    planned_step s{op, in, out};
    s.verdict = verdict_;
    s.passes = passes;
    return s;
}

planned_matrix lowering::gated(const planned_matrix& a, form_range passes)
{
    const planned_matrix through = with_new_count(a.has_offsets() ? with_new_rows(a, a.kind) : a);
    return add(by_verdict(operation::gate, a, through, passes));
}

/// A damaged source goes on as an empty one, so no later step needs to check an index.
void lowering::guard()
{
    if (verdict_) {
        a_ = gated(a_, {form::in_range});
        counted();
    }
}

// The order of entries.

/// Between CSR and COO. Others stay as they are.
planned_matrix lowering::regrouped(const planned_matrix& a, structure kind)
{
    return a.kind == kind || a.is_dense() ? a : add({operation::copy_rows, a, with_new_rows(a, kind)});
}

form lowering::wanted_form() const
{
    if (job_.assembly != SPROCKET_ASSEMBLE_NONE) {
        return job_.assembly == SPROCKET_ASSEMBLE_SORT ? form::sorted : form::canonical;
    }
    if (keep_.by == score::magnitude || sees_.mask != SPROCKET_BOTH_SIDES || sees_.diagonal == SPROCKET_DIAGONAL_LUMP) {
        return form::canonical;
    }
    return greater(traits_of(job_.target.kind).takes, job_.has_lists() ? form::sorted : form::unknown);
}

/// For dense and COO.
void lowering::flip()
{
    a_ = a_.transposed();
    flipped_ = !flipped_;
}

/// A dense matrix, or COO that is about to be sorted, turns to face the target for nothing.
void lowering::flip_if_free()
{
    // The order of a selection decides whether an entry or its mirror image is the earlier duplicate.
    const bool order_matters = job_.has_lists() && job_.symmetric;
    if (keep_.within == scope::entry && flipped_ != job_.target_flipped && !order_matters) {
        flip();
    }
}

planned_matrix lowering::sorted(planned_matrix a, bool may_regroup)
{
    const bool has_offsets = a.kind == csr || (may_regroup && a.known >= form::grouped && affords_offsets(a.rows));
    if (has_offsets && a.columns <= most_columns_to_sort_rows) {
        a = add({operation::copy_rows, a, with_new_rows(a, csr)});
        return add({operation::sort_rows, a, with_new_entries(a)});
    }
    const planned_matrix entries = regrouped(a, coo);
    const planned_matrix result = add({operation::sort, entries, with_new_arrays(entries)});
    return may_regroup ? result : regrouped(result, a.kind);
}

/// The first entry of each run of duplicates keeps its place, and takes in the values of the rest.
planned_matrix lowering::merged(const planned_matrix& a, sprocket_assembly how)
{
    const selection firsts{score::position, scope::entry, criterion::first};
    const buffer_id marks = new_scratch();
    planned_matrix unique = selected(a.pattern(), a.pattern(), firsts, a.pattern(), marks);
    if (a.type != SPROCKET_PATTERN) {
        planned_step merge{operation::map_values, a, with_new_values(unique, a.type)};
        merge.route.starts = listed(a, firsts, marks);
        merge.route.merge = how == SPROCKET_ASSEMBLE_NONE ? SPROCKET_ASSEMBLE_SUM : how;
        if (carries_positions_) {
            route_ = merge.route;
            route_.order = a.values;
            route_.order_length = a.entries;
            merge = {operation::number, a, merge.out};
        }
        unique = add(merge);
    }
    unique.known = form::canonical;
    return unique;
}

/// Enqueues both routes: a sort of the source, and a copy of it into the same arrays. One of them gets no entries.
void lowering::order_if_needed(form wanted)
{
    const bool merges = wanted == form::canonical;
    const planned_matrix repaired = sorted(gated(a_, {form::unknown, static_cast<form>(int(wanted) - 1)}), false);
    planned_matrix result = merges ? merged(repaired, job_.assembly) : repaired;
    result.count = merges ? result.count : a_.count;
    a_ = add(by_verdict(operation::join, a_, result, {wanted}));
    a_.known = wanted;
    if (merges) {
        counted();
    }
}

void lowering::order(form wanted)
{
    if (a_.known < wanted && verdict_ && job_.assembly == SPROCKET_ASSEMBLE_NONE) {
        // Positions have one route, so there the merge runs either way.
        order_if_needed(carries_positions_ ? lesser(wanted, form::sorted) : wanted);
    }
    const bool may_regroup = job_.target.kind != coo;
    if (a_.known < lesser(wanted, form::sorted)) {
        if (a_.known < form::grouped) {
            flip_if_free();
        }
        a_ = sorted(a_, may_regroup);
    }
    if (a_.known < wanted) {
        a_ = merged(may_regroup && affords_offsets(a_.rows) ? regrouped(a_, csr) : a_, job_.assembly);
    }
}

void lowering::turn(bool flipped)
{
    if (std::exchange(flipped_, flipped) == flipped) {
        return;
    }
    const form known = a_.known;
    if (affords_offsets(greater(a_.rows, a_.columns))) {
        const planned_matrix rows = regrouped(a_, csr);
        a_ = add({operation::transpose, rows, with_new_arrays(rows.transposed())});
    } else {
        a_ = sorted(regrouped(a_, coo).transposed(), true);
    }
    a_.known = greater(a_.known, known);
}

program lower(const conversion& job)
{
    return lowering(job).convert();
}

program lower(const matrix_view& source, form wanted)
{
    return lowering({source, source}).reach(wanted);
}

program lower(const conversion& job, key_digits digits)
{
    return lowering(job).count_keys(digits);
}

} // namespace sprocket::detail
