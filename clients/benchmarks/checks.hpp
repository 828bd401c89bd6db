// Checks of a library's output, in linear time on all cores. Each throws if the output is wrong.
//
// A sparse result is right if it is well formed, strictly ascending, and holds the right set of entries. Sets are
// compared by a sum of 64-bit hashes, which needs no reference conversion.
#pragma once

#include "benchmarks/matrix.hpp"

#include <mutex>
#include <string>

namespace bench {

enum class column_order { ascending, any };

/// Stands for a set of (row, column, value).
struct fingerprint {
    std::int64_t entries = 0;
    std::uint64_t sum = 0;

    void add(std::uint64_t hash)
    {
        ++entries;
        sum += hash;
    }

    void merge(const fingerprint& other)
    {
        entries += other.entries;
        sum += other.sum;
    }
};

/// Calls `visit(summary, index, row, column)` on all that `matrix` stores, and merges the summaries of all cores.
template <class Summary, class Matrix, class Visit>
Summary summarise(const Matrix& matrix, const Visit& visit)
{
    Summary total;
    std::mutex total_mutex;
    parallel_ranges(matrix.size(), light_grain, [&](std::int64_t first, std::int64_t last) {
        Summary part;
        matrix.visit_range(first, last,
                           [&](std::int64_t index, int row, int column) { visit(part, index, row, column); });
        const std::lock_guard lock(total_mutex);
        total.merge(part);
    });
    return total;
}

fingerprint fingerprint_of(const host_csr& matrix);

void expect(bool condition, const std::string& fault);

template <class T>
void expect_equal(const device_buffer& found, const host_array<T>& expected, const std::string& name)
{
    expect(found.bytes() == expected.bytes() && found.equals(expected.data()), "the " + name + " differ");
}

void expect_indices(const device_buffer& found, const host_array<int>& expected, index_width width,
                    const std::string& name);

/// Downloads a matrix whose offsets span its entries and whose rows are strictly ascending.
host_csr download_well_formed(const device_csr& matrix, column_order order = column_order::ascending);

void expect_entries(const host_csr& found, const fingerprint& expected);
void expect_entries(const device_csr& found, const fingerprint& expected);

} // namespace bench
