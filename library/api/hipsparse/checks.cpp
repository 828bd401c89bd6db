#include "api/hipsparse/checks.hpp"

#include <algorithm>

namespace sprocket::front {

namespace {

// Older HIP headers lack these.
constexpr int hip_r_8i = 3;
constexpr int hip_r_32i = 10;
constexpr int hip_r_16bf = 14;
constexpr int last_data_type = 33;        ///< HIP_R_4F_E2M1
constexpr int first_amd_data_type = 1000; ///< HIP_R_8F_E4M3_FNUZ
constexpr int last_amd_data_type = 1001;

/// PATTERN for a type that no routine takes.
value_type native_type(int data_type)
{
    switch (data_type) {
    case hip_r_8i: return SPROCKET_INT8;
    case hip_r_32i: return SPROCKET_INT32;
    case HIP_R_16F: return SPROCKET_FLOAT16;
    case hip_r_16bf: return SPROCKET_BFLOAT16;
    case HIP_R_32F: return SPROCKET_FLOAT32;
    case HIP_R_64F: return SPROCKET_FLOAT64;
    case HIP_C_32F: return SPROCKET_COMPLEX64;
    case HIP_C_64F: return SPROCKET_COMPLEX128;
    default: return SPROCKET_PATTERN;
    }
}

std::string is(int64_t value)
{
    return "is " + std::to_string(value);
}

} // namespace

void refuse(const char* name, const std::string& complaint, sprocket_status status)
{
    throw error(status, name + (" " + complaint));
}

void require_non_null(const void* pointer, const char* name)
{
    if (pointer == nullptr) {
        refuse(name, "is null");
    }
}

void require_array(const void* array, int64_t length, const char* name)
{
    if (length > 0) {
        require_non_null(array, name);
    }
}

void require_at_least(int64_t value, int64_t least, const char* name)
{
    if (value < least) {
        refuse(name, is(value) + "; it must be at least " + std::to_string(least));
    }
}

void require_at_most(int64_t value, int64_t greatest, const char* name)
{
    if (value > greatest) {
        refuse(name, is(value) + "; it must be at most " + std::to_string(greatest));
    }
}

void require_non_negative(int64_t value, const char* name)
{
    require_at_least(value, 0, name);
}

void require_shape(int m, int n)
{
    require_non_negative(m, "m");
    require_non_negative(n, "n");
}

void require_enum(int value, int first, int last, const char* name)
{
    if (value < first || value > last) {
        refuse(name, is(value) + ", which is not a value of its enum");
    }
}

void require_valid(hipsparseAction_t action, const char* name)
{
    require_enum(action, HIPSPARSE_ACTION_SYMBOLIC, HIPSPARSE_ACTION_NUMERIC, name);
}

void require_valid(hipsparseDirection_t direction, const char* name)
{
    require_enum(direction, HIPSPARSE_DIRECTION_ROW, HIPSPARSE_DIRECTION_COLUMN, name);
}

void require_valid(hipsparseIndexBase_t base, const char* name)
{
    require_enum(base, HIPSPARSE_INDEX_BASE_ZERO, HIPSPARSE_INDEX_BASE_ONE, name);
}

void require_valid(hipsparseIndexType_t type, const char* name)
{
    require_enum(type, HIPSPARSE_INDEX_16U, HIPSPARSE_INDEX_64I, name);
}

void require_valid(hipsparseOperation_t operation, const char* name)
{
    require_enum(operation, HIPSPARSE_OPERATION_NON_TRANSPOSE, HIPSPARSE_OPERATION_CONJUGATE_TRANSPOSE, name);
}

void require_valid(hipDataType type, const char* name)
{
    if (const int value = type; value < first_amd_data_type || value > last_amd_data_type) {
        require_enum(value, HIP_R_32F, last_data_type, name);
    }
}

value_type value_type_of(hipDataType type, const char* name, std::initializer_list<value_type> besides)
{
    require_valid(type, name);
    const value_type found = native_type(type);
    const bool is_plain = found == SPROCKET_FLOAT32 || found == SPROCKET_FLOAT64 || is_complex(found);
    if (!is_plain && std::find(besides.begin(), besides.end(), found) == besides.end()) {
        refuse(name, "has the value type " + std::to_string(type) + ", which this routine does not take",
               SPROCKET_NOT_SUPPORTED);
    }
    return found;
}

value_type value_or_small_type_of(hipDataType type, const char* name)
{
    return value_type_of(type, name, {SPROCKET_INT8, SPROCKET_FLOAT16, SPROCKET_BFLOAT16});
}

bool is_wide(hipsparseIndexType_t type, const char* name)
{
    if (type == HIPSPARSE_INDEX_16U) {
        refuse(name, "has 16-bit indices; they must have 32 or 64 bits", SPROCKET_NOT_SUPPORTED);
    }
    return type == HIPSPARSE_INDEX_64I;
}

void require_general(matrix_traits traits, const char* name)
{
    if (traits.type != HIPSPARSE_MATRIX_TYPE_GENERAL) {
        refuse(name, "must have the matrix type GENERAL", SPROCKET_NOT_SUPPORTED);
    }
}

int base_or_zero(hipsparseMatDescr_t descriptor)
{
    return descriptor != nullptr ? read_traits(descriptor, "descr").base : 0;
}

index_names names_of(hipsparseFormat_t format, const char* descriptor)
{
    switch (format) {
    case HIPSPARSE_FORMAT_CSR: return {"csrRowOffsets", "csrColInd", descriptor};
    case HIPSPARSE_FORMAT_CSC: return {"cscColOffsets", "cscRowInd", descriptor};
    case HIPSPARSE_FORMAT_COO: return {"cooRowInd", "cooColInd", descriptor};
    case HIPSPARSE_FORMAT_BSR: return {"bsrRowPtr", "bsrColInd", descriptor};
    case HIPSPARSE_FORMAT_SLICED_ELL: return {"sellSliceOffsets", "sellColInd", descriptor};
    default: return {"cooInd", "cooInd", descriptor};
    }
}

void require_arrays(const csr_view& a, const array_names& names)
{
    require_non_null(a.offsets.data, names.offsets);
    require_array(a.indices.data, a.entries.bound, names.indices);
    if (a.values.type != SPROCKET_PATTERN) {
        require_array(a.values.data, a.entries.bound, names.values);
    }
}

void require_paired_arrays(const csr_view& a, const array_names& names)
{
    require_non_null(a.offsets.data, names.offsets);
    if (a.indices || a.values.data != nullptr) {
        require_non_null(a.indices.data, names.indices);
        require_non_null(a.values.data, names.values);
    }
}

bool require_arrays_unless_empty(context& ctx, const csr_view& a, const array_names& names)
{
    require_paired_arrays(a, names);
    return require_array_unless_empty(ctx, a.indices.data, a.offsets, a.rows, names.indices);
}

bool require_array_unless_empty(context& ctx, const void* array, index_array offsets, int64_t rows, const char* name)
{
    if (array != nullptr) {
        return true;
    }
    if (const int64_t entries = last_offset(ctx, offsets, rows); entries != 0) {
        refuse(name, "is null, but the offsets show " + std::to_string(entries) + " entries");
    }
    return false;
}

bool require_arrays_unless_none_counted(context& ctx, const csr_view& c, const int* counts, const array_names& names)
{
    require_paired_arrays(c, names);
    if (c.indices) {
        return true;
    }
    // Not in the caller's offsets, which a refused call must leave as they are.
    const device_memory memory = ctx.allocate((c.rows + 1) * sizeof(int));
    const index_array offsets(static_cast<int*>(memory.get()));
    routines_of(ctx).counts_to_offsets(ctx, index_array(counts), c.rows, offsets);
    return require_array_unless_empty(ctx, nullptr, offsets, c.rows, names.indices);
}

} // namespace sprocket::front
