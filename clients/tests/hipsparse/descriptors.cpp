// The descriptors of the generic calls. They only record pointers, so host addresses stand in for the arrays.
#include "tests/support/objects.hpp"

#include <algorithm>
#include <cstring>

namespace clients::tests {
namespace {

constexpr std::int64_t rows = 3'000'000'000;
constexpr std::int64_t columns = 6;
constexpr auto i32 = HIPSPARSE_INDEX_32I;
constexpr auto i64 = HIPSPARSE_INDEX_64I;
const std::array<char, 6> memory = {};

argument address(int which)
{
    return &memory.at(which);
}

/// Runs a getter, whose every output is required, and compares what it writes with `expected`.
void expect_gets(const routine& get, const owned& descriptor, const arguments& expected)
{
    // Outputs take 4 or 8 bytes, and no enum is negative: in zeroed slots both read alike.
    std::vector<std::int64_t> slots(expected.size());
    arguments given = {required(descriptor)};
    for (std::int64_t& slot : slots) {
        std::memset(&slot, garbage, sizeof(int));
        given.push_back(required(&slot));
    }
    get.run_after_refusals(given);
    for (std::size_t i = 0; i < slots.size(); ++i) {
        EXPECT_EQ(slots[i], expected[i].bits()) << get.name() << ", output " << i + 1;
    }
}

/// One kind of descriptor, in its mutable or its Const form.
struct kind {
    routine create;
    routine get;
    routine destroy;
    arguments fields;
};

owned create_checked(const kind& object)
{
    void* created = nullptr;
    object.create.run_after_refusals(arguments{required(out(created))} + object.fields);
    return {created, [destroy = object.destroy](void* done) { destroy.run_after_refusals({required(done)}); }};
}

arguments types()
{
    return {choice(i64), choice(HIPSPARSE_INDEX_BASE_ONE), choice(HIP_C_32F)};
}

arguments three_arrays()
{
    return {extent(rows),         extent(columns),      extent(5).or_bad(rows * columns + 1),
            required(address(0)), required(address(1)), required(address(2))};
}

std::vector<std::pair<hipsparseFormat_t, kind>> sparse_kinds()
{
    const routine destroy = ROUTINE(DestroySpMat);
    const arguments coo = three_arrays() + types();
    const arguments compressed = three_arrays() + arguments{choice(i64), choice(i32), choice(1), choice(HIP_C_32F)};
    const arguments pairs = arguments{coo[0], coo[1], coo[2], coo[3], coo[5]} + types();
    const arguments ell =
        arguments{coo[0], coo[1], extent(2).or_bad(0), extent(4).or_bad(columns + 2), coo[3], coo[5]} + types();
    return {
        {HIPSPARSE_FORMAT_COO, {ROUTINE(CreateCoo), ROUTINE(CooGet), destroy, coo}},
        {HIPSPARSE_FORMAT_COO, {ROUTINE(CreateConstCoo), ROUTINE(ConstCooGet), destroy, coo}},
        {HIPSPARSE_FORMAT_COO_AOS, {ROUTINE(CreateCooAoS), ROUTINE(CooAoSGet), destroy, pairs}},
        {HIPSPARSE_FORMAT_CSR, {ROUTINE(CreateCsr), ROUTINE(CsrGet), destroy, compressed}},
        {HIPSPARSE_FORMAT_CSR, {ROUTINE(CreateConstCsr), ROUTINE(ConstCsrGet), destroy, compressed}},
        {HIPSPARSE_FORMAT_CSC, {ROUTINE(CreateCsc), ROUTINE(CscGet), destroy, compressed}},
        {HIPSPARSE_FORMAT_CSC, {ROUTINE(CreateConstCsc), ROUTINE(ConstCscGet), destroy, compressed}},
        {HIPSPARSE_FORMAT_BLOCKED_ELL, {ROUTINE(CreateBlockedEll), ROUTINE(BlockedEllGet), destroy, ell}},
        {HIPSPARSE_FORMAT_BLOCKED_ELL, {ROUTINE(CreateConstBlockedEll), ROUTINE(ConstBlockedEllGet), destroy, ell}}};
}

kind sparse_kind(hipsparseFormat_t wanted)
{
    const auto all = sparse_kinds();
    return std::find_if(all.begin(), all.end(), [&](const auto& each) { return each.first == wanted; })->second;
}

/// Also checks that the values, at first address 2, can be read and replaced.
void expect_records(const kind& object, const routine& get_values, const routine& get_const_values,
                    const routine& set_values)
{
    const owned descriptor = create_checked(object);
    expect_gets(object.get, descriptor, object.fields);
    expect_gets(get_values, descriptor, {address(2)});
    set_values.run_after_refusals({required(descriptor), required(address(5))});
    expect_gets(get_const_values, descriptor, {address(5)});
}

TEST(SpMat, RecordsItsArguments)
{
    for (const auto& [format, object] : sparse_kinds()) {
        expect_records(object, ROUTINE(SpMatGetValues), ROUTINE(ConstSpMatGetValues), ROUTINE(SpMatSetValues));
        const owned a = create_checked(object);
        expect_gets(ROUTINE(SpMatGetFormat), a, {format});
        expect_gets(ROUTINE(SpMatGetIndexBase), a, {HIPSPARSE_INDEX_BASE_ONE});
        if (format != HIPSPARSE_FORMAT_BLOCKED_ELL) {
            expect_gets(ROUTINE(SpMatGetSize), a, {rows, columns, 5});
        }
    }
}

TEST(SpMat, GettersDoNotCheckTheFormat)
{
    const kind csr = sparse_kind(HIPSPARSE_FORMAT_CSR);
    std::int64_t slot = 0;
    EXPECT_EQ(ROUTINE(CooGet)(arguments{create_checked(csr)} + arguments(9, &slot)), ok);
}

TEST(SpMat, CountIsComparedWithoutOverflow)
{
    constexpr std::int64_t side = std::int64_t{1} << 32;
    const owned a = make(ROUTINE(CreateCoo), arguments{side, side, 5, address(0), address(1), address(2)} + types(),
                         ROUTINE(DestroySpMat));
    expect_gets(ROUTINE(SpMatGetSize), a, {side, side, 5});
}

TEST(SpMat, WithoutEntriesTakesEveryMixOfNullArrays)
{
    for (auto [format, object] : sparse_kinds()) {
        if (format == HIPSPARSE_FORMAT_COO_AOS || format == HIPSPARSE_FORMAT_BLOCKED_ELL) {
            continue;
        }
        object.fields[2] = 0;
        for (int mix = 0; mix < 8; ++mix) {
            for (int array = 0; array < 3; ++array) {
                object.fields[3 + array] = (mix >> array & 1) != 0 ? address(array) : nullptr;
            }
            expect_gets(object.get, make(object.create, object.fields, object.destroy), object.fields);
        }
    }
}

TEST(SpMat, SetPointersChangesNothingElse)
{
    for (const auto& [format, set] : {std::pair{HIPSPARSE_FORMAT_CSR, ROUTINE(CsrSetPointers)},
                                      {HIPSPARSE_FORMAT_CSC, ROUTINE(CscSetPointers)},
                                      {HIPSPARSE_FORMAT_COO, ROUTINE(CooSetPointers)}}) {
        kind object = sparse_kind(format);
        const owned a = create_checked(object);
        set.run_after_refusals({required(a), required(address(3)), required(address(4)), required(address(5))});
        for (int array = 3; array < 6; ++array) {
            object.fields[array] = address(array);
        }
        expect_gets(object.get, a, object.fields);

        object.fields[2] = 0;
        const owned empty = make(object.create, object.fields, object.destroy);
        set.run_after_refusals(
            {empty, format == HIPSPARSE_FORMAT_COO ? nullptr : required(address(0)), nullptr, nullptr});
    }
}

TEST(SpMat, KeepsItsBatchCount)
{
    const owned csr = create_checked(sparse_kind(HIPSPARSE_FORMAT_CSR));
    const owned coo = create_checked(sparse_kind(HIPSPARSE_FORMAT_COO));
    const routine get = ROUTINE(SpMatGetStridedBatch);
    expect_gets(get, csr, {1});
    ROUTINE(SpMatSetStridedBatch).run_after_refusals({required(csr), extent(2).or_bad(0)});
    expect_gets(get, csr, {2});
    ROUTINE(CsrSetStridedBatch).run_after_refusals({required(csr), extent(3).or_bad(0), extent(0), extent(5)});
    expect_gets(get, csr, {3});
    ROUTINE(CooSetStridedBatch).run_after_refusals({required(coo), extent(4).or_bad(0), extent(5)});
    expect_gets(get, coo, {4});
}

TEST(SpMat, KeepsEachAttribute)
{
    const owned a = create_checked(sparse_kind(HIPSPARSE_FORMAT_CSR));
    const argument size = argument(sizeof(int)).or_bad(0).or_bad(8);
    const int one = 1;
    const int outside_the_enum = 77;
    for (const hipsparseSpMatAttribute_t attribute : {HIPSPARSE_SPMAT_FILL_MODE, HIPSPARSE_SPMAT_DIAG_TYPE}) {
        int value = -1;
        const arguments get = {required(a), choice(attribute), required(&value), size};
        ROUTINE(SpMatGetAttribute).run_after_refusals(get);
        EXPECT_EQ(value, 0);
        ROUTINE(SpMatSetAttribute)
            .run_after_refusals({required(a), choice(attribute), required(&one).or_bad(&outside_the_enum), size});
        ROUTINE(SpMatGetAttribute).run(get);
        EXPECT_EQ(value, 1);
    }
}

TEST(SpVec, RecordsItsArguments)
{
    const routine destroy = ROUTINE(DestroySpVec);
    const arguments fields =
        arguments{extent(rows), extent(5).or_bad(rows + 1), required(address(0)), required(address(2))} + types();
    for (const kind& object : {kind{ROUTINE(CreateSpVec), ROUTINE(SpVecGet), destroy, fields},
                               kind{ROUTINE(CreateConstSpVec), ROUTINE(ConstSpVecGet), destroy, fields}}) {
        expect_records(object, ROUTINE(SpVecGetValues), ROUTINE(ConstSpVecGetValues), ROUTINE(SpVecSetValues));
        expect_gets(ROUTINE(SpVecGetIndexBase), create_checked(object), {HIPSPARSE_INDEX_BASE_ONE});
        const arguments empty = arguments{4, 0, nullptr, nullptr} + types();
        expect_gets(object.get, make(object.create, empty, destroy), empty);
    }
}

TEST(DnVec, RecordsItsArguments)
{
    const routine destroy = ROUTINE(DestroyDnVec);
    const arguments fields = {extent(rows), required(address(2)), choice(HIP_R_64F)};
    for (const kind& object : {kind{ROUTINE(CreateDnVec), ROUTINE(DnVecGet), destroy, fields},
                               kind{ROUTINE(CreateConstDnVec), ROUTINE(ConstDnVecGet), destroy, fields}}) {
        expect_records(object, ROUTINE(DnVecGetValues), ROUTINE(ConstDnVecGetValues), ROUTINE(DnVecSetValues));
        const arguments empty = {0, nullptr, HIP_R_64F};
        expect_gets(object.get, make(object.create, empty, destroy), empty);
    }
}

/// Each order of a 3 x 5 matrix, with its least leading dimension. Programs built for ROCm 5 pass 0 for row-major.
constexpr std::array<std::pair<int, int>, 3> orders = {{{HIPSPARSE_ORDER_COL, 3}, {HIPSPARSE_ORDER_ROW, 5}, {0, 5}}};

TEST(DnMat, RecordsItsArguments)
{
    const routine destroy = ROUTINE(DestroyDnMat);
    for (const auto& [order, ld] : orders) {
        const arguments fields = {extent(3),         extent(5),    extent(ld).or_bad(ld - 1), required(address(2)),
                                  choice(HIP_C_64F), choice(order)};
        for (const kind& object : {kind{ROUTINE(CreateDnMat), ROUTINE(DnMatGet), destroy, fields},
                                   kind{ROUTINE(CreateConstDnMat), ROUTINE(ConstDnMatGet), destroy, fields}}) {
            expect_records(object, ROUTINE(DnMatGetValues), ROUTINE(ConstDnMatGetValues), ROUTINE(DnMatSetValues));
            const kind empty{
                object.create, object.get, destroy, {0, 0, extent(1).or_bad(0), nullptr, HIP_R_32F, order}};
            expect_gets(object.get, create_checked(empty), empty.fields);
        }
    }
}

TEST(DnMat, BatchesMayNotOverlap)
{
    for (const auto& [order, ld] : orders) {
        const owned a = make(ROUTINE(CreateDnMat), {3, 5, ld + 1, address(0), HIP_R_32F, order}, ROUTINE(DestroyDnMat));
        const int stride = (ld + 1) * (15 / ld);
        expect_gets(ROUTINE(DnMatGetStridedBatch), a, {1, 0});
        ROUTINE(DnMatSetStridedBatch)
            .run_after_refusals({required(a), extent(2).or_bad(0), extent(stride).or_bad(stride - 1)});
        expect_gets(ROUTINE(DnMatGetStridedBatch), a, {2, stride});
        ROUTINE(DnMatSetStridedBatch).run_after_refusals({a, 1, extent(0)});
    }
}

TEST(DnMat, AndDnVecAreFreedByEitherDestroy)
{
    EXPECT_NE(make(ROUTINE(CreateDnMat), {1, 1, 1, address(0), HIP_R_32F, HIPSPARSE_ORDER_COL}, ROUTINE(DestroyDnVec)),
              nullptr);
    EXPECT_NE(make(ROUTINE(CreateDnVec), {1, address(0), HIP_R_32F}, ROUTINE(DestroyDnMat)), nullptr);
}

} // namespace
} // namespace clients::tests
