// The generic API's sparse matrix, in all formats.
#include "api/hipsparse/descriptors.hpp"

#include <cstring>

using namespace sprocket::front;

namespace {

struct sparse_descriptor : sparse_matrix {
    int batch_count = 1;
    /// Each is atomic by itself, which is enough since wrong hints do no harm.
    const void* hinted_buffer = nullptr;
    int32_t hints = 0;
    /// By hipsparseSpMatAttribute_t. Each has the values 0 and 1.
    int attributes[2] = {HIPSPARSE_FILL_MODE_LOWER, HIPSPARSE_DIAG_TYPE_NON_UNIT};
};

sparse_descriptor& matrix_at(hipsparseConstSpMatDescr_t descriptor)
{
    return object_at<sparse_descriptor>(descriptor, "spMatDescr");
}

void create_matrix(hipsparseSpMatDescr_t* descriptor, const sparse_descriptor& a)
{
    require_non_negative(a.rows, "rows");
    require_non_negative(a.columns, "cols");
    require_non_negative(a.entries, "nnz");
    require_at_most(a.entries, saturated_product(a.rows, a.columns), "nnz");
    require_valid(a.base, "idxBase");
    require_valid(a.data_type, "valueType");
    create(descriptor, "spMatDescr", a);
}

void set_arrays(sparse_descriptor& a, void* outer, void* inner, const char* inner_name, void* values,
                const char* values_name)
{
    require_array(inner, a.entries, inner_name);
    require_array(values, a.entries, values_name);
    a.outer = outer;
    a.inner = inner;
    a.values = values;
}

int& attribute_at(hipsparseConstSpMatDescr_t descriptor, hipsparseSpMatAttribute_t attribute, const void* data,
                  std::size_t bytes)
{
    require_enum(attribute, HIPSPARSE_SPMAT_FILL_MODE, HIPSPARSE_SPMAT_DIAG_TYPE, "attribute");
    require_non_null(data, "data");
    require(bytes == sizeof(int), "dataSize must be 4");
    return matrix_at(descriptor).attributes[attribute];
}

/// Strides are not kept: no getter returns them, and no routine takes a batch.
void set_batch_count(hipsparseSpMatDescr_t descriptor, int count)
{
    require_at_least(count, 1, "batchCount");
    matrix_at(descriptor).batch_count = count;
}

} // namespace

sparse_matrix sprocket::front::read_sparse_matrix(hipsparseConstSpMatDescr_t descriptor, const char* name)
{
    return object_at<sparse_descriptor>(descriptor, name);
}

void sprocket::front::note_hints(hipsparseConstSpMatDescr_t descriptor, const void* buffer, preparation held)
{
    sparse_descriptor& a = matrix_at(descriptor);
    __atomic_store_n(&a.hinted_buffer, buffer, __ATOMIC_RELAXED);
    __atomic_store_n(&a.hints, static_cast<int32_t>(held), __ATOMIC_RELAXED);
}

preparation sprocket::front::hints_in(hipsparseConstSpMatDescr_t descriptor, const void* buffer)
{
    const sparse_descriptor& a = matrix_at(descriptor);
    return __atomic_load_n(&a.hinted_buffer, __ATOMIC_RELAXED) == buffer
               ? static_cast<preparation>(__atomic_load_n(&a.hints, __ATOMIC_RELAXED))
               : preparation::none;
}

void sprocket::front::store_entries(hipsparseSpMatDescr_t descriptor, int64_t entries)
{
    sparse_descriptor& a = matrix_at(descriptor);
    a.entries = entries;
    if (a.format == HIPSPARSE_FORMAT_BLOCKED_ELL) {
        a.ell_columns = a.rows != 0 ? entries / a.rows : 0;
    }
}

hipsparseStatus_t hipsparseCreateCoo(hipsparseSpMatDescr_t* spMatDescr, int64_t rows, int64_t cols, int64_t nnz,
                                     void* cooRowInd, void* cooColInd, void* cooValues, hipsparseIndexType_t cooIdxType,
                                     hipsparseIndexBase_t idxBase, hipDataType valueType)
{
    return api_call([&] {
        require_valid(cooIdxType, "cooIdxType");
        require_array(cooRowInd, nnz, "cooRowInd");
        require_array(cooColInd, nnz, "cooColInd");
        require_array(cooValues, nnz, "cooValues");
        create_matrix(spMatDescr, {{HIPSPARSE_FORMAT_COO, rows, cols, nnz, cooRowInd, cooColInd, cooValues, cooIdxType,
                                    cooIdxType, idxBase, valueType}});
    });
}

hipsparseStatus_t hipsparseCreateCooAoS(hipsparseSpMatDescr_t* spMatDescr, int64_t rows, int64_t cols, int64_t nnz,
                                        void* cooInd, void* cooValues, hipsparseIndexType_t cooIdxType,
                                        hipsparseIndexBase_t idxBase, hipDataType valueType)
{
    return api_call([&] {
        require_valid(cooIdxType, "cooIdxType");
        require_array(cooInd, nnz, "cooInd");
        require_array(cooValues, nnz, "cooValues");
        create_matrix(spMatDescr, {{HIPSPARSE_FORMAT_COO_AOS, rows, cols, nnz, nullptr, cooInd, cooValues, cooIdxType,
                                    cooIdxType, idxBase, valueType}});
    });
}

hipsparseStatus_t hipsparseCreateCsr(hipsparseSpMatDescr_t* spMatDescr, int64_t rows, int64_t cols, int64_t nnz,
                                     void* csrRowOffsets, void* csrColInd, void* csrValues,
                                     hipsparseIndexType_t csrRowOffsetsType, hipsparseIndexType_t csrColIndType,
                                     hipsparseIndexBase_t idxBase, hipDataType valueType)
{
    return api_call([&] {
        require_valid(csrRowOffsetsType, "csrRowOffsetsType");
        require_valid(csrColIndType, "csrColIndType");
        require_array(csrRowOffsets, nnz, "csrRowOffsets");
        require_array(csrColInd, nnz, "csrColInd");
        require_array(csrValues, nnz, "csrValues");
        create_matrix(spMatDescr, {{HIPSPARSE_FORMAT_CSR, rows, cols, nnz, csrRowOffsets, csrColInd, csrValues,
                                    csrRowOffsetsType, csrColIndType, idxBase, valueType}});
    });
}

hipsparseStatus_t hipsparseCreateCsc(hipsparseSpMatDescr_t* spMatDescr, int64_t rows, int64_t cols, int64_t nnz,
                                     void* cscColOffsets, void* cscRowInd, void* cscValues,
                                     hipsparseIndexType_t cscColOffsetsType, hipsparseIndexType_t cscRowIndType,
                                     hipsparseIndexBase_t idxBase, hipDataType valueType)
{
    return api_call([&] {
        require_valid(cscColOffsetsType, "cscColOffsetsType");
        require_valid(cscRowIndType, "cscRowIndType");
        require_array(cscColOffsets, nnz, "cscColOffsets");
        require_array(cscRowInd, nnz, "cscRowInd");
        require_array(cscValues, nnz, "cscValues");
        create_matrix(spMatDescr, {{HIPSPARSE_FORMAT_CSC, rows, cols, nnz, cscColOffsets, cscRowInd, cscValues,
                                    cscColOffsetsType, cscRowIndType, idxBase, valueType}});
    });
}

hipsparseStatus_t hipsparseCreateBlockedEll(hipsparseSpMatDescr_t* spMatDescr, int64_t rows, int64_t cols,
                                            int64_t ellBlockSize, int64_t ellCols, void* ellColInd, void* ellValue,
                                            hipsparseIndexType_t ellIdxType, hipsparseIndexBase_t idxBase,
                                            hipDataType valueType)
{
    return api_call([&] {
        require_non_negative(cols, "cols");
        require_at_least(ellBlockSize, 1, "ellBlockSize");
        require_non_negative(ellCols, "ellCols");
        require_at_most(ellCols, cols, "ellCols");
        require_valid(ellIdxType, "ellIdxType");
        require_array(ellColInd, ellCols, "ellColInd");
        require_array(ellValue, ellCols, "ellValue");
        sparse_matrix a{HIPSPARSE_FORMAT_BLOCKED_ELL,
                        rows,
                        cols,
                        saturated_product(rows, ellCols),
                        nullptr,
                        ellColInd,
                        ellValue,
                        ellIdxType,
                        ellIdxType,
                        idxBase,
                        valueType};
        a.ell_block_size = ellBlockSize;
        a.ell_columns = ellCols;
        create_matrix(spMatDescr, {a});
    });
}

hipsparseStatus_t hipsparseCreateSlicedEll(hipsparseSpMatDescr_t* spMatDescr, int64_t rows, int64_t cols, int64_t nnz,
                                           int64_t sellValuesSize, int64_t sliceSize, void* sellSliceOffsets,
                                           void* sellColInd, void* sellValues,
                                           hipsparseIndexType_t sellSliceOffsetsType,
                                           hipsparseIndexType_t sellColIndType, hipsparseIndexBase_t idxBase,
                                           hipDataType valueType)
{
    return api_call([&] {
        require_non_negative(nnz, "nnz");
        require_at_least(sellValuesSize, nnz, "sellValuesSize");
        require_at_least(sliceSize, 1, "sliceSize");
        require_valid(sellSliceOffsetsType, "sellSliceOffsetsType");
        require_valid(sellColIndType, "sellColIndType");
        require_array(sellSliceOffsets, sellValuesSize, "sellSliceOffsets");
        require_array(sellColInd, sellValuesSize, "sellColInd");
        require_array(sellValues, sellValuesSize, "sellValues");
        create_matrix(spMatDescr, {{HIPSPARSE_FORMAT_SLICED_ELL, rows, cols, nnz, sellSliceOffsets, sellColInd,
                                    sellValues, sellSliceOffsetsType, sellColIndType, idxBase, valueType,
                                    strip_shape::of_slices(sliceSize), sellValuesSize - nnz}});
    });
}

hipsparseStatus_t hipsparseCreateBsr(hipsparseSpMatDescr_t* spMatDescr, int64_t mb, int64_t nb, int64_t nnzb,
                                     int64_t rowBlockDim, int64_t colBlockDim, void* bsrRowPtr, void* bsrColInd,
                                     void* bsrValues, hipsparseIndexType_t bsrRowPtrType,
                                     hipsparseIndexType_t bsrColIndType, hipsparseIndexBase_t idxBase,
                                     hipDataType valueType, hipsparseOrder_t order)
{
    return api_call([&] {
        require_non_negative(mb, "mb");
        require_non_negative(nb, "nb");
        require_non_negative(nnzb, "nnzb");
        require_at_most(nnzb, saturated_product(mb, nb), "nnzb");
        require_at_least(rowBlockDim, 1, "rowBlockDim");
        require(colBlockDim == rowBlockDim, "colBlockDim is not rowBlockDim; blocks must be square");
        const int64_t longest = greater(greater(mb, nb), saturated_product(nnzb, rowBlockDim));
        require(saturated_product(longest, rowBlockDim) < INT64_MAX,
                "rowBlockDim makes the matrix too large to address");
        require_valid(bsrRowPtrType, "bsrRowPtrType");
        require_valid(bsrColIndType, "bsrColIndType");
        require_enum(order, HIPSPARSE_ORDER_COL, HIPSPARSE_ORDER_ROW, "order");
        require_array(bsrRowPtr, nnzb, "bsrRowPtr");
        require_array(bsrColInd, nnzb, "bsrColInd");
        require_array(bsrValues, nnzb, "bsrValues");
        create_matrix(spMatDescr, {{HIPSPARSE_FORMAT_BSR, mb, nb, nnzb, bsrRowPtr, bsrColInd, bsrValues, bsrRowPtrType,
                                    bsrColIndType, idxBase, valueType,
                                    strip_shape::of_blocks(rowBlockDim, colBlockDim, order == HIPSPARSE_ORDER_COL)}});
    });
}

hipsparseStatus_t hipsparseDestroySpMat(hipsparseConstSpMatDescr_t spMatDescr)
{
    return api_call([&] { delete &matrix_at(spMatDescr); });
}

hipsparseStatus_t hipsparseCooGet(hipsparseSpMatDescr_t spMatDescr, int64_t* rows, int64_t* cols, int64_t* nnz,
                                  void** cooRowInd, void** cooColInd, void** cooValues, hipsparseIndexType_t* idxType,
                                  hipsparseIndexBase_t* idxBase, hipDataType* valueType)
{
    return api_call([&] {
        const auto& a = matrix_at(spMatDescr);
        write_outputs(SPROCKET_OUTPUT(rows, a.rows), SPROCKET_OUTPUT(cols, a.columns), SPROCKET_OUTPUT(nnz, a.entries),
                      SPROCKET_OUTPUT(cooRowInd, a.outer), SPROCKET_OUTPUT(cooColInd, a.inner),
                      SPROCKET_OUTPUT(cooValues, a.values), SPROCKET_OUTPUT(idxType, a.inner_type),
                      SPROCKET_OUTPUT(idxBase, a.base), SPROCKET_OUTPUT(valueType, a.data_type));
    });
}

hipsparseStatus_t hipsparseCooAoSGet(hipsparseSpMatDescr_t spMatDescr, int64_t* rows, int64_t* cols, int64_t* nnz,
                                     void** cooInd, void** cooValues, hipsparseIndexType_t* idxType,
                                     hipsparseIndexBase_t* idxBase, hipDataType* valueType)
{
    return api_call([&] {
        const auto& a = matrix_at(spMatDescr);
        write_outputs(SPROCKET_OUTPUT(rows, a.rows), SPROCKET_OUTPUT(cols, a.columns), SPROCKET_OUTPUT(nnz, a.entries),
                      SPROCKET_OUTPUT(cooInd, a.inner), SPROCKET_OUTPUT(cooValues, a.values),
                      SPROCKET_OUTPUT(idxType, a.inner_type), SPROCKET_OUTPUT(idxBase, a.base),
                      SPROCKET_OUTPUT(valueType, a.data_type));
    });
}

hipsparseStatus_t hipsparseCsrGet(hipsparseSpMatDescr_t spMatDescr, int64_t* rows, int64_t* cols, int64_t* nnz,
                                  void** csrRowOffsets, void** csrColInd, void** csrValues,
                                  hipsparseIndexType_t* csrRowOffsetsType, hipsparseIndexType_t* csrColIndType,
                                  hipsparseIndexBase_t* idxBase, hipDataType* valueType)
{
    return api_call([&] {
        const auto& a = matrix_at(spMatDescr);
        write_outputs(SPROCKET_OUTPUT(rows, a.rows), SPROCKET_OUTPUT(cols, a.columns), SPROCKET_OUTPUT(nnz, a.entries),
                      SPROCKET_OUTPUT(csrRowOffsets, a.outer), SPROCKET_OUTPUT(csrColInd, a.inner),
                      SPROCKET_OUTPUT(csrValues, a.values), SPROCKET_OUTPUT(csrRowOffsetsType, a.outer_type),
                      SPROCKET_OUTPUT(csrColIndType, a.inner_type), SPROCKET_OUTPUT(idxBase, a.base),
                      SPROCKET_OUTPUT(valueType, a.data_type));
    });
}

hipsparseStatus_t hipsparseCscGet(hipsparseSpMatDescr_t spMatDescr, int64_t* rows, int64_t* cols, int64_t* nnz,
                                  void** cscColOffsets, void** cscRowInd, void** cscValues,
                                  hipsparseIndexType_t* cscColOffsetsType, hipsparseIndexType_t* cscRowIndType,
                                  hipsparseIndexBase_t* idxBase, hipDataType* valueType)
{
    return api_call([&] {
        const auto& a = matrix_at(spMatDescr);
        write_outputs(SPROCKET_OUTPUT(rows, a.rows), SPROCKET_OUTPUT(cols, a.columns), SPROCKET_OUTPUT(nnz, a.entries),
                      SPROCKET_OUTPUT(cscColOffsets, a.outer), SPROCKET_OUTPUT(cscRowInd, a.inner),
                      SPROCKET_OUTPUT(cscValues, a.values), SPROCKET_OUTPUT(cscColOffsetsType, a.outer_type),
                      SPROCKET_OUTPUT(cscRowIndType, a.inner_type), SPROCKET_OUTPUT(idxBase, a.base),
                      SPROCKET_OUTPUT(valueType, a.data_type));
    });
}

hipsparseStatus_t hipsparseBlockedEllGet(hipsparseSpMatDescr_t spMatDescr, int64_t* rows, int64_t* cols,
                                         int64_t* ellBlockSize, int64_t* ellCols, void** ellColInd, void** ellValue,
                                         hipsparseIndexType_t* ellIdxType, hipsparseIndexBase_t* idxBase,
                                         hipDataType* valueType)
{
    return api_call([&] {
        const auto& a = matrix_at(spMatDescr);
        write_outputs(SPROCKET_OUTPUT(rows, a.rows), SPROCKET_OUTPUT(cols, a.columns),
                      SPROCKET_OUTPUT(ellBlockSize, a.ell_block_size), SPROCKET_OUTPUT(ellCols, a.ell_columns),
                      SPROCKET_OUTPUT(ellColInd, a.inner), SPROCKET_OUTPUT(ellValue, a.values),
                      SPROCKET_OUTPUT(ellIdxType, a.inner_type), SPROCKET_OUTPUT(idxBase, a.base),
                      SPROCKET_OUTPUT(valueType, a.data_type));
    });
}

hipsparseStatus_t hipsparseCsrSetPointers(hipsparseSpMatDescr_t spMatDescr, void* csrRowOffsets, void* csrColInd,
                                          void* csrValues)
{
    return api_call([&] {
        require_non_null(csrRowOffsets, "csrRowOffsets");
        set_arrays(matrix_at(spMatDescr), csrRowOffsets, csrColInd, "csrColInd", csrValues, "csrValues");
    });
}

hipsparseStatus_t hipsparseCscSetPointers(hipsparseSpMatDescr_t spMatDescr, void* cscColOffsets, void* cscRowInd,
                                          void* cscValues)
{
    return api_call([&] {
        require_non_null(cscColOffsets, "cscColOffsets");
        set_arrays(matrix_at(spMatDescr), cscColOffsets, cscRowInd, "cscRowInd", cscValues, "cscValues");
    });
}

hipsparseStatus_t hipsparseCooSetPointers(hipsparseSpMatDescr_t spMatDescr, void* cooRowInd, void* cooColInd,
                                          void* cooValues)
{
    return api_call([&] {
        require_array(cooRowInd, matrix_at(spMatDescr).entries, "cooRowInd");
        set_arrays(matrix_at(spMatDescr), cooRowInd, cooColInd, "cooColInd", cooValues, "cooValues");
    });
}

hipsparseStatus_t hipsparseBlockedEllSetPointers(hipsparseSpMatDescr_t spMatDescr, void* ellColInd, void* ellValue)
{
    return api_call([&] { set_arrays(matrix_at(spMatDescr), nullptr, ellColInd, "ellColInd", ellValue, "ellValue"); });
}

hipsparseStatus_t hipsparseSpMatGetSize(hipsparseConstSpMatDescr_t spMatDescr, int64_t* rows, int64_t* cols,
                                        int64_t* nnz)
{
    return api_call([&] {
        const auto& a = matrix_at(spMatDescr);
        write_outputs(SPROCKET_OUTPUT(rows, a.rows), SPROCKET_OUTPUT(cols, a.columns), SPROCKET_OUTPUT(nnz, a.entries));
    });
}

hipsparseStatus_t hipsparseSpMatGetFormat(hipsparseConstSpMatDescr_t spMatDescr, hipsparseFormat_t* format)
{
    return api_call([&] { write_outputs(SPROCKET_OUTPUT(format, matrix_at(spMatDescr).format)); });
}

hipsparseStatus_t hipsparseSpMatGetIndexBase(hipsparseConstSpMatDescr_t spMatDescr, hipsparseIndexBase_t* idxBase)
{
    return api_call([&] { write_outputs(SPROCKET_OUTPUT(idxBase, matrix_at(spMatDescr).base)); });
}

hipsparseStatus_t hipsparseSpMatGetValues(hipsparseSpMatDescr_t spMatDescr, void** values)
{
    return get_values<sparse_descriptor>(spMatDescr, "spMatDescr", values);
}

hipsparseStatus_t hipsparseSpMatSetValues(hipsparseSpMatDescr_t spMatDescr, void* values)
{
    return set_values<sparse_descriptor>(spMatDescr, "spMatDescr", values);
}

hipsparseStatus_t hipsparseSpMatGetStridedBatch(hipsparseConstSpMatDescr_t spMatDescr, int* batchCount)
{
    return api_call([&] { write_outputs(SPROCKET_OUTPUT(batchCount, matrix_at(spMatDescr).batch_count)); });
}

hipsparseStatus_t hipsparseSpMatSetStridedBatch(hipsparseSpMatDescr_t spMatDescr, int batchCount)
{
    return api_call([&] { set_batch_count(spMatDescr, batchCount); });
}

hipsparseStatus_t hipsparseCooSetStridedBatch(hipsparseSpMatDescr_t spMatDescr, int batchCount, int64_t batchStride)
{
    return api_call([&] {
        require_non_negative(batchStride, "batchStride");
        set_batch_count(spMatDescr, batchCount);
    });
}

hipsparseStatus_t hipsparseCsrSetStridedBatch(hipsparseSpMatDescr_t spMatDescr, int batchCount,
                                              int64_t offsetsBatchStride, int64_t columnsValuesBatchStride)
{
    return api_call([&] {
        require_non_negative(offsetsBatchStride, "offsetsBatchStride");
        require_non_negative(columnsValuesBatchStride, "columnsValuesBatchStride");
        set_batch_count(spMatDescr, batchCount);
    });
}

hipsparseStatus_t hipsparseSpMatGetAttribute(hipsparseConstSpMatDescr_t spMatDescr, hipsparseSpMatAttribute_t attribute,
                                             void* data, size_t dataSize)
{
    return api_call([&] { std::memcpy(data, &attribute_at(spMatDescr, attribute, data, dataSize), dataSize); });
}

hipsparseStatus_t hipsparseSpMatSetAttribute(hipsparseSpMatDescr_t spMatDescr, hipsparseSpMatAttribute_t attribute,
                                             const void* data, size_t dataSize)
{
    return api_call([&] {
        int& stored = attribute_at(spMatDescr, attribute, data, dataSize);
        int value = 0;
        std::memcpy(&value, data, sizeof value);
        require_enum(value, 0, 1, "*data");
        stored = value;
    });
}
