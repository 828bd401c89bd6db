// Any format to any format: inspect, unpack, mask, order, keep, transpose, pack. Each part adds steps only if it has
// something to do, and the last steps then write the target themselves, so the common pairs make no copy.
#include "plan/builder.hpp"

#include "model/error.hpp"

#include <algorithm>

namespace sprocket::detail {

namespace {

constexpr structure csr = structure::compressed;
constexpr structure coo = structure::coordinates;

/// An empty matrix of the shape and value type of `a`.
planned_matrix shaped_like(const matrix_type& a, structure kind, int64_t entries)
{
    return {{kind, a.rows, a.columns, entries, a.type, a.known}};
}

int64_t product_up_to(int64_t most, int64_t a, int64_t b)
{
    return b != 0 && a > most / b ? most : a * b;
}

/// The most entries that a selection can keep, and whether it keeps exactly those.
std::pair<int64_t, bool> kept_of(const planned_matrix& a, const selection& keep)
{
    if (keep.keeps != criterion::count) {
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

class lowering : builder {
public:
    explicit lowering(const conversion& job)
        : job_(job), source_(given_source(job.source)), a_(source_), flipped_(job.source_flipped)
    {
    }

    program convert()
    {
        inspect();
        if (keeps_nothing()) {
            clear();
        } else {
            guard();
            unpack_with_payload();
            order(wanted_form());
            keep();
            pack();
        }
        deliver();
        return std::move(work);
    }

    program reach(form wanted)
    {
        inspect();
        guard();
        a_ = unpacked(a_);
        order(wanted);
        work.result = job_.source.kind == coo ? a_ : regrouped(a_, csr);
        return std::move(work);
    }

private:
    bool keeps_nothing() const
    {
        return source_.entries == 0 || source_.rows == 0 || source_.columns == 0 ||
               (job_.keep.keeps == criterion::count && job_.keep.count == 0);
    }

    /// What the target's values are made of: a refreshable conversion carries positions, and gathers at the end.
    value_type payload() const
    {
        const value_type positions = source_.value_count() < INT32_MAX ? SPROCKET_INT32 : SPROCKET_INT64;
        return job_.refreshable ? positions : job_.target.type;
    }

    /// Whether offsets for so many rows are in proportion to the arrays that the caller sees.
    bool affords_offsets(int64_t rows) const
    {
        const auto rows_seen = [](const matrix_type& a) { return a.kind == coo ? 0 : a.rows; };
        return rows / 4 <= std::max({source_.value_count(), rows_seen(source_), rows_seen(job_.target), int64_t{256}});
    }

    // A source of unknown form.

    void inspect()
    {
        if (a_.known == form::unknown) {
            planned_step look{operation::inspect, a_};
            look.verdict = verdict_ = new_indices(1, 0);
            look.defect = given(home::defect);
            add(look);
        }
    }

    planned_step by_verdict(operation op, const planned_matrix& in, const planned_matrix& out, form_range passes) const
    {
        planned_step s{op, in, out};
        s.verdict = verdict_;
        s.passes = passes;
        return s;
    }

    planned_matrix gated(const planned_matrix& a, form_range passes)
    {
        const planned_matrix through = with_new_count(a.has_offsets() ? with_new_rows(a, a.kind) : a);
        return add(by_verdict(operation::gate, a, through, passes));
    }

    /// A damaged source goes on as an empty one, so no later step needs to check an index.
    void guard()
    {
        if (verdict_) {
            a_ = gated(a_, {form::in_range});
            counted();
        }
    }

    // Selections.

    /// Marks by the values of `judged`, which is laid out as `a`, and moves the kept entries of `a` to a matrix of the
    /// structure and value type of `like`.
    planned_matrix selected(const planned_matrix& a, const planned_matrix& judged, const selection& keep,
                            const matrix_type& like, buffer_id marks = {})
    {
        const auto [most, is_exact] = kept_of(a, keep);
        planned_matrix kept = shaped_like(like, like.kind, most);
        kept = is_exact ? kept : with_new_count(kept);
        marks = marks ? marks : new_scratch();
        add({operation::mark, judged, outline_of(kept), marks, keep});
        counted();
        return add({operation::compact, a, with_new_arrays(kept), marks, keep});
    }

    /// Offsets of rows that start at the marked entries. There are as many as `a` can have entries; the last are empty.
    buffer_id listed(const planned_matrix& a, const selection& keep, buffer_id marks)
    {
        planned_matrix runs = shaped_like(a, csr, a.entries);
        runs.rows = a.entries;
        return add({operation::list_marked, a, outline_of(with_new_rows(runs, csr)), marks, keep}).offsets;
    }

    /// For a rule that works by row, which needs only to know where rows end. Of very many rows, it gets those that
    /// have entries.
    planned_matrix by_row(const planned_matrix& a)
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

    // The parts of a conversion, in their order.

    /// Between CSR and COO. Others stay as they are.
    planned_matrix regrouped(const planned_matrix& a, structure kind)
    {
        return a.kind == kind || a.is_dense() ? a : add({operation::copy_rows, a, with_new_rows(a, kind)});
    }

    /// `result` by two steps: one counts into offsets, and the other fills.
    planned_matrix counted_and_filled(operation count, operation fill, const planned_matrix& a, planned_matrix result)
    {
        result =
            add({count, a, outline_of(with_new_count(with_new_rows(result, result.kind)))}).with_values({}, a.type);
        counted();
        // The count's own offsets know no capacity.
        result = add({operation::copy_rows, result, with_new_rows(result, result.kind)});
        return add({fill, a, with_new_entries(result)});
    }

    planned_matrix unpacked_blocks(const planned_matrix& a)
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

    planned_matrix unpacked(const planned_matrix& a)
    {
        switch (a.kind) {
        case structure::dense:
        case structure::compressed:
        case structure::coordinates: break;
        case structure::blocks: return unpacked_blocks(a);
        case structure::slices:
            return counted_and_filled(operation::count_slice_entries, operation::unpack_slices, a,
                                      shaped_like(a, csr, a.entries));
        }
        return a;
    }

    /// A mask is laid out as the source's values, so it is unpacked as they are, and applied before anything moves.
    void unpack_with_payload()
    {
        const bool masks = job_.keep.by == score::mask;
        planned_matrix mask = masks ? unpacked(a_.with_values(given(home::mask), SPROCKET_BOOL)) : planned_matrix{};
        if (job_.refreshable) {
            a_ = add({operation::number, a_, with_new_values(a_, payload())});
        } else if (payload() == SPROCKET_PATTERN && job_.keep.by != score::magnitude && !a_.is_dense()) {
            a_ = a_.pattern();
        }
        a_ = unpacked(a_);
        if (masks && !a_.is_dense()) {
            a_ = selected(a_, a_.with_values(mask.values, mask.type), job_.keep, a_);
        }
        mask_ = mask.values;
    }

    form wanted_form() const
    {
        if (job_.assembly != SPROCKET_ASSEMBLE_NONE) {
            return job_.assembly == SPROCKET_ASSEMBLE_SORT ? form::sorted : form::canonical;
        }
        return job_.keep.by == score::magnitude ? form::canonical : traits_of(job_.target.kind).takes;
    }

    /// A dense matrix, or COO that is about to be sorted, turns to face the target for nothing.
    void flip_if_free()
    {
        if (job_.keep.within == scope::entry && flipped_ != job_.target_flipped) {
            a_ = a_.transposed();
            flipped_ = !flipped_;
        }
    }

    planned_matrix sorted(planned_matrix a, bool may_regroup)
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
    planned_matrix merged(const planned_matrix& a)
    {
        const selection firsts{score::position, scope::entry, criterion::first};
        const buffer_id marks = new_scratch();
        planned_matrix unique = selected(a.pattern(), a.pattern(), firsts, a.pattern(), marks);
        if (a.type != SPROCKET_PATTERN) {
            planned_step merge{operation::map_values, a, with_new_values(unique, a.type)};
            merge.route.starts = listed(a, firsts, marks);
            merge.route.merge = job_.assembly == SPROCKET_ASSEMBLE_NONE ? SPROCKET_ASSEMBLE_SUM : job_.assembly;
            if (job_.refreshable) {
                route_ = merge.route;
                route_.order = a.values;
                merge = {operation::number, a, merge.out};
            }
            unique = add(merge);
        }
        unique.known = form::canonical;
        return unique;
    }

    /// Enqueues both routes: a sort of the source, and a copy of it into the same arrays. One of them gets no entries.
    void order_if_needed(form wanted)
    {
        const bool merges = wanted == form::canonical;
        const planned_matrix repaired = sorted(gated(a_, {form::unknown, static_cast<form>(int(wanted) - 1)}), false);
        planned_matrix result = merges ? merged(repaired) : repaired;
        result.count = merges ? result.count : a_.count;
        a_ = add(by_verdict(operation::join, a_, result, {wanted}));
        a_.known = wanted;
        if (merges) {
            counted();
        }
    }

    void order(form wanted)
    {
        if (a_.known < wanted && verdict_ && job_.assembly == SPROCKET_ASSEMBLE_NONE) {
            // A refresh has one route, so there the merge runs either way.
            order_if_needed(job_.refreshable ? lesser(wanted, form::sorted) : wanted);
        }
        const bool may_regroup = job_.target.kind != coo;
        if (a_.known < lesser(wanted, form::sorted)) {
            if (a_.known < form::grouped) {
                flip_if_free();
            }
            a_ = sorted(a_, may_regroup);
        }
        if (a_.known < wanted) {
            a_ = merged(may_regroup && affords_offsets(a_.rows) ? regrouped(a_, csr) : a_);
        }
    }

    /// The source's values for the entries of `a`, whose own values are positions.
    planned_step gather(const planned_matrix& a, const planned_matrix& out) const
    {
        planned_step s{operation::map_values, source_, out};
        s.route = route_;
        s.route.sources = a.values;
        return s;
    }

    planned_matrix judged()
    {
        if (job_.keep.by == score::mask) {
            return a_.with_values(mask_, SPROCKET_BOOL);
        }
        if (!job_.refreshable || job_.keep.by == score::position) {
            return a_;
        }
        if (a_.is_dense()) {
            return a_.with_values(source_.values, source_.type);
        }
        return a_.with_values(add(gather(a_, with_new_values(a_, source_.type))).values, source_.type);
    }

    void keep()
    {
        const selection& rule = job_.keep;
        if (a_.is_dense()) {
            flip_if_free();
        } else if (rule.keeps == criterion::all || rule.by == score::mask) {
            return;
        } else if (rule.works_by_row()) {
            turn(false);
            a_ = affords_offsets(a_.rows) ? regrouped(a_, csr) : a_;
        }
        const planned_matrix scored = rule.works_by_row() ? by_row(judged()) : judged();
        matrix_type kept = a_;
        kept.type = payload();
        if (a_.is_dense()) {
            kept.kind = job_.target.kind == coo && flipped_ == job_.target_flipped ? coo : csr;
        }
        a_ = selected(a_, scored, flipped_ ? rule.transposed() : rule, kept);
    }

    void turn(bool flipped)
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

    planned_matrix target_of(int64_t entries) const
    {
        planned_matrix target{job_.target};
        target.entries = entries;
        target.type = payload();
        return target;
    }

    /// The target's values, and first what a refresh needs in their gaps.
    planned_matrix dense_target()
    {
        const planned_matrix target = with_new_arrays(target_of(job_.target.entries));
        return job_.refreshable && target.value_count() != target.entries ? add({operation::mark_gaps, target, target})
                                                                          : target;
    }

    void clear()
    {
        a_ = add({operation::clear, {}, job_.target.is_dense() ? dense_target() : with_new_arrays(target_of(0))});
    }

    void pack()
    {
        const matrix_type& target = job_.target;
        if (!target.is_dense()) {
            turn(job_.target_flipped);
        }
        if (job_.conjugates && is_complex(a_.type)) {
            planned_step conjugate{operation::map_values, a_, with_new_values(a_, a_.type)};
            conjugate.route.conjugate = true;
            a_ = add(conjugate);
        }
        switch (target.kind) {
        case structure::compressed:
        case structure::coordinates: a_ = regrouped(a_, target.kind); break;
        case structure::dense: {
            const planned_matrix out = dense_target();
            add({operation::pack_dense, a_, flipped_ == job_.target_flipped ? out : out.transposed()});
            a_ = out;
            break;
        }
        case structure::blocks: {
            const int64_t most =
                product_up_to(a_.entries, target.segments(), divide_up(a_.columns, target.block_width));
            a_ = counted_and_filled(operation::count_blocks, operation::pack_blocks, regrouped(a_, csr),
                                    target_of(most));
            break;
        }
        case structure::slices: {
            const int64_t most = product_up_to(INT64_MAX, a_.entries, target.slice_height);
            require(most < INT64_MAX, "target.slice_height times the entries does not fit 64 bits", SPROCKET_OVERFLOW);
            a_ =
                counted_and_filled(operation::count_slots, operation::pack_slices, regrouped(a_, csr), target_of(most));
            break;
        }
        }
    }

    /// Makes the result's arrays the target's. One that is the source's, or is written before the count, is copied.
    void deliver()
    {
        work.count_point = a_.count ? work.count_point : verdict_ ? 1 : 0;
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
        move(a_.values, job_.refreshable ? home::positions : home::target_values, as_positions({nullptr, a_.type}));
        work.result = a_;
        if (job_.refreshable) {
            record_refresh();
        }
    }

    void record_refresh()
    {
        planned_step refresh = gather(a_, a_.with_values(given(home::target_values), source_.type));
        refresh.route.conjugate = job_.conjugates && is_complex(source_.type);
        const auto reorders = [](const planned_step& s) {
            return s.op == operation::sort || s.op == operation::transpose;
        };
        refresh.route.use =
            std::any_of(work.steps.begin(), work.steps.end(), reorders) ? route_use::first : route_use::once;
        add(refresh);
        for (const buffer_id id : {route_.starts, route_.order, a_.count, work.steps.back().scratch}) {
            if (id) {
                work[id].lives_in = home::record;
            }
        }
    }

    const conversion& job_;
    planned_matrix source_;
    planned_matrix a_; ///< the result so far
    bool flipped_;     ///< whether that is the transpose of the matrix that the selection speaks of
    buffer_id verdict_;
    buffer_id mask_;
    basic_route<buffer_id> route_; ///< from the source's values to what the positions in `a_` stand for
};

} // namespace

program lower(const conversion& job)
{
    return lowering(job).convert();
}

program lower(const matrix_view& source, form wanted)
{
    return lowering({source, source}).reach(wanted);
}

} // namespace sprocket::detail
