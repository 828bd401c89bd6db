// The sorts, and the pair that sorts CSR and undoes it.
#include "api/hipsparse/entry.hpp"
#include "api/hipsparse/info.hpp"
#include "backends/workspace.hpp"

using namespace sprocket::front;

namespace {

struct sort_shape {
    int m;
    int n;
    int nnz;

    /// Returns whether there is anything to sort.
    bool check() const
    {
        require_shape(m, n);
        require_non_negative(nnz, "nnz");
        return m > 0 && n > 0 && nnz > 0;
    }

    /// csru2csr and its relatives alone refuse entries in a matrix that has no room for them.
    bool check_strictly() const
    {
        const bool has_work = check();
        require(has_work || nnz == 0, "nnz must be 0 when m or n is");
        return has_work;
    }
};

/// A permutation travels as the values of the matrix.
value_array as_values(const int* permutation)
{
    return {permutation, permutation != nullptr ? SPROCKET_INT32 : SPROCKET_PATTERN};
}

/// Size queries do not learn whether there will be one.
value_array any_permutation()
{
    return {nullptr, SPROCKET_INT32};
}

csr_view checked_lines(sort_shape shape, hipsparseDirection_t direction, const compressed_arrays& arrays, int base)
{
    const bool by_row = direction == HIPSPARSE_DIRECTION_ROW;
    const csr_view a = arrays.view(by_row ? shape.m : shape.n, by_row ? shape.n : shape.m, shape.nnz, base);
    require_arrays(a, names_for(direction));
    return a;
}

step sort_in_place(const csr_view& a, void* buffer = nullptr)
{
    return {operation::sort_rows, view_of(a), view_of(a), buffer};
}

step sort_in_place(const coo_view& a, void* buffer = nullptr)
{
    return {operation::sort, view_of(a), view_of(a), buffer};
}

std::size_t permuting_sort_bytes(const context& ctx, csr_view a)
{
    a.values = any_permutation();
    return scratch_bytes(ctx, sort_in_place(a));
}

void size_compressed(call c, sort_shape shape, hipsparseDirection_t direction, const compressed_arrays& arrays,
                     std::size_t* bytes)
{
    const bool has_work = shape.check();
    require_non_null(bytes, "bufferSize");
    *bytes = has_work ? permuting_sort_bytes(c.ctx, checked_lines(shape, direction, arrays, 0)) : 0;
}

void sort_compressed(call c, sort_shape shape, hipsparseDirection_t direction, hipsparseMatDescr_t descr,
                     const compressed_arrays& arrays, void* buffer)
{
    if (shape.check()) {
        const csr_view a = checked_lines(shape, direction, arrays, read_traits(descr, "descrA").base);
        require_non_null(buffer, "buffer");
        check_input(c.ctx, a, names_for(direction));
        run(c.ctx, sort_in_place(a, buffer));
    }
}

/// No base is given, so the view has room for either.
coo_view checked_entries(sort_shape shape, const int* rows, const int* columns, value_array permutation)
{
    require_non_null(rows, "cooRows");
    require_non_null(columns, "cooCols");
    return {shape.m + int64_t{1}, shape.n + int64_t{1}, shape.nnz,
            index_array(rows),    index_array(columns), permutation};
}

void size_coo(call c, sort_shape shape, const int* rows, const int* columns, std::size_t* bytes)
{
    const bool has_work = shape.check();
    require_non_null(bytes, "bufferSize");
    if (!has_work) {
        *bytes = 0;
        return;
    }
    const coo_view a = checked_entries(shape, rows, columns, any_permutation());
    *bytes = greater(scratch_bytes(c.ctx, sort_in_place(a)), scratch_bytes(c.ctx, sort_in_place(a.transposed())));
}

void sort_coo(call c, sort_shape shape, hipsparseDirection_t direction, int* rows, int* columns, int* permutation,
              void* buffer)
{
    if (shape.check()) {
        const coo_view entries = checked_entries(shape, rows, columns, as_values(permutation));
        const coo_view a = direction == HIPSPARSE_DIRECTION_ROW ? entries : entries.transposed();
        require_non_null(buffer, "buffer");
        check_input(c.ctx, entries, {"cooRows", "cooCols"});
        run(c.ctx, sort_in_place(a, buffer));
    }
}

/// One piece of memory serves the sort, and then holds a copy of the array being permuted.
struct reversible_layout {
    void* memory;

    reversible_layout(workspace& from, const context& ctx, const csr_view& a)
        : memory(from.take_bytes(
              greater(static_cast<int64_t>(permuting_sort_bytes(ctx, a)), a.entries.bound * a.values.element_bytes())))
    {
    }

    value_array copy_of(context& ctx, value_array array, int64_t length) const
    {
        ctx.copy(memory, array.data, length * array.element_bytes());
        return {memory, array.type};
    }
};

void size_reversible(call c, sort_shape shape, const compressed_arrays& arrays, csru2csrInfo_t info, std::size_t* bytes)
{
    const bool has_work = shape.check_strictly();
    require_non_null(bytes, "bufferSize");
    if (!has_work) {
        *bytes = empty_input_bytes;
        return;
    }
    require_non_null(info, "info");
    *bytes = bytes_for<reversible_layout>(c.ctx, checked_lines(shape, HIPSPARSE_DIRECTION_ROW, arrays, 0));
}

csr_view check_reversible(call c, sort_shape shape, hipsparseMatDescr_t descr, const compressed_arrays& arrays,
                          csru2csrInfo_t info, void* buffer)
{
    require_non_null(info, "info");
    const csr_view a = checked_lines(shape, HIPSPARSE_DIRECTION_ROW, arrays, read_traits(descr, "descrA").base);
    require_non_null(buffer, "buffer");
    check_input(c.ctx, a, csr_names);
    return a;
}

void sort_reversibly(call c, sort_shape shape, hipsparseMatDescr_t descr, const compressed_arrays& arrays,
                     csru2csrInfo_t info, void* buffer)
{
    if (!shape.check_strictly()) {
        return;
    }
    csr_view a = check_reversible(c, shape, descr, arrays, info, buffer);
    const scratch<reversible_layout> work(c.ctx, buffer, c.ctx, a);
    if (info->length != shape.nnz) {
        require(!c.ctx.is_capturing(), "info must grow for this nnz, so call csru2csr once before capturing it",
                SPROCKET_NOT_SUPPORTED);
        *info = {allocate_lasting(shape.nnz * sizeof(int)), shape.nnz};
    }

    // Until it is whole, csr2csru must not scatter by it.
    info->length = 0;
    const int* const permutation = static_cast<int*>(info->permutation.get());
    routines_of(c.ctx).fill_sequence(c.ctx, index_array(permutation), shape.nnz, 0, 1);
    a.values = as_values(permutation);
    run(c.ctx, sort_in_place(a, work->memory));
    routines_of(c.ctx).gather(c.ctx, work->copy_of(c.ctx, arrays.values, shape.nnz), index_array(permutation),
                              shape.nnz, arrays.values);
    info->length = shape.nnz;
}

void undo_sort(call c, sort_shape shape, hipsparseMatDescr_t descr, const compressed_arrays& arrays,
               csru2csrInfo_t info, void* buffer)
{
    if (!shape.check_strictly()) {
        return;
    }
    const csr_view a = check_reversible(c, shape, descr, arrays, info, buffer);
    require(info->length == shape.nnz, "info holds no permutation of length nnz; csru2csr leaves one");

    const scratch<reversible_layout> work(c.ctx, buffer, c.ctx, a);
    const index_array permutation(static_cast<int*>(info->permutation.get()));
    for (const value_array array : {as_values(arrays.indices), arrays.values}) {
        routines_of(c.ctx).scatter(c.ctx, work->copy_of(c.ctx, array, shape.nnz), permutation, shape.nnz, array);
    }
}

} // namespace

hipsparseStatus_t hipsparseCreateIdentityPermutation(hipsparseHandle_t handle, int n, int* p)
{
    return api_call(handle, [&](call c) {
        require_non_negative(n, "n");
        require_array(p, n, "p");
        routines_of(c.ctx).fill_sequence(c.ctx, index_array(p), n, 0, 1);
    });
}

hipsparseStatus_t hipsparseXcsrsort_bufferSizeExt(hipsparseHandle_t handle, int m, int n, int nnz, const int* csrRowPtr,
                                                  const int* csrColInd, size_t* bufferSize)
{
    return api_call(handle, size_compressed, sort_shape{m, n, nnz}, HIPSPARSE_DIRECTION_ROW,
                    compressed_arrays{csrRowPtr, csrColInd}, bufferSize);
}

hipsparseStatus_t hipsparseXcsrsort(hipsparseHandle_t handle, int m, int n, int nnz, hipsparseMatDescr_t descrA,
                                    const int* csrRowPtr, int* csrColInd, int* P, void* buffer)
{
    return api_call(handle, sort_compressed, sort_shape{m, n, nnz}, HIPSPARSE_DIRECTION_ROW, descrA,
                    compressed_arrays{csrRowPtr, csrColInd, as_values(P)}, buffer);
}

hipsparseStatus_t hipsparseXcscsort_bufferSizeExt(hipsparseHandle_t handle, int m, int n, int nnz, const int* cscColPtr,
                                                  const int* cscRowInd, size_t* bufferSize)
{
    return api_call(handle, size_compressed, sort_shape{m, n, nnz}, HIPSPARSE_DIRECTION_COLUMN,
                    compressed_arrays{cscColPtr, cscRowInd}, bufferSize);
}

hipsparseStatus_t hipsparseXcscsort(hipsparseHandle_t handle, int m, int n, int nnz, hipsparseMatDescr_t descrA,
                                    const int* cscColPtr, int* cscRowInd, int* P, void* buffer)
{
    return api_call(handle, sort_compressed, sort_shape{m, n, nnz}, HIPSPARSE_DIRECTION_COLUMN, descrA,
                    compressed_arrays{cscColPtr, cscRowInd, as_values(P)}, buffer);
}

hipsparseStatus_t hipsparseXcoosort_bufferSizeExt(hipsparseHandle_t handle, int m, int n, int nnz, const int* cooRows,
                                                  const int* cooCols, size_t* bufferSize)
{
    return api_call(handle, size_coo, sort_shape{m, n, nnz}, cooRows, cooCols, bufferSize);
}

hipsparseStatus_t hipsparseXcoosortByRow(hipsparseHandle_t handle, int m, int n, int nnz, int* cooRows, int* cooCols,
                                         int* P, void* buffer)
{
    return api_call(handle, sort_coo, sort_shape{m, n, nnz}, HIPSPARSE_DIRECTION_ROW, cooRows, cooCols, P, buffer);
}

hipsparseStatus_t hipsparseXcoosortByColumn(hipsparseHandle_t handle, int m, int n, int nnz, int* cooRows, int* cooCols,
                                            int* P, void* buffer)
{
    return api_call(handle, sort_coo, sort_shape{m, n, nnz}, HIPSPARSE_DIRECTION_COLUMN, cooRows, cooCols, P, buffer);
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define SPROCKET_REVERSIBLE_SORT(X, T)                                                                                 \
    hipsparseStatus_t hipsparse##X##csru2csr_bufferSizeExt(hipsparseHandle_t handle, int m, int n, int nnz, T* csrVal, \
                                                           const int* csrRowPtr, int* csrColInd, csru2csrInfo_t info,  \
                                                           size_t* bufferSize)                                         \
    {                                                                                                                  \
        return api_call(handle, size_reversible, sort_shape{m, n, nnz},                                                \
                        compressed_arrays{csrRowPtr, csrColInd, typed(csrVal)}, info, bufferSize);                     \
    }                                                                                                                  \
    hipsparseStatus_t hipsparse##X##csru2csr(hipsparseHandle_t handle, int m, int n, int nnz,                          \
                                             hipsparseMatDescr_t descrA, T* csrVal, const int* csrRowPtr,              \
                                             int* csrColInd, csru2csrInfo_t info, void* buffer)                        \
    {                                                                                                                  \
        return api_call(handle, sort_reversibly, sort_shape{m, n, nnz}, descrA,                                        \
                        compressed_arrays{csrRowPtr, csrColInd, typed(csrVal)}, info, buffer);                         \
    }                                                                                                                  \
    hipsparseStatus_t hipsparse##X##csr2csru(hipsparseHandle_t handle, int m, int n, int nnz,                          \
                                             hipsparseMatDescr_t descrA, T* csrVal, const int* csrRowPtr,              \
                                             int* csrColInd, csru2csrInfo_t info, void* buffer)                        \
    {                                                                                                                  \
        return api_call(handle, undo_sort, sort_shape{m, n, nnz}, descrA,                                              \
                        compressed_arrays{csrRowPtr, csrColInd, typed(csrVal)}, info, buffer);                         \
    }
// NOLINTEND(bugprone-macro-parentheses)

SPROCKET_FOR_ALL_TYPES(SPROCKET_REVERSIBLE_SORT)
