#include "reference/formats.hpp"

#include "reference/convert.hpp"

#include <algorithm>

namespace clients::reference {
namespace {

using std::int64_t;

/// The pattern of the blocks, with sorted rows.
csr_matrix blocks_of(const coo_matrix& a, int64_t height, int64_t width)
{
    const csr_matrix by_row = to_csr(a);
    csr_matrix blocks{(a.rows + height - 1) / height, (a.columns + width - 1) / width};
    index_list row;
    for (int64_t first = 0; first < a.rows; first += height) {
        row.clear();
        for (int64_t i = by_row.offsets[first]; i < by_row.offsets[std::min(first + height, a.rows)]; ++i) {
            row.push_back(by_row.indices[i] / width);
        }
        std::sort(row.begin(), row.end());
        blocks.indices.insert(blocks.indices.end(), row.begin(), std::unique(row.begin(), row.end()));
        blocks.offsets.push_back(static_cast<int64_t>(blocks.indices.size()));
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
    const int64_t height = form.block_height;
    const int64_t width = form.block_width;
    const csr_matrix blocks = blocks_of(a, height, width);
    stored_matrix stored{
        blocks.entries(), blocks.offsets, {}, blocks.indices, number_list(blocks.entries() * height * width)};
    const auto first = blocks.indices.begin();
    for (int64_t i = 0; i < a.entries(); ++i) {
        const int64_t block_row = a.row_indices[i] / height;
        const auto block = std::lower_bound(first + blocks.offsets[block_row], first + blocks.offsets[block_row + 1],
                                            a.column_indices[i] / width);
        const int64_t row = a.row_indices[i] % height;
        const int64_t column = a.column_indices[i] % width;
        const int64_t inside = form.order == SPROCKET_ROW_MAJOR ? row * width + column : column * height + row;
        stored.values[(block - first) * height * width + inside] = a.values[i];
    }
    return stored;
}

stored_matrix store_blocked_ell(const coo_matrix& a, const sprocket_matrix& form)
{
    const int64_t width = form.block_width;
    const csr_matrix blocks = blocks_of(a, form.block_height, width);
    const index_list lengths = row_lengths(blocks);
    const int64_t slots = lengths.empty() ? 0 : *std::max_element(lengths.begin(), lengths.end());
    stored_matrix stored{blocks.rows * slots};
    for (int64_t row = 0; row < blocks.rows; ++row) {
        for (int64_t slot = 0; slot < slots; ++slot) {
            stored.column_indices.push_back(slot < lengths[row] ? blocks.indices[blocks.offsets[row] + slot] : -1);
        }
    }
    stored.values.resize(stored.entries * form.block_height * width);
    for (int64_t i = 0; i < a.entries(); ++i) {
        const auto first = stored.column_indices.begin() + a.row_indices[i] / form.block_height * slots;
        const int64_t slot = std::find(first, first + slots, a.column_indices[i] / width) - first;
        stored.values[(a.row_indices[i] * slots + slot) * width + a.column_indices[i] % width] = a.values[i];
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
    case SPROCKET_BLOCKED_ELL: return store_blocked_ell(a, form);
    default: return store_slices(to_csr(a), form.slice_height != 0 ? form.slice_height : a.rows);
    }
}

coo_matrix entry_positions(const stored_matrix& a, const sprocket_matrix& form)
{
    coo_matrix listed{form.rows, form.columns};
    const auto add = [&](int64_t row, int64_t column, int64_t position) {
        if (column != padding && column < form.columns) {
            listed.row_indices.push_back(row);
            listed.column_indices.push_back(column);
            listed.values.emplace_back(static_cast<double>(position));
        }
    };
    if (form.format == SPROCKET_COO) {
        for (int64_t i = 0; i < a.entries; ++i) {
            add(a.row_indices[i], a.column_indices[i], i);
        }
    }
    for (int64_t column = 0; form.format == SPROCKET_CSC && column < form.columns; ++column) {
        for (int64_t i = a.offsets[column]; i < a.offsets[column + 1]; ++i) {
            add(a.row_indices[i], column, i);
        }
    }
    for (int64_t row = 0; form.format == SPROCKET_BSR && row < form.rows; ++row) {
        const int64_t height = form.block_height;
        const int64_t width = form.block_width;
        for (int64_t k = a.offsets[row / height] * width; k < a.offsets[row / height + 1] * width; ++k) {
            const int64_t inside =
                form.order == SPROCKET_ROW_MAJOR ? row % height * width + k % width : k % width * height + row % height;
            add(row, a.column_indices[k / width] * width + k % width, k / width * height * width + inside);
        }
    }
    for (int64_t row = 0; (form.format == SPROCKET_CSR || form.format == SPROCKET_SLICED_ELL) && row < form.rows;
         ++row) {
        const int64_t height = form.format == SPROCKET_CSR ? 1 : form.slice_height != 0 ? form.slice_height : form.rows;
        for (int64_t i = a.offsets[row / height] + row % height; i < a.offsets[row / height + 1]; i += height) {
            add(row, a.column_indices[i], i);
        }
    }
    return listed;
}

coo_matrix with_fill_in(const coo_matrix& a, const sprocket_matrix& form)
{
    if (form.format != SPROCKET_BSR) {
        return form.format == SPROCKET_DENSE ? to_coo(all_elements(to_dense(to_csr(a)))) : a;
    }
    const int64_t height = form.block_height;
    const int64_t width = form.block_width;
    sprocket_matrix row_major = form;
    row_major.order = SPROCKET_ROW_MAJOR;
    const stored_matrix blocks = store_blocks(a, row_major);
    coo_matrix filled{a.rows, a.columns};
    filled.row_indices.reserve(blocks.values.size());
    filled.column_indices.reserve(blocks.values.size());
    filled.values.reserve(blocks.values.size());
    for (int64_t row = 0; row < a.rows; ++row) {
        for (int64_t block = blocks.offsets[row / height]; block < blocks.offsets[row / height + 1]; ++block) {
            const int64_t first = blocks.column_indices[block] * width;
            for (int64_t k = 0; k < width && first + k < a.columns; ++k) {
                filled.row_indices.push_back(row);
                filled.column_indices.push_back(first + k);
                filled.values.push_back(blocks.values[(block * height + row % height) * width + k]);
            }
        }
    }
    return filled;
}

} // namespace clients::reference
