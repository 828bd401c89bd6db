// The overlay's entry points. Each has the parameters of one of the drop-in's routines, and either runs that routine
// or passes the call on to the vendor.
#pragma once

#include "api/hipsparse/front.hpp"
#include "api/overlay/vendor.hpp"

#include <algorithm>
#include <string_view>
#include <type_traits>

namespace sprocket::overlay {

/// What a call shares with others decides which refusals may send it on to the vendor. A size query reports the larger
/// of our need and the vendor's, so either may work in the program's buffer; but neither can read what the other left.
enum class call_kind {
    revived,       ///< the vendor no longer has the routine
    lone,          ///< it shares no state, so the vendor has the last word on whatever we refuse
    size_query,    ///< if the vendor alone answers, the buffer may be too small for us
    count_or_fill, ///< the count leaves state in the buffer for the fill, so both must go the same way
};

constexpr call_kind kind_of(std::string_view name)
{
    const auto has = [name](std::string_view part) { return name.find(part) != std::string_view::npos; };
    if (has("_bufferSize")) {
        return call_kind::size_query;
    }
    return has("prune") || has("2gebsr") ? call_kind::count_or_fill : call_kind::lone;
}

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
verdict try_routine(const char* name, call_kind kind, hipsparseHandle_t handle, bound_routine routine,
                    const void* closure) noexcept;
verdict leave_to_vendor(const char* name, const char* reason) noexcept;
hipsparseStatus_t report(const char* name, hipsparseStatus_t status) noexcept;

/// Also frees what the overlay holds for the handle.
hipsparseStatus_t destroy(hipsparseHandle_t handle) noexcept;

template <class Routine>
verdict try_routine(const char* name, call_kind kind, hipsparseHandle_t handle, const Routine& routine) noexcept
{
    const bound_routine run = [](const void* closure, hipsparseHandle_t session) {
        return (*static_cast<const Routine*>(closure))(session);
    };
    return try_routine(name, kind, handle, run, &routine);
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

/// The last argument points to the size.
template <class... Arguments>
hipsparseStatus_t serve_size(const char* name, hipsparseStatus_t (*routine)(hipsparseHandle_t, Arguments...),
                             hipsparseHandle_t handle, Arguments... arguments) noexcept
{
    auto* const size = last_of(arguments...);
    if (size == nullptr) {
        return leave_to_vendor(name, "the size is null").carry_out(handle, arguments...);
    }
    *size = 0;
    const hipsparseStatus_t asked =
        verdict{vendor_symbol(name), HIPSPARSE_STATUS_SUCCESS}.carry_out(handle, arguments...);
    if (asked != HIPSPARSE_STATUS_SUCCESS) {
        leave_to_vendor(name, "the vendor refuses it");
        return asked;
    }
    const auto vendors_size = *size;
    const auto bound = [&](hipsparseHandle_t session) { return routine(session, never_null_array(arguments)...); };
    const verdict ours = try_routine(name, call_kind::size_query, handle, bound);
    *size = std::max(*size, vendors_size);
    return ours.vendor != nullptr ? asked : ours.status;
}

template <call_kind Kind, class... Arguments>
hipsparseStatus_t serve(const char* name, hipsparseStatus_t (*routine)(hipsparseHandle_t, Arguments...),
                        hipsparseHandle_t handle, Arguments... arguments) noexcept
{
    if constexpr (Kind == call_kind::size_query) {
        return serve_size(name, routine, handle, arguments...);
    } else {
        const auto bound = [&](hipsparseHandle_t session) { return routine(session, arguments...); };
        call_kind kind = Kind;
        if constexpr (Kind == call_kind::count_or_fill) {
            kind = last_of(arguments...) != nullptr ? Kind : call_kind::lone; // no buffer, no state
        }
        return try_routine(name, kind, handle, bound).carry_out(handle, arguments...);
    }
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
    SPROCKET_ENTRY(name, routine, serve<kind_of(#name)>(#name, routine, arguments...))

#define SPROCKET_SERVE(name) SPROCKET_SERVE_WITH(name, hipsparse##name)

/// Exported only so that the log shows which conversions are not Sprocket's.
#define SPROCKET_PASS_ON(name)                                                                                         \
    SPROCKET_ENTRY(name, hipsparse##name,                                                                              \
                   leave_to_vendor(#name, "its state lives in an object of the vendor's").carry_out(arguments...))
