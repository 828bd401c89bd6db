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

matrix_view as_csr(index_array offsets, int m, int nnz)
{
    return view_of(csr_view{m, 0, nnz, offsets, {}, {}});
}

matrix_view as_coo(index_array rows, int m, int nnz)
{
    return view_of(coo_view{m, 0, nnz, rows, {}, {}});
}

void copy_rows(call c, const matrix_view& from, const matrix_view& to)
{
    require_apart(to, from);
    run(c.ctx, {operation::copy_rows, from, to});
}

} // namespace

hipsparseStatus_t hipsparseXcsr2coo(hipsparseHandle_t handle, const int* csrRowPtr, int nnz, int m, int* cooRowInd,
                                    hipsparseIndexBase_t idxBase)
{
    return api_call(handle, [&](call c) {
        if (check_arguments(csrRowPtr, cooRowInd, nnz, m, idxBase) && nnz > 0) {
            const index_array offsets(csrRowPtr, idxBase);
            check_offsets(c.ctx, offsets, m, "csrRowPtr", nnz);
            copy_rows(c, as_csr(offsets, m, nnz), as_coo(index_array(cooRowInd, idxBase), m, nnz));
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
            copy_rows(c, as_coo(rows, m, nnz), as_csr(offsets, m, nnz));
        }
    });
}
