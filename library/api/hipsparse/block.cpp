// CSR to and from block rows, and from block rows to block columns or to another block shape.
#include "api/hipsparse/block_transpose.hpp"
#include "api/hipsparse/entry.hpp"

using namespace sprocket::front;

namespace {

constexpr array_names bsr_names{"bsrRowPtr", "bsrColInd", "bsrVal"};
constexpr array_names bsc_names{"bscColPtr", "bscRowInd", "bscVal"};
constexpr array_names source_names{"bsrRowPtrA", "bsrColIndA", "bsrValA"};
constexpr array_names target_names{"bsrRowPtrC", "bsrColIndC", "bsrValC"};

/// The arguments that make up one matrix, but for its size.
struct operand {
    hipsparseMatDescr_t descriptor;
    value_array values;
    const int* offsets;
    const int* indices;
    int block_height = 1;
    int block_width = 1;

    csr_view view(int64_t rows, int64_t columns, extent entries = extent::unbounded) const
    {
        const int base = base_or_zero(descriptor);
        return {rows, columns, entries, index_array(offsets, base), index_array(indices, base), values};
    }

    block_shape checked_shape(hipsparseDirection_t direction) const
    {
        require_valid(direction, "dirA");
        require_at_least(block_height, 1, "the height of a block");
        require_at_least(block_width, 1, "the width of a block");
        return {block_height, block_width, direction == HIPSPARSE_DIRECTION_COLUMN};
    }

    bsr_view checked_blocks(hipsparseDirection_t direction, int mb, int nb, int64_t nnzb = extent::unbounded) const
    {
        require_non_negative(mb, "mb");
        require_non_negative(nb, "nb");
        require_non_negative(nnzb, "nnzb");
        return {view(mb, nb, nnzb), checked_shape(direction)};
    }

    /// The blocks that cover a matrix of this size.
    bsr_view checked_cover(hipsparseDirection_t direction, int64_t rows, int64_t columns) const
    {
        const block_shape shape = checked_shape(direction);
        return {view(divide_up(rows, shape.rows), divide_up(columns, shape.columns)), shape};
    }

    bsr_view checked_cover(hipsparseDirection_t direction, const bsr_view& a) const
    {
        return checked_cover(direction, a.blocks.rows * a.shape.rows, a.blocks.columns * a.shape.columns);
    }
};

bool has_area(const csr_view& a)
{
    return a.rows > 0 && a.columns > 0;
}

void require_32_bit_shape(const csr_view& result)
{
    if (greater(result.rows, result.columns) > INT32_MAX) {
        refuse("the result", "has too many rows or columns for 32 bits", SPROCKET_OVERFLOW);
    }
}

void require_descriptors(const operand& from, const operand& to)
{
    require_non_null(from.descriptor, "descrA");
    require_non_null(to.descriptor, "descrC");
}

void require_general_types(const operand& from, const operand& to)
{
    require_descriptors(from, to);
    require_general(read_traits(from.descriptor, "descrA"), "descrA");
    require_general(read_traits(to.descriptor, "descrC"), "descrC");
}

/// The part of require_arrays_unless_empty that reads nothing, for calls with two such matrices.
void require_both_or_neither(const csr_view& a, const array_names& names)
{
    csr_view presumed = a;
    presumed.entries = a.indices || a.values.data != nullptr ? 1 : 0;
    require_arrays(presumed, names);
}

void count_nothing(call c, const csr_view& result, int* total)
{
    write_empty_offsets(c.ctx, result.offsets, result.rows);
    write_total(c, total, 0);
}

/// There are at most `bound` blocks.
void count_blocks_of(call c, const matrix_view& a, const bsr_view& b, int64_t bound, int* total, void* buffer,
                     const index_names& names)
{
    step work{operation::count_blocks, a, view_of(b), buffer};
    require_apart(work.out, a);
    if (a.entries == 0 || c.ctx.is_capturing()) {
        deliver_total(c, total, bound, b.blocks.offsets.base, [&](index_array blocks) {
            work.out.count = blocks;
            run_in_any_order(c.ctx, work, names);
        });
        return;
    }
    const int64_t blocks = run_and_wait_in_any_order(c.ctx, work, names);
    require_fit(blocks, b.blocks.offsets);
    write_total(c, total, blocks);
}

void csr2gebsr_bytes(call c, hipsparseDirection_t direction, int m, int n, operand from, operand to, size_t* bytes)
{
    require_shape(m, n);
    const block_shape shape = to.checked_shape(direction);
    require_non_null(bytes, "the buffer size");
    const csr_view a = from.view(m, n);
    if (has_area(a)) {
        require_non_null(from.descriptor, "descrA");
        static_cast<void>(require_arrays_unless_empty(c.ctx, a, csr_names));
    }
    *bytes = scratch_bytes(c.ctx, {operation::pack_blocks, view_of(a), view_of(bsr_view{{}, shape})});
}

void csr2gebsr_count(call c, hipsparseDirection_t direction, int m, int n, operand from, operand to, int* total,
                     void* buffer)
{
    require_shape(m, n);
    const csr_view a = from.view(m, n);
    const bsr_view b = to.checked_cover(direction, m, n);
    if (!has_area(a)) {
        return count_nothing(c, b.blocks, total);
    }
    require_descriptors(from, to);
    require_non_null(total, "the total");
    require_non_null(from.offsets, csr_names.offsets);
    require_non_null(to.offsets, bsr_names.offsets);
    if (!require_array_unless_empty(c.ctx, from.indices, a.offsets, m, csr_names.indices)) {
        return count_nothing(c, b.blocks, total);
    }
    check_input(c.ctx, a, csr_names);
    // There are no more blocks than entries, which 32-bit offsets count.
    count_blocks_of(c, view_of(a), b, b.blocks.offsets.limit(), total, buffer, csr_names);
}

void csr2gebsr(call c, hipsparseDirection_t direction, int m, int n, operand from, operand to, void* buffer)
{
    require_shape(m, n);
    const csr_view a = from.view(m, n);
    const bsr_view b = to.checked_cover(direction, m, n);
    if (!has_area(a)) {
        return;
    }
    require_descriptors(from, to);
    require_both_or_neither(b.blocks, bsr_names);
    if (require_arrays_unless_empty(c.ctx, a, csr_names) && require_arrays_unless_empty(c.ctx, b.blocks, bsr_names)) {
        check_input(c.ctx, a, csr_names);
        check_offsets(c.ctx, b.blocks.offsets, b.blocks.rows, bsr_names.offsets);
        convert_in_any_order(c, {operation::pack_blocks, view_of(a), view_of(b), buffer}, csr_names);
    }
}

/// No argument says how many blocks there are, so this waits if the shape leaves room for too many.
void require_cells_fit(context& ctx, const bsr_view& a, index_array offsets)
{
    const int64_t most_blocks = offsets.limit() / a.shape.cells();
    if (a.blocks.rows * a.blocks.columns > most_blocks && !ctx.is_capturing()) {
        require_fit(last_offset(ctx, a.blocks.offsets, a.blocks.rows) * a.shape.cells(), offsets);
    }
}

void gebsr2csr(call c, hipsparseDirection_t direction, int mb, int nb, operand from, operand to)
{
    const bsr_view a = from.checked_blocks(direction, mb, nb);
    const csr_view b = to.checked_cover(direction, a).blocks;
    require_32_bit_shape(b);
    if (has_area(b)) {
        require_general_types(from, to);
        require_both_or_neither(b, csr_names);
        // The result's own offsets are not written yet: those of the blocks tell whether it may lack arrays.
        if (require_arrays_unless_empty(c.ctx, a.blocks, bsr_names) &&
            require_array_unless_empty(c.ctx, to.indices, a.blocks.offsets, mb, csr_names.indices)) {
            require_cells_fit(c.ctx, a, b.offsets);
            check_input(c.ctx, a.blocks, bsr_names);
            require_apart(view_of(b), view_of(a));
            return run(c.ctx, {operation::unpack_blocks, view_of(a), view_of(b)});
        }
    }
    write_empty_offsets(c.ctx, b.offsets, b.rows);
}

void gebsr2gebsc_bytes(call c, int mb, int nb, int nnzb, operand from, size_t* bytes)
{
    bsr_view a = from.checked_blocks(HIPSPARSE_DIRECTION_ROW, mb, nb, nnzb);
    require_non_null(bytes, "the buffer size");
    if (has_area(a.blocks)) {
        require_arrays(a.blocks, bsr_names);
    } else {
        a.blocks.entries = 0;
    }
    *bytes = transpose_blocks_bytes(c.ctx, a, from.view(nb, mb, a.blocks.entries));
}

void gebsr2gebsc(call c, int mb, int nb, int nnzb, operand from, operand to, hipsparseAction_t action,
                 hipsparseIndexBase_t base, void* buffer)
{
    require_valid(action, "copy_values");
    require_valid(base, "idx_base");
    bsr_view a = from.checked_blocks(HIPSPARSE_DIRECTION_ROW, mb, nb, nnzb);
    csr_view t = to.view(nb, mb, nnzb);
    for (csr_view* const side : {&a.blocks, &t}) {
        side->offsets.base = side->indices.base = base;
        side->values = action == HIPSPARSE_ACTION_NUMERIC ? side->values : value_array();
    }
    if (has_area(t)) {
        require_arrays(a.blocks, bsr_names);
        require_arrays(t, bsc_names);
        require_array(buffer, nnzb, "the buffer");
    }
    if (nnzb == 0) {
        write_empty_offsets(c.ctx, t.offsets, t.rows);
    } else if (has_area(t)) {
        check_input(c.ctx, a.blocks, bsr_names);
        require_apart(view_of(bsr_view{t, a.shape}), view_of(a));
        transpose_blocks(c.ctx, a, t, buffer);
    }
}

void gebsr2gebsr_bytes(call c, hipsparseDirection_t direction, int mb, int nb, int nnzb, operand from, operand to,
                       int* bytes)
{
    const bsr_view a = from.checked_blocks(direction, mb, nb, nnzb);
    const block_shape shape = to.checked_shape(direction);
    require_non_null(bytes, "bufferSize");
    if (has_area(a.blocks)) {
        require_general(read_traits(from.descriptor, "descrA"), "descrA");
        require_arrays(a.blocks, source_names);
    }
    const size_t needed = scratch_bytes(c.ctx, {operation::pack_blocks, view_of(a), view_of(bsr_view{{}, shape})});
    if (needed > INT32_MAX) {
        refuse("bufferSize", "cannot hold " + std::to_string(needed), SPROCKET_OVERFLOW);
    }
    *bytes = static_cast<int>(needed);
}

/// How many new blocks the old ones can touch.
int64_t most_new_blocks(const bsr_view& a, const bsr_view& b)
{
    const auto reach = [](int64_t old_size, int64_t new_size) { return divide_up(old_size - 1, new_size) + 1; };
    const int64_t each = reach(a.shape.rows, b.shape.rows) * reach(a.shape.columns, b.shape.columns);
    return lesser(b.blocks.rows * b.blocks.columns, a.blocks.entries.bound * lesser<int64_t>(each, UINT32_MAX));
}

void gebsr2gebsr_count(call c, hipsparseDirection_t direction, int mb, int nb, int nnzb, operand from, operand to,
                       int* total, void* buffer)
{
    const bsr_view a = from.checked_blocks(direction, mb, nb, nnzb);
    const bsr_view b = to.checked_cover(direction, a);
    require_32_bit_shape(b.blocks);
    if (!has_area(a.blocks)) {
        return nnzb == 0 ? count_nothing(c, b.blocks, total) : write_total(c, total, 0);
    }
    require_non_null(total, "nnzTotalDevHostPtr");
    require_general_types(from, to);
    require_arrays(a.blocks, source_names);
    require_non_null(to.offsets, target_names.offsets);
    require_array(buffer, nnzb, "the buffer");
    check_input(c.ctx, a.blocks, source_names);
    count_blocks_of(c, view_of(a), b, most_new_blocks(a, b), total, buffer, source_names);
}

void gebsr2gebsr(call c, hipsparseDirection_t direction, int mb, int nb, int nnzb, operand from, operand to,
                 void* buffer)
{
    const bsr_view a = from.checked_blocks(direction, mb, nb, nnzb);
    const bsr_view b = to.checked_cover(direction, a);
    require_32_bit_shape(b.blocks);
    if (!has_area(a.blocks)) {
        return;
    }
    require_general_types(from, to);
    require_arrays(a.blocks, source_names);
    require_both_or_neither(b.blocks, target_names);
    require_array(buffer, nnzb, "the buffer");
    if (nnzb > 0 && require_arrays_unless_empty(c.ctx, b.blocks, target_names)) {
        check_input(c.ctx, a.blocks, source_names);
        check_offsets(c.ctx, b.blocks.offsets, b.blocks.rows, target_names.offsets);
        convert_in_any_order(c, {operation::pack_blocks, view_of(a), view_of(b), buffer}, source_names);
    }
}

} // namespace

hipsparseStatus_t hipsparseXcsr2bsrNnz(hipsparseHandle_t handle, hipsparseDirection_t dirA, int m, int n,
                                       hipsparseMatDescr_t descrA, const int* csrRowPtrA, const int* csrColIndA,
                                       int blockDim, hipsparseMatDescr_t descrC, int* bsrRowPtrC, int* bsrNnzb)
{
    return api_call(handle, csr2gebsr_count, dirA, m, n, operand{descrA, {}, csrRowPtrA, csrColIndA},
                    operand{descrC, {}, bsrRowPtrC, nullptr, blockDim, blockDim}, bsrNnzb, nullptr);
}

hipsparseStatus_t hipsparseXcsr2gebsrNnz(hipsparseHandle_t handle, hipsparseDirection_t dir, int m, int n,
                                         hipsparseMatDescr_t csr_descr, const int* csr_row_ptr, const int* csr_col_ind,
                                         hipsparseMatDescr_t bsr_descr, int* bsr_row_ptr, int row_block_dim,
                                         int col_block_dim, int* bsr_nnz_devhost, void* p_buffer)
{
    return api_call(handle, csr2gebsr_count, dir, m, n, operand{csr_descr, {}, csr_row_ptr, csr_col_ind},
                    operand{bsr_descr, {}, bsr_row_ptr, nullptr, row_block_dim, col_block_dim}, bsr_nnz_devhost,
                    p_buffer);
}

hipsparseStatus_t hipsparseXgebsr2gebsrNnz(hipsparseHandle_t handle, hipsparseDirection_t dirA, int mb, int nb,
                                           int nnzb, hipsparseMatDescr_t descrA, const int* bsrRowPtrA,
                                           const int* bsrColIndA, int rowBlockDimA, int colBlockDimA,
                                           hipsparseMatDescr_t descrC, int* bsrRowPtrC, int rowBlockDimC,
                                           int colBlockDimC, int* nnzTotalDevHostPtr, void* buffer)
{
    return api_call(handle, gebsr2gebsr_count, dirA, mb, nb, nnzb,
                    operand{descrA, {}, bsrRowPtrA, bsrColIndA, rowBlockDimA, colBlockDimA},
                    operand{descrC, {}, bsrRowPtrC, nullptr, rowBlockDimC, colBlockDimC}, nnzTotalDevHostPtr, buffer);
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define SPROCKET_DEFINE_BLOCK(X, T)                                                                                    \
    hipsparseStatus_t hipsparse##X##csr2bsr(                                                                           \
        hipsparseHandle_t handle, hipsparseDirection_t dir, int m, int n, hipsparseMatDescr_t descrA, const T* valA,   \
        const int* ptrA, const int* indA, int size, hipsparseMatDescr_t descrC, T* valC, int* ptrC, int* indC)         \
    {                                                                                                                  \
        return api_call(handle, csr2gebsr, dir, m, n, operand{descrA, typed(valA), ptrA, indA},                        \
                        operand{descrC, typed(valC), ptrC, indC, size, size}, nullptr);                                \
    }                                                                                                                  \
    hipsparseStatus_t hipsparse##X##csr2gebsr_bufferSize(                                                              \
        hipsparseHandle_t handle, hipsparseDirection_t dir, int m, int n, hipsparseMatDescr_t descrA, const T* valA,   \
        const int* ptrA, const int* indA, int height, int width, size_t* bytes)                                        \
    {                                                                                                                  \
        return api_call(handle, csr2gebsr_bytes, dir, m, n, operand{descrA, typed(valA), ptrA, indA},                  \
                        operand{nullptr, {}, nullptr, nullptr, height, width}, bytes);                                 \
    }                                                                                                                  \
    hipsparseStatus_t hipsparse##X##csr2gebsr(hipsparseHandle_t handle, hipsparseDirection_t dir, int m, int n,        \
                                              hipsparseMatDescr_t descrA, const T* valA, const int* ptrA,              \
                                              const int* indA, hipsparseMatDescr_t descrC, T* valC, int* ptrC,         \
                                              int* indC, int height, int width, void* buffer)                          \
    {                                                                                                                  \
        return api_call(handle, csr2gebsr, dir, m, n, operand{descrA, typed(valA), ptrA, indA},                        \
                        operand{descrC, typed(valC), ptrC, indC, height, width}, buffer);                              \
    }                                                                                                                  \
    hipsparseStatus_t hipsparse##X##bsr2csr(                                                                           \
        hipsparseHandle_t handle, hipsparseDirection_t dir, int mb, int nb, hipsparseMatDescr_t descrA, const T* valA, \
        const int* ptrA, const int* indA, int size, hipsparseMatDescr_t descrC, T* valC, int* ptrC, int* indC)         \
    {                                                                                                                  \
        return api_call(handle, gebsr2csr, dir, mb, nb, operand{descrA, typed(valA), ptrA, indA, size, size},          \
                        operand{descrC, typed(valC), ptrC, indC});                                                     \
    }                                                                                                                  \
    hipsparseStatus_t hipsparse##X##gebsr2csr(hipsparseHandle_t handle, hipsparseDirection_t dir, int mb, int nb,      \
                                              hipsparseMatDescr_t descrA, const T* valA, const int* ptrA,              \
                                              const int* indA, int height, int width, hipsparseMatDescr_t descrC,      \
                                              T* valC, int* ptrC, int* indC)                                           \
    {                                                                                                                  \
        return api_call(handle, gebsr2csr, dir, mb, nb, operand{descrA, typed(valA), ptrA, indA, height, width},       \
                        operand{descrC, typed(valC), ptrC, indC});                                                     \
    }                                                                                                                  \
    hipsparseStatus_t hipsparse##X##gebsr2gebsc_bufferSize(hipsparseHandle_t handle, int mb, int nb, int nnzb,         \
                                                           const T* valA, const int* ptrA, const int* indA,            \
                                                           int height, int width, size_t* bytes)                       \
    {                                                                                                                  \
        return api_call(handle, gebsr2gebsc_bytes, mb, nb, nnzb,                                                       \
                        operand{nullptr, typed(valA), ptrA, indA, height, width}, bytes);                              \
    }                                                                                                                  \
    hipsparseStatus_t hipsparse##X##gebsr2gebsc(hipsparseHandle_t handle, int mb, int nb, int nnzb, const T* valA,     \
                                                const int* ptrA, const int* indA, int height, int width, T* valC,      \
                                                int* indC, int* ptrC, hipsparseAction_t action,                        \
                                                hipsparseIndexBase_t base, void* buffer)                               \
    {                                                                                                                  \
        return api_call(handle, gebsr2gebsc, mb, nb, nnzb, operand{nullptr, typed(valA), ptrA, indA, height, width},   \
                        operand{nullptr, typed(valC), ptrC, indC}, action, base, buffer);                              \
    }                                                                                                                  \
    hipsparseStatus_t hipsparse##X##gebsr2gebsr_bufferSize(                                                            \
        hipsparseHandle_t handle, hipsparseDirection_t dir, int mb, int nb, int nnzb, hipsparseMatDescr_t descrA,      \
        const T* valA, const int* ptrA, const int* indA, int height, int width, int heightC, int widthC, int* bytes)   \
    {                                                                                                                  \
        return api_call(handle, gebsr2gebsr_bytes, dir, mb, nb, nnzb,                                                  \
                        operand{descrA, typed(valA), ptrA, indA, height, width},                                       \
                        operand{nullptr, {}, nullptr, nullptr, heightC, widthC}, bytes);                               \
    }                                                                                                                  \
    hipsparseStatus_t hipsparse##X##gebsr2gebsr(hipsparseHandle_t handle, hipsparseDirection_t dir, int mb, int nb,    \
                                                int nnzb, hipsparseMatDescr_t descrA, const T* valA, const int* ptrA,  \
                                                const int* indA, int height, int width, hipsparseMatDescr_t descrC,    \
                                                T* valC, int* ptrC, int* indC, int heightC, int widthC, void* buffer)  \
    {                                                                                                                  \
        return api_call(handle, gebsr2gebsr, dir, mb, nb, nnzb,                                                        \
                        operand{descrA, typed(valA), ptrA, indA, height, width},                                       \
                        operand{descrC, typed(valC), ptrC, indC, heightC, widthC}, buffer);                            \
    }
// NOLINTEND(bugprone-macro-parentheses)
// The header keeps hipSPARSE's parameter names, which differ from routine to routine.
SPROCKET_FOR_ALL_TYPES(SPROCKET_DEFINE_BLOCK) // NOLINT(readability-inconsistent-declaration-parameter-name)
