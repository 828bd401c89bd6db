// Finds the magnitude of a given rank, digit by digit from the top, with no wait for the host.
#pragma once

#include "core/views.hpp"
#include "core/workspace.hpp"

namespace sprocket::detail {

struct element_sequence;

struct selection {
    uint64_t key;         ///< first, so that a keep_rule can take the whole as its threshold
    int64_t equal_before; ///< of the elements with that key, how many rank below the selected one
    int64_t equal;        ///< how many have that key
};

/// A layout with room for the keys of one element in six.
class radix_select {
public:
    radix_select(workspace& memory, int64_t elements, value_type type);

    /// Selects the element that has `rank` smaller or equal ones before it in ascending order. `rank` is below the
    /// count.
    void operator()(context& ctx, value_array values, extent count, int64_t rank) const;
    void operator()(context& ctx, const dense_view& a, int64_t rank) const;

    /// In device memory.
    const selection* result() const { return result_; }

private:
    void run(context& ctx, const element_sequence& source, int64_t rank) const;

    selection* result_;
    int64_t* histogram_;
    int64_t* stashed_;
    int64_t stash_capacity_;
    void* stash_;
};

} // namespace sprocket::detail
