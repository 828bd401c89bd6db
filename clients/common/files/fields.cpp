#include "common/files/fields.hpp"

#include "common/files/decimal.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <string>

namespace clients::files {
namespace {

template <class T>
[[gnu::flatten]] std::errc read_all(std::string_view written, T& value)
{
    const auto [stop, error] = std::from_chars(written.data(), written.data() + written.size(), value);
    return stop == written.data() + written.size() ? error : std::errc::invalid_argument;
}

/// Fortran writes 1.5D+02, and leaves the letter out of an exponent of three digits: 1.5-102.
std::string in_c_spelling(std::string_view written)
{
    std::string number(written.substr(written.size() > 1 && written[0] == '+' && written[1] != '-' ? 1 : 0));
    std::replace_if(number.begin(), number.end(), [](char c) { return c == 'D' || c == 'd'; }, 'e');
    const std::size_t sign = number.find_first_of("+-", 1);
    if (number.find('.') < sign && sign == number.size() - 4 && sign != std::string::npos &&
        std::isdigit(static_cast<unsigned char>(number[sign - 1])) != 0) {
        number.insert(sign, "e");
    }
    return number;
}

[[noreturn]] void refuse(std::string_view written, const char* what, const char* kind)
{
    const char* advice = "";
    if (written.find(',') != std::string_view::npos) {
        advice = "; write numbers with a decimal point, and with no separator between thousands";
    } else if (std::any_of(written.begin(), written.end(), [](unsigned char c) { return c > '~'; })) {
        advice = "; it has a sign, a digit or a space that is not plain ASCII";
    }
    fail("the ", what, ' ', excerpt(written), " is not ", kind, advice);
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

std::int64_t parse_integer(std::string_view written, const char* what)
{
    if (std::int64_t value = 0; read_all(written, value) == std::errc()) {
        return value;
    }
    const std::optional<decimal> number = decimal::parse(written);
    if (!number || !number->is_whole()) {
        refuse(written, what, "an integer");
    }
    const std::optional<std::int64_t> value = number->as_integer();
    if (!value) {
        fail("the ", what, ' ', excerpt(written), " does not fit a signed 64-bit integer");
    }
    return *value;
}

double parse_real(std::string_view written, const char* what)
{
    double value = 0;
    if (read_all(written, value) == std::errc()) {
        return value;
    }
    const std::string number = in_c_spelling(written);
    const std::errc error = read_all(number, value);
    if (error == std::errc::invalid_argument) {
        refuse(written, what, "a number");
    }
    // Out of range rounds to zero or to infinity, and only strtod says which.
    return error == std::errc() ? value : std::strtod(number.c_str(), nullptr);
}

} // namespace clients::files
