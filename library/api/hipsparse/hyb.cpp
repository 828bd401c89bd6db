#include "api/hipsparse/hyb.hpp"

#include "api/hipsparse/entry.hpp"

namespace sprocket::front {

hyb_view hyb_matrix::view(int base, value_type wanted) const
{
    const hyb_fields& f = fields;
    const bool has_ell = f.ell_width > 0 && f.ell_columns != nullptr && f.ell_values != nullptr;
    const bool has_coo =
        f.coo_count > 0 && f.coo_rows != nullptr && f.coo_columns != nullptr && f.coo_values != nullptr;
    if (f.ell_slots != int64_t{f.ell_width} * f.m || (f.ell_width != 0 && !has_ell) || (f.coo_count != 0 && !has_coo)) {
        refuse("hybA", "has counts that do not match its arrays");
    }
    if (type != SPROCKET_PATTERN && type != wanted) {
        refuse("hybA", "holds values of another type");
    }
    return {f.ell_width,
            index_array(f.ell_columns, base),
            {f.ell_values, wanted},
            {f.m,
             f.n,
             f.coo_count,
             index_array(f.coo_rows, base),
             index_array(f.coo_columns, base),
             {f.coo_values, wanted}}};
}

void check_hyb(context& ctx, const hyb_view& h)
{
    if (!ctx.checks_input()) {
        return;
    }
    const coo_view& rest = h.rest;
    const index_names names{"coo_rows", "coo_columns", "hybA"};
    check_input(ctx, rest, names);
    check_indices(ctx, rest.row_indices, rest.entries.bound, rest.rows, names, SPROCKET_SORTED);

    // ELL is one slice of Sliced-ELL.
    const device_memory memory = ctx.allocate(2 * sizeof(int));
    matrix_view ell{{structure::slices, rest.rows, rest.columns, h.width * rest.rows}};
    ell.offsets = index_array(static_cast<int*>(memory.get()));
    ell.column_indices = h.ell_indices;
    ell.slice_height = rest.rows;
    routines_of(ctx).fill_sequence(ctx, ell.offsets, 2, 0, ell.entries);
    check_input(ctx, ell, {"ell_slots", "ell_columns", "hybA"});
}

} // namespace sprocket::front

using namespace sprocket::front;

namespace {

/// The limit keeps the padding in proportion to the entries.
int64_t choose_width(context& ctx, const csr_view& a, hipsparseHybPartition_t partition, int user_width)
{
    const int64_t widest = greater<int64_t>(1, divide_up(2 * a.entries.bound, a.rows));
    if (partition == HIPSPARSE_HYB_PARTITION_AUTO) {
        return divide_up(a.entries.bound, a.rows);
    }
    const bool by_user = partition == HIPSPARSE_HYB_PARTITION_USER;
    const int64_t width = by_user ? user_width : routines_of(ctx).longest_row(ctx, a);
    if (dialect.limits_ell_width) {
        require_at_most(width, widest, by_user ? "userEllWidth" : "the length of the longest row");
    }
    return width;
}

template <class T = void>
T* add_array(hyb_matrix& h, int64_t count, int element_bytes = sizeof(int))
{
    return count == 0 ? nullptr : static_cast<T*>(h.arrays.emplace_back(allocate_lasting(count * element_bytes)).get());
}

void fill(context& ctx, const csr_view& a, int64_t width, hyb_matrix& h)
{
    if (width * a.rows > INT32_MAX) {
        refuse("the ELL part", "would have " + std::to_string(width * a.rows) + " slots, too many for 32 bits",
               SPROCKET_OVERFLOW);
    }
    const device_memory memory = ctx.allocate((a.rows + 1) * sizeof(int));
    const index_array rest_offsets(static_cast<int*>(memory.get()));
    routines_of(ctx).count_beyond_width(ctx, a, width, rest_offsets);

    hyb_fields& f = h.fields;
    f.ell_width = static_cast<int>(width);
    f.ell_slots = f.ell_width * f.m;
    f.coo_count = static_cast<int>(last_offset(ctx, rest_offsets, a.rows));
    f.ell_columns = add_array<int>(h, f.ell_slots);
    f.ell_values = add_array(h, f.ell_slots, a.values.element_bytes());
    f.coo_rows = add_array<int>(h, f.coo_count);
    f.coo_columns = add_array<int>(h, f.coo_count);
    f.coo_values = add_array(h, f.coo_count, a.values.element_bytes());
    h.type = a.values.type;
    routines_of(ctx).to_hyb(ctx, a, rest_offsets, h.view(a.offsets.base, h.type));
}

/// The object keeps its old content unless the whole conversion succeeds.
void csr2hyb(call c, int m, int n, hipsparseMatDescr_t descriptor, value_array values, const int* offsets,
             const int* indices, hipsparseHybMat_t object, int user_width, hipsparseHybPartition_t partition)
{
    require_shape(m, n);
    require_enum(partition, HIPSPARSE_HYB_PARTITION_AUTO, HIPSPARSE_HYB_PARTITION_MAX, "partitionType");
    require(!c.ctx.is_capturing(), "csr2hyb waits, so a graph cannot capture it", SPROCKET_NOT_SUPPORTED);
    hyb_matrix made{{m, n, partition}, SPROCKET_PATTERN, {}};
    if (m > 0 && n > 0) {
        require_non_negative(partition == HIPSPARSE_HYB_PARTITION_USER ? user_width : 0, "userEllWidth");
        const matrix_traits traits = read_traits(descriptor, "descrA");
        require_non_null(object, "hybA");
        require_general(traits, "descrA");
        csr_view a{m, n, 0, index_array(offsets, traits.base), index_array(indices, traits.base), values};
        if (require_arrays_unless_empty(c.ctx, a, csr_names)) {
            check_input(c.ctx, a.counted_on_device(), csr_names);
            a.entries = last_offset(c.ctx, a.offsets, m);
            require_non_negative(a.entries.bound, "the number of entries that csrRowPtr shows");
        }
        const int64_t width = choose_width(c.ctx, a, partition, user_width);
        if (a.entries.bound > 0) {
            fill(c.ctx, a, width, made);
        }
    }
    if (object != nullptr) {
        c.ctx.wait();
        *static_cast<hyb_matrix*>(object) = std::move(made);
    }
}

void hyb2csr(call c, hipsparseMatDescr_t descriptor, hipsparseHybMat_t object, value_array values, int* offsets,
             int* indices)
{
    const matrix_traits traits = read_traits(descriptor, "descrA");
    require_non_null(object, "hybA");
    const auto& h = *static_cast<const hyb_matrix*>(object);
    const hyb_fields& f = h.fields;
    require_non_negative(f.m, "the number of rows of hybA");
    require_non_negative(f.n, "the number of columns of hybA");
    require_non_negative(lesser(f.ell_slots, f.coo_count), "a count of hybA");
    const csr_view a{f.m,
                     f.n,
                     int64_t{f.ell_slots} + f.coo_count,
                     index_array(offsets, traits.base),
                     index_array(indices, traits.base),
                     values};
    const bool has_area = f.m > 0 && f.n > 0;
    if (has_area) {
        require_general(traits, "descrA");
        require_arrays(a, csr_names);
    }
    if (a.entries.bound == 0) {
        write_empty_offsets(c.ctx, a.offsets, a.rows);
    } else if (has_area) {
        const hyb_view parts = h.view(traits.base, values.type);
        check_hyb(c.ctx, parts);
        routines_of(c.ctx).from_hyb(c.ctx, parts, a);
    }
}

} // namespace

hipsparseStatus_t hipsparseCreateHybMat(hipsparseHybMat_t* hybA)
{
    return api_call([&] {
        require_non_null(static_cast<const void*>(hybA), "hybA");
        *hybA = new hyb_matrix();
    });
}

hipsparseStatus_t hipsparseDestroyHybMat(hipsparseHybMat_t hybA)
{
    return api_call([&] {
        require_non_null(hybA, "hybA");
        delete static_cast<hyb_matrix*>(hybA);
    });
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define SPROCKET_DEFINE_HYB(X, T)                                                                                      \
    hipsparseStatus_t hipsparse##X##csr2hyb(                                                                           \
        hipsparseHandle_t handle, int m, int n, hipsparseMatDescr_t descrA, const T* csrVal, const int* csrRowPtr,     \
        const int* csrColInd, hipsparseHybMat_t hybA, int userEllWidth, hipsparseHybPartition_t partitionType)         \
    {                                                                                                                  \
        return api_call(handle, csr2hyb, m, n, descrA, typed(csrVal), csrRowPtr, csrColInd, hybA, userEllWidth,        \
                        partitionType);                                                                                \
    }                                                                                                                  \
    hipsparseStatus_t hipsparse##X##hyb2csr(hipsparseHandle_t handle, hipsparseMatDescr_t descrA,                      \
                                            hipsparseHybMat_t hybA, T* csrVal, int* csrRowPtr, int* csrColInd)         \
    {                                                                                                                  \
        return api_call(handle, hyb2csr, descrA, hybA, typed(csrVal), csrRowPtr, csrColInd);                           \
    }
// NOLINTEND(bugprone-macro-parentheses)
SPROCKET_FOR_ALL_TYPES(SPROCKET_DEFINE_HYB)
