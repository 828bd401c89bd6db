// The values of flags. A bad one is a usage_error that names the flag.
#pragma once

#include <sprocket/sprocket.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clients::cli {

/// A decimal number from `least` to `most`. CLI11's own conversion would take 010 for eight.
std::int64_t parse_whole(const char* flag, std::string_view written, std::int64_t least, std::int64_t most,
                         const char* expected);

/// From 0 to `most`.
double parse_real(const char* flag, std::string_view written, double most, const char* expected);

std::vector<std::string> split(std::string_view written, char separator);

/// Two whole numbers from 1 to `most`, with `separator` between them.
std::pair<std::int64_t, std::int64_t> parse_pair(const char* flag, std::string_view written, char separator,
                                                 std::int64_t most = INT32_MAX);

/// The place of `written` among the `words`.
std::size_t parse_choice(const char* flag, std::string_view written, const std::vector<const char*>& words);

sprocket_value_type parse_dtype(std::string_view written);

std::int64_t parse_count(const char* flag, std::string_view written);

/// Sets the band of `rule` and its side.
void parse_band(std::string_view written, sprocket_rule& rule);

} // namespace clients::cli
