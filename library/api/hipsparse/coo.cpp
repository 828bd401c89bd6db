// Between row offsets and row indices.
#include "api/hipsparse/entry.hpp"

using namespace sprocket::front;

namespace {

/// Returns whether the matrix has rows.
bool check_arguments(const int* offsets, const int* row_indices, int nnz, int m, hipsparseIndexBase_t base)
{
    require_non_negative(nnz, "nnz");
    require_non_negative(m, "m");
    require_valid(base, "idxBase");
    if (m > 0) {
        require_non_null(offsets, "csrRowPtr");
        require_array(row_indices, nnz, "cooRowInd");
    }
    return m > 0;
}

} // namespace

hipsparseStatus_t hipsparseXcsr2coo(hipsparseHandle_t handle, const int* csrRowPtr, int nnz, int m, int* cooRowInd,
                                    hipsparseIndexBase_t idxBase)
{
    return api_call(handle, [&](call c) {
        if (check_arguments(csrRowPtr, cooRowInd, nnz, m, idxBase) && nnz > 0) {
            const index_array offsets(csrRowPtr, idxBase);
            check_offsets(c.ctx, offsets, m, "csrRowPtr", nnz);
            offsets_to_rows(c.ctx, offsets, m, nnz, index_array(cooRowInd, idxBase));
        }
    });
}

hipsparseStatus_t hipsparseXcoo2csr(hipsparseHandle_t handle, const int* cooRowInd, int nnz, int m, int* csrRowPtr,
                                    hipsparseIndexBase_t idxBase)
{
    return api_call(handle, [&](call c) {
        const bool has_rows = check_arguments(csrRowPtr, cooRowInd, nnz, m, idxBase);
        const index_array offsets(csrRowPtr, idxBase);
        if (nnz == 0) {
            write_empty_offsets(c.ctx, offsets, m);
        } else if (has_rows) {
            require_fit(nnz, offsets);
            const index_array rows(cooRowInd, idxBase);
            check_indices(c.ctx, rows, nnz, m, {"cooRowInd"}, SPROCKET_SORTED);
            rows_to_offsets(c.ctx, rows, nnz, m, offsets);
        }
    });
}
