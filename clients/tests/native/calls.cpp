// What the calls promise besides their result: capacity, capture, validation and refusals.
#include "tests/native/harness.hpp"
#include "tests/support/captured.hpp"

#include <cmath>
#include <cstring>

namespace clients::tests {
namespace {

using sprocket::rule;
using std::int64_t;

constexpr sprocket_value_type real = SPROCKET_FLOAT32;

testing::AssertionResult fails(sprocket_status found, sprocket_status expected, const std::string& words)
{
    const std::string sentence = sprocket_last_error();
    if (found == expected && sentence.find(words) != std::string::npos) {
        return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "status " << found << ": " << sentence;
}

void expect_offsets_inside(const sprocket_matrix& target, std::size_t count)
{
    if (count == 0) {
        return;
    }
    const auto read = [&](auto width) {
        std::vector<decltype(width)> found(count);
        check_hip(hipMemcpy(found.data(), target.offsets, count * sizeof width, hipMemcpyDeviceToHost));
        return index_list(found.begin(), found.end());
    };
    const index_list offsets = target.offset_type == SPROCKET_INDEX64 ? read(int64_t{}) : read(int{});
    EXPECT_TRUE(std::is_sorted(offsets.begin(), offsets.end()));
    EXPECT_EQ(offsets.front(), target.base);
    EXPECT_LE(offsets.back(), target.entries + target.base);
}

void expect_overflows(int base, sprocket_index_type width)
{
    std::vector<form> forms = all_forms(real);
    for (form& each : forms) {
        each.base = base;
        each.offset_type = each.index_type = width;
    }
    const coo_matrix a = sorted_matrix(generate::ragged("small", 23, 36, 9), real);
    const rule rules[] = {rule(), rule().keep_above(0.25).transpose(), rule().assemble(SPROCKET_ASSEMBLE_SUM),
                          rule().keep_n_of_m(2, 4), rule().keep_above(0.25).allow_refresh()};
    int turn = 0;
    for (const form& from : forms) {
        for (const form& to : forms) {
            for (int repeat = 0; repeat < 2 && to.format != SPROCKET_DENSE; ++repeat) {
                const rule& how = rules[++turn % std::size(rules)];
                SCOPED_TRACE(from.name() + " to " + to.name() + ", turn " + std::to_string(turn));
                const coo_matrix expected = expected_result(a, a, from, how);
                const int64_t needed = reference::store(expected, to).entries;
                const int64_t capacity = turn % 7 == 0 ? 0 : turn % 2 == 0 ? needed - 1 : needed / 3;
                const device_matrix source(a, from);
                const device_matrix target(expected.rows, expected.columns, to, capacity);
                const guarded outcome(sizeof(sprocket_outcome));
                sprocket::plan plan(test_context(), source.view, how, target.view);
                EXPECT_TRUE(fails(sprocket_fill(plan.get(), &target.view), SPROCKET_OVERFLOW, std::to_string(needed)));
                plan.convert(target.view, outcome);
                EXPECT_EQ(download(outcome).entries, needed);
                EXPECT_EQ(download(outcome).overflow, 1);
                expect_offsets_inside(target.view, reference::store(expected, to).offsets.size());
            }
        }
    }
}

TEST(native_capacity, an_overflow_is_flagged_and_stays_inside_the_arrays)
{
    expect_overflows(0, SPROCKET_INDEX32);
}

TEST(native_capacity, an_overflow_stays_inside_in_base_1_with_64_bit_indices)
{
    expect_overflows(1, SPROCKET_INDEX64);
}

TEST(native_capture, a_replay_that_overflows_is_flagged_and_the_next_one_recovers)
{
    const coo_matrix few = sorted_matrix(generate::ragged("few", 150, 131, 3), real);
    const coo_matrix many = sorted_matrix(generate::ragged("many", 150, 131, 40), real);
    for (const sprocket_format format : {SPROCKET_CSR, SPROCKET_CSC, SPROCKET_COO, SPROCKET_BSR, SPROCKET_SLICED_ELL}) {
        const form to = form(format).varied(format);
        SCOPED_TRACE(to.name());
        const reference::stored_matrix fitting = reference::store(few, to);
        const device_matrix source(few, form(SPROCKET_DENSE));
        const device_matrix target(few.rows, few.columns, to, fitting.entries);
        const guarded outcome(sizeof(sprocket_outcome));
        sprocket::plan plan(test_context(), source.view, rule(), target.view);
        const captured graph([&] { plan.convert(target.view, outcome); });

        source.assign(many);
        graph.replay();
        EXPECT_EQ(download(outcome).entries, reference::store(many, to).entries);
        EXPECT_EQ(download(outcome).overflow, 1);
        expect_offsets_inside(target.view, fitting.offsets.size());

        source.assign(few);
        graph.replay();
        EXPECT_EQ(download(outcome).entries, fitting.entries);
        EXPECT_EQ(download(outcome).overflow, 0);
        EXPECT_TRUE(target.holds(few));
    }
}

TEST(native_capture, a_graph_survives_the_growth_of_its_refreshable_plan)
{
    const coo_matrix few = sorted_matrix(generate::ragged("few", 150, 131, 3), real);
    const coo_matrix many = sorted_matrix(generate::ragged("many", 150, 131, 40), real);
    const device_matrix source(few, form(SPROCKET_DENSE));
    const device_matrix small(few.rows, few.columns, form(SPROCKET_CSR), few.entries());
    const device_matrix large(few.rows, few.columns, form(SPROCKET_CSR), many.entries());
    sprocket::plan plan(test_context(), source.view, rule().allow_refresh(), small.view);
    plan.convert(small.view);
    const captured graph([&] {
        EXPECT_TRUE(fails(sprocket_convert(plan.get(), &large.view, nullptr), SPROCKET_NOT_SUPPORTED,
                          "convert once at this capacity"));
        plan.convert(small.view);
    });
    source.assign(many);
    plan.convert(large.view);
    EXPECT_TRUE(large.holds(many));

    // Had the first plan freed the graph's block, this one would take it, and the replay would overwrite its positions.
    const coo_matrix later = with_values(few, real, generate::content::uniform, 5);
    const device_matrix other_source(few, form(SPROCKET_CSR));
    const device_matrix other_target(few.rows, few.columns, form(SPROCKET_CSC), few.entries());
    sprocket::plan other(test_context(), other_source.view, rule().allow_refresh(), other_target.view);
    other.fill(other_target.view);

    source.assign(later);
    graph.replay();
    EXPECT_TRUE(small.holds(later));
    other_source.assign(later);
    sprocket::check(sprocket_refresh(other.get(), other_source.view.values, other_target.view.values));
    EXPECT_TRUE(other_target.holds(later));
}

/// Captures once, and replays on each of `inputs`. Results grow, so that the spare capacity stays untouched.
void expect_replays(const std::vector<coo_matrix>& inputs, const form& from, const rule& how, const form& to, bool warm)
{
    std::vector<coo_matrix> results;
    results.reserve(inputs.size());
    for (const coo_matrix& a : inputs) {
        results.push_back(expected_result(a, a, from, how));
    }
    const device_matrix source(inputs[0], from);
    const device_matrix target(results[0].rows, results[0].columns, to, reference::store(results.back(), to).entries);
    const guarded outcome(sizeof(sprocket_outcome));
    sprocket::plan plan(test_context(), source.view, how, target.view);
    if (warm) {
        plan.convert(target.view);
    }
    const captured graph([&] { plan.convert(target.view, outcome); });
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        source.assign(inputs[i]);
        graph.replay();
        EXPECT_EQ(download(outcome).entries, reference::store(results[i], to).entries);
        EXPECT_EQ(download(outcome).overflow, 0);
        EXPECT_TRUE(target.holds(results[i]));
    }
    plan.fill(target.view);
    EXPECT_TRUE(target.holds(results.back()));
}

TEST(native_capture, dense_to_sparse_replays_on_new_data)
{
    const std::vector<coo_matrix> inputs = {sorted_matrix(generate::ragged("few", 150, 131, 3), real),
                                            sorted_matrix(generate::ragged("many", 150, 131, 40), real)};
    for (const sprocket_format format : {SPROCKET_CSR, SPROCKET_CSC, SPROCKET_BSR, SPROCKET_SLICED_ELL}) {
        expect_replays(inputs, form(SPROCKET_DENSE), rule(), form(format), format == SPROCKET_CSC);
    }
    expect_replays(inputs, form(SPROCKET_DENSE), rule().keep_largest(900), form(SPROCKET_CSR), false);
}

TEST(native_capture, assembly_replays_on_new_coordinates_and_values)
{
    const coo_matrix later = scrambled_matrix(generate::ragged("mesh", 300, 400, 20), real);
    coo_matrix first = with_values(later, real, generate::content::uniform, 2);
    for (int64_t& column : first.column_indices) {
        column /= 50;
    }
    const rule sum = rule().assemble(SPROCKET_ASSEMBLE_SUM);
    expect_replays({first, later}, form(SPROCKET_COO), sum, form(SPROCKET_CSR), false);
    expect_replays({first, later}, form(SPROCKET_CSR), sum, form(SPROCKET_CSC), false);
    expect_replays({first, later}, form(SPROCKET_COO), rule(sum).allow_refresh(), form(SPROCKET_CSR), true);
}

class native_calls : public testing::Test {
protected:
    sprocket_status
    plan_with(const std::function<void(sprocket_matrix&, sprocket_rule&, sprocket_matrix&)>& change) const
    {
        sprocket_matrix from = source.view;
        sprocket_matrix to = target.view;
        rule how;
        change(from, how, to);
        sprocket_plan* plan = nullptr;
        const sprocket_status status = sprocket_plan_create(test_context().get(), &from, &how, &to, &plan);
        EXPECT_EQ(plan == nullptr, status != SPROCKET_SUCCESS);
        sprocket_plan_destroy(plan);
        return status;
    }

    const coo_matrix a{3, 4, {0, 0, 2, 2}, {1, 3, 0, 2}, {1, 2, 3, 4}};
    const device_matrix source{a, form(SPROCKET_CSR)};
    const device_matrix target{3, 4, form(SPROCKET_CSC), 4};
};

#define EXPECT_REFUSED(change, status, words)                                                                          \
    EXPECT_TRUE(fails(plan_with([&]([[maybe_unused]] sprocket_matrix& from, [[maybe_unused]] sprocket_rule& how,       \
                                    [[maybe_unused]] sprocket_matrix& to) { change; }),                                \
                      SPROCKET_##status, words))

template <class Enum>
void spoil(Enum& field)
{
    std::memset(&field, 0x7f, sizeof field);
}

TEST_F(native_calls, a_bad_argument_is_named)
{
    EXPECT_REFUSED(from.struct_size = 0, INVALID_ARGUMENT, "source.struct_size");
    EXPECT_REFUSED(how.struct_size = 8, INVALID_ARGUMENT, "rule.struct_size");
    EXPECT_REFUSED(spoil(to.format), INVALID_ARGUMENT, "target.format");
    EXPECT_REFUSED(spoil(from.value_type), INVALID_ARGUMENT, "source.value_type");
    EXPECT_REFUSED(spoil(from.offset_type), INVALID_ARGUMENT, "source.offset_type");
    EXPECT_REFUSED(spoil(to.index_type), INVALID_ARGUMENT, "target.index_type");
    EXPECT_REFUSED(spoil(how.keep), INVALID_ARGUMENT, "rule.keep");
    EXPECT_REFUSED(spoil(how.assembly), INVALID_ARGUMENT, "rule.assembly");
    EXPECT_REFUSED(spoil(how.operation), INVALID_ARGUMENT, "rule.operation");
    EXPECT_REFUSED(from.base = 2, INVALID_ARGUMENT, "source.base");
    EXPECT_REFUSED(from.rows = -1, INVALID_ARGUMENT, "source.rows");
    EXPECT_REFUSED(from.entries = -1, INVALID_ARGUMENT, "source.entries");
    EXPECT_REFUSED(from.offsets = nullptr, INVALID_ARGUMENT, "source.offsets");
    EXPECT_REFUSED(from.column_indices = nullptr, INVALID_ARGUMENT, "source.column_indices");
    EXPECT_REFUSED(from.values = static_cast<char*>(from.values) + 1, INVALID_ARGUMENT, "source.values is not aligned");
    EXPECT_REFUSED(how.operation = SPROCKET_TRANSPOSE, INVALID_ARGUMENT, "target.rows");
    EXPECT_REFUSED((to.format = SPROCKET_DENSE, to.leading_dimension = 3), INVALID_ARGUMENT, "leading_dimension");
    EXPECT_REFUSED((to.format = SPROCKET_BSR, to.block_width = 0), INVALID_ARGUMENT, "block_width");
    EXPECT_REFUSED((to.format = SPROCKET_SLICED_ELL, to.slice_height = -1), INVALID_ARGUMENT, "slice_height");
    EXPECT_REFUSED(how = rule().keep_above(NAN), INVALID_ARGUMENT, "rule.threshold");
    EXPECT_REFUSED(how = rule().keep_relative(1.5), INVALID_ARGUMENT, "rule.threshold");
    EXPECT_REFUSED(how = rule().keep_largest(-1), INVALID_ARGUMENT, "rule.count");
    EXPECT_REFUSED(how = rule().keep_n_of_m(0, 0), INVALID_ARGUMENT, "rule.group");
    EXPECT_REFUSED(how = rule().keep_n_of_m(5, 4), INVALID_ARGUMENT, "rule.count");
    EXPECT_REFUSED(how = rule().keep_band(1, 0), INVALID_ARGUMENT, "rule.lowest_diagonal");
    EXPECT_REFUSED(how = rule().keep_masked(nullptr), INVALID_ARGUMENT, "rule.mask");
}

TEST_F(native_calls, what_does_not_fit_its_index_type_is_refused)
{
    constexpr int64_t huge = int64_t{1} << 40;
    EXPECT_REFUSED(from.rows = to.rows = huge, OVERFLOW, "target.index_type");
    EXPECT_REFUSED(from.entries = huge, OVERFLOW, "source.offset_type");
    EXPECT_REFUSED((from.format = SPROCKET_DENSE, from.rows = from.columns = huge), OVERFLOW, "too large");

    // The count of 2:4 follows from the shape, so no element is read.
    const auto* const elements = static_cast<const float*>(source.view.values);
    sprocket::plan plan(test_context(), sprocket::dense(1 << 16, 1 << 16, elements), rule().keep_n_of_m(2, 4),
                        sprocket::csr<float>(1 << 16, 1 << 16));
    int64_t entries = 0;
    EXPECT_TRUE(fails(sprocket_count(plan.get(), &entries), SPROCKET_OVERFLOW, "2147483648 entries"));
}

TEST_F(native_calls, a_column_beyond_32_bits_survives)
{
    form wide(SPROCKET_COO);
    wide.index_type = SPROCKET_INDEX64;
    form to = wide;
    to.format = SPROCKET_SLICED_ELL;
    expect_conversion({2, 3'000'000'000, {1, 0, 1}, {2'999'999'999, 5, 2'999'999'999}, {3, 1, 4}}, wide,
                      rule().assemble(SPROCKET_ASSEMBLE_SUM).keep_n_of_m(1, 4), to, way::fill_and_refresh);
}

TEST_F(native_calls, a_senseless_combination_says_why)
{
    constexpr sprocket_value_type none = SPROCKET_PATTERN;
    const rule sort = rule().assemble(SPROCKET_ASSEMBLE_SORT);
    EXPECT_REFUSED(to.value_type = SPROCKET_FLOAT64, NOT_SUPPORTED, "never cast");
    EXPECT_REFUSED((to.format = SPROCKET_DENSE, to.value_type = none), NOT_SUPPORTED, "needs values");
    EXPECT_REFUSED((from.value_type = to.value_type = none, how = rule().keep_nonzero()), NOT_SUPPORTED, "has none");
    EXPECT_REFUSED((to.value_type = none, how.refreshable = 1), NOT_SUPPORTED, "no values to refresh");
    EXPECT_REFUSED((from.value_type = to.value_type = SPROCKET_COMPLEX64, how.assembly = SPROCKET_ASSEMBLE_LEAST),
                   NOT_SUPPORTED, "no order");
    EXPECT_REFUSED(how = rule(sort).keep_masked(from.values), NOT_SUPPORTED, "rule.mask");
    EXPECT_REFUSED((how = sort, to.format = SPROCKET_DENSE), NOT_SUPPORTED, "cannot hold");
    EXPECT_REFUSED(how = rule(sort).keep_n_of_m(2, 4), NOT_SUPPORTED, "one entry a column");
}

TEST_F(native_calls, a_larger_struct_is_accepted_while_its_new_fields_are_zero)
{
    struct {
        sprocket_rule known;
        int64_t later;
    } grown{};
    grown.known.struct_size = sizeof grown;
    EXPECT_EQ(sprocket::plan(test_context(), source.view, grown.known, target.view).count(), 4);
    grown.later = 1;
    EXPECT_THROW(sprocket::plan(test_context(), source.view, grown.known, target.view), sprocket::error);
}

TEST_F(native_calls, a_plan_survives_its_misuse)
{
    sprocket::plan plan(test_context(), source.view, rule().allow_refresh(), target.view);
    const auto refresh = [&] { return sprocket_refresh(plan.get(), source.view.values, target.view.values); };
    sprocket_matrix other = target.view;
    other.base = 1;
    int64_t entries = 0;
    EXPECT_TRUE(fails(sprocket_count(nullptr, &entries), SPROCKET_INVALID_ARGUMENT, "plan is null"));
    EXPECT_TRUE(fails(sprocket_count(plan.get(), nullptr), SPROCKET_INVALID_ARGUMENT, "entries is null"));
    EXPECT_TRUE(fails(sprocket_fill(plan.get(), nullptr), SPROCKET_INVALID_ARGUMENT, "target is null"));
    EXPECT_TRUE(fails(sprocket_fill(plan.get(), &other), SPROCKET_INVALID_ARGUMENT, "differs from the plan's"));
    EXPECT_TRUE(fails(sprocket_plan_set_workspace(plan.get(), &other, 1), SPROCKET_INVALID_ARGUMENT, "bytes"));
    EXPECT_TRUE(fails(refresh(), SPROCKET_INVALID_ARGUMENT, "no fill"));
    const captured graph([&] {
        EXPECT_TRUE(fails(sprocket_count(plan.get(), &entries), SPROCKET_NOT_SUPPORTED, "captured"));
        EXPECT_TRUE(fails(sprocket_fill(plan.get(), &target.view), SPROCKET_NOT_SUPPORTED, "captured"));
        EXPECT_TRUE(
            fails(sprocket_convert(plan.get(), &target.view, nullptr), SPROCKET_NOT_SUPPORTED, "at this capacity"));
    });

    plan.fill(target.view);
    EXPECT_TRUE(target.holds(a));
    const coo_matrix later = with_values(a, real, generate::content::uniform, 5);
    const captured refreshes([&] { sprocket::check(refresh()); });
    source.assign(later);
    refreshes.replay();
    EXPECT_TRUE(target.holds(later));
}

TEST_F(native_calls, a_second_fill_sees_new_data)
{
    sprocket::plan plan(test_context(), source.view, rule().keep_above(0), target.view);
    source.assign({3, 4, a.row_indices, a.column_indices, {0, 0, 0, 0}});
    EXPECT_EQ(plan.count(), 0);
    plan.fill(target.view);
    source.assign(a);
    plan.fill(target.view);
    EXPECT_TRUE(target.holds(a));
    EXPECT_TRUE(fails(sprocket_refresh(plan.get(), source.view.values, target.view.values), SPROCKET_INVALID_ARGUMENT,
                      "not refreshable"));
}

TEST_F(native_calls, a_fill_that_overflows_leaves_no_stale_count)
{
    const device_matrix small(3, 4, form(SPROCKET_CSC), 1);
    sprocket::plan plan(test_context(), source.view, rule().keep_above(2), small.view);
    EXPECT_TRUE(fails(sprocket_fill(plan.get(), &small.view), SPROCKET_OVERFLOW, "2 entries"));
    source.assign({3, 4, a.row_indices, a.column_indices, {7, 0, 0, 0}});
    plan.fill(small.view);
    EXPECT_TRUE(small.holds({3, 4, {0}, {1}, {7}}));

    source.assign(a);
    EXPECT_EQ(plan.count(), 2);
    EXPECT_TRUE(fails(sprocket_fill(plan.get(), &small.view), SPROCKET_OVERFLOW, "2 entries"));
    plan.fill(target.view);
    EXPECT_TRUE(target.holds({3, 4, {2, 2}, {0, 2}, {3, 4}}));
}

TEST(native_validation, accepts_every_format)
{
    int turn = 0;
    for (const char* const name : {"no_rows", "no_entries", "sample"}) {
        for (const form& how : all_forms(real)) {
            const device_matrix a(sorted_matrix(generate::shape_named(name), real), how.varied(++turn));
            const sprocket_finding found = test_context().validate(a.view);
            EXPECT_TRUE(found.defect == SPROCKET_NO_DEFECT && found.position == -1) << name << ' ' << how.name();
        }
    }
}

TEST(native_validation, names_the_first_defect)
{
    struct example {
        sprocket_format format;
        index_list leading; ///< offsets, or the rows of COO
        index_list indices;
        sprocket_defect defect;
        int64_t position;
    };
    // Three rows and four columns, in 2 x 2 blocks or slices of two rows.
    const example examples[] = {
        {SPROCKET_CSR, {1, 2, 2, 3}, {0, 1, 2}, SPROCKET_BAD_OFFSET, 0},
        {SPROCKET_CSR, {0, 2, 1, 3}, {0, 1, 2}, SPROCKET_BAD_OFFSET, 2},
        {SPROCKET_CSR, {0, 1 << 30, 2, 3}, {0, 1, 2}, SPROCKET_BAD_OFFSET, 1},
        {SPROCKET_CSR, {0, 1, 2, 2}, {0, 1, 2}, SPROCKET_BAD_OFFSET, 3},
        {SPROCKET_CSR, {0, 2, 2, 4}, {1, 0, 4, -1}, SPROCKET_BAD_INDEX, 2},
        {SPROCKET_CSR, {0, 2, 2, 5}, {3, 3, 0, 2, 1}, SPROCKET_UNSORTED, 4},
        {SPROCKET_CSR, {0, 1, 1, 4}, {1, 1, 2, 2}, SPROCKET_DUPLICATE, 3},
        {SPROCKET_CSC, {0, 1, 1, 1, 2}, {2, 3}, SPROCKET_BAD_INDEX, 1},
        {SPROCKET_COO, {0, 3}, {0, 0}, SPROCKET_BAD_INDEX, 1},
        {SPROCKET_COO, {0, 2, 1}, {3, 0, 1}, SPROCKET_UNSORTED, 2},
        {SPROCKET_COO, {0, 1, 1}, {2, 2, 2}, SPROCKET_DUPLICATE, 2},
        {SPROCKET_BSR, {0, 1, 2}, {1, 2}, SPROCKET_BAD_INDEX, 1},
        {SPROCKET_SLICED_ELL, {0, 3, 4}, {0, 0, 1, 1}, SPROCKET_BAD_OFFSET, 1},
        {SPROCKET_SLICED_ELL, {0, 4, 4}, {0, -1, 1, 1}, SPROCKET_BAD_INDEX, 3},
        {SPROCKET_SLICED_ELL, {0, 0, 2}, {0, 0}, SPROCKET_BAD_INDEX, 1},
        {SPROCKET_SLICED_ELL, {0, 4, 4}, {0, 3, 1, 2}, SPROCKET_UNSORTED, 3},
    };
    for (const example& each : examples) {
        SCOPED_TRACE(&each - examples);
        const guarded leading(index_image(each.leading));
        const guarded indices(index_image(each.indices));
        form a(each.format);
        a.rows = 3;
        a.columns = 4;
        a.entries = static_cast<int64_t>(each.indices.size());
        a.slice_height = a.block_height = 2;
        a.offsets = leading;
        a.row_indices = each.format == SPROCKET_COO ? leading : indices;
        a.column_indices = indices;
        for (const sprocket_form demanded : {SPROCKET_WELL_FORMED, SPROCKET_SORTED, SPROCKET_CANONICAL}) {
            const bool offends = each.defect <= SPROCKET_BAD_INDEX + static_cast<int>(demanded);
            const sprocket_finding found = test_context().validate(a, demanded);
            EXPECT_EQ(found.defect, offends ? each.defect : SPROCKET_NO_DEFECT);
            EXPECT_EQ(found.position, offends ? each.position : -1);
        }
        EXPECT_TRUE(fails(sprocket_validate(test_context().get(), &a, SPROCKET_CANONICAL, nullptr),
                          SPROCKET_INVALID_MATRIX, ' ' + std::to_string(each.position) + ' '));
    }
}

TEST(native_validation, finds_the_first_of_many_defects_across_tiles)
{
    coo_matrix a = sorted_matrix(generate::shape_named("many_tiles"), real);
    std::fill(a.column_indices.begin() + 12345, a.column_indices.end(), a.columns);
    for (const sprocket_format format : {SPROCKET_CSR, SPROCKET_COO}) {
        EXPECT_EQ(test_context().validate(device_matrix(a, form(format).varied(3)).view).position, 12345);
    }
}

} // namespace
} // namespace clients::tests
