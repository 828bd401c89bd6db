#include "cli/rule.hpp"

#include "cli/commands.hpp"
#include "cli/device_matrix.hpp"
#include "common/files/failure.hpp"
#include "common/number.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <utility>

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
    const bool overflows = type != SPROCKET_FLOAT8_E4M3 && std::ilogb(nearest) > format.greatest_exponent();
    return overflows ? number * INFINITY : nearest;
}

/// All of nothing is 100%.
std::string percentage(long double part, long double whole)
{
    if (!std::isfinite(whole)) {
        return "undefined, as the matrix holds inf or nan";
    }
    return text(std::setprecision(6), whole == 0 ? 100 : 100 * part / whole, '%');
}

void apply_scope(prune_rule& rule, scope per)
{
    sprocket_keep& keep = rule.native.keep;
    refuse_usage_if(keep == SPROCKET_KEEP_RELATIVE && per == scope::matrix,
                    "--relative needs --per row or --per column");
    if (per == scope::matrix || (keep == SPROCKET_KEEP_LARGEST_PER_ROW && per == scope::row)) {
        return;
    }
    const bool rows = per == scope::row;
    if (keep == SPROCKET_KEEP_LARGEST && !rule.percent) {
        keep = rows ? SPROCKET_KEEP_LARGEST_PER_ROW : SPROCKET_KEEP_LARGEST_PER_COLUMN;
    } else if (keep == SPROCKET_KEEP_SPARSITY) {
        keep = rows ? SPROCKET_KEEP_SPARSITY_PER_ROW : SPROCKET_KEEP_SPARSITY_PER_COLUMN;
    } else if (keep == SPROCKET_KEEP_RELATIVE) {
        keep = rows ? SPROCKET_KEEP_RELATIVE : SPROCKET_KEEP_RELATIVE_PER_COLUMN;
    } else {
        throw usage_error(
            text("--per ", rows ? "row" : "column", " goes only with --top-k, --sparsity and --relative"));
    }
}

/// Refuses the flags of a rule that make no sense together.
void check_rule(const prune_rule& rule, bool whole_model)
{
    const sprocket_rule& native = rule.native;
    const bool scores = native.by != SPROCKET_LARGEST_MAGNITUDE || native.block_height != 0 || rule.paths.scores ||
                        rule.paths.has_scale();
    const bool by_value = native.by == SPROCKET_LARGEST_VALUE || native.by == SPROCKET_SMALLEST_VALUE;
    const bool is_relative = native.keep == SPROCKET_KEEP_RELATIVE || native.keep == SPROCKET_KEEP_RELATIVE_PER_COLUMN;
    refuse_usage_if(native.keep == SPROCKET_KEEP_STORED && (scores || !rule.narrows()),
                    "prune needs a rule, such as --threshold, --sparsity, --top-k or --n-of-m");
    refuse_usage_if(native.threshold < 0 && !by_value, "--threshold takes a number, 0 or more, unless --by is a value");
    refuse_usage_if(native.block_height != 0 && by_value, "a block has only a norm, so --by cannot be a value");
    refuse_usage_if(is_relative && native.by == SPROCKET_SMALLEST_MAGNITUDE,
                    "--relative compares with the largest, so --by cannot be smallest_magnitude");
    refuse_usage_if(rule.percent && (rule.narrows() || scores),
                    "--percent takes no scores, scales, --mask, --by, --band, --diagonal or --prune-block; "
                    "give --sparsity");
    refuse_usage_if(rule.together && !whole_model, "--together goes only from one .safetensors file to another");
    refuse_usage_if(rule.together && (rule.percent || rule.compares_within() != scope::matrix),
                    "--together goes only with --sparsity or --top-k, and not with --per");
    rule.paths.check_kinds(whole_model);
}

} // namespace

bool prune_rule::narrows() const
{
    return native.keep == SPROCKET_KEEP_BAND || native.band_side != SPROCKET_BOTH_SIDES ||
           native.diagonal != SPROCKET_DIAGONAL_AS_OTHERS || paths.mask;
}

scope prune_rule::compares_within() const
{
    switch (native.keep) {
    case SPROCKET_KEEP_LARGEST:
    case SPROCKET_KEEP_SPARSITY:
    case SPROCKET_KEEP_RANKED: return scope::matrix;
    case SPROCKET_KEEP_LARGEST_PER_COLUMN:
    case SPROCKET_KEEP_SPARSITY_PER_COLUMN:
    case SPROCKET_KEEP_RELATIVE_PER_COLUMN: return scope::column;
    case SPROCKET_KEEP_STORED:
    case SPROCKET_KEEP_NONZERO:
    case SPROCKET_KEEP_ABOVE:
    case SPROCKET_KEEP_BAND:
    case SPROCKET_KEEP_MASK:
    case SPROCKET_KEEP_N_OF_M:
    case SPROCKET_KEEP_LARGEST_PER_ROW:
    case SPROCKET_KEEP_SPARSITY_PER_ROW:
    case SPROCKET_KEEP_RELATIVE: break;
    }
    return scope::row;
}

void prune_rule::settle(scope per, bool whole_model)
{
    apply_scope(*this, per);
    check_rule(*this, whole_model);
    // STORED would drop the zeros of a dense matrix even inside the band or the mask, and --to mask would show that.
    if (native.keep == SPROCKET_KEEP_STORED && (native.band_side != SPROCKET_BOTH_SIDES || paths.mask)) {
        if (std::exchange(native.band_side, SPROCKET_BOTH_SIDES) == SPROCKET_BOTH_SIDES) {
            native.lowest_diagonal = INT64_MIN;
            native.highest_diagonal = INT64_MAX;
        }
        native.keep = SPROCKET_KEEP_BAND;
    }
}

sprocket_rule prune_rule::for_matrix(sprocket_value_type type, std::int64_t entries, const rule_arrays& arrays) const
{
    sprocket_rule rule = native;
    // Neither the norm of a block nor a scaled score has the type of what it is made from.
    if (rule.keep == SPROCKET_KEEP_ABOVE && rule.block_height == 0 && !paths.has_scale()) {
        const sprocket_value_type judged = paths.scores ? arrays.scores.type() : type;
        if (files::is_integer(judged) && std::abs(rule.threshold) >= 0x1p53 && threshold_is_rounded) {
            files::fail("the rule compares integers, and a double cannot hold this --threshold exactly; ",
                        "the nearest that it can is ", std::fixed, std::setprecision(0), rule.threshold);
        }
        rule.threshold = rounded_to(judged, rule.threshold);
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

std::string cast_report(sprocket_value_type type, files::array::census before, files::array::census after)
{
    const long double norm = std::sqrt(before.squares);
    const long double cast_norm = std::sqrt(after.squares);
    const bool keeps_norm = type == SPROCKET_BOOL || !std::isfinite(norm) || std::abs(cast_norm - norm) <= norm / 10;
    if (after.nonzeros == before.nonzeros && keeps_norm) {
        return "";
    }
    return text(
        "the cast to ", files::name_of(type), " left ", after.nonzeros, " of ", before.nonzeros, " non-zero values, ",
        std::isfinite(cast_norm) || !std::isfinite(norm) ? text("and ", percentage(cast_norm, norm), " of their norm")
                                                         : "and made some infinite or NaN",
        '\n');
}

std::string prune_report(const prune_tally& before, const prune_tally& after)
{
    return text("entries: ", entries_kept(before.entries, after.entries), '\n',
                "Frobenius norm kept: ", percentage(std::sqrt(after.squares), std::sqrt(before.squares)), '\n',
                "ran on: ", devices_used(), " (", sprocket_backend(), " back end)\n");
}

} // namespace clients::cli
