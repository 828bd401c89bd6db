// Dot products of a sparse vector x and a dense vector y.
#include "api/hipsparse/entry.hpp"

using namespace sprocket::front;

namespace {

void dot_typed(call c, bool conjugate, int nnz, value_array x, const int* positions, value_array y, void* result,
               hipsparseIndexBase_t base)
{
    require_non_negative(nnz, "nnz");
    require_valid(base, "idxBase");
    require_non_null(result, "result");
    require_array(x.data, nnz, "xVal");
    require_array(positions, nnz, "xInd");
    require_array(y.data, nnz, "y");
    check_indices(c.ctx, index_array(positions, base), nnz, extent::unbounded, {"xInd"});
    routines_of(c.ctx).dot(c.ctx, SPROCKET_PLUS_TIMES, {nnz, x, true, index_array(positions, base)}, conjugate, {0, y},
                           {result, nullptr, c.scalars_on_device}, nullptr);
    if (c.scalars_on_device && !c.ctx.is_capturing()) {
        c.ctx.wait();
    }
}

struct generic_dot {
    vector_view x;
    vector_view y;
    value_type type; ///< of the result
};

generic_dot read_dot(hipsparseOperation_t operation, hipsparseConstSpVecDescr_t vecX, hipsparseConstDnVecDescr_t vecY,
                     const void* result, hipDataType compute_type)
{
    require_valid(operation, "opX");
    require_valid(compute_type, "computeType");
    const sparse_vector x = read_sparse_vector(vecX, "vecX");
    const dense_vector y = read_dense_vector(vecY, "vecY");
    require_non_null(result, "result");
    const value_type type = value_type_of(compute_type, "computeType", {SPROCKET_INT32});
    const value_type stored = value_or_small_type_of(x.data_type, "vecX");
    require(y.data_type == x.data_type, "vecY must have the value type of vecX", SPROCKET_NOT_SUPPORTED);
    require(stored == type || small_widens_to(stored, type), "the value type of vecX does not go with computeType",
            SPROCKET_NOT_SUPPORTED);
    require(!is_complex(type) || operation != HIPSPARSE_OPERATION_TRANSPOSE, "opX is TRANSPOSE, and vecX is complex",
            SPROCKET_NOT_SUPPORTED);
    require_array(y.values, x.entries, "the array of vecY");
    return {{x.entries, {x.values, stored}, true, {x.indices, is_wide(x.index_type, "vecX"), x.base}},
            {y.size, {y.values, stored}},
            type};
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define SPROCKET_DEFINE_DOT(NAME, T, CONJUGATE)                                                                        \
    hipsparseStatus_t hipsparse##NAME(hipsparseHandle_t handle, int nnz, const T* xVal, const int* xInd, const T* y,   \
                                      T* result, hipsparseIndexBase_t idxBase)                                         \
    {                                                                                                                  \
        return api_call(handle, dot_typed, CONJUGATE, nnz, typed(xVal), xInd, typed(y), result, idxBase);              \
    }
// NOLINTEND(bugprone-macro-parentheses)
#define SPROCKET_DEFINE_DOTI(X, T) SPROCKET_DEFINE_DOT(X##doti, T, false)
SPROCKET_FOR_ALL_TYPES(SPROCKET_DEFINE_DOTI)
SPROCKET_DEFINE_DOT(Cdotci, hipComplex, true)
SPROCKET_DEFINE_DOT(Zdotci, hipDoubleComplex, true)

hipsparseStatus_t hipsparseSpVV_bufferSize(hipsparseHandle_t handle, hipsparseOperation_t opX,
                                           hipsparseConstSpVecDescr_t vecX, hipsparseConstDnVecDescr_t vecY,
                                           void* result, hipDataType computeType, size_t* bufferSize)
{
    return api_call(handle, [&](call c) {
        require_non_null(bufferSize, "bufferSize");
        read_dot(opX, vecX, vecY, result, computeType);
        *bufferSize = routines_of(c.ctx).reduce_bytes();
    });
}

hipsparseStatus_t hipsparseSpVV(hipsparseHandle_t handle, hipsparseOperation_t opX, hipsparseConstSpVecDescr_t vecX,
                                hipsparseConstDnVecDescr_t vecY, void* result, hipDataType computeType,
                                void* externalBuffer)
{
    return api_call(handle, [&](call c) {
        const auto [x, y, type] = read_dot(opX, vecX, vecY, result, computeType);
        require_array(externalBuffer, x.entries.bound, "externalBuffer");
        check_indices(c.ctx, x.indices, x.entries.bound, y.entries.bound, {"indices", nullptr, "vecX"});
        const destination to{result, nullptr, c.scalars_on_device};
        void* const buffer = x.entries.bound != 0 ? externalBuffer : nullptr;
        if (x.values.type == type) {
            routines_of(c.ctx).dot(c.ctx, SPROCKET_PLUS_TIMES, x, opX == HIPSPARSE_OPERATION_CONJUGATE_TRANSPOSE, y, to,
                                   buffer);
        } else {
            routines_of(c.ctx).dot_widened(c.ctx, x, y.values, type, to, buffer);
        }
    });
}
