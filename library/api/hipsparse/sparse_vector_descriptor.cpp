// The generic API's sparse vector.
#include "api/hipsparse/descriptors.hpp"

using namespace sprocket::front;

namespace {

sparse_vector& vector_at(hipsparseConstSpVecDescr_t descriptor)
{
    return object_at<sparse_vector>(descriptor, "spVecDescr");
}

} // namespace

sparse_vector sprocket::front::read_sparse_vector(hipsparseConstSpVecDescr_t descriptor, const char* name)
{
    return object_at<sparse_vector>(descriptor, name);
}

hipsparseStatus_t hipsparseCreateSpVec(hipsparseSpVecDescr_t* spVecDescr, int64_t size, int64_t nnz, void* indices,
                                       void* values, hipsparseIndexType_t idxType, hipsparseIndexBase_t idxBase,
                                       hipDataType valueType)
{
    return api_call([&] {
        require_non_negative(size, "size");
        require_non_negative(nnz, "nnz");
        require_at_most(nnz, size, "nnz");
        require_valid(idxType, "idxType");
        require_valid(idxBase, "idxBase");
        require_valid(valueType, "valueType");
        require_array(indices, nnz, "indices");
        require_array(values, nnz, "values");
        create(spVecDescr, "spVecDescr", sparse_vector{size, nnz, indices, values, idxType, idxBase, valueType});
    });
}

hipsparseStatus_t hipsparseDestroySpVec(hipsparseConstSpVecDescr_t spVecDescr)
{
    return api_call([&] { delete &vector_at(spVecDescr); });
}

hipsparseStatus_t hipsparseSpVecGet(hipsparseSpVecDescr_t spVecDescr, int64_t* size, int64_t* nnz, void** indices,
                                    void** values, hipsparseIndexType_t* idxType, hipsparseIndexBase_t* idxBase,
                                    hipDataType* valueType)
{
    return api_call([&] {
        const auto& a = vector_at(spVecDescr);
        write_outputs(SPROCKET_OUTPUT(size, a.size), SPROCKET_OUTPUT(nnz, a.entries),
                      SPROCKET_OUTPUT(indices, a.indices), SPROCKET_OUTPUT(values, a.values),
                      SPROCKET_OUTPUT(idxType, a.index_type), SPROCKET_OUTPUT(idxBase, a.base),
                      SPROCKET_OUTPUT(valueType, a.data_type));
    });
}

hipsparseStatus_t hipsparseSpVecGetIndexBase(hipsparseConstSpVecDescr_t spVecDescr, hipsparseIndexBase_t* idxBase)
{
    return api_call([&] { write_outputs(SPROCKET_OUTPUT(idxBase, vector_at(spVecDescr).base)); });
}

hipsparseStatus_t hipsparseSpVecGetValues(hipsparseSpVecDescr_t spVecDescr, void** values)
{
    return get_values<sparse_vector>(spVecDescr, "spVecDescr", values);
}

hipsparseStatus_t hipsparseSpVecSetValues(hipsparseSpVecDescr_t spVecDescr, void* values)
{
    return set_values<sparse_vector>(spVecDescr, "spVecDescr", values);
}
