#include "api/hipsparse/info.hpp"

#include "api/hipsparse/entry.hpp"

using namespace sprocket::front;

namespace {

template <class Info>
hipsparseStatus_t create_info(Info** info)
{
    return api_call([&] {
        require_non_null(static_cast<void*>(info), "info");
        *info = new Info;
    });
}

} // namespace

hipsparseStatus_t hipsparseCreatePruneInfo(pruneInfo_t* info)
{
    return create_info(info);
}

hipsparseStatus_t hipsparseDestroyPruneInfo(pruneInfo_t info)
{
    delete info;
    return HIPSPARSE_STATUS_SUCCESS;
}

hipsparseStatus_t hipsparseCreateCsru2csrInfo(csru2csrInfo_t* info)
{
    return create_info(info);
}

hipsparseStatus_t hipsparseDestroyCsru2csrInfo(csru2csrInfo_t info)
{
    delete info;
    return HIPSPARSE_STATUS_SUCCESS;
}
