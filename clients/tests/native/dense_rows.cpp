// The largest of each row of a dense matrix, at the lengths where a row changes hands.
#include "tests/support/whole_rule.hpp"

namespace clients::tests {
namespace {

using generate::content;
using sprocket::rule;
using std::int64_t;

form row_major(sprocket_value_type type, int turn)
{
    form dense(SPROCKET_DENSE, type);
    dense.order = SPROCKET_ROW_MAJOR;
    dense.gap = turn % 3 == 0 ? 3 : 0;
    dense.misaligned = turn % 5 == 0;
    return dense;
}

form target_for(sprocket_value_type type, int turn)
{
    return turn % 3 == 0 ? row_major(type, turn / 3)
                         : form(turn % 3 == 1 ? SPROCKET_CSR : SPROCKET_COO, turn % 7 == 0 ? SPROCKET_PATTERN : type)
                               .varied(turn);
}

TEST(native_dense_rows, keep_few_half_or_most_of_their_elements)
{
    constexpr sprocket_value_type types[] = {SPROCKET_FLOAT32, SPROCKET_BFLOAT16, SPROCKET_INT32,      SPROCKET_FLOAT16,
                                             SPROCKET_INT16,   SPROCKET_INT8,     SPROCKET_FLOAT8_E5M2};
    constexpr content kinds[] = {content::uniform, content::ties, content::special, content::uniform};
    int turn = 0;
    for (const int64_t columns : {1, 7, 32, 33, 64, 200, 1024, 1025, 2056, 4100, 8200, 32768, 32769}) {
        for (const int64_t count : {int64_t{1}, columns / 32, columns / 2, columns - 1, columns + 1}) {
            const sprocket_value_type type = types[(++turn + columns) % 7];
            // Its rows are full, or so nearly empty that zeros stay.
            const auto length = [=](int64_t row) { return row % 3 == 1 ? columns / 50 : columns; };
            const coo_matrix a =
                sorted_matrix({"rows", 2 + 3000 / (columns + 20), columns, length}, type, kinds[turn % 4], turn);
            expect_conversion(a, row_major(type, turn / 2), rule().keep_largest_per_row(count), target_for(type, turn),
                              turn % 2 == 0 ? way::convert : way::count_and_fill);
        }
    }
}

TEST(native_dense_rows, end_in_a_shorter_group)
{
    int turn = 0;
    for (const int64_t group : {40, 1100}) {
        for (const int64_t rest : {int64_t{1}, group - 1}) {
            for (const sprocket_value_type type :
                 {SPROCKET_FLOAT32, SPROCKET_FLOAT16, SPROCKET_UINT32, SPROCKET_COMPLEX128}) {
                const int64_t columns = 2 * group + rest;
                const coo_matrix a = sorted_matrix({"full", 3, columns, [=](int64_t) { return columns; }}, type);
                ++turn;
                expect_conversion(a, row_major(type, turn), rule().keep_n_of_m(group / 3, group),
                                  target_for(type, turn + turn / 3), way::convert);
            }
        }
    }
}

TEST(native_dense_rows, take_values_of_any_size_in_either_order)
{
    int turn = 0;
    for (const sprocket_value_type type : {SPROCKET_UINT8, SPROCKET_FLOAT16, SPROCKET_FLOAT32, SPROCKET_FLOAT64,
                                           SPROCKET_INT64, SPROCKET_COMPLEX64, SPROCKET_COMPLEX128}) {
        for (const int64_t columns : {50, 512, 1500, 9000, 33000}) {
            const content kind = ++turn % 2 == 0 ? content::ties : content::special;
            const coo_matrix a =
                sorted_matrix({"full", 2, columns, [=](int64_t) { return columns; }}, type, kind, turn);
            const rule keep = rule().keep_largest_per_row(columns / 3);
            form from = row_major(type, turn);
            expect_conversion(a, from, keep, target_for(type, turn), way::convert);
            from.order = SPROCKET_COLUMN_MAJOR;
            expect_conversion(a, from, keep, form(SPROCKET_CSR, type), way::convert);
        }
    }
}

TEST(native_dense_rows, rank_complex_values_by_their_modulus)
{
    constexpr content kinds[] = {content::uniform, content::ties, content::special, content::uniform};
    int turn = 0;
    for (const int64_t columns : {33, 256, 257, 513, 2049, 4097, 8192, 8193, 16385}) {
        for (const sprocket_value_type type : {SPROCKET_COMPLEX64, SPROCKET_COMPLEX128}) {
            // Zeros stay in the second row.
            const auto length = [=](int64_t row) { return row == 1 ? columns / 50 : columns; };
            ++turn;
            const coo_matrix a = sorted_matrix({"rows", 3, columns, length}, type, kinds[turn / 2 % 4], turn);
            const rule keep = rule().keep_largest_per_row(columns / 2);
            expect_conversion(a, row_major(type, turn), keep, target_for(type, turn), way::convert);
            expect_conversion(a, row_major(type, turn + 1), keep, target_for(type, turn + 1), way::count_and_fill);
        }
    }
}

TEST(native_dense_rows, share_the_ties_of_a_group_among_its_pieces)
{
    constexpr int64_t group = 50000;
    constexpr int64_t columns = group + 17000;
    int turn = 0;
    for (const sprocket_value_type type : {SPROCKET_FLOAT32, SPROCKET_UINT16, SPROCKET_INT8, SPROCKET_FLOAT64}) {
        for (const content kind : {content::ties, content::special}) {
            // Zeros stay in the second row.
            const auto length = [](int64_t row) { return row == 0 ? columns : columns / 50; };
            const coo_matrix a = sorted_matrix({"rows", 2, columns, length}, type, kind, ++turn);
            expect_conversion(a, row_major(type, turn), rule().keep_n_of_m(group / (1 + turn), group),
                              target_for(type, turn), way::convert);
        }
    }
}

TEST(native_dense_rows, are_scaled_in_passing)
{
    dice roll(1);
    int turn = 0;
    for (const int64_t columns : {5, 136, 1003, 2200, 32800, 33000}) {
        for (const sprocket_value_type type : {SPROCKET_FLOAT32, SPROCKET_BFLOAT16, SPROCKET_FLOAT16}) {
            ++turn;
            whole_case c{columns > 3000 ? 1 : 7, columns, row_major(type, turn), form(SPROCKET_CSR, type)};
            // A column-major source takes the route by a mask.
            c.from.order = columns == 33000 ? SPROCKET_COLUMN_MAJOR : SPROCKET_ROW_MAJOR;
            c.rule = {rule().drop_share_per_row(turn % 4 == 0 ? 0.99 : 0.5)};
            c.rule.scale_type = SPROCKET_FLOAT32;
            c.scales_columns = turn % 4 != 1;
            c.scales_rows = turn % 4 < 2;
            c.has_specials = turn % 5 < 2;
            c.is_in_place = turn % 2 == 0;
            c.to = c.is_in_place ? c.from : c.to;
            EXPECT_TRUE(expect_whole_conversion(c, roll));
        }
    }
}

} // namespace
} // namespace clients::tests
