// A mutation seldom gets past a zip archive's checksum. So an input is either an archive, or members that are zipped
// here, each as "NAME=BYTES" followed by the separator.
#include "common/files/zip.hpp"
#include "fuzz/harness.hpp"

#include <algorithm>

namespace {

constexpr std::string_view separator = "<end>";

std::vector<clients::files::zip_member> split(std::string_view rest)
{
    std::vector<clients::files::zip_member> members;
    for (std::size_t end = 0; (end = rest.find(separator)) != rest.npos; rest.remove_prefix(end + separator.size())) {
        const std::size_t letters = rest.find_first_not_of("abcdefghijklmnopqrstuvwxyz_");
        if (rest[letters] == '=') {
            members.push_back({std::string(rest.substr(0, letters)), "", rest.substr(letters + 1, end - letters - 1)});
        }
    }
    return members;
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size)
{
    const std::string_view input(data, size);
    const std::string& path = fuzz::file_with(input);
    if (input.substr(0, 2) != "PK") {
        clients::files::zip_arrays(path, split(input), false, clients::files::ignore_progress);
    }
    fuzz::expect_sound(clients::files::read_npz, path);
    return 0;
}
