#include "platform/scan.hpp"

#include "platform/kernel.hpp"

#if defined(SPROCKET_BACKEND_AMD)
#include "platform/amd/vendor_scan.hpp"
#elif defined(SPROCKET_BACKEND_CUDA)
#include "platform/cuda/vendor_scan.hpp"
#else
#include "platform/host/vendor_scan.hpp"
#endif

namespace sprocket::detail::platform {

namespace {

struct unchanged {
    template <class T>
    SPROCKET_HOST_DEVICE T operator()(T value) const
    {
        return value;
    }
};

} // namespace

template <class Sum>
hipError_t exclusive_sum(void* storage, std::size_t& storage_bytes, const Sum* in, Sum* out, Sum first,
                         std::int64_t count, hipStream_t stream)
{
    return vendor_scan(storage, storage_bytes, in, unchanged{}, out, first, count, stream);
}

template hipError_t exclusive_sum(void*, std::size_t&, const std::int32_t*, std::int32_t*, std::int32_t, std::int64_t,
                                  hipStream_t);
template hipError_t exclusive_sum(void*, std::size_t&, const std::int64_t*, std::int64_t*, std::int64_t, std::int64_t,
                                  hipStream_t);

hipError_t exclusive_bit_count(void* storage, std::size_t& storage_bytes, const bit_group* in, std::int64_t* out,
                               std::int64_t count, hipStream_t stream)
{
    return vendor_scan(storage, storage_bytes, in, count_bits{}, out, std::int64_t{0}, count, stream);
}

} // namespace sprocket::detail::platform
