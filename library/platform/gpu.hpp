// The part of the kernel language that HIP and CUDA spell alike.
#pragma once

#include <cstdint>

namespace sprocket::detail {

template <class Storage>
SPROCKET_DEVICE Storage& block_shared()
{
    __shared__ Storage storage;
    return storage;
}

SPROCKET_DEVICE int popcount(std::uint32_t bits)
{
    return static_cast<int>(__popc(bits));
}

SPROCKET_DEVICE int popcount(std::uint64_t bits)
{
    return static_cast<int>(__popcll(bits));
}

SPROCKET_DEVICE int lowest_bit(std::uint32_t bits)
{
    return static_cast<int>(__ffs(static_cast<int>(bits))) - 1;
}

SPROCKET_DEVICE int lowest_bit(std::uint64_t bits)
{
    return static_cast<int>(__ffsll(static_cast<long long>(bits))) - 1;
}

SPROCKET_DEVICE int highest_bit(std::uint32_t bits)
{
    return 31 - __clz(static_cast<int>(bits));
}

SPROCKET_DEVICE int highest_bit(std::uint64_t bits)
{
    return 63 - __clzll(static_cast<long long>(bits));
}

SPROCKET_DEVICE std::uint64_t multiply_high(std::uint64_t a, std::uint64_t b)
{
    return __umul64hi(a, b);
}

/// Reports this launch's own result, whatever error the caller's earlier work left behind.
template <class... Parameters>
hipError_t launch_kernel(void (*kernel)(Parameters...), unsigned blocks, unsigned threads, hipStream_t stream,
                         Parameters... arguments)
{
    void* addresses[] = {&arguments...};
    return SPROCKET_LAUNCH_KERNEL(reinterpret_cast<const void*>(kernel), dim3(blocks), dim3(threads), addresses, 0,
                                  stream);
}

} // namespace sprocket::detail
