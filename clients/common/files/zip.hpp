// Zip archives of NumPy arrays.
#pragma once

#include "common/files/files.hpp"
#include "common/files/numpy_array.hpp"

#include <map>
#include <set>
#include <string_view>

namespace clients::files {

/// Those of the `wanted` arrays that the archive has, by name without ".npy".
std::map<std::string, numpy_array> unzip_arrays(const std::string& path, const std::set<std::string>& wanted,
                                                const progress& report);

struct zip_member {
    std::string name; ///< Without ".npy".
    std::string header;
    std::string_view elements;
};

void zip_arrays(const std::string& path, const std::vector<zip_member>& members, bool deflate, const progress& report);

} // namespace clients::files
