// Matrices in host memory, as the references, generators and files exchange them. Indices start at 0.
#pragma once

#include <cstdint>
#include <vector>

namespace clients {

/// Also a CSC matrix, as the CSR form of its transpose.
template <class T>
struct host_csr {
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::vector<std::int64_t> offsets = {0};
    std::vector<std::int64_t> indices = {};
    std::vector<T> values = {};

    std::int64_t entries() const { return offsets.back(); }
};

template <class T>
struct host_coo {
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::vector<std::int64_t> row_indices = {};
    std::vector<std::int64_t> column_indices = {};
    std::vector<T> values = {};

    std::int64_t entries() const { return static_cast<std::int64_t>(row_indices.size()); }
};

/// Row by row, without gaps.
template <class T>
struct host_dense {
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::vector<T> values = {};

    T& at(std::int64_t row, std::int64_t column) { return values[row * columns + column]; }
    const T& at(std::int64_t row, std::int64_t column) const { return values[row * columns + column]; }
};

} // namespace clients
