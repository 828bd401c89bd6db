// The keep rule, and what narrows it.
//
// Narrowing is a compaction ahead of the ranking. Where that is not the whole story, since the diagonal stays in any
// case or whole blocks compete, the ranking only names its winners, and each entry then looks itself up among them.
#include "model/scores.hpp"
#include "plan/lowering.hpp"

namespace sprocket::detail {

namespace {

/// The most entries that a selection can keep, and whether it keeps exactly those.
std::pair<int64_t, bool> kept_of(const planned_matrix& a, const selection& keep)
{
    if (keep.keeps != criterion::count || keep.kept().is_share()) {
        return {a.entries, false};
    }
    if (keep.within == scope::matrix) {
        return {lesser(keep.count, a.entries), !a.count};
    }
    const int64_t group = keep.within == scope::group ? keep.group : INT64_MAX;
    const int64_t in_row = a.columns / group * keep.count + lesser(a.columns % group, keep.count);
    // Duplicates that were asked to stay can outnumber the columns. Groups never hold any.
    return {product_up_to(a.entries, a.rows, a.known == form::canonical ? in_row : keep.count), a.is_dense()};
}

/// A share becomes a count where all scopes have one size that the host knows. No marker takes a count of zero.
selection resolved(selection keep, const planned_matrix& judged)
{
    if (keep.kept().is_share() && (keep.within == scope::matrix ? !judged.count : judged.is_dense())) {
        keep.count = keep.kept().of(keep.within == scope::matrix ? judged.entries : judged.columns);
        keep.sparsity = -1;
    }
    if (keep.keeps == criterion::count && keep.count == 0 && !keep.kept().is_share()) {
        keep.keeps = criterion::threshold;
        keep.keys = key_range::none();
        keep.within = scope::entry;
    }
    return keep;
}

} // namespace

/// What it keeps will be a matrix of the shape and structure of `like`.
lowering::marking lowering::marked(planned_step mark, const matrix_type& like)
{
    const auto [most, is_exact] = kept_of(mark.in, mark.keep);
    planned_matrix kept = shaped_like(like, like.kind, most);
    kept = is_exact ? kept : with_new_count(kept);
    mark.out = outline_of(kept);
    mark.scratch = mark.scratch ? mark.scratch : new_scratch();
    add(mark);
    counted();
    return {mark.keep, mark.scratch, kept};
}

planned_matrix lowering::compacted(const planned_matrix& a, const marking& by, value_type type)
{
    return add({operation::compact, a, with_new_arrays(by.kept.with_values({}, type)), by.marks, by.keep});
}

/// Marks by the values of `judged`, which is laid out as `a`, and moves the kept entries of `a` to a matrix of the
/// structure and value type of `like`.
planned_matrix lowering::selected(const planned_matrix& a, const planned_matrix& judged, const selection& keep,
                                  const matrix_type& like, buffer_id marks)
{
    return compacted(a, marked({operation::mark, judged, {}, marks, keep}, like), like.type);
}

/// Offsets of rows that start at the marked entries. There are as many as `a` can have entries; the last are empty.
buffer_id lowering::listed(const planned_matrix& a, const selection& keep, buffer_id marks)
{
    planned_matrix runs = shaped_like(a, csr, a.entries);
    runs.rows = a.entries;
    return add({operation::list_marked, a, outline_of(with_new_rows(runs, csr)), marks, keep}).offsets;
}

/// For a rule that works by row, which needs only to know where rows end. Of very many rows, it gets those that
/// have entries.
planned_matrix lowering::by_row(const planned_matrix& a)
{
    if (a.kind != coo || affords_offsets(a.rows)) {
        return regrouped(a, csr);
    }
    const selection row_starts{score::position, scope::row, criterion::first};
    const buffer_id marks = new_scratch();
    add({operation::mark, a, {}, marks, row_starts});
    planned_matrix rows = a;
    rows.kind = csr;
    rows.rows = a.entries;
    rows.offsets = listed(a, row_starts, marks);
    rows.row_indices = {};
    return rows;
}

bool lowering::ranks_batch() const
{
    return sees_.height != 0 && keep_.within == scope::matrix && job_.scores.ranked_as == SPROCKET_PATTERN;
}

/// With a row for each matrix of the batch. A dense one is row-major, without gaps.
planned_matrix lowering::by_matrix_of_batch(const planned_matrix& a)
{
    const planned_matrix rows = regrouped(a, csr);
    planned_matrix joined = rows;
    joined.rows = job_.rows / sees_.height;
    joined.columns = joined.leading_dimension = product_up_to(INT64_MAX, a.rows / joined.rows, a.columns);
    return a.is_dense() ? joined : add(pointwise(task::join_rows, rows, with_new_rows(joined, csr)));
}

/// The largest of each row of a layer are found with no array of scores.
bool lowering::scales_in_passing(const planned_matrix& scores) const
{
    return job_.scores.is_scaled() && scores.is_dense() && keep_.within == scope::row &&
           keep_.keeps == criterion::count && job_.scores.by == SPROCKET_LARGEST_MAGNITUDE &&
           !job_.scores.has_blocks() && job_.cuts == 0 && traits_of(scores.type).kind == number_kind::real &&
           bytes_of(scores.type) > 1 && scaled_score_type(job_) == SPROCKET_FLOAT32;
}

planned_matrix lowering::cuts()
{
    return plain_dense(job_.cuts, 1, SPROCKET_INT64).with_values(given(home::cuts), SPROCKET_INT64);
}

/// Marks by the keep rule. `scores` is `flipped` or not, and has yet to be scaled if that is done `in_passing`.
lowering::marking lowering::ranked(const planned_matrix& scores, bool flipped, const matrix_type& like, bool in_passing)
{
    const planned_matrix keys = keys_of(scores);
    planned_step mark{operation::mark, keys, {}, {}, flipped ? keep_.transposed() : keep_};
    mark.keep.within = keep_.within == scope::column || ranks_batch() ? scope::row : keep_.within;
    mark.in = ranks_batch() ? by_matrix_of_batch(keys) : mark.keep.works_by_row() ? by_row(keys) : keys;
    mark.keep = resolved(mark.keep, mark.in);
    mark.in = mark.keep.works_by_row() ? mark.in : keys;
    if (in_passing) {
        add_scales(mark);
    }
    const marking by = marked(mark, like);
    if (job_.cuts != 0) {
        planned_step note = pointwise(task::note_cuts, located(compacted(scores, by, scores.type), flipped), cuts());
        note.keep = keep_;
        note.by = job_.scores.by;
        add(note);
    }
    return by;
}

/// Makes rows of what competes.
void lowering::face_scope()
{
    const bool by_column = keep_.within == scope::column;
    if (job_.scores.has_blocks()) {
        return;
    }
    if (a_.is_dense()) {
        by_column ? flip() : flip_if_free();
    } else if (keep_.works_by_row() || by_column || ranks_batch()) {
        turn(by_column);
        a_ = affords_offsets(a_.rows) ? regrouped(a_, csr) : a_;
    }
}

/// The entries of `a_` with their bytes of the mask that narrows the rule, if there is one.
planned_matrix lowering::mask_of_entries()
{
    return sees_.mask != SPROCKET_BOTH_SIDES ? companion(given(home::mask), SPROCKET_UINT8, SPROCKET_ASSEMBLE_GREATEST)
                                             : a_.pattern();
}

bool lowering::winners_are_flipped() const
{
    return job_.scores.has_blocks() ? keep_.within == scope::column : flipped_;
}

/// The entries of `mask` with a byte that says whether each stays.
planned_matrix lowering::verdicts(const planned_matrix& mask, narrowing sees, const planned_matrix& winners)
{
    const planned_matrix result = with_new_values(mask, SPROCKET_BOOL);
    planned_step judge = pointwise(task::judge, located(mask, flipped_), result);
    judge.sees = sees;
    judge.other = winners;
    judge.other_flipped = winners_are_flipped();
    judge.block = {greater(job_.scores.block_height, 1), greater(job_.scores.block_width, 1)};
    add(judge);
    return result;
}

/// Leaves in `a_` what the keep rule is to see, and returns the scores of that.
planned_matrix lowering::narrow(const planned_matrix& scores, const planned_matrix& mask)
{
    const bool has_ragged_batch = ranks_batch() && a_.is_dense() && !job_.scores.has_blocks() &&
                                  (a_.column_major || a_.leading_dimension != a_.columns);
    if (!sees_.hides_any() && !has_ragged_batch) {
        return scores;
    }
    narrowing sees = sees_;
    sees.diagonal = sees.spares_diagonal() ? SPROCKET_DIAGONAL_DROP : sees.diagonal;
    const marking by = marked({operation::mark, verdicts(mask, sees), {}, {}, by_mask},
                              shaped_like(a_, a_.is_dense() ? csr : a_.kind, 0));
    const bool has_own_scores = !(scores.values == a_.values);
    const buffer_id own_scores = has_own_scores ? compacted(scores, by, scores.type).values : buffer_id{};
    a_ = compacted(a_, by, a_.type);
    return has_own_scores ? a_.with_values(own_scores, scores.type) : a_;
}

/// What the last selection makes of `a_`.
matrix_type lowering::kept_type() const
{
    matrix_type kept = a_;
    kept.type = carries_positions_ || target_needs_values() ? a_.type : SPROCKET_PATTERN;
    if (a_.is_dense()) {
        kept.kind = job_.target.kind == coo && flipped_ == job_.target_flipped ? coo : csr;
    }
    return kept;
}

/// A dense matrix on its way to another that is stored alike has no need of indices.
void lowering::apply(const marking& by)
{
    const matrix_type& target = job_.target;
    const bool stays_dense = a_.is_dense() && (target.is_dense() || target.kind == structure::packed_2_4) &&
                             !a_.column_major && !target.column_major && flipped_ == job_.target_flipped &&
                             !carries_positions_ && !job_.conjugates && (job_.ones || target.type == a_.type);
    a_ = stays_dense ? add({operation::keep_marked, job_.ones ? a_.pattern() : a_, dense_target(), by.marks, by.keep})
                     : compacted(a_, by, by.kept.type);
}

/// What does not stay moves to the diagonal, and is a duplicate there.
void lowering::lump(const planned_matrix& stays)
{
    planned_matrix verdict = stays;
    if (a_.is_dense()) {
        const marking all = marked(
            {operation::mark, stays, {}, {}, {score::mask, scope::entry, criterion::threshold, key_range::all()}},
            shaped_like(a_, coo, 0));
        verdict = compacted(stays, all, stays.type);
        a_ = compacted(a_, all, a_.type);
    }
    drop_positions();
    a_ = located(a_, std::exchange(flipped_, false));
    planned_matrix folded = a_;
    folded.column_indices = new_indices(a_.entries, a_.columns);
    planned_step fold = pointwise(task::fold, a_.with_values(verdict.values, verdict.type), folded);
    fold.sees = sees_;
    add(fold);
    folded.known = lesser(a_.known, form::grouped);
    a_ = merged(sorted(folded, true), SPROCKET_ASSEMBLE_SUM);
}

void lowering::keep_by_place()
{
    const planned_matrix all = a_;
    const planned_matrix mask = mask_of_entries();
    planned_matrix winners;
    if (keep_.keeps != criterion::all) {
        const planned_matrix scores = final_scores(narrow(raw_scores(), mask));
        const planned_matrix outline = shaped_like(scores, scores.is_dense() ? csr : scores.kind, 0);
        winners = compacted(scores, ranked(scores, winners_are_flipped(), outline), SPROCKET_PATTERN);
        a_ = all;
    }
    const planned_matrix stays = verdicts(mask, sees_, winners);
    sees_.diagonal == SPROCKET_DIAGONAL_LUMP ? lump(stays)
                                             : apply(marked({operation::mark, stays, {}, {}, by_mask}, kept_type()));
}

void lowering::keep()
{
    if ((keep_.keeps == criterion::all && !sees_.hides_any()) || packs_from_dense()) {
        return;
    }
    face_scope();
    if (sees_.spares_diagonal() || job_.scores.has_blocks() || keep_.keeps == criterion::all) {
        return keep_by_place();
    }
    const planned_matrix raw = raw_scores();
    const planned_matrix scores = narrow(raw, mask_of_entries());
    const bool in_passing = scales_in_passing(scores);
    apply(ranked(in_passing ? scores : final_scores(scores), flipped_, kept_type(), in_passing));
}

} // namespace sprocket::detail
