// Integer functions that scalar and vector instructions share.
#pragma once

#include "emulator/numbers.hpp"

#include <algorithm>
#include <limits>

namespace clients::emulator {

// Shifts use only as many bits of the count as the type needs.

template <class T>
T shift_left(T a, u32 count)
{
    return static_cast<T>(to_bits(a) << (count & (width_of<T> - 1)));
}

template <class T>
T shift_right(T a, u32 count)
{
    return static_cast<T>(a >> (count & (width_of<T> - 1)));
}

/// `width` bits from `offset` on, extended by T's sign.
template <class T>
T bit_field(T a, u32 offset, u32 width)
{
    if (width == 0) {
        return 0;
    }
    const u32 spare = width_of<T> - std::min<u32>(width, width_of<T>);
    return shift_right(shift_left(shift_right(a, offset), spare), spare);
}

template <class T>
T field_mask(u32 width, u32 offset)
{
    return shift_left<T>(shift_left(T{1}, width) - 1, offset);
}

template <class T>
T reverse_bits(T a)
{
    T reversed = 0;
    for (int i = 0; i < width_of<T>; ++i) {
        reversed = reversed << 1 | (a >> i & 1);
    }
    return reversed;
}

// The searches give -1 if there is no such bit.

template <class T>
i32 trailing_zeros(T a)
{
    return a == 0 ? -1 : std::countr_zero(a);
}

template <class T>
i32 leading_zeros(T a)
{
    return a == 0 ? -1 : std::countl_zero(a);
}

template <class T>
i32 leading_sign_bits(T a)
{
    return leading_zeros(to_bits(a < 0 ? ~a : a));
}

template <class T>
T saturate(i64 a)
{
    return static_cast<T>(std::clamp<i64>(a, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

inline u32 high_product(u32 a, u32 b)
{
    return u64{a} * b >> 32;
}

inline i32 high_product(i32 a, i32 b)
{
    return static_cast<i32>(i64{a} * b >> 32);
}

inline u32 join_halves(u32 low, u32 high)
{
    return (low & 0xffff) | high << 16;
}

} // namespace clients::emulator
