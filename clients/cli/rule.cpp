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
double rounded_to(sprocket_value_type type, double magnitude)
{
    const number_format format = format_of(type);
    if (format.exponent_bits == 0 || magnitude == 0 || std::isinf(magnitude)) {
        return magnitude;
    }
    const int last_bit = std::max(std::ilogb(magnitude), format.least_exponent()) - (format.digits - 1);
    const double nearest = std::ldexp(std::nearbyint(std::ldexp(magnitude, -last_bit)), last_bit);
    return std::ilogb(nearest) > format.greatest_exponent() ? INFINITY : nearest;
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

sprocket_rule prune_rule::for_matrix(const files::matrix& layout, sprocket_value_type type, std::int64_t entries) const
{
    sprocket_rule rule = native;
    if (rule.keep == SPROCKET_KEEP_ABOVE) {
        if (files::is_integer(type) && rule.threshold >= 0x1p53 && threshold_is_rounded) {
            files::fail("the matrix holds integers, and a double cannot hold this --threshold exactly; ",
                        "the nearest that it can is ", std::fixed, std::setprecision(0), rule.threshold);
        }
        rule.threshold = rounded_to(type, rule.threshold);
    }
    if (percent) {
        rule.count = entries - percent->percent_of(entries);
    }
    if (sparsity) {
        const bool dense = layout.format == files::format::dense;
        const bool per_row = rule.keep == SPROCKET_KEEP_LARGEST_PER_ROW;
        if (per_row && !dense) {
            files::fail("--sparsity with --per row needs a dense matrix; for a sparse one, give --top-k");
        }
        const std::int64_t ranked = per_row ? layout.columns : dense ? layout.rows * layout.columns : entries;
        // Python's round(): the product is a double, and halves go to the even neighbour.
        const double dropped = std::nearbyint(*sparsity * static_cast<double>(ranked));
        rule.count = dropped < static_cast<double>(ranked) ? ranked - static_cast<std::int64_t>(dropped) : 0;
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
