// Marking and moving the elements of a dense matrix whose memory runs down its columns, when they are wanted by row.
// A block reads a rectangle of it by columns, and turns that in shared memory.
#pragma once

#include "backends/gpu/primitives/mask.hpp"
#include "backends/gpu/primitives/tile_queue.hpp"

namespace sprocket::detail {

/// The halves of ranked_mask::mark and move_marked for masks that go across.
void mark_across(context& ctx, const dense_view& a, key_range rule, const mask_view& mask, const tie_marks& ties);
void move_marked_across(context& ctx, const mask_view& mask, const dense_view& a, const coo_view& c,
                        index_array offsets);

/// The layout for testing and moving in one pass, into a target that has its offsets and 32-bit indices.
class compaction_across {
public:
    compaction_across(workspace& memory, const dense_view& a);

    void operator()(context& ctx, const dense_view& a, key_range rule, const csr_view& c) const;

private:
    tile_queue queue_;
};

} // namespace sprocket::detail
