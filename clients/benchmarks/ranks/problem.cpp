#include "benchmarks/ranks/problem.hpp"

#include <cmath>
#include <random>

namespace bench::ranks {

namespace {

void add(triples& a, std::int64_t row, std::int64_t column)
{
    a.values.push_back(static_cast<double>(a.rows.size() % 7 + 1));
    a.rows.push_back(row);
    a.columns.push_back(column);
}

} // namespace

triples scattered(std::int64_t entries, int rank, int ranks)
{
    const std::int64_t own_rows = entries / 16 + 1;
    triples a{own_rows * ranks, own_rows, {}, {}, {}};
    std::mt19937_64 random(rank);
    for (std::int64_t i = 0; i < entries; ++i) {
        const auto row = static_cast<std::int64_t>(random() % a.order);
        add(a, row, static_cast<std::int64_t>(random() % a.order));
    }
    return a;
}

triples mesh(std::int64_t entries, int rank, int ranks)
{
    const std::int64_t side = std::lround(std::cbrt(static_cast<double>(entries) / 64)) + 1;
    const std::int64_t own_rows = side * side * side;
    triples a{own_rows * ranks, own_rows, {}, {}, {}};
    const auto corner = [&](std::int64_t node, int k) { return node + k / 4 * side * side + k / 2 % 2 * side + k % 2; };
    for (std::int64_t node = rank * own_rows; node < (rank + 1) * own_rows; ++node) {
        if (node % side + 1 < side && node / side % side + 1 < side && corner(node, 7) < a.order) {
            for (int pair = 0; pair < 64; ++pair) {
                add(a, corner(node, pair / 8), corner(node, pair % 8));
            }
        }
    }
    return a;
}

} // namespace bench::ranks
