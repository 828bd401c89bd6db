// Marking and moving the elements of a column-major dense matrix in row order, which goes *across* its memory.
// A block reads a rectangle of the matrix by columns, and transposes it in shared memory.
#pragma once

#include "backends/gpu/primitives/mask.hpp"
#include "backends/gpu/primitives/tile_queue.hpp"

namespace sprocket::detail {

/// What ranked_mask::mark and move_marked call when `mask.across` is set.
void mark_across(context& ctx, const dense_view& a, key_range rule, const mask_view& mask, const tie_marks& ties);
void move_marked_across(context& ctx, const mask_view& mask, const dense_view& a, const coo_view& c,
                        index_array offsets);

/// Like `compaction`, tests and moves in one pass. The target has 32-bit indices, and its offsets are already written.
class compaction_across {
public:
    compaction_across(workspace& memory, const dense_view& a);

    void operator()(context& ctx, const dense_view& a, key_range rule, const csr_view& c) const;

private:
    tile_queue queue_;
};

} // namespace sprocket::detail
