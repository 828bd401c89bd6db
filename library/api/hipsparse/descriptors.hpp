// What the generic descriptors have in common.
#pragma once

#include "api/hipsparse/entry.hpp"

namespace sprocket::front {

/// A matrix remembers the last buffer in which SpMV_preprocess left hints. Threads may share the matrix.
void note_hints(hipsparseConstSpMatDescr_t descriptor, const void* buffer, preparation held);
preparation hints_in(hipsparseConstSpMatDescr_t descriptor, const void* buffer);

/// A getter writes all of its outputs or none.
template <class T>
struct output {
    T* target;
    T value;
    const char* name;
};

#define SPROCKET_OUTPUT(parameter, value)                                                                              \
    (output<std::remove_pointer_t<decltype(parameter)>>{parameter, value, #parameter})

template <class... T>
void write_outputs(output<T>... outputs)
{
    (require_non_null(static_cast<const void*>(outputs.target), outputs.name), ...);
    ((*outputs.target = outputs.value), ...);
}

/// Of two sizes, for comparing with a third.
inline int64_t saturated_product(int64_t a, int64_t b)
{
    int64_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

template <class Object>
Object& object_at(const void* descriptor, const char* name)
{
    require_non_null(descriptor, name);
    return *static_cast<Object*>(const_cast<void*>(descriptor));
}

template <class Object>
void create(void** descriptor, const char* name, const Object& object)
{
    require_non_null(static_cast<void*>(descriptor), name);
    *descriptor = new Object(object);
}

template <class Object>
hipsparseStatus_t set_values(void* descriptor, const char* name, void* values)
{
    return api_call([&] {
        require_non_null(values, "values");
        object_at<Object>(descriptor, name).values = values;
    });
}

template <class Object>
hipsparseStatus_t get_values(const void* descriptor, const char* name, void** values)
{
    return api_call([&] { write_outputs(SPROCKET_OUTPUT(values, object_at<Object>(descriptor, name).values)); });
}

} // namespace sprocket::front
