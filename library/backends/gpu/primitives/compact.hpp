// Moves the kept elements of a source to the front of a target, in order.
//
// The target's row indices are written only if it has them.
// Nothing is written past its capacity.
#pragma once

#include "backends/gpu/primitives/mask.hpp"
#include "backends/gpu/primitives/tile_queue.hpp"

namespace sprocket::detail {

SPROCKET_DEVICE sprocket_outcome outcome_of(int64_t needed, int64_t capacity)
{
    return {needed, needed > capacity ? 1 : 0};
}

/// Writes `*outcome`. If that is null, an overflow is reported in `*flag`, unless that is null too.
void write_outcome(context& ctx, extent needed, int64_t capacity, sprocket_outcome* outcome, int32_t* flag = nullptr);

/// Moves the elements that a ranked mask marks. Reads only the memory sectors that hold one.
/// Also writes `offsets`, unless that is null, as ranked_mask::write_offsets would.
void move_marked(context& ctx, const mask_view& mask, const coo_view& a, const coo_view& c,
                 index_array source_offsets = {}, index_array offsets = {});
/// Also writes the offsets, which may be null, and which stop growing at the capacity.
void move_marked(context& ctx, const mask_view& mask, const dense_view& a, const coo_view& c, index_array offsets);

/// Tests and moves the elements in one pass, with no mask. The constructor takes its scratch memory from a workspace.
class compaction {
public:
    compaction(workspace& memory, int64_t elements);

    /// Moves values and 32-bit column indices.
    void operator()(context& ctx, const csr_view& a, key_range rule, const coo_view& c) const;
    /// Reads row by row, so it is not for a mask that goes `across`. Also writes the offsets, which stop
    /// growing at the capacity, the total and the outcome; each may be null.
    void operator()(context& ctx, const dense_view& a, key_range rule, coo_view c, index_array offsets,
                    index_array total, sprocket_outcome* outcome) const;

private:
    tile_queue queue_;
};

} // namespace sprocket::detail
