// Dense matrices of more than 2^31 elements.
#include "tests/large/arrays.hpp"

namespace clients::tests {
namespace {

using sprocket::rule;
using std::int64_t;

constexpr sprocket_value_type real = SPROCKET_FLOAT32;

class LargeDense : public Large {
protected:
    sprocket_matrix view(const huge& elements, sprocket_order order) const
    {
        return sprocket::dense(side, side, static_cast<const float*>(elements.data()), order);
    }

    int64_t position(int64_t entry, sprocket_order order) const
    {
        const coo_matrix a = order == SPROCKET_ROW_MAJOR ? few : reference::transpose(few);
        return a.row_indices[entry] * side + a.column_indices[entry];
    }

    huge with_few(sprocket_order order) const
    {
        huge elements(real, side * side, 0);
        for (int64_t k = 0; k < few.entries(); ++k) {
            elements.set(position(k, order), few.values[k].real());
        }
        return elements;
    }

    /// Clears the entries to see that all else is zero, and then leaves garbage for the next call.
    void expect_few(const huge& elements, sprocket_order order) const
    {
        for (int64_t k = 0; k < few.entries(); ++k) {
            EXPECT_EQ(elements.read(position(k, order), 1)[0], few.values[k]);
            elements.set(position(k, order), 0);
        }
        EXPECT_EQ(elements.reduced(SPROCKET_MIN), 0);
        EXPECT_EQ(elements.reduced(SPROCKET_MAX), 0);
        check_hip(hipMemset(elements.data(), garbage, side * side * sizeof(float)));
    }

    const int64_t side = sized(46341, 181);
    const int64_t last = side - 1;
    const coo_matrix few{
        side, side, {0, 5, last - 1, last, last, last}, {last, 9, last, 0, last - 1, last}, {4, 1, 5, -1, 6, -3}};
    const owned descriptor = matrix_descriptor();
};

TEST_F(LargeDense, PrunesDownToItsTwoLargest)
{
    const huge elements(real, side * side, 1, [](int64_t) { return 1; });
    elements.set(0, 2);
    elements.set(side * side - 1, -3);
    const coo_matrix expected{side, side, {0, last}, {0, last}, {2, -3}};
    const auto prune = [&](const std::array<routine, 3>& calls, const argument& rule, const arguments& info) {
        const huge_matrix to(form(SPROCKET_CSR), side, side, 2);
        const arguments source = {side, side, elements, side, rule, descriptor};
        const arguments all = source + arguments{to.values, to.offsets, to.column_indices} + info;
        const huge scratch = buffer(calls[0], all);
        int total = 0;
        run(calls[1], source + arguments{to.offsets, &total} + info + arguments{scratch});
        ASSERT_EQ(total, 2);
        run(calls[2], all + arguments{scratch});
        EXPECT_TRUE(to.holds(expected));
    };
    const float one = 1;
    const owned info = prune_info();
    prune({ROUTINE(SpruneDense2csr_bufferSize), ROUTINE(SpruneDense2csrNnz), ROUTINE(SpruneDense2csr)}, &one, {});
    prune({ROUTINE(SpruneDense2csrByPercentage_bufferSize), ROUTINE(SpruneDense2csrNnzByPercentage),
           ROUTINE(SpruneDense2csrByPercentage)},
          50, {info});

    for (const sprocket_order order : {SPROCKET_ROW_MAJOR, SPROCKET_COLUMN_MAJOR}) {
        EXPECT_TRUE(converted(view(elements, order), rule().keep_largest(2), form(SPROCKET_CSR)).holds(expected));
        EXPECT_TRUE(converted(view(elements, order), rule().keep_above(1), form(SPROCKET_COO)).holds(expected));
    }
    const huge_matrix leaders =
        converted(view(elements, SPROCKET_ROW_MAJOR), rule().keep_largest_per_row(1), form(SPROCKET_CSR));
    EXPECT_TRUE(leaders.column_indices.follows([&](int64_t row) { return row == last ? last : 0; }));
    EXPECT_EQ(elements.reduced(SPROCKET_MIN), -3);
}

TEST_F(LargeDense, ACountBeyond32BitsIsRefused)
{
    const hipsparseStatus_t expected = side * side > INT32_MAX ? HIPSPARSE_STATUS_INSUFFICIENT_RESOURCES : ok;
    const huge elements(real, side * side, 0x3c);
    const huge_matrix to(form(SPROCKET_CSR), side, side, 0);
    const owned info = prune_info();
    elements.set(0, 0);
    for (const hipsparsePointerMode_t mode : pointer_modes) {
        run(ROUTINE(SetPointerMode), {mode});
        const scalar total = blank_total(mode);
        const scalar zero(mode, value_image({0}, real));
        const arguments source = {side, side, elements, side};
        const arguments none = {descriptor, nullptr, to.offsets, nullptr};
        const huge scratch =
            buffer(ROUTINE(SpruneDense2csrByPercentage_bufferSize), source + arguments{0} + none + arguments{info});
        const arguments count = {descriptor, to.offsets, total};
        EXPECT_EQ(ROUTINE(Snnz)({handle, mode, side, side, descriptor, elements, side, to.offsets, total}), expected);
        EXPECT_EQ(
            ROUTINE(SpruneDense2csrNnz)(arguments{handle} + source + arguments{zero} + count + arguments{scratch}),
            expected);
        EXPECT_EQ(ROUTINE(SpruneDense2csrNnzByPercentage)(arguments{handle} + source + arguments{0} + count +
                                                          arguments{info, scratch}),
                  expected);
    }
    const sprocket_matrix dense = view(elements, SPROCKET_ROW_MAJOR);
    const std::array<owned, 2> both = {describe_dense(dense), to.describe()};
    const huge scratch = buffer(ROUTINE(DenseToSparse_bufferSize), {both[0], both[1], 0});
    EXPECT_EQ(ROUTINE(DenseToSparse_analysis)({handle, both[0], both[1], 0, scratch}), expected);

    sprocket::plan plan(context, dense, rule(), to.view);
    int64_t entries = 0;
    EXPECT_EQ(sprocket_count(plan.get(), &entries), expected == ok ? SPROCKET_SUCCESS : SPROCKET_OVERFLOW);
    const huge_matrix small(form(SPROCKET_CSR), side, side, 100);
    const huge outcome(SPROCKET_INT64, 2);
    plan.convert(small.view, static_cast<sprocket_outcome*>(outcome.data()));
    EXPECT_EQ(outcome.read(0, 2), (number_list{static_cast<double>(side * side - 1), 1}));
    EXPECT_EQ(small.offsets.reduced(SPROCKET_MAX), 100);
    EXPECT_EQ(small.offsets.reduced(SPROCKET_MIN), 0);
}

TEST_F(LargeDense, TypedRoutinesFindAndPlaceEntriesPastElement2To31)
{
    const huge elements = with_few(SPROCKET_COLUMN_MAJOR);
    const huge back(real, side * side);
    const huge counts(SPROCKET_INT32, side);
    const arguments shape = {side, side, descriptor};
    for (const bool by_column : {false, true}) {
        const huge_matrix a(form(by_column ? SPROCKET_CSC : SPROCKET_CSR), side, side, few.entries());
        const arguments arrays = by_column ? arguments{a.values, a.row_indices, a.offsets}
                                           : arguments{a.values, a.offsets, a.column_indices};
        int total = 0;
        run(ROUTINE(Snnz), arguments{by_column} + shape + arguments{elements, side, counts, &total});
        ASSERT_EQ(total, few.entries());
        run(by_column ? ROUTINE(Sdense2csc) : ROUTINE(Sdense2csr), shape + arguments{elements, side, counts} + arrays);
        ASSERT_TRUE(a.holds(few));
        run(by_column ? ROUTINE(Scsc2dense) : ROUTINE(Scsr2dense), shape + arrays + arguments{back, side});
        expect_few(back, SPROCKET_COLUMN_MAJOR);
    }
}

TEST_F(LargeDense, SoDoTheGenericAndNativeOnesInLittleWorkspace)
{
    const huge back(real, side * side);
    for (const sprocket_order order : {SPROCKET_ROW_MAJOR, SPROCKET_COLUMN_MAJOR}) {
        const huge elements = with_few(order);
        const sprocket_matrix dense = view(elements, order);
        for (const sprocket_format format : {SPROCKET_CSR, SPROCKET_CSC, SPROCKET_COO}) {
            SCOPED_TRACE(testing::Message() << "format " << format << ", order " << order);
            const huge_matrix generic = to_sparse(describe_dense(dense), form(format), side, side, few.entries());
            ASSERT_TRUE(generic.holds(few));
            to_dense(generic.describe(), describe_dense(view(back, order)));
            expect_few(back, order);

            const huge_matrix native = converted(dense, rule(), form(format));
            ASSERT_TRUE(native.holds(few));
            EXPECT_LE(sprocket::plan(context, dense, rule(), native.view).workspace_size(),
                      static_cast<std::size_t>(side * side / 4 + 64 * side + (1 << 20)));
            fill(native.view, rule(), view(back, order));
            expect_few(back, order);
        }
    }
}

TEST_F(LargeDense, GatherScatterAndDotReachItsEnd)
{
    const int64_t size = side * side;
    const huge y(real, size, 0);
    const guarded positions(index_image({3, size - 2, size - 1}, 1, SPROCKET_INDEX64));
    const huge x(real, 3, 3, [](int64_t i) { return static_cast<double>(i + 1); });
    const owned sparse =
        make(ROUTINE(CreateSpVec), {size, 3, positions, x, HIPSPARSE_INDEX_64I, 1, HIP_R_32F}, ROUTINE(DestroySpVec));
    const owned dense = make(ROUTINE(CreateDnVec), {size, y, HIP_R_32F}, ROUTINE(DestroyDnVec));
    run(ROUTINE(Scatter), {sparse, dense});
    EXPECT_EQ(y.read(size - 3, 3), (number_list{0, 2, 3}));
    EXPECT_EQ(y.reduced(SPROCKET_PLUS), 6);
    y.set(size - 1, 5);
    run(ROUTINE(Gather), {dense, sparse});
    EXPECT_EQ(x.read(0, 3), (number_list{1, 2, 5}));

    float result = 0;
    const arguments dot = {0, sparse, dense, &result, HIP_R_32F};
    run(ROUTINE(SpVV), dot + arguments{buffer(ROUTINE(SpVV_bufferSize), dot)});
    EXPECT_EQ(result, 30);
    const sprocket_matrix all = sprocket::dense(1, size, static_cast<const float*>(y.data()));
    int64_t terms = 0;
    result = 0;
    sprocket::check(
        sprocket_dot(context.get(), SPROCKET_PLUS_TIMES, SPROCKET_NO_TRANSPOSE, &all, &all, &result, &terms, nullptr));
    EXPECT_EQ(result, 30);
    EXPECT_EQ(terms, size);
}

} // namespace
} // namespace clients::tests
