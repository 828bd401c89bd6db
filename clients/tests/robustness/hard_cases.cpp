// Inputs on which sparse libraries have gone wrong, each put to every family that takes it.
#include "tests/robustness/trial.hpp"
#include "tests/support/turns.hpp"

#include <cmath>

namespace clients::tests {
namespace {

using sprocket::rule;
using std::int64_t;

class HardCases : public EachFamily {
protected:
    void run(const csr_matrix& a, sprocket_value_type type = SPROCKET_FLOAT32, double threshold = 0.25)
    {
        settings given = settings::varied(type, turn_++);
        given.threshold = threshold;
        given.lends_workspace = true;
        GetParam().run(with_, a, given);
    }

private:
    const session with_;
    int turn_ = 0;
};

/// Row 0 is full, and the others hold their diagonal.
csr_matrix arrow(int64_t side)
{
    csr_matrix a{side, side, {0}, reference::identity(side), number_list(2 * side - 1, 1)};
    for (int64_t row = 1; row < side; ++row) {
        a.offsets.push_back(static_cast<int64_t>(a.indices.size()));
        a.indices.push_back(row);
    }
    a.offsets.push_back(2 * side - 1);
    return a;
}

TEST_P(HardCases, OneEntryOrNone)
{
    for (int repeat = 0; repeat < 2; ++repeat) {
        run({1, 1, {0, 1}, {0}, {7}});
        run({4, 4, {0, 0, 0, 0, 0}});
        run({3, 2, {0, 2, 2, 3}, {0, 1, 1}, {1, 2, 3}});
    }
}

TEST_P(HardCases, SignsAndZerosOfEitherSign)
{
    for (const double threshold : {0.0, 0.25}) {
        run({2, 3, {0, 3, 6}, {0, 1, 2, 0, 1, 2}, {3, -4.5, 0, -0.25, 0, 7}}, SPROCKET_FLOAT32, threshold);
        run({2, 2, {0, 2, 4}, {0, 1, 0, 1}, {-0.0, 1, 0.0, -0.0}}, SPROCKET_FLOAT64, threshold);
    }
}

TEST_P(HardCases, NansInfinitiesAndSubnormals)
{
    for (const sprocket_value_type type : value_types) {
        run(generate::sparse(generate::ragged("", 20, 24, 8), type, generate::columns::sorted,
                             generate::content::special),
            type, 0);
    }
}

TEST_P(HardCases, ColumnsUpToIntMax)
{
    // The first is a whole number of blocks, and the second gets base 1.
    for (const int64_t columns : {INT32_MAX - 1, INT32_MAX}) {
        run({3, columns, {0, 3, 3, 5}, {0, 1 << 30, columns - 1, columns - 2, columns - 1}, {1, -2, 3, 0.125, 5}});
    }
}

TEST_P(HardCases, MoreLinesThanAGridsSecondDimensionHolds)
{
    const int64_t lines = has_gpu() ? 65'537 : 4097;
    const csr_matrix tall =
        generate::sparse({"", lines, 2, [](int64_t row) { return row % 4096 == 0 ? 2 : 0; }}, SPROCKET_FLOAT32);
    run(tall);
    run(reference::transpose(tall));
}

TEST_P(HardCases, FullWithDistinctValues)
{
    dense_matrix a{has_gpu() ? 1100 : 55, has_gpu() ? 1000 : 50};
    for (int64_t i = 0; i < a.rows * a.columns; ++i) {
        a.values.emplace_back(i + 1);
    }
    run(reference::all_elements(a));
}

TEST_P(HardCases, OneFullRowOrColumn)
{
    const csr_matrix a = arrow(has_gpu() ? 50'000 : 2100);
    run(a, SPROCKET_FLOAT64);
    run(reference::transpose(a));
}

INSTANTIATE_FOR_EACH_FAMILY(HardCases);

TEST(HardCase, DuplicatesSurviveASortAndAddUpInAProduct)
{
    const session with;
    const guarded_coo a({2, 2, {0, 1, 0}, {1, 0, 1}, {1.5, -1, 2.5}}, {});
    const guarded x(value_image({1, 1}, SPROCKET_FLOAT32));
    const guarded y(value_image({NAN, NAN}, SPROCKET_FLOAT32));
    const float one = 1;
    const float zero = 0;
    const auto vector = [](const guarded& values) {
        return make(ROUTINE(CreateDnVec), {2, values, HIP_R_32F}, ROUTINE(DestroyDnVec));
    };
    ROUTINE(SpMV).run({with.handle, 0, &one, describe_coo(a), vector(x), &zero, vector(y), HIP_R_32F, 0, nullptr});
    EXPECT_TRUE(y.holds(value_image({4, -1}, SPROCKET_FLOAT32)));

    const guarded order(index_image({0, 1, 2}));
    const arguments coo = {with.handle, 2, 2, 3, a.rows, a.columns};
    const guarded buffer(ROUTINE(Xcoosort_bufferSizeExt).size(coo));
    ROUTINE(XcoosortByRow).run(coo + arguments{order, buffer});
    EXPECT_TRUE(a.holds({2, 2, {0, 0, 1}, {1, 1, 0}, {1.5, -1, 2.5}}));
    EXPECT_TRUE(order.holds(index_image({0, 2, 1})));
}

TEST(HardCase, ColumnsAround32BitsSurviveEveryRuleAndFormat)
{
    const rule rules[] = {rule(),
                          rule().keep_above(1),
                          rule().keep_largest(3),
                          rule().keep_largest_per_row(1),
                          rule().keep_n_of_m(1, 4),
                          rule().keep_band(INT32_MAX - 9, INT64_MAX),
                          rule().assemble(SPROCKET_ASSEMBLE_SUM)};
    // A new format goes last, for picks_of.
    const sprocket_format formats[] = {SPROCKET_CSR, SPROCKET_COO, SPROCKET_BSR, SPROCKET_SLICED_ELL};
    int width = 0;
    for (const int64_t columns : {int64_t{INT32_MAX}, int64_t{1} << 31, int64_t{3'000'000'000}, int64_t{1} << 40}) {
        const coo_matrix a{
            3, columns, {0, 0, 0, 2, 2}, {0, 1 << 30, columns - 1, columns - 2, columns - 1}, {1, -2, 3, 0.5, 7}};
        ++width;
        for (const sprocket_format source : formats) {
            for (const rule& how : rules) {
                const auto widened = [&](form any) {
                    any.index_type = columns > INT32_MAX ? SPROCKET_INDEX64 : any.index_type;
                    return any;
                };
                const int turn = turn_of(source, how, width);
                for (const sprocket_format target : picks_of(turn, formats, 4)) {
                    expect_conversion(a, widened(form(source).varied(turn)), how,
                                      widened(form(target).varied(turn + 500)), static_cast<way>(turn / 4 % ways));
                }
            }
        }
    }
}

constexpr std::array one_type_of_each_size = {SPROCKET_INT8, SPROCKET_FLOAT16, SPROCKET_FLOAT32, SPROCKET_FLOAT64,
                                              SPROCKET_COMPLEX128};

form with_wide_indices(form any)
{
    any.offset_type = any.index_type = SPROCKET_INDEX64;
    return any;
}

TEST(HardCase, ValuesOfEachSizeAreSortedByColumnsBeyond32Bits)
{
    const int64_t columns = int64_t{1} << 33;
    const coo_matrix a{3, columns, {2, 0, 2, 0, 0}, {columns - 1, columns / 2, 5, 0, columns - 1}, {1, -2, 3, 4, 7}};
    const auto expect_sorted = [&](sprocket_value_type type) {
        const form coo = with_wide_indices(form(SPROCKET_COO, type));
        expect_conversion(a, coo, rule().assemble(SPROCKET_ASSEMBLE_SORT), coo, way::convert);
    };
    expect_sorted(SPROCKET_PATTERN);
    std::for_each(one_type_of_each_size.begin(), one_type_of_each_size.end(), expect_sorted);
}

TEST(HardCase, RowsAtEachChangeOfMethodAreSortedAtEachWidth)
{
    const index_list lengths = {40, 41, 64, 65, 128, 129, 256, 257, 512, 513, 1024, 1025};
    // A key and its place in the row fit 32 bits together for all these lengths, for some, and for none.
    for (const int64_t columns : {int64_t{1} << 22, int64_t{1} << 24, int64_t{1} << 33}) {
        for (const sprocket_value_type type : {SPROCKET_FLOAT32, SPROCKET_FLOAT64}) {
            const generate::shape rows{"", 12, columns, [&](int64_t row) { return lengths[row]; }};
            const form csr =
                columns > INT32_MAX ? with_wide_indices(form(SPROCKET_CSR, type)) : form(SPROCKET_CSR, type);
            expect_conversion(reference::to_coo(generate::sparse(rows, type, generate::columns::duplicated)), csr,
                              rule().assemble(SPROCKET_ASSEMBLE_SORT), csr, way::convert);
        }
    }
}

TEST(HardCase, ValuesOfEachSizeCrossANearlyEmptyDenseMatrix)
{
    const coo_matrix a{70, 600, {0, 0, 33, 69}, {0, 599, 256, 599}, {1, -2, 3, 4}};
    for (const sprocket_value_type type : one_type_of_each_size) {
        form dense(SPROCKET_DENSE, type);
        dense.order = SPROCKET_COLUMN_MAJOR;
        const form csr = with_wide_indices(form(SPROCKET_CSR, type));
        expect_conversion(a, csr, rule(), dense, way::convert);
        expect_conversion(a, dense, rule().keep_nonzero(), csr, way::count_and_fill);
    }
}

TEST(HardCase, NarrowIndicesStopAtIntMaxColumns)
{
    // Every index would fit, but not the one after the last, which kernels compute.
    constexpr int64_t columns = int64_t{1} << 31;
    const session with;
    const auto wide = sprocket::coo<float, int64_t>(1, columns);
    const auto narrow = sprocket::csr<float>(1, columns);
    sprocket_plan* plan = nullptr;
    EXPECT_TRUE(fails(sprocket_plan_create(with.context.get(), &narrow, nullptr, &wide, &plan), SPROCKET_OVERFLOW,
                      "source.index_type"));
    EXPECT_TRUE(fails(sprocket_plan_create(with.context.get(), &wide, nullptr, &narrow, &plan), SPROCKET_OVERFLOW,
                      "target.index_type"));

    const guarded element(sizeof(float));
    const owned dense =
        make(ROUTINE(CreateDnMat), {1, columns, 1, element, HIP_R_32F, HIPSPARSE_ORDER_COL}, ROUTINE(DestroyDnMat));
    const owned sparse =
        make(ROUTINE(CreateCoo), {1, columns, 0, nullptr, nullptr, nullptr, HIPSPARSE_INDEX_32I, 0, HIP_R_32F},
             ROUTINE(DestroySpMat));
    std::size_t bytes = 0;
    EXPECT_EQ(ROUTINE(DenseToSparse_bufferSize)({with.handle, dense, sparse, 0, &bytes}),
              HIPSPARSE_STATUS_INSUFFICIENT_RESOURCES);
}

TEST(HardCase, ALongRowIsSortedUpToTheLastColumn)
{
    for (const int base : {0, 1}) {
        coo_matrix a{1, INT32_MAX, index_list(9000), generate::permutation(9000, 1), number_list(9000, 1)};
        for (int64_t& column : a.column_indices) {
            column = a.columns - 1 - column / 2 * 7;
        }
        form how(SPROCKET_CSR);
        how.base = base;
        expect_conversion(a, how, rule().assemble(SPROCKET_ASSEMBLE_SORT), how, way::count_and_fill);
    }
}

TEST(HardCase, APaddedSizeBeyond32BitsIsCountedOrRefused)
{
    // Its longest row times its rows is 2^31 + 2^16.
    csr_matrix a = arrow(65536);
    a.indices.erase(a.indices.begin() + 32769, a.indices.begin() + 65536);
    a.values.resize(a.indices.size());
    for (int64_t row = 1; row <= a.rows; ++row) {
        a.offsets[row] -= 32767;
    }
    const session with;
    const device_matrix source(reference::to_coo(a), form(SPROCKET_CSR));
    const auto count = [&](const sprocket_matrix& target, int64_t& entries) {
        return sprocket_count(sprocket::plan(with.context, source.view, rule(), target).get(), &entries);
    };
    int64_t entries = 0;
    EXPECT_TRUE(fails(count(sprocket::sliced_ell(sprocket::csr<float>(a.rows, a.columns), 0), entries),
                      SPROCKET_OVERFLOW, "2147549184 entries"));
    EXPECT_EQ(count(sprocket::sliced_ell(sprocket::csr<float, int64_t, int>(a.rows, a.columns), 0), entries),
              SPROCKET_SUCCESS);
    EXPECT_EQ(entries, 2'147'549'184);

    for (const family& each : all_families()) {
        if (each.name == "csr2hyb" || each.name == "csrmv") {
            each.run(with, a, {});
        }
    }
}

TEST(HardCase, ADenseMatrixTooLargeToAddressIsRefused)
{
    constexpr int64_t side = int64_t{1} << 32;
    const session with;
    const guarded element(sizeof(float));
    const owned dense =
        make(ROUTINE(CreateDnMat), {side, side, side, element, HIP_R_32F, HIPSPARSE_ORDER_ROW}, ROUTINE(DestroyDnMat));
    const owned sparse =
        make(ROUTINE(CreateCoo), {side, side, 0, nullptr, nullptr, nullptr, HIPSPARSE_INDEX_64I, 0, HIP_R_32F},
             ROUTINE(DestroySpMat));
    EXPECT_EQ(ROUTINE(DenseToSparse_analysis)({with.handle, dense, sparse, 0, element}),
              HIPSPARSE_STATUS_INSUFFICIENT_RESOURCES);
    EXPECT_EQ(ROUTINE(SparseToDense)({with.handle, sparse, dense, 0, element}),
              HIPSPARSE_STATUS_INSUFFICIENT_RESOURCES);
}

} // namespace
} // namespace clients::tests
