// Integer arithmetic for host and device.
#pragma once

#include "model/attributes.hpp"

#include <cstdint>

namespace sprocket::detail {

using std::int32_t;
using std::int64_t;
using std::uint16_t;
using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

template <class T>
SPROCKET_HOST_DEVICE constexpr T lesser(T a, T b)
{
    return b < a ? b : a;
}

template <class T>
SPROCKET_HOST_DEVICE constexpr T greater(T a, T b)
{
    return a < b ? b : a;
}

SPROCKET_HOST_DEVICE constexpr int64_t divide_up(int64_t count, int64_t size)
{
    return count / size + (count % size > 0 ? 1 : 0);
}

SPROCKET_HOST_DEVICE constexpr int64_t round_up(int64_t count, int64_t size)
{
    return divide_up(count, size) * size;
}

/// How many of the `size` positions from `first` lie before `end`.
SPROCKET_HOST_DEVICE constexpr int count_before(int64_t end, int64_t first, int size)
{
    return static_cast<int>(greater<int64_t>(0, lesser<int64_t>(end - first, size)));
}

/// The fewest bits that tell `count` things apart.
SPROCKET_HOST_DEVICE constexpr int bits_for(int64_t count)
{
    return count <= 1 ? 0 : 64 - __builtin_clzll(static_cast<uint64_t>(count - 1));
}

/// A word whose lowest `count` bits are set. Unlike a plain shift, it is defined for none and for all.
SPROCKET_HOST_DEVICE constexpr uint64_t low_bits(int count)
{
    return count <= 0 ? 0 : UINT64_MAX >> (64 - lesser(count, 64));
}

template <class To, class From>
SPROCKET_HOST_DEVICE To bit_cast(From from)
{
    static_assert(sizeof(To) == sizeof(From));
    To to;
    __builtin_memcpy(&to, &from, sizeof to);
    return to;
}

} // namespace sprocket::detail
