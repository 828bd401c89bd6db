// A full matrix of 2^31 + 2^20 entries, with 64-bit offsets.
#include "tests/large/arrays.hpp"

namespace clients::tests {
namespace {

using sprocket::rule;
using std::int64_t;

class LargeEntries : public Large {
protected:
    static constexpr int64_t period = 127;

    static form wide(sprocket_format format, sprocket_value_type type = SPROCKET_INT8)
    {
        form how(format, type);
        how.offset_type = SPROCKET_INDEX64;
        how.block_height = how.block_width = 4;
        how.slice_height = 16;
        return how;
    }

    /// From 1 to 127, by position in row-major order.
    static double value(int64_t position) { return static_cast<double>(position % period + 1); }

    sprocket_matrix dense(const huge& elements, sprocket_value_type type) const
    {
        sprocket_matrix view = sprocket::dense(rows, columns, elements.data());
        view.value_type = type;
        return view;
    }

    huge_matrix full(const form& how) const
    {
        return converted(dense(huge(how.value_type, entries, period, value), how.value_type), rule(), how);
    }

    /// `place` gives the row-major position of each stored value, and `segment` how many entries lie between offsets.
    void expect_full(const huge_matrix& a, int64_t segment, const std::function<int64_t(int64_t)>& place) const
    {
        const sprocket_format format = a.view.format;
        const int64_t side = format == SPROCKET_BSR ? 4 : 1;
        ASSERT_EQ(a.view.entries * side * side, entries);
        EXPECT_TRUE(a.values.follows([&](int64_t i) { return value(place(i)); }));
        if (format != SPROCKET_COO) {
            EXPECT_TRUE(a.offsets.follows([&](int64_t i) { return i * segment; }));
        }
        if (format == SPROCKET_COO || format == SPROCKET_CSC) {
            EXPECT_TRUE(a.row_indices.follows([&](int64_t i) -> int64_t { return place(i) / columns; }));
        }
        if (format != SPROCKET_CSC) {
            EXPECT_TRUE(a.column_indices.follows(
                [&](int64_t i) -> int64_t { return place(i * side * side) % columns / side; }));
        }
        // Full lines whose indices strictly ascend have only one set of them.
        EXPECT_EQ(context.validate(a.view).position, -1);
    }

    void expect_by_row(const huge_matrix& a) const
    {
        expect_full(a, columns, [](int64_t i) { return i; });
    }

    void expect_by_column(const huge_matrix& a) const
    {
        expect_full(a, rows, [&](int64_t i) { return i % rows * columns + i / rows; });
    }

    const int64_t rows = sized(32784, 144);
    const int64_t columns = sized(65536, 256);
    const int64_t entries = rows * columns;
};

TEST_F(LargeEntries, ComeFromDenseAndGoBack)
{
    const huge_matrix csr = full(wide(SPROCKET_CSR));
    expect_by_row(csr);
    const huge_matrix csc = full(wide(SPROCKET_CSC));
    expect_by_column(csc);
    const huge_matrix coo = full(wide(SPROCKET_COO));
    expect_by_row(coo);
    for (const huge_matrix* const a : {&csr, &csc, &coo}) {
        const huge back(SPROCKET_INT8, entries);
        fill(a->view, rule(), dense(back, SPROCKET_INT8));
        EXPECT_TRUE(back.follows(value)) << "from format " << a->view.format;
    }
}

TEST_F(LargeEntries, GoBetweenCsrAndCooButNotIntoNarrowOffsets)
{
    const huge_matrix coo = converted(full(wide(SPROCKET_CSR)).view, rule(), wide(SPROCKET_COO));
    expect_by_row(coo);
    expect_by_row(converted(coo.view, rule(), wide(SPROCKET_CSR)));
    int64_t counted = 0;
    EXPECT_EQ(sprocket_count(sprocket::plan(context, coo.view, rule(), sprocket::csr<std::int8_t>(rows, columns)).get(),
                             &counted),
              entries > INT32_MAX ? SPROCKET_OVERFLOW : SPROCKET_SUCCESS);
}

TEST_F(LargeEntries, AreTransposed)
{
    expect_by_column(converted(full(wide(SPROCKET_CSR)).view, rule(), wide(SPROCKET_CSC)));
}

TEST_F(LargeEntries, AreSorted)
{
    // Row-major COO, read as that of the transpose, is out of order everywhere.
    const huge_matrix coo = full(wide(SPROCKET_COO));
    sprocket_matrix turned = coo.view;
    std::swap(turned.rows, turned.columns);
    std::swap(turned.row_indices, turned.column_indices);
    turned.value_type = SPROCKET_PATTERN;
    const huge_matrix sorted =
        converted(turned, rule().assemble(SPROCKET_ASSEMBLE_SORT), wide(SPROCKET_CSR, SPROCKET_PATTERN));
    EXPECT_TRUE(sorted.offsets.follows([&](int64_t i) { return i * rows; }));
    EXPECT_EQ(context.validate(sorted.view).position, -1);
}

TEST_F(LargeEntries, LoseTheirDuplicates)
{
    // Each row descends, and ends with its first column twice. Values would not fit beside the workspace.
    const huge offsets(SPROCKET_INT64, rows + 1, rows + 1, [&](int64_t row) { return row * columns; });
    const huge indices(SPROCKET_INT32, entries, columns,
                       [&](int64_t i) { return std::max<int64_t>(columns - 2 - i, 0); });
    sprocket_matrix source = sprocket::csr<void, int>(rows, columns, entries);
    source.offset_type = SPROCKET_INDEX64;
    source.offsets = offsets.data();
    source.column_indices = indices.data();
    const huge_matrix merged =
        converted(source, rule().assemble(SPROCKET_ASSEMBLE_FIRST), wide(SPROCKET_CSR, SPROCKET_PATTERN));
    ASSERT_EQ(merged.view.entries, entries - rows);
    EXPECT_TRUE(merged.offsets.follows([&](int64_t row) { return row * (columns - 1); }));
    EXPECT_TRUE(merged.column_indices.follows([&](int64_t i) { return i % (columns - 1); }));
    EXPECT_EQ(context.validate(merged.view).position, -1);
}

TEST_F(LargeEntries, AreTheOperandsOfAMaskedProduct)
{
    // Row i meets the i-th from the end.
    const form integers = wide(SPROCKET_CSR, SPROCKET_INT32);
    const huge_matrix a = full(integers);
    const huge offsets(SPROCKET_INT64, rows + 1, rows + 1, [](int64_t row) { return row; });
    const huge partners(SPROCKET_INT32, rows, rows, [&](int64_t row) { return rows - 1 - row; });
    const huge_matrix c(integers, rows, rows, rows);
    sprocket_matrix mask = c.view;
    mask.value_type = SPROCKET_PATTERN;
    mask.offsets = offsets.data();
    mask.column_indices = partners.data();
    mask.values = nullptr;
    int64_t found = 0;
    sprocket::check(sprocket_masked_product(context.get(), SPROCKET_PLUS_TIMES, &mask, SPROCKET_STRUCTURAL_MASK,
                                            &a.view, &a.view, &c.view, &found, nullptr));
    ASSERT_EQ(found, rows);

    std::vector<double> dots(period);
    for (int64_t row = 0; row < period; ++row) {
        for (int64_t k = 0; k < period; ++k) {
            const int64_t times = (columns + period - 1 - k) / period;
            dots[row] += value(row * columns + k) * value((rows - 1 - row) * columns + k) * static_cast<double>(times);
        }
    }
    EXPECT_TRUE(c.values.follows([&](int64_t row) { return dots[row % period]; }));
    EXPECT_TRUE(c.column_indices.follows([&](int64_t row) { return rows - 1 - row; }));
}

TEST_F(LargeEntries, GoIntoBlocksAndSlicesAndBack)
{
    const huge_matrix csr = full(wide(SPROCKET_CSR));
    {
        const huge_matrix blocks = converted(csr.view, rule(), wide(SPROCKET_BSR));
        const int64_t across = columns / 4;
        expect_full(blocks, across, [&](int64_t i) {
            return (i / 16 / across * 4 + i % 16 / 4) * columns + i / 16 % across * 4 + i % 4;
        });
        expect_by_row(converted(blocks.view, rule(), wide(SPROCKET_CSR)));
    }
    const huge_matrix slices = converted(csr.view, rule(), wide(SPROCKET_SLICED_ELL));
    const int64_t slice = 16 * columns;
    expect_full(slices, slice, [&](int64_t i) { return (i / slice * 16 + i % 16) * columns + i % slice / 16; });
    expect_by_row(converted(slices.view, rule(), wide(SPROCKET_CSR)));
}

TEST_F(LargeEntries, ArePruned)
{
    const huge_matrix csr = full(wide(SPROCKET_CSR));
    for (const rule& all : {rule().keep_nonzero(), rule().keep_band(-rows, columns)}) {
        expect_by_row(converted(csr.view, all, wide(SPROCKET_CSR)));
    }
    const huge_matrix at_once(wide(SPROCKET_CSR), rows, columns, entries);
    // A convert of unknown form takes room for a sort, which 80 GB do not leave.
    sprocket_matrix stated = csr.view;
    stated.known = SPROCKET_KNOWN_CANONICAL;
    sprocket::plan(context, stated, rule().keep_above(0), at_once.view).convert(at_once.view);
    expect_by_row(at_once);

    const int64_t peaks = entries / period;
    for (const rule& how : {rule().keep_above(period - 1), rule().keep_largest(peaks), rule().keep_relative(1)}) {
        const huge_matrix kept = converted(csr.view, how, wide(SPROCKET_CSR));
        ASSERT_EQ(kept.view.entries, peaks) << "by rule " << how.keep;
        EXPECT_TRUE(kept.offsets.follows([&](int64_t row) -> int64_t { return row * columns / period; }));
        EXPECT_TRUE(kept.column_indices.follows([&](int64_t i) { return (i * period + period - 1) % columns; }));
    }
    const huge_matrix leaders = converted(csr.view, rule().keep_largest_per_row(1), wide(SPROCKET_CSR));
    EXPECT_TRUE(leaders.column_indices.follows([&](int64_t row) { return period - 1 - row * columns % period; }));
}

TEST_F(LargeEntries, AreLeftByTwoOfFour)
{
    const int64_t twice = 2 * columns;
    const huge elements(SPROCKET_INT8, rows * twice, 4, [](int64_t i) { return i % 2 == 1 ? 10 + i : 1; });
    const huge_matrix kept = converted(sprocket::dense(rows, twice, static_cast<const std::int8_t*>(elements.data())),
                                       rule().keep_n_of_m(2, 4), wide(SPROCKET_CSR));
    ASSERT_EQ(kept.view.entries, entries);
    EXPECT_TRUE(kept.offsets.follows([&](int64_t row) { return row * columns; }));
    EXPECT_TRUE(kept.column_indices.follows([&](int64_t i) { return i % columns * 2 + 1; }));
    EXPECT_TRUE(kept.values.follows([](int64_t i) { return i % 2 == 0 ? 11 : 13; }));
}

TEST_F(LargeEntries, PassThroughTheGenericRoutines)
{
    constexpr sprocket_value_type real = SPROCKET_FLOAT32;
    // A line's sum is below 2^24, so it is exact in any order.
    const auto sum = [](int64_t first, int64_t step, int64_t count) {
        double total = 0;
        for (int64_t i = 0; i < period; ++i) {
            const int64_t times = (count + period - 1 - i) / period;
            total += value(first + i * step) * static_cast<double>(times);
        }
        return total;
    };
    const huge elements(real, entries, period, value);
    const huge ones(real, columns, 1, [](int64_t) { return 1; });
    for (const sprocket_format format : {SPROCKET_CSR, SPROCKET_COO}) {
        const huge_matrix a =
            to_sparse(describe_dense(dense(elements, real)), wide(format, real), rows, columns, entries);
        expect_by_row(a);
        const huge by_row(real, rows);
        const huge by_column(real, columns);
        multiply(a.describe(), HIPSPARSE_OPERATION_NON_TRANSPOSE, ones, columns, by_row, rows);
        multiply(a.describe(), HIPSPARSE_OPERATION_TRANSPOSE, ones, rows, by_column, columns);
        std::vector<double> row_sums;
        std::vector<double> column_sums;
        for (int64_t i = 0; i < period; ++i) {
            row_sums.push_back(sum(i * columns, 1, columns));
            column_sums.push_back(sum(i, columns, rows));
        }
        EXPECT_TRUE(by_row.follows([&](int64_t row) { return row_sums[row % period]; }));
        EXPECT_TRUE(by_column.follows([&](int64_t column) { return column_sums[column % period]; }));

        const huge back(real, entries);
        to_dense(a.describe(), describe_dense(dense(back, real)));
        EXPECT_TRUE(back.follows(value));
    }
}

} // namespace
} // namespace clients::tests
