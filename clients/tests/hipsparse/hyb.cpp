// CSR to HYB and back.
#include "reference/hyb.hpp"

#include "tests/hipsparse/fixtures.hpp"

#include <algorithm>
#include <cstddef>

namespace clients::tests {
namespace {

/// What programs cast a hipsparseHybMat_t to.
struct hyb_fields {
    int m;
    int n;
    hipsparseHybPartition_t partition;
    int ell_slots;
    int ell_width;
    int* ell_columns;
    void* ell_values;
    int coo_count;
    int* coo_rows;
    int* coo_columns;
    void* coo_values;
};
static_assert(offsetof(hyb_fields, ell_columns) == 24 && offsetof(hyb_fields, coo_rows) == 48 &&
              sizeof(hyb_fields) == 72);

constexpr hipsparseHybPartition_t automatic = HIPSPARSE_HYB_PARTITION_AUTO;
constexpr hipsparseHybPartition_t by_user = HIPSPARSE_HYB_PARTITION_USER;
constexpr hipsparseHybPartition_t longest = HIPSPARSE_HYB_PARTITION_MAX;

owned new_hyb()
{
    return make(ROUTINE(CreateHybMat), {}, ROUTINE(DestroyHybMat));
}

hyb_fields& fields_of(const owned& hyb)
{
    return *static_cast<hyb_fields*>(hyb.get());
}

/// Does not wait for the test stream, since csr2hyb must have.
testing::AssertionResult array_holds(const void* array, const image& expected)
{
    image actual = blank(expected);
    if (!actual.bytes.empty()) {
        check_hip(hipMemcpy(actual.bytes.data(), array, actual.bytes.size(), hipMemcpyDeviceToHost));
    }
    return same_bits(actual, expected);
}

void expect_fields(const owned& hyb, const csr_matrix& a, std::int64_t width, const layout& form)
{
    const hyb_fields& f = fields_of(hyb);
    const reference::hyb_matrix expected = reference::to_hyb(a, width, form.base);
    ASSERT_EQ((index_list{f.m, f.n, f.ell_width, f.ell_slots, f.coo_count}),
              (index_list{a.rows, a.columns, width, width * a.rows, expected.rest.entries()}));
    EXPECT_TRUE(array_holds(f.ell_columns, index_image(expected.ell_columns)));
    EXPECT_TRUE(array_holds(f.ell_values, value_image(expected.ell_values, form.type)));
    EXPECT_TRUE(array_holds(f.coo_rows, index_image(expected.rest.row_indices, form.base)));
    EXPECT_TRUE(array_holds(f.coo_columns, index_image(expected.rest.column_indices, form.base)));
    EXPECT_TRUE(array_holds(f.coo_values, value_image(expected.rest.values, form.type)));
}

hipsparseStatus_t to_hyb(hipsparseHandle_t handle, const csr_matrix& a, const layout& form, const owned& hyb,
                         hipsparseHybPartition_t partition, std::int64_t user_width)
{
    const guarded_csr input(a, form);
    return SDCZ(form.type, csr2hyb)({handle, input.m, input.n, matrix_descriptor(form.base), input.values,
                                     input.offsets, input.indices, hyb, user_width, partition});
}

void expect_to_give_back(hipsparseHandle_t handle, const owned& hyb, const csr_matrix& a, const layout& form)
{
    const guarded_csr c(a, form, role::output);
    SDCZ(form.type, hyb2csr).run({handle, matrix_descriptor(form.base), hyb, c.values, c.offsets, c.indices});
    EXPECT_TRUE(c.holds(a));
}

/// The other partitions get a width that they must ignore.
void expect_round_trip(hipsparseHandle_t handle, const csr_matrix& a, const layout& form, const owned& hyb,
                       hipsparseHybPartition_t partition, std::int64_t width)
{
    ASSERT_EQ(to_hyb(handle, a, form, hyb, partition, partition == by_user ? width : -5), ok) << sprocket_last_error();
    EXPECT_EQ(fields_of(hyb).partition, partition);
    expect_fields(hyb, a, a.entries() > 0 ? width : 0, form);
    expect_to_give_back(handle, hyb, a, form);
}

TEST_P(Sparse, HybRoundTrips)
{
    const csr_matrix a = sparse(generate::columns::duplicated);
    const std::int64_t rows = std::max<std::int64_t>(a.rows, 1);
    const std::int64_t limit = std::max<std::int64_t>(1, (2 * a.entries() + rows - 1) / rows);
    std::int64_t longest_row = 0;
    for (const std::int64_t length : reference::row_lengths(a)) {
        longest_row = std::max(longest_row, length);
    }

    const owned hyb = new_hyb();
    const auto [partition, width] =
        draw<std::pair<hipsparseHybPartition_t, std::int64_t>>({{automatic, (a.entries() + rows - 1) / rows},
                                                                {by_user, 0},
                                                                {longest, longest_row},
                                                                {by_user, limit},
                                                                {by_user, limit / 3}});
    if (width > limit) {
        EXPECT_EQ(to_hyb(handle, a, form, hyb, partition, 0), invalid);
    }
    expect_round_trip(handle, a, form, hyb, width > limit ? by_user : partition, std::min(width, limit));
}

using Hyb = WithHandle;

TEST_F(Hyb, ReferenceMatchesALiteralCase)
{
    const reference::hyb_matrix h = reference::to_hyb(small_matrix(), 2, 1);
    EXPECT_EQ(h.ell_columns, (index_list{1, 2, 1, 4, 4, -1, 3, -1}));
    EXPECT_EQ(h.ell_values, (number_list{1, 3, 4, 7, -2, 0, -5, 0}));
    EXPECT_EQ(h.rest.row_indices, index_list{2});
    EXPECT_EQ(h.rest.column_indices, index_list{4});
    EXPECT_EQ(h.rest.values, number_list{6});
}

TEST_F(Hyb, StartsZeroedAndRefusesNull)
{
    const owned hyb = new_hyb();
    const hyb_fields& f = fields_of(hyb);
    EXPECT_EQ((index_list{f.m, f.n, f.partition, f.ell_slots, f.ell_width, f.coo_count}), index_list(6, 0));
    EXPECT_EQ((std::vector<void*>{f.ell_columns, f.ell_values, f.coo_rows, f.coo_columns, f.coo_values}),
              std::vector<void*>(5));
    EXPECT_EQ(hipsparseCreateHybMat(nullptr), invalid);
    EXPECT_EQ(hipsparseDestroyHybMat(nullptr), invalid);
}

TEST_F(Hyb, EachPartitionReplacesTheContentOfOneObject)
{
    const owned hyb = new_hyb();
    for (const sprocket_value_type type : value_types) {
        for (const int base : {0, 1}) {
            expect_round_trip(handle, small_matrix(), {type, base}, hyb, automatic, 2);
            expect_round_trip(handle, small_matrix(), {type, base}, hyb, longest, 3);
            expect_round_trip(handle, small_matrix(), {type, base}, hyb, by_user, 4);
            expect_round_trip(handle, {2, 3, {0, 0, 0}}, {type, base}, hyb, by_user, 1);
        }
    }
}

TEST_F(Hyb, RefusesEachBadArgumentAndKeepsItsContent)
{
    const owned descriptor = matrix_descriptor();
    for (const sprocket_value_type type : value_types) {
        const owned hyb = new_hyb();
        const guarded_csr a(small_matrix(), {type});
        const guarded_csr c(small_matrix(), {type}, role::output);
        const routine convert = SDCZ(type, csr2hyb);
        convert.run_after_refusals({required(handle), extent(a.m), extent(a.n), general(descriptor), required(a.values),
                                    required(a.offsets), required(a.indices), required(hyb), extent(1).or_bad(5),
                                    choice(by_user)});
        EXPECT_EQ(convert({handle, a.m, a.n, descriptor, nullptr, a.offsets, nullptr, hyb, 0, automatic}), invalid);
        EXPECT_EQ(to_hyb(handle, {2, 3, {0, 0, 0}}, {type}, hyb, by_user, 2), invalid);
        SDCZ(type, hyb2csr)
            .run_after_refusals({required(handle), general(descriptor), required(hyb), required(c.values),
                                 required(c.offsets), required(c.indices)});
        EXPECT_TRUE(c.holds(small_matrix()));
        const routine other_type = type == SPROCKET_FLOAT32 ? ROUTINE(Dhyb2csr) : ROUTINE(Shyb2csr);
        EXPECT_EQ(other_type({handle, descriptor, hyb, c.values, c.offsets, c.indices}), invalid);
    }
}

TEST_F(Hyb, TakesOnlyTheShapeWhenADimensionIsZero)
{
    const owned hyb = new_hyb();
    for (const auto& [m, n] : {std::pair{0, 4}, {4, 0}}) {
        ROUTINE(Scsr2hyb).run({handle, m, n, nullptr, nullptr, nullptr, nullptr, nullptr, 0, automatic});
        ASSERT_EQ(to_hyb(handle, small_matrix(), {}, hyb, automatic, 0), ok);
        ROUTINE(Scsr2hyb).run({handle, m, n, nullptr, nullptr, nullptr, nullptr, hyb, -1, by_user});
        expect_fields(hyb, {m, n, index_list(m + 1)}, 0, {});
    }
}

TEST_F(Hyb, ValidatesFieldsThatAProgramSet)
{
    const owned descriptor = matrix_descriptor();
    const owned hyb = new_hyb();
    const guarded_csr c(small_matrix(), {}, role::output);
    hyb_fields& f = fields_of(hyb);
    f.ell_slots = f.coo_count = 100;
    for (const auto& [m, n, status] :
         {std::tuple{-1, 4, invalid}, {4, -1, invalid}, {0, 4, ok}, {4, 0, ok}, {4, 4, invalid}}) {
        f.m = m;
        f.n = n;
        EXPECT_EQ(ROUTINE(Shyb2csr)({handle, descriptor, hyb, nullptr, nullptr, nullptr}), status);
        EXPECT_EQ(ROUTINE(Shyb2csr)({handle, descriptor, hyb, c.values, c.offsets, c.indices}), status);
        EXPECT_EQ(ROUTINE(Shyb2csr)({handle, nullptr, hyb, c.values, c.offsets, c.indices}), invalid);
    }
    EXPECT_TRUE(c.offsets.is_blank());
}

TEST_F(Hyb, NeverPadsEveryRowToOneHugeRow)
{
    // Padded to the first row, the ELL part would have more than 2^31 slots.
    constexpr std::int64_t side = 65536;
    csr_matrix a{side, side, {0, side / 2 + 1}, reference::identity(side / 2 + 1)};
    for (std::int64_t row = 1; row < side; ++row) {
        a.indices.push_back(row);
        a.offsets.push_back(a.entries() + 1);
    }
    a.values.assign(a.entries(), 1);
    const owned hyb = new_hyb();
    EXPECT_EQ(to_hyb(handle, a, {}, hyb, longest, 0), invalid);
    expect_round_trip(handle, a, {}, hyb, automatic, 2);
}

} // namespace
} // namespace clients::tests
