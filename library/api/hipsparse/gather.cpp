// Gather and scatter between a dense vector y and a sparse vector x.
#include "api/hipsparse/entry.hpp"

using namespace sprocket::front;

namespace {

using mover = routines::mover routines::*;

void move_values(context& ctx, mover move, value_array y, index_array positions, extent count, value_array x)
{
    const bool scatters = move == &routines::scatter;
    (routines_of(ctx).*move)(ctx, scatters ? x : y, positions, count, scatters ? y : x);
}

void move_typed(call c, mover move, int nnz, value_array y, value_array x, const int* positions,
                hipsparseIndexBase_t base)
{
    require_non_negative(nnz, "nnz");
    require_valid(base, "idxBase");
    require_array(y.data, nnz, "y");
    require_array(x.data, nnz, "xVal");
    require_array(positions, nnz, "xInd");
    check_indices(c.ctx, index_array(positions, base), nnz, extent::unbounded, {"xInd"});
    move_values(c.ctx, move, y, index_array(positions, base), nnz, x);
}

void move_generic(call c, mover move, hipsparseConstDnVecDescr_t dense, hipsparseConstSpVecDescr_t sparse)
{
    const dense_vector y = read_dense_vector(dense, "vecY");
    const sparse_vector x = read_sparse_vector(sparse, "vecX");
    const value_type type = value_or_small_type_of(x.data_type, "vecX");
    const bool wide = is_wide(x.index_type, "vecX");
    if (y.data_type != x.data_type) {
        refuse("vecY", "must have the value type of vecX", SPROCKET_NOT_SUPPORTED);
    }
    require_array(y.values, x.entries, "the array of vecY");
    const index_array positions(x.indices, wide, x.base);
    check_indices(c.ctx, positions, x.entries, y.size, {"indices", nullptr, "vecX"});
    move_values(c.ctx, move, {y.values, type}, positions, x.entries, {x.values, type});
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define SPROCKET_DEFINE_GATHER(X, T)                                                                                   \
    hipsparseStatus_t hipsparse##X##gthr(hipsparseHandle_t handle, int nnz, const T* y, T* xVal, const int* xInd,      \
                                         hipsparseIndexBase_t idxBase)                                                 \
    {                                                                                                                  \
        return api_call(handle, move_typed, &routines::gather, nnz, typed(y), typed(xVal), xInd, idxBase);             \
    }                                                                                                                  \
    hipsparseStatus_t hipsparse##X##gthrz(hipsparseHandle_t handle, int nnz, T* y, T* xVal, const int* xInd,           \
                                          hipsparseIndexBase_t idxBase)                                                \
    {                                                                                                                  \
        return api_call(handle, move_typed, &routines::gather_and_clear, nnz, typed(y), typed(xVal), xInd, idxBase);   \
    }                                                                                                                  \
    hipsparseStatus_t hipsparse##X##sctr(hipsparseHandle_t handle, int nnz, const T* xVal, const int* xInd, T* y,      \
                                         hipsparseIndexBase_t idxBase)                                                 \
    {                                                                                                                  \
        return api_call(handle, move_typed, &routines::scatter, nnz, typed(y), typed(xVal), xInd, idxBase);            \
    }
// NOLINTEND(bugprone-macro-parentheses)
SPROCKET_FOR_ALL_TYPES(SPROCKET_DEFINE_GATHER)

hipsparseStatus_t hipsparseGather(hipsparseHandle_t handle, hipsparseConstDnVecDescr_t vecY, hipsparseSpVecDescr_t vecX)
{
    return api_call(handle, move_generic, &routines::gather, vecY, vecX);
}

hipsparseStatus_t hipsparseScatter(hipsparseHandle_t handle, hipsparseConstSpVecDescr_t vecX,
                                   hipsparseDnVecDescr_t vecY)
{
    return api_call(handle, move_generic, &routines::scatter, vecY, vecX);
}
