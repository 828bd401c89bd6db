// The BSR and Sliced-ELL descriptors and their SpMV, and the arrays of Blocked-ELL.
#include "tests/hipsparse/generic_api.hpp"

#include <cstdlib>

namespace clients::tests {
namespace {

using generate::content;

constexpr auto plain = SPROCKET_NO_TRANSPOSE;
constexpr std::array operations = {plain, SPROCKET_TRANSPOSE, SPROCKET_CONJUGATE_TRANSPOSE};
constexpr auto narrow = HIPSPARSE_INDEX_32I;

/// Runs of empty strips at both ends and within, and a row that crosses many pieces.
csr_matrix uneven_matrix()
{
    const auto length = [](std::int64_t row) -> std::int64_t {
        return row == 50 ? 290 : row < 9 || row > 140 || (row > 60 && row < 100) ? 0 : row * 7 % 11;
    };
    return generate::sparse({"uneven", 151, 299, length}, SPROCKET_FLOAT32);
}

TEST_P(EitherLibrary, MultipliesBlocksInEveryOperationAndType)
{
    const csr_matrix a = uneven_matrix();
    int turn = 0;
    for (const sprocket_value_type type : value_types) {
        for (const sprocket_operation operation : operations) {
            for (const sprocket_order order : {SPROCKET_ROW_MAJOR, SPROCKET_COLUMN_MAJOR}) {
                ++turn;
                const sprocket_index_type width = turn % 7 == 0 ? SPROCKET_INDEX64 : SPROCKET_INDEX32;
                const storage as{SPROCKET_BSR, std::array{2, 3, 4, 16, 37}[turn % 5]};
                cases_run += checked_spmv(api, a, {as, operation, {type, turn / 4 % 2, width, width, order}}) ? 1 : 0;
            }
        }
    }
}

TEST_P(EitherLibrary, MultipliesSlicesInEveryOperationAndType)
{
    const csr_matrix a = uneven_matrix();
    int turn = 0;
    for (const sprocket_value_type type : value_types) {
        for (const sprocket_operation operation : operations) {
            for (const int base : {0, 1}) {
                ++turn;
                const sprocket_index_type width = turn % 7 == 0 ? SPROCKET_INDEX64 : SPROCKET_INDEX32;
                const storage as{SPROCKET_SLICED_ELL, std::array{2, 3, 32, 64, 151}[turn % 5]};
                cases_run += checked_spmv(api, a, {as, operation, {type, base, width, width}}) ? 1 : 0;
            }
        }
    }
}

TEST_P(Sparse, MultipliesAVectorInStrips)
{
    const csr_matrix a = sparse();
    if (a.columns > 2'000'000) {
        GTEST_SKIP() << "x would be too long";
    }
    const generic_api api{false, handle};
    const storage as = draw<storage>({{SPROCKET_BSR, 1},
                                      {SPROCKET_SLICED_ELL, 1},
                                      {SPROCKET_BSR, 2},
                                      {SPROCKET_SLICED_ELL, 3},
                                      {SPROCKET_BSR, 3},
                                      {SPROCKET_SLICED_ELL, 8},
                                      {SPROCKET_SLICED_ELL, 2}});
    product_settings settings{
        as, plain, any_form, type, content::uniform, mode, draw({true, false, false, true, false})};
    const image first = checked_spmv(api, a, settings).value_or(image{});
    settings.with_buffer = false;
    EXPECT_TRUE(same_bits(checked_spmv(api, a, settings).value_or(image{}), first));
    settings.operation = SPROCKET_CONJUGATE_TRANSPOSE;
    checked_spmv(api, a, settings);
}

class Strips : public WithHandle {
protected:
    const generic_api api{false, handle};
    const guarded memory{64};

    static void expect_described(const owned& matrix, hipsparseFormat_t format, const index_list& sizes,
                                 const void* values)
    {
        hipsparseFormat_t found_format = {};
        index_list found_sizes(3);
        hipsparseIndexBase_t base = {};
        const void* found_values = nullptr;
        ROUTINE(SpMatGetFormat).run({matrix, &found_format});
        ROUTINE(SpMatGetSize).run({matrix, found_sizes.data(), &found_sizes[1], &found_sizes[2]});
        ROUTINE(SpMatGetIndexBase).run({matrix, &base});
        ROUTINE(ConstSpMatGetValues).run({matrix, out(found_values)});
        EXPECT_EQ(found_format, format);
        EXPECT_EQ(found_sizes, sizes);
        EXPECT_EQ(base, HIPSPARSE_INDEX_BASE_ONE);
        EXPECT_EQ(found_values, values);
    }

    static owned make_after_refusals(const routine& create, const arguments& rest)
    {
        void* matrix = nullptr;
        create.run_after_refusals(arguments{required(out(matrix))} + rest);
        return {matrix, [](void* done) { ROUTINE(DestroySpMat).run({done}); }};
    }
};

TEST_F(Strips, WidenTheMatrixToTheComputeType)
{
    for (const storage as : {storage{SPROCKET_BSR, 3}, {SPROCKET_SLICED_ELL, 1000}}) {
        checked_spmv(api, small_matrix(), {as, plain, {SPROCKET_FLOAT32}, SPROCKET_FLOAT64});
        checked_spmv(api, small_matrix(),
                     {as, SPROCKET_CONJUGATE_TRANSPOSE, {SPROCKET_COMPLEX64}, SPROCKET_COMPLEX128});
    }
}

TEST_F(Strips, ScaleYWhenEmpty)
{
    for (const sprocket_format format : {SPROCKET_BSR, SPROCKET_SLICED_ELL}) {
        for (const auto& [m, n] : {std::pair{3, 3}, {3, 0}, {0, 3}}) {
            checked_spmv(api, {m, n, index_list(m + 1)}, {{format, 2}, m == 0 ? SPROCKET_TRANSPOSE : plain, {}});
        }
    }
}

TEST_F(Strips, BsrDescriptorsCountBlocks)
{
    for (const routine& create : {ROUTINE(CreateBsr), ROUTINE(CreateConstBsr)}) {
        const owned matrix = make_after_refusals(
            create, {extent(3).or_bad(0x1p62), extent(4), extent(5).or_bad(13), extent(2).or_bad(0),
                     extent(2).or_bad(3), required(memory), required(memory), required(memory), choice(narrow),
                     choice(narrow), choice(1), choice(HIP_R_32F), choice(HIPSPARSE_ORDER_ROW)});
        expect_described(matrix, HIPSPARSE_FORMAT_BSR, {3, 4, 5}, memory.data());
    }
}

TEST_F(Strips, SlicedEllDescriptorsCountEntriesWithoutPadding)
{
    for (const routine& create : {ROUTINE(CreateSlicedEll), ROUTINE(CreateConstSlicedEll)}) {
        const owned matrix =
            make_after_refusals(create, {extent(3), extent(4), extent(5).or_bad(13), extent(16).or_bad(4),
                                         extent(2).or_bad(0), required(memory), required(memory), required(memory),
                                         choice(narrow), choice(narrow), choice(1), choice(HIP_R_32F)});
        expect_described(matrix, HIPSPARSE_FORMAT_SLICED_ELL, {3, 4, 5}, memory.data());
    }
}

TEST_F(Strips, BlockedEllTakesNewArrays)
{
    const guarded indices(64);
    const guarded values(64);
    const owned matrix =
        make(ROUTINE(CreateBlockedEll), {4, 4, 2, 2, memory, memory, narrow, 1, HIP_R_32F}, ROUTINE(DestroySpMat));
    ROUTINE(BlockedEllSetPointers).run_after_refusals({required(matrix), required(indices), required(values)});
    std::int64_t size = 0;
    int enumerator = 0;
    void* found_indices = nullptr;
    void* found_values = nullptr;
    ROUTINE(BlockedEllGet)
        .run({matrix, &size, &size, &size, &size, out(found_indices), out(found_values), &enumerator, &enumerator,
              &enumerator});
    EXPECT_EQ(found_indices, indices.data());
    EXPECT_EQ(found_values, values.data());
}

TEST_F(Strips, AreNotConvertedToOrFromDense)
{
    const guarded_dense elements({4, 4, number_list(16)}, {});
    const owned dense = describe_dense(elements);
    for (const sprocket_format format : {SPROCKET_BSR, SPROCKET_SLICED_ELL}) {
        const described_matrix a(api, {4, 4, {0, 1, 1, 1, 1}, {2}, {1}}, {format, 2}, {});
        EXPECT_EQ(ROUTINE(SparseToDense)({handle, a.descriptor, dense, 0, memory}), unsupported);
        EXPECT_EQ(ROUTINE(DenseToSparse_analysis)({handle, dense, a.descriptor, 0, memory}), unsupported);
    }
}

TEST_F(Strips, AreValidatedOnRequest)
{
    const char* const found = std::getenv("SPROCKET_CHECK");
    const std::string before = found != nullptr ? found : "";
    setenv("SPROCKET_CHECK", "1", 1);
    const owned checking = make(ROUTINE(Create), {}, ROUTINE(Destroy));
    setenv("SPROCKET_CHECK", before.c_str(), 1);
    ROUTINE(SetStream).run({checking, test_stream()});
    const guarded x(value_image(number_list(4), SPROCKET_FLOAT32));
    const guarded y(value_image(number_list(4), SPROCKET_FLOAT32));
    const float one = 1;
    for (const auto& [format, array] : {std::pair{SPROCKET_BSR, "bsrColInd"}, {SPROCKET_SLICED_ELL, "sellColInd"}}) {
        for (const sprocket_operation operation : operations) {
            checked_spmv({false, checking.get()}, uneven_matrix(), {{format, 4}, operation, {SPROCKET_FLOAT32, 1}});
        }
        const described_matrix beyond(api, {4, 4, {0, 1, 1, 1, 1}, {4}, {1}}, {format, 2}, {});
        EXPECT_EQ(ROUTINE(SpMV)({checking, plain, &one, beyond.descriptor, api.dense_vector(x, 4, SPROCKET_FLOAT32),
                                 &one, api.dense_vector(y, 4, SPROCKET_FLOAT32), HIP_R_32F, 0, nullptr}),
                  invalid);
        EXPECT_NE(std::string(sprocket_last_error()).find(array), std::string::npos) << sprocket_last_error();
    }
}

} // namespace
} // namespace clients::tests
