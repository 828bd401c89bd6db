// The generic API's dense vector and matrix.
#include "api/hipsparse/descriptors.hpp"

using namespace sprocket::front;

namespace {

/// A vector is a matrix of one column, because programs destroy one kind with the other's call.
struct dense_descriptor : dense_matrix {
    int batch_count = 1;
    int64_t batch_stride = 0;
};

dense_descriptor& vector_at(hipsparseConstDnVecDescr_t descriptor)
{
    return object_at<dense_descriptor>(descriptor, "dnVecDescr");
}

dense_descriptor& matrix_at(hipsparseConstDnMatDescr_t descriptor)
{
    return object_at<dense_descriptor>(descriptor, "dnMatDescr");
}

constexpr int row_order_before_rocm_6 = 0;

} // namespace

dense_vector sprocket::front::read_dense_vector(hipsparseConstDnVecDescr_t descriptor, const char* name)
{
    const auto& a = object_at<dense_descriptor>(descriptor, name);
    return {a.rows, a.values, a.data_type};
}

dense_matrix sprocket::front::read_dense_matrix(hipsparseConstDnMatDescr_t descriptor, const char* name)
{
    return object_at<dense_descriptor>(descriptor, name);
}

hipsparseStatus_t hipsparseCreateDnVec(hipsparseDnVecDescr_t* dnVecDescr, int64_t size, void* values,
                                       hipDataType valueType)
{
    return api_call([&] {
        require_non_negative(size, "size");
        require_valid(valueType, "valueType");
        require_array(values, size, "values");
        create(dnVecDescr, "dnVecDescr", dense_descriptor{{size, 1, size, values, valueType, HIPSPARSE_ORDER_COL}});
    });
}

hipsparseStatus_t hipsparseDestroyDnVec(hipsparseConstDnVecDescr_t dnVecDescr)
{
    return api_call([&] { delete &vector_at(dnVecDescr); });
}

hipsparseStatus_t hipsparseDnVecGet(hipsparseDnVecDescr_t dnVecDescr, int64_t* size, void** values,
                                    hipDataType* valueType)
{
    return api_call([&] {
        const auto& a = vector_at(dnVecDescr);
        write_outputs(SPROCKET_OUTPUT(size, a.rows), SPROCKET_OUTPUT(values, a.values),
                      SPROCKET_OUTPUT(valueType, a.data_type));
    });
}

hipsparseStatus_t hipsparseDnVecGetValues(hipsparseDnVecDescr_t dnVecDescr, void** values)
{
    return get_values<dense_descriptor>(dnVecDescr, "dnVecDescr", values);
}

hipsparseStatus_t hipsparseDnVecSetValues(hipsparseDnVecDescr_t dnVecDescr, void* values)
{
    return set_values<dense_descriptor>(dnVecDescr, "dnVecDescr", values);
}

hipsparseStatus_t hipsparseCreateDnMat(hipsparseDnMatDescr_t* dnMatDescr, int64_t rows, int64_t cols, int64_t ld,
                                       void* values, hipDataType valueType, hipsparseOrder_t order)
{
    return api_call([&] {
        const dense_descriptor a{{rows, cols, ld, values, valueType, order}};
        require_non_negative(rows, "rows");
        require_non_negative(cols, "cols");
        require_valid(valueType, "valueType");
        require_enum(order, row_order_before_rocm_6, HIPSPARSE_ORDER_ROW, "order");
        require_at_least(ld, greater<int64_t>(a.is_column_major() ? rows : cols, 1), "ld");
        require_array(values, saturated_product(rows, cols), "values");
        create(dnMatDescr, "dnMatDescr", a);
    });
}

hipsparseStatus_t hipsparseDestroyDnMat(hipsparseConstDnMatDescr_t dnMatDescr)
{
    return api_call([&] { delete &matrix_at(dnMatDescr); });
}

hipsparseStatus_t hipsparseDnMatGet(hipsparseDnMatDescr_t dnMatDescr, int64_t* rows, int64_t* cols, int64_t* ld,
                                    void** values, hipDataType* valueType, hipsparseOrder_t* order)
{
    return api_call([&] {
        const auto& a = matrix_at(dnMatDescr);
        write_outputs(SPROCKET_OUTPUT(rows, a.rows), SPROCKET_OUTPUT(cols, a.columns),
                      SPROCKET_OUTPUT(ld, a.leading_dimension), SPROCKET_OUTPUT(values, a.values),
                      SPROCKET_OUTPUT(valueType, a.data_type), SPROCKET_OUTPUT(order, a.order));
    });
}

hipsparseStatus_t hipsparseDnMatGetValues(hipsparseDnMatDescr_t dnMatDescr, void** values)
{
    return get_values<dense_descriptor>(dnMatDescr, "dnMatDescr", values);
}

hipsparseStatus_t hipsparseDnMatSetValues(hipsparseDnMatDescr_t dnMatDescr, void* values)
{
    return set_values<dense_descriptor>(dnMatDescr, "dnMatDescr", values);
}

hipsparseStatus_t hipsparseDnMatGetStridedBatch(hipsparseConstDnMatDescr_t dnMatDescr, int* batchCount,
                                                int64_t* batchStride)
{
    return api_call([&] {
        const auto& a = matrix_at(dnMatDescr);
        write_outputs(SPROCKET_OUTPUT(batchCount, a.batch_count), SPROCKET_OUTPUT(batchStride, a.batch_stride));
    });
}

hipsparseStatus_t hipsparseDnMatSetStridedBatch(hipsparseDnMatDescr_t dnMatDescr, int batchCount, int64_t batchStride)
{
    return api_call([&] {
        dense_descriptor& a = matrix_at(dnMatDescr);
        const int64_t span = saturated_product(a.leading_dimension, a.is_column_major() ? a.columns : a.rows);
        require_at_least(batchCount, 1, "batchCount");
        require_at_least(batchStride, batchCount > 1 ? span : 0, "batchStride");
        a.batch_count = batchCount;
        a.batch_stride = batchStride;
    });
}
