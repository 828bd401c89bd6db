// The routines that choose their arithmetic by the sizes, and not by the widths of the arrays alone.
#include "tests/support/conversions.hpp"

namespace clients::tests {
namespace {

using sprocket::rule;
using std::int64_t;

form with_indices(form how, bool wide, int base)
{
    how.offset_type = how.index_type = wide ? SPROCKET_INDEX64 : SPROCKET_INDEX32;
    how.base = base;
    return how;
}

/// visit(from, to) for each pair of widths that can hold `columns`, with a change of base.
template <class Visit>
void for_each_width(const form& from, const form& to, int64_t columns, Visit visit)
{
    for (int widths = columns < INT32_MAX ? 0 : 3; widths < 4; ++widths) {
        const int base = widths % 3 == 0 ? 1 : 0;
        visit(with_indices(from, widths / 2 == 1, base), with_indices(to, widths % 2 == 1, 1 - base));
    }
}

TEST(native_widths, rows_of_every_length_are_sorted_into_the_target)
{
    const index_list lengths = {1, 0, 2, 40, 1, 41, 64, 65, 128, 200, 300, 1024, 1025, 2305, 4353, 9000, 7, 1};
    for (const int64_t columns : {int64_t{1} << 22, int64_t{1} << 27, int64_t{1} << 33}) {
        const generate::shape shape{"lengths", static_cast<int64_t>(lengths.size()), columns,
                                    [&](int64_t row) { return lengths[row]; }};
        for (const sprocket_value_type type : {SPROCKET_FLOAT32, SPROCKET_FLOAT64, SPROCKET_PATTERN}) {
            const sprocket_value_type stored = type == SPROCKET_PATTERN ? SPROCKET_FLOAT64 : type;
            const coo_matrix a = reference::to_coo(generate::sparse(shape, stored, generate::columns::duplicated));
            for_each_width(form(SPROCKET_CSR, stored), form(SPROCKET_CSR, type), columns,
                           [&](const form& from, const form& to) {
                               expect_conversion(a, from, rule().assemble(SPROCKET_ASSEMBLE_SORT), to, way::convert);
                           });
        }
    }
}

TEST(native_widths, rows_that_need_no_sorting_still_reach_the_target)
{
    const form csr(SPROCKET_CSR);
    for (const generate::shape& shape :
         {generate::shape{"lone", 1, 9, [](int64_t) { return 1; }},
          generate::shape{"singles", 5000, 9, [](int64_t) { return 1; }}, generate::ragged("sorted", 50, 300, 40)}) {
        for_each_width(csr, csr, shape.columns, [&](const form& from, const form& to) {
            expect_conversion(sorted_matrix(shape, SPROCKET_FLOAT32), from, rule().assemble(SPROCKET_ASSEMBLE_SORT), to,
                              way::count_and_fill);
        });
    }
}

TEST(native_widths, blocks_expand_on_both_sides_of_the_last_32_bit_column)
{
    for (const int64_t columns : {int64_t{INT32_MAX} - 1, int64_t{INT32_MAX} + 1, int64_t{1} << 40}) {
        for (const sprocket_value_type type : {SPROCKET_PATTERN, SPROCKET_INT8, SPROCKET_FLOAT16, SPROCKET_FLOAT32,
                                               SPROCKET_FLOAT64, SPROCKET_COMPLEX128}) {
            const coo_matrix a = sorted_matrix(generate::ragged("far", 60, columns, 15), type);
            for_each_width(
                form(SPROCKET_BSR, type), form(SPROCKET_CSR, type), columns,
                [&](const form& from, const form& to) { expect_conversion(a, from, rule(), to, way::convert); });
        }
    }
}

} // namespace
} // namespace clients::tests
