#include "benchmarks/checks.hpp"

#include <atomic>
#include <stdexcept>

namespace bench {

fingerprint fingerprint_of(const host_csr& matrix)
{
    return summarise<fingerprint>(matrix, [&](fingerprint& set, std::int64_t index, int row, int column) {
        set.add(matrix.values.hash(index, row, column));
    });
}

void expect(bool condition, const std::string& fault)
{
    if (!condition) {
        throw std::runtime_error("wrong output: " + fault);
    }
}

void expect_indices(const device_buffer& found, const host_array<int>& expected, index_width width,
                    const std::string& name)
{
    if (width == index_width::wide) {
        expect_equal(found, widened(expected), name);
    } else {
        expect_equal(found, expected, name);
    }
}

host_csr download_well_formed(const device_csr& matrix, column_order order)
{
    host_csr host = matrix.download();
    expect(host.offsets[0] == 0 && host.entries() == matrix.entries, "the offsets do not span the entries");

    std::atomic<bool> ascending = true;
    parallel_for(host.rows, [&](std::int64_t row) {
        if (host.offsets[row] > host.offsets[row + 1]) {
            ascending = false;
        }
    });
    expect(ascending, "the offsets descend");

    parallel_entries(host, [&](std::int64_t index, int row, int column) {
        if (index > host.offsets[row] && host.indices[index - 1] >= column) {
            ascending = false;
        }
    });
    expect(ascending || order == column_order::any, "the indices are out of order");
    return host;
}

void expect_entries(const host_csr& found, const fingerprint& expected)
{
    expect(found.entries() == expected.entries,
           std::to_string(found.entries()) + " entries, not " + std::to_string(expected.entries));
    expect(fingerprint_of(found).sum == expected.sum, "the entries differ");
}

void expect_entries(const device_csr& found, const fingerprint& expected)
{
    expect_entries(download_well_formed(found), expected);
}

} // namespace bench
