// Whether two arrays share memory. Kernels read and write in no fixed order, so an output must stand alone.
#pragma once

#include "model/matrix.hpp"

#include <string>
#include <vector>

namespace sprocket::detail {

/// `lines` stretches of `line_bytes`, each `stride` after the last. Only a dense matrix has more than one.
struct footprint {
    const char* owner;
    const char* array; ///< its field, or empty
    const void* start;
    int64_t line_bytes;
    int64_t lines = 1;
    int64_t stride = 0;
};

using footprints = std::vector<footprint>;

/// The arrays of `a` that are not null. Where its entries are unbounded, each counts as one element long.
SPROCKET_PRIVATE footprints footprints_of(const matrix_view& a, const char* owner);

/// Refuses an output that shares a byte with an input or with another output.
SPROCKET_PRIVATE void require_apart(const footprints& outputs, const footprints& inputs);

} // namespace sprocket::detail
