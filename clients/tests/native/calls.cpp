// What the calls refuse, and what a plan remembers between them.
#include "tests/support/captured.hpp"
#include "tests/support/conversions.hpp"

#include <cmath>
#include <cstring>

namespace clients::tests {
namespace {

using sprocket::rule;
using std::int64_t;

constexpr sprocket_value_type real = SPROCKET_FLOAT32;

class native_calls : public testing::Test {
protected:
    sprocket_status plan_with(const std::function<void(sprocket_matrix&, rule&, sprocket_matrix&)>& change) const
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
    EXPECT_TRUE(fails(plan_with([&]([[maybe_unused]] sprocket_matrix& from, [[maybe_unused]] rule& how,                \
                                    [[maybe_unused]] sprocket_matrix& to) { change; }),                                \
                      SPROCKET_##status, words))

template <class Enum>
void spoil(Enum& field)
{
    std::memset(static_cast<void*>(&field), 0x7f, sizeof field);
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

TEST_F(native_calls, a_parameter_that_nothing_reads_is_named)
{
    EXPECT_REFUSED(how.threshold = 0.5, INVALID_ARGUMENT,
                   "rule.threshold is set, and rule.keep is SPROCKET_KEEP_STORED");
    EXPECT_REFUSED(how = rule().keep_above(1).keep_largest(2), INVALID_ARGUMENT, "rule.threshold is set");
    EXPECT_REFUSED(how = rule().keep_largest(2).keep_nonzero(), INVALID_ARGUMENT, "rule.count is set");
    EXPECT_REFUSED(how = rule().keep_n_of_m(2, 4).keep_largest(2), INVALID_ARGUMENT, "rule.group is set");
    EXPECT_REFUSED(how = rule().keep_band(-1, 0).keep_largest(2), INVALID_ARGUMENT, "rule.lowest_diagonal is set");
    EXPECT_REFUSED(how = rule().keep_band(0, 1).keep_largest(2), INVALID_ARGUMENT, "rule.highest_diagonal is set");
    EXPECT_REFUSED(how = rule().keep_masked(from.values).keep_largest(2), INVALID_ARGUMENT, "rule.mask is set");
    EXPECT_REFUSED(spoil(from.known), INVALID_ARGUMENT, "source.known");
    EXPECT_REFUSED(to.reserved = 1, NOT_SUPPORTED, "does not know");
}

TEST_F(native_calls, a_field_that_the_rule_cannot_use_is_named)
{
    const auto* const numbers = static_cast<const float*>(source.view.values);
    EXPECT_REFUSED(how.sparsity = 0.5, INVALID_ARGUMENT, "rule.sparsity is set");
    EXPECT_REFUSED(how.drop_share(1.5), INVALID_ARGUMENT, "rule.sparsity is not between");
    EXPECT_REFUSED(how.favour(SPROCKET_LARGEST_VALUE), INVALID_ARGUMENT, "rule.by is set");
    EXPECT_REFUSED(how.keep_nonzero().score_by(numbers), INVALID_ARGUMENT, "rule.scores is set");
    EXPECT_REFUSED(how.scale_by<float>(numbers, nullptr), INVALID_ARGUMENT, "rule.row_scale is set");
    EXPECT_REFUSED(how.keep_largest(1).scores = numbers, INVALID_ARGUMENT, "no rule.score_type");
    EXPECT_REFUSED(how.keep_largest(1).score_type = SPROCKET_INT8, INVALID_ARGUMENT, "rule.scores is null");
    EXPECT_REFUSED(how.keep_largest(1).column_scale = numbers, INVALID_ARGUMENT, "no rule.scale_type");
    EXPECT_REFUSED(how.keep_largest(1).in_blocks(2, 0), INVALID_ARGUMENT, "rule.block_height");
    EXPECT_REFUSED(how.keep_above(1).report_cuts(static_cast<double*>(to.values)), INVALID_ARGUMENT,
                   "rule.cuts is set");
    EXPECT_REFUSED(how.mask_side = SPROCKET_OUTSIDE, INVALID_ARGUMENT, "rule.mask is null");
    EXPECT_REFUSED(how.keep_ranked(nullptr, 0), INVALID_ARGUMENT, "rule.ranking is null");
    EXPECT_REFUSED(how.in_batch(2), INVALID_ARGUMENT, "not a multiple of rule.batch");
    EXPECT_REFUSED(spoil(how.by), INVALID_ARGUMENT, "rule.by");
    EXPECT_REFUSED(spoil(how.diagonal), INVALID_ARGUMENT, "rule.diagonal");

    EXPECT_REFUSED(how.symmetrise(), NOT_SUPPORTED, "not square");
    EXPECT_REFUSED(how.on_diagonal(SPROCKET_DIAGONAL_LUMP), NOT_SUPPORTED, "not square");
    EXPECT_REFUSED(how.keep_masked(numbers).on_diagonal(SPROCKET_DIAGONAL_KEEP), NOT_SUPPORTED, "rule.mask_side");
    EXPECT_REFUSED(how.keep_relative(0.5).favour(SPROCKET_SMALLEST_MAGNITUDE), NOT_SUPPORTED, "with the largest");
    EXPECT_REFUSED(how.keep_largest(1).in_blocks(2, 2).favour(SPROCKET_LARGEST_VALUE), NOT_SUPPORTED, "only a norm");
    EXPECT_REFUSED(how.keep_largest_per_column(1).in_batch(3), NOT_SUPPORTED, "by column");
    EXPECT_REFUSED(how.give_ones().allow_refresh(), NOT_SUPPORTED, "nothing to refresh");
    EXPECT_REFUSED((from.value_type = SPROCKET_INT32, how.assemble(SPROCKET_ASSEMBLE_MEAN)), NOT_SUPPORTED, "a mean");
    EXPECT_REFUSED(from.value_type = SPROCKET_COMPLEX64, NOT_SUPPORTED, "imaginary parts");
    EXPECT_REFUSED(from.value_type = SPROCKET_PATTERN, NOT_SUPPORTED, "rule.ones");
    EXPECT_REFUSED(to.format = SPROCKET_PACKED_2_4, NOT_SUPPORTED, "one or two bytes");
    EXPECT_REFUSED((to.format = SPROCKET_PACKED_2_4, to.value_type = SPROCKET_FLOAT16), NOT_SUPPORTED, "of 32");
    EXPECT_REFUSED(from.format = SPROCKET_BLOCKED_ELL, NOT_SUPPORTED, "only the target");
}

TEST_F(native_calls, a_target_with_values_needs_a_value_type)
{
    sprocket_matrix pattern = target.view;
    pattern.value_type = SPROCKET_PATTERN;
    sprocket::plan plan(test_context(), source.view, rule(), pattern);
    EXPECT_TRUE(fails(sprocket_fill(plan.get(), &pattern), SPROCKET_INVALID_ARGUMENT, "target.value_type"));
    EXPECT_TRUE(fails(sprocket_convert(plan.get(), &pattern, nullptr), SPROCKET_INVALID_ARGUMENT, "target.value_type"));
    pattern.values = source.view.values;
    EXPECT_EQ(sprocket_fill(plan.get(), &pattern), SPROCKET_SUCCESS);
    EXPECT_TRUE(source.holds(a));
}

TEST_F(native_calls, entries_that_differ_from_the_last_offset_are_named)
{
    for (const int64_t entries : {0, 3}) {
        sprocket_matrix from = source.view;
        from.entries = entries;
        sprocket::plan plan(test_context(), from, rule(), target.view);
        EXPECT_TRUE(fails(sprocket_fill(plan.get(), &target.view), SPROCKET_INVALID_MATRIX,
                          "source.entries, which is " + std::to_string(entries)));
    }
}

TEST_F(native_calls, a_plan_runs_on_other_arrays_of_its_description)
{
    const coo_matrix b{3, 4, {0, 1, 1, 2}, {2, 3, 0, 1}, {5, 6, 7, 8}};
    const device_matrix other(b, form(SPROCKET_CSR));
    const guarded all(value_image({1, 1, 1, 1}, SPROCKET_INT8));
    const guarded last(value_image({0, 0, 0, 1}, SPROCKET_INT8));
    sprocket::plan plan(test_context(), source.view, rule().keep_masked(all), target.view);
    EXPECT_EQ(plan.count(), 4);
    plan.set_source(other.view);
    plan.fill(target.view);
    EXPECT_TRUE(target.holds(b));
    plan.set_source(source.view, last);
    EXPECT_EQ(plan.count(), 1);

    sprocket_matrix shorter = other.view;
    shorter.entries = 3;
    EXPECT_TRUE(fails(sprocket_plan_set_source(plan.get(), &shorter, nullptr), SPROCKET_INVALID_ARGUMENT, "differs"));
}

TEST_F(native_calls, a_plan_explains_each_route_that_it_can_take)
{
    const std::string unstated =
        sprocket::plan(test_context(), source.view, rule().keep_nonzero(), target.view).explain();
    EXPECT_NE(unstated.find("Count and fill, if they find the source canonical, in "), std::string::npos) << unstated;
    EXPECT_NE(unstated.find("bytes:\n  inspect\n"), std::string::npos) << unstated;
    sprocket_matrix stated = source.view;
    stated.known = SPROCKET_KNOWN_CANONICAL;
    const std::string text = sprocket::plan(test_context(), stated, rule(), target.view).explain();
    EXPECT_NE(text.find("bytes:\n  transpose -> target\nConvert, in "), std::string::npos) << text;
    EXPECT_EQ(text.find("inspect"), std::string::npos) << text;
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
    EXPECT_REFUSED((to.format = SPROCKET_DENSE, to.value_type = none), NOT_SUPPORTED, "needs values");
    EXPECT_REFUSED((from.value_type = to.value_type = none, how = rule().keep_nonzero()), NOT_SUPPORTED, "has none");
    EXPECT_REFUSED((to.value_type = none, how.refreshable = 1), NOT_SUPPORTED, "no values to refresh");
    EXPECT_REFUSED((from.value_type = to.value_type = SPROCKET_COMPLEX64, how.assembly = SPROCKET_ASSEMBLE_LEAST),
                   NOT_SUPPORTED, "no order");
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

/// Programs pass these sizes for ever, and what follows their structs is not theirs.
TEST_F(native_calls, the_first_size_of_each_struct_is_accepted)
{
    EXPECT_EQ(plan_with([](sprocket_matrix& from, sprocket_rule& how, sprocket_matrix& to) {
                  from.struct_size = to.struct_size = 112;
                  how.struct_size = 72;
                  spoil(from.known);
                  spoil(to.reserved);
                  spoil(how.defect);
              }),
              SPROCKET_SUCCESS);
    std::size_t bytes = 0;
    float sum = 0;
    const sprocket_algebra_options options{48, 0, nullptr, 0, &bytes, 0, nullptr};
    EXPECT_EQ(sprocket_reduce(test_context().get(), SPROCKET_PLUS, &source.view, &sum, &options), SPROCKET_SUCCESS);
    const sprocket_allocator allocator{32, [](void*, std::size_t, void*) -> void* { return nullptr; },
                                       [](void*, void*, std::size_t, void*) {}, nullptr};
    EXPECT_EQ(sprocket_context_set_allocator(sprocket::context().get(), &allocator), SPROCKET_SUCCESS);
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

} // namespace
} // namespace clients::tests
