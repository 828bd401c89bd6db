// Matrix files, chosen by extension. A failure is a std::runtime_error that names the file and the cause.
#pragma once

#include "common/files/matrix.hpp"
#include "common/files/progress.hpp"
#include "common/host_matrix.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clients::files {

class output_file;

/// Ignores letter case.
bool has_extension(const std::string& path, std::string_view extension);

/// Matrix Market and edge lists are text, and may be compressed. Edge lists are only read.
enum class file_kind { market, npz, npy, safetensors, edges };

/// Fails if the extension is of no kind.
file_kind kind_of(const std::string& path);

/// What an edge list does not say about itself.
struct edge_options {
    std::int64_t base = 0; ///< The number of the first node.
    /// Rows and columns. Without it, the smallest square that holds every node.
    std::optional<std::pair<std::int64_t, std::int64_t>> shape;
    std::vector<std::string> columns; ///< Source, target and perhaps weight, by name or by number from 1.
    bool symmetric = false;           ///< Needs a square shape.
    bool drop_diagonal = false;
};

/// Each kind of file heeds those that concern it.
struct file_options {
    edge_options edges;
    std::optional<std::string> tensor; ///< The one to read from a .safetensors file, or the name to write.
    bool uncompressed = false;         ///< For the members of a .npz.
    bool takes_vector = false;         ///< Whether an array of one dimension is read, as a single row.
};

/// The matrix as the file stores it, with symmetry expanded. Indices are in range, but may be unsorted or repeated.
matrix read_matrix(const std::string& path, const file_options& options = {}, const progress& report = ignore_progress);

/// The matrix with sorted rows, duplicates summed and explicit zeros kept; of a dense file, the non-zero elements.
/// T is std::complex<double>, or double, which takes the real parts. A pattern's entries are 1.
template <class T>
host_csr<T> read_csr(const std::string& path);

/// Writes and commits `file`, whose kind must be able to hold the format of `a`.
void write_matrix(output_file& file, const matrix& a, const file_options& options, const progress& report);

} // namespace clients::files
