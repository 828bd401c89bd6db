// Moves the kept elements of a source to the front of a target, in order.
//
// The target's row indices are written only if it has them; its offsets are the mask's job. Nothing is written past
// its capacity.
#pragma once

#include "primitives/mask.hpp"
#include "primitives/tile_queue.hpp"

namespace sprocket::detail {

/// By a ranked mask. Reads only the sectors that hold a kept element.
void move_marked(context& ctx, const mask_view& mask, const coo_view& a, const coo_view& c);
void move_marked(context& ctx, const mask_view& mask, const dense_view& a, const coo_view& c);

/// The layout for testing and moving in one pass. If `record` has memory, the pass also marks and ranks it.
class compaction {
public:
    compaction(workspace& memory, int64_t elements);

    /// Moves column indices and values.
    void operator()(context& ctx, const csr_view& a, keep_rule rule, const coo_view& c,
                    const mask_view& record = {}) const;
    /// Reads row by row, so it is for matrices whose mask does not go across.
    void operator()(context& ctx, const dense_view& a, keep_rule rule, const coo_view& c,
                    const mask_view& record = {}) const;

private:
    tile_queue queue_;
};

} // namespace sprocket::detail
