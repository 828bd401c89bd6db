// Device-wide exclusive sums.
#pragma once

#include "backends/workspace.hpp"

namespace sprocket::detail {

/// Turns counts into offsets. The constructor takes its scratch memory from a workspace.
class prefix_sum {
public:
    prefix_sum(workspace& memory, int64_t most_items, bool wide);

    /// In place: items[i] becomes the array's base plus the sum of the items before i. The last item is not summed, so
    /// that n counts and one spare element become n + 1 offsets. `total`, unless null, gets the last of them too.
    void operator()(context& ctx, index_array items, int64_t count, index_array total = {}) const;

private:
    std::size_t bytes_ = 0;
    void* storage_;
};

} // namespace sprocket::detail
