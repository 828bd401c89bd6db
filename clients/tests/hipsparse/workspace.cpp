// How large the reported buffers are. That they suffice is checked by every other test, which allocates no more.
#include "tests/hipsparse/fixtures.hpp"

namespace clients::tests {
namespace {

class Workspace : public WithHandle {
protected:
    /// Size queries read no array, so this one stands for all.
    const guarded array = blank_indices(1);
    const owned descriptor = matrix_descriptor();
    const owned info = prune_info();
    const owned sorting = sort_info();
    const float threshold = 0;
};

TEST_F(Workspace, IsSmallForATinyMatrix)
{
    for (const auto& [side, nnz] : {std::pair{1, 1}, {4, 0}}) {
        const arguments sizes = {handle, side, side, nnz};
        const arguments csr = sizes + arguments{descriptor, array, array, array};
        const arguments dense = {handle, side, side, array, side};
        const arguments output = {descriptor, nullptr, array, nullptr};
        const std::vector<std::pair<routine, arguments>> queries = {
            {ROUTINE(Xcoosort_bufferSizeExt), sizes + arguments(2, array)},
            {ROUTINE(Xcsrsort_bufferSizeExt), sizes + arguments(2, array)},
            {ROUTINE(Xcscsort_bufferSizeExt), sizes + arguments(2, array)},
            {ROUTINE(Zcsru2csr_bufferSizeExt), sizes + arguments(3, array) + arguments{sorting}},
            {ROUTINE(Csr2cscEx2_bufferSize),
             sizes + arguments(6, array) + arguments{HIP_C_64F, HIPSPARSE_ACTION_NUMERIC, 0, 0}},
            {ROUTINE(SpruneCsr2csr_bufferSize), csr + arguments{&threshold} + output},
            {ROUTINE(SpruneDense2csr_bufferSize), dense + arguments{&threshold} + output},
            {ROUTINE(DpruneCsr2csrByPercentage_bufferSize), csr + arguments{50} + output + arguments{info}},
            {ROUTINE(DpruneDense2csrByPercentage_bufferSize), dense + arguments{50} + output + arguments{info}}};
        for (const auto& [query, given] : queries) {
            EXPECT_LE(query.size(given), std::size_t{1} << 18) << query.name();
        }
    }
}

TEST_F(Workspace, TakesAtMostTwoBitsForEachDenseElement)
{
    constexpr std::int64_t side = 32768;
    const auto i32 = HIPSPARSE_INDEX_32I;
    const routine destroy = ROUTINE(DestroySpMat);
    const arguments empty = {side, side, 0, nullptr, nullptr, nullptr, i32};
    for (const hipsparseOrder_t order : {HIPSPARSE_ORDER_ROW, HIPSPARSE_ORDER_COL}) {
        const owned source =
            make(ROUTINE(CreateDnMat), {side, side, side, array, HIP_R_32F, order}, ROUTINE(DestroyDnMat));
        for (const owned& target : {make(ROUTINE(CreateCsr), empty + arguments{i32, 0, HIP_R_32F}, destroy),
                                    make(ROUTINE(CreateCsc), empty + arguments{i32, 0, HIP_R_32F}, destroy),
                                    make(ROUTINE(CreateCoo), empty + arguments{0, HIP_R_32F}, destroy)}) {
            EXPECT_LE(
                ROUTINE(DenseToSparse_bufferSize).size({handle, source, target, HIPSPARSE_DENSETOSPARSE_ALG_DEFAULT}),
                std::size_t{side * side / 4 + 64 * side});
        }
    }
}

} // namespace
} // namespace clients::tests
