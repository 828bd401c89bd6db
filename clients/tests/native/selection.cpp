// Lists of rows and columns: bad ones, the room that repeats need, and sources that a count checks in passing.
#include "tests/support/conversions.hpp"

#include <numeric>

namespace clients::tests {
namespace {

using sprocket::rule;
using std::int64_t;

class native_selection : public testing::Test {
protected:
    const coo_matrix a{3, 3, {0, 0, 0, 2}, {0, 1, 2, 1}, {1, 2, 3, 4}};
    const guarded outcome{sizeof(sprocket_outcome)};
};

TEST_F(native_selection, one_list_for_both_gives_a_subgraph)
{
    const device_matrix graph(a, form(SPROCKET_CSR));
    const guarded list(index_image({1, 0}));
    const int* const nodes = list;
    const int count = 2;
    const sprocket::context& context = test_context();
    sprocket::plan plan(context, graph.view, rule().select(nodes, nodes), sprocket::csr<float>(count, count));
    const device_matrix part(count, count, form(SPROCKET_CSR), plan.count());
    plan.fill(part.view);
    EXPECT_TRUE(part.holds({2, 2, {1, 1}, {0, 1}, {2, 1}}));
}

TEST_F(native_selection, rows_carry_values_of_every_size)
{
    const guarded list(index_image({2}));
    for (const sprocket_value_type type :
         {SPROCKET_PATTERN, SPROCKET_INT8, SPROCKET_FLOAT16, SPROCKET_FLOAT32, SPROCKET_FLOAT64, SPROCKET_COMPLEX128}) {
        const device_matrix source(a, form(SPROCKET_CSR, type));
        const device_matrix target(1, 3, form(SPROCKET_CSR, type), 1);
        sprocket::plan(test_context(), source.view, rule().select<int>(list, nullptr), target.view).fill(target.view);
        EXPECT_TRUE(target.holds({1, 3, {0}, {1}, {4}}));
    }
}

TEST_F(native_selection, a_bad_index_is_named_by_a_call_that_waits)
{
    for (const sprocket_format format : {SPROCKET_DENSE, SPROCKET_CSR, SPROCKET_CSC, SPROCKET_COO}) {
        for (const int64_t bad : {int64_t{3}, int64_t{-1}, INT64_MIN}) {
            const guarded list(index_image({2, bad, 0}, 0, SPROCKET_INDEX64));
            for (const coo_matrix& content : {a, coo_matrix{3, 3}}) {
                const device_matrix source(content, form(format));
                const device_matrix target(3, 3, form(SPROCKET_DENSE), 9);
                const auto fill = [&](const rule& how) {
                    return sprocket_fill(sprocket::plan(test_context(), source.view, how, target.view).get(),
                                         &target.view);
                };
                const std::string place = " at position 1 is " + std::to_string(bad) + ", outside the range 0 to 2";
                EXPECT_TRUE(fails(fill(rule().select<int64_t>(list, nullptr)), SPROCKET_INVALID_MATRIX,
                                  "rule.selected_rows" + place));
                EXPECT_TRUE(fails(fill(rule().select<int64_t>(nullptr, list)), SPROCKET_INVALID_MATRIX,
                                  "rule.selected_columns" + place));
                EXPECT_TRUE(target.is_blank());
            }
        }
    }
}

TEST_F(native_selection, a_bad_index_selects_nothing_in_a_call_that_cannot_wait)
{
    const guarded list(index_image({2, 1 << 30, 0}));
    for (const sprocket_format format : {SPROCKET_DENSE, SPROCKET_CSR, SPROCKET_CSC}) {
        const device_matrix source(a, form(format));
        const device_matrix target(3, 3, form(SPROCKET_CSR), 9);
        const guarded defect(index_image({7}));
        rule how = rule().select<int>(list, list);
        how.defect = defect;
        sprocket::plan plan(test_context(), source.view, how, target.view);
        plan.convert(target.view, outcome);
        EXPECT_TRUE(defect.holds(index_image({SPROCKET_BAD_INDEX})));
        EXPECT_TRUE(target.holds({3, 3, {2, 2}, {0, 2}, {3, 1}}));
    }
}

TEST_F(native_selection, repeats_of_many_duplicates_are_all_merged)
{
    constexpr int duplicates = 5000;
    const device_matrix source({1, 1, index_list(duplicates), index_list(duplicates), number_list(duplicates, 3)},
                               form(SPROCKET_COO));
    const guarded list(index_image(index_list(9)));
    const device_matrix target(9, 1, form(SPROCKET_DENSE), 9);
    const rule how = rule().select<int>(list, nullptr).assemble(SPROCKET_ASSEMBLE_MEAN).allow_refresh();
    sprocket::plan(test_context(), source.view, how, target.view).fill(target.view);
    EXPECT_TRUE(target.holds({9, 1, {0, 1, 2, 3, 4, 5, 6, 7, 8}, index_list(9), number_list(9, 3)}));
}

TEST_F(native_selection, repeats_get_room_or_are_an_overflow)
{
    const device_matrix source(a, form(SPROCKET_CSR));
    const guarded list(index_image({0, 0, 0}));
    const rule how = rule().select<int>(list, list).keep_largest_per_row(1);
    const coo_matrix expected{3, 3, {0, 1, 2}, {0, 0, 0}, {1, 1, 1}};
    const device_matrix small(3, 3, form(SPROCKET_CSR), 3);
    sprocket::plan plan(test_context(), source.view, how, small.view);
    plan.convert(small.view, outcome);
    EXPECT_EQ(download(outcome).overflow, 1);
    EXPECT_EQ(download(outcome).entries, 9);

    const device_matrix roomy(3, 3, form(SPROCKET_CSR), 9);
    plan.convert(roomy.view, outcome);
    EXPECT_EQ(download(outcome).overflow, 0);
    EXPECT_TRUE(roomy.holds(expected));
}

TEST_F(native_selection, chosen_columns_stop_at_the_capacity_of_a_coo_target)
{
    const device_matrix source(a, form(SPROCKET_CSR));
    const guarded list(index_image({2, 1, 0}));
    for (const int64_t capacity : {1, 2, 3}) {
        const device_matrix small(3, 3, form(SPROCKET_COO), capacity);
        sprocket::plan plan(test_context(), source.view, rule().select<int>(nullptr, list), small.view);
        plan.convert(small.view, outcome); // the arrays' guards see a write past their end
        EXPECT_EQ(download(outcome).overflow, 1);
        EXPECT_EQ(download(outcome).entries, 4);
    }
}

TEST_F(native_selection, a_lent_workspace_that_repeats_outgrow_is_refused_until_it_is_replaced)
{
    const device_matrix source(a, form(SPROCKET_CSR));
    const guarded list(index_image(index_list(1000)));
    const device_matrix target(1000, 3, form(SPROCKET_CSR), 3000);
    sprocket::plan plan(test_context(), source.view, rule().select<int>(list, nullptr).keep_nonzero(), target.view);
    const guarded first(plan.workspace_size());
    plan.set_workspace(first, plan.workspace_size());
    EXPECT_TRUE(fails(sprocket_fill(plan.get(), &target.view), SPROCKET_OVERFLOW, "workspace size has grown"));
    const guarded second(plan.workspace_size());
    plan.set_workspace(second, plan.workspace_size());
    EXPECT_EQ(plan.count(), 3000);
}

TEST_F(native_selection, a_list_may_rise_in_one_run_and_not_in_the_next)
{
    const device_matrix source(a, form(SPROCKET_CSR));
    const guarded list(index_image({0, 1}));
    sprocket::plan plan(test_context(), source.view, rule().select<int>(nullptr, list), sprocket::csr<float>(3, 2));
    for (const index_list& columns : {index_list{0, 1}, {1, 0}, {1, 1}, {1, 2}}) {
        const image next = index_image(columns);
        check_hip(hipMemcpyAsync(list, next.bytes.data(), next.bytes.size(), hipMemcpyHostToDevice, test_stream()));
        const number_list first_row = {a.values[columns[0]], a.values[columns[1]]};
        coo_matrix expected{3, 2, {0, 0}, {0, 1}, first_row};
        for (const int64_t column : {0, 1}) {
            if (columns[column] == 1) {
                expected.row_indices.push_back(2);
                expected.column_indices.push_back(column);
                expected.values.emplace_back(4);
            }
        }
        const device_matrix target(3, 2, form(SPROCKET_CSR), plan.count());
        plan.fill(target.view);
        EXPECT_TRUE(target.holds(expected));
    }
}

/// Two of five rows, which fill more than a tile, and then perhaps all their columns.
class native_few_rows : public testing::TestWithParam<bool> {
protected:
    static constexpr int64_t length = 1500;

    native_few_rows()
    {
        for (int64_t i = 0; i < 5 * length; ++i) {
            arrays.column_indices.push_back(i % length);
            arrays.values.emplace_back(static_cast<double>(i));
        }
    }

    sprocket_status fill() const
    {
        const device_matrix source(5, length, arrays, form(SPROCKET_CSR));
        const guarded rows(index_image({3, 1}));
        const guarded columns(
            index_image({arrays.column_indices.begin() + 2 * length, arrays.column_indices.begin() + 3 * length}));
        rule how = rule().select<int>(rows, columns);
        how.selected_columns = GetParam() ? how.selected_columns : nullptr;
        return sprocket_fill(sprocket::plan(test_context(), source.view, how, target.view).get(), &target.view);
    }

    void expect_result() const
    {
        coo_matrix expected{2, length};
        for (int64_t i = 0; i < 2 * length; ++i) {
            expected.row_indices.push_back(i / length);
            expected.column_indices.push_back(i % length);
            expected.values.emplace_back(static_cast<double>(i < length ? i + 3 * length : i));
        }
        ASSERT_EQ(fill(), SPROCKET_SUCCESS);
        EXPECT_TRUE(target.holds(expected));
    }

    void expect_refusal(int64_t& element, int64_t bad, const std::string& place)
    {
        const int64_t good = std::exchange(element, bad);
        EXPECT_TRUE(fails(fill(), SPROCKET_INVALID_MATRIX, place));
        EXPECT_TRUE(target.is_blank());
        element = good;
    }

    reference::stored_matrix arrays{5 * length, {0, length, 2 * length, 3 * length, 4 * length, 5 * length}};
    const device_matrix target{2, length, form(SPROCKET_CSR), 2 * length};
};

TEST_P(native_few_rows, are_sorted_if_they_need_it)
{
    for (const int64_t at : {length, 2 * length - 2, 3 * length + 255}) {
        const reference::stored_matrix sound = arrays;
        std::swap(arrays.column_indices[at], arrays.column_indices[at + 1]);
        std::swap(arrays.values[at], arrays.values[at + 1]);
        expect_result();
        arrays = sound;
    }
}

TEST_P(native_few_rows, are_refused_if_they_are_damaged)
{
    for (const int64_t bad : {int64_t{-1}, 5 * length + 1, int64_t{INT32_MAX}}) {
        for (const int64_t at : {length, 2 * length - 1, 3 * length, 4 * length - 1}) {
            expect_refusal(arrays.column_indices[at], bad, "column_indices at position " + std::to_string(at));
        }
        for (int64_t& offset : arrays.offsets) {
            expect_refusal(offset, bad, "offsets at position");
        }
    }
}

TEST_P(native_few_rows, are_all_that_is_read)
{
    arrays.column_indices[length - 1] = arrays.column_indices[4 * length] = INT32_MAX;
    expect_result();
}

INSTANTIATE_TEST_SUITE_P(native, native_few_rows, testing::Bool());

TEST_F(native_selection, a_row_that_outgrows_the_first_room_is_checked_to_its_end)
{
    constexpr int64_t rows = 100;
    constexpr int64_t entries = 4000;
    const guarded list(index_image({0}));
    for (const int64_t length : {1500, 3000}) {
        reference::stored_matrix arrays{
            entries, index_list(rows + 1, entries), {}, index_list(entries), number_list(entries)};
        arrays.offsets[0] = 0;
        arrays.offsets[1] = length;
        std::iota(arrays.column_indices.begin(), arrays.column_indices.end(), 0);
        for (const bool is_damaged : {false, true}) {
            arrays.column_indices[length - 1] = is_damaged ? entries : length - 1;
            const device_matrix source(rows, entries, arrays, form(SPROCKET_CSR));
            const sprocket::plan plan(test_context(), source.view, rule().select<int>(list, nullptr),
                                      sprocket::csr<float>(1, entries));
            int64_t counted = 0;
            EXPECT_EQ(sprocket_count(plan.get(), &counted), is_damaged ? SPROCKET_INVALID_MATRIX : SPROCKET_SUCCESS);
            EXPECT_EQ(counted, is_damaged ? 0 : length);
        }
    }
}

TEST_F(native_selection, offsets_of_other_rows_may_fall_or_leave_the_arrays)
{
    const guarded list(index_image({5, 1}));
    for (const int64_t bad : {int64_t{-1}, int64_t{0}, int64_t{5}, int64_t{INT32_MAX}}) {
        const reference::stored_matrix arrays{4, {0, 1, 2, bad, bad, 2, 4, 4}, {}, {0, 1, 0, 2}, {1, 2, 3, 4}};
        const device_matrix source(7, 3, arrays, form(SPROCKET_CSR));
        const device_matrix target(2, 3, form(SPROCKET_CSR), 3);
        sprocket::plan(test_context(), source.view, rule().select<int>(list, nullptr), target.view).fill(target.view);
        EXPECT_TRUE(target.holds({2, 3, {0, 0, 1}, {0, 2, 1}, {3, 4, 2}}));
    }
}

TEST(native_mirroring, names_a_bad_index)
{
    constexpr int64_t entries = 21;
    const device_matrix target(3, 3, form(SPROCKET_CSR), 9);
    rule how;
    how.symmetric = 1;
    for (const int64_t bad : {-1, 3}) {
        for (const int64_t at : {int64_t{0}, int64_t{15}, entries - 1}) {
            for (const bool is_row : {false, true}) {
                reference::stored_matrix arrays{
                    entries, {}, index_list(entries), index_list(entries, 2), number_list(entries)};
                (is_row ? arrays.row_indices : arrays.column_indices)[at] = bad;
                const device_matrix source(3, 3, arrays, form(SPROCKET_COO));
                const sprocket::plan plan(test_context(), source.view, how, target.view);
                EXPECT_TRUE(fails(sprocket_fill(plan.get(), &target.view), SPROCKET_INVALID_MATRIX,
                                  "indices at position " + std::to_string(at)));
                EXPECT_TRUE(target.is_blank());
            }
        }
    }
}

} // namespace
} // namespace clients::tests
