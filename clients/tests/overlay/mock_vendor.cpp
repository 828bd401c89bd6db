#include "mock_vendor.hpp"

#include "api/overlay/frame.hpp"
#include "api/overlay/routines.hpp"

#define SPROCKET_VENDOR_PREFIX "hipsparse"

using namespace sprocket::overlay;

namespace {

template <call_kind Kind, class... Arguments>
hipsparseStatus_t note(const char* name, hipsparseHandle_t handle, [[maybe_unused]] Arguments... arguments)
{
    mock_handle& mock = *static_cast<mock_handle*>(handle);
    mock.calls.emplace_back(name);
    if constexpr (Kind == call_kind::size_query) {
        *last_of(arguments...) = mock.size;
    }
    return mock.status;
}

} // namespace

#define MOCK(name) SPROCKET_ENTRY(name, hipsparse##name, note<kind_of(#name)>(#name, arguments...))

SPROCKET_SERVED_OVER_HIPSPARSE(MOCK)
MOCK(Destroy)

hipsparseStatus_t hipsparseGetStream(hipsparseHandle_t handle, hipStream_t* streamId)
{
    *streamId = static_cast<mock_handle*>(handle)->stream;
    return HIPSPARSE_STATUS_SUCCESS;
}

hipsparseStatus_t hipsparseGetPointerMode(hipsparseHandle_t /*handle*/, hipsparsePointerMode_t* mode)
{
    *mode = HIPSPARSE_POINTER_MODE_HOST;
    return HIPSPARSE_STATUS_SUCCESS;
}

hipsparseMatrixType_t hipsparseGetMatType(hipsparseMatDescr_t /*descrA*/)
{
    return HIPSPARSE_MATRIX_TYPE_GENERAL;
}

hipsparseIndexBase_t hipsparseGetMatIndexBase(hipsparseMatDescr_t /*descrA*/)
{
    return HIPSPARSE_INDEX_BASE_ZERO;
}
