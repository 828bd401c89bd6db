// Each Const function is its plain namesake, since a descriptor only records its pointers.
#include <hipsparse/hipsparse.h>

namespace {

void* unconst(const void* pointer)
{
    return const_cast<void*>(pointer);
}

void** unconst(const void** pointer)
{
    return const_cast<void**>(pointer);
}

} // namespace

hipsparseStatus_t hipsparseCreateConstSpVec(hipsparseConstSpVecDescr_t* spVecDescr, int64_t size, int64_t nnz,
                                            const void* indices, const void* values, hipsparseIndexType_t idxType,
                                            hipsparseIndexBase_t idxBase, hipDataType valueType)
{
    return hipsparseCreateSpVec(unconst(spVecDescr), size, nnz, unconst(indices), unconst(values), idxType, idxBase,
                                valueType);
}

hipsparseStatus_t hipsparseConstSpVecGet(hipsparseConstSpVecDescr_t spVecDescr, int64_t* size, int64_t* nnz,
                                         const void** indices, const void** values, hipsparseIndexType_t* idxType,
                                         hipsparseIndexBase_t* idxBase, hipDataType* valueType)
{
    return hipsparseSpVecGet(unconst(spVecDescr), size, nnz, unconst(indices), unconst(values), idxType, idxBase,
                             valueType);
}

hipsparseStatus_t hipsparseConstSpVecGetValues(hipsparseConstSpVecDescr_t spVecDescr, const void** values)
{
    return hipsparseSpVecGetValues(unconst(spVecDescr), unconst(values));
}

hipsparseStatus_t hipsparseCreateConstCoo(hipsparseConstSpMatDescr_t* spMatDescr, int64_t rows, int64_t cols,
                                          int64_t nnz, const void* cooRowInd, const void* cooColInd,
                                          const void* cooValues, hipsparseIndexType_t cooIdxType,
                                          hipsparseIndexBase_t idxBase, hipDataType valueType)
{
    return hipsparseCreateCoo(unconst(spMatDescr), rows, cols, nnz, unconst(cooRowInd), unconst(cooColInd),
                              unconst(cooValues), cooIdxType, idxBase, valueType);
}

hipsparseStatus_t hipsparseCreateConstCsr(hipsparseConstSpMatDescr_t* spMatDescr, int64_t rows, int64_t cols,
                                          int64_t nnz, const void* csrRowOffsets, const void* csrColInd,
                                          const void* csrValues, hipsparseIndexType_t csrRowOffsetsType,
                                          hipsparseIndexType_t csrColIndType, hipsparseIndexBase_t idxBase,
                                          hipDataType valueType)
{
    return hipsparseCreateCsr(unconst(spMatDescr), rows, cols, nnz, unconst(csrRowOffsets), unconst(csrColInd),
                              unconst(csrValues), csrRowOffsetsType, csrColIndType, idxBase, valueType);
}

hipsparseStatus_t hipsparseCreateConstCsc(hipsparseConstSpMatDescr_t* spMatDescr, int64_t rows, int64_t cols,
                                          int64_t nnz, const void* cscColOffsets, const void* cscRowInd,
                                          const void* cscValues, hipsparseIndexType_t cscColOffsetsType,
                                          hipsparseIndexType_t cscRowIndType, hipsparseIndexBase_t idxBase,
                                          hipDataType valueType)
{
    return hipsparseCreateCsc(unconst(spMatDescr), rows, cols, nnz, unconst(cscColOffsets), unconst(cscRowInd),
                              unconst(cscValues), cscColOffsetsType, cscRowIndType, idxBase, valueType);
}

hipsparseStatus_t hipsparseCreateConstBlockedEll(hipsparseConstSpMatDescr_t* spMatDescr, int64_t rows, int64_t cols,
                                                 int64_t ellBlockSize, int64_t ellCols, const void* ellColInd,
                                                 const void* ellValue, hipsparseIndexType_t ellIdxType,
                                                 hipsparseIndexBase_t idxBase, hipDataType valueType)
{
    return hipsparseCreateBlockedEll(unconst(spMatDescr), rows, cols, ellBlockSize, ellCols, unconst(ellColInd),
                                     unconst(ellValue), ellIdxType, idxBase, valueType);
}

hipsparseStatus_t hipsparseCreateConstSlicedEll(hipsparseConstSpMatDescr_t* spMatDescr, int64_t rows, int64_t cols,
                                                int64_t nnz, int64_t sellValuesSize, int64_t sliceSize,
                                                const void* sellSliceOffsets, const void* sellColInd,
                                                const void* sellValues, hipsparseIndexType_t sellSliceOffsetsType,
                                                hipsparseIndexType_t sellColIndType, hipsparseIndexBase_t idxBase,
                                                hipDataType valueType)
{
    return hipsparseCreateSlicedEll(unconst(spMatDescr), rows, cols, nnz, sellValuesSize, sliceSize,
                                    unconst(sellSliceOffsets), unconst(sellColInd), unconst(sellValues),
                                    sellSliceOffsetsType, sellColIndType, idxBase, valueType);
}

hipsparseStatus_t hipsparseCreateConstBsr(hipsparseConstSpMatDescr_t* spMatDescr, int64_t mb, int64_t nb, int64_t nnzb,
                                          int64_t rowBlockDim, int64_t colBlockDim, const void* bsrRowPtr,
                                          const void* bsrColInd, const void* bsrValues,
                                          hipsparseIndexType_t bsrRowPtrType, hipsparseIndexType_t bsrColIndType,
                                          hipsparseIndexBase_t idxBase, hipDataType valueType, hipsparseOrder_t order)
{
    return hipsparseCreateBsr(unconst(spMatDescr), mb, nb, nnzb, rowBlockDim, colBlockDim, unconst(bsrRowPtr),
                              unconst(bsrColInd), unconst(bsrValues), bsrRowPtrType, bsrColIndType, idxBase, valueType,
                              order);
}

hipsparseStatus_t hipsparseConstCooGet(hipsparseConstSpMatDescr_t spMatDescr, int64_t* rows, int64_t* cols,
                                       int64_t* nnz, const void** cooRowInd, const void** cooColInd,
                                       const void** cooValues, hipsparseIndexType_t* idxType,
                                       hipsparseIndexBase_t* idxBase, hipDataType* valueType)
{
    return hipsparseCooGet(unconst(spMatDescr), rows, cols, nnz, unconst(cooRowInd), unconst(cooColInd),
                           unconst(cooValues), idxType, idxBase, valueType);
}

hipsparseStatus_t hipsparseConstCsrGet(hipsparseConstSpMatDescr_t spMatDescr, int64_t* rows, int64_t* cols,
                                       int64_t* nnz, const void** csrRowOffsets, const void** csrColInd,
                                       const void** csrValues, hipsparseIndexType_t* csrRowOffsetsType,
                                       hipsparseIndexType_t* csrColIndType, hipsparseIndexBase_t* idxBase,
                                       hipDataType* valueType)
{
    return hipsparseCsrGet(unconst(spMatDescr), rows, cols, nnz, unconst(csrRowOffsets), unconst(csrColInd),
                           unconst(csrValues), csrRowOffsetsType, csrColIndType, idxBase, valueType);
}

hipsparseStatus_t hipsparseConstCscGet(hipsparseConstSpMatDescr_t spMatDescr, int64_t* rows, int64_t* cols,
                                       int64_t* nnz, const void** cscColOffsets, const void** cscRowInd,
                                       const void** cscValues, hipsparseIndexType_t* cscColOffsetsType,
                                       hipsparseIndexType_t* cscRowIndType, hipsparseIndexBase_t* idxBase,
                                       hipDataType* valueType)
{
    return hipsparseCscGet(unconst(spMatDescr), rows, cols, nnz, unconst(cscColOffsets), unconst(cscRowInd),
                           unconst(cscValues), cscColOffsetsType, cscRowIndType, idxBase, valueType);
}

hipsparseStatus_t hipsparseConstBlockedEllGet(hipsparseConstSpMatDescr_t spMatDescr, int64_t* rows, int64_t* cols,
                                              int64_t* ellBlockSize, int64_t* ellCols, const void** ellColInd,
                                              const void** ellValue, hipsparseIndexType_t* ellIdxType,
                                              hipsparseIndexBase_t* idxBase, hipDataType* valueType)
{
    return hipsparseBlockedEllGet(unconst(spMatDescr), rows, cols, ellBlockSize, ellCols, unconst(ellColInd),
                                  unconst(ellValue), ellIdxType, idxBase, valueType);
}

hipsparseStatus_t hipsparseConstSpMatGetValues(hipsparseConstSpMatDescr_t spMatDescr, const void** values)
{
    return hipsparseSpMatGetValues(unconst(spMatDescr), unconst(values));
}

hipsparseStatus_t hipsparseCreateConstDnVec(hipsparseConstDnVecDescr_t* dnVecDescr, int64_t size, const void* values,
                                            hipDataType valueType)
{
    return hipsparseCreateDnVec(unconst(dnVecDescr), size, unconst(values), valueType);
}

hipsparseStatus_t hipsparseConstDnVecGet(hipsparseConstDnVecDescr_t dnVecDescr, int64_t* size, const void** values,
                                         hipDataType* valueType)
{
    return hipsparseDnVecGet(unconst(dnVecDescr), size, unconst(values), valueType);
}

hipsparseStatus_t hipsparseConstDnVecGetValues(hipsparseConstDnVecDescr_t dnVecDescr, const void** values)
{
    return hipsparseDnVecGetValues(unconst(dnVecDescr), unconst(values));
}

hipsparseStatus_t hipsparseCreateConstDnMat(hipsparseConstDnMatDescr_t* dnMatDescr, int64_t rows, int64_t cols,
                                            int64_t ld, const void* values, hipDataType valueType,
                                            hipsparseOrder_t order)
{
    return hipsparseCreateDnMat(unconst(dnMatDescr), rows, cols, ld, unconst(values), valueType, order);
}

hipsparseStatus_t hipsparseConstDnMatGet(hipsparseConstDnMatDescr_t dnMatDescr, int64_t* rows, int64_t* cols,
                                         int64_t* ld, const void** values, hipDataType* valueType,
                                         hipsparseOrder_t* order)
{
    return hipsparseDnMatGet(unconst(dnMatDescr), rows, cols, ld, unconst(values), valueType, order);
}

hipsparseStatus_t hipsparseConstDnMatGetValues(hipsparseConstDnMatDescr_t dnMatDescr, const void** values)
{
    return hipsparseDnMatGetValues(unconst(dnMatDescr), unconst(values));
}
