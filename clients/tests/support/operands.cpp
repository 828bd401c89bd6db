#include "tests/support/operands.hpp"

#include "reference/convert.hpp"
#include "tests/support/sums.hpp"

namespace clients::tests {

sprocket_context* algebra_context()
{
    // Never destroyed, since the runtime may have shut down by then.
    static const auto* const context = new sprocket::context(test_stream());
    return context->get();
}

operand::operand(const csr_matrix& a, sprocket_format format, const layout& how, role use)
{
    matrix.struct_size = sizeof matrix;
    matrix.format = format;
    matrix.value_type = how.type;
    matrix.offset_type = how.offset_type;
    matrix.index_type = how.index_type;
    matrix.base = how.base;
    matrix.order = how.order;
    matrix.rows = a.rows;
    matrix.columns = a.columns;
    matrix.entries = a.entries();
    if (format == SPROCKET_DENSE) {
        const auto& arrays = arrays_.emplace<guarded_dense>(reference::to_dense(a), how, use);
        matrix.leading_dimension = arrays.ld;
        matrix.values = arrays.values.data();
    } else if (format == SPROCKET_COO) {
        const auto& arrays = arrays_.emplace<guarded_coo>(reference::to_coo(a), how, use);
        matrix.row_indices = arrays.rows.data();
        matrix.column_indices = arrays.columns.data();
        matrix.values = arrays.values.data();
    } else {
        const auto& arrays =
            arrays_.emplace<guarded_csr>(format == SPROCKET_CSC ? reference::transpose(a) : a, how, use);
        matrix.offsets = arrays.offsets.data();
        (format == SPROCKET_CSC ? matrix.row_indices : matrix.column_indices) = arrays.indices.data();
        matrix.values = arrays.values.data();
    }
}

csr_matrix download(const guarded_csr& a, std::int64_t entries)
{
    const auto integers = [&](const guarded& array) {
        index_list list;
        for (const number stored : numbers_in(array.download())) {
            list.push_back(static_cast<std::int64_t>(stored.real()) - a.form.base);
        }
        return list;
    };
    csr_matrix found{a.m, a.n, integers(a.offsets), integers(a.indices), numbers_in(a.values.download())};
    found.indices.resize(entries);
    found.values.resize(entries);
    return found;
}

} // namespace clients::tests
