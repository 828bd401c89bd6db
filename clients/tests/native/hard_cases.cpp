// Small inputs on which default settings are easily wrong, with their results worked out on paper.
#include "tests/support/captured.hpp"
#include "tests/support/conversions.hpp"

namespace clients::tests {
namespace {

using sprocket::rule;
using std::int64_t;

/// By count and fill, and by convert.
void expect_result(const coo_matrix& a, const form& from, const rule& how, const form& to, const coo_matrix& expected)
{
    const device_matrix source(a, from);
    for (const bool converts : {false, true}) {
        const device_matrix target(expected.rows, expected.columns, to, reference::store(expected, to).entries);
        sprocket::plan plan(test_context(), source.view, how, target.view);
        converts ? plan.convert(target.view) : plan.fill(target.view);
        EXPECT_TRUE(target.holds(expected)) << to.name() << (converts ? " by convert" : " by fill");
    }
}

form blocks_of_2x2()
{
    form blocks(SPROCKET_BSR);
    blocks.block_height = blocks.block_width = 2;
    return blocks;
}

TEST(native_hard_cases, order_is_not_trusted)
{
    const form coo(SPROCKET_COO);
    const form csr(SPROCKET_CSR);
    const coo_matrix sorted{3, 3, {0, 1, 2}, {1, 2, 0}, {20, 30, 10}};
    const coo_matrix by_column{3, 3, {2, 0, 1}, {0, 1, 2}, {10, 20, 30}};
    expect_result(by_column, coo, rule(), csr, sorted);
    expect_result(by_column, coo, rule().keep_largest_per_row(1), csr, sorted);

    const coo_matrix unsorted{2, 4, {0, 0, 1}, {3, 0, 1}, {1, 2, 3}};
    expect_result(unsorted, csr, rule(), blocks_of_2x2(), {2, 4, {0, 0, 1}, {0, 3, 1}, {2, 1, 3}});
    expect_result(unsorted, csr, rule().keep_n_of_m(1, 4), csr, {2, 4, {0, 1}, {0, 1}, {2, 3}});
}

/// The positions straddle the ends of waves and tiles.
TEST(native_hard_cases, one_entry_out_of_place_in_coo_is_found_wherever_it_is)
{
    constexpr int64_t size = 8200;
    coo_matrix sorted{size / 4, size};
    for (int64_t i = 0; i < size; ++i) {
        sorted.row_indices.push_back(i / 4 * 4 / 5);
        sorted.column_indices.push_back(i);
        sorted.values.emplace_back(static_cast<double>(i));
    }
    const form coo(SPROCKET_COO);
    const form csr(SPROCKET_CSR);
    expect_result(sorted, coo, rule(), csr, sorted);
    for (const int64_t place : {0, 12, 64, 512, 1024, 2048, 4096, 8192, 8199}) {
        SCOPED_TRACE(place);
        coo_matrix moved = sorted;
        moved.row_indices[place] = place == 0 ? 1 : sorted.row_indices[place - 1] - 1;
        expect_result(moved, coo, rule(), csr, reference::to_coo(reference::to_csr(moved)));
        for (const int64_t bad : {int64_t{-1}, size}) {
            for (const bool in_row : {false, true}) {
                reference::stored_matrix damaged = reference::store(sorted, coo);
                (in_row ? damaged.row_indices : damaged.column_indices)[place] = bad;
                const device_matrix source(sorted.rows, size, damaged, coo);
                const device_matrix target(sorted.rows, size, csr, size);
                const sprocket::plan plan(test_context(), source.view, rule(), target.view);
                EXPECT_EQ(sprocket_fill(plan.get(), &target.view), SPROCKET_INVALID_MATRIX);
                EXPECT_TRUE(target.is_blank());
            }
        }
    }
}

TEST(native_hard_cases, a_mask_does_not_make_edges_of_the_zeros_of_a_dense_matrix)
{
    const guarded all(value_image({1, 1, 1, 1}, SPROCKET_INT8));
    rule how = rule().keep_masked(all.data()).assemble(SPROCKET_ASSEMBLE_LEAST);
    how.symmetric = 1;
    expect_result({2, 2, {0}, {1}, {4}}, form(SPROCKET_DENSE), how, form(SPROCKET_CSR), {2, 2, {0, 1}, {1, 0}, {4, 4}});
}

TEST(native_hard_cases, duplicates_are_summed_where_they_cannot_stay)
{
    const coo_matrix twice{2, 2, {0, 0}, {0, 0}, {1, 2}};
    const coo_matrix sum{2, 2, {0}, {0}, {3}};
    for (const form& from : {form(SPROCKET_COO), form(SPROCKET_CSR)}) {
        expect_result(twice, from, rule(), form(SPROCKET_DENSE), sum);
        expect_result(twice, from, rule(), blocks_of_2x2(), sum);
        expect_result(twice, from, rule().keep_above(2), form(SPROCKET_CSR), sum);
        expect_result(twice, from, rule(), form(SPROCKET_CSR), twice);
    }
}

coo_matrix at_one_position(const number_list& values)
{
    return {1, 1, index_list(values.size()), index_list(values.size()), values};
}

TEST(native_hard_cases, a_few_bytes_are_scattered_over_a_wide_dense_matrix)
{
    const coo_matrix a{2, 400, {0, 1, 1}, {399, 0, 7}, {1, -2, 3}};
    expect_result(a, form(SPROCKET_COO, SPROCKET_INT8), rule(), form(SPROCKET_DENSE, SPROCKET_INT8), a);
}

TEST(native_hard_cases, five_thousand_ones_add_up_in_half_precision)
{
    const rule sum = rule().assemble(SPROCKET_ASSEMBLE_SUM);
    for (const auto& [type, total] : {std::pair(SPROCKET_FLOAT16, 5000.0), std::pair(SPROCKET_BFLOAT16, 4992.0)}) {
        expect_result(at_one_position(number_list(5000, 1)), form(SPROCKET_COO, type), sum, form(SPROCKET_CSR, type),
                      at_one_position({total}));
    }
}

TEST(native_hard_cases, a_long_sum_follows_its_tree)
{
    // Next to 2^24 a one is lost, and next to 2^33 a leaf's 256 are; but no sum of a whole level is.
    const auto expect_sum = [](double first, int64_t count, double total) {
        number_list values(count, 1);
        values[0] = first;
        expect_result(at_one_position(values), form(SPROCKET_COO), rule().assemble(SPROCKET_ASSEMBLE_SUM),
                      form(SPROCKET_CSR), at_one_position({total}));
    };
    expect_sum(0x1p24, 256, 0x1p24);
    expect_sum(0x1p24, 258, 0x1p24 + 2);
    expect_sum(0x1p33, 65536, 0x1p33);
    expect_sum(0x1p33, 65536 + 1024, 0x1p33 + 1024);
    expect_sum(0x1p33, 4 * int64_t{65536}, 0x1p33 + 3 * 65536);
}

TEST(native_hard_cases, a_run_that_takes_several_blocks_adds_up_in_values_of_every_size)
{
    number_list values(210000, 0);
    values[0] = values[70000] = values[209999] = 1;
    for (const auto type : {SPROCKET_INT8, SPROCKET_FLOAT16, SPROCKET_FLOAT64, SPROCKET_COMPLEX128}) {
        expect_result(at_one_position(values), form(SPROCKET_COO, type), rule().assemble(SPROCKET_ASSEMBLE_SUM),
                      form(SPROCKET_CSR, type), at_one_position({3}));
    }
}

TEST(native_hard_cases, memory_follows_the_entries_and_not_a_dimension)
{
    constexpr int64_t order = int64_t{1} << 40;
    constexpr int64_t spread = order / 64;
    form wide(SPROCKET_COO);
    wide.index_type = SPROCKET_INDEX64;
    const coo_matrix small = scrambled_matrix(generate::ragged("", 64, 64, 16), SPROCKET_FLOAT32);
    const auto spread_out = [](coo_matrix a) {
        for (int64_t i = 0; i < a.entries(); ++i) {
            a.row_indices[i] *= spread;
            a.column_indices[i] *= spread;
        }
        a.rows = a.columns = order;
        return a;
    };
    const auto expect_like_small = [&](rule how, rule for_small, sprocket_assembly means) {
        for (const sprocket_operation operation : {SPROCKET_NO_TRANSPOSE, SPROCKET_TRANSPOSE}) {
            how.operation = for_small.operation = operation;
            const coo_matrix expected = spread_out(expected_result(small, small, wide, for_small.assemble(means)));
            expect_result(spread_out(small), wide, how, wide, expected);
            const device_matrix source(spread_out(small), wide);
            EXPECT_LT(sprocket::plan(test_context(), source.view, how, source.view).workspace_size(), 1U << 20);
        }
    };
    expect_like_small(rule(), rule(), SPROCKET_ASSEMBLE_SORT);
    expect_like_small(rule().assemble(SPROCKET_ASSEMBLE_SUM), rule(), SPROCKET_ASSEMBLE_SUM);
    expect_like_small(rule().keep_band(-spread, 9 * spread), rule().keep_band(-1, 9), SPROCKET_ASSEMBLE_SORT);
    expect_like_small(rule().keep_n_of_m(2, 4 * spread), rule().keep_n_of_m(2, 4), SPROCKET_ASSEMBLE_SUM);
    for (const rule& how : {rule().keep_largest_per_row(3), rule().keep_relative(0.5), rule().keep_largest(99)}) {
        expect_like_small(how, how, SPROCKET_ASSEMBLE_SUM);
    }

    form one_row(SPROCKET_CSR);
    one_row.index_type = SPROCKET_INDEX64;
    expect_result({1, order, {0, 0}, {order - 1, 5}, {1, 2}}, one_row, rule().transpose(), wide,
                  {order, 1, {5, order - 1}, {0, 0}, {2, 1}});
}

class native_overlap : public testing::Test {
protected:
    const coo_matrix a{3, 3, {0, 0, 2, 2}, {1, 2, 0, 2}, {1, 2, 3, 4}};
    const device_matrix source{a, form(SPROCKET_CSR)};
    const device_matrix target{3, 3, form(SPROCKET_CSR), 4};
};

TEST_F(native_overlap, a_target_that_shares_an_array_is_refused)
{
    sprocket::plan plan(test_context(), source.view, rule().keep_above(1).allow_refresh(), target.view);
    for (void* sprocket_matrix::* const array :
         {&sprocket_matrix::offsets, &sprocket_matrix::column_indices, &sprocket_matrix::values}) {
        for (void* const other : {static_cast<void*>(static_cast<int*>(source.view.*array) + 3),
                                  array == &sprocket_matrix::values ? target.view.offsets : target.view.values}) {
            sprocket_matrix to = target.view;
            to.*array = other;
            EXPECT_TRUE(fails(sprocket_fill(plan.get(), &to), SPROCKET_INVALID_ARGUMENT, "overlaps"));
            EXPECT_TRUE(fails(sprocket_convert(plan.get(), &to, nullptr), SPROCKET_INVALID_ARGUMENT, "overlaps"));
        }
    }
    EXPECT_TRUE(target.is_blank());
    plan.fill(target.view);
    EXPECT_TRUE(fails(sprocket_refresh(plan.get(), source.view.values, source.view.values), SPROCKET_INVALID_ARGUMENT,
                      "overlaps"));
    EXPECT_TRUE(source.holds(a));
}

TEST_F(native_overlap, two_halves_of_one_dense_matrix_do_not_overlap)
{
    const guarded whole(value_image({1, 5, 9, 9, 6, 2, 9, 9}, SPROCKET_FLOAT32));
    const auto half_from = [&](int column) {
        return sprocket::dense(2, 2, static_cast<float*>(whole) + column, SPROCKET_ROW_MAJOR, 4);
    };
    sprocket::plan plan(test_context(), half_from(0), rule().keep_above(3), half_from(2));
    EXPECT_THROW(plan.fill(half_from(1)), sprocket::error);
    plan.fill(half_from(2));
    EXPECT_TRUE(whole.holds(value_image({1, 5, 0, 5, 6, 2, 6, 0}, SPROCKET_FLOAT32)));
}

TEST_F(native_overlap, so_is_an_output_of_the_algebra)
{
    const float one = 1;
    const auto vector = sprocket::dense(1, 3, static_cast<const float*>(target.view.values));
    EXPECT_TRUE(fails(
        sprocket_spmv(test_context().get(), SPROCKET_NO_TRANSPOSE, &one, &source.view, &vector, &one, &vector, nullptr),
        SPROCKET_INVALID_ARGUMENT, "y overlaps x"));
    EXPECT_TRUE(
        fails(sprocket_masked_product(test_context().get(), SPROCKET_PLUS_TIMES, &source.view, SPROCKET_STRUCTURAL_MASK,
                                      &source.view, &source.view, &source.view, nullptr, nullptr),
              SPROCKET_INVALID_ARGUMENT, "overlaps"));
}

TEST(native_hard_cases, an_overflow_without_an_outcome_is_heard_of)
{
    const device_matrix source({3, 3, {0, 0, 2, 2}, {1, 2, 0, 2}, {1, 2, 3, 4}}, form(SPROCKET_CSR));
    const device_matrix small(3, 3, form(SPROCKET_CSC), 2);
    sprocket::plan all(test_context(), source.view, rule(), small.view);
    EXPECT_TRUE(fails(sprocket_convert(all.get(), &small.view, nullptr), SPROCKET_OVERFLOW, "4 entries"));
    EXPECT_TRUE(small.is_blank());

    int64_t entries = 0;
    sprocket::plan two(test_context(), source.view, rule().keep_above(2), small.view);
    two.convert(small.view);
    EXPECT_EQ(two.count(), 2);
    sprocket::plan three(test_context(), source.view, rule().keep_above(1), small.view);
    three.convert(small.view);
    EXPECT_TRUE(fails(sprocket_count(two.get(), &entries), SPROCKET_OVERFLOW, "earlier sprocket_convert"));
    EXPECT_EQ(two.count(), 2);
}

TEST_F(native_overlap, so_are_an_outcome_and_a_defect)
{
    sprocket::plan plain(test_context(), source.view, rule(), target.view);
    auto* const in_target = static_cast<sprocket_outcome*>(const_cast<void*>(target.view.values));
    EXPECT_TRUE(fails(sprocket_convert(plain.get(), &target.view, in_target), SPROCKET_INVALID_ARGUMENT, "outcome"));

    rule reporting;
    reporting.defect = static_cast<decltype(reporting.defect)>(const_cast<void*>(source.view.column_indices));
    sprocket::plan other(test_context(), source.view, reporting, target.view);
    EXPECT_TRUE(fails(sprocket_convert(other.get(), &target.view, nullptr), SPROCKET_INVALID_ARGUMENT, "rule.defect"));
}

TEST(native_hard_cases, a_sum_does_not_take_the_capacity_for_the_count)
{
    for (const sprocket_format format : {SPROCKET_CSR, SPROCKET_CSC}) {
        const device_matrix whole({3, 3, {0, 1, 2, 2}, {0, 1, 2, 2}, {1, 1, 50, 50}}, form(format));
        for (const sprocket_monoid monoid : {SPROCKET_PLUS, SPROCKET_MAX}) {
            sprocket_matrix a = whole.view;
            a.row_indices = a.column_indices = nullptr;
            float result = 0;
            ASSERT_EQ(sprocket_reduce(test_context().get(), monoid, &a, &result, nullptr), SPROCKET_SUCCESS);
            EXPECT_EQ(result, monoid == SPROCKET_PLUS ? 102 : 50);
            (format == SPROCKET_CSR ? a.rows : a.columns) = 2;
            EXPECT_TRUE(fails(sprocket_reduce(test_context().get(), monoid, &a, &result, nullptr),
                              SPROCKET_INVALID_MATRIX, "a.entries"));
        }
    }
}

TEST(native_hard_cases, a_report_of_damage_outlasts_an_overflow_and_does_not_hide_a_finding)
{
    const device_matrix good({3, 3, {0, 0, 2, 2}, {1, 2, 0, 2}, {1, 2, 3, 4}}, form(SPROCKET_CSR));
    sprocket_matrix narrowed = good.view;
    narrowed.columns = 2;
    const device_matrix room(3, 2, form(SPROCKET_CSC), 4);
    const device_matrix small(3, 3, form(SPROCKET_CSC), 2);
    sprocket::plan damaged(test_context(), narrowed, rule(), room.view);
    sprocket::plan overflowing(test_context(), good.view, rule().keep_above(1), small.view);
    const auto validate = [](const sprocket_matrix& a, sprocket_finding& finding) {
        finding = {SPROCKET_UNSORTED, 99};
        return sprocket_validate(test_context().get(), &a, SPROCKET_WELL_FORMED, &finding);
    };

    sprocket_finding finding{};
    damaged.convert(room.view);
    overflowing.convert(small.view);
    EXPECT_TRUE(fails(validate(good.view, finding), SPROCKET_INVALID_MATRIX, "an earlier call"));
    EXPECT_EQ(finding.defect, SPROCKET_NO_DEFECT);

    damaged.convert(room.view);
    EXPECT_EQ(validate(narrowed, finding), SPROCKET_INVALID_MATRIX);
    EXPECT_EQ(finding.defect, SPROCKET_BAD_INDEX);
    EXPECT_EQ(finding.position, 1);
    EXPECT_EQ(validate(good.view, finding), SPROCKET_SUCCESS);
}

TEST(native_hard_cases, one_graph_serves_sources_in_and_out_of_order)
{
    const coo_matrix sorted = sorted_matrix(generate::ragged("", 40, 50, 9), SPROCKET_FLOAT32);
    coo_matrix repeated = reference::gather(sorted, generate::permutation(sorted.entries(), 1));
    repeated.row_indices[7] = repeated.row_indices[0];
    repeated.column_indices[7] = repeated.column_indices[0];
    for (const sprocket_format format : {SPROCKET_COO, SPROCKET_CSR}) {
        const device_matrix source(sorted, form(format));
        const device_matrix target(40, 50, form(SPROCKET_DENSE), 0);
        sprocket::plan plan(test_context(), source.view, rule(), target.view);
        const captured graph([&] { plan.convert(target.view); });
        for (const coo_matrix& a : {sorted, repeated, sorted}) {
            source.assign(a);
            graph.replay();
            EXPECT_TRUE(
                target.holds(expected_result(a, a, form(SPROCKET_COO), rule().assemble(SPROCKET_ASSEMBLE_SUM))));
        }
    }
}

} // namespace
} // namespace clients::tests
