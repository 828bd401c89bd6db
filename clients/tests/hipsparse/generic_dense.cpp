// DenseToSparse and SparseToDense.
#include "reference/formats.hpp"
#include "tests/hipsparse/fixtures.hpp"

namespace clients::tests {
namespace {

constexpr auto to_sparse = HIPSPARSE_DENSETOSPARSE_ALG_DEFAULT;
constexpr auto to_dense = HIPSPARSE_SPARSETODENSE_ALG_DEFAULT;

/// A target as callers create it before they know the count: without entries and without arrays.
owned target_without_arrays(hipsparseFormat_t format, int m, int n, const layout& form)
{
    const arguments start = {m, n, 0, nullptr, nullptr, nullptr};
    const arguments end = {index_type(form.index_type), form.base, data_type(form.type)};
    if (format == HIPSPARSE_FORMAT_COO) {
        return make(ROUTINE(CreateCoo), start + end, ROUTINE(DestroySpMat));
    }
    return make(format == HIPSPARSE_FORMAT_CSR ? ROUTINE(CreateCsr) : ROUTINE(CreateCsc),
                start + arguments{index_type(form.offset_type)} + end, ROUTINE(DestroySpMat));
}

std::int64_t entries_of(const owned& matrix)
{
    std::int64_t rows = -1;
    std::int64_t columns = -1;
    std::int64_t entries = -1;
    ROUTINE(SpMatGetSize).run({matrix, &rows, &columns, &entries});
    return entries;
}

guarded analyse(hipsparseHandle_t handle, const owned& source, const owned& target)
{
    guarded buffer(ROUTINE(DenseToSparse_bufferSize).size({handle, source, target, to_sparse}));
    EXPECT_NE(buffer.data(), nullptr);
    ROUTINE(DenseToSparse_analysis).run({handle, source, target, to_sparse, buffer});
    return buffer;
}

void expect_sparse(hipsparseHandle_t handle, const guarded_dense& a, hipsparseFormat_t format,
                   const csr_matrix& nonzeros)
{
    SCOPED_TRACE("format " + std::to_string(format));
    const owned source = describe_dense(a);
    const owned target = target_without_arrays(format, a.m, a.n, a.form);
    const guarded buffer = analyse(handle, source, target);
    ASSERT_EQ(entries_of(target), nonzeros.entries());
    const auto convert = [&](const routine& set_pointers, const arguments& arrays) {
        set_pointers.run(arguments{target} + arrays);
        ROUTINE(DenseToSparse_convert).run({handle, source, target, to_sparse, buffer});
    };
    if (format == HIPSPARSE_FORMAT_COO) {
        const coo_matrix expected = reference::to_coo(nonzeros);
        const guarded_coo c(expected, a.form, role::output);
        convert(ROUTINE(CooSetPointers), {c.rows, c.columns, c.values});
        EXPECT_TRUE(c.holds(expected));
    } else {
        const bool is_csr = format == HIPSPARSE_FORMAT_CSR;
        const csr_matrix expected = is_csr ? nonzeros : reference::transpose(nonzeros);
        const guarded_csr c(expected, a.form, role::output);
        convert(is_csr ? ROUTINE(CsrSetPointers) : ROUTINE(CscSetPointers), {c.offsets, c.indices, c.values});
        EXPECT_TRUE(c.holds(expected));
    }
}

testing::AssertionResult becomes(hipsparseHandle_t handle, const owned& source, const dense_matrix& expected,
                                 const layout& form)
{
    const guarded_dense b(expected, form, role::output);
    const owned target = describe_dense(b);
    const guarded buffer(ROUTINE(SparseToDense_bufferSize).size({handle, source, target, to_dense}));
    EXPECT_NE(buffer.data(), nullptr);
    ROUTINE(SparseToDense).run({handle, source, target, to_dense, buffer});
    return b.holds(expected);
}

TEST_P(Dense, GenericToSparseKeepsTheNonZeros)
{
    const dense_matrix a = dense();
    const csr_matrix nonzeros = reference::keep_nonzero(reference::all_elements(a));
    const guarded_dense input(a, any_form);
    for (const hipsparseFormat_t format : {HIPSPARSE_FORMAT_CSR, HIPSPARSE_FORMAT_CSC, HIPSPARSE_FORMAT_COO}) {
        expect_sparse(handle, input, format, nonzeros);
    }
}

TEST_P(Dense, GenericFromUnsortedSparseWritesEveryElementAndNoGap)
{
    const csr_matrix a = stored();
    const dense_matrix expected = reference::to_dense(a);
    const guarded_csr csr(generate::shuffle_rows(a, 1), any_form);
    const guarded_csr csc(generate::shuffle_rows(reference::transpose(a), 2), any_form);
    const guarded_coo coo(reference::gather(reference::to_coo(a), generate::permutation(a.entries(), 3)), any_form);
    EXPECT_TRUE(becomes(handle, describe_csr(csr), expected, any_form));
    EXPECT_TRUE(becomes(handle, describe_csc(csc), expected, any_form));
    EXPECT_TRUE(becomes(handle, describe_coo(coo), expected, any_form));
}

class GenericDense : public WithHandle {
protected:
    const csr_matrix a = small_matrix();
    const guarded_dense full{reference::to_dense(a), {}};
    const owned source = describe_dense(full);
};

TEST_F(GenericDense, AnalysisReplacesTheCountAndWritesNoArray)
{
    const guarded_csr c(reference::all_elements(reference::to_dense(a)), {}, role::output);
    const owned target = describe_csr(c);
    for (const hipsparsePointerMode_t mode : pointer_modes) {
        set_mode(mode);
        analyse(handle, source, target);
        EXPECT_EQ(entries_of(target), a.entries());
    }
    EXPECT_TRUE(c.offsets.is_blank());
    EXPECT_TRUE(c.indices.is_blank());
    EXPECT_TRUE(c.values.is_blank());
}

TEST_F(GenericDense, ConversionsWithTheirOwnBuffersInterleave)
{
    const guarded_dense other({a.rows, a.columns, number_list(a.rows * a.columns, 1)}, {});
    const guarded_csr c(a, {}, role::output);
    const owned target = describe_csr(c);
    const guarded buffer = analyse(handle, source, target);
    analyse(handle, describe_dense(other), target_without_arrays(HIPSPARSE_FORMAT_CSR, c.m, c.n, {}));
    ROUTINE(DenseToSparse_convert).run({handle, source, target, to_sparse, buffer});
    EXPECT_TRUE(c.holds(a));
}

TEST_F(GenericDense, OrderZeroOfOlderProgramsIsRowMajor)
{
    layout by_rows;
    by_rows.order = SPROCKET_ROW_MAJOR;
    const guarded_csr input(a, {});
    const guarded_dense b(reference::to_dense(a), by_rows, role::output);
    const owned sparse = describe_csr(input);
    const owned dense = make(ROUTINE(CreateDnMat), {b.m, b.n, b.ld, b.values, HIP_R_32F, 0}, ROUTINE(DestroyDnMat));
    const guarded buffer(ROUTINE(SparseToDense_bufferSize).size({handle, sparse, dense, to_dense}));
    ROUTINE(SparseToDense).run({handle, sparse, dense, to_dense, buffer});
    EXPECT_TRUE(b.holds(reference::to_dense(a)));
}

TEST_F(GenericDense, SparseInputWithoutEntriesNeedsNoOffsets)
{
    for (const hipsparseFormat_t format : {HIPSPARSE_FORMAT_CSR, HIPSPARSE_FORMAT_CSC, HIPSPARSE_FORMAT_COO}) {
        EXPECT_TRUE(becomes(handle, target_without_arrays(format, 3, 2, {}), {3, 2, number_list(6)}, {}));
    }
}

TEST_F(GenericDense, RefusesEachBadArgument)
{
    const guarded_csr c(a, {}, role::output);
    const owned good = describe_csr(c);
    const routine destroy = ROUTINE(DestroySpMat);
    const auto i32 = HIPSPARSE_INDEX_32I;
    const owned taller = target_without_arrays(HIPSPARSE_FORMAT_CSR, c.m + 1, c.n, {});
    const owned wider = target_without_arrays(HIPSPARSE_FORMAT_COO, c.m, c.n + 1, {});
    const owned doubles = target_without_arrays(HIPSPARSE_FORMAT_CSC, c.m, c.n, {SPROCKET_FLOAT64});
    const owned narrow_offsets = target_without_arrays(HIPSPARSE_FORMAT_CSR, c.m, c.n,
                                                       {SPROCKET_FLOAT32, 0, SPROCKET_INDEX32, SPROCKET_INDEX64});
    const owned pairs = make(ROUTINE(CreateCooAoS), {c.m, c.n, 1, c.indices, c.values, i32, 0, HIP_R_32F}, destroy);
    const owned blocks =
        make(ROUTINE(CreateBlockedEll), {c.m, c.n, 1, 1, c.indices, c.values, i32, 0, HIP_R_32F}, destroy);
    const argument sparse = required(good)
                                .or_bad(taller)
                                .or_bad(wider)
                                .or_bad(doubles, unsupported)
                                .or_bad(narrow_offsets, unsupported)
                                .or_bad(pairs, unsupported);

    std::size_t bytes = 0;
    const arguments forth = {required(handle), required(source), sparse, choice(to_sparse)};
    ROUTINE(DenseToSparse_bufferSize).run_after_refusals(forth + arguments{required(&bytes)});
    const guarded buffer(bytes);
    ROUTINE(DenseToSparse_analysis).run_after_refusals(forth + arguments{required(buffer)});
    ROUTINE(DenseToSparse_convert).run_after_refusals(forth + arguments{required(buffer)});
    ASSERT_TRUE(c.holds(a));

    const arguments back = {required(handle), argument(sparse).or_bad(blocks, unsupported), required(source),
                            choice(to_dense)};
    ROUTINE(SparseToDense_bufferSize).run_after_refusals(back + arguments{required(&bytes)});
    ROUTINE(SparseToDense).run_after_refusals(back + arguments{required(guarded(bytes))});
    EXPECT_TRUE(full.holds(reference::to_dense(a)));
}

TEST_F(GenericDense, AnalysisFindsTheWidthOfBlockedEll)
{
    constexpr int size = 4;
    const csr_matrix nonzeros = generate::sparse(generate::ragged("blocks", 36, 203, 3), SPROCKET_FLOAT16);
    sprocket_matrix shape{};
    shape.format = SPROCKET_BLOCKED_ELL;
    shape.block_height = shape.block_width = size;
    const reference::stored_matrix expected = reference::store(reference::to_coo(nonzeros), shape);
    for (const int base : {0, 1}) {
        layout form{SPROCKET_FLOAT16, base};
        form.order = base == 0 ? SPROCKET_ROW_MAJOR : SPROCKET_COLUMN_MAJOR;
        const guarded_dense dense(reference::to_dense(nonzeros), form);
        const owned from = describe_dense(dense);
        const owned to = make(ROUTINE(CreateBlockedEll),
                              {dense.m, dense.n, size, 0, nullptr, nullptr, HIPSPARSE_INDEX_32I, base, HIP_R_16F},
                              ROUTINE(DestroySpMat));
        const guarded buffer = analyse(handle, from, to);
        ASSERT_EQ(entries_of(to), expected.entries * size * size);
        const guarded indices(blank(index_image(expected.column_indices)));
        const guarded values(blank(value_image(expected.values, form.type)));
        ROUTINE(BlockedEllSetPointers).run({to, indices, values});
        ROUTINE(DenseToSparse_convert).run({handle, from, to, to_sparse, buffer});
        EXPECT_TRUE(indices.holds(index_image(expected.column_indices, base)));
        EXPECT_TRUE(values.holds(value_image(expected.values, form.type)));
    }
}

TEST_F(GenericDense, ConvertRefusesATargetThatWasGivenNoArrays)
{
    for (const hipsparseFormat_t format : {HIPSPARSE_FORMAT_CSR, HIPSPARSE_FORMAT_CSC, HIPSPARSE_FORMAT_COO}) {
        const owned target = target_without_arrays(format, full.m, full.n, {});
        EXPECT_EQ(ROUTINE(DenseToSparse_convert)({handle, source, target, to_sparse, analyse(handle, source, target)}),
                  invalid);
    }
}

} // namespace
} // namespace clients::tests
