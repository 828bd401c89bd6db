// An exclusive sum, by CUB.
#pragma once

#include <cub/device/device_scan.cuh>

namespace sprocket::detail::platform {

template <class Sum>
hipError_t vendor_scan(void* storage, std::size_t& storage_bytes, const Sum* in, Sum* out, Sum first,
                       std::int64_t count, hipStream_t stream)
{
    return cub::DeviceScan::ExclusiveScan(storage, storage_bytes, in, out, cuda::std::plus<>{}, first, count, stream);
}

} // namespace sprocket::detail::platform
