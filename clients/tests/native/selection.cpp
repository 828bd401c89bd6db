// Lists of rows and columns: bad ones, and the room that repeats need.
#include "tests/support/conversions.hpp"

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

} // namespace
} // namespace clients::tests
