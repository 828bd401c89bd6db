// Assembly and transposition across ranks. Entries go to the rank that owns their row of the target, in their order,
// and an ordinary plan converts what arrives. So the bits are those of one device.
#pragma once

#include "distributed/arrivals.hpp"
#include "distributed/group.hpp"

namespace sprocket::detail {

class exchange {
public:
    /// The caller's structs, read on each rank before any depends on another.
    struct request {
        sprocket_matrix source;
        sprocket_rule rule;
        sprocket_matrix target;
    };

    /// The work of one rank alone, which a failure may end.
    exchange(context& ctx, const group& ranks, const request& given);

    // These are collective.

    /// Returns the entries of this rank's target.
    int64_t send_and_count();
    void fill(const sprocket_matrix* target);
    void refresh(const void* source_values, void* target_values);

    context& owner() const { return ctx_; }

private:
    bool transposes() const { return given_.rule.operation != SPROCKET_NO_TRANSPOSE; }
    /// Entries are collected by column, so that must be the target's row.
    matrix_view by_target_row(const matrix_view& a) const { return transposes() ? a : a.transposed(); }
    /// The entries of `own` that belong to other ranks, if it is better that the rest are not dealt.
    std::optional<owned_matrix> leaving(const placed_matrix& own) const;
    /// Puts entries of the source in the order of their owners. Their row 0 is row `top` of the whole source.
    parcel deal(const matrix_view& a, int64_t top, const std::vector<int64_t>& first_rows, bool wide);

    context& ctx_;
    group ranks_;
    request given_;
    matrix_view source_;
    form found_ = form::unknown;
    traffic traffic_;
    device_memory origins_; ///< for a refresh, the source's position of each entry that is sent
    std::unique_ptr<arrivals> arrived_;
    bool is_filled_ = false;
};

} // namespace sprocket::detail
