// csr2coo and coo2csr.
#include "tests/hipsparse/fixtures.hpp"

namespace clients::tests {
namespace {

TEST_P(Pattern, OffsetsExpandToRowsAndBack)
{
    const csr_matrix a = sparse();
    const image offsets = index_image(a.offsets, form.base);
    const image rows = index_image(reference::to_coo(a).row_indices, form.base);

    const guarded expanded(blank(rows), form.misaligned);
    ROUTINE(Xcsr2coo).run({handle, guarded(offsets, form.misaligned), a.entries(), a.rows, expanded, form.base});
    ASSERT_TRUE(expanded.holds(rows));

    const guarded compressed(blank(offsets), form.misaligned);
    ROUTINE(Xcoo2csr).run({handle, expanded, a.entries(), a.rows, compressed, form.base});
    EXPECT_TRUE(compressed.holds(offsets));
}

using Coo = WithHandle;

TEST_F(Coo, RefusesEachBadArgument)
{
    const image offsets = index_image({1, 3, 3, 4});
    const guarded rows = blank_indices(3);
    const guarded back = blank_indices(4);
    ROUTINE(Xcsr2coo).run_after_refusals(
        {required(handle), required(guarded(offsets)), extent(3), extent(3), required(rows), choice(1)});
    ASSERT_TRUE(rows.holds(index_image({1, 1, 3})));
    ROUTINE(Xcoo2csr).run_after_refusals(
        {required(handle), required(rows), extent(3), extent(3), required(back), choice(1)});
    EXPECT_TRUE(back.holds(offsets));
}

TEST_F(Coo, NeedsNoPointerWhenThereAreNoRows)
{
    const arguments nothing = {required(handle), nullptr, extent(0), extent(0), nullptr, choice(0)};
    ROUTINE(Xcsr2coo).run_after_refusals(nothing);
    ROUTINE(Xcoo2csr).run_after_refusals(nothing);
}

TEST_F(Coo, ExpandingNoEntriesReadsAndWritesNothing)
{
    const guarded rows = blank_indices(4);
    ROUTINE(Xcsr2coo).run({handle, blank_indices(1), 0, 1000, rows, 0});
    EXPECT_TRUE(rows.is_blank());
}

} // namespace
} // namespace clients::tests
