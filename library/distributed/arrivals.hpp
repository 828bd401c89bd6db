// The last part of an exchange, in which a rank makes its target alone.
#pragma once

#include "backends/collecting.hpp"
#include "plan/plan.hpp"

namespace sprocket::detail {

/// COO in the context's memory.
struct parcel {
    device_memory rows;
    device_memory columns;
    device_memory values;
};

/// The entries of a rank's own source that were not dealt. They come between those of earlier and of later ranks.
struct stayers {
    placed_matrix source; ///< with the target's rows as its columns
    int64_t entries;
    int64_t received_before;
    bool are_all_canonical; ///< whether all ranks' sources are canonical CSR, whose transposition needs no sort
};

class arrivals {
public:
    /// `view` is that of `received`, which is the part of the whole source that becomes this rank's target.
    arrivals(context& ctx, parcel received, const coo_view& view, const std::optional<stayers>& stayed,
             const sprocket_rule& rule, const sprocket_matrix& target);

    int64_t entries() const { return entries_; }
    matrix_view checked_target(const sprocket_matrix& target) const
    {
        return plan_->target_with_room(target, entries_);
    }
    void fill(const sprocket_matrix& target);
    /// Once no rank's fill has to be repeated.
    void release_entries();
    void refresh(const void* received_values, void* target_values) { plan_->refresh(received_values, target_values); }

private:
    context& ctx_;
    parcel received_;
    device_memory grouped_;
    std::optional<placed_matrices> pieces_; ///< if they go straight into the target
    std::unique_ptr<plan> plan_;
    int64_t entries_ = 0;
};

} // namespace sprocket::detail
