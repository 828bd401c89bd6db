// How a prune routine is told what to keep: by a threshold, or by a percentage.
#pragma once

#include "api/hipsparse/entry.hpp"

#include <cmath>

namespace sprocket::front {

class selection {
public:
    static selection by_threshold(const void* threshold) { return {false, threshold, 0}; }
    static selection by_percentage(double percentage, pruneInfo_t info) { return {true, info, percentage}; }

    bool is_percentage() const { return is_percentage_; }

    /// The two are apart because the exit for a zero dimension comes between them.
    void check_scalar() const;
    void check_pointer() const;
    /// Waits if the threshold is on the device. Under capture it cannot, and lets any threshold pass.
    void check_sign(call c, value_type type) const;

    /// Keeps magnitudes above `floor`, and above the threshold if there is one.
    key_range rule(call c, value_type type, double floor) const;
    /// What the percentage means among the `count` magnitudes of `a`, where NaN is the greatest. If the dialect has it
    /// as the least, this counts the NaNs, which overwrites `offsets` and waits; under capture it cannot.
    template <class View>
    int64_t rank(call c, const View& a, int64_t count, index_array offsets) const
    {
        const int64_t plain = plain_rank(a.values.type, count);
        if (!dialect.ranks_nan_lowest || c.ctx.is_capturing()) {
            return plain;
        }
        const key_range only_nan{keys_above(a.values.type, INFINITY).least};
        const int64_t nans =
            c.ctx.receive([&](index_array total) { count_kept(c.ctx, a, only_nan, offsets, total, nullptr); });
        return plain >= nans ? plain - nans : count - 1;
    }

private:
    selection(bool is_percentage, const void* pointer, double percentage)
        : is_percentage_(is_percentage), pointer_(pointer), percentage_(percentage)
    {
    }

    int64_t plain_rank(value_type type, int64_t count) const;
    double read_threshold(call c, value_type type) const;

    bool is_percentage_;
    const void* pointer_; ///< the threshold or the info object
    double percentage_;
};

} // namespace sprocket::front
