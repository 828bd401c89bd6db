#include "benchmarks/matrix.hpp"

#include <limits>
#include <stdexcept>
#include <utility>

namespace bench {
namespace {

int as_entry_count(std::int64_t count)
{
    if (count < 0 || count > std::numeric_limits<int>::max()) {
        throw std::runtime_error(std::to_string(count) + " entries do not fit 32-bit indices");
    }
    return static_cast<int>(count);
}

/// Returns the offsets of rows with these lengths.
template <class Length>
host_array<int> offsets_of(int rows, const Length& length)
{
    host_array<int> offsets(std::int64_t{rows} + 1);
    parallel_rows(rows, [&](std::int64_t row) { offsets[row] = length(static_cast<int>(row)); });
    std::int64_t total = 0;
    for (int row = 0; row < rows; ++row) {
        total += std::exchange(offsets[row], static_cast<int>(total));
    }
    offsets[rows] = as_entry_count(total);
    return offsets;
}

host_array<int> download_indices(const device_buffer& indices, index_width width)
{
    if (width == index_width::narrow) {
        return indices.download<int>();
    }
    const auto wide = indices.download<std::int64_t>();
    host_array<int> narrow(wide.size());
    parallel_for(wide.size(), [&](std::int64_t i) { narrow[i] = wide[i] >> 31 == 0 ? static_cast<int>(wide[i]) : -1; });
    return narrow;
}

} // namespace

host_pattern pattern_from_rows(int rows, int columns, const std::function<int(int)>& length,
                               const std::function<void(int, int*, int)>& write)
{
    host_array<int> drawn_offsets = offsets_of(rows, length);
    host_array<int> drawn(drawn_offsets[rows]);
    host_array<int> offsets = offsets_of(rows, [&](int row) {
        int* const first = drawn.data() + drawn_offsets[row];
        int* const last = drawn.data() + drawn_offsets[row + 1];
        write(row, first, static_cast<int>(last - first));
        if (!std::is_sorted(first, last)) {
            std::sort(first, last);
        }
        return static_cast<int>(std::unique(first, last) - first);
    });
    if (offsets[rows] == drawn_offsets[rows]) {
        return {rows, columns, std::move(offsets), std::move(drawn)};
    }

    host_array<int> indices(offsets[rows]);
    parallel_rows(rows, [&](std::int64_t row) {
        std::copy_n(drawn.data() + drawn_offsets[row], offsets[row + 1] - offsets[row], indices.data() + offsets[row]);
    });
    return {rows, columns, std::move(offsets), std::move(indices)};
}

host_array<int> row_indices(const host_pattern& pattern)
{
    host_array<int> rows(pattern.entries());
    parallel_entries(pattern, [&](std::int64_t index, int row, int) { rows[index] = row; });
    return rows;
}

host_csr with_drawn_values(host_pattern pattern, value_type type)
{
    host_values values = host_values::uninitialised(type, pattern.entries());
    parallel_entries(pattern, [&](std::int64_t index, int row, int column) { values.draw(index, row, column); });
    return {std::move(pattern), std::move(values)};
}

host_dense with_zeros(const host_csr& sparse, dense_order order)
{
    host_dense dense{sparse.rows, sparse.columns, order, {}};
    dense.values = host_values::zeros(sparse.values.type, dense.size());
    parallel_entries(sparse, [&](std::int64_t, int row, int column) {
        dense.values.draw(dense.index_of(row, column), row, column);
    });
    return dense;
}

host_array<std::int64_t> widened(const host_array<int>& indices)
{
    host_array<std::int64_t> wide(indices.size());
    parallel_for(indices.size(), [&](std::int64_t i) { wide[i] = indices[i]; });
    return wide;
}

device_buffer upload_indices(const host_array<int>& indices, index_width width)
{
    return width == index_width::wide ? device_buffer(widened(indices)) : device_buffer(indices);
}

device_csr::device_csr(const host_csr& host, index_width width)
    : rows(host.rows), columns(host.columns), entries(host.entries()), type(host.values.type), width(width),
      offsets(upload_indices(host.offsets, width)), indices(upload_indices(host.indices, width)),
      values(host.values.words)
{
}

device_csr::device_csr(int rows, int columns, value_type type, index_width width)
    : rows(rows), columns(columns), type(type), width(width), offsets(index_bytes(std::int64_t{rows} + 1, width))
{
}

void device_csr::allocate(std::int64_t count, int values_per_entry)
{
    entries = as_entry_count(count);
    indices = device_buffer(index_bytes(count, width));
    values = device_buffer(count * values_per_entry * type.bytes());
}

void device_csr::poison() const
{
    offsets.poison();
    indices.poison();
    values.poison();
}

host_csr device_csr::download() const
{
    return {{rows, columns, download_indices(offsets, width), download_indices(indices, width)},
            {type, values.download<std::uint32_t>()}};
}

} // namespace bench
