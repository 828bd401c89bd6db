// The types that instructions work on, named as in their mnemonics.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace clients::emulator {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;
using f16 = _Float16;
using f32 = float;
using f64 = double;

template <class T>
constexpr int width_of = 8 * sizeof(T);

template <class T>
constexpr bool is_real = std::is_floating_point_v<T> || std::is_same_v<T, f16>;

template <class T>
using bits_type =
    std::conditional_t<sizeof(T) == 1, u8,
                       std::conditional_t<sizeof(T) == 2, u16, std::conditional_t<sizeof(T) == 4, u32, u64>>>;

template <class T>
bits_type<T> to_bits(T value)
{
    return std::bit_cast<bits_type<T>>(value);
}

/// Takes the low bits.
template <class T, class Word>
T from_bits(Word bits)
{
    if constexpr (std::is_same_v<T, bool>) {
        return bits != 0;
    } else {
        return std::bit_cast<T>(static_cast<bits_type<T>>(bits));
    }
}

constexpr u64 low_bits(unsigned count)
{
    return count < 64 ? (u64{1} << count) - 1 : ~u64{0};
}

/// The T at an address of any alignment.
template <class T>
T peek(const void* address)
{
    T value;
    std::memcpy(&value, address, sizeof value);
    return value;
}

} // namespace clients::emulator
