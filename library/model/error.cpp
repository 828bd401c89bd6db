#include "model/error.hpp"

#include <cstdio>
#include <new>

namespace sprocket::detail {

namespace {

/// Not a string: recording a failed allocation must not allocate.
thread_local char latest_sentence[512] = "";
thread_local sprocket_status latest_status = SPROCKET_SUCCESS;

sprocket_status record(sprocket_status status, const char* sentence)
{
    std::snprintf(latest_sentence, sizeof latest_sentence, "%s", sentence);
    return latest_status = status;
}

} // namespace

sprocket_status record_current_exception() noexcept
{
    try {
        throw;
    } catch (const error& failure) {
        return record(failure.status(), failure.what());
    } catch (const std::bad_alloc&) {
        return record(SPROCKET_OUT_OF_MEMORY, "out of host memory");
    } catch (const std::exception& failure) {
        return record(SPROCKET_INTERNAL_ERROR, failure.what());
    } catch (...) {
        return record(SPROCKET_INTERNAL_ERROR, "an unknown exception");
    }
}

const char* last_error() noexcept
{
    return latest_sentence;
}

sprocket_status last_status() noexcept
{
    return latest_status;
}

} // namespace sprocket::detail
