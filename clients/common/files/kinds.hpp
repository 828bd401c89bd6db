// The reader and the writer of each kind of file. Their failures leave the file's name to the caller.
#pragma once

#include "common/files/files.hpp"

namespace clients::files {

/// A coordinate file gives COO, and an array file a column-major dense matrix.
matrix read_market(const std::string& path, const progress& report);

/// Dense as an array file and any other format as a coordinate file, with no symmetry.
void write_market(const std::string& path, const matrix& a, bool gzip);

matrix read_npz(const std::string& path, const progress& report);
void write_npz(const std::string& path, const matrix& a, bool deflate);

matrix read_npy(const std::string& path, const progress& report);
void write_npy(const std::string& path, const matrix& a);

} // namespace clients::files
