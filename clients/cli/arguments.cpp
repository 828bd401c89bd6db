#include "cli/arguments.hpp"

#include "cli/commands.hpp"
#include "common/files/failure.hpp"

#include <algorithm>
#include <charconv>

namespace clients::cli {
namespace {

using files::text;

template <class T>
T parse_number(const char* flag, std::string_view written, T least, T most, const char* expected)
{
    T value = 0;
    const auto [stop, error] = std::from_chars(written.data(), written.data() + written.size(), value);
    if (error != std::errc() || stop != written.data() + written.size() || !(value >= least) || value > most) {
        throw usage_error(text(flag, " takes ", expected, ", and ", files::excerpt(written), " is not one"));
    }
    return value;
}

} // namespace

std::int64_t parse_whole(const char* flag, std::string_view written, std::int64_t least, std::int64_t most,
                         const char* expected)
{
    return parse_number(flag, written, least, most, expected);
}

double parse_real(const char* flag, std::string_view written, double most, const char* expected)
{
    return parse_number(flag, written, 0.0, most, expected);
}

std::vector<std::string> split(std::string_view written, char separator)
{
    std::vector<std::string> parts(1);
    for (const char c : written) {
        if (c == separator) {
            parts.emplace_back();
        } else {
            parts.back() += c;
        }
    }
    return parts;
}

std::pair<std::int64_t, std::int64_t> parse_pair(const char* flag, std::string_view written, char separator,
                                                 std::int64_t most)
{
    const std::vector<std::string> parts = split(written, separator);
    if (parts.size() != 2) {
        throw usage_error(text(flag, " takes two numbers, such as 2", separator, "4"));
    }
    return {parse_whole(flag, parts[0], 1, most, "positive whole numbers"),
            parse_whole(flag, parts[1], 1, most, "positive whole numbers")};
}

std::size_t parse_choice(const char* flag, std::string_view written, const std::vector<const char*>& words)
{
    const auto found = std::find(words.begin(), words.end(), written);
    if (found == words.end()) {
        std::string known = words.front();
        for (std::size_t i = 1; i < words.size(); ++i) {
            known += text(i + 1 < words.size() ? ", " : " or ", words[i]);
        }
        throw usage_error(text(flag, " takes ", known, ", and not ", files::excerpt(written)));
    }
    return found - words.begin();
}

} // namespace clients::cli
