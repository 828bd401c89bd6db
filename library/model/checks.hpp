// From the caller's structs to the model's types. Every refusal names the argument and the cause.
#pragma once

#include "model/conversion.hpp"
#include "model/error.hpp"

#include <string>

namespace sprocket::detail {

/// The size that each struct had in the first release with it. Programs pass that size for ever.
template <class Struct>
inline constexpr std::size_t first_size = sizeof(Struct);
template <>
inline constexpr std::size_t first_size<sprocket_matrix> = 112;
template <>
inline constexpr std::size_t first_size<sprocket_rule> = 72;
template <>
inline constexpr std::size_t first_size<sprocket_context_options> = 16;
template <>
inline constexpr std::size_t first_size<sprocket_algebra_options> = 48;

void read_struct(const void* given, void* copy, std::size_t least_bytes, std::size_t known_bytes,
                 const std::string& name);

/// A copy of a struct that starts with its size. Fields that an earlier release lacked are zero, and those of a later
/// release must be. Nothing may read the caller's own, which can be shorter than its type.
template <class Struct>
Struct read_struct(const Struct* given, const std::string& name)
{
    Struct copy{};
    read_struct(given, &copy, first_size<Struct>, sizeof copy, name);
    copy.struct_size = sizeof copy;
    return copy;
}

/// `name` is what messages call the matrix. A matrix with arrays has its `entries` checked against them.
matrix_view checked_shape(const sprocket_matrix& matrix, const std::string& name);
matrix_view checked_matrix(const sprocket_matrix& matrix, const std::string& name, bool with_values = true);
/// The same for one that is read, with what is known of it.
matrix_view checked_source(const sprocket_matrix& matrix, const std::string& name, bool with_values = true);
/// The same two for a conversion, which also takes the packed formats.
matrix_view checked_any_format(const sprocket_matrix& matrix, const std::string& name, bool with_values = true);
matrix_view checked_conversion_source(const sprocket_matrix& matrix, const std::string& name);

/// `values` as the `count` values of type `type`.
value_array checked_values(const void* values, value_type type, int64_t count, const std::string& name);

/// For SPROCKET_KEEP_RANKED, the ranking has yet to fill in the selection and the order of scores.
conversion checked_conversion(const sprocket_matrix& source, const sprocket_rule& rule, const sprocket_matrix& target);
/// Whether all its fields but `keep` and `by` are zero.
bool is_blank_but_for_keep(sprocket_rule rule);
/// Refuses scores that have no order of the kind that `job` asks for.
void require_ordered_scores(const conversion& job);

/// Whether they differ in nothing but their arrays, their entries and what is known.
bool is_described_alike(const matrix_view& a, const matrix_view& b);

/// C lets any int into an enum, which C++ may not read as one.
template <class Enum>
void require_between(const Enum& value, Enum first, Enum last, const std::string& name)
{
    int raw = 0;
    __builtin_memcpy(&raw, &value, sizeof raw);
    if (raw < static_cast<int>(first) || raw > static_cast<int>(last)) {
        throw error(SPROCKET_INVALID_ARGUMENT, name + " is " + std::to_string(raw) + ", which is not one of its enum");
    }
}

} // namespace sprocket::detail
