// A stage that marks the entries to keep, and then moves them.
#pragma once

#include "backends/gpu/pipeline/stage.hpp"
#include "backends/gpu/primitives/mask.hpp"

namespace sprocket::detail {

class masked_stage : public stage {
public:
    void count(context& ctx) const override;
    void write(context& ctx, const any_view& to) const override;

protected:
    /// `in_row_order` if bit i of a dense matrix's mask must be element i, row by row, whatever its order in memory.
    masked_stage(workspace& memory, const any_view& a, bool in_row_order, const any_view& result);

    virtual void mark(context& ctx) const = 0;

    /// For markers that leave out the bits past the last entry.
    void clear_mask(context& ctx) const { ctx.clear(mask_.view().groups, mask_.view().padded_bits() / 8); }

    any_view a_;
    ranked_mask mask_;
};

} // namespace sprocket::detail
