#include "cli/arguments.hpp"

#include "cli/commands.hpp"
#include "common/files/failure.hpp"

#include <algorithm>
#include <array>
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

sprocket_value_type parse_dtype(std::string_view written)
{
    constexpr std::array types = {SPROCKET_FLOAT8_E4M3, SPROCKET_FLOAT8_E5M2, SPROCKET_FLOAT16,   SPROCKET_BFLOAT16,
                                  SPROCKET_FLOAT32,     SPROCKET_FLOAT64,     SPROCKET_COMPLEX64, SPROCKET_COMPLEX128,
                                  SPROCKET_INT8,        SPROCKET_INT16,       SPROCKET_INT32,     SPROCKET_INT64,
                                  SPROCKET_UINT8,       SPROCKET_UINT16,      SPROCKET_UINT32,    SPROCKET_UINT64,
                                  SPROCKET_BOOL};
    std::vector<const char*> names(types.size());
    std::transform(types.begin(), types.end(), names.begin(), [](auto type) { return files::name_of(type); });
    return types.at(parse_choice("--dtype", written, names));
}

std::int64_t parse_count(const char* flag, std::string_view written)
{
    return parse_whole(flag, written, 0, INT64_MAX, "a whole number, 0 or more");
}

void parse_band(std::string_view written, sprocket_rule& rule)
{
    const std::vector<std::string> ends = split(written, ':');
    refuse_usage_if(ends.size() != 2, "--band takes the lowest and the highest diagonal, such as -1:1 or 0:");
    const auto diagonal = [](const std::string& end, std::int64_t open) {
        return end.empty() ? open : parse_whole("--band", end, INT64_MIN, INT64_MAX, "whole numbers");
    };
    rule.lowest_diagonal = diagonal(ends[0], INT64_MIN);
    rule.highest_diagonal = diagonal(ends[1], INT64_MAX);
    rule.band_side = SPROCKET_INSIDE;
    refuse_usage_if(rule.lowest_diagonal > rule.highest_diagonal, "--band takes the lowest diagonal first");
}

} // namespace clients::cli
