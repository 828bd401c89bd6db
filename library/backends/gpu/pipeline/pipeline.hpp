// Any format to any format: unpack, assemble, keep, turn, pack, leaving out each stage that has nothing to do.
// The last stage writes the target itself, so the common pairs are one routine with no copy.
#pragma once

#include "backends/gpu/pipeline/route.hpp"
#include "backends/gpu/pipeline/stage.hpp"

#include <functional>
#include <vector>

namespace sprocket::detail {

struct conversion {
    any_view source;
    any_view target; ///< without arrays
    sprocket_rule rule;
    /// Whether each view shows the transpose of the matrix that the rule speaks of.
    bool source_flipped;
    bool target_flipped;
};

/// A layout, whose workspace must hand out pointers that are not null. Where the rule is refreshable, it carries
/// positions in place of values, and the target's values array gets the `sources` of a route.
class pipeline {
public:
    pipeline(workspace& memory, const conversion& job);

    /// The target's entries, once counted.
    extent entries() const { return last_->result().entries; }
    /// PATTERN, the source's type, or that of positions.
    value_type written_type() const { return target_.values.type; }
    /// From the source's values to the values that `positions` stand for.
    value_route route(value_array positions) const;

    void count(context& ctx) const;
    /// After a count. `target.entries` is as stage::write wants it.
    void write(context& ctx, const any_view& target) const;
    /// Both, where `target.entries.bound` is a capacity. Leaves the outcome on the device, if that is not null.
    void count_and_write(context& ctx, const any_view& target, sprocket_outcome* outcome) const;

private:
    void number_values(workspace& memory);
    void unpack(workspace& memory);
    void assemble(workspace& memory);
    void keep(workspace& memory);
    void turn(workspace& memory, bool flipped);
    void pack(workspace& memory);

    /// The result so far, in memory: as it is, or as CSR or COO.
    const any_view& settled(workspace& memory);
    const any_view& settled_as(workspace& memory, sprocket_format format);
    void flip_if_free();
    value_array judged_values(workspace& memory);
    bool conjugates() const;
    void finish(context& ctx, const any_view& target, decltype(&stage::write) write) const;

    conversion job_;
    any_view target_;
    any_view current_;
    bool flipped_;
    value_array mask_;
    value_route route_;
    std::vector<std::function<void(context&)>> steps_; ///< all that comes before the last stage
    stage_pointer last_;
    any_view last_rows_; ///< where the last stage writes its rows, if it has the other of CSR and COO
};

} // namespace sprocket::detail
