// NumPy's serialised array, which is a whole .npy file or one member of a .npz.
#pragma once

#include "common/files/array.hpp"

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace clients::files {

struct numpy_array {
    std::vector<std::int64_t> shape;
    bool fortran_order = false;
    array values; ///< For a string, its bytes.
};

/// Reads up to so many bytes and says how many it read, which is 0 only at the end.
using byte_source = std::function<std::size_t(char*, std::size_t)>;

/// Reads the array at the start of the `bytes` of `source`.
numpy_array read_numpy_array(const byte_source& source, std::int64_t bytes);

/// Reads `bytes` of bare little-endian elements.
array read_elements(const byte_source& source, sprocket_value_type type, std::int64_t bytes);

/// Nothing if they are 2^63 or more.
std::optional<std::int64_t> bytes_of(const std::vector<std::int64_t>& shape, int element_bytes);

/// The elements of an array in Fortran's order, put in C's.
array in_c_order(const array& values, const std::vector<std::int64_t>& shape);

/// What precedes the elements of an array.
std::string numpy_header(const std::string& descr, const std::vector<std::int64_t>& shape, bool fortran_order);

/// Such as "<f8".
std::string numpy_descr(sprocket_value_type type);

/// As Python prints it.
std::string tuple_text(const std::vector<std::int64_t>& shape);

/// The rows and columns of a `shape` that is a matrix's or, if the reader `takes_vector`, that of a single row.
std::pair<std::int64_t, std::int64_t> matrix_shape(const std::vector<std::int64_t>& shape, bool takes_vector = false);

} // namespace clients::files
