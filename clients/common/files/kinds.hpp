// The reader and the writer of each kind of file. Their failures leave the file's name to the caller.
#pragma once

#include "common/files/files.hpp"

namespace clients::files {

/// A coordinate file gives COO, and an array file a column-major dense matrix.
matrix read_market(const std::string& path, const progress& report);

/// Dense as an array file and any other format as a coordinate file, with no symmetry. `name` sets the compression.
void write_market(const std::string& path, const matrix& a, const std::string& name, const progress& report);

matrix read_npz(const std::string& path, const progress& report);
void write_npz(const std::string& path, const matrix& a, bool deflate, const progress& report);

matrix read_npy(const std::string& path, const file_options& options, const progress& report);
void write_npy(const std::string& path, const matrix& a, const progress& report);

/// One tensor, which needs no name if it is the only one.
matrix read_safetensors(const std::string& path, const file_options& options, const progress& report);
void write_safetensors(const std::string& path, const matrix& a, const std::string& name, const progress& report);

/// Gives COO, in the order of the file.
matrix read_edges(const std::string& path, const edge_options& options, const progress& report);

} // namespace clients::files
