// A rank's share of a benchmark's input and result. Values are small whole numbers, so every order of summing agrees.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace bench::ranks {

struct triples {
    std::int64_t order;    ///< of the whole matrix, which is square
    std::int64_t own_rows; ///< the same on every rank
    std::vector<std::int64_t> rows;
    std::vector<std::int64_t> columns;
    std::vector<double> values;
};

/// 16 entries a row, anywhere in the matrix: nearly all of them belong to other ranks.
triples scattered(std::int64_t entries, int rank, int ranks);
/// The 8 x 8 matrices of a slab of hexahedral elements: only those on its top face belong to another rank.
triples mesh(std::int64_t entries, int rank, int ranks);

/// CSR in memory from malloc.
struct own_rows {
    template <class T>
    using array = std::unique_ptr<T, decltype(&std::free)>;

    std::int64_t rows = 0;
    std::int64_t entries = 0;
    array<std::int32_t> offsets{nullptr, std::free};
    array<std::int32_t> columns{nullptr, std::free};
    array<double> values{nullptr, std::free};
};

struct petsc_seconds {
    double assembly;
    double transposition;
};

/// Throws unless PETSc's results equal these. Only a build with PETSc has it.
petsc_seconds time_petsc(const triples& given, const own_rows& assembled, const own_rows& transposed);

} // namespace bench::ranks
