#include "common/files/signature.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace clients::files {

std::string_view describe_contents(std::string_view start)
{
    constexpr std::array<std::pair<std::string_view, std::string_view>, 15> signatures = {
        {{"\x93NUMPY", "a NumPy .npy array"},
         {"PK\3\4", "a zip archive"},
         {"7z\xbc\xaf", "a 7-Zip archive"},
         {"Rar!\x1a", "a RAR archive"},
         {"\x1f\x8b", "gzip data"},
         {"BZh", "bzip2 data"},
         {"\3757zXZ", "xz data"},
         {"\x28\xb5\x2f\xfd", "zstd data"},
         {"\x89HDF", "HDF5 data"},
         {"MATLAB 5.0 MAT", "a MATLAB workspace"},
         {"\xff\xfe", "UTF-16 text"},
         {"\xfe\xff", "UTF-16 text"},
         {"<!DOCTYPE", "a web page"},
         {"<!doctype", "a web page"},
         {"version https://git-lfs", "a Git LFS pointer"}}};
    for (const auto& [signature, description] : signatures) {
        if (start.substr(0, signature.size()) == signature) {
            return description;
        }
    }
    start = start.substr(0, 16);
    const auto is_control = [](unsigned char c) { return c < '\t' || (c > '\r' && c < ' '); };
    return start.empty() ? "nothing" : std::any_of(start.begin(), start.end(), is_control) ? "binary data" : "text";
}

} // namespace clients::files
