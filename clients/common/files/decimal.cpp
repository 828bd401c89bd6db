#include "common/files/decimal.hpp"

#include <algorithm>

namespace clients::files {
namespace {

bool take_one_of(std::string_view& rest, std::string_view choices)
{
    const bool found = !rest.empty() && choices.find(rest.front()) != std::string_view::npos;
    rest.remove_prefix(found ? 1 : 0);
    return found;
}

/// Whether it was a minus.
bool take_sign(std::string_view& rest)
{
    return !take_one_of(rest, "+") && take_one_of(rest, "-");
}

std::string_view take_digits(std::string_view& rest)
{
    const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789"));
    rest.remove_prefix(digits.size());
    return digits;
}

} // namespace

std::optional<decimal> decimal::parse(std::string_view written)
{
    decimal number;
    number.negative = take_sign(written);
    number.digits = take_digits(written);
    number.point = static_cast<std::int64_t>(number.digits.size());
    if (take_one_of(written, ".")) {
        number.digits += take_digits(written);
    }
    if (take_one_of(written, "eEdD")) {
        const int sign = take_sign(written) ? -1 : 1;
        if (written.empty()) {
            return std::nullopt;
        }
        std::int64_t exponent = 0;
        for (const char digit : take_digits(written)) {
            exponent = std::min<std::int64_t>(10 * exponent + (digit - '0'), INT32_MAX);
        }
        number.point += sign * exponent;
    }
    if (number.digits.empty() || !written.empty()) {
        return std::nullopt;
    }
    const std::size_t first = number.digits.find_first_not_of('0');
    if (first == std::string::npos) {
        return decimal();
    }
    number.digits = number.digits.substr(first, number.digits.find_last_not_of('0') + 1 - first);
    number.point -= static_cast<std::int64_t>(first);
    return number;
}

std::optional<std::int64_t> decimal::as_integer() const
{
    __int128 value = 0;
    for (std::size_t place = 0; place < static_cast<std::size_t>(point); ++place) {
        const int digit = place < digits.size() ? digits[place] - '0' : 0;
        value = 10 * value + (negative ? -digit : digit);
        if (value < INT64_MIN || value > INT64_MAX) {
            return std::nullopt;
        }
    }
    return static_cast<std::int64_t>(value);
}

std::int64_t decimal::percent_of(std::int64_t count) const
{
    if (point > 2) {
        return count;
    }
    // Long multiplication, from the last digit up, of which only the carry into the whole part is kept.
    __int128 halves = 0;
    for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit) {
        halves = (halves + __int128{count} * 2 * (*digit - '0')) / 10;
    }
    for (std::int64_t place = point; place < 2 && halves != 0; ++place) {
        halves /= 10;
    }
    return static_cast<std::int64_t>((halves + 1) / 2);
}

} // namespace clients::files
