// How long reads and writes tell their caller where they are.
#pragma once

#include <cstddef>
#include <functional>

namespace clients::files {

/// Told from time to time what share of the work, from 0 to 1, is done.
using progress = std::function<void(double)>;

inline void ignore_progress(double /*share*/) {}

/// Long reads and writes go in steps of this size, which is often enough for a progress bar.
constexpr std::size_t step_bytes = 4 << 20;

} // namespace clients::files
