// Making a rank's rows from entries that mostly are its own, without dealing those first.
#pragma once

#include "backends/context.hpp"
#include "model/matrix.hpp"

#include <array>
#include <optional>

namespace sprocket::detail {

/// CSR or COO that is counted on the host, and where its row 0 and column 0 lie in a frame. It may stick out at the
/// sides.
struct placed_matrix {
    matrix_view entries;
    int64_t top = 0;
    int64_t left = 0;
};

/// What a rank received from the earlier ones, its own source, and what it received from the later ones.
using placed_matrices = std::array<placed_matrix, 3>;

struct owned_matrix {
    matrix_view view;
    device_memory memory;
};

/// Both wait.
struct collecting {
    /// The entries that stick out of a frame so wide, in their order. Nothing if `by_column` would not pay.
    std::optional<owned_matrix> (*outside)(context&, const placed_matrix& a, int64_t width);
    /// The entries within a frame, in their order, as the CSR of its transpose.
    owned_matrix (*by_column)(context&, const placed_matrices& pieces, int64_t height, int64_t width);
};

/// Null where dealing all entries costs little, as on a GPU.
const collecting* collecting_of(const context& ctx);

} // namespace sprocket::detail
