// The overlay's entry points. Each has the parameters of one of the drop-in's routines, and either runs that routine
// or passes the call on to the vendor.
#pragma once

#include "api/hipsparse/front.hpp"

#include <string_view>
#include <type_traits>

namespace sprocket::overlay {

/// Which refusals send a call on to the vendor. One side must never get a buffer that the other has sized.
enum class fallback {
    never,       ///< the vendor no longer has the routine
    unsupported, ///< a type, format or getter is lacking, which all calls of a family see alike
    any_refusal, ///< bad arguments too: no buffer is involved, so the vendor may have the last word
};

/// The vendor's function if the call is to be passed on, and otherwise the result.
struct verdict {
    void* vendor;
    hipsparseStatus_t status;

    template <class... Arguments>
    hipsparseStatus_t carry_out(Arguments... arguments) const
    {
        return vendor != nullptr ? reinterpret_cast<hipsparseStatus_t (*)(Arguments...)>(vendor)(arguments...) : status;
    }
};

using bound_routine = hipsparseStatus_t (*)(const void* closure, hipsparseHandle_t session);

/// These three write the log. Names are without the vendor's prefix.
verdict try_routine(const char* name, fallback when, hipsparseHandle_t handle, bound_routine routine,
                    const void* closure) noexcept;
verdict leave_to_vendor(const char* name, const char* reason) noexcept;
hipsparseStatus_t report(const char* name, hipsparseStatus_t status) noexcept;

/// Also frees what the overlay holds for the handle.
hipsparseStatus_t destroy(hipsparseHandle_t handle) noexcept;

template <class Routine>
verdict try_routine(const char* name, fallback when, hipsparseHandle_t handle, const Routine& routine) noexcept
{
    const bound_routine run = [](const void* closure, hipsparseHandle_t session) {
        return (*static_cast<const Routine*>(closure))(session);
    };
    return try_routine(name, when, handle, run, &routine);
}

/// Programs ask cuSPARSE for sizes before they have the arrays. The routines want them non-null, but read none.
template <class Argument>
Argument never_null_array(Argument argument)
{
    using element = std::remove_pointer_t<Argument>;
    if constexpr (std::is_const_v<element> && !std::is_void_v<element>) {
        static constexpr element placeholder{};
        return argument != nullptr ? argument : &placeholder;
    } else {
        return argument;
    }
}

template <class Argument>
Argument itself(Argument argument)
{
    return argument;
}

template <class... Arguments>
auto last_of(Arguments... arguments)
{
    return (itself(arguments), ...);
}

/// A buffer is the last parameter, and the only `void*` that ever is.
template <class Last>
bool is_buffer([[maybe_unused]] Last last)
{
    if constexpr (std::is_same_v<Last, void*>) {
        return last != nullptr;
    } else {
        return false;
    }
}

constexpr bool is_size_query(std::string_view name)
{
    return name.find("_bufferSize") != std::string_view::npos;
}

template <bool IsSizeQuery, class... Arguments>
hipsparseStatus_t serve(const char* name, hipsparseStatus_t (*routine)(hipsparseHandle_t, Arguments...),
                        hipsparseHandle_t handle, Arguments... arguments) noexcept
{
    const fallback when =
        IsSizeQuery || is_buffer(last_of(arguments...)) ? fallback::unsupported : fallback::any_refusal;
    const auto bound = [&](hipsparseHandle_t session) {
        return routine(session, (IsSizeQuery ? never_null_array(arguments) : arguments)...);
    };
    return try_routine(name, when, handle, bound).carry_out(handle, arguments...);
}

template <class... Arguments>
hipsparseStatus_t revive(const char* name, hipsparseStatus_t (*routine)(hipsparseHandle_t, Arguments...),
                         hipsparseHandle_t handle, Arguments... arguments) noexcept
{
    const auto bound = [&](hipsparseHandle_t session) { return routine(session, arguments...); };
    return try_routine(name, fallback::never, handle, bound).status;
}

} // namespace sprocket::overlay

/// Exports SPROCKET_VENDOR_PREFIX `name` with the type of `model`, to return `result`, an expression in `arguments...`.
/// A friend is the one kind of plain function whose parameters can be a pack; taking its address makes it exist.
#define SPROCKET_ENTRY(name, model, result)                                                                            \
    extern "C" __attribute__((visibility("default"))) decltype(model) entry_##name asm(SPROCKET_VENDOR_PREFIX #name);  \
    template <class Signature>                                                                                         \
    struct define_##name;                                                                                              \
    template <class... Arguments>                                                                                      \
    struct define_##name<hipsparseStatus_t(Arguments...)> {                                                            \
        friend hipsparseStatus_t entry_##name(Arguments... arguments)                                                  \
        {                                                                                                              \
            return result;                                                                                             \
        }                                                                                                              \
    };                                                                                                                 \
    template struct define_##name<decltype(model)>;                                                                    \
    [[gnu::used]] static const auto address_of_##name = entry_##name;

#define SPROCKET_SERVE_WITH(name, routine)                                                                             \
    SPROCKET_ENTRY(name, routine, serve<is_size_query(#name)>(#name, routine, arguments...))

#define SPROCKET_SERVE(name) SPROCKET_SERVE_WITH(name, hipsparse##name)

/// Exported only so that the log shows which conversions are not Sprocket's.
#define SPROCKET_PASS_ON(name)                                                                                         \
    SPROCKET_ENTRY(name, hipsparse##name,                                                                              \
                   leave_to_vendor(#name, "its state lives in an object of the vendor's").carry_out(arguments...))
