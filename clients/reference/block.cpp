#include "reference/block.hpp"

#include "reference/convert.hpp"

#include <algorithm>

namespace clients::reference {

using std::int64_t;

block_matrix to_blocks(const csr_matrix& a, block_shape shape)
{
    csr_matrix b{(a.rows + shape.rows - 1) / shape.rows, (a.columns + shape.columns - 1) / shape.columns};
    for (int64_t top = 0; top < a.rows; top += shape.rows) {
        const int64_t bottom = std::min(top + shape.rows, a.rows);
        index_list found;
        for (int64_t entry = a.offsets[top]; entry < a.offsets[bottom]; ++entry) {
            found.push_back(a.indices[entry] / shape.columns);
        }
        std::sort(found.begin(), found.end());
        found.erase(std::unique(found.begin(), found.end()), found.end());

        const int64_t first = b.entries();
        b.indices.insert(b.indices.end(), found.begin(), found.end());
        b.offsets.push_back(static_cast<int64_t>(b.indices.size()));
        b.values.resize(b.entries() * shape.cells());
        for (int64_t row = top; row < bottom; ++row) {
            for (int64_t entry = a.offsets[row]; entry < a.offsets[row + 1]; ++entry) {
                const int64_t column = a.indices[entry];
                const auto place = std::lower_bound(found.begin(), found.end(), column / shape.columns);
                b.values[shape.position(first + (place - found.begin()), row - top, column % shape.columns)] =
                    a.values[entry];
            }
        }
    }
    return {std::move(b), shape};
}

csr_matrix expand(const block_matrix& a)
{
    const auto& [blocks, shape] = a;
    csr_matrix c{blocks.rows * shape.rows, blocks.columns * shape.columns};
    for (int64_t row = 0; row < c.rows; ++row) {
        const int64_t block_row = row / shape.rows;
        for (int64_t block = blocks.offsets[block_row]; block < blocks.offsets[block_row + 1]; ++block) {
            for (int column = 0; column < shape.columns; ++column) {
                c.indices.push_back(blocks.indices[block] * shape.columns + column);
                c.values.push_back(blocks.values[shape.position(block, row % shape.rows, column)]);
            }
        }
        c.offsets.push_back(static_cast<int64_t>(c.indices.size()));
    }
    return c;
}

csr_matrix transpose_blocks(const block_matrix& a)
{
    const index_list numbers = identity(a.blocks.entries());
    csr_matrix t = transpose(csr_matrix{
        a.blocks.rows, a.blocks.columns, a.blocks.offsets, a.blocks.indices, {numbers.begin(), numbers.end()}});
    number_list values;
    for (const number origin : t.values) {
        const auto first = a.blocks.values.begin() + static_cast<int64_t>(origin.real()) * a.shape.cells();
        values.insert(values.end(), first, first + a.shape.cells());
    }
    t.values = std::move(values);
    return t;
}

} // namespace clients::reference
