// How a prune routine is told what to keep, by a threshold or by a percentage, and the steps that follow from that.
#pragma once

#include "api/hipsparse/entry.hpp"

namespace sprocket::front {

class pruning {
public:
    static pruning by_threshold(const void* threshold) { return {false, threshold, 0}; }
    static pruning by_percentage(double percentage, pruneInfo_t info) { return {true, info, percentage}; }

    /// The two are apart because the exit for a zero dimension comes between them.
    void check_scalar() const;
    void check_pointer() const;
    /// Waits if the threshold is on the device. Under capture it cannot, and lets any threshold pass.
    void check_sign(call c, value_type type) const;

    // `a` is dense or CSR, and has entries.

    std::size_t buffer_bytes(call c, const matrix_view& a) const;
    void count(call c, const matrix_view& a, index_array offsets, int* total, void* buffer) const;
    /// A percentage finds its marks in the buffer. A threshold needs nothing of the count but the offsets.
    void fill(call c, const matrix_view& a, const csr_view& result, void* buffer) const;

private:
    pruning(bool is_percentage, const void* pointer, double percentage)
        : is_percentage_(is_percentage), pointer_(pointer), percentage_(percentage)
    {
    }

    selection above_threshold(call c, const matrix_view& a) const;
    int64_t rank(call c, const matrix_view& a) const;
    double read_threshold(call c, value_type type) const;

    bool is_percentage_;
    const void* pointer_; ///< the threshold or the info object
    double percentage_;
};

} // namespace sprocket::front
