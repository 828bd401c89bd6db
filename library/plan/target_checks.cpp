// What a plan requires of the target that a call gives it: the description that was planned, and memory of its own.
#include "plan/plan.hpp"

#include "model/checks.hpp"
#include "model/overlap.hpp"

namespace sprocket::detail {

matrix_view plan::checked_target(const sprocket_matrix& target) const
{
    const matrix_view view = checked_any_format(target, "target");
    require(target.format == target_format_ && is_described_alike(view, job_.target),
            "target differs from the plan's in more than its arrays and entries");
    require(!view.has_offsets() || view.offsets, "target.offsets is null");
    // A copy of the source's struct may still point at the source's values.
    require(view.type != SPROCKET_PATTERN || target.values == nullptr || target.values == source_.values,
            "target.values is set, and target.value_type is SPROCKET_PATTERN, so it would not be written");
    require(job_.traces || (target.origins == nullptr && target.destinations == nullptr),
            "target.origins or target.destinations is set, and the plan's rule does not trace");
    checked_values(target.origins, SPROCKET_INT64, 0, "target.origins");
    checked_values(target.destinations, SPROCKET_INT64, 0, "target.destinations");
    return view;
}

int64_t plan::most_entries(const matrix_view& target)
{
    return target.has_offsets() ? target.offsets.limit() : INT64_MAX;
}

void plan::overflow(int64_t entries, const std::string& limit)
{
    throw error(SPROCKET_OVERFLOW, "the result has " + std::to_string(entries) + " entries, and " + limit);
}

matrix_view plan::cut_to(matrix_view target, int64_t entries)
{
    if (entries > target.entries) {
        overflow(entries, "target.entries is " + std::to_string(target.entries));
    }
    target.entries = entries;
    return target;
}

matrix_view plan::target_with_room(const sprocket_matrix& target, int64_t entries) const
{
    return cut_to(checked_target(target), entries);
}

void plan::require_dense_target(const sprocket_matrix& target) const
{
    require_clear_of_inputs(checked_target(target), target);
}

void plan::require_clear_of_inputs(const matrix_view& target, const sprocket_matrix& given,
                                   const sprocket_outcome* outcome) const
{
    const auto add_like = [](footprints& to, const matrix_view& like, const void* array, value_type type,
                             const char* name) {
        if (array != nullptr) {
            to.push_back(footprints_of(like.with_values(const_cast<void*>(array), type), "").back());
            to.back().array = name;
        }
    };
    const auto add = [](footprints& to, const void* array, int64_t bytes, const char* name) {
        if (array != nullptr) {
            to.push_back({name, "", array, bytes});
        }
    };
    const matrix_view& source = job_.source;
    // Every route reads an element of a dense source before it writes that of the target.
    const bool is_in_place = source.is_dense() && source.values == target.values &&
                             is_described_alike(source, target) && !job_.has_lists() && !job_.symmetric &&
                             !job_.target_flipped;
    footprints inputs = is_in_place ? footprints() : footprints_of(source, "source");
    add_like(inputs, source, rule_.mask, SPROCKET_BOOL, "rule.mask");
    add_like(inputs, source, rule_.scores, job_.scores.given, "rule.scores");
    add(inputs, rule_.row_scale, job_.rows * bytes_of(rule_.scale_type), "rule.row_scale");
    add(inputs, rule_.column_scale, job_.columns * bytes_of(rule_.scale_type), "rule.column_scale");
    add(inputs, rule_.selected_rows, job_.rows * job_.row_list.element_bytes(), "rule.selected_rows");
    add(inputs, rule_.selected_columns, job_.columns * job_.column_list.element_bytes(), "rule.selected_columns");
    footprints outputs = footprints_of(target, "target");
    add_like(outputs, target, given.origins, SPROCKET_INT64, "target.origins");
    add(outputs, given.destinations, source.value_count() * bytes_of(SPROCKET_INT64), "target.destinations");
    add(outputs, rule_.cuts, job_.cuts * bytes_of(SPROCKET_FLOAT64), "rule.cuts");
    add(outputs, outcome, sizeof *outcome, "outcome");
    add(outputs, rule_.defect, sizeof(int32_t), "rule.defect");
    require_apart(outputs, inputs);
}

} // namespace sprocket::detail
