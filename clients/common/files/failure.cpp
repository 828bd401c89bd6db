#include "common/files/failure.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <iomanip>

namespace clients::files {
namespace {

/// The machine's memory, or the container's share of it.
double memory_limit()
{
    const double installed = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
    double allowed = 0;
    return std::ifstream("/sys/fs/cgroup/memory.max") >> allowed ? std::min(installed, allowed) : installed;
}

} // namespace

void require_system(bool success)
{
    if (!success) {
        fail(std::strerror(errno));
    }
}

std::int64_t regular_file_size(const std::string& path)
{
    struct stat status = {};
    require_system(stat(path.c_str(), &status) == 0);
    if (!S_ISREG(status.st_mode)) {
        fail("not a regular file");
    }
    return status.st_size;
}

std::string printable(std::string_view words)
{
    std::string shown;
    for (const unsigned char c : words) {
        if (c >= ' ' && c <= '~') {
            shown += static_cast<char>(c);
        } else {
            shown += text("\\x", std::hex, c / 16, c % 16);
        }
    }
    return shown;
}

std::string excerpt(std::string_view words)
{
    constexpr std::size_t longest = 40;
    return text('\'', printable(words.substr(0, longest)), words.size() > longest ? "...'" : "'");
}

std::string readable_size(double bytes)
{
    constexpr std::array units = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    std::size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) {
        bytes /= 1024;
    }
    return text(std::fixed, std::setprecision(unit == 0 ? 0 : 1), bytes, ' ', units[unit]);
}

void require_memory(double bytes, const std::string& purpose)
{
    static const double memory = memory_limit();
    if (bytes > memory) {
        fail(purpose, " would take ", readable_size(bytes), " of memory, and this machine has ", readable_size(memory));
    }
}

} // namespace clients::files
