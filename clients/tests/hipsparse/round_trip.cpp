// CSR through other formats and back. Each call takes the last one's output on the device, with no reference between.
#include "tests/hipsparse/fixtures.hpp"

namespace clients::tests {
namespace {

void transpose(hipsparseHandle_t handle, const guarded_csr& from, const guarded_csr& to)
{
    SDCZ(from.form.type, csr2csc)
        .run({handle, from.m, from.n, from.nnz, from.values, from.offsets, from.indices, to.values, to.indices,
              to.offsets, HIPSPARSE_ACTION_NUMERIC, from.form.base});
}

TEST_P(Pattern, RoundTripOfShuffledRowsThroughCscSortsThem)
{
    const csr_matrix a = sparse();
    const guarded_csr shuffled(generate::shuffle_rows(a, 1), form);
    const guarded_csr csc({a.columns, a.rows, index_list(a.columns + 1, a.entries()), a.indices, a.values}, form,
                          role::output);
    const guarded_csr back(a, form, role::output);
    transpose(handle, shuffled, csc);
    transpose(handle, csc, back);
    EXPECT_TRUE(back.holds(a));
}

TEST_P(Pattern, RoundTripThroughCooSortedByColumn)
{
    const csr_matrix a = sparse();
    const guarded_csr csr(a, form);
    const guarded rows = blank_indices(csr.nnz);
    const guarded permutation = blank_indices(csr.nnz);
    const guarded offsets = blank_indices(a.rows + 1);
    const arguments coo = {handle, csr.m, csr.n, csr.nnz, rows, csr.indices};
    const guarded buffer(ROUTINE(Xcoosort_bufferSizeExt).size(coo));

    ROUTINE(Xcsr2coo).run({handle, csr.offsets, csr.nnz, csr.m, rows, form.base});
    ROUTINE(CreateIdentityPermutation).run({handle, csr.nnz, permutation});
    ROUTINE(XcoosortByColumn).run(coo + arguments{permutation, buffer});
    ROUTINE(XcoosortByRow).run(coo + arguments{permutation, buffer});
    ROUTINE(Xcoo2csr).run({handle, rows, csr.nnz, csr.m, offsets, form.base});
    EXPECT_TRUE(csr.holds(a));
    EXPECT_TRUE(offsets.holds(index_image(a.offsets, form.base)));
    EXPECT_TRUE(permutation.holds(index_image(reference::identity(csr.nnz))));
}

using RoundTrip = WithHandle;

TEST_F(RoundTrip, ShuffledCoordinatesKeepTheirValues)
{
    const csr_matrix a = generate::sparse(generate::ragged("", 10'000, 10'000, 20), SPROCKET_FLOAT32);
    const guarded_coo b(reference::gather(reference::to_coo(a), generate::permutation(a.entries(), 1)), {});
    const guarded permutation(index_image(reference::identity(b.nnz)));
    const guarded offsets = blank_indices(a.rows + 1);
    const guarded values(blank(b.values.download()));
    const arguments coo = {handle, b.m, b.n, b.nnz, b.rows, b.columns};
    const guarded buffer(ROUTINE(Xcoosort_bufferSizeExt).size(coo));

    ROUTINE(XcoosortByRow).run(coo + arguments{permutation, buffer});
    ROUTINE(Sgthr).run({handle, b.nnz, b.values, values, permutation, HIPSPARSE_INDEX_BASE_ZERO});
    ROUTINE(Xcoo2csr).run({handle, b.rows, b.nnz, b.m, offsets, HIPSPARSE_INDEX_BASE_ZERO});
    EXPECT_TRUE(offsets.holds(index_image(a.offsets)));
    EXPECT_TRUE(b.columns.holds(index_image(a.indices)));
    EXPECT_TRUE(values.holds(value_image(a.values, SPROCKET_FLOAT32)));
}

TEST_P(RealDense, RoundTripThroughDenseDropsOnlyStoredZeros)
{
    const csr_matrix a = stored();
    const csr_matrix nonzeros = reference::keep_nonzero(a);
    const guarded_csr csr(a, form);
    const guarded_dense full(reference::to_dense(a), form, role::output);
    const guarded lengths = blank_indices(a.rows);
    const guarded_csr back(nonzeros, form, role::output);
    const scalar total = blank_total(mode);
    const arguments shape = {csr.m, csr.n, descriptor};
    const arguments elements = {full.values, full.ld};

    SD(type, csr2dense).run(arguments{handle} + shape + arguments{csr.values, csr.offsets, csr.indices} + elements);
    SD(type, nnz).run(arguments{handle, HIPSPARSE_DIRECTION_ROW} + shape + elements + arguments{lengths, total});
    ASSERT_TRUE(total.is(back.nnz));
    SD(type, dense2csr)
        .run(arguments{handle} + shape + elements + arguments{lengths, back.values, back.offsets, back.indices});
    EXPECT_TRUE(back.holds(nonzeros));
}

} // namespace
} // namespace clients::tests
