#include "common/files/files.hpp"

#include "common/files/failure.hpp"
#include "common/files/fields.hpp"
#include "common/files/kinds.hpp"
#include "common/files/output_file.hpp"

#include <algorithm>
#include <numeric>
#include <type_traits>
#include <utility>

namespace clients::files {

bool has_extension(const std::string& path, std::string_view extension)
{
    return path.size() >= extension.size() &&
           same_word(std::string_view(path).substr(path.size() - extension.size()), extension);
}

file_kind kind_of(const std::string& path)
{
    if (has_extension(path, ".mtx") || has_extension(path, ".mtx.gz")) {
        return file_kind::market;
    }
    if (has_extension(path, ".npz")) {
        return file_kind::npz;
    }
    if (has_extension(path, ".npy")) {
        return file_kind::npy;
    }
    fail(path, ": the name must end in .mtx, .mtx.gz, .npz or .npy");
}

matrix read_matrix(const std::string& path, const progress& report)
{
    const file_kind kind = kind_of(path);
    const auto read = kind == file_kind::market ? read_market : kind == file_kind::npz ? read_npz : read_npy;
    return naming(path, [&] { return read(path, report ? report : [](double) {}); });
}

void write_matrix(output_file& file, const matrix& a, bool deflate)
{
    const file_kind kind = kind_of(file.name());
    naming(file.name(), [&] {
        switch (kind) {
        case file_kind::market: write_market(file.draft(), a, has_extension(file.name(), ".gz")); break;
        case file_kind::npz: write_npz(file.draft(), a, deflate); break;
        case file_kind::npy: write_npy(file.draft(), a); break;
        }
    });
    file.commit();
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
