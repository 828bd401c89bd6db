// The identity permutation, csrsort, cscsort, coosort, csru2csr and csr2csru.
#include "tests/hipsparse/fixtures.hpp"

namespace clients::tests {
namespace {

/// Sorts the rows of a CSR matrix as those of itself, or as the columns of its transpose.
struct compressed_sort {
    routine size;
    routine sort;
    bool is_csc;

    arguments sizes(hipsparseHandle_t handle, const guarded_csr& a) const
    {
        return {required(handle), extent(is_csc ? a.n : a.m), extent(is_csc ? a.m : a.n), extent(a.nnz)};
    }

    arguments to_query(hipsparseHandle_t handle, const guarded_csr& a) const
    {
        return sizes(handle, a) + arguments{required(a.offsets), required(a.indices)};
    }

    arguments to_sort(hipsparseHandle_t handle, const guarded_csr& a, const owned& descriptor,
                      const guarded& permutation, const guarded& buffer) const
    {
        return sizes(handle, a) +
               arguments{required(descriptor), required(a.offsets), required(a.indices), permutation, required(buffer)};
    }
};

compressed_sort compressed(bool is_csc)
{
    return is_csc ? compressed_sort{ROUTINE(Xcscsort_bufferSizeExt), ROUTINE(Xcscsort), true}
                  : compressed_sort{ROUTINE(Xcsrsort_bufferSizeExt), ROUTINE(Xcsrsort), false};
}

arguments coordinates(hipsparseHandle_t handle, const guarded_coo& a)
{
    return {required(handle), extent(a.m), extent(a.n), extent(a.nnz), required(a.rows), required(a.columns)};
}

arguments to_csru_query(hipsparseHandle_t handle, const guarded_csr& a, const owned& info)
{
    return {required(handle),   extent(a.m).or_bad(0), extent(a.n).or_bad(0), extent(a.nnz),
            required(a.values), required(a.offsets),   required(a.indices),   required(info)};
}

arguments to_csru(hipsparseHandle_t handle, const guarded_csr& a, const owned& descriptor, const argument& info,
                  const guarded& buffer)
{
    return {required(handle),   extent(a.m).or_bad(0), extent(a.n).or_bad(0), extent(a.nnz),  required(descriptor),
            required(a.values), required(a.offsets),   required(a.indices),   required(info), required(buffer)};
}

/// The sorts take no values.
layout without_values(layout form)
{
    form.type = SPROCKET_PATTERN;
    return form;
}

TEST_P(Pattern, IdentityPermutationCountsFromZero)
{
    const std::int64_t count = sparse().entries();
    const guarded permutation = blank_indices(count, form.misaligned);
    ROUTINE(CreateIdentityPermutation).run({handle, count, permutation});
    EXPECT_TRUE(permutation.holds(index_image(reference::identity(count))));
}

TEST_P(Pattern, CompressedSortIsStableAndMovesThePermutation)
{
    const csr_matrix a = sparse(generate::columns::duplicated);
    const index_list order = reference::sorting_order(reference::to_coo(a));
    const index_list tags = generate::permutation(a.entries(), 1);
    const compressed_sort calls = compressed(draw({false, true, false, true, false}));
    for (const bool has_permutation : {true, false}) {
        const guarded_csr b(a, without_values(form));
        const guarded permutation(has_permutation ? index_image(tags) : image{}, form.misaligned);
        const guarded buffer(calls.size.size(calls.to_query(handle, b)));
        EXPECT_EQ(buffer.data() == nullptr, a.entries() == 0);
        calls.sort.run(calls.to_sort(handle, b, descriptor, permutation, buffer));
        EXPECT_TRUE(b.holds({a.rows, a.columns, a.offsets, reference::gather(a.indices, order)}));
        EXPECT_TRUE(permutation.holds(has_permutation ? index_image(reference::gather(tags, order)) : image{}));
    }
}

TEST_P(Pattern, CooSortIsStableAndMovesThePermutation)
{
    const coo_matrix rows_in_order = reference::to_coo(sparse(generate::columns::duplicated));
    const coo_matrix a = reference::gather(rows_in_order, generate::permutation(rows_in_order.entries(), 2));
    const bool by_row = draw({true, false, true, false, true});
    const bool has_permutation = draw({true, true, false, true, true, false, true});
    const index_list order = reference::sorting_order(by_row ? a : reference::transpose(a));
    const index_list tags = generate::permutation(a.entries(), 1);

    const guarded_coo b(a, without_values(form));
    const guarded permutation(has_permutation ? index_image(tags) : image{}, form.misaligned);
    const guarded buffer(ROUTINE(Xcoosort_bufferSizeExt).size(coordinates(handle, b)));
    EXPECT_EQ(buffer.data() == nullptr, a.entries() == 0);
    (by_row ? ROUTINE(XcoosortByRow) : ROUTINE(XcoosortByColumn))
        .run(coordinates(handle, b) + arguments{permutation, buffer});
    EXPECT_TRUE(b.holds(reference::gather(a, order)));
    EXPECT_TRUE(permutation.holds(has_permutation ? index_image(reference::gather(tags, order)) : image{}));
}

void expect_sorted_and_restored(hipsparseHandle_t handle, const csr_matrix& a, const layout& form, const owned& info)
{
    // The sorts ignore the matrix type.
    const owned descriptor = matrix_descriptor(form.base, HIPSPARSE_MATRIX_TYPE_HERMITIAN);
    const guarded_csr b(a, form);
    const guarded buffer(SDCZ(form.type, csru2csr_bufferSizeExt).size(to_csru_query(handle, b, info)));
    EXPECT_NE(buffer.data(), nullptr);
    SDCZ(form.type, csru2csr).run(to_csru(handle, b, descriptor, info, buffer));
    ASSERT_TRUE(b.holds(reference::sort_rows(a)));
    // The permutation lives in the info, so a fresh buffer will do.
    const guarded fresh(blank(buffer.download()));
    SDCZ(form.type, csr2csru).run(to_csru(handle, b, descriptor, info, fresh));
    EXPECT_TRUE(b.holds(a));
}

TEST_P(Sparse, SortingWithValuesIsStableAndCanBeUndone)
{
    expect_sorted_and_restored(handle, sparse(generate::columns::duplicated), form, sort_info());
}

class Sort : public WithHandle {
protected:
    const owned descriptor = matrix_descriptor();
    const csr_matrix unsorted{2, 4, {0, 3, 5}, {3, 0, 3, 2, 1}, {10, 20, 30, 40, 50}};
    const csr_matrix sorted{2, 4, {0, 3, 5}, {0, 3, 3, 1, 2}, {20, 10, 30, 50, 40}};
};

TEST_F(Sort, InfoIsReusedWithAnotherCount)
{
    const owned info = sort_info();
    const csr_matrix larger =
        generate::sparse(generate::shape_named("sample"), SPROCKET_FLOAT32, generate::columns::shuffled);
    for (const csr_matrix* a : {&unsorted, &larger, &unsorted}) {
        expect_sorted_and_restored(handle, *a, {}, info);
    }
}

/// Enough tiles that blocks take them from several regions, of which the last is not full.
TEST_F(Sort, CooOfManyTilesIsStable)
{
    const coo_matrix in_order =
        reference::to_coo(generate::sparse({"a", 250, 256, [](std::int64_t) { return 240; }}, SPROCKET_FLOAT32));
    index_list picks = generate::permutation(5 * in_order.entries(), 2);
    for (std::int64_t& pick : picks) {
        pick %= in_order.entries();
    }
    const coo_matrix a = reference::gather(in_order, picks);
    const guarded_coo b(a, without_values({}));
    const guarded permutation(index_image(reference::identity(a.entries())));
    const guarded buffer(ROUTINE(Xcoosort_bufferSizeExt).size(coordinates(handle, b)));
    ROUTINE(XcoosortByRow).run(coordinates(handle, b) + arguments{permutation, buffer});
    const index_list order = reference::sorting_order(a);
    EXPECT_TRUE(b.holds(reference::gather(a, order)));
    EXPECT_TRUE(permutation.holds(index_image(order)));
}

TEST_F(Sort, CooIndexMayEqualTheGreatestDimension)
{
    constexpr int most = INT32_MAX;
    const coo_matrix a{most, most, {most, 1, most, 1 << 30}, {most, most, 1, 1 << 24}};
    for (const bool by_row : {true, false}) {
        const guarded_coo b(a, without_values({}));
        const guarded permutation(index_image({0, 1, 2, 3}));
        const guarded buffer(ROUTINE(Xcoosort_bufferSizeExt).size(coordinates(handle, b)));
        (by_row ? ROUTINE(XcoosortByRow) : ROUTINE(XcoosortByColumn))
            .run(coordinates(handle, b) + arguments{permutation, buffer});
        EXPECT_TRUE(permutation.holds(index_image(by_row ? index_list{1, 3, 2, 0} : index_list{2, 3, 1, 0})));
    }
}

TEST_F(Sort, IdentityRefusesEachBadArgument)
{
    ROUTINE(CreateIdentityPermutation).run_after_refusals({required(handle), extent(3), required(blank_indices(3))});
}

TEST_F(Sort, CompressedRefusesEachBadArgument)
{
    for (const compressed_sort& calls : {compressed(false), compressed(true)}) {
        std::size_t bytes = 0;
        const guarded_csr a(unsorted, without_values({}));
        const guarded permutation(index_image(reference::identity(a.nnz)));
        calls.size.run_after_refusals(calls.to_query(handle, a) + arguments{required(&bytes)});
        calls.sort.run_after_refusals(calls.to_sort(handle, a, descriptor, permutation, guarded(bytes)));
        EXPECT_TRUE(a.holds(sorted));
        EXPECT_TRUE(permutation.holds(index_image({1, 0, 2, 4, 3})));
    }
}

TEST_F(Sort, CooRefusesEachBadArgument)
{
    for (const auto& [sort, order] : {std::pair{ROUTINE(XcoosortByRow), index_list{3, 1, 2, 0, 4}},
                                      {ROUTINE(XcoosortByColumn), index_list{3, 0, 2, 1, 4}}}) {
        std::size_t bytes = 0;
        const guarded_coo a({3, 3, {2, 0, 1, 0, 2}, {0, 2, 1, 0, 2}}, without_values({}));
        const guarded permutation(index_image(reference::identity(a.nnz)));
        ROUTINE(Xcoosort_bufferSizeExt).run_after_refusals(coordinates(handle, a) + arguments{required(&bytes)});
        sort.run_after_refusals(coordinates(handle, a) + arguments{permutation, required(guarded(bytes))});
        EXPECT_TRUE(permutation.holds(index_image(order)));
    }
}

TEST_F(Sort, WithValuesRefusesEachBadArgument)
{
    const owned unused = sort_info();
    const owned of_another_count = sort_info();
    expect_sorted_and_restored(handle, small_matrix(), {}, of_another_count);
    for (const sprocket_value_type type : value_types) {
        std::size_t bytes = 0;
        const owned info = sort_info();
        const guarded_csr a(unsorted, {type});
        SDCZ(type, csru2csr_bufferSizeExt)
            .run_after_refusals(to_csru_query(handle, a, info) + arguments{required(&bytes)});
        const guarded buffer(bytes);
        SDCZ(type, csru2csr).run_after_refusals(to_csru(handle, a, descriptor, info, buffer));
        ASSERT_TRUE(a.holds(sorted));
        SDCZ(type, csr2csru)
            .run_after_refusals(
                to_csru(handle, a, descriptor, argument(info).or_bad(unused).or_bad(of_another_count), buffer));
        EXPECT_TRUE(a.holds(unsorted));
    }
}

TEST_F(Sort, EmptyInputNeedsNoPointerAndLeavesAHostBufferAlone)
{
    int on_host = 7;
    const arguments five_nulls(5, nullptr);
    for (const auto& [m, n] : {std::pair{0, 4}, {4, 0}, {4, 4}}) {
        const arguments sizes = {required(handle), extent(m), extent(n), extent(0)};
        for (const routine& query :
             {ROUTINE(Xcsrsort_bufferSizeExt), ROUTINE(Xcscsort_bufferSizeExt), ROUTINE(Xcoosort_bufferSizeExt)}) {
            EXPECT_EQ(query.size(sizes + arguments(2, nullptr)), 0U);
        }
        ROUTINE(Xcsrsort).run_after_refusals(sizes + five_nulls);
        ROUTINE(Xcscsort).run_after_refusals(sizes + five_nulls);
        ROUTINE(XcoosortByRow).run_after_refusals(sizes + arguments(4, nullptr));
        ROUTINE(XcoosortByColumn).run_after_refusals(sizes + arguments(4, nullptr));
        EXPECT_GT(ROUTINE(Scsru2csr_bufferSizeExt).size(sizes + arguments(4, nullptr)), 0U);
        ROUTINE(Scsru2csr).run_after_refusals(sizes + five_nulls + arguments{&on_host});
        ROUTINE(Scsr2csru).run_after_refusals(sizes + five_nulls + arguments{&on_host});
    }
    check_hip(hipStreamSynchronize(test_stream()));
    EXPECT_EQ(on_host, 7);
}

} // namespace
} // namespace clients::tests
