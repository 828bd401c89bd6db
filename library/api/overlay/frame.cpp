#include "api/overlay/frame.hpp"

#include "api/hipsparse/entry.hpp"
#include "api/overlay/session.hpp"

#include <cstdio>
#include <cstdlib>

namespace sprocket::overlay {

namespace {

void log(const char* name, const char* outcome, const char* reason = "")
{
    static const bool wanted = [] {
        const char* const setting = std::getenv("SPROCKET_LOG");
        return setting != nullptr && std::string_view(setting) == "1";
    }();
    if (wanted) {
        std::fprintf(stderr, "sprocket: %s%s %s%s\n", vendor_prefix, name, outcome, reason);
    }
}

/// Whether the routine failed for a reason that need not stop the vendor.
bool is_refusal(hipsparseStatus_t status)
{
    // The vendor would trust the matrix that SPROCKET_CHECK has just refused.
    return (status == HIPSPARSE_STATUS_INVALID_VALUE && detail::last_status() != SPROCKET_INVALID_MATRIX) ||
           status == HIPSPARSE_STATUS_NOT_SUPPORTED || status == HIPSPARSE_STATUS_ALLOC_FAILED;
}

/// Decides for a routine that has returned `status`, and tells the session what follows from that.
bool sends_on(call_kind kind, hipsparseStatus_t status, const session& current)
{
    // Every call of a family sees a type, a format or a getter that is lacking. Only a count sees a capture.
    const bool unsupported = status == HIPSPARSE_STATUS_NOT_SUPPORTED;
    switch (kind) {
    case call_kind::revived: return false;
    case call_kind::lone: return is_refusal(status);
    case call_kind::size_query:
        if (status != HIPSPARSE_STATUS_SUCCESS && !unsupported) {
            current.try_handing_over();
        }
        return unsupported || current.is_handed_over();
    case call_kind::count_or_fill:
        if (status == HIPSPARSE_STATUS_SUCCESS) {
            current.note_count();
        }
        return unsupported && !current.as_call().ctx.is_capturing();
    }
    return false;
}

} // namespace

verdict try_routine(const char* name, call_kind kind, hipsparseHandle_t handle, bound_routine routine,
                    const void* closure) noexcept
{
    hipsparseStatus_t status = HIPSPARSE_STATUS_SUCCESS;
    bool passes_on = kind != call_kind::revived; // unless the routine gets to run
    const hipsparseStatus_t framed = front::api_call([&] {
        session current(handle);
        detail::require(!passes_on || !current.is_handed_over(), "the vendor alone has sized a buffer for this handle",
                        SPROCKET_NOT_SUPPORTED);
        passes_on = false;
        status = routine(closure, &current);
        passes_on = sends_on(kind, status, current);
    });
    if (framed != HIPSPARSE_STATUS_SUCCESS) {
        status = framed;
    }
    // A routine refuses before it changes an input, so the vendor starts afresh.
    if (void* const theirs = passes_on ? vendor_symbol(name) : nullptr) {
        log(name, "passed on: ", sprocket_last_error());
        return {theirs, status};
    }
    return {nullptr, report(name, handle != nullptr ? status : HIPSPARSE_STATUS_NOT_INITIALIZED)};
}

verdict leave_to_vendor(const char* name, const char* reason) noexcept
{
    void* const theirs = vendor_symbol(name);
    if (theirs != nullptr) {
        log(name, "passed on: ", reason);
    } else {
        log(name, "failed: ", "it is missing from the vendor's library");
    }
    return {theirs, HIPSPARSE_STATUS_NOT_SUPPORTED};
}

hipsparseStatus_t report(const char* name, hipsparseStatus_t status) noexcept
{
    if (status == HIPSPARSE_STATUS_SUCCESS) {
        log(name, "served");
    } else {
        log(name, "failed: ", sprocket_last_error());
    }
    return status;
}

hipsparseStatus_t destroy(hipsparseHandle_t handle) noexcept
{
    front::api_call([&] { session::forget(handle); });
    return leave_to_vendor("Destroy", "the handle is the vendor's").carry_out(handle);
}

} // namespace sprocket::overlay
