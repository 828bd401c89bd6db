// The stable sort behind the COO sort, the row sort and the transposition.
//
// A pass deals records into buckets by the leading digit of their keys, with few enough buckets that the ends of all
// stay in the cache. Each bucket is then sorted alone, soon within the cache, and at last on the stack.
#pragma once

#include "backends/cpu/rows.hpp"
#include "backends/workspace.hpp"

namespace sprocket::detail::cpu {

/// A companion is a second index that moves with its key. Companions and values may be missing.
struct records {
    index_array keys;
    index_array companions;
    value_array values;
};

/// A layout with room for one copy of the records.
class radix_sort {
public:
    /// `wide` if any index array is.
    radix_sort(workspace& memory, int64_t count, bool wide, bool has_companions, value_type type);

    /// Sorts a range of `from`, whose keys are below `limit`, into the same range of `to`. They may share arrays.
    /// Threads may sort different ranges at once, each alone.
    void operator()(team crew, const records& from, const records& to, range among, int64_t limit) const;

private:
    template <class Index, class Word>
    friend class sorter;

    records spare_;
    int most_parts_;
    int64_t* counts_; ///< of each digit in each part
    void* lines_;     ///< in which the records of a long range wait, for each digit in each part
    void (*sort_)(const radix_sort&, team, const records&, const records&, range, int bits) = nullptr;
};

} // namespace sprocket::detail::cpu
