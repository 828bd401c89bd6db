// Any format to any format: inspect, unpack, select, mirror, order, keep, cast, transpose, pack. Each part adds steps
// only if it has something to do, and the last steps then write the target themselves, so the common pairs make no
// copy.
#pragma once

#include "plan/builder.hpp"

namespace sprocket::detail {

constexpr structure csr = structure::compressed;
constexpr structure coo = structure::coordinates;

/// An empty matrix of the shape and value type of `a`.
inline planned_matrix shaped_like(const matrix_type& a, structure kind, int64_t entries)
{
    return {{kind, a.rows, a.columns, entries, a.type, a.known}};
}

/// Row-major and without gaps, but still without an array.
inline planned_matrix plain_dense(int64_t rows, int64_t columns, value_type type)
{
    return {{structure::dense, rows, columns, rows * columns, type, form::canonical, false, columns}};
}

inline int64_t product_up_to(int64_t most, int64_t a, int64_t b)
{
    return b != 0 && a > most / b ? most : a * b;
}

/// Keeps the entries whose byte is not zero.
constexpr selection by_mask{score::mask, scope::entry, criterion::threshold};

class lowering : builder {
public:
    explicit lowering(const conversion& job);

    program convert();
    program reach(form wanted);
    program count_keys(key_digits digits);

private:
    // lower.cpp: the whole, and the order of entries.
    bool is_empty() const;
    bool affords_offsets(int64_t rows) const;
    void prepare();
    void inspect();
    planned_step by_verdict(operation op, const planned_matrix& in, const planned_matrix& out, form_range passes) const;
    planned_matrix gated(const planned_matrix& a, form_range passes);
    void guard();
    planned_matrix regrouped(const planned_matrix& a, structure kind);
    form wanted_form() const;
    void flip();
    void flip_if_free();
    planned_matrix sorted(planned_matrix a, bool may_regroup);
    planned_matrix merged(const planned_matrix& a, sprocket_assembly how);
    void order_if_needed(form wanted);
    void order(form wanted);
    void turn(bool flipped);

    // lower_source.cpp: from the source to the entries that the rule speaks of.
    planned_matrix unpacked_blocks(const planned_matrix& a);
    planned_matrix unpacked(const planned_matrix& a);
    void unpack_with_payload();
    planned_matrix new_counts(int64_t items, int64_t most);
    planned_step count_by_runs(task does, const planned_matrix& a, int64_t most, int64_t columns);
    planned_matrix list_as_matrix(bool of_columns);
    void select_rows(planned_matrix& counts, bool is_last);
    planned_matrix places_of_columns();
    void select_columns(const planned_matrix& row_counts);
    void note_demand(const planned_matrix& first, const planned_matrix& second);
    void select();
    void mirror();

    // lower_scores.cpp: what a selection judges.
    planned_step gather(const planned_matrix& a, const planned_matrix& out) const;
    planned_matrix companion(buffer_id array, value_type type, sprocket_assembly merge);
    planned_matrix raw_scores();
    planned_matrix located(const planned_matrix& a, bool flipped);
    planned_matrix cast(const planned_matrix& a, value_type type);
    void add_scales(planned_step& s);
    planned_matrix block_sums(const planned_matrix& a, task terms, block_shape block);
    planned_matrix block_norms(const planned_matrix& scores);
    planned_matrix final_scores(planned_matrix scores);
    planned_matrix keys_of(const planned_matrix& scores);

    // lower_keep.cpp: selections.
    /// A mark that has been added, and the outline of what it keeps.
    struct marking {
        selection keep;
        buffer_id marks;
        planned_matrix kept;
    };
    marking marked(planned_step mark, const matrix_type& like);
    planned_matrix compacted(const planned_matrix& a, const marking& by, value_type type);
    planned_matrix selected(const planned_matrix& a, const planned_matrix& judged, const selection& keep,
                            const matrix_type& like, buffer_id marks = {});
    buffer_id listed(const planned_matrix& a, const selection& keep, buffer_id marks);
    planned_matrix by_row(const planned_matrix& a);
    planned_matrix by_matrix_of_batch(const planned_matrix& a);
    bool ranks_batch() const;
    bool scales_in_passing(const planned_matrix& scores) const;
    marking ranked(const planned_matrix& scores, bool flipped, const matrix_type& like, bool in_passing = false);
    planned_matrix cuts();
    void face_scope();
    planned_matrix verdicts(const planned_matrix& mask, narrowing sees, const planned_matrix& winners = {});
    planned_matrix narrow(const planned_matrix& scores, const planned_matrix& mask);
    matrix_type kept_type() const;
    void apply(const marking& by);
    planned_matrix mask_of_entries();
    bool winners_are_flipped() const;
    void keep_by_place();
    void lump(const planned_matrix& stays);
    void keep();

    // lower_target.cpp
    value_type position_type() const;
    bool target_needs_values() const;
    planned_matrix counted_and_filled(operation count, operation fill, const planned_matrix& a, planned_matrix result);
    planned_matrix target_of(int64_t entries) const;
    planned_matrix dense_target();
    bool packs_from_dense() const;
    void drop_positions();
    void finish_values();
    void clear();
    void pack_ell();
    void pack();
    void deliver();
    void record();

    const conversion& job_;
    planned_matrix source_;
    planned_matrix a_; ///< the result so far
    bool flipped_;     ///< whether that is the transpose of the matrix that the selection speaks of
    /// Whether its values are positions in the source, by which the real ones are gathered when they are needed.
    bool carries_positions_ = false;
    basic_route<buffer_id> route_; ///< from the source's values to what those positions stand for
    buffer_id verdict_;            ///< of an inspection, for as long as it holds for `a_`
    std::size_t checked_ = 0;      ///< the steps that look at the caller's indices, which a count always runs
    // What is still to be done.
    selection keep_;
    narrowing sees_;
};

} // namespace sprocket::detail
