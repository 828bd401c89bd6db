// Matrix files, chosen by extension. A failure is a std::runtime_error that names the file and the cause.
#pragma once

#include "common/files/matrix.hpp"
#include "common/host_matrix.hpp"

#include <functional>
#include <string>
#include <string_view>

namespace clients::files {

class output_file;

/// Ignores letter case.
bool has_extension(const std::string& path, std::string_view extension);

/// Matrix Market (.mtx or .mtx.gz), SciPy's sparse .npz, or NumPy's dense .npy.
enum class file_kind { market, npz, npy };

/// Fails if the extension is none of those.
file_kind kind_of(const std::string& path);

/// Told from time to time what share of a file, from 0 to 1, has been read.
using progress = std::function<void(double)>;

/// The matrix as the file stores it, with symmetry expanded. Indices are in range, but may be unsorted or repeated.
matrix read_matrix(const std::string& path, const progress& report = {});

/// The matrix with sorted rows, duplicates summed and explicit zeros kept; of a dense file, the non-zero elements.
/// T is std::complex<double>, or double, which takes the real parts. A pattern's entries are 1.
template <class T>
host_csr<T> read_csr(const std::string& path);

/// Writes and commits `file`, whose kind must be able to hold the format of `a`. `deflate` applies to .npz.
void write_matrix(output_file& file, const matrix& a, bool deflate = true);

} // namespace clients::files
