// Matrices for the tests of the sorts: drawn and sorted on the host, and stored on the device in any form.
#pragma once

#include "common/device.hpp"
#include "model/views.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>

namespace sprocket::detail::tests {

using clients::device_array;
using numbers = std::vector<int64_t>;
using bytes = std::vector<uint8_t>;

constexpr uint8_t unwritten = 0xEE;

struct entry {
    int64_t row;
    int64_t column;
    uint32_t number; ///< decides its value
};

struct matrix {
    int64_t rows;
    int64_t columns;
    std::vector<entry> entries;

    /// In no order, and with duplicates. `heavy_percent` of the entries lie in the last column but one.
    static matrix drawn(int64_t rows, int64_t columns, int64_t count, unsigned heavy_percent = 0)
    {
        std::mt19937_64 random(count);
        matrix a{rows, columns, {}};
        for (uint32_t number = 0; number < count; ++number) {
            const auto column = static_cast<int64_t>(random() % 100 < heavy_percent ? columns - 2 : random() % columns);
            a.entries.push_back({static_cast<int64_t>(random() % rows), column, number});
        }
        return a;
    }

    matrix transposed() const
    {
        matrix t{columns, rows, entries};
        std::for_each(t.entries.begin(), t.entries.end(), [](entry& each) { std::swap(each.row, each.column); });
        return t;
    }

    matrix grouped_by_row() const
    {
        std::vector<std::pair<int64_t, std::size_t>> order;
        order.reserve(entries.size());
        for (const entry& each : entries) {
            order.emplace_back(each.row, order.size());
        }
        std::sort(order.begin(), order.end());
        matrix a{rows, columns, {}};
        for (const auto& [row, position] : order) {
            a.entries.push_back(entries[position]);
        }
        return a;
    }

    matrix sorted() const { return transposed().grouped_by_row().transposed().grouped_by_row(); }
};

struct form {
    value_type type = SPROCKET_FLOAT32;
    bool wide = false;
    int base = 0;
    /// If not 0, the arrays have room for so many more entries, and only the device knows the count.
    int64_t slack = 0;
};

/// A matrix in device memory, as CSR or as COO.
class stored {
public:
    stored(const matrix& a, form how, bool as_csr)
        : how_(how), rows_(a.rows), columns_(a.columns), count_(static_cast<int64_t>(a.entries.size())),
          count_on_device_(numbers{count_})
    {
        numbers rows(as_csr ? a.rows + 1 : 0);
        numbers columns;
        for (const entry& each : a.entries) {
            as_csr ? void(++rows[each.row + 1]) : rows.push_back(each.row);
            columns.push_back(each.column);
            for (int byte = 0; byte < bytes_of(how.type); ++byte) {
                images_[2].push_back(static_cast<uint8_t>((each.number + byte / 4) * 2654435761U >> byte % 4 * 8));
            }
        }
        if (as_csr) {
            std::partial_sum(rows.begin(), rows.end(), rows.begin());
        }
        images_[0] = image_of(rows, as_csr ? 0 : how.slack);
        images_[1] = image_of(columns, how.slack);
        images_[2].resize((count_ + how.slack) * bytes_of(how.type), unwritten);
        for (int i = 0; i < 3; ++i) {
            arrays_[i] = device_array<uint8_t>(images_[i]);
        }
    }

    csr_view csr() const
    {
        return {rows_, columns_, entries(), indices(0), indices(1), {arrays_[2].data(), how_.type}};
    }
    coo_view coo() const
    {
        return {rows_, columns_, entries(), indices(0), indices(1), {arrays_[2].data(), how_.type}};
    }

    void erase() const
    {
        for (const auto& array : arrays_) {
            array.upload(bytes(array.size(), unwritten));
        }
    }

    void expect_in(const stored& found) const
    {
        EXPECT_TRUE(found.arrays_[0].download() == images_[0]) << "rows";
        EXPECT_TRUE(found.arrays_[1].download() == images_[1]) << "columns";
        EXPECT_TRUE(found.arrays_[2].download() == images_[2]) << "values";
    }

private:
    bytes image_of(const numbers& indices, int64_t slack) const
    {
        const std::size_t width = how_.wide ? 8 : 4;
        bytes image((indices.size() + slack) * width, unwritten);
        for (std::size_t i = 0; i < indices.size(); ++i) {
            const int64_t index = indices[i] + how_.base;
            std::memcpy(&image[i * width], &index, width);
        }
        return image;
    }

    extent entries() const
    {
        return {count_ + how_.slack, how_.slack != 0 ? index_array(count_on_device_.data()) : index_array()};
    }
    index_array indices(int i) const { return {arrays_[i].data(), how_.wide, how_.base}; }

    form how_;
    int64_t rows_;
    int64_t columns_;
    int64_t count_;
    device_array<int64_t> count_on_device_;
    bytes images_[3];
    device_array<uint8_t> arrays_[3];
};

} // namespace sprocket::detail::tests
