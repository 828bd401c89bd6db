// Speeds up a gather that is made many times, and whose reads are too scattered for the cache.
//
// Each tile of the source is first copied, with its values in the order in which the gather will want them. The gather
// then reads each tile from start to end, so a memory sector is used up before the cache evicts it.
#pragma once

#include "backends/gpu/primitives/tuning.hpp"
#include "backends/workspace.hpp"

namespace sprocket::detail {

/// The staged copy, as a gather reads it. A source position of `first` or more means a position in the copy.
struct staged_values {
    int64_t first = INT64_MAX;
    value_array copy;
    const int64_t* balance = nullptr; ///< positive if staging was found to pay

    SPROCKET_DEVICE bool is_used() const { return balance != nullptr && *balance > 0; }

    template <class Word>
    SPROCKET_DEVICE Word get(value_array from, int64_t source) const
    {
        return *(source < first ? static_cast<const Word*>(from.data) + source
                                : static_cast<const Word*>(copy.data) + (source - first));
    }
};

/// The copy and its bookkeeping, in a workspace that must last from `prepare` to the last gather.
class staging {
public:
    /// A 32-bit source position must be able to name any value or its copy.
    static constexpr int64_t most_values = (INT32_MAX >> 1) - tuning::staged_tile_bytes;

    staging(workspace& memory, int64_t values, value_type type);

    /// Estimates on the device whether staging pays, and if so rewrites `sources` to point into the copy.
    void prepare(context& ctx, index_array sources, extent count) const;

    /// Copies the current values. Call it before each gather.
    staged_values stage(context& ctx, value_array from) const;

private:
    int64_t values_;
    int tile_bits_;
    int64_t tiles_;
    int64_t samples_;
    int64_t* tallies_; ///< the balance, when each sampled sector was last read, and then `filled_`
    int32_t* filled_;  ///< for each tile, how many of its values are staged
    uint16_t* places_; ///< for each staged value, its place in its tile
    value_array copy_;
};

} // namespace sprocket::detail
