// The value types that came with ROCm 7: int8, half and bfloat16.
#include "tests/hipsparse/generic_api.hpp"
#include "tests/support/sums.hpp"

#include <algorithm>
#include <numeric>

namespace clients::tests {
namespace {

using generate::content;

constexpr std::array small_types = {SPROCKET_INT8, SPROCKET_FLOAT16, SPROCKET_BFLOAT16};

/// What the factors are stored as, and what their product is computed in.
constexpr std::array small_products = {
    std::pair{SPROCKET_INT8, SPROCKET_INT32}, std::pair{SPROCKET_INT8, SPROCKET_FLOAT32},
    std::pair{SPROCKET_FLOAT16, SPROCKET_FLOAT32}, std::pair{SPROCKET_BFLOAT16, SPROCKET_FLOAT32}};

csr_matrix sample(sprocket_value_type type, content values = content::uniform)
{
    return generate::sparse(generate::shape_named("sample"), type, generate::columns::sorted, values);
}

csr_matrix one_row(std::int64_t entries, sprocket_value_type type, content values)
{
    return generate::sparse({"row", 1, 9000, [=](std::int64_t) { return entries; }}, type, generate::columns::sorted,
                            values);
}

owned describe_row(const generic_api& api, const guarded_csr& row)
{
    return make(CALL(api, CreateSpVec),
                {row.n, row.nnz, row.indices, row.values, index_type(row.form.index_type), row.form.base,
                 data_type(row.form.type)},
                CALL(api, DestroySpVec));
}

TEST_P(EitherLibrary, TransposesInt8)
{
    const csr_matrix a = sample(SPROCKET_INT8);
    const csr_matrix expected = reference::transpose(a);
    for (const int base : {0, 1}) {
        const guarded_csr from(a, {SPROCKET_INT8, base});
        const guarded_csr to(expected, from.form, role::output);
        const arguments given = {api.handle,
                                 from.m,
                                 from.n,
                                 from.nnz,
                                 from.values,
                                 from.offsets,
                                 from.indices,
                                 to.values,
                                 to.offsets,
                                 to.indices,
                                 data_type(SPROCKET_INT8),
                                 HIPSPARSE_ACTION_NUMERIC,
                                 base,
                                 HIPSPARSE_CSR2CSC_ALG1};
        const guarded buffer(CALL(api, Csr2cscEx2_bufferSize).size(given));
        CALL(api, Csr2cscEx2).run(given + arguments{buffer});
        EXPECT_TRUE(to.holds(expected));
        ++cases_run;
    }
}

TEST_P(EitherLibrary, GathersAndScattersSmallTypes)
{
    for (const sprocket_value_type type : small_types) {
        for (const sprocket_index_type width : {SPROCKET_INDEX32, SPROCKET_INDEX64}) {
            const csr_matrix row = one_row(4099, type, content::special);
            const guarded_csr x(row, {type, cases_run % 2, width, width});
            const owned sparse = describe_row(api, x);
            const number_list before = generate::values(row.columns, type, content::special, 2);
            const guarded source(value_image(before, type));
            const guarded target(value_image(before, type));
            if (!api.offers(CALL(api, Scatter), {api.handle, sparse, api.dense_vector(target, row.columns, type)}) ||
                !api.offers(CALL(api, Gather), {api.handle, api.dense_vector(source, row.columns, type), sparse})) {
                continue;
            }
            number_list after = before;
            for (std::int64_t i = 0; i < row.entries(); ++i) {
                after[row.indices[i]] = row.values[i];
            }
            EXPECT_TRUE(target.holds(value_image(after, type)));
            EXPECT_TRUE(x.values.holds(value_image(reference::gather(before, row.indices), type)));
            ++cases_run;
        }
    }
}

TEST_P(EitherLibrary, TakesHalfTypesToAndFromDense)
{
    for (const sprocket_value_type type : {SPROCKET_FLOAT16, SPROCKET_BFLOAT16}) {
        // What is zero among NaNs, subnormals and signed zeros is hipSPARSE's rule.
        const csr_matrix a = reference::keep_nonzero(
            generate::sparse(generate::ragged("ragged", 150, 310, 40), type, generate::columns::sorted,
                             api.is_vendor ? content::uniform : content::special));
        const dense_matrix elements = reference::to_dense(a);
        for (const sprocket_format format : {SPROCKET_CSR, SPROCKET_CSC, SPROCKET_COO}) {
            for (const sprocket_order order : {SPROCKET_ROW_MAJOR, SPROCKET_COLUMN_MAJOR}) {
                SCOPED_TRACE(testing::Message()
                             << format_of(type).name << ", format " << format << ", order " << order);
                const layout form{type, cases_run / 2 % 2, SPROCKET_INDEX32, SPROCKET_INDEX32, order, 3};
                const described_matrix sparse(api, a, {format}, form);
                const guarded_dense dense(elements, form, role::output);
                const owned matrix = make(CALL(api, CreateDnMat),
                                          {dense.m, dense.n, dense.ld, dense.values, data_type(type),
                                           order == SPROCKET_ROW_MAJOR ? HIPSPARSE_ORDER_ROW : HIPSPARSE_ORDER_COL},
                                          CALL(api, DestroyDnMat));
                const arguments there = {api.handle, sparse.descriptor, matrix, 0};
                const guarded first_buffer(CALL(api, SparseToDense_bufferSize).size(there));
                CALL(api, SparseToDense).run(there + arguments{first_buffer});
                EXPECT_TRUE(dense.holds(elements));

                const guarded outer(blank(sparse.outer.download()));
                const guarded inner(blank(sparse.inner.download()));
                const guarded values(blank(sparse.values.download()));
                const routine set_pointers = format == SPROCKET_COO   ? CALL(api, CooSetPointers)
                                             : format == SPROCKET_CSR ? CALL(api, CsrSetPointers)
                                                                      : CALL(api, CscSetPointers);
                set_pointers.run({sparse.descriptor, outer, inner, values});
                const arguments back = {api.handle, matrix, sparse.descriptor, 0};
                const guarded buffer(CALL(api, DenseToSparse_bufferSize).size(back));
                CALL(api, DenseToSparse_analysis).run(back + arguments{buffer});
                CALL(api, DenseToSparse_convert).run(back + arguments{buffer});
                EXPECT_TRUE(outer.holds(sparse.outer.download()));
                // cuSPARSE leaves the entries of a row in any order, so its result is judged by what it densifies to.
                EXPECT_TRUE(api.is_vendor ||
                            (inner.holds(sparse.inner.download()) && values.holds(sparse.values.download())));
                const guarded_dense again(elements, form, role::output);
                CALL(api, DnMatSetValues).run({matrix, again.values});
                CALL(api, SparseToDense).run(there + arguments{first_buffer});
                EXPECT_TRUE(again.holds(elements));
                ++cases_run;
            }
        }
    }
}

TEST_P(EitherLibrary, MultipliesSmallTypesInEveryFormat)
{
    const csr_matrix a = generate::sparse(
        {"few long rows", 90, 3000, [](std::int64_t row) { return row % 44 == 1 ? 2900 : row % 9; }}, SPROCKET_FLOAT32);
    int first_turn = 1;
    for (const auto& [stored, computed] : small_products) {
        for (const storage as :
             {storage{SPROCKET_CSR}, {SPROCKET_CSC}, {SPROCKET_COO}, {SPROCKET_BSR, 2}, {SPROCKET_SLICED_ELL, 4}}) {
            for (const sprocket_operation operation : {SPROCKET_NO_TRANSPOSE, SPROCKET_TRANSPOSE}) {
                // CSR and the transpose of CSC share their kernels, and take one index width each.
                const sprocket_index_type width = as.format == SPROCKET_CSC ? SPROCKET_INDEX64 : SPROCKET_INDEX32;
                const int turn = first_turn + 2 * (as.format - SPROCKET_CSR) + operation;
                const product_settings settings{as,          operation,        {stored, turn / 2 % 2, width, width},
                                                computed,    content::uniform, pointer_modes[turn % 3 % 2],
                                                turn % 7 < 2};
                cases_run += checked_spmv(api, a, settings) ? 1 : 0;
            }
        }
        first_turn += 10; // stays as it is when a format is added
    }
}

TEST_P(EitherLibrary, DotsSmallTypes)
{
    for (const auto& [stored, computed] : small_products) {
        for (const std::int64_t entries : {1, 700, 8200}) {
            const csr_matrix row = one_row(entries, stored, content::uniform);
            const number_list host_y = generate::values(row.columns, stored, content::uniform, 2);
            const guarded_csr x(row, {stored, cases_run % 2});
            const guarded y(value_image(host_y, stored));
            const owned sparse = describe_row(api, x);
            const owned dense = api.dense_vector(y, row.columns, stored);
            const hipsparsePointerMode_t mode = pointer_modes[cases_run / 2 % 2];
            CALL(api, SetPointerMode).run({api.handle, mode});
            const scalar result(mode, blank(value_image({0}, computed)));
            const arguments given = {api.handle, SPROCKET_NO_TRANSPOSE, sparse, dense, result, data_type(computed)};
            const guarded buffer(CALL(api, SpVV_bufferSize).size(given));
            CALL(api, SpVV).run(given + arguments{buffer});
            check_hip(hipStreamSynchronize(test_stream()));
            EXPECT_TRUE(
                within_rounding(result.download(), reference::multiply(1, reference::to_coo(row), host_y, 0, {})));
            ++cases_run;
        }
    }
}

using SmallTypes = WithHandle;

TEST_F(SmallTypes, IntegerSumsWrap)
{
    const generic_api api{false, handle};
    const guarded_csr a({1, 2, {0, 2}, {0, 1}, {-128, 127}}, {SPROCKET_INT8});
    const guarded x(value_image({-128, 1}, SPROCKET_INT8));
    const guarded y(value_image({INT32_MAX}, SPROCKET_INT32));
    const std::int32_t alpha = 1 << 20;
    const std::int32_t beta = 1;
    ROUTINE(SpMV).run({handle, SPROCKET_NO_TRANSPOSE, &alpha, describe_csr(a), api.dense_vector(x, 2, SPROCKET_INT8),
                       &beta, api.dense_vector(y, 1, SPROCKET_INT32), data_type(SPROCKET_INT32), 0, nullptr});
    EXPECT_TRUE(y.holds(value_image({INT32_MIN + (127 << 20) - 1}, SPROCKET_INT32)));
}

/// Each size query takes exactly the combinations that hipSPARSE documents, among all the types that HIP names.
TEST_F(SmallTypes, AllOtherTypesAreNotSupported)
{
    const guarded memory(64);
    const auto vector = [&](int type) { return make(ROUTINE(CreateDnVec), {1, memory, type}, ROUTINE(DestroyDnVec)); };
    const auto status = [](bool is_taken) { return is_taken ? ok : unsupported; };
    const auto is_any = [](int type, std::initializer_list<int> types) {
        return std::find(types.begin(), types.end(), type) != types.end();
    };
    std::vector<int> types(34);
    std::iota(types.begin(), types.end(), 0);
    types.insert(types.end(), {1000, 1001});
    std::size_t bytes = 0;
    for (const int type : types) {
        SCOPED_TRACE(type);
        const bool is_plain = is_any(type, {HIP_R_32F, HIP_R_64F, HIP_C_32F, HIP_C_64F});
        const bool is_half = is_any(type, {HIP_R_16F, data_type(SPROCKET_BFLOAT16)});
        const bool is_small = is_half || type == data_type(SPROCKET_INT8);
        const owned x =
            make(ROUTINE(CreateSpVec), {1, 0, nullptr, nullptr, HIPSPARSE_INDEX_32I, 0, type}, ROUTINE(DestroySpVec));
        const owned a = make(ROUTINE(CreateCoo), {1, 1, 0, nullptr, nullptr, nullptr, HIPSPARSE_INDEX_32I, 0, type},
                             ROUTINE(DestroySpMat));
        const owned dense =
            make(ROUTINE(CreateDnMat), {1, 1, 1, memory, type, HIPSPARSE_ORDER_COL}, ROUTINE(DestroyDnMat));
        EXPECT_EQ(ROUTINE(Gather)({handle, vector(type), x}), status(is_plain || is_small));
        EXPECT_EQ(ROUTINE(Scatter)({handle, x, vector(type)}), status(is_plain || is_small));
        EXPECT_EQ(ROUTINE(SparseToDense_bufferSize)({handle, a, dense, 0, &bytes}), status(is_plain || is_half));
        EXPECT_EQ(ROUTINE(DenseToSparse_bufferSize)({handle, dense, a, 0, &bytes}), status(is_plain || is_half));
        EXPECT_EQ(ROUTINE(Csr2cscEx2_bufferSize)(
                      {handle, 1, 1, 1, memory, memory, memory, memory, memory, memory, type, 1, 0, 0, &bytes}),
                  status(is_plain || type == data_type(SPROCKET_INT8)));
        for (const int computed : types) {
            const bool is_taken = (is_plain && computed == type) || (is_small && computed == HIP_R_32F) ||
                                  (type == data_type(SPROCKET_INT8) && computed == data_type(SPROCKET_INT32));
            const auto multiply = [&](int x_type, int y_type) {
                return ROUTINE(SpMV_bufferSize)(
                    {handle, 0, memory, a, vector(x_type), memory, vector(y_type), computed, 0, &bytes});
            };
            EXPECT_EQ(ROUTINE(SpVV_bufferSize)({handle, 0, x, vector(type), memory, computed, &bytes}),
                      status(is_taken))
                << computed;
            EXPECT_EQ(multiply(type, computed), status(is_taken)) << computed;
            if (is_small) {
                EXPECT_EQ(multiply(computed, computed), unsupported) << computed;
                EXPECT_EQ(multiply(type, type), unsupported) << computed;
            }
        }
    }
    void* never = nullptr;
    for (const int no_type : {-1, 34, 999, 1002}) {
        EXPECT_EQ(ROUTINE(CreateDnVec)({out(never), 1, memory, no_type}), invalid);
    }
}

} // namespace
} // namespace clients::tests
