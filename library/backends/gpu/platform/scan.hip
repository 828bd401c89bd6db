#include "backends/gpu/platform/scan.hpp"

#include "backends/gpu/platform/kernel.hpp"

#if defined(SPROCKET_BACKEND_AMD)
#include "backends/gpu/platform/amd/vendor_scan.hpp"
#elif defined(SPROCKET_BACKEND_CUDA)
#include "backends/gpu/platform/cuda/vendor_scan.hpp"
#else
#include "backends/gpu/platform/host/vendor_scan.hpp"
#endif

#include <tuple>

namespace sprocket::detail::platform {

template <class Sum>
hipError_t exclusive_sum(void* storage, std::size_t& storage_bytes, const Sum* in, Sum* out, Sum first,
                         std::int64_t count, hipStream_t stream)
{
#ifndef SPROCKET_BACKEND_HOST
    // CUB and rocPRIM learn of a failed launch from this, and would take an older error for their own. On CUDA the
    // library has a runtime to itself, so the program's own error stays.
    std::ignore = hipGetLastError();
#endif
    return vendor_scan(storage, storage_bytes, in, out, first, count, stream);
}

template hipError_t exclusive_sum(void*, std::size_t&, const std::int32_t*, std::int32_t*, std::int32_t, std::int64_t,
                                  hipStream_t);
template hipError_t exclusive_sum(void*, std::size_t&, const std::int64_t*, std::int64_t*, std::int64_t, std::int64_t,
                                  hipStream_t);

} // namespace sprocket::detail::platform
