// Two unsigned numbers of 16 bits in one word, each compared with its like in another.
#pragma once

#include "backends/gpu/platform/kernel.hpp"
#include "model/arithmetic.hpp"

namespace sprocket::detail {

/// Whether that costs no more than comparing whole words. The executor says so too, which tests the code for it.
#if (defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 900) || defined(SPROCKET_BACKEND_AMD)
constexpr bool compares_halves = false;
#else
constexpr bool compares_halves = true;
#endif

struct halves {
    uint32_t bits;

    SPROCKET_DEVICE static halves of(uint32_t low, uint32_t high) { return {low + (high << 16)}; }
    SPROCKET_DEVICE uint32_t low() const { return bits & UINT16_MAX; }
    SPROCKET_DEVICE uint32_t high() const { return bits >> 16; }
};

SPROCKET_DEVICE halves greater(halves a, halves b)
{
#if defined(SPROCKET_BACKEND_CUDA)
    return {__vmaxu2(a.bits, b.bits)};
#else
    return halves::of(greater(a.low(), b.low()), greater(a.high(), b.high()));
#endif
}

SPROCKET_DEVICE halves lesser(halves a, halves b)
{
#if defined(SPROCKET_BACKEND_CUDA)
    return {__vminu2(a.bits, b.bits)};
#else
    return halves::of(lesser(a.low(), b.low()), lesser(a.high(), b.high()));
#endif
}

} // namespace sprocket::detail
