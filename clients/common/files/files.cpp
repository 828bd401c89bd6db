#include "common/files/files.hpp"

#include "common/files/failure.hpp"
#include "common/files/fields.hpp"
#include "common/files/kinds.hpp"
#include "common/files/output_file.hpp"
#include "common/files/text_file.hpp"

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
    const std::string text_name = path.substr(0, path.size() - compression_extension(path).size());
    if (has_extension(text_name, ".mtx")) {
        return file_kind::market;
    }
    if (has_extension(text_name, ".txt") || has_extension(text_name, ".csv") || has_extension(text_name, ".tsv")) {
        return file_kind::edges;
    }
    if (has_extension(path, ".npz")) {
        return file_kind::npz;
    }
    if (has_extension(path, ".npy")) {
        return file_kind::npy;
    }
    if (has_extension(path, ".safetensors")) {
        return file_kind::safetensors;
    }
    if (has_extension(text_name, ".tar") || has_extension(path, ".tgz") || has_extension(path, ".zip")) {
        fail(path, ": the name is an archive's; unpack it, and give the file inside");
    }
    fail(path, ": the name must end in .mtx, .txt, .csv or .tsv (and then perhaps .gz, .bz2, .xz or .zst), ",
         "or in .npz, .npy or .safetensors");
}

matrix read_matrix(const std::string& path, const file_options& options, const progress& report)
{
    const file_kind kind = kind_of(path);
    matrix a;
    naming(path, [&] {
        switch (kind) {
        case file_kind::market: a = read_market(path, report); break;
        case file_kind::npz: a = read_npz(path, report); break;
        case file_kind::npy: a = read_npy(path, options, report); break;
        case file_kind::safetensors: a = read_safetensors(path, options, report); break;
        case file_kind::edges: a = read_edges(path, options.edges, report); break;
        }
    });
    return a;
}

void write_matrix(output_file& file, const matrix& a, const file_options& options, const progress& report)
{
    const file_kind kind = kind_of(file.name());
    const std::string& path = file.draft();
    naming(file.name(), [&] {
        switch (kind) {
        case file_kind::market: write_market(path, a, file.name(), report); break;
        case file_kind::npz: write_npz(path, a, !options.uncompressed, report); break;
        case file_kind::npy: write_npy(path, a, report); break;
        case file_kind::safetensors: write_safetensors(path, a, options.tensor.value_or("matrix"), report); break;
        case file_kind::edges: fail("edge lists are only read");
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
