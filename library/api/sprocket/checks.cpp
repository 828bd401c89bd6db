#include "api/sprocket/checks.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace sprocket::detail {

namespace {

/// Leaves room to multiply any count by an element's size, or to add two.
constexpr int64_t largest_count = int64_t{1} << 58;

void require_of(bool holds, const std::string& name, const char* rest,
                sprocket_status otherwise = SPROCKET_INVALID_ARGUMENT)
{
    if (!holds) {
        throw error(otherwise, name + rest);
    }
}

void require_count(int64_t count, const std::string& name, int64_t times = 1)
{
    require_of(count >= 0, name, " is negative");
    require_of(count <= largest_count / greater<int64_t>(times, 1), name, " is too large to address",
               SPROCKET_OVERFLOW);
}

void require_array(const void* array, int64_t count, int element_bytes, const std::string& name)
{
    require_of(array != nullptr || count == 0, name, " is null");
    require_of(reinterpret_cast<std::uintptr_t>(array) % element_bytes == 0, name,
               " is not aligned to the size of its elements");
}

void attach(index_array& indices, void* array, int64_t count, const std::string& name)
{
    require_array(array, count, indices.element_bytes(), name);
    indices.data = array;
}

void describe_dense(const sprocket_matrix& matrix, const std::string& name, any_view& view)
{
    const int64_t line = view.column_major ? matrix.rows : matrix.columns;
    require_of(matrix.value_type != SPROCKET_PATTERN, name, " is dense, so it needs values", SPROCKET_NOT_SUPPORTED);
    view.leading_dimension = matrix.leading_dimension == 0 ? line : matrix.leading_dimension;
    require_of(view.leading_dimension >= line, name,
               view.column_major ? ".leading_dimension is less than a column"
                                 : ".leading_dimension is less than a row");
    require_count(view.leading_dimension, name, view.column_major ? matrix.columns : matrix.rows);
    view.entries = matrix.rows * matrix.columns;
}

void describe_sparse(const sprocket_matrix& matrix, const std::string& name, any_view& view)
{
    require_between(matrix.index_type, SPROCKET_INDEX32, SPROCKET_INDEX64, name + ".index_type");
    require_of(matrix.base == 0 || matrix.base == 1, name, ".base is neither 0 nor 1");
    view.column_indices = {nullptr, matrix.index_type == SPROCKET_INDEX64, matrix.base};
    if (matrix.format == SPROCKET_COO) {
        view.row_indices = view.column_indices;
    } else {
        require_between(matrix.offset_type, SPROCKET_INDEX32, SPROCKET_INDEX64, name + ".offset_type");
        view.offsets = {nullptr, matrix.offset_type == SPROCKET_INDEX64, matrix.base};
    }

    if (matrix.format == SPROCKET_CSC) {
        view.format = SPROCKET_CSR;
        std::swap(view.rows, view.columns);
    } else if (matrix.format == SPROCKET_BSR) {
        require_of(matrix.block_height > 0 && matrix.block_width > 0, name,
                   ".block_height and block_width must be positive");
        view.block_height = matrix.block_height;
        view.block_width = matrix.block_width;
    } else if (matrix.format == SPROCKET_SLICED_ELL) {
        require_count(matrix.slice_height, name + ".slice_height");
        view.slice_height = matrix.slice_height != 0 ? matrix.slice_height : greater<int64_t>(matrix.rows, 1);
    }
    const int64_t indexed = greater(divide_up(view.columns, view.block_width), view.has_offsets() ? 0 : view.rows);
    // Not 2^31 in base 0 either: kernels count such lines, and go one past an index, in 32 bits.
    require_of(view.column_indices.wide || indexed <= INT32_MAX, name,
               ".index_type is too narrow for the matrix's shape", SPROCKET_OVERFLOW);
}

void check_keep(const sprocket_rule& rule, const any_view& source)
{
    switch (rule.keep) {
    case SPROCKET_KEEP_ABOVE: require(!std::isnan(rule.threshold), "rule.threshold is NaN"); break;
    case SPROCKET_KEEP_RELATIVE:
        require(rule.threshold >= 0 && rule.threshold <= 1, "rule.threshold is not between 0 and 1");
        break;
    case SPROCKET_KEEP_N_OF_M:
        require(rule.group > 0, "rule.group is not positive");
        require(rule.count <= rule.group, "rule.count is greater than rule.group");
        [[fallthrough]];
    case SPROCKET_KEEP_LARGEST:
    case SPROCKET_KEEP_LARGEST_PER_ROW: require(rule.count >= 0, "rule.count is negative"); break;
    case SPROCKET_KEEP_BAND:
        require(rule.lowest_diagonal <= rule.highest_diagonal, "rule.lowest_diagonal is above rule.highest_diagonal");
        break;
    case SPROCKET_KEEP_MASK: require_array(rule.mask, source.value_count(), 1, "rule.mask"); break;
    default: break;
    }
}

/// docs/native-api.md lists these.
void refuse_senseless(const conversion& job)
{
    const auto refuse = [](bool senseless, const char* why) { require(!senseless, why, SPROCKET_NOT_SUPPORTED); };
    const sprocket_rule& rule = job.rule;
    const value_type type = job.source.values.type;
    const bool to_pattern = job.target.values.type == SPROCKET_PATTERN;
    const bool sparse = job.source.format != SPROCKET_DENSE;
    const bool keeps_duplicates = sparse && rule.assembly == SPROCKET_ASSEMBLE_SORT;
    const bool compares = rule.assembly == SPROCKET_ASSEMBLE_LEAST || rule.assembly == SPROCKET_ASSEMBLE_GREATEST;

    refuse(job.target.values.type != type && !to_pattern,
           "target.value_type is neither the source's nor SPROCKET_PATTERN, and values are never cast");
    refuse(type == SPROCKET_PATTERN && needs_values(rule.keep), "rule.keep looks at values, and the source has none");
    refuse(to_pattern && rule.refreshable != 0, "rule.refreshable is set, and the target has no values to refresh");
    refuse(sparse && compares && is_complex(type), "rule.assembly compares values, and complex numbers have no order");
    refuse(sparse && rule.assembly != SPROCKET_ASSEMBLE_NONE && rule.keep == SPROCKET_KEEP_MASK,
           "rule.mask names stored entries, which rule.assembly would move before the mask is applied");
    refuse(keeps_duplicates && (job.target.format == SPROCKET_DENSE || job.target.format == SPROCKET_BSR),
           "rule.assembly keeps duplicates, which a dense or BSR target cannot hold");
    refuse(keeps_duplicates && rule.keep == SPROCKET_KEEP_N_OF_M,
           "rule.assembly keeps duplicates, and N of M needs one entry a column");
}

} // namespace

void require_struct(const void* given, std::size_t known_bytes, const std::string& name)
{
    constexpr std::size_t largest_struct = 4096;
    require_of(given != nullptr, name, " is null");
    const std::size_t size = *static_cast<const std::size_t*>(given);
    require_of(size >= known_bytes && size <= largest_struct, name, ".struct_size is not the size of the struct");
    const auto* const bytes = static_cast<const char*>(given);
    require_of(std::all_of(bytes + known_bytes, bytes + size, [](char byte) { return byte == 0; }), name,
               " sets a field that this release does not know", SPROCKET_NOT_SUPPORTED);
}

any_view checked_shape(const sprocket_matrix* matrix, const std::string& name)
{
    require_struct(matrix, name);
    require_between(matrix->format, SPROCKET_DENSE, SPROCKET_SLICED_ELL, name + ".format");
    require_between(matrix->value_type, SPROCKET_PATTERN, SPROCKET_BOOL, name + ".value_type");
    require_count(matrix->rows, name + ".rows");
    require_count(matrix->columns, name + ".columns");
    any_view view{matrix->format, matrix->rows, matrix->columns, 0, {nullptr, matrix->value_type}};
    if (matrix->format == SPROCKET_DENSE || matrix->format == SPROCKET_BSR) {
        require_between(matrix->order, SPROCKET_ROW_MAJOR, SPROCKET_COLUMN_MAJOR, name + ".order");
        view.column_major = matrix->order == SPROCKET_COLUMN_MAJOR;
    }
    (matrix->format == SPROCKET_DENSE ? describe_dense : describe_sparse)(*matrix, name, view);
    return view;
}

value_array checked_values(const void* values, value_type type, int64_t count, const std::string& name)
{
    if (type == SPROCKET_PATTERN) {
        return {};
    }
    require_array(values, count, bytes_of(type), name);
    return {values, type};
}

any_view checked_matrix(const sprocket_matrix* matrix, const std::string& name, bool with_values)
{
    any_view view = checked_shape(matrix, name);
    if (view.format != SPROCKET_DENSE) {
        const int64_t entries = matrix->entries;
        require_count(entries, name + ".entries", view.values_per_entry());
        view.entries = entries;
        if (view.has_offsets()) {
            attach(view.offsets, matrix->offsets, entries, name + ".offsets");
        } else {
            attach(view.row_indices, matrix->row_indices, entries, name + ".row_indices");
        }
        if (matrix->format == SPROCKET_CSC) {
            attach(view.column_indices, matrix->row_indices, entries, name + ".row_indices");
        } else {
            attach(view.column_indices, matrix->column_indices, entries, name + ".column_indices");
        }
    }
    if (with_values) {
        view.values = checked_values(matrix->values, view.values.type, view.value_count(), name + ".values");
    }
    return view;
}

conversion checked_conversion(const sprocket_matrix* source, const sprocket_rule* rule, const sprocket_matrix* target)
{
    conversion job{checked_matrix(source, "source"), checked_shape(target, "target"), {}, false, false};
    require(!job.source.has_offsets() || job.source.entries.bound <= job.source.offsets.limit(),
            "source.entries does not fit source.offset_type", SPROCKET_OVERFLOW);
    if (rule != nullptr) {
        require_struct(rule, "rule");
        require_between(rule->assembly, SPROCKET_ASSEMBLE_NONE, SPROCKET_ASSEMBLE_GREATEST, "rule.assembly");
        require_between(rule->keep, SPROCKET_KEEP_STORED, SPROCKET_KEEP_MASK, "rule.keep");
        require_between(rule->operation, SPROCKET_NO_TRANSPOSE, SPROCKET_CONJUGATE_TRANSPOSE, "rule.operation");
        check_keep(*rule, job.source);
        job.rule = *rule;
    }

    const bool transposes = job.rule.operation != SPROCKET_NO_TRANSPOSE;
    require(target->rows == (transposes ? source->columns : source->rows) &&
                target->columns == (transposes ? source->rows : source->columns),
            "target.rows and target.columns are not those of the source after rule.operation");
    job.source_flipped = source->format == SPROCKET_CSC;
    job.target_flipped = transposes != (target->format == SPROCKET_CSC);
    refuse_senseless(job);
    return job;
}

any_view checked_target(const sprocket_matrix* target, const sprocket_matrix& planned)
{
    const auto kind = [](const any_view& a) {
        return std::tuple(a.rows, a.columns, a.values.type, a.offsets.wide, a.column_indices.wide,
                          a.column_indices.base, a.column_major, a.leading_dimension, a.block_height, a.block_width,
                          a.slice_height);
    };
    const any_view view = checked_matrix(target, "target");
    require(target->format == planned.format && kind(view) == kind(checked_shape(&planned, "target")),
            "target differs from the plan's in more than its arrays and entries");
    require(!view.has_offsets() || view.offsets, "target.offsets is null");
    return view;
}

} // namespace sprocket::detail
