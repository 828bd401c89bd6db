// y += alpha op(A) x for BSR and Sliced-ELL, which both store a matrix in strips of equally many rows.
#pragma once

#include "backends/context.hpp"
#include "backends/gpu/algebra/product.hpp"
#include "model/views.hpp"

namespace sprocket::detail {

/// A strip is a run of blocks. Those of Sliced-ELL are one cell wide, and each of their cells has a column index.
struct strip_shape {
    int64_t height = 1;
    int64_t block_width = 1;
    bool column_major = true;
    bool index_per_cell = false; ///< then a negative index marks padding

    static strip_shape of_blocks(int64_t height, int64_t width, bool column_major)
    {
        return {height, width, column_major, false};
    }
    static strip_shape of_slices(int64_t height) { return {height, 1, true, true}; }

    SPROCKET_HOST_DEVICE int64_t cells_per_index() const { return index_per_cell ? 1 : height * block_width; }
};

struct strip_view {
    /// Rows and columns count cells. There is an offset for each strip, and offsets and entries count indices.
    csr_view stored;
    strip_shape shape;
};

/// For A as it is. Its transpose needs no buffer.
std::size_t multiply_strips_bytes(const strip_view& a, value_type product_type);

/// `a` is not empty. Unless `transposed`, the bits are the same on every run. A null `buffer` means scratch from the
/// context's pool.
void add_strips(context& ctx, const strip_view& a, bool transposed, const product& p, void* buffer);

} // namespace sprocket::detail
