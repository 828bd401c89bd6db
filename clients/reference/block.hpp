// Block rows, as plain serial code.
#pragma once

#include "common/number.hpp"

namespace clients::reference {

struct block_shape {
    int rows = 1;
    int columns = 1;
    bool column_major = false;

    std::int64_t cells() const { return std::int64_t{rows} * columns; }
    std::int64_t position(std::int64_t block, std::int64_t row, std::int64_t column) const
    {
        return block * cells() + (column_major ? column * rows + row : row * columns + column);
    }
};

struct block_matrix {
    /// Rows, columns and entries count blocks, and each entry has `shape.cells()` values.
    csr_matrix blocks;
    block_shape shape;
};

/// A block wherever `a` stores an entry, in ascending order, with zeros in the other cells.
block_matrix to_blocks(const csr_matrix& a, block_shape shape);

/// An entry for every cell of every block.
csr_matrix expand(const block_matrix& a);

/// Block columns, with each block's values as they were.
csr_matrix transpose_blocks(const block_matrix& a);

} // namespace clients::reference
