// An exclusive sum of transformed items, by CUB.
#pragma once

#include <cub/device/device_scan.cuh>
#include <thrust/iterator/transform_iterator.h>

namespace sprocket::detail::platform {

template <class In, class Transform, class Sum>
hipError_t vendor_scan(void* storage, std::size_t& storage_bytes, const In* in, Transform transform, Sum* out,
                       Sum first, std::int64_t count, hipStream_t stream)
{
    return cub::DeviceScan::ExclusiveScan(storage, storage_bytes, thrust::make_transform_iterator(in, transform), out,
                                          cuda::std::plus<>{}, first, count, stream);
}

} // namespace sprocket::detail::platform
