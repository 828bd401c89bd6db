// Speeds up a gather that is made many times, and whose reads are too scattered for the cache.
//
// Each tile of the source is first copied in the order in which the gather will want it. The gather then reads through
// all tiles at an even pace, so that each sector stays in the cache until it is used up.
#pragma once

#include "backends/gpu/primitives/tuning.hpp"
#include "backends/workspace.hpp"

namespace sprocket::detail {

/// Sources from `first` on stand for the staged copy.
struct staged_values {
    int64_t first = INT64_MAX;
    value_array copy;
    const int64_t* balance = nullptr; ///< positive if there are any such sources

    SPROCKET_DEVICE bool is_used() const { return balance != nullptr && *balance > 0; }

    template <class Word>
    SPROCKET_DEVICE Word get(value_array from, int64_t source) const
    {
        return *(source < first ? static_cast<const Word*>(from.data) + source
                                : static_cast<const Word*>(copy.data) + (source - first));
    }
};

/// A layout, which has to last from `prepare` to the last gather.
class staging {
public:
    /// Sources have to tell the values from their copies in 32 bits.
    static constexpr int64_t most_values = (INT32_MAX >> 1) - tuning::staged_tile_bytes;

    staging(workspace& memory, int64_t values, value_type type);

    /// Finds out on the device whether staging pays, and if so leads `sources` to the copy.
    void prepare(context& ctx, index_array sources, extent count) const;

    /// Before each gather.
    staged_values stage(context& ctx, value_array from) const;

private:
    int64_t values_;
    int tile_bits_;
    int64_t tiles_;
    int64_t samples_;
    int64_t* tallies_; ///< the balance of misses, when each sampled sector was last read, and `filled_`
    int32_t* filled_;  ///< for each tile, how many of its values are staged
    uint16_t* places_; ///< for each staged value, its place in its tile
    value_array copy_;
};

} // namespace sprocket::detail
