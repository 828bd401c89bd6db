// The benchmark's matrices: base 0, ascending columns and no duplicates. On the host, indices have 32 bits.
#pragma once

#include "benchmarks/values.hpp"

#include <functional>

namespace bench {

/// CSR without values.
struct host_pattern {
    int rows = 0;
    int columns = 0;
    host_array<int> offsets;
    host_array<int> indices;

    int entries() const { return offsets[rows]; }
    std::int64_t size() const { return entries(); }

    /// Calls `visit(index, row, column)` on the entries in [first, last).
    template <class Visit>
    void visit_range(std::int64_t first, std::int64_t last, const Visit& visit) const
    {
        auto row = static_cast<int>(std::upper_bound(&offsets[0], &offsets[rows], first) - &offsets[1]);
        for (std::int64_t index = first; index < last; ++index) {
            while (offsets[row + 1] <= index) {
                ++row;
            }
            visit(index, row, indices[index]);
        }
    }
};

struct host_csr : host_pattern {
    host_values values;
};

enum class dense_order { row_major, column_major };

struct host_dense {
    int rows = 0;
    int columns = 0;
    dense_order order = dense_order::row_major;
    host_values values;

    std::int64_t size() const { return std::int64_t{rows} * columns; }
    int leading_dimension() const { return order == dense_order::row_major ? columns : rows; }

    std::int64_t index_of(std::int64_t row, std::int64_t column) const
    {
        return order == dense_order::row_major ? row * columns + column : column * rows + row;
    }

    /// Calls `visit(index, row, column)` on the elements in [first, last).
    template <class Visit>
    void visit_range(std::int64_t first, std::int64_t last, const Visit& visit) const
    {
        const bool by_rows = order == dense_order::row_major;
        const int length = leading_dimension();
        auto line = static_cast<int>(first / length);
        auto place = static_cast<int>(first % length);
        for (std::int64_t index = first; index < last; ++index) {
            visit(index, by_rows ? line : place, by_rows ? place : line);
            if (++place == length) {
                place = 0;
                ++line;
            }
        }
    }
};

/// Calls `visit(index, row, column)` on all cores, for all that a sparse or dense matrix stores.
template <class Matrix, class Visit>
void parallel_entries(const Matrix& matrix, const Visit& visit)
{
    parallel_ranges(matrix.size(), light_grain,
                    [&](std::int64_t first, std::int64_t last) { matrix.visit_range(first, last, visit); });
}

/// Row r has `length(r)` columns, which `write(r, columns, length)` gives in any order. Duplicates are removed.
host_pattern pattern_from_rows(int rows, int columns, const std::function<int(int)>& length,
                               const std::function<void(int, int*, int)>& write);

/// The row of each entry.
host_array<int> row_indices(const host_pattern& pattern);

host_csr with_drawn_values(host_pattern pattern, value_type type);

host_dense with_zeros(const host_csr& sparse, dense_order order);

enum class index_width { narrow = sizeof(std::int32_t), wide = sizeof(std::int64_t) };

inline std::size_t index_bytes(std::int64_t count, index_width width)
{
    return count * static_cast<std::size_t>(width);
}

host_array<std::int64_t> widened(const host_array<int>& indices);

device_buffer upload_indices(const host_array<int>& indices, index_width width);

/// Also CSC and BSR: `rows`, `columns` and `entries` count what the offsets and indices do.
struct device_csr {
    int rows = 0;
    int columns = 0;
    int entries = 0;
    value_type type;
    index_width width;
    device_buffer offsets;
    device_buffer indices;
    device_buffer values;

    explicit device_csr(const host_csr& host, index_width width = index_width::narrow);

    /// Has only its offsets, until `allocate`.
    device_csr(int rows, int columns, value_type type, index_width width = index_width::narrow);

    void allocate(std::int64_t count, int values_per_entry = 1);
    void poison() const;
    /// An index that does not fit 32 bits becomes -1, which no check accepts.
    host_csr download() const;
    std::size_t bytes() const { return offsets.bytes() + indices.bytes() + values.bytes(); }

    /// The bytes of what pruning leaves of this matrix.
    std::size_t bytes_with(std::int64_t kept) const
    {
        return offsets.bytes() + index_bytes(kept, width) + kept * type.bytes();
    }
};

} // namespace bench
