// Argument checks. Each throws a sentence that names the argument as the public header does.
//
// Every routine checks in one order, and touches no array until the end of it:
//   1. the handle                                  5. descriptors, info objects, scalar pointers and totals
//   2. sizes, enums and other scalars              6. the matrix type
//   3. a size query's output                       7. arrays and the buffer
//   4. a zero dimension, which is a success        8. under SPROCKET_CHECK, what the index arrays hold
#pragma once

#include "api/hipsparse/front.hpp"

namespace sprocket::front {

/// Throws "`name` `complaint`".
[[noreturn]] void refuse(const char* name, const std::string& complaint,
                         sprocket_status status = SPROCKET_INVALID_ARGUMENT);

void require_non_null(const void* pointer, const char* name);
/// An array of no elements may be null.
void require_array(const void* array, int64_t length, const char* name);
void require_at_least(int64_t value, int64_t least, const char* name);
void require_at_most(int64_t value, int64_t greatest, const char* name);
void require_non_negative(int64_t value, const char* name);
/// For dimensions called m and n.
void require_shape(int m, int n);

/// `value` is in the run of enumerators from `first` to `last`.
void require_enum(int value, int first, int last, const char* name);
void require_valid(hipsparseAction_t action, const char* name);
void require_valid(hipsparseDirection_t direction, const char* name);
void require_valid(hipsparseIndexBase_t base, const char* name);
void require_valid(hipsparseIndexType_t type, const char* name);
void require_valid(hipsparseOperation_t operation, const char* name);
void require_valid(hipDataType type, const char* name);

/// NOT_SUPPORTED for all but the S, D, C and Z types, and those that the routine takes `besides`.
value_type value_type_of(hipDataType type, const char* name, std::initializer_list<value_type> besides = {});
/// The same with int8 and the two half types.
value_type value_or_small_type_of(hipDataType type, const char* name);
/// NOT_SUPPORTED for 16 bits.
bool is_wide(hipsparseIndexType_t type, const char* name);
/// NOT_SUPPORTED for the other matrix types.
void require_general(matrix_traits traits, const char* name);

/// For empty results, whose descriptor may be null.
int base_or_zero(hipsparseMatDescr_t descriptor);

/// What a routine calls the arrays of a compressed matrix.
struct array_names {
    const char* offsets;
    const char* indices;
    const char* values;

    operator index_names() const { return {offsets, indices}; }
};

constexpr array_names csr_names{"csrRowPtr", "csrColInd", "csrVal"};
constexpr array_names csc_names{"cscColPtr", "cscRowInd", "cscVal"};

inline const array_names& names_for(hipsparseDirection_t direction)
{
    return direction == HIPSPARSE_DIRECTION_ROW ? csr_names : csc_names;
}

/// The arrays of a generic descriptor, by the parameters that created it.
index_names names_of(hipsparseFormat_t format, const char* descriptor);

/// For a matrix whose number of entries is an argument. Values of type PATTERN are not asked for.
void require_arrays(const csr_view& a, const array_names& names);

/// For a matrix whose number of entries is not: it has offsets, and both of the other arrays or neither.
void require_paired_arrays(const csr_view& a, const array_names& names);

/// As require_paired_arrays, but neither will only do if the offsets show that there are no entries, and then the
/// result is false. Finding that out waits, so this comes after all other checks.
[[nodiscard]] bool require_arrays_unless_empty(context& ctx, const csr_view& a, const array_names& names);

/// The same for a routine that takes only one of the two.
[[nodiscard]] bool require_array_unless_empty(context& ctx, const void* array, index_array offsets, int64_t rows,
                                              const char* name);

/// The same for a target whose offsets are yet to be made from `counts`.
[[nodiscard]] bool require_arrays_unless_none_counted(context& ctx, const csr_view& c, const int* counts,
                                                      const array_names& names);

} // namespace sprocket::front
