#include "cli/layer.hpp"

#include "cli/device_matrix.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace clients::cli {
namespace {

constexpr std::int64_t strips_of_largest_layer = 32;
constexpr std::int64_t fewest_weights_in_strip = 1 << 16;

/// The reverse of cut().
void paste(const files::array& from, const files::array& values, region part)
{
    const std::int64_t size = files::size_of(from.type());
    for (std::int64_t line = 0; size != 0 && line < part.lines; ++line) {
        std::memcpy(values.data() + (part.first + line * part.stride) * size, from.data() + line * part.length * size,
                    part.length * size);
    }
}

files::array bools(std::int64_t count, bool value)
{
    files::array result(SPROCKET_BOOL, count);
    std::fill_n(result.data<bool>(), count, value);
    return result;
}

/// The diagonal of a larger matrix, in the `part` of it that starts at `row` and `column`.
region diagonal_in(const files::matrix& part, std::int64_t row = 0, std::int64_t column = 0)
{
    const std::int64_t first = std::max(row, column);
    const std::int64_t end = std::min(row + part.rows, column + part.columns);
    return {(first - row) * part.columns + first - column, 1, std::max<std::int64_t>(end - first, 0), part.columns + 1};
}

} // namespace

files::array cut(const files::array& values, region part)
{
    if (values.type() == SPROCKET_PATTERN) {
        return {};
    }
    files::array result(values.type(), part.lines * part.length);
    const std::int64_t size = files::size_of(values.type());
    for (std::int64_t line = 0; line < part.lines; ++line) {
        std::memcpy(result.data() + line * part.length * size, values.data() + (part.first + line * part.stride) * size,
                    part.length * size);
    }
    return result;
}

/// Whole rows of a layer, or whole columns.
struct layer_pruner::strip {
    std::int64_t row;
    std::int64_t column;
    std::int64_t rows;
    std::int64_t columns;

    region in(const files::matrix& whole) const { return {row * whole.columns + column, columns, rows, whole.columns}; }

    /// The strip as a layer of its own, and the rule that does to it what `rule` does to that part of `whole`.
    /// Only the diagonal differs: it is masked out, since the library would take the strip's own for it.
    std::pair<layer, sprocket_rule> of(const layer& whole, sprocket_rule rule) const
    {
        const files::matrix& a = whole.weights;
        layer part = {{files::format::dense, rows, columns},
                      {cut(whole.arrays.scores, in(a)), cut(whole.arrays.mask, in(a)),
                       cut(whole.arrays.row_scale, {row, rows}), cut(whole.arrays.column_scale, {column, columns})}};
        part.weights.values = cut(a.values, in(a));
        if (rule.keep == SPROCKET_KEEP_BAND || rule.band_side != SPROCKET_BOTH_SIDES) {
            for (std::int64_t* end : {&rule.lowest_diagonal, &rule.highest_diagonal}) {
                *end = std::clamp(*end, -a.rows, a.columns) + row - column;
            }
        }
        const region diagonal = diagonal_in(part.weights, row, column);
        if (std::exchange(rule.diagonal, SPROCKET_DIAGONAL_AS_OTHERS) != SPROCKET_DIAGONAL_AS_OTHERS &&
            diagonal.lines != 0) {
            if (part.arrays.mask.type() == SPROCKET_PATTERN) {
                part.arrays.mask = bools(rows * columns, true);
            }
            paste(bools(diagonal.lines, false), part.arrays.mask, diagonal);
        }
        return {std::move(part), rule};
    }
};

layer_pruner::layer_pruner(device owner, const prune_rule& rule, const sprocket_rule& native, bool wants_masks,
                           std::int64_t largest_layer)
    : device_(std::move(owner)), rule_(native), scope_(rule.compares_within()), wants_masks_(wants_masks),
      weights_in_strip_(std::max(largest_layer / strips_of_largest_layer, fewest_weights_in_strip))
{
    const bool copies = rule.narrows() || rule.paths.has_scale() || native.block_height != 0 || scope_ == scope::column;
    cuts_strips_ = copies && native.diagonal != SPROCKET_DIAGONAL_LUMP; // The library lumps only square matrices.
}

/// None if the layer is to stay whole. No strip divides a block.
std::vector<layer_pruner::strip> layer_pruner::strips_of(const files::matrix& weights) const
{
    const bool of_columns = scope_ == scope::column;
    const std::int64_t lines = of_columns ? weights.columns : weights.rows;
    const std::int64_t block = std::max(of_columns ? rule_.block_width : rule_.block_height, 1);
    const std::int64_t wanted = std::max<std::int64_t>(weights.values.size() / weights_in_strip_, 1);
    const std::int64_t step = ((lines - 1) / (wanted * block) + 1) * block;
    std::vector<strip> strips;
    for (std::int64_t first = 0; cuts_strips_ && step < lines && first < lines; first += step) {
        const std::int64_t count = std::min(step, lines - first);
        strips.push_back(of_columns ? strip{0, first, weights.rows, count} : strip{first, 0, count, weights.columns});
    }
    return strips;
}

bool layer_pruner::needs_ranking(const layer& whole) const
{
    return scope_ == scope::matrix && !strips_of(whole.weights).empty();
}

void layer_pruner::rank(sprocket_value_type score_type, const std::function<void()>& add_all)
{
    // The ranking takes the criterion, and each member the rest.
    sprocket_rule criterion = {};
    criterion.struct_size = sizeof criterion;
    std::swap(criterion.keep, rule_.keep);
    std::swap(criterion.by, rule_.by);
    std::swap(criterion.count, rule_.count);
    std::swap(criterion.sparsity, rule_.sparsity);

    sprocket_ranking* created = nullptr;
    check(sprocket_ranking_create(device_.context(), &criterion, score_type, &created));
    ranking_.reset(created);
    for (sprocket_ranking_state state = {}; state.is_finished == 0;) {
        add_all();
        check(sprocket_ranking_end_pass(created, &state));
    }
}

void layer_pruner::add(const layer& whole)
{
    const auto add_part = [&](const layer& part, const sprocket_rule& rule) {
        const device_matrix member = device_matrix::borrow(device_, part.weights);
        const device_rule own(device_, rule, part.arrays);
        check(sprocket_ranking_add(ranking_.get(), &member.view(), &own.native));
        device_.wait();
    };
    const std::vector<strip> strips = strips_of(whole.weights);
    if (strips.empty()) {
        add_part(whole, rule_);
    }
    for (const strip& s : strips) {
        const auto [part, rule] = s.of(whole, rule_);
        add_part(part, rule);
    }
}

files::array layer_pruner::prune_part(layer& part, sprocket_rule rule)
{
    if (ranking_) {
        rule.keep = SPROCKET_KEEP_RANKED;
        rule.ranking = ranking_.get();
        rule.member = next_member_++;
    }
    const device_rule own(device_, rule, part.arrays);
    files::array mask;
    if (wants_masks_) {
        mask = device_matrix::borrow(device_, part.weights).mask(own.native).download_values();
    }
    device_matrix::prune_in_place(device_, part.weights, own.native);
    return mask;
}

files::array layer_pruner::prune(layer& whole)
{
    const files::matrix& a = whole.weights;
    const std::vector<strip> strips = strips_of(a);
    if (strips.empty()) {
        return prune_part(whole, rule_);
    }
    const region diagonal = rule_.diagonal == SPROCKET_DIAGONAL_KEEP ? diagonal_in(a) : region{};
    const files::array spared = cut(a.values, diagonal);
    files::array mask = wants_masks_ ? files::array(SPROCKET_BOOL, a.values.size()) : files::array();
    for (const strip& s : strips) {
        auto [part, rule] = s.of(whole, rule_);
        paste(prune_part(part, rule), mask, s.in(a));
        paste(part.weights.values, a.values, s.in(a));
    }
    paste(spared, a.values, diagonal);
    if (wants_masks_) {
        paste(bools(spared.size(), true), mask, diagonal);
    }
    return mask;
}

} // namespace clients::cli
