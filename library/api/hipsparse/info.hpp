// The drop-in's info objects.
#pragma once

#include "backends/context.hpp"

/// Pruning by percentage keeps its state in the buffer.
struct pruneInfo {};

struct csru2csrInfo {
    sprocket::detail::device_memory permutation;
    int length = 0;
};
