// Sources of any form for the calls that have no plan: the algebra, and the drop-in.
#pragma once

#include "plan/validation.hpp"

namespace sprocket::detail {

/// What a call allows the preparation of its operands.
struct allowance {
    bool may_wait = false;
    void* buffer = nullptr;    ///< of matrix_in_form::bytes; null means the context's pool
    int32_t* defect = nullptr; ///< where a call that may not wait reports one; null means the context
};

/// A matrix in at least the form that a call wants: the caller's own if that will do, and otherwise a sorted copy with
/// duplicates summed. With no wait, its entries are counted on the device, and a damaged matrix has none.
class SPROCKET_PRIVATE matrix_in_form {
public:
    static std::size_t bytes(const context& ctx, const matrix_view& a, form wanted);

    matrix_in_form(context& ctx, const matrix_view& a, form wanted, const index_names& names, allowance allowed);

    const matrix_view& operator*() const { return view_; }

private:
    device_memory pooled_;
    matrix_view view_;
};

/// The non-zeros of a dense matrix as Blocked-ELL, in a buffer that lasts from the count to the fill.
class SPROCKET_PRIVATE dense_to_blocked_ell {
public:
    dense_to_blocked_ell(context& ctx, const matrix_view& dense, const matrix_view& ell);

    std::size_t bytes() const;
    /// The slots. Waits.
    int64_t count(void* buffer) const;
    /// As many as the target has. A row of blocks that needs more is cut short.
    void fill(void* buffer) const;

private:
    context& ctx_;
    conversion job_;
};

/// Runs count_blocks, pack_blocks or pack_dense on a source of any order, with duplicates summed.
///
/// The step first runs as if the source were canonical, and checks that in passing. Only if the wait that follows finds
/// it in doubt is the source inspected, and if need be sorted in memory from the pool. Returns the count, if any.
SPROCKET_PRIVATE int64_t run_and_wait_in_any_order(context& ctx, step work, const index_names& names);

/// The same with no wait, for graphs. The count goes where `work.out` says.
SPROCKET_PRIVATE void run_in_any_order(context& ctx, step work, const index_names& names);

} // namespace sprocket::detail
