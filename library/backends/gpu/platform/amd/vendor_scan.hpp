// An exclusive sum, by rocPRIM.
#pragma once

#include <rocprim/rocprim.hpp>

namespace sprocket::detail::platform {

template <class Sum>
hipError_t vendor_scan(void* storage, std::size_t& storage_bytes, const Sum* in, Sum* out, Sum first,
                       std::int64_t count, hipStream_t stream)
{
    return rocprim::exclusive_scan(storage, storage_bytes, in, out, first, static_cast<std::size_t>(count),
                                   rocprim::plus<Sum>(), stream);
}

} // namespace sprocket::detail::platform
