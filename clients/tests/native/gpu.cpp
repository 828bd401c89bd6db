// What only a GPU can show.
#include "tests/support/conversions.hpp"

#ifdef SPROCKET_TEST_CUSPARSE
#include <cusparse.h>
#endif

#include <algorithm>
#include <cstring>
#include <numeric>

namespace clients::tests {
namespace {

using std::int64_t;

/// `period` over and over, by copies on the device.
template <class T>
device_array<T> repeated(const std::vector<T>& period, std::size_t size)
{
    device_array<T> all(size);
    all.upload(period);
    for (std::size_t done = period.size(); done < size; done *= 2) {
        check_hip(
            hipMemcpy(all.data() + done, all.data(), std::min(done, size - done) * sizeof(T), hipMemcpyDeviceToDevice));
    }
    return all;
}

std::vector<int64_t> multiples(int64_t count, int64_t step)
{
    std::vector<int64_t> all(count);
    for (int64_t i = 0; i < count; ++i) {
        all[i] = i * step;
    }
    return all;
}

// Takes about 45 GB of device memory; --gtest_also_run_disabled_tests runs it.
TEST(native_large, DISABLED_a_transposition_of_more_than_2_to_the_31_entries_is_right)
{
    constexpr int64_t rows = 32784;
    constexpr int64_t columns = 65536;
    constexpr int64_t entries = rows * columns;
    constexpr int64_t period = 127;
    std::vector<int> one_row(columns);
    std::vector<std::int8_t> cycle(period);
    std::iota(one_row.begin(), one_row.end(), 0);
    std::iota(cycle.begin(), cycle.end(), 0);
    const device_array<int64_t> offsets(multiples(rows + 1, columns));
    const device_array<int> indices = repeated(one_row, entries);
    const device_array<std::int8_t> values = repeated(cycle, entries);
    const device_array<int64_t> t_offsets(columns + 1);
    const device_array<int> t_indices(entries);
    const device_array<std::int8_t> t_values(entries);

    const sprocket::context context;
    const auto a = sprocket::csr(rows, columns, entries, offsets.data(), indices.data(), values.data());
    const auto t = sprocket::csc(rows, columns, entries, t_offsets.data(), t_indices.data(), t_values.data());
    sprocket::plan plan(context, a, sprocket::rule(), t);
    ASSERT_EQ(plan.count(), 2'148'532'224);
    plan.fill(t);

    // Full columns with strictly ascending rows have only one set of indices.
    EXPECT_EQ(t_offsets.download(), multiples(columns + 1, rows));
    EXPECT_EQ(context.validate(t).position, -1);
    std::vector<std::int8_t> expected(period * rows);
    for (int64_t i = 0; i < period * rows; ++i) {
        expected[i] = static_cast<std::int8_t>((i % rows * columns + i / rows) % period);
    }
    std::vector<std::int8_t> found(expected.size());
    for (int64_t first = 0; first < entries; first += period * rows) {
        const int64_t size = std::min(period * rows, entries - first);
        check_hip(hipMemcpy(found.data(), t_values.data() + first, size, hipMemcpyDeviceToHost));
        ASSERT_EQ(std::memcmp(found.data(), expected.data(), size), 0) << "from entry " << first;
    }
}

#ifdef SPROCKET_TEST_CUSPARSE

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

#endif

} // namespace
} // namespace clients::tests
