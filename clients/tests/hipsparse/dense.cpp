// The legacy dense calls: nnz, dense2csr, dense2csc, csr2dense and csc2dense.
#include "tests/hipsparse/fixtures.hpp"

#include <cmath>

namespace clients::tests {
namespace {

constexpr hipsparseDirection_t by_row = HIPSPARSE_DIRECTION_ROW;
constexpr hipsparseDirection_t by_column = HIPSPARSE_DIRECTION_COLUMN;

/// The calls for CSR (by row) or CSC (by column), which list their arrays in different orders.
struct legacy_calls {
    hipsparseHandle_t handle;
    hipsparseDirection_t direction;
    const owned& descriptor;
    const guarded_dense& dense;
    void (routine::*run)(const arguments&) const = &routine::run;

    csr_matrix oriented(const csr_matrix& a) const { return direction == by_row ? a : reference::transpose(a); }

    arguments shape() const { return {extent(dense.m), extent(dense.n), general(descriptor)}; }
    arguments elements() const { return {required(dense.values), extent(dense.ld).or_bad(dense.m - 1)}; }

    arguments arrays(const guarded_csr& a) const
    {
        return direction == by_row ? arguments{required(a.values), required(a.offsets), required(a.indices)}
                                   : arguments{required(a.values), required(a.indices), required(a.offsets)};
    }

    routine to_sparse() const
    {
        return direction == by_row ? SDCZ(dense.form.type, dense2csr) : SDCZ(dense.form.type, dense2csc);
    }

    routine to_dense() const
    {
        return direction == by_row ? SDCZ(dense.form.type, csr2dense) : SDCZ(dense.form.type, csc2dense);
    }

    void expect_sparse(const csr_matrix& nonzeros, hipsparsePointerMode_t mode = HIPSPARSE_POINTER_MODE_HOST) const
    {
        const csr_matrix expected = oriented(nonzeros);
        const guarded lengths = blank_indices(expected.rows, dense.form.misaligned);
        const scalar total = blank_total(mode);
        (SDCZ(dense.form.type, nnz).*run)(arguments{required(handle), choice(direction)} + shape() + elements() +
                                          arguments{required(lengths), required(total)});
        ASSERT_TRUE(total.is(expected.entries()));
        ASSERT_TRUE(lengths.holds(index_image(reference::row_lengths(expected))));

        const guarded_csr c(expected, dense.form, role::output);
        (to_sparse().*run)(arguments{required(handle)} + shape() + elements() + arguments{required(lengths)} +
                           arrays(c));
        EXPECT_TRUE(c.holds(expected));
    }

    void expect_dense(const csr_matrix& a) const
    {
        const guarded_csr input(generate::shuffle_rows(oriented(a), 1), dense.form);
        (to_dense().*run)(arguments{required(handle)} + shape() + arrays(input) + elements());
        EXPECT_TRUE(dense.holds(reference::to_dense(a)));
    }
};

TEST_P(Dense, ToCsrAndCscKeepsTheNonZeros)
{
    const dense_matrix a = dense();
    const csr_matrix nonzeros = reference::keep_nonzero(reference::all_elements(a));
    const guarded_dense input(a, form);
    legacy_calls{handle, by_row, descriptor, input}.expect_sparse(nonzeros, mode);
    legacy_calls{handle, by_column, descriptor, input}.expect_sparse(nonzeros, mode);
}

TEST_P(Dense, FromUnsortedCsrAndCscWritesEveryElementAndNoGap)
{
    const csr_matrix a = stored();
    for (const hipsparseDirection_t direction : {by_row, by_column}) {
        const guarded_dense output(reference::to_dense(a), form, role::output);
        legacy_calls{handle, direction, descriptor, output}.expect_dense(a);
    }
}

class LegacyDense : public WithHandle {
protected:
    const owned descriptor = matrix_descriptor();
};

TEST_F(LegacyDense, DropsNegativeZeroAndKeepsNanAndSubnormals)
{
    for (const sprocket_value_type type : value_types) {
        const double tiny = format_of(type).part_bytes == 4 ? 0x1p-149 : 0x1p-1074;
        const guarded_dense a({3, 2, {-0.0, 1, 0.0, {-0.0, -0.0}, NAN, tiny}}, {type});
        for (const hipsparseDirection_t direction : {by_row, by_column}) {
            legacy_calls{handle, direction, descriptor, a}.expect_sparse(
                {3, 2, {0, 1, 1, 3}, {1, 0, 1}, {1, NAN, tiny}});
        }
    }
}

TEST_F(LegacyDense, DuplicatesAreSummed)
{
    const guarded_csr a({1, 2, {0, 2}, {1, 1}, {1.5, 2.5}}, {});
    const guarded_dense b({1, 2, {0, 0}}, {}, role::output);
    ROUTINE(Scsr2dense).run({handle, 1, 2, descriptor, a.values, a.offsets, a.indices, b.values, 1});
    EXPECT_TRUE(b.holds({1, 2, {0, 4}}));
}

TEST_F(LegacyDense, RefusesEachBadArgument)
{
    const csr_matrix a = small_matrix();
    for (const sprocket_value_type type : value_types) {
        for (const hipsparseDirection_t direction : {by_row, by_column}) {
            const guarded_dense b(reference::to_dense(a), {type}, role::output);
            const legacy_calls calls{handle, direction, descriptor, b, &routine::run_after_refusals};
            calls.expect_dense(a);
            calls.expect_sparse(a);
        }
    }
}

TEST_F(LegacyDense, RefusesNullArraysWhenThereAreEntries)
{
    const guarded_csr a(small_matrix(), {});
    const guarded_dense b(reference::to_dense(small_matrix()), {});
    const guarded lengths(index_image(reference::row_lengths(small_matrix())));
    EXPECT_EQ(hipsparseScsr2dense(handle, a.m, a.n, descriptor.get(), nullptr, a.offsets, nullptr, b.values, b.ld),
              invalid);
    EXPECT_EQ(
        hipsparseSdense2csr(handle, a.m, a.n, descriptor.get(), b.values, b.ld, lengths, nullptr, a.offsets, nullptr),
        invalid);
}

TEST_F(LegacyDense, NeedsNoPointerWhenADimensionIsZero)
{
    for (const sprocket_value_type type : value_types) {
        for (const auto& [m, n] : {std::pair{0, 4}, {4, 0}}) {
            const arguments start = {required(handle), extent(m), extent(n), nullptr};
            const arguments elements = {nullptr, extent(4).or_bad(m - 1)};
            const arguments arrays = {nullptr, nullptr, nullptr};
            SDCZ(type, nnz).run_after_refusals(
                arguments{required(handle), choice(by_row), extent(m), extent(n), nullptr} + elements +
                arguments{nullptr, nullptr});
            SDCZ(type, dense2csr).run_after_refusals(start + elements + arguments{nullptr} + arrays);
            SDCZ(type, dense2csc).run_after_refusals(start + elements + arguments{nullptr} + arrays);
            SDCZ(type, csr2dense).run_after_refusals(start + arrays + elements);
            SDCZ(type, csc2dense).run_after_refusals(start + arrays + elements);
        }
    }
}

TEST_F(LegacyDense, StaysOnTheHandlesStream)
{
    constexpr int m = 64;
    constexpr int n = 256;
    const dense_matrix zeros{m, n, number_list(std::size_t{m} * n)};
    const dense_matrix ones{m, n, number_list(std::size_t{m} * n, 1)};
    const guarded_dense source(ones, {});
    const std::size_t busy_bytes = has_gpu() ? 1 << 26 : 1;
    const guarded busy(busy_bytes);
    set_mode(HIPSPARSE_POINTER_MODE_DEVICE);
    for (int round = 0; round < (has_gpu() ? 100 : 2); ++round) {
        const guarded_dense a(zeros, {});
        const guarded_csr b(reference::all_elements(ones), {}, role::output);
        const guarded lengths = blank_indices(m);
        const scalar total = blank_total(HIPSPARSE_POINTER_MODE_DEVICE);
        // Work that strays to another stream overtakes this copy, and sees or leaves zeros.
        check_hip(hipMemsetAsync(busy, 0, busy_bytes, test_stream()));
        check_hip(
            hipMemcpyAsync(a.values, source.values, sizeof(float) * m * n, hipMemcpyDeviceToDevice, test_stream()));
        ROUTINE(Snnz).run({handle, by_row, m, n, descriptor, a.values, m, lengths, total});
        ROUTINE(Sdense2csr).run({handle, m, n, descriptor, a.values, m, lengths, b.values, b.offsets, b.indices});
        ROUTINE(Scsr2dense).run({handle, m, n, descriptor, b.values, b.offsets, b.indices, a.values, m});
        ASSERT_TRUE(total.is(std::int64_t{m} * n));
        ASSERT_TRUE(a.holds(ones));
    }
}

} // namespace
} // namespace clients::tests
