// The four prune families: dense or CSR input, by threshold or by percentage.
#include "tests/hipsparse/fixtures.hpp"

#include <cfloat>
#include <cmath>

namespace clients::tests {
namespace {

/// The calls of one family on one input. Their arguments differ only up to the output's descriptor, and in the info.
struct pruning {
    routine size;
    routine size_ext;
    routine count;
    routine fill;
    arguments input;
    arguments info = {};

    guarded workspace() const
    {
        const arguments no_output = input + arguments{nullptr, nullptr, nullptr} + info;
        const std::size_t bytes = size.size(no_output);
        EXPECT_GT(bytes, 0U);
        EXPECT_EQ(size_ext.size(no_output), bytes);
        return guarded(bytes);
    }

    arguments to_count(const argument& offsets, const argument& total, const argument& buffer) const
    {
        return input + arguments{required(offsets), required(total)} + info + arguments{required(buffer)};
    }

    arguments to_fill(const guarded_csr& c, const argument& buffer) const
    {
        return input + arguments{required(c.values), required(c.offsets), required(c.indices)} + info +
               arguments{required(buffer)};
    }
};

arguments source(hipsparseHandle_t handle, const guarded_dense& a)
{
    return {required(handle), extent(a.m), extent(a.n), required(a.values), extent(a.ld).or_bad(a.m - 1)};
}

arguments source(hipsparseHandle_t handle, const guarded_csr& a, const owned& descriptor)
{
    return {required(handle),     extent(a.m),        extent(a.n),         extent(a.nnz),
            required(descriptor), required(a.values), required(a.offsets), required(a.indices)};
}

argument percent(double percentage)
{
    return argument(percentage).or_bad(-0.5).or_bad(100.5).or_bad(NAN).or_bad(INFINITY);
}

pruning dense_by_threshold(sprocket_value_type type, const arguments& a, const argument& threshold, const owned& c)
{
    return {SD(type, pruneDense2csr_bufferSize), SD(type, pruneDense2csr_bufferSizeExt), SD(type, pruneDense2csrNnz),
            SD(type, pruneDense2csr), a + arguments{required(threshold), required(c)}};
}

pruning csr_by_threshold(sprocket_value_type type, const arguments& a, const argument& threshold, const owned& c)
{
    return {SD(type, pruneCsr2csr_bufferSize), SD(type, pruneCsr2csr_bufferSizeExt), SD(type, pruneCsr2csrNnz),
            SD(type, pruneCsr2csr), a + arguments{required(threshold), required(c)}};
}

pruning dense_by_percentage(sprocket_value_type type, const arguments& a, double percentage, const owned& c,
                            const owned& info)
{
    return {SD(type, pruneDense2csrByPercentage_bufferSize), SD(type, pruneDense2csrByPercentage_bufferSizeExt),
            SD(type, pruneDense2csrNnzByPercentage),         SD(type, pruneDense2csrByPercentage),
            a + arguments{percent(percentage), required(c)}, {required(info)}};
}

pruning csr_by_percentage(sprocket_value_type type, const arguments& a, double percentage, const owned& c,
                          const owned& info)
{
    return {SD(type, pruneCsr2csrByPercentage_bufferSize),   SD(type, pruneCsr2csrByPercentage_bufferSizeExt),
            SD(type, pruneCsr2csrNnzByPercentage),           SD(type, pruneCsr2csrByPercentage),
            a + arguments{percent(percentage), required(c)}, {required(info)}};
}

void expect_pruned(const pruning& calls, const csr_matrix& expected, const layout& form, hipsparsePointerMode_t mode)
{
    const guarded buffer = calls.workspace();
    const guarded_csr c(expected, form, role::output);
    const scalar total = blank_total(mode);
    calls.count.run(calls.to_count(c.offsets, total, buffer));
    ASSERT_TRUE(total.is(expected.entries()));
    calls.fill.run(calls.to_fill(c, buffer));
    EXPECT_TRUE(c.holds(expected));
}

csr_matrix dense_kept(const dense_matrix& a, double threshold, sprocket_value_type type)
{
    return reference::keep_above(reference::all_elements(a), threshold, type);
}

layout with_base(layout form, int base)
{
    form.base = base;
    return form;
}

TEST_P(RealDense, PruneKeepsWhatIsAboveTheThreshold)
{
    const dense_matrix a = dense();
    const guarded_dense input(a, form);
    const double limit = draw({0.5, 0.0, 0.75, -1.0, 0.25});
    const scalar threshold(mode, value_image({limit}, type));
    expect_pruned(dense_by_threshold(type, source(handle, input), threshold, descriptor), dense_kept(a, limit, type),
                  form, mode);
}

TEST_P(RealDense, PruneDropsThePercentage)
{
    const dense_matrix a = dense();
    const guarded_dense input(a, form);
    const double percentage = draw({90.0, 75.5, 0.0, 99.0, 83.25});
    const double limit = reference::percentage_threshold(a.values, percentage, type);
    expect_pruned(dense_by_percentage(type, source(handle, input), percentage, descriptor, prune_info()),
                  dense_kept(a, limit, type), form, mode);
}

TEST_P(RealSparse, PruneKeepsWhatIsAboveTheThreshold)
{
    const csr_matrix a = sparse(generate::columns::duplicated);
    const guarded_csr input(a, form);
    const layout output = with_base(form, draw({0, 1, 1, 0, 1}));
    const double limit = draw({0.5, 0.0, 0.75, 0.25, 0.5, 0.984375, 0.0});
    const scalar threshold(mode, value_image({limit}, type));
    expect_pruned(csr_by_threshold(type, source(handle, input, descriptor), threshold, matrix_descriptor(output.base)),
                  reference::keep_above(a, limit, type), output, mode);
}

TEST_P(RealSparse, PruneDropsThePercentage)
{
    const csr_matrix a = sparse(generate::columns::shuffled);
    const guarded_csr input(a, form);
    const layout output = with_base(form, draw({0, 1, 1, 0, 1}));
    const double percentage = draw({50.0, 12.5, 90.0, 0.0, 33.25, 99.0, 70.0});
    const double limit = reference::percentage_threshold(a.values, percentage, type);
    expect_pruned(csr_by_percentage(type, source(handle, input, descriptor), percentage, matrix_descriptor(output.base),
                                    prune_info()),
                  reference::keep_above(a, limit, type), output, mode);
}

class Prune : public WithHandle, public testing::WithParamInterface<sprocket_value_type> {
protected:
    /// Both percentage families, on a matrix that stores every element and holds no subnormal.
    void expect_percentage_keeps(const dense_matrix& a, double percentage, const csr_matrix& expected) const
    {
        const guarded_dense as_dense(a, form);
        const guarded_csr as_csr(reference::all_elements(a), form);
        expect_pruned(dense_by_percentage(type, source(handle, as_dense), percentage, descriptor, info), expected, form,
                      host);
        expect_pruned(csr_by_percentage(type, source(handle, as_csr, descriptor), percentage, descriptor, info),
                      expected, form, host);
    }

    void expect_thresholds_keep(const dense_matrix& a, double limit, const csr_matrix& of_dense,
                                const csr_matrix& of_csr) const
    {
        const guarded_dense as_dense(a, form);
        const guarded_csr as_csr(reference::all_elements(a), form);
        const scalar threshold(host, value_image({limit}, type));
        expect_pruned(dense_by_threshold(type, source(handle, as_dense), threshold, descriptor), of_dense, form, host);
        expect_pruned(csr_by_threshold(type, source(handle, as_csr, descriptor), threshold, descriptor), of_csr, form,
                      host);
    }

    /// On `small_matrix`; each keeps its five largest entries.
    std::vector<pruning> families(const argument& threshold) const
    {
        return {dense_by_threshold(type, source(handle, small_dense), threshold, descriptor),
                csr_by_threshold(type, source(handle, small_csr, descriptor), threshold, descriptor),
                dense_by_percentage(type, source(handle, small_dense), 72.5, descriptor, info),
                csr_by_percentage(type, source(handle, small_csr, descriptor), 25, descriptor, info)};
    }

    static constexpr hipsparsePointerMode_t host = HIPSPARSE_POINTER_MODE_HOST;
    const sprocket_value_type type = GetParam();
    const layout form{type, 1};
    // Pruning ignores the matrix type.
    const owned descriptor = matrix_descriptor(1, HIPSPARSE_MATRIX_TYPE_SYMMETRIC);
    const owned info = prune_info();
    const guarded_csr small_csr{small_matrix(), form};
    const guarded_dense small_dense{reference::to_dense(small_matrix()), form};
    const scalar two{host, value_image({2}, type)};
    const csr_matrix above_two{4, 5, {0, 0, 1, 4, 5}, {1, 0, 2, 4, 3}, {3, 4, -5, 6, 7}};
};

INSTANTIATE_TEST_SUITE_P(Types, Prune, testing::ValuesIn(real_types),
                         [](const auto& given) { return format_of(given.param).name; });

TEST_P(Prune, ComparesMagnitudesStrictly)
{
    const dense_matrix a{2, 3, {3, -4.5, 0, -0.25, -0.0, 7}};
    const csr_matrix above_zero{2, 3, {0, 2, 4}, {0, 1, 0, 2}, {3, -4.5, -0.25, 7}};
    const csr_matrix above_quarter{2, 3, {0, 2, 3}, {0, 1, 2}, {3, -4.5, 7}};
    expect_thresholds_keep(a, 0, above_zero, above_zero);
    expect_thresholds_keep(a, -0.0, above_zero, above_zero);
    expect_thresholds_keep(a, 0.25, above_quarter, above_quarter);
}

TEST_P(Prune, KeepsTheTiniestValues)
{
    const number_list tiny =
        type == SPROCKET_FLOAT64 ? number_list{1e-40, -1e-300, 1} : number_list{FLT_MIN / 2, -FLT_MIN, 1};
    const csr_matrix all{1, 3, {0, 3}, {0, 1, 2}, tiny};
    expect_thresholds_keep({1, 3, tiny}, 0, all, all);
}

TEST_P(Prune, DropsNanAndKeepsInfinityUnderAFiniteThreshold)
{
    const dense_matrix a{1, 3, {NAN, -HUGE_VAL, 1}};
    const csr_matrix infinite{1, 3, {0, 1}, {1}, {-HUGE_VAL}};
    const csr_matrix none{1, 3, {0, 0}};
    expect_thresholds_keep(a, FLT_MAX, infinite, infinite);
    expect_thresholds_keep(a, INFINITY, none, none);
    expect_thresholds_keep(a, NAN, none, none);
}

TEST_P(Prune, PercentageDropsTiesAndAlwaysTheSmallest)
{
    const dense_matrix a{1, 5, {2, -1, -2, 3, 2}};
    expect_percentage_keeps(a, 0, {1, 5, {0, 4}, {0, 2, 3, 4}, {2, -2, 3, 2}});
    expect_percentage_keeps(a, 30, {1, 5, {0, 1}, {3}, {3}});
    expect_percentage_keeps(a, 100, {1, 5, {0, 0}});
}

TEST_P(Prune, PercentageRanksNanAboveInfinity)
{
    const dense_matrix a{1, 4, {NAN, 1, INFINITY, 2}};
    expect_percentage_keeps(a, 50, {1, 4, {0, 1}, {2}, {INFINITY}});
    expect_percentage_keeps(a, 75, {1, 4, {0, 0}});
    expect_percentage_keeps(a, 100, {1, 4, {0, 0}});
}

TEST_P(Prune, PercentageRoundsInTheRoutinesPrecision)
{
    dense_matrix a{10, 10};
    for (int value = 1; value <= 100; ++value) {
        a.values.emplace_back(value);
    }
    expect_percentage_keeps(a, 55, dense_kept(a, type == SPROCKET_FLOAT32 ? 55 : 56, type));
}

TEST_P(Prune, PercentageTellsApartValuesThatDifferInTheLastBit)
{
    const double step = std::ldexp(1.0, 1 - format_of(type).digits);
    dense_matrix a{100, 128};
    for (const std::int64_t rank : generate::permutation(a.rows * a.columns, 1)) {
        a.values.emplace_back(1 + static_cast<double>(rank) * step);
    }
    expect_percentage_keeps(a, 75, dense_kept(a, 1 + 9599 * step, type));
}

TEST_P(Prune, CountsAgainInTheOtherPointerMode)
{
    const scalar on_device(HIPSPARSE_POINTER_MODE_DEVICE, value_image({2}, type));
    const std::vector<pruning> in_mode[] = {families(two), families(on_device)};
    for (std::size_t family = 0; family < in_mode[host].size(); ++family) {
        const pruning& calls = in_mode[host][family];
        const guarded buffer = calls.workspace();
        const guarded_csr c(above_two, form, role::output);
        for (const hipsparsePointerMode_t mode : pointer_modes) {
            const scalar total = blank_total(mode);
            set_mode(mode);
            calls.count.run(in_mode[mode][family].to_count(c.offsets, total, buffer));
            ASSERT_TRUE(total.is(5));
        }
        set_mode(host);
        calls.fill.run(calls.to_fill(c, buffer));
        EXPECT_TRUE(c.holds(above_two));
    }
}

TEST_P(Prune, ByThresholdFillsAfterAnotherMatrixWasCountedInTheBuffer)
{
    const generate::shape& shape = generate::shape_named("sample");
    const csr_matrix a = generate::sparse(generate::ragged("", shape.rows, shape.columns, 50), type);
    const csr_matrix b = generate::sparse(shape, type);
    const guarded_csr a_csr(a, form);
    const guarded_csr b_csr(b, form);
    const guarded_dense a_dense(reference::to_dense(a), form);
    const guarded_dense b_dense(reference::to_dense(b), form);
    const scalar half(host, value_image({0.5}, type));
    const csr_matrix expected = reference::keep_above(a, 0.5, type);

    const auto interleave = [&](const pruning& of_a, const pruning& of_b) {
        const guarded buffer = of_a.workspace();
        const guarded_csr c(expected, form, role::output);
        of_a.count.run(of_a.to_count(c.offsets, blank_total(host), buffer));
        of_b.count.run(of_b.to_count(blank_indices(b.rows + 1), blank_total(host), buffer));
        of_a.fill.run(of_a.to_fill(c, buffer));
        EXPECT_TRUE(c.holds(expected));
    };
    interleave(csr_by_threshold(type, source(handle, a_csr, descriptor), half, descriptor),
               csr_by_threshold(type, source(handle, b_csr, descriptor), half, descriptor));
    interleave(dense_by_threshold(type, source(handle, a_dense), half, descriptor),
               dense_by_threshold(type, source(handle, b_dense), half, descriptor));
}

TEST_P(Prune, RefusesEachBadArgument)
{
    for (const pruning& calls : families(two)) {
        std::size_t bytes = 0;
        const guarded_csr c(above_two, form, role::output);
        const arguments query =
            calls.input + arguments{c.values, c.offsets, c.indices} + calls.info + arguments{required(&bytes)};
        calls.size.run_after_refusals(query);
        calls.size_ext.run_after_refusals(query);
        const guarded buffer(bytes);
        calls.count.run_after_refusals(calls.to_count(c.offsets, blank_total(host), buffer));
        EXPECT_EQ(calls.fill(calls.input + arguments{nullptr, c.offsets, nullptr} + calls.info + arguments{buffer}),
                  invalid);
        calls.fill.run_after_refusals(calls.to_fill(c, buffer));
        EXPECT_TRUE(c.holds(above_two));
    }
}

TEST_P(Prune, RefusesANegativeThresholdForSparseInputThatIsNotEmpty)
{
    const guarded_csr empty({4, 0, index_list(5)}, form);
    for (const hipsparsePointerMode_t mode : pointer_modes) {
        set_mode(mode);
        const scalar negative(mode, value_image({-1}, type));
        for (const guarded_csr* a : {&small_csr, &empty}) {
            const pruning calls = csr_by_threshold(type, source(handle, *a, descriptor), negative, descriptor);
            EXPECT_EQ(calls.count(calls.to_count(blank_indices(5), blank_total(mode), calls.workspace())),
                      a == &empty ? ok : invalid)
                << "pointer mode " << mode;
        }
    }
}

TEST_P(Prune, NeedsNoPointerWhenADimensionIsZero)
{
    for (const auto& [m, n] : {std::pair{0, 4}, {4, 0}}) {
        const arguments dense_source = {required(handle), extent(m), extent(n), nullptr, extent(4)};
        const arguments csr_source = {required(handle), extent(m), extent(n), extent(100),
                                      nullptr,          nullptr,   nullptr,   nullptr};
        for (const pruning& calls : {dense_by_threshold(type, dense_source, nullptr, nullptr),
                                     csr_by_threshold(type, csr_source, nullptr, nullptr),
                                     dense_by_percentage(type, dense_source, 50, nullptr, nullptr),
                                     csr_by_percentage(type, csr_source, 50, nullptr, nullptr)}) {
            calls.workspace();
            calls.count.run(calls.to_count(nullptr, nullptr, nullptr));
            calls.fill.run(calls.input + arguments{nullptr, nullptr, nullptr} + calls.info + arguments{nullptr});
        }
        const pruning too_much = csr_by_percentage(type, csr_source, 101, nullptr, nullptr);
        EXPECT_EQ(too_much.count(too_much.to_count(nullptr, nullptr, nullptr)), invalid);
    }
}

} // namespace
} // namespace clients::tests
