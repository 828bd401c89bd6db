#include "benchmarks/inputs.hpp"

#include "common/files/files.hpp"

#include <filesystem>
#include <limits>
#include <stdexcept>

namespace bench {

input_recipe file_input(const std::string& path)
{
    constexpr std::int64_t most_dense_elements = std::int64_t{16384} * 16384;
    // Leaves room to round the shape up to whole blocks.
    constexpr std::int64_t largest_size = std::numeric_limits<int>::max() - 3;

    const auto csr = std::make_shared<clients::host_csr<double>>(clients::files::read_csr<double>(path));
    csr->values = std::vector<double>();
    if (csr->entries() == 0) {
        throw std::runtime_error(path + " has no entries, so there is nothing to time");
    }
    if (std::max({csr->rows, csr->columns, csr->entries()}) > largest_size) {
        throw std::runtime_error(path + " does not fit 32-bit indices");
    }

    const auto make_pattern = [csr] {
        return pattern_from_rows(
            static_cast<int>(csr->rows), static_cast<int>(csr->columns),
            [&](int row) { return static_cast<int>(csr->offsets[row + 1] - csr->offsets[row]); },
            [&](int row, int* out, int count) { std::copy_n(csr->indices.data() + csr->offsets[row], count, out); });
    };
    const unsigned if_it_fits = csr->rows * csr->columns <= most_dense_elements ? unsigned{dense_input} : 0;
    return {std::filesystem::path(path).filename(), "file", sparse_input | blocked_input | if_it_fits, make_pattern};
}

} // namespace bench
