#include "reference/formats.hpp"

#include "reference/convert.hpp"

#include <algorithm>
#include <map>

namespace clients::reference {
namespace {

using std::int64_t;

/// For each row of blocks, its blocks by their column.
std::vector<std::map<int64_t, dense_matrix>> blocks_of(const coo_matrix& a, int64_t height, int64_t width)
{
    std::vector<std::map<int64_t, dense_matrix>> blocks((a.rows + height - 1) / height);
    for (int64_t i = 0; i < a.entries(); ++i) {
        dense_matrix& block = blocks[a.row_indices[i] / height][a.column_indices[i] / width];
        block.rows = height;
        block.columns = width;
        block.values.resize(height * width);
        block.at(a.row_indices[i] % height, a.column_indices[i] % width) = a.values[i];
    }
    return blocks;
}

void append_elements(const dense_matrix& a, sprocket_order order, number_list& to)
{
    for (int64_t i = 0; i < a.rows * a.columns; ++i) {
        to.push_back(order == SPROCKET_ROW_MAJOR ? a.values[i] : a.at(i % a.rows, i / a.rows));
    }
}

stored_matrix store_blocks(const coo_matrix& a, const sprocket_matrix& form)
{
    stored_matrix stored{0, {0}};
    for (const auto& block_row : blocks_of(a, form.block_height, form.block_width)) {
        for (const auto& [column, block] : block_row) {
            stored.column_indices.push_back(column);
            append_elements(block, form.order, stored.values);
            ++stored.entries;
        }
        stored.offsets.push_back(stored.entries);
    }
    return stored;
}

stored_matrix store_slices(const csr_matrix& a, int64_t height)
{
    index_list lengths = row_lengths(a);
    lengths.resize(a.rows + height);
    stored_matrix stored{0, {0}};
    for (int64_t first = 0; first < a.rows; first += height) {
        const int64_t width = *std::max_element(lengths.begin() + first, lengths.begin() + first + height);
        for (int64_t k = 0; k < width; ++k) {
            for (int64_t row = first; row < first + height; ++row) {
                stored.column_indices.push_back(k < lengths[row] ? a.indices[a.offsets[row] + k] : padding);
                stored.values.push_back(k < lengths[row] ? a.values[a.offsets[row] + k] : 0);
            }
        }
        stored.entries += width * height;
        stored.offsets.push_back(stored.entries);
    }
    return stored;
}

} // namespace

stored_matrix store(const coo_matrix& a, const sprocket_matrix& form)
{
    switch (form.format) {
    case SPROCKET_DENSE: {
        stored_matrix stored{a.rows * a.columns};
        append_elements(to_dense(to_csr(a)), form.order, stored.values);
        return stored;
    }
    case SPROCKET_CSR: {
        const csr_matrix by_row = to_csr(a);
        return {a.entries(), by_row.offsets, {}, by_row.indices, by_row.values};
    }
    case SPROCKET_CSC: {
        const csr_matrix by_column = to_csr(transpose(a));
        return {a.entries(), by_column.offsets, by_column.indices, {}, by_column.values};
    }
    case SPROCKET_COO: return {a.entries(), {}, a.row_indices, a.column_indices, a.values};
    case SPROCKET_BSR: return store_blocks(a, form);
    default: return store_slices(to_csr(a), form.slice_height != 0 ? form.slice_height : a.rows);
    }
}

coo_matrix with_fill_in(const coo_matrix& a, const sprocket_matrix& form)
{
    if (form.format != SPROCKET_BSR) {
        return form.format == SPROCKET_DENSE ? to_coo(all_elements(to_dense(to_csr(a)))) : a;
    }
    const auto blocks = blocks_of(a, form.block_height, form.block_width);
    coo_matrix filled{a.rows, a.columns};
    for (int64_t row = 0; row < a.rows; ++row) {
        for (const auto& [column, block] : blocks[row / form.block_height]) {
            for (int64_t k = 0; k < block.columns && column * block.columns + k < a.columns; ++k) {
                filled.row_indices.push_back(row);
                filled.column_indices.push_back(column * block.columns + k);
                filled.values.push_back(block.at(row % block.rows, k));
            }
        }
    }
    return filled;
}

} // namespace clients::reference
