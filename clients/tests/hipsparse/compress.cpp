// nnz_compress and csr2csr_compress.
#include "tests/hipsparse/fixtures.hpp"

#include <cfloat>
#include <cmath>

namespace clients::tests {
namespace {

arguments to_count(hipsparseHandle_t handle, const guarded_csr& a, const owned& descriptor, const guarded& lengths,
                   const scalar& total, number tolerance)
{
    return {required(handle),    extent(a.m),       required(descriptor), required(a.values),
            required(a.offsets), required(lengths), required(total),      extent(tolerance)};
}

arguments to_fill(hipsparseHandle_t handle, const guarded_csr& a, const owned& descriptor, const guarded& lengths,
                  const guarded_csr& c, number tolerance)
{
    return {required(handle),    extent(a.m),         extent(a.n),      required(descriptor), required(a.values),
            required(a.indices), required(a.offsets), extent(a.nnz),    required(lengths),    required(c.values),
            required(c.indices), required(c.offsets), extent(tolerance)};
}

void expect_compressed(hipsparseHandle_t handle, const csr_matrix& a, number tolerance, const csr_matrix& expected,
                       const layout& form, hipsparsePointerMode_t mode = HIPSPARSE_POINTER_MODE_HOST)
{
    // Compression ignores the matrix type.
    const owned descriptor = matrix_descriptor(form.base, HIPSPARSE_MATRIX_TYPE_TRIANGULAR);
    const guarded_csr input(a, form);
    const guarded lengths = blank_indices(a.rows, form.misaligned);
    const scalar total = blank_total(mode);
    SDCZ(form.type, nnz_compress).run(to_count(handle, input, descriptor, lengths, total, tolerance));
    ASSERT_TRUE(total.is(expected.entries()));
    ASSERT_TRUE(lengths.holds(index_image(reference::row_lengths(expected))));

    const guarded_csr c(expected, form, role::output);
    SDCZ(form.type, csr2csr_compress).run(to_fill(handle, input, descriptor, lengths, c, tolerance));
    EXPECT_TRUE(c.holds(expected));
}

TEST_P(Sparse, CompressKeepsWhatIsAboveTheTolerance)
{
    const csr_matrix a = sparse(generate::columns::duplicated);
    const double tolerance = draw({0.5, 0.0, 0.75, 0.25, 0.9375});
    expect_compressed(handle, a, tolerance, reference::keep_above(a, tolerance, type), form, mode);
}

using Compress = WithHandle;

TEST_F(Compress, ComparesMagnitudesStrictly)
{
    const csr_matrix a = reference::all_elements({2, 3, {3, -4.5, 0, -0.25, 0, 7}});
    for (const sprocket_value_type type : value_types) {
        expect_compressed(handle, a, 0, {2, 3, {0, 2, 4}, {0, 1, 0, 2}, {3, -4.5, -0.25, 7}}, {type});
        expect_compressed(handle, a, 0.25, {2, 3, {0, 2, 3}, {0, 1, 2}, {3, -4.5, 7}}, {type});
    }
}

TEST_F(Compress, TakesTheModulusAndIgnoresTheImaginaryPartOfTheTolerance)
{
    const csr_matrix a = reference::all_elements({1, 4, {{3, -4}, {4, 4}, {0, -6}, {NAN, 9}}});
    for (const sprocket_value_type type : {SPROCKET_COMPLEX64, SPROCKET_COMPLEX128}) {
        expect_compressed(handle, a, {5, -100}, {1, 4, {0, 2}, {1, 2}, {{4, 4}, {0, -6}}}, {type});
    }
}

TEST_F(Compress, ModulusNeitherOverflowsNorUnderflows)
{
    for (const auto& [type, exponent] :
         {std::pair{SPROCKET_COMPLEX64, 120}, {SPROCKET_COMPLEX64, -120}, {SPROCKET_COMPLEX128, 1000}}) {
        const double unit = std::ldexp(1.0, exponent);
        const number larger(4 * unit, 4 * unit);
        expect_compressed(handle, reference::all_elements({1, 2, {{3 * unit, 4 * unit}, larger}}), 5 * unit,
                          {1, 2, {0, 1}, {1}, {larger}}, {type});
    }
}

TEST_F(Compress, KeepsTheTiniestValuesInEveryType)
{
    for (const sprocket_value_type type : value_types) {
        const bool is_double = format_of(type).part_bytes == 8;
        const number_list tiny = is_double ? number_list{1e-40, -1e-300, 1} : number_list{FLT_MIN / 2, -FLT_MIN, 1};
        expect_compressed(handle, reference::all_elements({1, 3, tiny}), 0, {1, 3, {0, 3}, {0, 1, 2}, tiny}, {type});
    }
}

TEST_F(Compress, RefusesEachBadArgument)
{
    const owned descriptor = matrix_descriptor();
    for (const sprocket_value_type type : value_types) {
        const guarded_csr a(small_matrix(), {type});
        const guarded_csr c(small_matrix(), {type}, role::output);
        const guarded lengths = blank_indices(a.m);
        const scalar total = blank_total(HIPSPARSE_POINTER_MODE_HOST);
        const routine fill = SDCZ(type, csr2csr_compress);
        SDCZ(type, nnz_compress).run_after_refusals(to_count(handle, a, descriptor, lengths, total, 0));
        fill.run_after_refusals(to_fill(handle, a, descriptor, lengths, c, 0));
        EXPECT_TRUE(c.holds(small_matrix()));
        EXPECT_EQ(fill({handle, a.m, a.n, descriptor, a.values, a.indices, a.offsets, a.nnz, lengths, nullptr, nullptr,
                        c.offsets, 0}),
                  invalid);
    }
}

TEST_F(Compress, NeedsNoPointerWhenADimensionIsZero)
{
    for (const sprocket_value_type type : value_types) {
        SDCZ(type, nnz_compress)
            .run_after_refusals({required(handle), extent(0), nullptr, nullptr, nullptr, nullptr, nullptr, extent(0)});
        for (const auto& [m, n] : {std::pair{0, 4}, {4, 0}}) {
            SDCZ(type, csr2csr_compress)
                .run_after_refusals({required(handle), extent(m), extent(n), nullptr, nullptr, nullptr, nullptr,
                                     extent(100), nullptr, nullptr, nullptr, nullptr, extent(0)});
        }
    }
}

TEST_F(Compress, WritesNoArrayWhenAZeroDimensionComesWithEntries)
{
    const guarded_csr garbled(small_matrix(), {}, role::output);
    const guarded_csr c(small_matrix(), {}, role::output);
    ROUTINE(Scsr2csr_compress)
        .run({handle, 4, 0, matrix_descriptor(), garbled.values, garbled.indices, garbled.offsets, 100,
              blank_indices(4), c.values, c.indices, c.offsets, 0});
    EXPECT_TRUE(c.offsets.is_blank());
    EXPECT_TRUE(c.indices.is_blank());
    EXPECT_TRUE(c.values.is_blank());
}

} // namespace
} // namespace clients::tests
