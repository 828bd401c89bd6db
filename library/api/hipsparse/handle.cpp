// The drop-in's handle, and what can be asked of the library itself.
#include "api/hipsparse/entry.hpp"

#include <cstdio>
#include <iterator>

using namespace sprocket::front;

namespace {

struct handle_object {
    context ctx;
    hipsparsePointerMode_t pointer_mode = HIPSPARSE_POINTER_MODE_HOST;
};

handle_object& object_of(hipsparseHandle_t handle)
{
    require_non_null(handle, "handle");
    return *static_cast<handle_object*>(handle);
}

/// The version queries alone have another status for a null handle.
template <class Body>
hipsparseStatus_t version_call(hipsparseHandle_t handle, Body body)
{
    const hipsparseStatus_t status = api_call(handle, body);
    return handle == nullptr ? HIPSPARSE_STATUS_NOT_INITIALIZED : status;
}

struct status_text {
    const char* name;
    const char* description;
};

status_text text_of(hipsparseStatus_t status)
{
    static constexpr status_text texts[] = {
        {"HIPSPARSE_STATUS_SUCCESS", "success"},
        {"HIPSPARSE_STATUS_NOT_INITIALIZED", "no handle, or no usable GPU"},
        {"HIPSPARSE_STATUS_ALLOC_FAILED", "out of memory"},
        {"HIPSPARSE_STATUS_INVALID_VALUE", "an argument is null or out of range"},
        {"HIPSPARSE_STATUS_ARCH_MISMATCH", "the GPU lacks a feature"},
        {"HIPSPARSE_STATUS_MAPPING_ERROR", "device memory could not be reached"},
        {"HIPSPARSE_STATUS_EXECUTION_FAILED", "the GPU reported an error"},
        {"HIPSPARSE_STATUS_INTERNAL_ERROR", "a fault inside the library"},
        {"HIPSPARSE_STATUS_MATRIX_TYPE_NOT_SUPPORTED", "the routine does not take this matrix type"},
        {"HIPSPARSE_STATUS_ZERO_PIVOT", "a pivot is zero"},
        {"HIPSPARSE_STATUS_NOT_SUPPORTED", "the routine does not take this type or format"},
        {"HIPSPARSE_STATUS_INSUFFICIENT_RESOURCES", "the result is too large for its index type"},
    };
    const auto index = static_cast<std::size_t>(status);
    return index < std::size(texts) ? texts[index] : status_text{"unknown status", "unknown status"};
}

} // namespace

call sprocket::front::open_call(hipsparseHandle_t handle)
{
    handle_object& object = object_of(handle);
    return {object.ctx, object.pointer_mode == HIPSPARSE_POINTER_MODE_DEVICE};
}

hipsparseStatus_t hipsparseCreate(hipsparseHandle_t* handle)
{
    return api_call([&] {
        require_non_null(static_cast<void*>(handle), "handle");
        *handle = new handle_object;
    });
}

hipsparseStatus_t hipsparseDestroy(hipsparseHandle_t handle)
{
    return api_call([&] { delete &object_of(handle); });
}

const char* hipsparseGetErrorName(hipsparseStatus_t status)
{
    return text_of(status).name;
}

const char* hipsparseGetErrorString(hipsparseStatus_t status)
{
    return text_of(status).description;
}

hipsparseStatus_t hipsparseGetVersion(hipsparseHandle_t handle, int* version)
{
    return version_call(handle, [&](call) {
        require_non_null(version, "version");
        *version = hipsparseVersionMajor * 100000 + hipsparseVersionMinor * 100 + hipsparseVersionPatch;
    });
}

hipsparseStatus_t hipsparseGetGitRevision(hipsparseHandle_t handle, char* rev)
{
    return version_call(handle, [&](call) {
        constexpr std::size_t callers_bytes = 128;
        require_non_null(rev, "rev");
        std::snprintf(rev, callers_bytes, "sprocket-%s-%s", sprocket_version(), sprocket_backend());
    });
}

hipsparseStatus_t hipsparseSetStream(hipsparseHandle_t handle, hipStream_t streamId)
{
    return api_call(handle, [&](call c) { c.ctx.set_stream(streamId); });
}

hipsparseStatus_t hipsparseGetStream(hipsparseHandle_t handle, hipStream_t* streamId)
{
    return api_call(handle, [&](call c) {
        require_non_null(static_cast<void*>(streamId), "streamId");
        *streamId = static_cast<hipStream_t>(c.ctx.stream());
    });
}

hipsparseStatus_t hipsparseSetPointerMode(hipsparseHandle_t handle, hipsparsePointerMode_t mode)
{
    return api_call([&] {
        handle_object& object = object_of(handle);
        require_enum(mode, HIPSPARSE_POINTER_MODE_HOST, HIPSPARSE_POINTER_MODE_DEVICE, "mode");
        object.pointer_mode = mode;
    });
}

hipsparseStatus_t hipsparseGetPointerMode(hipsparseHandle_t handle, hipsparsePointerMode_t* mode)
{
    return api_call([&] {
        const handle_object& object = object_of(handle);
        require_non_null(mode, "mode");
        *mode = object.pointer_mode;
    });
}
