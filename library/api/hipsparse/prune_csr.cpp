// pruneCsr2csr, by threshold and by percentage, and compression.
#include "api/hipsparse/selection.hpp"

using namespace sprocket::front;

namespace {

constexpr array_names source_names{"csrRowPtrA", "csrColIndA", "csrValA"};
constexpr array_names target_names{"csrRowPtrC", "csrColIndC", "csrValC"};

struct csr_argument {
    int m;
    int n;
    int nnz;
    hipsparseMatDescr_t descr;
    compressed_arrays arrays;

    void check_sizes() const
    {
        require_shape(m, n);
        require_non_negative(nnz, "nnzA");
    }

    bool has_zero_dimension() const { return m == 0 || n == 0; }

    csr_view checked_view() const
    {
        const csr_view a = arrays.view(m, n, nnz, read_traits(descr, "descrA").base);
        require_arrays(a, source_names);
        return a;
    }

    /// With a zero dimension, a count above zero means that the arrays cannot be trusted to have any length.
    void write_empty_result(context& ctx, index_array offsets) const
    {
        if (nnz == 0) {
            write_empty_offsets(ctx, offsets, m);
        }
    }
};

void check_scalars(const csr_argument& source, const pruning& keep)
{
    source.check_sizes();
    keep.check_scalar();
}

csr_view check_inputs(const csr_argument& source, const pruning& keep, hipsparseMatDescr_t target_descr)
{
    require_non_null(target_descr, "descrC");
    keep.check_pointer();
    return source.checked_view();
}

void size(call c, const csr_argument& source, const pruning& keep, hipsparseMatDescr_t target_descr, std::size_t* bytes)
{
    check_scalars(source, keep);
    require_non_null(bytes, "bufferSize");
    if (source.has_zero_dimension()) {
        *bytes = empty_input_bytes;
        return;
    }
    const csr_view a = check_inputs(source, keep, target_descr);
    *bytes = keep.buffer_bytes(c, view_of(a));
}

void count(call c, const csr_argument& source, const pruning& keep, hipsparseMatDescr_t target_descr, int* row_offsets,
           int* total, void* buffer)
{
    check_scalars(source, keep);
    const index_array offsets(row_offsets, base_or_zero(target_descr));
    const auto write_empty = [&] {
        source.write_empty_result(c.ctx, offsets);
        write_total(c, total, 0);
    };
    if (source.has_zero_dimension()) {
        return write_empty();
    }
    const csr_view a = check_inputs(source, keep, target_descr);
    require_non_null(total, "nnzTotalDevHostPtr");
    require_non_null(row_offsets, target_names.offsets);
    if (source.nnz == 0) {
        return write_empty();
    }
    require_non_null(buffer, "buffer");
    if (dialect.refuses_negative_csr_threshold) {
        keep.check_sign(c, a.values.type);
    }
    check_input(c.ctx, a, source_names);

    keep.count(c, view_of(a), offsets, total, buffer);
}

void fill(call c, const csr_argument& source, const pruning& keep, hipsparseMatDescr_t target_descr,
          const compressed_arrays& arrays, void* buffer)
{
    check_scalars(source, keep);
    if (source.has_zero_dimension()) {
        return;
    }
    const csr_view a = check_inputs(source, keep, target_descr);
    const csr_view target = arrays.view(a.rows, a.columns, extent::unbounded, base_or_zero(target_descr));
    if (source.nnz == 0) {
        return require_paired_arrays(target, target_names);
    }
    require_non_null(buffer, "buffer");
    if (!require_arrays_unless_empty(c.ctx, target, target_names)) {
        return;
    }
    check_input(c.ctx, a, source_names);
    check_offsets(c.ctx, target.offsets, target.rows, target_names.offsets);

    keep.fill(c, view_of(a), target, buffer);
}

double real_part(double tolerance)
{
    return tolerance;
}

template <class Complex, class = decltype(Complex::x)>
double real_part(const Complex& tolerance)
{
    return tolerance.x;
}

selection checked_compression_rule(value_type type, double tolerance)
{
    if (tolerance < 0) {
        refuse("tol", "is negative");
    }
    return selection::of(keys_above(type, tolerance));
}

void count_compressed(call c, int m, hipsparseMatDescr_t descr, const compressed_arrays& arrays, int* counts,
                      int* total, double tolerance)
{
    require_non_negative(m, "m");
    const selection rule = checked_compression_rule(arrays.values.type, tolerance);
    if (m == 0) {
        return write_total(c, total, 0);
    }
    const csr_view a = arrays.view(m, INT32_MAX, 0, read_traits(descr, "descrA").base).counted_on_device();
    require_non_null(total, "nnzC");
    require_non_null(arrays.offsets, source_names.offsets);
    require_non_null(counts, "nnzPerRow");
    if (!require_array_unless_empty(c.ctx, a.values.data, a.offsets, m, source_names.values)) {
        c.ctx.clear(counts, m * sizeof(int));
        return write_total(c, total, 0);
    }
    check_offsets(c.ctx, a.offsets, m, source_names.offsets);

    deliver_total(c, total, a.offsets.limit(), a.offsets.base, [&](index_array sum) {
        run(c.ctx, {operation::count_per_row, view_of(a), counted_into(index_array(counts), sum), nullptr, rule});
    });
}

void compress(call c, const csr_argument& source, const int* counts, const compressed_arrays& arrays, double tolerance)
{
    source.check_sizes();
    const selection rule = checked_compression_rule(arrays.values.type, tolerance);
    const csr_view target = arrays.view(source.m, source.n, extent::unbounded, base_or_zero(source.descr));
    if (source.has_zero_dimension()) {
        return source.write_empty_result(c.ctx, target.offsets);
    }
    const csr_view a = source.checked_view();
    require_non_null(counts, "nnzPerRow");
    require_paired_arrays(target, target_names);
    if (source.nnz == 0 || !require_arrays_unless_none_counted(c.ctx, target, counts, target_names)) {
        return write_empty_offsets(c.ctx, target.offsets, a.rows);
    }
    check_input(c.ctx, a, source_names);
    check_indices(c.ctx, index_array(counts), a.rows, a.entries.bound + 1, {"nnzPerRow"});

    require_apart(view_of(target), view_of(a));
    routines_of(c.ctx).counts_to_offsets(c.ctx, index_array(counts), a.rows, target.offsets);
    run(c.ctx, {operation::filter_counted, view_of(a), view_of(target), nullptr, rule});
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define SPROCKET_SIZE_BY_THRESHOLD(X, T, suffix)                                                                       \
    hipsparseStatus_t hipsparse##X##pruneCsr2csr##suffix(                                                              \
        hipsparseHandle_t handle, int m, int n, int nnzA, hipsparseMatDescr_t descrA, const T* csrValA,                \
        const int* csrRowPtrA, const int* csrColIndA, const T* threshold, hipsparseMatDescr_t descrC, const T*,        \
        const int*, const int*, size_t* bufferSize)                                                                    \
    {                                                                                                                  \
        return api_call(handle, size, csr_argument{m, n, nnzA, descrA, {csrRowPtrA, csrColIndA, typed(csrValA)}},      \
                        pruning::by_threshold(threshold), descrC, bufferSize);                                         \
    }
#define SPROCKET_PRUNE_BY_THRESHOLD(X, T)                                                                              \
    SPROCKET_SIZE_BY_THRESHOLD(X, T, _bufferSize)                                                                      \
    SPROCKET_SIZE_BY_THRESHOLD(X, T, _bufferSizeExt)                                                                   \
    hipsparseStatus_t hipsparse##X##pruneCsr2csrNnz(                                                                   \
        hipsparseHandle_t handle, int m, int n, int nnzA, hipsparseMatDescr_t descrA, const T* csrValA,                \
        const int* csrRowPtrA, const int* csrColIndA, const T* threshold, hipsparseMatDescr_t descrC, int* csrRowPtrC, \
        int* nnzTotalDevHostPtr, void* buffer)                                                                         \
    {                                                                                                                  \
        return api_call(handle, count, csr_argument{m, n, nnzA, descrA, {csrRowPtrA, csrColIndA, typed(csrValA)}},     \
                        pruning::by_threshold(threshold), descrC, csrRowPtrC, nnzTotalDevHostPtr, buffer);             \
    }                                                                                                                  \
    hipsparseStatus_t hipsparse##X##pruneCsr2csr(                                                                      \
        hipsparseHandle_t handle, int m, int n, int nnzA, hipsparseMatDescr_t descrA, const T* csrValA,                \
        const int* csrRowPtrA, const int* csrColIndA, const T* threshold, hipsparseMatDescr_t descrC, T* csrValC,      \
        const int* csrRowPtrC, int* csrColIndC, void* buffer)                                                          \
    {                                                                                                                  \
        return api_call(handle, fill, csr_argument{m, n, nnzA, descrA, {csrRowPtrA, csrColIndA, typed(csrValA)}},      \
                        pruning::by_threshold(threshold), descrC,                                                      \
                        compressed_arrays{csrRowPtrC, csrColIndC, typed(csrValC)}, buffer);                            \
    }
// NOLINTEND(bugprone-macro-parentheses)

SPROCKET_FOR_REAL_TYPES(SPROCKET_PRUNE_BY_THRESHOLD)

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define SPROCKET_SIZE_BY_PERCENTAGE(X, T, suffix)                                                                      \
    hipsparseStatus_t hipsparse##X##pruneCsr2csrByPercentage##suffix(                                                  \
        hipsparseHandle_t handle, int m, int n, int nnzA, hipsparseMatDescr_t descrA, const T* csrValA,                \
        const int* csrRowPtrA, const int* csrColIndA, T percentage, hipsparseMatDescr_t descrC, const T*, const int*,  \
        const int*, pruneInfo_t info, size_t* bufferSize)                                                              \
    {                                                                                                                  \
        return api_call(handle, size, csr_argument{m, n, nnzA, descrA, {csrRowPtrA, csrColIndA, typed(csrValA)}},      \
                        pruning::by_percentage(percentage, info), descrC, bufferSize);                                 \
    }
#define SPROCKET_PRUNE_BY_PERCENTAGE(X, T)                                                                             \
    SPROCKET_SIZE_BY_PERCENTAGE(X, T, _bufferSize)                                                                     \
    SPROCKET_SIZE_BY_PERCENTAGE(X, T, _bufferSizeExt)                                                                  \
    hipsparseStatus_t hipsparse##X##pruneCsr2csrNnzByPercentage(                                                       \
        hipsparseHandle_t handle, int m, int n, int nnzA, hipsparseMatDescr_t descrA, const T* csrValA,                \
        const int* csrRowPtrA, const int* csrColIndA, T percentage, hipsparseMatDescr_t descrC, int* csrRowPtrC,       \
        int* nnzTotalDevHostPtr, pruneInfo_t info, void* buffer)                                                       \
    {                                                                                                                  \
        return api_call(handle, count, csr_argument{m, n, nnzA, descrA, {csrRowPtrA, csrColIndA, typed(csrValA)}},     \
                        pruning::by_percentage(percentage, info), descrC, csrRowPtrC, nnzTotalDevHostPtr, buffer);     \
    }                                                                                                                  \
    hipsparseStatus_t hipsparse##X##pruneCsr2csrByPercentage(                                                          \
        hipsparseHandle_t handle, int m, int n, int nnzA, hipsparseMatDescr_t descrA, const T* csrValA,                \
        const int* csrRowPtrA, const int* csrColIndA, T percentage, hipsparseMatDescr_t descrC, T* csrValC,            \
        const int* csrRowPtrC, int* csrColIndC, pruneInfo_t info, void* buffer)                                        \
    {                                                                                                                  \
        return api_call(handle, fill, csr_argument{m, n, nnzA, descrA, {csrRowPtrA, csrColIndA, typed(csrValA)}},      \
                        pruning::by_percentage(percentage, info), descrC,                                              \
                        compressed_arrays{csrRowPtrC, csrColIndC, typed(csrValC)}, buffer);                            \
    }
// NOLINTEND(bugprone-macro-parentheses)

SPROCKET_FOR_REAL_TYPES(SPROCKET_PRUNE_BY_PERCENTAGE)

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define SPROCKET_COMPRESS(X, T)                                                                                        \
    hipsparseStatus_t hipsparse##X##nnz_compress(hipsparseHandle_t handle, int m, hipsparseMatDescr_t descrA,          \
                                                 const T* csrValA, const int* csrRowPtrA, int* nnzPerRow, int* nnzC,   \
                                                 T tol)                                                                \
    {                                                                                                                  \
        return api_call(handle, count_compressed, m, descrA, compressed_arrays{csrRowPtrA, nullptr, typed(csrValA)},   \
                        nnzPerRow, nnzC, real_part(tol));                                                              \
    }                                                                                                                  \
    hipsparseStatus_t hipsparse##X##csr2csr_compress(                                                                  \
        hipsparseHandle_t handle, int m, int n, hipsparseMatDescr_t descrA, const T* csrValA, const int* csrColIndA,   \
        const int* csrRowPtrA, int nnzA, const int* nnzPerRow, T* csrValC, int* csrColIndC, int* csrRowPtrC, T tol)    \
    {                                                                                                                  \
        return api_call(handle, compress, csr_argument{m, n, nnzA, descrA, {csrRowPtrA, csrColIndA, typed(csrValA)}},  \
                        nnzPerRow, compressed_arrays{csrRowPtrC, csrColIndC, typed(csrValC)}, real_part(tol));         \
    }
// NOLINTEND(bugprone-macro-parentheses)

SPROCKET_FOR_ALL_TYPES(SPROCKET_COMPRESS)
