// From the caller's structs to views. Every refusal names the argument and the cause.
#pragma once

#include "backends/gpu/pipeline/pipeline.hpp"

#include <string>

namespace sprocket::detail {

/// For a struct that starts with its size. One from a later release is accepted if it leaves its new fields at zero.
void require_struct(const void* given, std::size_t known_bytes, const std::string& name);

template <class Struct>
void require_struct(const Struct* given, const std::string& name)
{
    require_struct(given, sizeof(Struct), name);
}

/// `name` is what messages call the matrix. A matrix with arrays has its `entries` checked against them.
any_view checked_shape(const sprocket_matrix* matrix, const std::string& name);
any_view checked_matrix(const sprocket_matrix* matrix, const std::string& name, bool with_values = true);

/// `values` as the `count` values of type `type`.
value_array checked_values(const void* values, value_type type, int64_t count, const std::string& name);

conversion checked_conversion(const sprocket_matrix* source, const sprocket_rule* rule, const sprocket_matrix* target);

/// As checked_matrix, for a target that must be of the kind that was planned.
any_view checked_target(const sprocket_matrix* target, const sprocket_matrix& planned);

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
