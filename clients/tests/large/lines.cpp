// Exactly INT_MAX rows, or columns, in either base: one more offset than an int can count, and more rows than a grid
// has blocks.
#include "tests/large/arrays.hpp"

namespace clients::tests {
namespace {

using sprocket::rule;
using std::int64_t;

constexpr sprocket_value_type real = SPROCKET_FLOAT32;

class LargeLines : public Large, public testing::WithParamInterface<int> {
protected:
    form based(sprocket_format format) const
    {
        form how(format);
        how.base = base;
        return how;
    }

    huge_matrix blank(sprocket_format format, const coo_matrix& like) const
    {
        return {based(format), like.rows, like.columns, like.entries()};
    }

    /// By coo2csr.
    huge_matrix tall_csr() const
    {
        huge_matrix a = blank(SPROCKET_CSR, tall);
        run(ROUTINE(Xcoo2csr), {coo.view.row_indices, nnz, m, a.offsets, base});
        for (int64_t k = 0; k < nnz; ++k) {
            a.column_indices.set(k, static_cast<double>(tall.column_indices[k] + base));
            a.values.set(k, tall.values[k].real());
        }
        return a;
    }

    const int base = GetParam();
    const int64_t m = sized(INT32_MAX, 20'001);
    const int64_t n = 4;
    const coo_matrix tall{m, n, {0, 0, m / 2, m - 2, m - 1, m - 1}, {1, 3, 2, 0, 0, 3}, {1, 6, 3, 2, 5, 4}};
    const coo_matrix above_two{m, n, {0, m / 2, m - 1, m - 1}, {3, 2, 0, 3}, {6, 3, 5, 4}};
    const int64_t nnz = tall.entries();
    const device_matrix coo{tall, based(SPROCKET_COO)};
    const owned descriptor = matrix_descriptor(base);
};

TEST_P(LargeLines, AreExpandedTransposedAndSorted)
{
    const huge_matrix a = tall_csr();
    ASSERT_TRUE(a.holds(tall));
    const huge rows(SPROCKET_INT32, nnz);
    run(ROUTINE(Xcsr2coo), {a.offsets, nnz, m, rows, base});
    EXPECT_TRUE(rows.follows([&](int64_t k) { return tall.row_indices[k] + base; }));

    const huge_matrix flat = blank(SPROCKET_CSC, tall);
    const huge_matrix back = blank(SPROCKET_CSR, tall);
    run(ROUTINE(Scsr2csc),
        {m, n, nnz, a.values, a.offsets, a.column_indices, flat.values, flat.row_indices, flat.offsets, 1, base});
    ASSERT_TRUE(flat.holds(tall));
    run(ROUTINE(Scsr2csc), {n, m, nnz, flat.values, flat.offsets, flat.row_indices, back.values, back.column_indices,
                            back.offsets, 1, base});
    EXPECT_TRUE(back.holds(tall));

    for (const int64_t k : {nnz - 2, nnz - 1}) {
        const int64_t other = 2 * nnz - 3 - k;
        a.column_indices.set(k, static_cast<double>(tall.column_indices[other] + base));
        a.values.set(k, tall.values[other].real());
    }
    const owned info = sort_info();
    const arguments arrays = {a.values, a.offsets, a.column_indices, info};
    run(ROUTINE(Scsru2csr), arguments{m, n, nnz, descriptor} + arrays +
                                arguments{buffer(ROUTINE(Scsru2csr_bufferSizeExt), arguments{m, n, nnz} + arrays)});
    EXPECT_TRUE(a.holds(tall));
}

TEST_P(LargeLines, ArePruned)
{
    const huge_matrix a = tall_csr();
    const float two = 2;
    const owned info = prune_info();
    const auto prune = [&](const std::array<routine, 3>& calls, const argument& rule, const arguments& extra) {
        const huge_matrix c = blank(SPROCKET_CSR, above_two);
        const arguments source = {m, n, nnz, descriptor, a.values, a.offsets, a.column_indices, rule, descriptor};
        const arguments all = source + arguments{c.values, c.offsets, c.column_indices} + extra;
        const huge scratch = buffer(calls[0], all);
        int total = 0;
        run(calls[1], source + arguments{c.offsets, &total} + extra + arguments{scratch});
        ASSERT_EQ(total, above_two.entries());
        run(calls[2], all + arguments{scratch});
        EXPECT_TRUE(c.holds(above_two));
    };
    prune({ROUTINE(SpruneCsr2csr_bufferSize), ROUTINE(SpruneCsr2csrNnz), ROUTINE(SpruneCsr2csr)}, &two, {});
    prune({ROUTINE(SpruneCsr2csrByPercentage_bufferSize), ROUTINE(SpruneCsr2csrNnzByPercentage),
           ROUTINE(SpruneCsr2csrByPercentage)},
          30, {info});

    const huge_matrix c = blank(SPROCKET_CSR, above_two);
    const huge counts(SPROCKET_INT32, m);
    int total = 0;
    run(ROUTINE(Snnz_compress), {m, descriptor, a.values, a.offsets, counts, &total, two});
    ASSERT_EQ(total, above_two.entries());
    run(ROUTINE(Scsr2csr_compress), {m, n, descriptor, a.values, a.column_indices, a.offsets, nnz, counts, c.values,
                                     c.column_indices, c.offsets, two});
    EXPECT_TRUE(c.holds(above_two));
}

TEST_P(LargeLines, GoIntoBlocksAndBackIfTheyFit)
{
    const huge_matrix a = tall_csr();
    for (const int side : {1, 2}) {
        form how = based(SPROCKET_BSR);
        how.block_height = how.block_width = side;
        const huge_matrix b(how, m, n, nnz);
        const arguments shape = {HIPSPARSE_DIRECTION_ROW, m, n, descriptor};
        const arguments pattern = {a.offsets, a.column_indices, side, descriptor};
        int total = 0;
        run(ROUTINE(Xcsr2bsrNnz), shape + pattern + arguments{b.offsets, &total});
        ASSERT_EQ(total, nnz);
        run(ROUTINE(Scsr2bsr),
            shape + arguments{a.values} + pattern + arguments{b.values, b.offsets, b.column_indices});
        EXPECT_TRUE(converted(b.view, rule().keep_nonzero(), based(SPROCKET_COO)).holds(tall));

        const int64_t mb = (m + side - 1) / side;
        const huge_matrix back(based(SPROCKET_CSR), mb * side, n, nnz * side * side);
        EXPECT_EQ(
            ROUTINE(Sbsr2csr)({handle, HIPSPARSE_DIRECTION_ROW, mb, n / side, descriptor, b.values, b.offsets,
                               b.column_indices, side, descriptor, back.values, back.offsets, back.column_indices}),
            mb * side > INT32_MAX ? HIPSPARSE_STATUS_INSUFFICIENT_RESOURCES : ok);
        if (side == 1) {
            EXPECT_TRUE(back.holds(tall));
        }
    }
}

TEST_P(LargeLines, GoThroughHybAndMultiply)
{
    const huge_matrix a = tall_csr();
    const owned hyb = make(ROUTINE(CreateHybMat), {}, ROUTINE(DestroyHybMat));
    run(ROUTINE(Scsr2hyb),
        {m, n, descriptor, a.values, a.offsets, a.column_indices, hyb, 0, HIPSPARSE_HYB_PARTITION_AUTO});
    {
        const huge_matrix back = blank(SPROCKET_CSR, tall);
        run(ROUTINE(Shyb2csr), {descriptor, hyb, back.values, back.offsets, back.column_indices});
        EXPECT_TRUE(back.holds(tall));
    }
    const float one = 1;
    const float zero = 0;
    const huge x(real, n, 1, [](int64_t) { return 1; });
    const arguments csr = {m, n, nnz, &one, descriptor, a.values, a.offsets, a.column_indices};
    for (const bool from_hyb : {false, true}) {
        const auto product = [&](hipsparseOperation_t operation, const huge& in, const huge& out) {
            run(from_hyb ? ROUTINE(Shybmv) : ROUTINE(Scsrmv),
                arguments{operation} + (from_hyb ? arguments{&one, descriptor, hyb} : csr) + arguments{in, &zero, out});
        };
        const huge y(real, m);
        const huge z(real, n);
        product(HIPSPARSE_OPERATION_NON_TRANSPOSE, x, y);
        EXPECT_EQ(y.read(m - 3, 3), (number_list{0, 2, 9}));
        EXPECT_EQ(y.reduced(SPROCKET_PLUS), 21);
        product(HIPSPARSE_OPERATION_TRANSPOSE, y, z);
        EXPECT_EQ(z.read(0, n), (number_list{49, 7, 9, 78}));
    }
}

TEST_P(LargeLines, OfOneElementEachGoToDenseAndBack)
{
    const coo_matrix column{m, 1, {0, m - 2, m - 1}, {0, 0, 0}, {1, 2, 3}};
    const huge counts(SPROCKET_INT32, m);
    // One column to CSR, and the same memory as one row to CSC.
    for (const bool flat : {false, true}) {
        const coo_matrix expected = flat ? reference::transpose(column) : column;
        const huge elements(real, m, 0);
        for (int64_t k = 0; k < 3; ++k) {
            elements.set(column.row_indices[k], column.values[k].real());
        }
        const huge_matrix a = blank(flat ? SPROCKET_CSC : SPROCKET_CSR, expected);
        const arguments shape = {expected.rows, expected.columns, descriptor};
        const arguments dense = {elements, expected.rows};
        const arguments arrays =
            flat ? arguments{a.values, a.row_indices, a.offsets} : arguments{a.values, a.offsets, a.column_indices};
        int total = 0;
        run(ROUTINE(Snnz), arguments{flat} + shape + dense + arguments{counts, &total});
        ASSERT_EQ(total, 3);
        run(flat ? ROUTINE(Sdense2csc) : ROUTINE(Sdense2csr), shape + dense + arguments{counts} + arrays);
        ASSERT_TRUE(a.holds(expected));
        check_hip(hipMemset(elements.data(), garbage, m * sizeof(float)));
        run(flat ? ROUTINE(Scsc2dense) : ROUTINE(Scsr2dense), shape + arrays + dense);
        EXPECT_EQ(elements.read(m - 3, 3), (number_list{0, 2, 3}));
        EXPECT_EQ(elements.reduced(SPROCKET_PLUS), 6);

        // The other way round, the one line has all the indices.
        const auto view = sprocket::dense(expected.rows, expected.columns, static_cast<const float*>(elements.data()));
        EXPECT_TRUE(converted(view, rule(), based(flat ? SPROCKET_CSR : SPROCKET_CSC)).holds(expected));
    }
}

TEST_P(LargeLines, TakeTheNativeRulesAndFormats)
{
    const huge_matrix a = converted(coo.view, rule().assemble(SPROCKET_ASSEMBLE_SUM), based(SPROCKET_CSR));
    ASSERT_TRUE(a.holds(tall));
    EXPECT_TRUE(converted(a.view, rule().keep_above(2), based(SPROCKET_CSR)).holds(above_two));
    EXPECT_TRUE(converted(a.view, rule().keep_largest(4), based(SPROCKET_CSC)).holds(above_two));
    const coo_matrix leaders{m, n, {0, m / 2, m - 2, m - 1}, {3, 2, 0, 0}, {6, 3, 2, 5}};
    for (const rule& how : {rule().keep_largest_per_row(1), rule().keep_relative(1), rule().keep_n_of_m(1, 4)}) {
        EXPECT_TRUE(converted(a.view, how, based(SPROCKET_COO)).holds(leaders)) << "by rule " << how.keep;
    }
    EXPECT_TRUE(converted(a.view, rule().keep_band(INT64_MIN, 2 - m), based(SPROCKET_COO))
                    .holds({m, n, {m - 2, m - 1}, {0, 0}, {2, 5}}));
    const huge_matrix slices = converted(a.view, rule(), based(SPROCKET_SLICED_ELL));
    EXPECT_TRUE(converted(slices.view, rule(), based(SPROCKET_COO)).holds(tall));
}

INSTANTIATE_TEST_SUITE_P(Base, LargeLines, testing::Values(0, 1));

} // namespace
} // namespace clients::tests
