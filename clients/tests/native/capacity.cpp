// sprocket_convert within a capacity, and replayed from a graph.
#include "tests/support/captured.hpp"
#include "tests/support/turns.hpp"

namespace clients::tests {
namespace {

using sprocket::rule;
using std::int64_t;

constexpr sprocket_value_type real = SPROCKET_FLOAT32;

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
    for (const form& from : forms) {
        for (const form& to : forms) {
            for (int repeat = 0; repeat < 2 && to.format != SPROCKET_DENSE; ++repeat) {
                const int turn = turn_of(base, from, to, repeat);
                const rule& how = rules[turn % std::size(rules)];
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

} // namespace
} // namespace clients::tests
