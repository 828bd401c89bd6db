// Host work on all cores: the inputs have tens of millions of entries.
#pragma once

#include <algorithm>
#include <cstdint>

namespace bench {

/// Calls `body(first, last)` on ranges that cover [0, count), each at most `grain` long. `body` must not throw.
template <class Body>
void parallel_ranges(std::int64_t count, std::int64_t grain, const Body& body)
{
// ThreadSanitizer cannot see that OpenMP has joined its threads, and would report every later read.
#ifndef __SANITIZE_THREAD__
#pragma omp parallel for schedule(dynamic) if (count > grain)
#endif
    for (std::int64_t first = 0; first < count; first += grain) {
        body(first, std::min(first + grain, count));
    }
}

/// Enough light items to be worth handing to a core.
constexpr std::int64_t light_grain = 1 << 17;

template <class Body>
void parallel_for(std::int64_t count, std::int64_t grain, const Body& body)
{
    parallel_ranges(count, grain, [&](std::int64_t first, std::int64_t last) {
        for (std::int64_t item = first; item < last; ++item) {
            body(item);
        }
    });
}

template <class Body>
void parallel_for(std::int64_t count, const Body& body)
{
    parallel_for(count, light_grain, body);
}

/// For rows of any length, so in many more pieces than there are cores.
template <class Body>
void parallel_rows(std::int64_t rows, const Body& body)
{
    parallel_for(rows, rows / 4096 + 1, body);
}

} // namespace bench
