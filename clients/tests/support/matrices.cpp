#include "tests/support/matrices.hpp"

#include <algorithm>
#include <cstring>

namespace clients::tests {
namespace {

guarded place(const image& content, const layout& how, role use)
{
    return guarded(use == role::input ? content : blank(content), how.misaligned);
}

image offsets_of(const csr_matrix& a, const layout& how)
{
    return index_image(a.offsets, how.base, how.offset_type);
}

image indices_of(const index_list& indices, const layout& how)
{
    return index_image(indices, how.base, how.index_type);
}

int leading_dimension(const dense_matrix& a, const layout& how)
{
    return std::max(1, static_cast<int>(how.order == SPROCKET_ROW_MAJOR ? a.columns : a.rows)) + how.gap;
}

image elements_of(const dense_matrix& a, const layout& how)
{
    image packed = value_image(a.values, how.type);
    if (packed.bytes.empty()) {
        return packed;
    }
    const std::int64_t width = format_of(how.type).bytes();
    const std::int64_t ld = leading_dimension(a, how);
    const auto byte_of = [&](std::int64_t row, std::int64_t column) {
        return width * (how.order == SPROCKET_ROW_MAJOR ? row * ld + column : column * ld + row);
    };
    image spread{how.type, std::vector<unsigned char>(byte_of(a.rows - 1, a.columns - 1) + width, garbage)};
    for (std::int64_t row = 0; row < a.rows; ++row) {
        for (std::int64_t column = 0; column < a.columns; ++column) {
            std::memcpy(&spread.bytes[byte_of(row, column)], &packed.bytes[width * (row * a.columns + column)], width);
        }
    }
    return spread;
}

testing::AssertionResult all_of(std::initializer_list<std::pair<const char*, testing::AssertionResult>> arrays)
{
    std::string faults;
    for (const auto& [name, result] : arrays) {
        if (!result) {
            faults += std::string("\n  ") + name + ": " + result.message();
        }
    }
    return faults.empty() ? testing::AssertionSuccess() : testing::AssertionFailure() << faults;
}

} // namespace

guarded_csr::guarded_csr(const csr_matrix& a, const layout& how, role use)
    : form(how), m(static_cast<int>(a.rows)), n(static_cast<int>(a.columns)), nnz(static_cast<int>(a.entries())),
      offsets(place(offsets_of(a, how), how, use)), indices(place(indices_of(a.indices, how), how, use)),
      values(place(value_image(a.values, how.type), how, use))
{
}

testing::AssertionResult guarded_csr::holds(const csr_matrix& expected) const
{
    return all_of({{"offsets", offsets.holds(offsets_of(expected, form))},
                   {"indices", indices.holds(indices_of(expected.indices, form))},
                   {"values", values.holds(value_image(expected.values, form.type))}});
}

guarded_coo::guarded_coo(const coo_matrix& a, const layout& how, role use)
    : form(how), m(static_cast<int>(a.rows)), n(static_cast<int>(a.columns)), nnz(static_cast<int>(a.entries())),
      rows(place(indices_of(a.row_indices, how), how, use)),
      columns(place(indices_of(a.column_indices, how), how, use)),
      values(place(value_image(a.values, how.type), how, use))
{
}

testing::AssertionResult guarded_coo::holds(const coo_matrix& expected) const
{
    return all_of({{"rows", rows.holds(indices_of(expected.row_indices, form))},
                   {"columns", columns.holds(indices_of(expected.column_indices, form))},
                   {"values", values.holds(value_image(expected.values, form.type))}});
}

guarded_dense::guarded_dense(const dense_matrix& a, const layout& how, role use)
    : form(how), m(static_cast<int>(a.rows)), n(static_cast<int>(a.columns)), ld(leading_dimension(a, how)),
      values(place(elements_of(a, how), how, use))
{
}

testing::AssertionResult guarded_dense::holds(const dense_matrix& expected) const
{
    return values.holds(elements_of(expected, form));
}

} // namespace clients::tests
