// Formats, rules, types and shapes against the references. What a table does not span takes turns within it.
#include "tests/support/turns.hpp"

namespace clients::tests {
namespace {

using generate::content;
using sprocket::rule;

const generate::shape& small_shape()
{
    static const generate::shape shape = generate::ragged("small", 23, 36, 9);
    return shape;
}

way way_of(int turn)
{
    return static_cast<way>(turn % ways);
}

rule operated(rule how, int turn)
{
    how.operation = static_cast<sprocket_operation>(turn % 3);
    return how;
}

std::vector<rule> keep_rules(sprocket_value_type type)
{
    std::vector<rule> rules = {rule(), rule().keep_band(-3, 7), rule().keep_masked(nullptr)};
    if (type != SPROCKET_PATTERN) {
        rules.insert(rules.end(),
                     {rule().keep_nonzero(), rule().keep_above(0.5), rule().keep_relative(0.5), rule().keep_largest(77),
                      rule().keep_largest_per_row(4), rule().keep_n_of_m(2, 4), rule().keep_n_of_m(3, 7)});
    }
    return rules;
}

/// Every form takes its turns, and now and then as a pattern.
std::vector<form> some_targets(sprocket_value_type type, int turn)
{
    const sprocket_value_type kept = turn % 13 == 0 ? SPROCKET_PATTERN : type;
    std::vector<form> targets = picks_of(turn + turn / 8, all_forms(kept), kept == SPROCKET_PATTERN ? 6 : 8);
    for (form& to : targets) {
        to = to.varied(turn + 1000);
    }
    return targets;
}

class by_type : public testing::TestWithParam<int> {
protected:
    const sprocket_value_type type = static_cast<sprocket_value_type>(GetParam());
    const int first_turn = 101 * GetParam();
};

TEST_P(by_type, every_format_converts_to_every_format)
{
    const coo_matrix a = sorted_matrix(small_shape(), type, content::special);
    for (const form& from : all_forms(type)) {
        for (const form& to : all_forms(type)) {
            const int turn = turn_of(type, from, to);
            expect_conversion(a, from.varied(turn), operated(rule(), turn), to.varied(-turn), way_of(turn + turn / 8));
        }
    }
}

TEST_P(by_type, every_rule_applies_to_every_source)
{
    for (const rule& how : keep_rules(type)) {
        for (const form& from : all_forms(type)) {
            const int turn = turn_of(type, how, from);
            const coo_matrix a = sorted_matrix(small_shape(), type, static_cast<content>(turn / 5 % 3), turn);
            for (const form& to : some_targets(type, turn)) {
                expect_conversion(a, from.varied(turn), operated(how, turn), to, way_of(turn / 3));
            }
        }
    }
}

TEST_P(by_type, every_assembly_applies_to_every_unsorted_source)
{
    // Each with its own turn. COO has two.
    const std::pair<sprocket_format, int> sources[] = {
        {SPROCKET_COO, 1}, {SPROCKET_CSR, 2}, {SPROCKET_CSC, 3}, {SPROCKET_SLICED_ELL, 4}, {SPROCKET_COO, 5}};
    const std::vector<rule> rules = keep_rules(type);
    const int last = format_of(type).parts == 2 ? SPROCKET_ASSEMBLE_LAST : SPROCKET_ASSEMBLE_GREATEST;
    for (int assembly = SPROCKET_ASSEMBLE_SORT; assembly <= last; ++assembly) {
        // A number cannot hold a large sum of 64-bit integers, and the NaN that a sum makes depends on the chip.
        const content summable = type == SPROCKET_INT64 ? content::ties : content::uniform;
        const content kind = assembly == SPROCKET_ASSEMBLE_SUM ? summable : content::special;
        for (const auto& [format, own_turn] : sources) {
            const int turn = first_turn + 5 * (assembly - SPROCKET_ASSEMBLE_SORT) + own_turn;
            rule how = operated(turn % 2 == 0 ? rule() : rules[turn / 2 % rules.size()], turn);
            const bool keeps_duplicates = assembly == SPROCKET_ASSEMBLE_SORT;
            if (how.keep == SPROCKET_KEEP_MASK || (keeps_duplicates && how.keep == SPROCKET_KEEP_N_OF_M)) {
                how = operated(rule(), turn);
            }
            for (form to : some_targets(type, turn)) {
                if (keeps_duplicates && (to.format == SPROCKET_DENSE || to.format == SPROCKET_BSR)) {
                    to.format = SPROCKET_COO;
                }
                expect_conversion(scrambled_matrix(small_shape(), type, kind, turn), form(format, type).varied(turn),
                                  how.assemble(static_cast<sprocket_assembly>(assembly)), to, way_of(turn / 3));
            }
        }
    }
}

TEST_P(by_type, two_of_four_reaches_every_target)
{
    const sprocket_value_type valued = type == SPROCKET_PATTERN ? SPROCKET_FLOAT16 : type;
    for (const form& to : all_forms(type)) {
        for (const content kind : {content::ties, content::special}) {
            const int turn = turn_of(to, type, static_cast<int>(kind));
            expect_conversion(sorted_matrix(generate::ragged("weights", 37, 124, 100), valued, kind, turn),
                              form(SPROCKET_DENSE, valued).varied(turn), operated(rule().keep_n_of_m(2, 4), turn),
                              to.varied(-turn), way_of(turn / 2 % 2));
        }
    }
}

TEST_P(by_type, rows_of_every_length_keep_their_largest)
{
    const sprocket_value_type valued = type == SPROCKET_PATTERN ? SPROCKET_FLOAT32 : type;
    const index_list lengths = {0, 5, 6, 16, 17, 32, 33, 64, 65, 128, 129, 256, 257, 512, 513, 2100, 32769, 9};
    const generate::shape shape{"lengths", static_cast<std::int64_t>(lengths.size()), 40000,
                                [&](std::int64_t row) { return lengths[row]; }};
    for (const content kind : {content::uniform, content::ties, content::special}) {
        const int turn = first_turn + static_cast<int>(kind) + 1;
        expect_conversion(sorted_matrix(shape, valued, kind), form(SPROCKET_CSR, valued).varied(turn),
                          rule().keep_largest_per_row(turn % 2 == 0 ? 5 : 200), form(SPROCKET_CSR, type),
                          way_of(turn % 2));
    }
}

INSTANTIATE_TEST_SUITE_P(native, by_type, testing::Range<int>(SPROCKET_PATTERN, last_value_type + 1),
                         [](const auto& info) { return format_of(static_cast<sprocket_value_type>(info.param)).name; });

std::vector<std::string> names_of(const std::vector<generate::shape>& shapes)
{
    std::vector<std::string> names;
    names.reserve(shapes.size());
    for (const generate::shape& shape : shapes) {
        names.push_back(shape.name);
    }
    return names;
}

std::string own_name(const testing::TestParamInfo<std::string>& info)
{
    return info.param;
}

class by_shape : public testing::TestWithParam<std::string> {
protected:
    void SetUp() override
    {
        if (shape.name.rfind("large", 0) == 0 && !has_gpu()) {
            GTEST_SKIP() << "millions of entries need a GPU";
        }
    }

    /// On the host executor, a shape meets one case in three.
    bool skips_turn() { return ++turn % 3 != 0 && !has_gpu() && shape.rows * shape.columns > 100; }

    const generate::shape& shape = generate::shape_named(GetParam());
    int turn = static_cast<int>((shape.rows + shape.columns + shape.name.back()) % 1000);
};

using by_sparse_shape = by_shape;
using by_dense_shape = by_shape;

TEST_P(by_sparse_shape, rules_assembly_and_packing_hold)
{
    const form csr(SPROCKET_CSR);
    const coo_matrix a = sorted_matrix(shape, SPROCKET_FLOAT32, turn % 2 == 0 ? content::ties : content::uniform);
    for (const rule& how : {rule().keep_largest(a.entries() / 3), rule().keep_largest_per_row(9),
                            rule().keep_relative(0.75), rule().keep_n_of_m(1, 16), rule().keep_band(INT64_MIN, -1)}) {
        if (!skips_turn()) {
            expect_conversion(a, csr.varied(turn), how, form(SPROCKET_COO).varied(-turn), way_of(turn));
        }
    }
    for (const form& packed : {form(SPROCKET_SLICED_ELL), form(SPROCKET_BSR)}) {
        if (!skips_turn()) {
            expect_conversion(a, packed.varied(turn), rule(), packed.varied(-turn), way_of(turn));
        }
    }
    for (const form& from : {form(SPROCKET_COO), csr}) {
        if (!skips_turn()) {
            expect_conversion(scrambled_matrix(shape, SPROCKET_FLOAT32), from.varied(turn),
                              rule().assemble(SPROCKET_ASSEMBLE_SUM), csr.varied(-turn), way_of(turn));
        }
    }
}

TEST_P(by_dense_shape, rules_hold)
{
    const coo_matrix a = sorted_matrix(shape, SPROCKET_FLOAT32);
    for (const rule& how : keep_rules(SPROCKET_FLOAT32)) {
        if (!skips_turn()) {
            form from = form(SPROCKET_DENSE).varied(turn);
            from.order = turn % 2 == 0 ? SPROCKET_ROW_MAJOR : SPROCKET_COLUMN_MAJOR;
            for (const form& to : some_targets(SPROCKET_FLOAT32, turn)) {
                expect_conversion(a, from, operated(how, turn / 3), to, way_of(turn / 2));
            }
        }
    }
}

INSTANTIATE_TEST_SUITE_P(native, by_sparse_shape, testing::ValuesIn(names_of(generate::sparse_shapes())), own_name);
INSTANTIATE_TEST_SUITE_P(native, by_dense_shape, testing::ValuesIn(names_of(generate::dense_shapes())), own_name);
INSTANTIATE_TEST_SUITE_P(gpu, by_sparse_shape, testing::Values("large_arrow"), own_name);

TEST(native_rules, counts_and_thresholds_at_their_limits_keep_all_or_nothing)
{
    int first_turn = 0;
    const coo_matrix a = sorted_matrix(small_shape(), SPROCKET_FLOAT32, content::special);
    for (const rule& how :
         {rule().keep_largest(0), rule().keep_largest(INT64_MAX), rule().keep_largest_per_row(0),
          rule().keep_largest_per_row(INT64_MAX), rule().keep_n_of_m(0, 4), rule().keep_n_of_m(4, 4),
          rule().keep_n_of_m(2, INT64_MAX), rule().keep_relative(0), rule().keep_relative(1), rule().keep_above(-1),
          rule().keep_above(HUGE_VAL), rule().keep_band(INT64_MIN, INT64_MAX), rule().keep_band(500, 600)}) {
        for (const sprocket_format format : {SPROCKET_DENSE, SPROCKET_CSR, SPROCKET_CSC}) {
            const int turn = first_turn + format;
            for (const form& to : some_targets(SPROCKET_FLOAT32, turn)) {
                expect_conversion(a, form(format), operated(how, turn / 2), to, way_of(turn));
            }
        }
        first_turn += 3; // stays as it is when a format is added
    }
}

TEST(native_rules, sums_of_halves_are_made_in_float_and_rounded_once)
{
    for (const sprocket_value_type type : {SPROCKET_FLOAT16, SPROCKET_BFLOAT16}) {
        const number_format format = format_of(type);
        const double ulp = std::ldexp(1.0, 1 - format.digits);
        const double tiny = std::ldexp(1.0, format.least_exponent());
        const double huge = std::ldexp(2 - ulp, format.greatest_exponent());
        const coo_matrix a{1,
                           5,
                           index_list(12, 0),
                           {0, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4},
                           {1, ulp / 2, ulp / 2, 1 + ulp, ulp / 2, -huge, -huge, tiny, -tiny * ulp, huge, huge, -huge}};
        const rule sum = rule().assemble(SPROCKET_ASSEMBLE_SUM);
        EXPECT_EQ(expected_result(a, a, form(SPROCKET_COO, type), sum).values,
                  (number_list{1 + ulp, 1 + 2 * ulp, -HUGE_VAL, tiny * (1 - ulp),
                               type == SPROCKET_FLOAT16 ? huge : HUGE_VAL}));
        expect_conversion(a, form(SPROCKET_COO, type), sum, form(SPROCKET_CSR, type), way::count_and_fill);
    }
}

TEST(native_rules, unsorted_coo_needs_no_assembly_to_become_dense)
{
    const form coo(SPROCKET_COO);
    form dense(SPROCKET_DENSE);
    expect_conversion({2, 2, {1, 0}, {0, 1}, {3, 4}}, coo, rule().keep_band(INT64_MIN, INT64_MAX), dense,
                      way::count_and_fill);

    const coo_matrix sorted = sorted_matrix(small_shape(), SPROCKET_FLOAT32);
    const coo_matrix a = reference::gather(sorted, generate::permutation(sorted.entries(), 1));
    int turn = 0;
    for (const rule& how : keep_rules(SPROCKET_FLOAT32)) {
        for (int repeat = 0; repeat < ways; ++repeat) {
            dense.order = ++turn % 5 < 2 ? SPROCKET_ROW_MAJOR : SPROCKET_COLUMN_MAJOR;
            expect_conversion(a, coo.varied(turn), operated(how, turn), dense.varied(-turn), way_of(turn));
        }
    }
}

/// The elements of row-major blocks that lie inside the shape of `bsr`, as they are stored.
coo_matrix entries_of_blocks(const coo_matrix& blocks, const number_list& values, const sprocket_matrix& bsr)
{
    coo_matrix a{bsr.rows, bsr.columns};
    const int size = bsr.block_height * bsr.block_width;
    for (std::int64_t i = 0; i < blocks.entries() * size; ++i) {
        const std::int64_t row = blocks.row_indices[i / size] * bsr.block_height + i % size / bsr.block_width;
        const std::int64_t column = blocks.column_indices[i / size] * bsr.block_width + i % bsr.block_width;
        if (row < a.rows && column < a.columns) {
            a.row_indices.push_back(row);
            a.column_indices.push_back(column);
            a.values.push_back(values[i]);
        }
    }
    return a;
}

TEST(native_rules, every_assembly_applies_to_unsorted_blocks_with_duplicates)
{
    const csr_matrix blocks =
        generate::sparse(small_shape(), SPROCKET_FLOAT32, generate::columns::duplicated, content::uniform, 1);
    form from(SPROCKET_BSR);
    from.entries = blocks.entries();
    const number_list values =
        generate::values(from.entries * from.block_height * from.block_width, SPROCKET_FLOAT32, content::uniform, 2);
    const guarded offsets(index_image(blocks.offsets));
    const guarded columns(index_image(blocks.indices));
    const guarded elements(value_image(values, SPROCKET_FLOAT32));
    from.offsets = offsets;
    from.column_indices = columns;
    from.values = elements;

    for (const int overhang : {0, 1}) {
        from.rows = blocks.rows * from.block_height - overhang;
        from.columns = blocks.columns * from.block_width - overhang;
        const coo_matrix a = entries_of_blocks(reference::to_coo(blocks), values, from);
        for (int assembly = SPROCKET_ASSEMBLE_SORT; assembly <= SPROCKET_ASSEMBLE_GREATEST; ++assembly) {
            for (const sprocket_format format : {SPROCKET_CSR, SPROCKET_CSC}) {
                const int turn = turn_of(overhang, assembly, format);
                SCOPED_TRACE(turn);
                const rule how = operated(rule().assemble(static_cast<sprocket_assembly>(assembly)), turn);
                const coo_matrix expected = expected_result(a, a, form(SPROCKET_COO), how);
                ASSERT_EQ(expected.entries() < a.entries(), assembly != SPROCKET_ASSEMBLE_SORT);
                const device_matrix target(expected.rows, expected.columns, form(format).varied(turn),
                                           expected.entries());
                sprocket::plan plan(test_context(), from, how, target.view);
                ASSERT_EQ(plan.count(), expected.entries());
                plan.fill(target.view);
                EXPECT_TRUE(target.holds(expected));
            }
        }
    }
}

TEST(native_references, give_the_answers_worked_out_on_paper)
{
    //  1 -3  .  3  2
    //  .  .  .  .  .
    // -4  .  2  .  .
    const coo_matrix a{3, 5, {0, 0, 0, 0, 2, 2}, {0, 1, 3, 4, 0, 2}, {1, -3, 3, 2, -4, 2}};
    const auto kept = [&](const rule& how) { return expected_result(a, a, form(SPROCKET_CSR), how).values; };
    EXPECT_EQ(kept(rule().keep_largest(2)), (number_list{-3, -4}));
    EXPECT_EQ(kept(rule().keep_largest_per_row(1)), (number_list{-3, -4}));
    EXPECT_EQ(kept(rule().keep_n_of_m(1, 2)), (number_list{-3, 3, 2, -4, 2}));
    EXPECT_EQ(kept(rule().keep_relative(0.5)), (number_list{-3, 3, 2, -4, 2}));
    EXPECT_EQ(kept(rule().keep_band(0, 1)), (number_list{1, -3, 2}));

    form packed(SPROCKET_SLICED_ELL);
    packed.slice_height = packed.block_height = 2;
    EXPECT_EQ(reference::store(a, packed).offsets, (index_list{0, 8, 12}));
    EXPECT_EQ(reference::store(a, packed).column_indices, (index_list{0, -1, 1, -1, 3, -1, 4, -1, 0, -1, 2, -1}));
    packed.format = SPROCKET_BSR;
    packed.block_width = 3;
    EXPECT_EQ(reference::store(a, packed).column_indices, (index_list{0, 1, 0}));
    EXPECT_EQ(reference::store(a, packed).values,
              (number_list{1, -3, 0, 0, 0, 0, 3, 2, 0, 0, 0, 0, -4, 0, 2, 0, 0, 0}));
}

} // namespace
} // namespace clients::tests
