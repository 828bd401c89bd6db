// The native API's SpMV, reductions and dot products.
#include "common/generate.hpp"
#include "reference/convert.hpp"
#include "tests/support/captured.hpp"
#include "tests/support/operands.hpp"
#include "tests/support/sums.hpp"

#include <array>
#include <cmath>
#include <utility>

namespace clients::tests {
namespace {

using generate::content;

constexpr std::array types = {SPROCKET_INT32,   SPROCKET_INT64,     SPROCKET_FLOAT32,
                              SPROCKET_FLOAT64, SPROCKET_COMPLEX64, SPROCKET_COMPLEX128};
constexpr sprocket_algebra_options on_device{sizeof on_device, 1, nullptr, 0, nullptr, 0, nullptr};

bool is_complex(sprocket_value_type type)
{
    return format_of(type).parts == 2;
}

/// Integers are small, so that the reference is exact.
csr_matrix random_row(std::int64_t length, std::int64_t entries, sprocket_value_type type, int seed,
                      content values = content::uniform)
{
    return generate::sparse({"row", 1, length, [=](std::int64_t) { return entries; }}, type, generate::columns::sorted,
                            format_of(type).exponent_bits == 0 ? content::ties : values, seed);
}

csr_matrix row_of(const number_list& values)
{
    return reference::all_elements({1, static_cast<std::int64_t>(values.size()), values});
}

image reduced(sprocket_monoid monoid, const operand& a)
{
    image result = blank(value_image({0}, a.matrix.value_type));
    sprocket::check(sprocket_reduce(algebra_context(), monoid, a, result.bytes.data(), nullptr));
    return result;
}

TEST(Spmv, TakesEveryFormatAndOperation)
{
    constexpr auto type = SPROCKET_COMPLEX128;
    const csr_matrix a = generate::sparse(generate::ragged("a", 45, 61, 9), type, generate::columns::duplicated);
    const number alpha(1, -3);
    const number beta(0.25, 2);
    const guarded scalars(value_image({alpha, beta}, type));
    for (const sprocket_format format : {SPROCKET_CSR, SPROCKET_CSC, SPROCKET_COO}) {
        for (const auto operation : {SPROCKET_NO_TRANSPOSE, SPROCKET_TRANSPOSE, SPROCKET_CONJUGATE_TRANSPOSE}) {
            const coo_matrix op = reference::operated(reference::to_coo(a), operation);
            const csr_matrix x = random_row(op.columns, op.columns, type, 2);
            const csr_matrix y = random_row(op.rows, op.rows, type, 3);
            const operand matrix(a, format, {type, 1, SPROCKET_INDEX64});
            const operand in(x, SPROCKET_DENSE, {type});
            const operand out(reference::transpose(y), SPROCKET_DENSE, {type});
            const number* const factors = scalars;
            sprocket::check(
                operation == SPROCKET_TRANSPOSE
                    ? sprocket_spmv(algebra_context(), operation, factors, matrix, in, factors + 1, out, &on_device)
                    : sprocket_spmv(algebra_context(), operation, &alpha, matrix, in, &beta, out, nullptr));
            EXPECT_TRUE(within_rounding(out.dense().values.download(),
                                        reference::multiply(alpha, op, x.values, beta, y.values)))
                << "format " << format << ", operation " << operation;
        }
    }
}

/// The last blocks are halved once, and twice; the large tests go on from there.
TEST(Spmv, LeavesNoGapBetweenBlocksOfDifferentSizes)
{
    if (!has_gpu()) {
        GTEST_SKIP() << "too large for the host back end";
    }
    constexpr auto type = SPROCKET_FLOAT64;
    const double alpha = 1;
    const double beta = 0;
    for (const std::int64_t rows : {600'001, 1'200'001}) {
        const csr_matrix a = generate::sparse({"a", rows, 1000, [](std::int64_t row) { return row % 19; }}, type);
        const csr_matrix x = random_row(a.columns, a.columns, type, 2);
        const csr_matrix y = random_row(rows, rows, type, 3);
        const operand out(y, SPROCKET_DENSE, {type});
        sprocket::check(sprocket_spmv(algebra_context(), SPROCKET_NO_TRANSPOSE, &alpha,
                                      operand(a, SPROCKET_CSR, {type}), operand(x, SPROCKET_DENSE, {type}), &beta, out,
                                      nullptr));
        EXPECT_TRUE(within_rounding(out.dense().values.download(),
                                    reference::multiply(alpha, reference::to_coo(a), x.values, beta, y.values)));
    }
}

TEST(Spmv, RefusesEachBadArgument)
{
    operand a({2, 2, {0, 2, 3}, {1, 1, 0}, {1.5, 2.5, -1}}, SPROCKET_CSR, {});
    operand x(row_of({1, 1}), SPROCKET_DENSE, {});
    operand y(row_of({0, 0}), SPROCKET_DENSE, {}, role::output);
    const float one = 1;
    const float zero = 0;
    const float* alpha = &one;
    sprocket_context* context = algebra_context();
    const auto multiply = [&] { return sprocket_spmv(context, SPROCKET_NO_TRANSPOSE, alpha, a, x, &zero, y, nullptr); };
    const auto status_with = [&](auto& field, auto wrong) {
        const auto right = std::exchange(field, wrong);
        const sprocket_status status = multiply();
        field = right;
        return status;
    };
    EXPECT_EQ(status_with(context, nullptr), SPROCKET_INVALID_ARGUMENT);
    EXPECT_EQ(status_with(alpha, nullptr), SPROCKET_INVALID_ARGUMENT);
    EXPECT_EQ(status_with(a.matrix.offsets, nullptr), SPROCKET_INVALID_ARGUMENT);
    EXPECT_EQ(status_with(a.matrix.format, SPROCKET_DENSE), SPROCKET_NOT_SUPPORTED);
    EXPECT_EQ(status_with(a.matrix.value_type, SPROCKET_FLOAT64), SPROCKET_NOT_SUPPORTED);
    EXPECT_EQ(status_with(x.matrix.columns, 3), SPROCKET_INVALID_ARGUMENT);
    EXPECT_EQ(status_with(x.matrix.leading_dimension, 2), SPROCKET_NOT_SUPPORTED);
    EXPECT_EQ(status_with(y.matrix.value_type, SPROCKET_INT32), SPROCKET_NOT_SUPPORTED);
    EXPECT_TRUE(y.dense().values.is_blank());
    sprocket::check(multiply());
    EXPECT_TRUE(y.dense().values.holds(value_image({4, -1}, SPROCKET_FLOAT32)));
}

TEST(Reduce, TakesEveryMonoidAndType)
{
    for (const sprocket_value_type type : types) {
        for (const std::int64_t count : {1, 63, 4096, 4097, 30'011}) {
            const csr_matrix a = random_row(count, count, type, 1, count == 4097 ? content::ties : content::uniform);
            const operand values(a, count % 2 == 0 ? SPROCKET_COO : SPROCKET_CSR, {type});
            for (const sprocket_monoid monoid : {SPROCKET_PLUS, SPROCKET_MIN, SPROCKET_MAX}) {
                if (monoid == SPROCKET_PLUS || !is_complex(type)) {
                    EXPECT_TRUE(within_rounding(reduced(monoid, values), {reference::reduce(monoid, a.values)},
                                                monoid != SPROCKET_PLUS || count == 4097))
                        << format_of(type).name << ", " << count << " values, monoid " << monoid;
                }
            }
        }
    }
}

TEST(Reduce, SkipsTheGapsOfADenseMatrix)
{
    const csr_matrix a =
        generate::sparse(generate::ragged("a", 70, 130, 60), SPROCKET_INT32, generate::columns::sorted, content::ties);
    for (const sprocket_order order : {SPROCKET_ROW_MAJOR, SPROCKET_COLUMN_MAJOR}) {
        const operand dense(a, SPROCKET_DENSE, {SPROCKET_INT32, 0, SPROCKET_INDEX32, SPROCKET_INDEX32, order, 3});
        EXPECT_TRUE(within_rounding(reduced(SPROCKET_PLUS, dense), {reference::reduce(SPROCKET_PLUS, a.values)}));
    }
}

TEST(Reduce, KnowsTheEdgesOfEachType)
{
    const auto of = [](sprocket_monoid monoid, sprocket_value_type type, const number_list& values) {
        return numbers_in(reduced(monoid, operand(row_of(values), SPROCKET_DENSE, {type})))[0].real();
    };
    EXPECT_EQ(of(SPROCKET_PLUS, SPROCKET_FLOAT32, {}), 0);
    EXPECT_EQ(of(SPROCKET_MIN, SPROCKET_FLOAT64, {}), HUGE_VAL);
    EXPECT_EQ(of(SPROCKET_MAX, SPROCKET_FLOAT32, {}), -HUGE_VAL);
    EXPECT_EQ(of(SPROCKET_MIN, SPROCKET_INT32, {}), INT32_MAX);
    EXPECT_EQ(of(SPROCKET_MAX, SPROCKET_INT64, {}), -0x1p63);
    EXPECT_EQ(of(SPROCKET_MAX, SPROCKET_FLOAT32, {-3, NAN, -2}), -2);
    EXPECT_EQ(of(SPROCKET_MIN, SPROCKET_FLOAT64, {NAN, 3, 2}), 2);
    EXPECT_EQ(of(SPROCKET_PLUS, SPROCKET_INT32, {INT32_MAX, 1}), INT32_MIN);
    EXPECT_EQ(of(SPROCKET_PLUS, SPROCKET_INT64, {0x1p60, 1, -0x1p60}), 1);
}

TEST(Reduce, GivesEachBlockSeveralTiles)
{
    if (!has_gpu()) {
        GTEST_SKIP() << "too large for the host back end";
    }
    const number_list values = generate::values(9'000'011, SPROCKET_INT64, content::ties, 1);
    const operand a(row_of(values), SPROCKET_DENSE, {SPROCKET_INT64});
    EXPECT_TRUE(within_rounding(reduced(SPROCKET_PLUS, a), {reference::reduce(SPROCKET_PLUS, values)}));
}

TEST(Reduce, IsCapturedOnlyWithItsResultOnTheDevice)
{
    const operand a(random_row(9000, 9000, SPROCKET_FLOAT32, 1), SPROCKET_DENSE, {});
    const image direct = reduced(SPROCKET_PLUS, a);
    const guarded result(blank(direct));
    const captured graph([&] {
        float on_host = 0;
        EXPECT_EQ(sprocket_reduce(algebra_context(), SPROCKET_PLUS, a, &on_host, nullptr), SPROCKET_NOT_SUPPORTED);
        sprocket::check(sprocket_reduce(algebra_context(), SPROCKET_PLUS, a, result.data(), &on_device));
    });
    graph.replay();
    EXPECT_TRUE(result.holds(direct));
}

void check_dot(sprocket_semiring semiring, sprocket_value_type type, std::int64_t x_entries, std::int64_t y_entries,
               int turn)
{
    SCOPED_TRACE(testing::Message() << format_of(type).name << ", semiring " << semiring << ", " << x_entries << " and "
                                    << y_entries);
    constexpr std::int64_t length = 5000;
    const csr_matrix x = random_row(length, x_entries, type, 1);
    const csr_matrix y = random_row(length, y_entries, type, 2);
    const auto stored = [&](const csr_matrix& row, int salt) {
        const int pick = turn + salt;
        return operand(pick % 2 == 0 ? row : reference::transpose(row),
                       row.entries() == length ? SPROCKET_DENSE : SPROCKET_COO,
                       {type, pick / 2 % 2, SPROCKET_INDEX32, pick % 3 == 0 ? SPROCKET_INDEX64 : SPROCKET_INDEX32,
                        SPROCKET_ROW_MAJOR, pick % 3});
    };
    csr_matrix conjugate = x;
    conjugate.values = reference::operated(reference::to_coo(x), SPROCKET_CONJUGATE_TRANSPOSE).values;
    const reference::sum expected = reference::dot(semiring, conjugate, 0, y, 0);

    image result = blank(value_image({0}, type));
    std::int64_t terms = -1;
    sprocket::check(sprocket_dot(algebra_context(), semiring, SPROCKET_CONJUGATE_TRANSPOSE, stored(x, 0), stored(y, 1),
                                 result.bytes.data(), &terms, nullptr));
    EXPECT_EQ(terms, expected.terms);
    EXPECT_TRUE(within_rounding(result, {expected}));
}

TEST(Dot, TakesEverySemiringTypeAndPairOfFormats)
{
    int turn = 0;
    for (const sprocket_value_type type : types) {
        for (const auto semiring : {SPROCKET_PLUS_TIMES, SPROCKET_MIN_PLUS, SPROCKET_MAX_PLUS, SPROCKET_PLUS_PAIR}) {
            for (const auto& [x, y] : {std::pair{5000, 5000}, {70, 5000}, {5000, 900}, {4200, 4500}, {3000, 40}}) {
                if (semiring == SPROCKET_PLUS_TIMES || !is_complex(type)) {
                    check_dot(semiring, type, x, y, turn++);
                }
            }
        }
    }
    check_dot(SPROCKET_MIN_PLUS, SPROCKET_FLOAT32, 0, 30, 0);
    check_dot(SPROCKET_PLUS_TIMES, SPROCKET_INT32, 5000, 0, 1);
}

TEST(Dot, RefusesWhatHasNoMeaning)
{
    const operand x(row_of({1, 2}), SPROCKET_DENSE, {});
    const operand complex(row_of({1, 2}), SPROCKET_DENSE, {SPROCKET_COMPLEX64});
    number result = 7;
    const auto dot = [&](sprocket_semiring semiring, const operand& first, const operand& second) {
        return sprocket_dot(algebra_context(), semiring, SPROCKET_NO_TRANSPOSE, first, second, &result, nullptr,
                            nullptr);
    };
    const operand square(reference::all_elements({2, 2, {1, 2, 3, 4}}), SPROCKET_DENSE, {});
    EXPECT_EQ(dot(SPROCKET_PLUS_TIMES, x, operand(row_of({1, 2, 3}), SPROCKET_DENSE, {})), SPROCKET_INVALID_ARGUMENT);
    EXPECT_EQ(dot(SPROCKET_PLUS_TIMES, x, square), SPROCKET_INVALID_ARGUMENT);
    EXPECT_EQ(dot(SPROCKET_PLUS_TIMES, x, complex), SPROCKET_NOT_SUPPORTED);
    EXPECT_EQ(dot(SPROCKET_MIN_PLUS, complex, complex), SPROCKET_NOT_SUPPORTED);
    EXPECT_EQ(sprocket_reduce(algebra_context(), SPROCKET_MAX, complex, &result, nullptr), SPROCKET_NOT_SUPPORTED);
    EXPECT_EQ(sprocket_reduce(algebra_context(), SPROCKET_MAX, x, nullptr, nullptr), SPROCKET_INVALID_ARGUMENT);
    EXPECT_EQ(result, 7.0);
}

} // namespace
} // namespace clients::tests
