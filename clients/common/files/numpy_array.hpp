// NumPy's serialised array, which is a whole .npy file or one member of a .npz.
#pragma once

#include "common/files/array.hpp"

#include <functional>
#include <string>
#include <vector>

namespace clients::files {

struct numpy_array {
    std::vector<std::int64_t> shape;
    bool fortran_order = false;
    array values; ///< For a string, its bytes.
};

/// Reads up to so many bytes and says how many it read, which is 0 only at the end.
using byte_source = std::function<std::size_t(char*, std::size_t)>;

/// Reads the array that fills the `bytes` of `source`. Integer types that the library lacks are widened.
numpy_array read_numpy_array(const byte_source& source, std::int64_t bytes);

/// What precedes the elements of an array.
std::string numpy_header(const std::string& descr, const std::vector<std::int64_t>& shape, bool fortran_order);

/// Such as "<f8".
std::string numpy_descr(sprocket_value_type type);

/// As Python prints it.
std::string tuple_text(const std::vector<std::int64_t>& shape);

/// Fails unless `shape` is a matrix's.
void require_two_dimensions(const std::vector<std::int64_t>& shape);

} // namespace clients::files
