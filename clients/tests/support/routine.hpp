// Calls whose arguments are chosen at run time: one test body serves S, D, C and Z, and one table every bad argument.
#pragma once

#include "tests/support/guarded.hpp"

#include <hipsparse/hipsparse.h>

#include <memory>
#include <utility>
#include <variant>

namespace clients::tests {

constexpr hipsparseStatus_t ok = HIPSPARSE_STATUS_SUCCESS;
constexpr hipsparseStatus_t invalid = HIPSPARSE_STATUS_INVALID_VALUE;
constexpr hipsparseStatus_t unsupported = HIPSPARSE_STATUS_NOT_SUPPORTED;

/// A handle, descriptor or info object, which its deleter destroys.
using owned = std::shared_ptr<void>;

/// A valid argument, and the wrong values that must be refused in its place.
class argument {
public:
    argument(std::nullptr_t) {}
    argument(const void* pointer) : value_(const_cast<void*>(pointer)) {}
    argument(const owned& object) : value_(object.get()) {}
    argument(const guarded& array) : value_(array.data()), array_(&array) {}
    argument(number real_or_complex) : value_(real_or_complex) {}
    template <class T, std::enable_if_t<std::is_arithmetic_v<T> || std::is_enum_v<T>, int> = 0>
    argument(T value) : value_(number(static_cast<double>(value)))
    {
    }

    argument or_bad(const argument& wrong, hipsparseStatus_t status = invalid) const;

    /// An address or a whole number.
    std::int64_t bits() const;

    /// Throws if a pointer was given for a number, or the reverse.
    template <class Parameter>
    Parameter as() const
    {
        if constexpr (std::is_pointer_v<Parameter>) {
            return static_cast<Parameter>(pointer());
        } else if constexpr (std::is_class_v<Parameter>) {
            using Part = std::conditional_t<std::is_same_v<Parameter, hipComplex>, float, double>;
            return {static_cast<Part>(numeric().real()), static_cast<Part>(numeric().imag())};
        } else if constexpr (std::is_floating_point_v<Parameter>) {
            return static_cast<Parameter>(numeric().real());
        } else {
            return static_cast<Parameter>(static_cast<std::int64_t>(numeric().real()));
        }
    }

private:
    friend class routine;
    using value = std::variant<void*, number>;

    void* pointer() const;
    number numeric() const;

    value value_;
    const guarded* array_ = nullptr;
    std::vector<std::pair<value, hipsparseStatus_t>> wrong_;
};

using arguments = std::vector<argument>;
arguments operator+(arguments first, const arguments& second);

/// The address of a pointer that a call writes.
template <class T>
argument out(T*& pointer)
{
    return static_cast<const void*>(&pointer);
}

/// Null is invalid.
argument required(const argument& pointer);
/// A negative number is invalid.
argument extent(const argument& size);
/// A number outside the enum is invalid.
argument choice(const argument& enumerator);

class routine {
public:
    template <class... Parameter>
    routine(const char* name, hipsparseStatus_t (*function)(Parameter...))
        : name_(name), arity_(sizeof...(Parameter)), function_(reinterpret_cast<void (*)()>(function)),
          invoke_(invoker<Parameter...>(std::index_sequence_for<Parameter...>{}))
    {
    }

    const char* name() const { return name_; }

    hipsparseStatus_t operator()(const arguments& given) const;

    /// Ends the test unless the call succeeds.
    void run(const arguments& given) const;

    /// Runs a size query, whose last argument is left out. The size must be written.
    std::size_t size(const arguments& given) const;

    /// Tries each wrong value in turn, which must give its status and change no array. Then runs the valid call.
    void run_after_refusals(const arguments& given) const;

private:
    using erased_call = hipsparseStatus_t (*)(void (*)(), const argument*);

    template <class... Parameter, std::size_t... Position>
    static erased_call invoker(std::index_sequence<Position...>)
    {
        return [](void (*function)(), const argument* given) {
            return reinterpret_cast<hipsparseStatus_t (*)(Parameter...)>(function)(given[Position].as<Parameter>()...);
        };
    }

    const char* name_;
    std::size_t arity_;
    void (*function_)();
    erased_call invoke_;
};

/// Picks from the S, D and, if there are any, C and Z forms.
routine form_for(sprocket_value_type type, std::initializer_list<routine> forms);

} // namespace clients::tests

#define ROUTINE(name) ::clients::tests::routine("hipsparse" #name, hipsparse##name)
#define SD(type, name) ::clients::tests::form_for(type, {ROUTINE(S##name), ROUTINE(D##name)})
#define SDCZ(type, name)                                                                                               \
    ::clients::tests::form_for(type, {ROUTINE(S##name), ROUTINE(D##name), ROUTINE(C##name), ROUTINE(Z##name)})
