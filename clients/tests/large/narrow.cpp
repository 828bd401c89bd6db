// Exactly INT_MAX entries, the most that the typed routines take: a full matrix but for its last element.
#include "tests/large/arrays.hpp"

namespace clients::tests {
namespace {

using std::int64_t;

constexpr sprocket_value_type real = SPROCKET_FLOAT32;

class LargeNarrow : public Large {
protected:
    static constexpr int64_t period = 127;

    static double value(int64_t position) { return static_cast<double>(position % period + 1); }

    huge_matrix blank(sprocket_format format = SPROCKET_CSR) const { return {form(format), m, n, nnz}; }

    huge_matrix source() const
    {
        const huge elements(real, m * n, period, value);
        elements.set(nnz, 0);
        return converted(sprocket::dense(m, n, static_cast<const float*>(elements.data())), sprocket::rule(),
                         form(SPROCKET_CSR));
    }

    testing::AssertionResult rises_by(const huge& offsets, int64_t step) const
    {
        return offsets.follows([&](int64_t i) { return std::min(i * step, nnz); });
    }

    void expect_source(const huge_matrix& a) const
    {
        EXPECT_TRUE(rises_by(a.offsets, n));
        EXPECT_TRUE(a.column_indices.follows([&](int64_t i) { return i % n; }));
        EXPECT_TRUE(a.values.follows(value));
        EXPECT_EQ(context.validate(a.view).position, -1);
    }

    const int64_t m = sized(32768, 128);
    const int64_t n = sized(65536, 256);
    const int64_t nnz = m * n - 1;
    const owned descriptor = matrix_descriptor();
};

TEST_F(LargeNarrow, IsTransposed)
{
    const huge_matrix a = source();
    expect_source(a);
    const huge_matrix t = blank(SPROCKET_CSC);
    run(ROUTINE(Scsr2csc),
        {m, n, nnz, a.values, a.offsets, a.column_indices, t.values, t.row_indices, t.offsets, 1, 0});
    EXPECT_TRUE(rises_by(t.offsets, m));
    EXPECT_TRUE(t.values.follows([&](int64_t i) { return value(i % m * n + i / m); }));
    EXPECT_EQ(context.validate(t.view).position, -1);
}

TEST_F(LargeNarrow, GoesToCooAndIsSortedBothWays)
{
    const huge offsets(SPROCKET_INT32, m + 1, m + 1, [&](int64_t i) { return std::min(i * n, nnz); });
    const huge rows(SPROCKET_INT32, nnz);
    const huge back(SPROCKET_INT32, n + 1);
    run(ROUTINE(Xcsr2coo), {offsets, nnz, m, rows, 0});
    EXPECT_TRUE(rows.follows([&](int64_t i) -> int64_t { return i / n; }));

    // Each row descends, but for its last column.
    const huge columns(SPROCKET_INT32, nnz, n, [&](int64_t i) { return (2 * n - 2 - i) % n; });
    run(ROUTINE(Xcsrsort), {m, n, nnz, descriptor, offsets, columns, nullptr,
                            buffer(ROUTINE(Xcsrsort_bufferSizeExt), {m, n, nnz, offsets, columns})});
    EXPECT_TRUE(columns.follows([&](int64_t i) { return i % n; }));

    const arguments coo = {m, n, nnz, rows, columns};
    run(ROUTINE(XcoosortByColumn), coo + arguments{nullptr, buffer(ROUTINE(Xcoosort_bufferSizeExt), coo)});
    EXPECT_TRUE(rows.follows([&](int64_t i) { return i % m; }));
    run(ROUTINE(Xcoo2csr), {columns, nnz, n, back, 0});
    EXPECT_TRUE(rises_by(back, m));
    EXPECT_EQ(ROUTINE(Xcoo2csr)({handle, columns, INT32_MAX, n, back, 1}), HIPSPARSE_STATUS_INSUFFICIENT_RESOURCES);
}

TEST_F(LargeNarrow, IsPrunedOfNothingUnlessBaseOneLeavesNoRoom)
{
    const huge_matrix a = source();
    const huge_matrix c = blank();
    const float zero = 0;
    const owned one_based = matrix_descriptor(1);
    int total = 0;
    const arguments from = {m, n, nnz, descriptor, a.values, a.offsets, a.column_indices, &zero};
    const arguments all = from + arguments{descriptor, c.values, c.offsets, c.column_indices};
    const huge scratch = buffer(ROUTINE(SpruneCsr2csr_bufferSize), all);
    EXPECT_EQ(ROUTINE(SpruneCsr2csrNnz)(arguments{handle} + from + arguments{one_based, c.offsets, &total, scratch}),
              nnz == INT32_MAX ? HIPSPARSE_STATUS_INSUFFICIENT_RESOURCES : ok);
    run(ROUTINE(SpruneCsr2csrNnz), from + arguments{descriptor, c.offsets, &total, scratch});
    ASSERT_EQ(total, nnz);
    run(ROUTINE(SpruneCsr2csr), all + arguments{scratch});
    expect_source(c);

    const huge counts(SPROCKET_INT32, m);
    run(ROUTINE(Snnz_compress), {m, descriptor, a.values, a.offsets, counts, &total, period - 1});
    EXPECT_EQ(total, nnz / period);
}

TEST_F(LargeNarrow, GoesIntoBlocksAndMultiplies)
{
    constexpr int side = 4;
    const huge_matrix a = source();
    form how(SPROCKET_BSR);
    how.block_height = how.block_width = side;
    const huge_matrix b(how, m, n, m * n / (side * side));
    const arguments shape = {HIPSPARSE_DIRECTION_ROW, m, n, descriptor};
    const arguments pattern = {a.offsets, a.column_indices, side, descriptor};
    int total = 0;
    run(ROUTINE(Xcsr2bsrNnz), shape + pattern + arguments{b.offsets, &total});
    ASSERT_EQ(total, b.view.entries);
    run(ROUTINE(Scsr2bsr), shape + arguments{a.values} + pattern + arguments{b.values, b.offsets, b.column_indices});
    expect_source(converted(b.view, sprocket::rule().keep_nonzero(), form(SPROCKET_CSR)));

    // Only the last column but one counts.
    const huge x(real, n, 0);
    const huge y(real, m);
    x.set(n - 2, 1);
    multiply(a.describe(), HIPSPARSE_OPERATION_NON_TRANSPOSE, x, n, y, m);
    EXPECT_TRUE(y.follows([&](int64_t row) { return value(row * n + n - 2); }));
}

} // namespace
} // namespace clients::tests
