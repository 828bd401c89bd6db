// The steps that conversions are put together from. A stage is also the layout of its own scratch memory.
#pragma once

#include "backends/gpu/pipeline/any_view.hpp"
#include "backends/workspace.hpp"

#include <memory>

namespace sprocket::detail {

class stage {
public:
    virtual ~stage() = default;

    /// The format, shape and value type of what the stage writes, and where its count will be.
    const any_view& result() const { return result_; }

    virtual void count(context& /*ctx*/) const {}

    /// `to` is the result with arrays. If the count is on the device, `to.entries.bound` may be less: nothing is then
    /// written past it, and no offset points past it.
    virtual void write(context& ctx, const any_view& to) const = 0;

    virtual void count_and_write(context& ctx, const any_view& to) const
    {
        count(ctx);
        write(ctx, to);
    }

    /// count_and_write that also writes `outcome`, for a stage that can spare that a launch. False if it did nothing.
    virtual bool convert_and_report(context& /*ctx*/, const any_view& /*to*/, sprocket_outcome* /*outcome*/) const
    {
        return false;
    }

protected:
    any_view result_;
};

using stage_pointer = std::shared_ptr<const stage>;

/// A count of at most `bound` that a stage will leave on the device.
inline extent take_count(workspace& memory, int64_t bound)
{
    return {bound, memory.take_indices(1, true)};
}

// Stages take a matrix `a` that may have entries. `target` is the format, shape and value type to write.

stage_pointer empty_stage(workspace& memory, const any_view& target);
/// Between CSR and COO, with a change of base and width.
stage_pointer copy_stage(const any_view& a, sprocket_format format, bool conjugate);
/// CSR to CSR.
stage_pointer transpose_stage(workspace& memory, const any_view& a);
/// CSR or COO to dense.
stage_pointer to_dense_stage(workspace& memory, const any_view& a, const any_view& target, bool transpose);

/// The CSR result takes in the overhang of the blocks.
stage_pointer from_bsr_stage(const any_view& a);
stage_pointer to_bsr_stage(workspace& memory, const any_view& a, const any_view& target);
stage_pointer from_sliced_ell_stage(workspace& memory, const any_view& a);
stage_pointer to_sliced_ell_stage(workspace& memory, const any_view& a, const any_view& target);

/// COO to COO.
stage_pointer sort_stage(workspace& memory, const any_view& a);
/// CSR to CSR, where can_sort_rows.
stage_pointer sort_rows_stage(workspace& memory, const any_view& a);
bool can_sort_rows(const any_view& a);
/// Sorted CSR to canonical CSR. `starts` gets the position of each run of duplicates, and then their end.
/// With SPROCKET_ASSEMBLE_NONE the values written are the runs' numbers, from 1.
stage_pointer merge_stage(workspace& memory, const any_view& a, sprocket_assembly how, index_array starts);

/// What a keep stage looks at, and what it writes.
struct keep_job {
    any_view a;         ///< dense or CSR; COO too, unless needs_rows
    value_array judged; ///< laid out as the values of `a`: what the rule looks at
    sprocket_rule rule;
    value_type written;     ///< the type of the values of `a`, or PATTERN
    sprocket_format format; ///< what the next stage would like best
};

/// Whether the rule ranks or compares within a row.
inline bool works_by_row(sprocket_keep keep)
{
    return keep == SPROCKET_KEEP_LARGEST_PER_ROW || keep == SPROCKET_KEEP_N_OF_M || keep == SPROCKET_KEEP_RELATIVE;
}

inline bool needs_rows(sprocket_keep keep)
{
    return works_by_row(keep) || keep == SPROCKET_KEEP_BAND;
}

inline bool needs_values(sprocket_keep keep)
{
    return keep != SPROCKET_KEEP_STORED && keep != SPROCKET_KEEP_BAND && keep != SPROCKET_KEEP_MASK;
}

/// A band also drops the entries that lie to the right of the last column.
stage_pointer keep_stage(workspace& memory, const keep_job& job);
/// For a row-major dense matrix whose rows are whole groups. A dense result is row-major in memory.
stage_pointer two_of_four_stage(const keep_job& job, bool transpose_dense);

/// Gives `to`, which is CSR or COO, the offsets or row indices that say what those of `a` do.
void copy_rows(context& ctx, const any_view& a, const any_view& to);
/// to[i] = min(from[i], capacity)
void copy_offsets(context& ctx, index_array from, index_array to, int64_t count, int64_t capacity);

} // namespace sprocket::detail
