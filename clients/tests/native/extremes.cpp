// Groups, runs of duplicates and blocks of the sizes at which their work changes hands.
#include "tests/support/conversions.hpp"

namespace clients::tests {
namespace {

using sprocket::rule;
using std::int64_t;

constexpr sprocket_value_type types[] = {SPROCKET_FLOAT32, SPROCKET_FLOAT16, SPROCKET_INT8, SPROCKET_FLOAT64,
                                         SPROCKET_COMPLEX128};

generate::content content_for(int turn)
{
    return turn % 2 == 0 ? generate::content::ties : generate::content::special;
}

form row_major(sprocket_value_type type, int gap)
{
    form dense(SPROCKET_DENSE, type);
    dense.order = SPROCKET_ROW_MAJOR;
    dense.gap = gap;
    return dense;
}

TEST(native_extremes, groups_of_any_size_keep_their_largest)
{
    int turn = 0;
    for (const auto& [count, group] : {std::pair(1, 1),
                                       {1, 2},
                                       {3, 4},
                                       {3, 7},
                                       {4, 8},
                                       {9, 9},
                                       {8, 16},
                                       {5, 20},
                                       {1, 31},
                                       {16, 32},
                                       {32, 32},
                                       {31, 32},
                                       {20, 33},
                                       {64, 128},
                                       {300, 700}}) {
        for (const int64_t columns : {int64_t{group} * (700 / group), int64_t{group} * (150 / group) + 2}) {
            const sprocket_value_type type = types[++turn % 5];
            const coo_matrix a = sorted_matrix(generate::ragged("groups", 9, columns, columns * 3 / 4), type,
                                               content_for(turn / 2), turn);
            const rule keep = rule().keep_n_of_m(count, group);
            const form dense = row_major(type, turn % 3 == 0 ? 3 : 0);
            const sprocket_format sparse = turn % 4 == 0 ? SPROCKET_COO : SPROCKET_CSR;
            const sprocket_value_type kept_type = turn % 7 == 0 ? SPROCKET_PATTERN : type;
            expect_conversion(a, dense, keep, form(sparse, kept_type).varied(turn), way::count_and_fill);
            expect_conversion(a, dense, keep, row_major(type, turn / 2 % 2), way::convert);
            expect_conversion(a, form(SPROCKET_CSR, type).varied(turn), keep, form(SPROCKET_CSR, type),
                              way(turn % ways));
        }
    }
}

TEST(native_extremes, every_group_of_a_network_keeps_its_largest)
{
    constexpr sprocket_value_type narrow[] = {SPROCKET_FLOAT16, SPROCKET_UINT16, SPROCKET_FLOAT8_E5M2, SPROCKET_INT16,
                                              SPROCKET_BFLOAT16};
    for (int group = 1; group <= 32; ++group) {
        for (const sprocket_value_type type :
             {narrow[group % 5], SPROCKET_FLOAT32, SPROCKET_COMPLEX64, SPROCKET_COMPLEX128}) {
            const generate::content kind = group % 3 == 0 ? generate::content::uniform : content_for(group);
            const coo_matrix a = sorted_matrix(generate::ragged("groups", 8, 150, 120), type, kind, group);
            expect_conversion(a, row_major(type, 0), rule().keep_n_of_m(1 + 37 % group * 7 % group, group),
                              form(SPROCKET_CSR, type), way::convert);
        }
    }
}

TEST(native_extremes, rows_may_end_anywhere_in_a_group)
{
    int turn = 0;
    for (const sprocket_value_type type :
         {SPROCKET_INT8, SPROCKET_FLOAT16, SPROCKET_FLOAT32, SPROCKET_COMPLEX64, SPROCKET_COMPLEX128}) {
        for (const auto& [rows, columns] : {std::pair(700, 11), {5, 1201}, {2, 16411}}) {
            const int group = 3 + ++turn * 7 % 30;
            const coo_matrix a = sorted_matrix(generate::ragged("groups", rows, columns, columns * 3 / 4), type);
            const form dense = row_major(type, turn % 2 * 3);
            const rule keep = rule().keep_n_of_m(group * 2 / 3, group);
            expect_conversion(a, dense, keep, form(SPROCKET_CSR, type).varied(turn), way::convert);
            expect_conversion(a, dense, keep, row_major(type, turn / 2 % 2), way::convert);
        }
    }
}

TEST(native_extremes, doubles_in_a_group_may_differ_only_in_their_last_bits)
{
    coo_matrix a = sorted_matrix(generate::ragged("groups", 8, 150, 120), SPROCKET_FLOAT64, generate::content::ties);
    for (std::size_t i = 0; i < a.values.size(); ++i) {
        a.values[i] *= 1 + static_cast<double>(i * i % 5) * 0x1p-45;
    }
    for (const int group : {2, 5, 12, 32}) {
        expect_conversion(a, row_major(SPROCKET_FLOAT64, 0), rule().keep_n_of_m(group / 2, group),
                          form(SPROCKET_CSR, SPROCKET_FLOAT64), way::convert);
    }
}

TEST(native_extremes, complex_doubles_in_a_group_may_have_any_exponent)
{
    const coo_matrix plain = sorted_matrix(generate::ragged("groups", 8, 150, 120), SPROCKET_COMPLEX128);
    for (const double scale : {0x1p-1000, 0x1p-399, 0x1p501, 0x1p1020}) {
        coo_matrix a = plain;
        for (number& value : a.values) {
            value *= scale;
        }
        for (const int group : {7, 27, 75}) {
            expect_conversion(a, row_major(SPROCKET_COMPLEX128, 0), rule().keep_n_of_m(group / 2, group),
                              form(SPROCKET_CSR, SPROCKET_COMPLEX128), way::convert);
        }
    }
}

TEST(native_extremes, a_threshold_goes_from_dense_to_dense_in_either_order)
{
    int turn = 0;
    for (const sprocket_value_type type : types) {
        for (const sprocket_order order : {SPROCKET_ROW_MAJOR, SPROCKET_COLUMN_MAJOR}) {
            const coo_matrix a = sorted_matrix(generate::ragged("dense", 70, 90, 60), type, content_for(++turn / 2));
            form from = row_major(type, turn % 3);
            form to = row_major(type, turn / 2 % 2);
            from.order = to.order = order;
            expect_conversion(a, from, rule().keep_above(0.5), to, turn % 2 == 0 ? way::convert : way::count_and_fill);
            expect_conversion(a, from, rule().transpose(), to, way::convert);
        }
    }
}

TEST(native_extremes, runs_of_any_length_merge_by_every_rule)
{
    coo_matrix a{3, 50};
    int64_t position = 0;
    for (const int64_t length : {1, 33, 2, 256, 257, 1, 2048, 2049, 64, 4097, 1, 3000}) {
        a.row_indices.insert(a.row_indices.end(), length, position % 3);
        a.column_indices.insert(a.column_indices.end(), length, position / 3 % 2 + position / 6 * 40);
        ++position;
    }
    a.values.resize(a.row_indices.size());
    int turn = 0;
    for (const sprocket_assembly how : {SPROCKET_ASSEMBLE_SUM, SPROCKET_ASSEMBLE_FIRST, SPROCKET_ASSEMBLE_LAST,
                                        SPROCKET_ASSEMBLE_LEAST, SPROCKET_ASSEMBLE_GREATEST}) {
        for (const sprocket_value_type type : types) {
            if (type != SPROCKET_COMPLEX128 || how < SPROCKET_ASSEMBLE_LEAST) {
                const form to(++turn % 3 == 0 ? SPROCKET_COO : SPROCKET_CSR, type);
                const coo_matrix drawn = with_values(a, type, generate::content::uniform, turn);
                for (const way by : {way(turn % 2), way(2 + turn % 2)}) {
                    expect_conversion(drawn, form(SPROCKET_COO, type), rule().assemble(how), to.varied(turn), by);
                }
            }
        }
    }
}

TEST(native_extremes, blocks_may_be_far_taller_than_a_wave)
{
    int turn = 0;
    for (const auto& [height, width] : {std::pair(257, 1), {300, 2}, {260, 7}, {256, 3}, {4096, 1}}) {
        const sprocket_value_type type = types[turn++];
        form blocks = form(SPROCKET_BSR, type).varied(turn);
        blocks.block_height = height;
        blocks.block_width = width;
        const coo_matrix a = sorted_matrix(generate::ragged("tall", 333, height > 300 ? 20 : 900, 2), type);
        expect_conversion(a, form(SPROCKET_CSR, type).varied(turn), rule(), blocks, way(turn % ways));
    }
}

} // namespace
} // namespace clients::tests
