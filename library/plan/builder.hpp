// Appends steps to a program, and keeps track of what is known of each matrix.
#pragma once

#include "plan/program.hpp"

namespace sprocket::detail {

class builder {
public:
    /// An array of the caller's, with the width and base of `like`.
    buffer_id given(home where, index_array like = {});
    planned_matrix given_source(const matrix_view& source);

    buffer_id new_indices(int64_t count, int64_t largest);
    /// Values that are positions can be read as indices too.
    buffer_id new_values(int64_t count, value_type type);
    /// Its size is the back end's to say.
    buffer_id new_scratch() { return new_indices(0, 0); }

    /// `a` with other offsets or row indices, for the structure `kind`.
    planned_matrix with_new_rows(planned_matrix a, structure kind);
    planned_matrix with_new_entries(planned_matrix a);
    planned_matrix with_new_arrays(const planned_matrix& a) { return with_new_entries(with_new_rows(a, a.kind)); }
    planned_matrix with_new_values(const planned_matrix& a, value_type type);
    planned_matrix with_new_count(planned_matrix a);

    /// Returns `s.out`, with what the step makes known of it.
    planned_matrix add(planned_step s);
    /// The steps so far have counted the current result.
    void counted() { work.count_point = work.steps.size(); }

    /// Whether a step after the count is the first to touch a buffer, and so could write it anywhere.
    bool is_written_after_count(buffer_id id) const;

    program work;
};

inline planned_step pointwise(task does, const planned_matrix& in, const planned_matrix& out)
{
    planned_step s{operation::pointwise, in, out};
    s.does = does;
    return s;
}

/// Only the count and, if `a` has them, the offsets: what a count writes.
inline planned_matrix outline_of(planned_matrix a)
{
    a.row_indices = a.column_indices = {};
    return a.pattern();
}

} // namespace sprocket::detail
