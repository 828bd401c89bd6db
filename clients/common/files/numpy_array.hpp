// NumPy's serialised array, which is a whole .npy file or one member of a .npz.
#pragma once

#include "common/files/array.hpp"

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clients::files {

struct numpy_array {
    std::vector<std::int64_t> shape;
    bool fortran_order = false;
    array values; ///< For a string, its bytes.
};

/// Reads up to so many bytes and says how many it read, which is 0 only at the end.
using byte_source = std::function<std::size_t(char*, std::size_t)>;

/// Reads the array at the start of the `bytes` of `source`. Integer types that the library lacks are widened.
numpy_array read_numpy_array(const byte_source& source, std::int64_t bytes);

/// Reads `bytes` of bare little-endian elements of a type such as "uint16", and widens them likewise.
array read_elements(const byte_source& source, std::string_view type_name, std::int64_t bytes);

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

/// Fails unless `shape` is a matrix's.
void require_two_dimensions(const std::vector<std::int64_t>& shape);

} // namespace clients::files
