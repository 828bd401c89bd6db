#include "api/sprocket/algebra_call.hpp"

namespace sprocket::detail {

namespace {

context& checked_context(sprocket_context* context)
{
    require(context != nullptr, "context is null");
    return *context;
}

} // namespace

algebra_call::algebra_call(sprocket_context* context, const sprocket_algebra_options* options)
    : ctx_(checked_context(context)), current_(ctx_)
{
    if (options != nullptr) {
        options_ = read_struct(options, "options");
    }
    checked_values(options_.defect, SPROCKET_INT32, 0, "options.defect");
}

bool algebra_call::proceeds_with(std::size_t own_bytes, std::initializer_list<const operand*> operands)
{
    if (options_.workspace_query != nullptr || options_.workspace != nullptr) {
        std::size_t bytes = taken_bytes_ = own_bytes;
        for (const operand* const each : operands) {
            bytes += matrix_in_form::bytes(ctx_, each->view, each->wanted);
        }
        if (options_.workspace_query != nullptr) {
            *options_.workspace_query = bytes;
            return false;
        }
        require(options_.workspace_bytes >= bytes,
                "options.workspace_bytes is less than options.workspace_query would report");
    }
    for (const operand* const each : operands) {
        check_statement(ctx_, each->view, each->names);
    }
    ctx_.clear(options_.defect, options_.defect != nullptr ? sizeof(int32_t) : 0);
    return true;
}

const matrix_view& algebra_call::prepared(const operand& given)
{
    require(on_device() || !ctx_.is_capturing(), "a result in host memory needs a wait, so a graph cannot capture it",
            SPROCKET_NOT_SUPPORTED);
    allowance allowed{!on_device(), nullptr, options_.defect};
    if (options_.workspace != nullptr) {
        allowed.buffer = static_cast<char*>(options_.workspace) + taken_bytes_;
        taken_bytes_ += matrix_in_form::bytes(ctx_, given.view, given.wanted);
    }
    return *prepared_.emplace_back(ctx_, given.view, given.wanted, given.names, allowed);
}

const form* algebra_call::look_at_offsets(const matrix_view& a, std::size_t own_bytes)
{
    if (!offset_check::is_needed(a)) {
        return nullptr;
    }
    auto* const lent = static_cast<char*>(options_.workspace);
    step look = offsets_.emplace(ctx_, lent != nullptr ? lent + own_bytes : nullptr, ctx_, a)->look;
    look.defect = defect();
    run(ctx_, look);
    return static_cast<const form*>(look.verdict);
}

void algebra_call::check_offsets(const operand& given)
{
    if (!given.view.offsets) {
        return;
    }
    check_statement(ctx_, given.view, given.names);
    if (!on_device()) {
        inspected_form(ctx_, given.view, given.names);
    } else if (offset_check::is_needed(given.view)) {
        step look{operation::inspect, given.view};
        look.defect = defect();
        run(ctx_, look);
    }
}

void require_supported(bool holds, const std::string& sentence)
{
    require(holds, sentence.c_str(), SPROCKET_NOT_SUPPORTED);
}

bool is_floating(value_type type)
{
    return type == SPROCKET_FLOAT32 || type == SPROCKET_FLOAT64 || is_complex(type);
}

void require_summable(value_type type, bool takes_complex, const std::string& name)
{
    require_supported(is_floating(type) || type == SPROCKET_INT32 || type == SPROCKET_INT64,
                      name + ".value_type is not a 32 or 64-bit integer or floating-point type");
    require_supported(takes_complex || !is_complex(type),
                      name + ".value_type is complex, which this operation refuses");
}

operand checked_operand(const sprocket_matrix& matrix, const char* name, bool with_values)
{
    const matrix_view view = checked_source(matrix, name, with_values);
    require(view.entries == 0 || (view.rows != 0 && view.columns != 0),
            (name + std::string(" has entries, and a dimension of 0")).c_str());
    return {view, index_names::fields(name, matrix.format)};
}

dense_view checked_elements(const sprocket_matrix& matrix, const std::string& name)
{
    const matrix_view shape = checked_shape(matrix, name);
    if (shape.is_dense()) {
        return dense_of(checked_matrix(matrix, name));
    }
    require_supported(shape.kind == structure::compressed || shape.kind == structure::coordinates,
                      name + ".format pads its values; it must be dense, CSR, CSC or COO");
    require(matrix.entries >= 0, (name + ".entries is negative").c_str());
    return dense_view::row_major(1, matrix.entries, matrix.entries,
                                 checked_values(matrix.values, matrix.value_type, matrix.entries, name + ".values"));
}

operand checked_vector(const sprocket_matrix& vector, const char* name)
{
    const std::string owner = name;
    const dense_view elements = checked_elements(vector, owner);
    require(vector.rows == 1 || vector.columns == 1, (owner + " has neither one row nor one column").c_str());
    const bool is_row = vector.rows == 1 && (vector.columns != 1 || vector.column_indices != nullptr);
    if (vector.format == SPROCKET_DENSE) {
        return {view_of(is_row ? elements : elements.transposed()), {"", "", name}};
    }
    require_supported(vector.format == SPROCKET_COO, owner + ".format is neither dense nor COO");
    sprocket_matrix diagonal = vector;
    diagonal.rows = diagonal.columns = is_row ? vector.columns : vector.rows;
    diagonal.row_indices = diagonal.column_indices = is_row ? vector.column_indices : vector.row_indices;
    require(diagonal.rows != 0 || vector.entries == 0, (owner + " has entries, and a length of 0").c_str());
    const char* const field = is_row ? "column_indices" : "row_indices";
    checked_values(diagonal.row_indices, vector.index_type == SPROCKET_INDEX64 ? SPROCKET_INT64 : SPROCKET_INT32,
                   vector.entries, owner + "." + field);
    return {checked_source(diagonal, owner), {field, field, name}};
}

} // namespace sprocket::detail
