// csr2csc and Csr2cscEx2.
#include "tests/hipsparse/fixtures.hpp"

namespace clients::tests {
namespace {

constexpr hipsparseAction_t numeric = HIPSPARSE_ACTION_NUMERIC;
constexpr hipsparseAction_t symbolic = HIPSPARSE_ACTION_SYMBOLIC;

arguments sizes(hipsparseHandle_t handle, const guarded_csr& a)
{
    return {required(handle), extent(a.m), extent(a.n), extent(a.nnz)};
}

arguments to_legacy(hipsparseHandle_t handle, const guarded_csr& a, const guarded_csr& c, hipsparseAction_t action)
{
    return sizes(handle, a) + arguments{required(a.values), required(a.offsets), required(a.indices),
                                        required(c.values), required(c.indices), required(c.offsets),
                                        choice(action),     choice(a.form.base)};
}

arguments ex2_settings(const guarded_csr& a, hipsparseAction_t action, hipsparseCsr2CscAlg_t algorithm)
{
    return {argument(data_type(a.form.type)).or_bad(HIP_R_16F, unsupported).or_bad(HIP_C_16F, unsupported),
            choice(action), choice(a.form.base), algorithm};
}

arguments to_ex2_query(hipsparseHandle_t handle, const guarded_csr& a, const arguments& settings)
{
    return sizes(handle, a) + arguments{nullptr, required(a.offsets), required(a.indices), nullptr, nullptr, nullptr} +
           settings;
}

arguments to_ex2(hipsparseHandle_t handle, const guarded_csr& a, const guarded_csr& c, const arguments& settings,
                 const guarded& buffer)
{
    return sizes(handle, a) + arguments{required(a.values), required(a.offsets), required(a.indices),
                                        required(c.values), required(c.offsets), required(c.indices)} +
           settings + arguments{required(buffer)};
}

void run_ex2(hipsparseHandle_t handle, const guarded_csr& a, const guarded_csr& c, hipsparseAction_t action,
             hipsparseCsr2CscAlg_t algorithm = HIPSPARSE_CSR2CSC_ALG_DEFAULT)
{
    const arguments settings = ex2_settings(a, action, algorithm);
    const guarded buffer(ROUTINE(Csr2cscEx2_bufferSize).size(to_ex2_query(handle, a, settings)));
    EXPECT_NE(buffer.data(), nullptr);
    ROUTINE(Csr2cscEx2).run(to_ex2(handle, a, c, settings, buffer));
}

void expect_pattern(const guarded_csr& c, const csr_matrix& expected)
{
    EXPECT_TRUE(c.offsets.holds(index_image(expected.offsets, c.form.base)));
    EXPECT_TRUE(c.indices.holds(index_image(expected.indices, c.form.base)));
    EXPECT_TRUE(c.values.is_blank());
}

TEST_P(Sparse, TransposeIsStable)
{
    const csr_matrix a = sparse(generate::columns::duplicated);
    const csr_matrix expected = reference::transpose(a);
    const guarded_csr input(a, form);
    const guarded_csr c(expected, form, role::output);
    if (draw({true, false, true, false, true})) {
        run_ex2(handle, input, c, numeric,
                draw({HIPSPARSE_CSR2CSC_ALG_DEFAULT, HIPSPARSE_CSR2CSC_ALG1, HIPSPARSE_CSR2CSC_ALG2}));
    } else {
        SDCZ(type, csr2csc).run(to_legacy(handle, input, c, numeric));
    }
    EXPECT_TRUE(c.holds(expected));
}

TEST_P(Pattern, SymbolicTransposeLeavesTheValuesAlone)
{
    const csr_matrix a = sparse(generate::columns::duplicated);
    const csr_matrix expected = reference::transpose(a);
    const guarded_csr input(a, form);
    const guarded_csr c(expected, form, role::output);
    if (draw({true, false, true, false, true})) {
        run_ex2(handle, input, c, symbolic);
    } else {
        SDCZ(type, csr2csc).run(to_legacy(handle, input, c, symbolic));
    }
    expect_pattern(c, expected);
}

class Transpose : public WithHandle {
protected:
    const csr_matrix transposed{5, 4, {0, 2, 3, 4, 6, 7}, {0, 2, 1, 2, 0, 3, 2}, {1, 4, 3, -5, -2, 7, 6}};
};

TEST_F(Transpose, SymbolicNeedsNoValues)
{
    const guarded_csr a(small_matrix(), {SPROCKET_PATTERN});
    const guarded_csr by_legacy(transposed, {SPROCKET_PATTERN}, role::output);
    ROUTINE(Zcsr2csc).run(to_legacy(handle, a, by_legacy, symbolic));
    expect_pattern(by_legacy, transposed);

    const guarded_csr by_ex2(transposed, {SPROCKET_PATTERN}, role::output);
    const arguments settings = {HIP_C_64F, symbolic, 0, HIPSPARSE_CSR2CSC_ALG1};
    const guarded buffer(ROUTINE(Csr2cscEx2_bufferSize).size(to_ex2_query(handle, a, settings)));
    ROUTINE(Csr2cscEx2).run(to_ex2(handle, a, by_ex2, settings, buffer));
    expect_pattern(by_ex2, transposed);
}

TEST_F(Transpose, LegacyCallWaitsForItsResult)
{
    const guarded_csr a(small_matrix(), {});
    const guarded_csr c(transposed, {}, role::output);
    set_mode(HIPSPARSE_POINTER_MODE_DEVICE);
    ROUTINE(Scsr2csc).run(to_legacy(handle, a, c, numeric));
    EXPECT_EQ(hipStreamQuery(test_stream()), hipSuccess);
}

TEST_F(Transpose, AMillionEntriesFitTheReportedBuffer)
{
    dense_matrix full{1100, 1000};
    for (int value = 1; value <= 1100 * 1000; ++value) {
        full.values.emplace_back(value);
    }
    const csr_matrix a = reference::all_elements(full);
    const csr_matrix expected = reference::transpose(a);
    const guarded_csr c(expected, {}, role::output);
    run_ex2(handle, guarded_csr(a, {}), c, numeric);
    EXPECT_TRUE(c.holds(expected));
}

TEST_F(Transpose, RefusesEachBadArgument)
{
    for (const sprocket_value_type type : value_types) {
        const guarded_csr a(small_matrix(), {type});
        const guarded_csr by_legacy(transposed, {type}, role::output);
        SDCZ(type, csr2csc).run_after_refusals(to_legacy(handle, a, by_legacy, numeric));
        EXPECT_TRUE(by_legacy.holds(transposed));

        std::size_t bytes = 0;
        const guarded_csr by_ex2(transposed, {type}, role::output);
        const arguments settings = ex2_settings(a, numeric, HIPSPARSE_CSR2CSC_ALG1);
        ROUTINE(Csr2cscEx2_bufferSize)
            .run_after_refusals(to_ex2_query(handle, a, settings) + arguments{required(&bytes)});
        ROUTINE(Csr2cscEx2).run_after_refusals(to_ex2(handle, a, by_ex2, settings, guarded(bytes)));
        EXPECT_TRUE(by_ex2.holds(transposed));
    }
}

TEST_F(Transpose, NeedsNoPointerWhenADimensionIsZero)
{
    for (const auto& [m, n] : {std::pair{0, 4}, {4, 0}}) {
        const arguments start = {required(handle), extent(m), extent(n), extent(0), nullptr,
                                 nullptr,          nullptr,   nullptr,   nullptr,   nullptr};
        const arguments settings = {choice(numeric), choice(0)};
        const arguments ex2 = start + arguments{HIP_R_32F} + settings + arguments{HIPSPARSE_CSR2CSC_ALG1};
        ROUTINE(Scsr2csc).run_after_refusals(start + settings);
        EXPECT_GT(ROUTINE(Csr2cscEx2_bufferSize).size(ex2), 0U);
        ROUTINE(Csr2cscEx2).run_after_refusals(ex2 + arguments{nullptr});
    }
}

TEST_F(Transpose, ReadsNoOffsetsWhenThereAreNoEntries)
{
    const guarded offsets = blank_indices(4);
    ROUTINE(Scsr2csc).run(
        {handle, 1000, 3, 0, nullptr, blank_indices(1), nullptr, nullptr, nullptr, offsets, numeric, 1});
    EXPECT_TRUE(offsets.holds(index_image({1, 1, 1, 1})));
}

} // namespace
} // namespace clients::tests
