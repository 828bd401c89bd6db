#include "common/files/files.hpp"

#include "common/files/failure.hpp"
#include "common/files/market.hpp"

#include <algorithm>
#include <numeric>
#include <type_traits>
#include <utility>

namespace clients::files {

matrix read_matrix(const std::string& path, const progress& report)
{
    return naming(path, [&] { return read_market(path, report ? report : [](double) {}); });
}

template <class T>
host_csr<T> read_csr(const std::string& path)
{
    const matrix source = read_matrix(path);
    naming(path, [&] { require_memory(16 * static_cast<double>(source.rows), text(source.rows, " rows")); });

    std::vector<std::int64_t> next(source.rows + 1);
    for_each_entry(source, [&](std::int64_t row, std::int64_t, std::int64_t) { ++next[row + 1]; });
    std::partial_sum(next.begin(), next.end(), next.begin());

    // Pairs of a column and a position in the file, so that sorting leaves duplicates in the file's order.
    std::vector<std::pair<std::int64_t, std::int64_t>> by_row(next.back());
    for_each_entry(source, [&](std::int64_t row, std::int64_t column, std::int64_t position) {
        by_row[next[row]++] = {column, position};
    });

    const auto value_at = [&](std::int64_t position) {
        if constexpr (std::is_same_v<T, double>) {
            return source.values.number(position).real();
        } else {
            return source.values.number(position);
        }
    };
    host_csr<T> result = {source.rows, source.columns};
    for (std::int64_t row = 0, first = 0; row < source.rows; first = next[row++]) {
        std::sort(by_row.begin() + first, by_row.begin() + next[row]);
        for (std::int64_t i = first; i < next[row]; ++i) {
            const auto [column, position] = by_row[i];
            if (i > first && column == result.indices.back()) {
                result.values.back() += value_at(position);
            } else {
                result.indices.push_back(column);
                result.values.push_back(value_at(position));
            }
        }
        result.offsets.push_back(static_cast<std::int64_t>(result.indices.size()));
    }
    return result;
}

template host_csr<double> read_csr(const std::string& path);
template host_csr<std::complex<double>> read_csr(const std::string& path);

} // namespace clients::files
