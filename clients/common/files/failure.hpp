// Error messages, built from the cause outwards.
#pragma once

#include <cstdint>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

namespace clients::files {

template <class... Parts>
std::string text(const Parts&... parts)
{
    std::ostringstream stream;
    (stream << ... << parts);
    return stream.str();
}

template <class... Parts>
[[noreturn]] void fail(const Parts&... parts)
{
    throw std::runtime_error(text(parts...));
}

/// Calls `work`, and puts `place` in front of the message of its failure.
template <class Work>
auto naming(const std::string& place, const Work& work)
{
    try {
        return work();
    } catch (const std::runtime_error& failure) {
        fail(place, ": ", failure.what());
    }
}

/// Fails with the text of errno, unless a call to the system was a `success`.
void require_system(bool success);

/// Fails for a folder or a pipe.
std::int64_t regular_file_size(const std::string& path);

/// With every byte that could command a terminal written as \xNN.
std::string printable(std::string_view words);

/// A file's own words in quotes, shortened and safe to print on a terminal.
std::string excerpt(std::string_view words);

/// Such as "1.5 GiB".
std::string readable_size(double bytes);

/// Fails unless the machine has `bytes` of memory for `purpose`. Sizes are doubles here because a header's cannot be
/// trusted not to overflow.
void require_memory(double bytes, const std::string& purpose);

} // namespace clients::files
