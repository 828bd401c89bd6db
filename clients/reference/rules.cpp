#include "reference/rules.hpp"

#include "reference/convert.hpp"
#include "reference/prune.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace clients::reference {
namespace {

using std::int64_t;

double rounded(double sum, sprocket_value_type type)
{
    const number_format format = format_of(type);
    if (type == SPROCKET_BOOL) {
        return sum != 0 ? 1 : 0;
    }
    if (format.exponent_bits == 0) {
        const double range = std::ldexp(1.0, 8 * format.part_bytes);
        const double least = format.is_signed ? -range / 2 : 0;
        return sum >= least + range ? sum - range : sum < least ? sum + range : sum;
    }
    if (sum == 0 || !std::isfinite(sum)) {
        return type == SPROCKET_FLOAT8_E4M3 && sum != 0 ? std::copysign(NAN, sum) : sum;
    }
    const int last_place = std::max(std::ilogb(sum), format.least_exponent()) + 1 - format.digits;
    const double nearest = std::ldexp(std::nearbyint(std::ldexp(sum, -last_place)), last_place);
    if (type == SPROCKET_FLOAT8_E4M3) {
        return std::fabs(nearest) > 448 ? std::copysign(NAN, sum) : nearest;
    }
    return std::ilogb(nearest) > format.greatest_exponent() ? std::copysign(HUGE_VAL, sum) : nearest;
}

/// The sums of each `group` values in a row, each made in order.
number_list sums_of_groups(const number_list& values, std::size_t group, sprocket_value_type type)
{
    number_list sums;
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (i % group == 0) {
            sums.push_back(values[i]);
        } else {
            const number sum = sums.back() + values[i];
            sums.back() = {rounded(sum.real(), type), rounded(sum.imag(), type)};
        }
    }
    return sums;
}

number sum_of(const number_list& duplicates, sprocket_value_type type, double divisor)
{
    const bool is_narrow = format_of(type).exponent_bits != 0 && format_of(type).part_bytes < 4;
    const sprocket_value_type added_in = is_narrow ? SPROCKET_FLOAT32 : type;
    number_list sums = duplicates;
    for (const std::size_t group : {std::size_t{256}, std::size_t{256}, SIZE_MAX}) {
        sums = sums_of_groups(sums, group, added_in);
    }
    const number whole = divisor == 1 ? sums[0] : cast(sums[0] / divisor, added_in);
    return is_narrow ? rounded(whole.real(), type) : whole;
}

/// The entries that compete with each other have the same name.
std::pair<int64_t, int64_t> contest_of(int64_t row, int64_t column, const sprocket_rule& rule)
{
    return {rule.keep == SPROCKET_KEEP_LARGEST ? 0 : row, rule.keep == SPROCKET_KEEP_N_OF_M ? column / rule.group : 0};
}

std::vector<bool> winners(const coo_matrix& a, const std::vector<double>& magnitudes, const sprocket_rule& rule)
{
    // Sorted, each contest is a run: NaN first, then by falling magnitude, then by position.
    std::vector<std::tuple<std::pair<int64_t, int64_t>, bool, double, int64_t>> ranking(a.entries());
    for (int64_t i = 0; i < a.entries(); ++i) {
        const bool is_number = !std::isnan(magnitudes[i]);
        ranking[i] = {contest_of(a.row_indices[i], a.column_indices[i], rule), is_number,
                      is_number ? -magnitudes[i] : 0, i};
    }
    std::sort(ranking.begin(), ranking.end());
    std::vector<bool> kept(a.entries());
    for (int64_t i = 0; i < a.entries(); ++i) {
        kept[std::get<3>(ranking[i])] =
            i < rule.count || std::get<0>(ranking[i - rule.count]) != std::get<0>(ranking[i]);
    }
    return kept;
}

} // namespace

number cast(number value, sprocket_value_type type)
{
    const number_format format = format_of(type);
    if (format.exponent_bits != 0 || type == SPROCKET_BOOL) {
        return {rounded(value.real(), type), rounded(value.imag(), type)};
    }
    const double range = std::ldexp(1.0, 8 * format.part_bytes - (format.is_signed ? 1 : 0));
    return std::isnan(value.real())
               ? 0
               : std::clamp(std::nearbyint(value.real()), format.is_signed ? -range : 0, range - 1) + 0.0;
}

number merged(const number_list& duplicates, sprocket_assembly how, sprocket_value_type type)
{
    if ((how == SPROCKET_ASSEMBLE_SUM || how == SPROCKET_ASSEMBLE_MEAN) && type != SPROCKET_PATTERN) {
        return sum_of(duplicates, type, how == SPROCKET_ASSEMBLE_MEAN ? static_cast<double>(duplicates.size()) : 1);
    }
    number chosen = duplicates.front();
    for (const number later : duplicates) {
        const bool compares = how == SPROCKET_ASSEMBLE_LEAST || how == SPROCKET_ASSEMBLE_GREATEST;
        const bool brings_nan = std::isnan(later.real()) && !std::isnan(chosen.real());
        const bool beats = how == SPROCKET_ASSEMBLE_LEAST ? later.real() < chosen.real() : later.real() > chosen.real();
        chosen = how == SPROCKET_ASSEMBLE_LAST || (compares && (brings_nan || beats)) ? later : chosen;
    }
    return chosen;
}

csr_matrix assemble(const coo_matrix& a, sprocket_assembly how, sprocket_value_type type)
{
    if (how == SPROCKET_ASSEMBLE_NONE) {
        return to_csr(a);
    }
    const coo_matrix sorted = gather(a, sorting_order(a));
    coo_matrix result{a.rows, a.columns};
    number_list run;
    for (int64_t i = 0; i < a.entries(); ++i) {
        run.push_back(sorted.values[i]);
        if (how == SPROCKET_ASSEMBLE_SORT || i + 1 == a.entries() ||
            sorted.row_indices[i + 1] != sorted.row_indices[i] ||
            sorted.column_indices[i + 1] != sorted.column_indices[i]) {
            result.row_indices.push_back(sorted.row_indices[i]);
            result.column_indices.push_back(sorted.column_indices[i]);
            result.values.push_back(merged(run, how, type));
            run.clear();
        }
    }
    return to_csr(result);
}

bool is_in_mask(int64_t row, int64_t column)
{
    return (row * 5 + column * column) % 7 < 3;
}

std::vector<bool> kept_entries(const csr_matrix& a, const sprocket_rule& rule, sprocket_value_type type)
{
    const coo_matrix entries = to_coo(a);
    std::vector<double> magnitudes(a.entries());
    std::vector<double> largest(a.rows);
    for (int64_t i = 0; i < a.entries(); ++i) {
        magnitudes[i] = magnitude(a.values[i], type);
        double& of_row = largest[entries.row_indices[i]];
        of_row = magnitudes[i] > of_row ? magnitudes[i] : of_row;
    }
    if (rule.keep == SPROCKET_KEEP_LARGEST || rule.keep == SPROCKET_KEEP_LARGEST_PER_ROW ||
        rule.keep == SPROCKET_KEEP_N_OF_M) {
        return winners(entries, magnitudes, rule);
    }

    const auto keeps = [&](int64_t row, int64_t column, double size) {
        switch (rule.keep) {
        case SPROCKET_KEEP_NONZERO: return size != 0;
        case SPROCKET_KEEP_ABOVE: return size > rule.threshold;
        case SPROCKET_KEEP_RELATIVE: return size >= (rule.threshold == 0 ? 0 : rule.threshold * largest[row]);
        case SPROCKET_KEEP_BAND: return column - row >= rule.lowest_diagonal && column - row <= rule.highest_diagonal;
        case SPROCKET_KEEP_MASK: return is_in_mask(row, column);
        default: return true;
        }
    };
    std::vector<bool> kept(a.entries());
    for (int64_t i = 0; i < a.entries(); ++i) {
        kept[i] = keeps(entries.row_indices[i], entries.column_indices[i], magnitudes[i]);
    }
    return kept;
}

} // namespace clients::reference
