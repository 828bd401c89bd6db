#pragma once

#include <cstddef>
#include <cstdint>

namespace sprocket::detail {

/// A block should use no more shared memory, so that a multiprocessor holds at least two. AMD's has 64 KiB.
#if defined(SPROCKET_BACKEND_AMD)
constexpr std::size_t shared_bytes_budget = 32 << 10;
#else
constexpr std::size_t shared_bytes_budget = 48 << 10;
#endif

constexpr int largest_block = 1024;

struct grid {
    std::int64_t blocks;
    int threads;
    std::size_t shared_bytes = 0; ///< for launch_shared

    // Hints, which a chip may ignore.
    bool starts_early = false; ///< the kernel opens with await_previous_kernel, so it may be started before that ends
    int shared_percent = 0;    ///< if not 0, the most of the first-level cache that shared memory should take

    grid early(bool wanted = true) const
    {
        grid hinted = *this;
        hinted.starts_early = wanted;
        return hinted;
    }
};

} // namespace sprocket::detail
