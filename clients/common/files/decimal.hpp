// A number exactly as it was written, for where rounding it to a double would change the answer.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace clients::files {

/// Stands for 0.`digits` times ten to the power of `point`.
struct decimal {
    bool negative = false;
    std::string digits; ///< With no zero at either end, so empty for zero.
    std::int64_t point = 0;

    /// Takes a sign, a decimal point and an exponent, all optional.
    static std::optional<decimal> parse(std::string_view written);

    bool is_whole() const { return point >= static_cast<std::int64_t>(digits.size()); }

    /// Of a whole number; nothing if it does not fit.
    std::optional<std::int64_t> as_integer() const;

    /// This many percent of `count`, to the nearest whole number, with halves rounded up. For 0 to 100 percent.
    std::int64_t percent_of(std::int64_t count) const;
};

} // namespace clients::files
