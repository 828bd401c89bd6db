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

template <class Storage>
SPROCKET_DEVICE Storage& launch_shared()
{
    extern __shared__ __attribute__((aligned(16))) unsigned char launch_bytes[];
    return *reinterpret_cast<Storage*>(launch_bytes);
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

SPROCKET_DEVICE std::uint32_t multiply_high(std::uint32_t a, std::uint32_t b)
{
    return __umulhi(a, b);
}

SPROCKET_DEVICE std::uint64_t multiply_high(std::uint64_t a, std::uint64_t b)
{
    return __umul64hi(a, b);
}

} // namespace sprocket::detail
