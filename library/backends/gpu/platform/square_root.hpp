// A square root with no branch, so that the compiler can overlap several.
#pragma once

#include "backends/gpu/platform/kernel.hpp"
#include "model/arithmetic.hpp"

#include <cmath>

namespace sprocket::detail {

/// Correctly rounded, for zero, infinity, NaN and numbers from 2^-948 to 2^1002: all that `modulus` asks for.
struct branchless_root {
    SPROCKET_DEVICE static double of(double x)
    {
#if defined(SPROCKET_BACKEND_CUDA)
        // CUDA's own calls a function for rare cases, so a thread waits for each root before it starts the next.
        double inverse;
        asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(x));
        double root = x * inverse;
        double half_inverse = 0.5 * inverse;
        const double error = ::fma(-root, half_inverse, 0.5);
        root = ::fma(root, error, root);
        half_inverse = ::fma(half_inverse, error, half_inverse);
        // A second Newton step, rounded down, leaves two candidates. The upper is nearer just if x exceeds their
        // product (Tuckerman's test). Zero and infinity have become NaN, and are their own roots.
        const double below = __fma_rd(::fma(-root, root, x), half_inverse, root);
        const double above = bit_cast<double>(bit_cast<uint64_t>(below) + 1);
        const double excess = ::fma(-below, above, x);
        return excess > 0 ? above : excess <= 0 ? below : x;
#else
        return ::sqrt(x);
#endif
    }
};

} // namespace sprocket::detail
