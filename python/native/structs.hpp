// The C API's structs, filled from Python dicts. A field takes one line here, and its type decides how it is read.
#pragma once

#include <sprocket/sprocket.h>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/string_view.h>

#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <vector>

namespace sprocket::python {

namespace nb = nanobind;

/// A DLPack tensor, which keeps its memory alive. The package has checked its device, type and layout.
struct array {
    nb::ndarray<nb::ro> tensor;

    void* address() const { return const_cast<void*>(tensor.data()); }
};
using arrays = std::vector<array>;

/// By its name without the prefix. CMake lists them from the header.
inline int enumerator(std::string_view name)
{
#define ENUMERATOR(word) {#word, SPROCKET_##word},
    static const std::unordered_map<std::string_view, int> all = {
#include "enumerators.inc"
    };
#undef ENUMERATOR
    return all.at(name);
}

inline void* as_address(nb::handle number)
{
    return reinterpret_cast<void*>(nb::cast<uintptr_t>(number)); // NOLINT(performance-no-int-to-ptr)
}

const sprocket_ranking* ranking_in(nb::handle object);

template <class Field>
void assign(Field& field, nb::handle value, arrays& kept)
{
    if constexpr (std::is_same_v<Field, const sprocket_ranking*>) {
        field = ranking_in(value);
    } else if constexpr (std::is_pointer_v<Field>) {
        field = static_cast<Field>(nb::isinstance<nb::int_>(value)
                                       ? as_address(value)
                                       : kept.emplace_back(nb::cast<const array&>(value)).address());
    } else if constexpr (std::is_enum_v<Field>) {
        field = static_cast<Field>(enumerator(nb::cast<std::string_view>(value)));
    } else {
        field = nb::cast<Field>(value);
    }
}

template <class Struct>
using setter = void (*)(Struct&, nb::handle, arrays&);
template <class Struct>
using setters = std::unordered_map<std::string_view, setter<Struct>>;

// clang-format off
#define FIELD(name) {#name, [](auto& to, nb::handle value, arrays& kept) { assign(to.name, value, kept); }}

inline const setters<sprocket_matrix>& fields_of(const sprocket_matrix& /*any*/)
{
    static const setters<sprocket_matrix> fields = {
        FIELD(format),
        FIELD(value_type),
        FIELD(offset_type),
        FIELD(index_type),
        FIELD(order),
        FIELD(rows),
        FIELD(columns),
        FIELD(entries),
        FIELD(leading_dimension),
        FIELD(block_height),
        FIELD(block_width),
        FIELD(offsets),
        FIELD(row_indices),
        FIELD(column_indices),
        FIELD(values),
        FIELD(known),
    };
    return fields;
}

inline const setters<sprocket_rule>& fields_of(const sprocket_rule& /*any*/)
{
    static const setters<sprocket_rule> fields = {
        FIELD(assembly),
        FIELD(keep),
        FIELD(operation),
        FIELD(refreshable),
        FIELD(threshold),
        FIELD(count),
        FIELD(group),
        FIELD(lowest_diagonal),
        FIELD(highest_diagonal),
        FIELD(mask),
        FIELD(sparsity),
        FIELD(by),
        FIELD(diagonal),
        FIELD(mask_side),
        FIELD(band_side),
        FIELD(scores),
        FIELD(row_scale),
        FIELD(column_scale),
        FIELD(score_type),
        FIELD(scale_type),
        FIELD(block_height),
        FIELD(block_width),
        FIELD(batch),
        FIELD(selected_rows),
        FIELD(selected_columns),
        FIELD(selection_type),
        FIELD(symmetric),
        FIELD(ones),
        FIELD(traces),
        FIELD(ranking),
        FIELD(member),
    };
    return fields;
}

#undef FIELD
// clang-format on

/// Sets the fields that `given` names. The arrays that they point to go into `kept`.
template <class Struct>
Struct updated(Struct to, const nb::dict& given, arrays& kept)
{
    for (const auto [name, value] : given) {
        fields_of(to).at(nb::cast<std::string_view>(name))(to, value, kept);
    }
    to.struct_size = sizeof to;
    return to;
}

} // namespace sprocket::python
