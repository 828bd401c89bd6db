// What only a GPU can show.
#include "tests/support/conversions.hpp"

#ifdef SPROCKET_TEST_CUSPARSE
#include <cusparse.h>
#endif

namespace clients::tests {
namespace {

#ifdef SPROCKET_TEST_CUSPARSE

using std::int64_t;

#define ASSERT_CUSPARSE(call) ASSERT_EQ(call, CUSPARSE_STATUS_SUCCESS)

/// Values are multiples of a quarter, so every product and sum is exact.
void expect_right_product(const form& to)
{
    SCOPED_TRACE(to.name());
    const coo_matrix a =
        sorted_matrix(generate::ragged("mesh", 1002, 903, 20), SPROCKET_FLOAT32, generate::content::ties);
    const number_list x = generate::values(a.columns, SPROCKET_FLOAT32, generate::content::ties, 7);
    std::vector<float> expected(a.rows);
    for (int64_t i = 0; i < a.entries(); ++i) {
        expected[a.row_indices[i]] += static_cast<float>((a.values[i] * x[a.column_indices[i]]).real());
    }
    const device_matrix source(a, form(SPROCKET_COO));
    const device_matrix target(a.rows, a.columns, to, reference::store(a, to).entries);
    const sprocket_matrix& m = target.view;
    sprocket::plan(test_context(), source.view, sprocket::rule(), m).fill(m);
    check_hip(hipDeviceSynchronize());

    const guarded x_values(value_image(x, SPROCKET_FLOAT32));
    const device_array<float> y_values{std::vector<float>(a.rows)};
    const cusparseIndexBase_t base = m.base == 0 ? CUSPARSE_INDEX_BASE_ZERO : CUSPARSE_INDEX_BASE_ONE;
    constexpr cusparseIndexType_t narrow = CUSPARSE_INDEX_32I;
    cusparseSpMatDescr_t matrix = nullptr;
    if (m.format == SPROCKET_BSR) {
        ASSERT_CUSPARSE(cusparseCreateBsr(&matrix, m.rows / m.block_height, m.columns / m.block_width, m.entries,
                                          m.block_height, m.block_width, m.offsets, m.column_indices, m.values, narrow,
                                          narrow, base, CUDA_R_32F,
                                          m.order == SPROCKET_ROW_MAJOR ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL));
    } else {
        ASSERT_CUSPARSE(cusparseCreateSlicedEll(&matrix, m.rows, m.columns, a.entries(), m.entries,
                                                m.slice_height != 0 ? m.slice_height : m.rows, m.offsets,
                                                m.column_indices, m.values, narrow, narrow, base, CUDA_R_32F));
    }
    cusparseHandle_t handle = nullptr;
    cusparseDnVecDescr_t x_vector = nullptr;
    cusparseDnVecDescr_t y_vector = nullptr;
    ASSERT_CUSPARSE(cusparseCreate(&handle));
    ASSERT_CUSPARSE(cusparseCreateDnVec(&x_vector, a.columns, x_values, CUDA_R_32F));
    ASSERT_CUSPARSE(cusparseCreateDnVec(&y_vector, a.rows, y_values.data(), CUDA_R_32F));
    const float one = 1;
    const float zero = 0;
    const auto call = [&](auto routine, auto last) {
        return routine(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, x_vector, &zero, y_vector, CUDA_R_32F,
                       CUSPARSE_SPMV_ALG_DEFAULT, last);
    };
    std::size_t bytes = 0;
    ASSERT_CUSPARSE(call(cusparseSpMV_bufferSize, &bytes));
    const guarded buffer(bytes);
    ASSERT_CUSPARSE(call(cusparseSpMV, buffer.data()));
    EXPECT_TRUE(y_values.download() == expected);
    cusparseDestroyDnVec(x_vector);
    cusparseDestroyDnVec(y_vector);
    cusparseDestroySpMat(matrix);
    cusparseDestroy(handle);
}

TEST(native_cusparse, multiplies_by_our_sliced_ell_and_bsr)
{
    for (const int base : {0, 1}) {
        form slices(SPROCKET_SLICED_ELL);
        form blocks(SPROCKET_BSR);
        slices.base = blocks.base = base;
        blocks.block_width = blocks.block_height;
        for (const int height : {0, 5, 32}) {
            slices.slice_height = height;
            expect_right_product(slices);
        }
        for (const sprocket_order order : {SPROCKET_ROW_MAJOR, SPROCKET_COLUMN_MAJOR}) {
            blocks.order = order;
            expect_right_product(blocks);
        }
    }
}

TEST(native_cusparse, multiplies_by_our_blocked_ell)
{
    constexpr int n = 32;
    const coo_matrix a =
        sorted_matrix(generate::ragged("blocks", 256, 2048, 4), SPROCKET_FLOAT32, generate::content::ties);
    const number_list b = generate::values(a.columns * n, SPROCKET_FLOAT16, generate::content::ties, 7);
    std::vector<float> expected(a.rows * n);
    for (int64_t i = 0; i < a.entries() * n; ++i) {
        expected[a.row_indices[i / n] * n + i % n] +=
            static_cast<float>((a.values[i / n] * b[a.column_indices[i / n] * n + i % n]).real());
    }
    form to(SPROCKET_BLOCKED_ELL, SPROCKET_FLOAT16);
    to.block_height = to.block_width = 16;
    const device_matrix source(a, form(SPROCKET_COO));
    const device_matrix target(a.rows, a.columns, to, reference::store(a, to).entries);
    const sprocket_matrix& m = target.view;
    sprocket::plan(test_context(), source.view, sprocket::rule(), m).fill(m);
    check_hip(hipDeviceSynchronize());

    const guarded b_values(value_image(b, SPROCKET_FLOAT16));
    const device_array<float> c_values{std::vector<float>(expected.size())};
    cusparseHandle_t handle = nullptr;
    cusparseSpMatDescr_t matrix = nullptr;
    cusparseDnMatDescr_t b_matrix = nullptr;
    cusparseDnMatDescr_t c_matrix = nullptr;
    ASSERT_CUSPARSE(cusparseCreate(&handle));
    ASSERT_CUSPARSE(cusparseCreateBlockedEll(&matrix, m.rows, m.columns, m.block_width,
                                             m.block_width * m.entries / (m.rows / m.block_height), m.column_indices,
                                             m.values, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_16F));
    ASSERT_CUSPARSE(cusparseCreateDnMat(&b_matrix, a.columns, n, n, b_values, CUDA_R_16F, CUSPARSE_ORDER_ROW));
    ASSERT_CUSPARSE(cusparseCreateDnMat(&c_matrix, a.rows, n, n, c_values.data(), CUDA_R_32F, CUSPARSE_ORDER_ROW));
    const float one = 1;
    const float zero = 0;
    const auto call = [&](auto routine, auto last) {
        return routine(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix,
                       b_matrix, &zero, c_matrix, CUDA_R_32F, CUSPARSE_SPMM_ALG_DEFAULT, last);
    };
    std::size_t bytes = 0;
    ASSERT_CUSPARSE(call(cusparseSpMM_bufferSize, &bytes));
    const guarded buffer(bytes);
    ASSERT_CUSPARSE(call(cusparseSpMM, buffer.data()));
    EXPECT_TRUE(c_values.download() == expected);
    cusparseDestroyDnMat(b_matrix);
    cusparseDestroyDnMat(c_matrix);
    cusparseDestroySpMat(matrix);
    cusparseDestroy(handle);
}

#endif

} // namespace
} // namespace clients::tests
