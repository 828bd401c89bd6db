// Finds the magnitude of a given rank by narrowing a window of keys, a digit at a time, with no wait for the host.
//
// For a large source the first window is a guess from a sample. It nearly always holds the answer and few other keys,
// which are stashed, so the source is read once. A wrong guess costs more reads, and never changes the result.
#pragma once

#include "backends/gpu/primitives/tuning.hpp"
#include "backends/workspace.hpp"
#include "model/selection.hpp"
#include "model/views.hpp"

namespace sprocket::detail {

struct element_sequence;
struct mask_view;

struct key_window {
    uint64_t least; ///< first, so that a key_range can take the whole as its threshold
    uint64_t greatest;
    int64_t from_rank; ///< how many of its elements have the wanted rank or a higher one
    bool stash_holds_it;
    bool closed; ///< all its keys tie: it holds one key, or those of all NaNs
};

/// The element that has `rank` smaller or equal ones before it in ascending order. `rank` is below the count. A
/// negative one counts back from the largest, which is -1, and stops at the smallest. Or else, the least that a quota
/// keeps.
struct wanted_rank {
    int64_t rank = -1;
    quota kept;

    wanted_rank(int64_t rank) : rank(rank), kept{-rank} {}
    wanted_rank(quota kept) : kept(kept) {}

    /// It is `count` if the quota keeps nothing.
    SPROCKET_DEVICE int64_t among(int64_t count) const
    {
        return rank >= 0 ? rank : greater<int64_t>(count - kept.of(count), 0);
    }
};

/// The i-th element of the sample: one from each equal stretch, and at no fixed stride.
SPROCKET_HOST_DEVICE int64_t sample_position(int i, int64_t count)
{
    const int64_t stretch = count / tuning::select_sample::size;
    return i * stretch + static_cast<int64_t>((i * 0x9e3779b9U >> 16) * static_cast<uint64_t>(stretch) >> 16);
}

/// Marks the largest in one launch of one block. Ties go to the earlier. The mask is in the order of the source.
void mark_largest_of_few(context& ctx, const element_sequence& source, quota kept, const mask_view& mask);

/// A layout with room for the keys of one element in six.
class radix_select {
public:
    radix_select(workspace& memory, int64_t elements, value_type type);

    void operator()(context& ctx, value_array values, extent count, wanted_rank rank) const;
    void operator()(context& ctx, const dense_view& a, wanted_rank rank) const;

    /// In device memory: the closed window that holds that element's key.
    const key_window* result() const { return window_; }

private:
    void run(context& ctx, const element_sequence& source, wanted_rank rank) const;

    key_window* window_;
    int64_t* histogram_;
    int64_t* stashed_;
    int64_t stash_capacity_;
    void* stash_;
};

} // namespace sprocket::detail
