#include "api/overlay/frame.hpp"

#include "api/hipsparse/entry.hpp"
#include "api/overlay/session.hpp"
#include "api/overlay/vendor.hpp"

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

bool sends_on(fallback when, hipsparseStatus_t status)
{
    // The vendor would trust the matrix that SPROCKET_CHECK has just refused.
    const bool bad_argument =
        status == HIPSPARSE_STATUS_INVALID_VALUE && detail::last_status() != SPROCKET_INVALID_MATRIX;
    return (status == HIPSPARSE_STATUS_NOT_SUPPORTED && when != fallback::never) ||
           (bad_argument && when == fallback::any_refusal);
}

} // namespace

verdict try_routine(const char* name, fallback when, hipsparseHandle_t handle, bound_routine routine,
                    const void* closure) noexcept
{
    hipsparseStatus_t status = HIPSPARSE_STATUS_SUCCESS;
    const hipsparseStatus_t opened = front::api_call([&] {
        session current(handle);
        status = routine(closure, &current);
    });
    if (opened != HIPSPARSE_STATUS_SUCCESS) {
        status = opened;
    }
    // A routine refuses before it touches an array, so the vendor starts afresh.
    if (void* const theirs = sends_on(when, status) ? vendor_symbol(name) : nullptr) {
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
