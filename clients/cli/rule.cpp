#include "cli/rule.hpp"

#include "cli/device_matrix.hpp"
#include "common/files/failure.hpp"
#include "common/number.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>

namespace clients::cli {
namespace {

using files::text;

/// The nearest number of a floating `type`, which is what NumPy compares an array of that type with.
double rounded_to(sprocket_value_type type, double number)
{
    const number_format format = format_of(type);
    if (format.exponent_bits == 0 || number == 0 || std::isinf(number)) {
        return number;
    }
    const int last_bit = std::max(std::ilogb(number), format.least_exponent()) - (format.digits - 1);
    const double nearest = std::ldexp(std::nearbyint(std::ldexp(number, -last_bit)), last_bit);
    return std::ilogb(nearest) > format.greatest_exponent() ? number * INFINITY : nearest;
}

/// All of nothing is 100%.
std::string percentage(long double part, long double whole)
{
    if (!std::isfinite(whole)) {
        return "undefined, as the matrix holds inf or nan";
    }
    return text(std::setprecision(6), whole == 0 ? 100 : 100 * part / whole, '%');
}

} // namespace

sprocket_rule prune_rule::for_matrix(sprocket_value_type type, std::int64_t entries) const
{
    sprocket_rule rule = native;
    if (rule.keep == SPROCKET_KEEP_ABOVE) {
        if (files::is_integer(type) && std::abs(rule.threshold) >= 0x1p53 && threshold_is_rounded) {
            files::fail("the matrix holds integers, and a double cannot hold this --threshold exactly; ",
                        "the nearest that it can is ", std::fixed, std::setprecision(0), rule.threshold);
        }
        // The norm of a block is not of the values' type.
        rule.threshold = rule.block_height == 0 ? rounded_to(type, rule.threshold) : rule.threshold;
    }
    if (percent) {
        rule.count = entries - percent->percent_of(entries);
    }
    if (rule.diagonal == SPROCKET_DIAGONAL_LUMP && files::is_integer(type)) {
        files::fail("--diagonal lump could overflow integers; convert the matrix with --dtype float64 first");
    }
    return rule;
}

std::string entries_kept(std::int64_t before, std::int64_t after)
{
    return text(before, " -> ", after, " (", percentage(after, before), " kept)");
}

std::string prune_report(const prune_tally& before, const prune_tally& after)
{
    return text("entries: ", entries_kept(before.entries, after.entries), '\n',
                "Frobenius norm kept: ", percentage(std::sqrt(after.squares), std::sqrt(before.squares)), '\n',
                "ran on: ", devices_used(), " (", sprocket_backend(), " back end)\n");
}

} // namespace clients::cli
