#include "backends/gpu/pipeline/masked_stage.hpp"

#include "backends/gpu/primitives/compact.hpp"

namespace sprocket::detail {

namespace {

ranked_mask mask_for(workspace& memory, const any_view& a, bool in_row_order)
{
    if (a.format != SPROCKET_DENSE) {
        return {memory, a.entries.bound};
    }
    return {memory, in_row_order ? dense_view::row_major(a.rows, a.columns, a.columns, a.values) : a.dense()};
}

} // namespace

masked_stage::masked_stage(workspace& memory, const any_view& a, bool in_row_order, const any_view& result)
    : a_(a), mask_(mask_for(memory, a, in_row_order))
{
    result_ = result;
}

void masked_stage::count(context& ctx) const
{
    mark(ctx);
    mask_.rank(ctx, result_.entries.on_device);
}

void masked_stage::write(context& ctx, const any_view& to) const
{
    if (a_.format == SPROCKET_DENSE) {
        move_marked(ctx, mask_.view(), a_.dense(), to.coo(), to.offsets);
    } else {
        mask_.write_offsets(ctx, a_.rows, a_.offsets, to.offsets, to.entries.bound);
        move_marked(ctx, mask_.view(), a_.coo(), to.coo());
    }
}

} // namespace sprocket::detail
