// Making a rank's rows from entries that mostly are its own, without dealing those first.
#pragma once

#include "backends/workspace.hpp"
#include "model/matrix.hpp"

#include <algorithm>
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

/// CSR or COO in memory from a context.
struct owned_matrix {
    matrix_view view;
    device_memory memory;

    owned_matrix(context& ctx, const matrix_type& type) : view{type}
    {
        memory = ctx.allocate(carve(workspace()));
        carve(workspace(memory.get()));
    }

private:
    std::size_t carve(workspace room)
    {
        const bool wide = std::max({view.rows, view.columns, view.entries}) > INT32_MAX;
        (view.has_offsets() ? view.offsets : view.row_indices) =
            room.take_indices(view.has_offsets() ? view.rows + 1 : view.entries, wide);
        view.column_indices = room.take_indices(view.entries, wide);
        view.values = room.take_values(view.entries, view.type).data;
        return room.buffer_bytes();
    }
};

struct collecting {
    /// The entries that stick out of a frame so wide, in their order. Nothing if `by_column` would not pay. Waits.
    std::optional<owned_matrix> (*outside)(context&, const placed_matrix& a, int64_t width);
    /// Writes the transpose of a frame. Each of its rows has its entries in the order of the pieces.
    void (*by_column)(context&, const placed_matrices& pieces, const csr_view& t);
};

/// Null where dealing all entries costs little, as on a GPU.
const collecting* collecting_of(const context& ctx);

} // namespace sprocket::detail
