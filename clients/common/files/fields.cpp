#include "common/files/fields.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <string>

namespace clients::files {
namespace {

std::string_view without_plus(std::string_view number)
{
    return number.substr(number.size() > 1 && number[0] == '+' && number[1] != '-' ? 1 : 0);
}

} // namespace

bool same_word(std::string_view a, std::string_view b)
{
    const auto same_letter = [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); };
    return std::equal(a.begin(), a.end(), b.begin(), b.end(), same_letter);
}

std::string_view fields::word(const char* what)
{
    if (peek() == '\n') {
        fail("the line ends before the ", what);
    }
    const char* first = next_;
    next_ = std::find_if(next_, end_, ends_field);
    return {first, static_cast<std::size_t>(next_ - first)};
}

std::int64_t fields::unusual_integer(const char* what)
{
    const std::string_view written = word(what);
    const std::string_view number = without_plus(written);
    std::int64_t value = 0;
    const auto [stop, error] = std::from_chars(number.data(), number.data() + number.size(), value);
    if (stop != number.data() + number.size()) {
        fail("the ", what, ' ', excerpt(written), " is not an integer");
    }
    if (error != std::errc()) {
        fail("the ", what, ' ', excerpt(written), " does not fit a signed 64-bit integer");
    }
    return value;
}

double fields::unusual_real(const char* what)
{
    const std::string_view written = word(what);
    std::string number(without_plus(written));
    std::replace_if(number.begin(), number.end(), [](char c) { return c == 'D' || c == 'd'; }, 'e');
    double value = 0;
    const auto [stop, error] = std::from_chars(number.data(), number.data() + number.size(), value);
    if (stop != number.data() + number.size()) {
        fail("the ", what, ' ', excerpt(written), " is not a number");
    }
    // Out of range rounds to zero or to infinity, and only strtod says which.
    return error == std::errc() ? value : std::strtod(number.c_str(), nullptr);
}

} // namespace clients::files
