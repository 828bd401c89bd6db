// Pruning a model's layers in place, in little more memory than one of them takes.
//
// For some rules the library copies the matrix to CSR, which is several times the size of 16-bit weights. For those, a
// layer is cut into strips. Where all its weights compete, the strips are the members of one ranking.
#pragma once

#include "cli/device.hpp"
#include "cli/rule.hpp"

#include <functional>

namespace clients::cli {

/// So many `lines` of `length` elements of an array, each `stride` elements after the one before.
struct region {
    std::int64_t first = 0;
    std::int64_t length = 0;
    std::int64_t lines = 1;
    std::int64_t stride = 0;
};

/// A copy of the region, with no gaps. Of an array that is not given, another such.
files::array cut(const files::array& values, region part);

struct layer {
    files::matrix weights; ///< Dense, row-major and not empty.
    rule_arrays arrays;
};

class layer_pruner {
public:
    /// `native` is `rule` with its numbers filled in. Strips are sized by the weights of the model's `largest_layer`,
    /// so that smaller layers are cut less, which is faster.
    layer_pruner(device owner, const prune_rule& rule, const sprocket_rule& native, bool wants_masks,
                 std::int64_t largest_layer);

    /// Whether rank() must come first even if `whole` is ranked alone.
    bool needs_ranking(const layer& whole) const;

    /// Ranks layers as one. `add_all` is called once a pass, and must add() the same layers in the same order.
    void rank(sprocket_value_type score_type, const std::function<void()>& add_all);
    void add(const layer& whole);

    /// Zeroes the weights that go, and gives the mask if those are wanted. Ranked layers must come in their order.
    files::array prune(layer& whole);

private:
    struct strip;

    std::vector<strip> strips_of(const files::matrix& weights) const;
    files::array prune_part(layer& part, sprocket_rule rule);

    device device_;
    sprocket_rule rule_;
    scope scope_;
    bool wants_masks_;
    std::int64_t weights_in_strip_;
    bool cuts_strips_;
    std::unique_ptr<sprocket_ranking, void (*)(sprocket_ranking*)> ranking_{nullptr, sprocket_ranking_destroy};
    std::int64_t next_member_ = 0;
};

} // namespace clients::cli
