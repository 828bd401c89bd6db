#include "reference/whole_rule.hpp"

#include "reference/prune.hpp"
#include "reference/rules.hpp"

#include <algorithm>
#include <cmath>
#include <list>
#include <map>
#include <tuple>

namespace clients::reference {
namespace {

/// Debian's std::stable_sort calls a deprecated function, which the linter charges to us.
template <class T, class Less>
void sort_stably(std::vector<T>& items, Less less)
{
    std::list<T> sorted(items.begin(), items.end());
    sorted.sort(less);
    items.assign(sorted.begin(), sorted.end());
}

using std::int64_t;
using entry_list = std::vector<traced_entry>;
using place = std::pair<int64_t, int64_t>;

bool is_any_of(int value, std::initializer_list<int> options)
{
    return std::find(options.begin(), options.end(), value) != options.end();
}

index_list places_of(int64_t index, const std::optional<index_list>& list)
{
    index_list places;
    for (std::size_t i = 0; list && i < list->size(); ++i) {
        if ((*list)[i] == index) {
            places.push_back(static_cast<int64_t>(i));
        }
    }
    return list ? places : index_list{index};
}

/// Sorted, and with one entry a position if `merges`.
entry_list ordered(entry_list entries, bool merges)
{
    const auto place_of = [](const traced_entry& e) { return place(e.row, e.column); };
    sort_stably(entries, [&](const auto& a, const auto& b) { return place_of(a) < place_of(b); });
    entry_list result;
    for (const traced_entry& e : entries) {
        if (merges && !result.empty() && place_of(result.back()) == place_of(e)) {
            result.back().sources.push_back(e.sources[0]);
        } else {
            result.push_back(e);
        }
    }
    return result;
}

class converter {
public:
    converter(const number_list& values, const sprocket_matrix& source, const whole_rule& rule)
        : values_(values), source_(source), rule_(rule),
          result_{rule.row_list ? static_cast<int64_t>(rule.row_list->size()) : source.rows,
                  rule.column_list ? static_cast<int64_t>(rule.column_list->size()) : source.columns},
          height_(std::max<int64_t>(result_.rows / std::max<int64_t>(rule.batch, 1), 1)),
          block_(std::max(rule.block_height, 1), std::max(rule.block_width, 1))
    {
    }

    whole_result run(const coo_matrix& positions, sprocket_format target)
    {
        const bool needs_sums =
            !is_any_of(rule_.keep, {SPROCKET_KEEP_STORED, SPROCKET_KEEP_BAND, SPROCKET_KEEP_MASK}) ||
            rule_.symmetric != 0 || rule_.mask_side != SPROCKET_BOTH_SIDES ||
            rule_.diagonal == SPROCKET_DIAGONAL_LUMP ||
            is_any_of(target, {SPROCKET_DENSE, SPROCKET_BSR, SPROCKET_BLOCKED_ELL});
        result_.merge = rule_.assembly != SPROCKET_ASSEMBLE_NONE ? rule_.assembly
                        : needs_sums                             ? SPROCKET_ASSEMBLE_SUM
                                                                 : SPROCKET_ASSEMBLE_SORT;
        entry_list entries = ordered(remapped(positions), result_.merge != SPROCKET_ASSEMBLE_SORT);
        for (traced_entry& e : entries) {
            e.value = merged_value(e, values_, result_.merge, source_.value_type);
        }
        keep(entries);
        if (rule_.operation != SPROCKET_NO_TRANSPOSE) {
            std::swap(result_.rows, result_.columns);
            for (traced_entry& e : result_.entries) {
                std::swap(e.row, e.column);
            }
        }
        result_.entries = ordered(result_.entries, false);
        return result_;
    }

private:
    struct candidate {
        place at; ///< of the entry, or of its block
        double score;
        index_list members;
    };

    entry_list remapped(const coo_matrix& a) const
    {
        const bool drops_zeros = rule_.symmetric != 0 && source_.format == SPROCKET_DENSE;
        entry_list selected;
        for (int64_t i = 0; i < a.entries(); ++i) {
            const auto position = static_cast<int64_t>(a.values[i].real());
            if ((rule_.keep == SPROCKET_KEEP_MASK && rule_.mask_bytes[position] == 0.0) ||
                (drops_zeros && values_[position] == 0.0)) {
                continue;
            }
            for (const int64_t row : places_of(a.row_indices[i], rule_.row_list)) {
                for (const int64_t column : places_of(a.column_indices[i], rule_.column_list)) {
                    selected.push_back({row, column, {position}});
                }
            }
        }
        if (rule_.row_list || rule_.column_list) {
            selected = ordered(selected, false);
            if (source_.format == SPROCKET_CSC) {
                sort_stably(selected, [](const auto& x, const auto& y) { return x.column < y.column; });
            }
        }
        entry_list result;
        for (const traced_entry& e : selected) {
            result.push_back(e);
            if (rule_.symmetric != 0 && e.row != e.column) {
                result.push_back({e.column, e.row, e.sources});
            }
        }
        return result;
    }

    int64_t diagonal_of(const traced_entry& e) const { return e.column - e.row % height_; }
    bool is_spared(const traced_entry& e) const
    {
        return diagonal_of(e) == 0 && rule_.diagonal >= SPROCKET_DIAGONAL_KEEP;
    }

    bool is_seen(const traced_entry& e) const
    {
        const auto shows = [](sprocket_side side, bool inside) {
            return side != (inside ? SPROCKET_OUTSIDE : SPROCKET_INSIDE);
        };
        const bool in_mask =
            !rule_.mask_bytes.empty() &&
            std::any_of(e.sources.begin(), e.sources.end(), [&](int64_t p) { return rule_.mask_bytes[p] != 0.0; });
        const bool in_band = diagonal_of(e) >= rule_.lowest_diagonal && diagonal_of(e) <= rule_.highest_diagonal;
        return shows(rule_.mask_side, in_mask) &&
               shows(rule_.keep == SPROCKET_KEEP_BAND ? SPROCKET_INSIDE : rule_.band_side, in_band) &&
               (diagonal_of(e) != 0 || rule_.diagonal == SPROCKET_DIAGONAL_AS_OTHERS);
    }

    bool by_value() const { return is_any_of(rule_.by, {SPROCKET_LARGEST_VALUE, SPROCKET_SMALLEST_VALUE}); }
    double sign() const { return rule_.by >= SPROCKET_SMALLEST_MAGNITUDE ? -1 : 1; }

    double score_of(const traced_entry& e) const
    {
        const bool has_own = rule_.score_type != SPROCKET_PATTERN;
        const sprocket_value_type type = has_own ? rule_.score_type : source_.value_type;
        const number raw = has_own ? merged_value(e, rule_.own_scores, result_.merge, type) : e.value;
        double score = by_value() ? raw.real() : magnitude(raw, type);
        if (is_any_of(rule_.keep, {SPROCKET_KEEP_RELATIVE, SPROCKET_KEEP_RELATIVE_PER_COLUMN}) && score * sign() < 0) {
            return NAN;
        }
        const bool in_double = format_of(type).digits > 24 || format_of(rule_.scale_type).digits > 24;
        for (const auto& [factors, i] :
             {std::pair(&rule_.column_factors, e.column), std::pair(&rule_.row_factors, e.row)}) {
            if (!factors->empty()) {
                score = cast(score * (*factors)[i].real(), in_double ? SPROCKET_FLOAT64 : SPROCKET_FLOAT32).real();
            }
        }
        return score;
    }

    std::vector<candidate> candidates_among(const entry_list& entries) const
    {
        std::vector<candidate> all;
        std::map<place, candidate> blocks;
        for (int64_t i = 0; i < static_cast<int64_t>(entries.size()); ++i) {
            const traced_entry& e = entries[i];
            const place at(e.row / block_.first, e.column / block_.second);
            if (is_seen(e) && rule_.block_height == 0) {
                all.push_back({at, score_of(e), {i}});
            } else if (is_seen(e)) {
                candidate& block = blocks.emplace(at, candidate{at, 0, {}}).first->second;
                block.score += score_of(e) * score_of(e);
                block.members.push_back(i);
            }
        }
        for (const auto& [at, block] : blocks) {
            all.push_back({at, std::sqrt(block.score), block.members});
        }
        if (source_.format == SPROCKET_CSC && rule_.batch <= 1 && rule_.block_height == 0) {
            sort_stably(all, [](const auto& a, const auto& b) { return a.at.second < b.at.second; });
        }
        return all;
    }

    bool is_per_column() const
    {
        return is_any_of(rule_.keep, {SPROCKET_KEEP_LARGEST_PER_COLUMN, SPROCKET_KEEP_SPARSITY_PER_COLUMN,
                                      SPROCKET_KEEP_RELATIVE_PER_COLUMN});
    }

    bool is_per_matrix() const { return is_any_of(rule_.keep, {SPROCKET_KEEP_LARGEST, SPROCKET_KEEP_SPARSITY}); }

    place contest_of(place at) const
    {
        return {is_per_matrix()   ? at.first * block_.first / height_
                : is_per_column() ? at.second
                                  : at.first,
                rule_.keep == SPROCKET_KEEP_N_OF_M ? at.second / rule_.group : 0};
    }

    /// Leaves the winners.
    void decide(std::vector<candidate>& rivals) const
    {
        const auto keep_if = [&](const auto& stays) {
            rivals.erase(
                std::remove_if(rivals.begin(), rivals.end(), [&](const candidate& c) { return !stays(c.score); }),
                rivals.end());
        };
        double largest = 0;
        for (const candidate& c : rivals) {
            largest = std::fmax(largest, std::fabs(c.score));
        }
        switch (rule_.keep) {
        case SPROCKET_KEEP_BAND:
        case SPROCKET_KEEP_MASK: return;
        case SPROCKET_KEEP_STORED: return keep_if([&](double s) { return source_.format != SPROCKET_DENSE || s != 0; });
        case SPROCKET_KEEP_NONZERO: return keep_if([](double s) { return s != 0; });
        case SPROCKET_KEEP_ABOVE: return keep_if([&](double s) { return s * sign() > rule_.threshold * sign(); });
        case SPROCKET_KEEP_RELATIVE:
        case SPROCKET_KEEP_RELATIVE_PER_COLUMN:
            return keep_if([&](double s) { return std::fabs(s) >= rule_.threshold * largest; });
        default: break;
        }
        const auto rank_of = [&](const candidate& c) {
            return std::isnan(c.score) ? std::pair(-sign(), 0.0) : std::pair(0.0, -sign() * c.score);
        };
        sort_stably(rivals, [&](const auto& a, const auto& b) { return rank_of(a) < rank_of(b); });
        const auto n = static_cast<double>(rivals.size());
        const bool is_share = rule_.keep >= SPROCKET_KEEP_SPARSITY && rule_.keep <= SPROCKET_KEEP_SPARSITY_PER_COLUMN;
        rivals.resize(static_cast<std::size_t>(is_share ? n - std::nearbyint(rule_.sparsity * n)
                                                        : std::min(n, static_cast<double>(rule_.count))));
    }

    void keep(const entry_list& entries)
    {
        std::map<place, std::vector<candidate>> contests;
        for (const candidate& c : candidates_among(entries)) {
            contests[contest_of(c.at)].push_back(c);
        }
        result_.cuts.assign(is_per_matrix()   ? std::max<int64_t>(rule_.batch, 1)
                            : is_per_column() ? (result_.columns + block_.second - 1) / block_.second
                                              : (result_.rows + block_.first - 1) / block_.first,
                            NAN);
        std::vector<bool> stays(entries.size());
        for (auto& [name, rivals] : contests) {
            decide(rivals);
            for (const candidate& winner : rivals) {
                result_.cuts[name.first] = std::isnan(winner.score) ? result_.cuts[name.first] : winner.score;
                std::for_each(winner.members.begin(), winner.members.end(), [&](int64_t i) { stays[i] = true; });
            }
        }
        std::map<int64_t, number_list> lumps;
        for (std::size_t i = 0; i < entries.size(); ++i) {
            if (rule_.diagonal == SPROCKET_DIAGONAL_LUMP && !stays[i]) {
                lumps[entries[i].row].push_back(entries[i].value);
            } else if (stays[i] || is_spared(entries[i])) {
                result_.entries.push_back(entries[i]);
            }
        }
        for (const auto& [row, terms] : lumps) {
            result_.entries.push_back(
                {row, row % height_, {}, merged(terms, SPROCKET_ASSEMBLE_SUM, source_.value_type)});
        }
    }

    const number_list& values_;
    const sprocket_matrix& source_;
    const whole_rule& rule_;
    whole_result result_;
    int64_t height_; ///< of each matrix of a batch
    place block_;
};

} // namespace

number merged_value(const traced_entry& entry, const number_list& values, sprocket_assembly how,
                    sprocket_value_type type)
{
    number_list duplicates;
    for (const int64_t position : entry.sources) {
        duplicates.push_back(values[position]);
    }
    return merged(duplicates, how, type);
}

whole_result convert(const coo_matrix& positions, const number_list& values, const sprocket_matrix& source,
                     const whole_rule& rule, sprocket_format target)
{
    return converter(values, source, rule).run(positions, target);
}

} // namespace clients::reference
