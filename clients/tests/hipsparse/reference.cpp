// The references and the test support judge everything else, so they are held to answers that are written out.
#include "tests/hipsparse/fixtures.hpp"

#include <gtest/gtest-spi.h>
#include <sanitizer/asan_interface.h>

#include <cfloat>
#include <cmath>

namespace clients::tests {
namespace {

constexpr sprocket_value_type float32 = SPROCKET_FLOAT32;
constexpr sprocket_value_type float64 = SPROCKET_FLOAT64;

void expect_same(const csr_matrix& actual, const csr_matrix& expected)
{
    EXPECT_EQ(actual.rows, expected.rows);
    EXPECT_EQ(actual.columns, expected.columns);
    EXPECT_EQ(actual.offsets, expected.offsets);
    EXPECT_EQ(actual.indices, expected.indices);
    EXPECT_TRUE(
        same_bits(value_image(actual.values, SPROCKET_COMPLEX128), value_image(expected.values, SPROCKET_COMPLEX128)));
}

/// Unsorted, with an empty row and a duplicate.
csr_matrix untidy()
{
    return {3, 4, {0, 3, 3, 5}, {2, 0, 2, 3, 0}, {1, {2, 9}, 3, 4, 5}};
}

TEST(Reference, TransposesStablyWithoutConjugating)
{
    expect_same(reference::transpose(untidy()), {4, 3, {0, 2, 2, 4, 5}, {0, 2, 0, 0, 2}, {{2, 9}, 5, 1, 3, 4}});
}

TEST(Reference, SortsRowsStably)
{
    expect_same(reference::sort_rows(untidy()), {3, 4, {0, 3, 3, 5}, {0, 2, 2, 0, 3}, {{2, 9}, 1, 3, 5, 4}});
}

TEST(Reference, ExpandsAndCountsRows)
{
    EXPECT_EQ(reference::to_coo(untidy()).row_indices, (index_list{0, 0, 0, 2, 2}));
    EXPECT_EQ(reference::row_lengths(untidy()), (index_list{3, 0, 2}));
}

TEST(Reference, SortsCoordinatesByRowThenColumn)
{
    const coo_matrix a{3, 3, {2, 0, 1, 0, 2}, {0, 2, 1, 0, 2}, {10, 20, 30, 40, 50}};
    const index_list order = reference::sorting_order(a);
    EXPECT_EQ(order, (index_list{3, 1, 2, 0, 4}));
    expect_same(reference::to_csr(reference::gather(a, order)),
                {3, 3, {0, 2, 3, 5}, {0, 2, 1, 0, 2}, {40, 20, 30, 10, 50}});
}

TEST(Reference, ConvertsToAndFromDense)
{
    EXPECT_EQ(reference::to_dense(untidy()).values, (number_list{{2, 9}, 0, 3, 0, 0, 0, 0, 0, 5, 0, 0, 4}));
    expect_same(reference::keep_nonzero(reference::all_elements({2, 3, {-0.0, NAN, {0, 1}, 0, 0, DBL_TRUE_MIN}})),
                {2, 3, {0, 2, 3}, {1, 2, 2}, {NAN, {0, 1}, DBL_TRUE_MIN}});
}

TEST(Reference, PrunesByMagnitude)
{
    const csr_matrix a = reference::all_elements({2, 3, {-4.5, NAN, {3, 4}, 5.5, FLT_MIN, 0}});
    expect_same(reference::keep_above(a, 5, SPROCKET_COMPLEX64), {2, 3, {0, 0, 1}, {0}, {5.5}});
    EXPECT_EQ(reference::keep_above(a, 0, SPROCKET_COMPLEX128).indices, (index_list{0, 2, 0, 1}));
}

TEST(Reference, FindsThePercentagesThreshold)
{
    EXPECT_EQ(reference::percentage_rank(100, 55, float32), 54);
    EXPECT_EQ(reference::percentage_rank(100, 55, float64), 55);
    const number_list values = {NAN, -3, INFINITY, 1};
    EXPECT_EQ(reference::percentage_threshold(values, 0, float64), 1);
    EXPECT_EQ(reference::percentage_threshold(values, 26, float64), 3);
    EXPECT_EQ(reference::percentage_threshold(values, 75, float64), INFINITY);
    EXPECT_TRUE(std::isnan(reference::percentage_threshold(values, 100, float64)));
}

TEST(Support, ShapesHaveAscendingColumnsInRange)
{
    for (const auto* shapes : {&generate::sparse_shapes(), &generate::dense_shapes()}) {
        for (const generate::shape& shape : *shapes) {
            const coo_matrix a = reference::to_coo(generate::sparse(shape, float32));
            std::int64_t last_place = -1;
            bool valid = true;
            for (std::int64_t i = 0; i < a.entries(); ++i) {
                const std::int64_t column = a.column_indices[i];
                const std::int64_t place = a.row_indices[i] * a.columns + column;
                valid = valid && column >= 0 && column < a.columns && std::exchange(last_place, place) < place;
            }
            EXPECT_TRUE(valid) << shape.name;
        }
    }
}

TEST(Support, EncodesEachType)
{
    using bytes = std::vector<unsigned char>;
    const number nan = generate::special_values(float32).front();
    EXPECT_EQ(value_image({-1.5, 0x1p-24, -0.0, nan}, SPROCKET_FLOAT16).bytes,
              (bytes{0, 0xbe, 1, 0, 0, 0x80, 0x50, 0x7f}));
    EXPECT_EQ(value_image({-1.5}, SPROCKET_BFLOAT16).bytes, (bytes{0xc0, 0xbf}));
    EXPECT_EQ(value_image({{1, nan.real()}}, SPROCKET_COMPLEX64).bytes, (bytes{0, 0, 0x80, 0x3f, 0, 0, 0xea, 0x7f}));
    EXPECT_EQ(value_image({-2}, SPROCKET_INT8).bytes, (bytes{0xfe}));
    EXPECT_EQ(index_image({255}, 1).bytes, (bytes{0, 1, 0, 0}));
}

TEST(Support, ComparesBitsAndShowsTheDifference)
{
    EXPECT_TRUE(same_bits(value_image({NAN}, float32), value_image({NAN}, float32)));
    EXPECT_STREQ(same_bits(value_image({1, 0.0}, float32), value_image({1, -0.0}, float32)).message(),
                 "[1] is 0 (0x0), not -0 (0x80000000); 1 of 2 elements differ");
}

TEST(Support, NoticesAWriteBeyondEitherEnd)
{
    const auto write_at = [](int position) {
        const guarded array(8);
        unsigned char* const stray = static_cast<unsigned char*>(array) + position;
        ASAN_UNPOISON_MEMORY_REGION(stray, 1);
        check_hip(hipMemsetAsync(stray, 0, 1, test_stream()));
    };
    EXPECT_NONFATAL_FAILURE(write_at(-1), "1 bytes before and 0 after");
    EXPECT_NONFATAL_FAILURE(write_at(8), "0 bytes before and 1 after");
}

} // namespace
} // namespace clients::tests
