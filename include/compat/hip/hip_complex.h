/* HIP's complex numbers and their arithmetic, for host code. */
#ifndef SPROCKET_HIP_COMPLEX_H
#define SPROCKET_HIP_COMPLEX_H

#include <hip/detail/backend.h>

#include <math.h>

typedef hipFloatComplex hipComplex;

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
#define SPROCKET_HIP_COMPLEX_FUNCTIONS(Complex, Real, f)                                                               \
    static inline Complex make_##Complex(Real real, Real imaginary)                                                    \
    {                                                                                                                  \
        Complex z = {real, imaginary};                                                                                 \
        return z;                                                                                                      \
    }                                                                                                                  \
    static inline Real hipCreal##f(Complex z)                                                                          \
    {                                                                                                                  \
        return z.x;                                                                                                    \
    }                                                                                                                  \
    static inline Real hipCimag##f(Complex z)                                                                          \
    {                                                                                                                  \
        return z.y;                                                                                                    \
    }                                                                                                                  \
    static inline Real hipCabs##f(Complex z)                                                                           \
    {                                                                                                                  \
        return hypot##f(z.x, z.y);                                                                                     \
    }                                                                                                                  \
    static inline Real hipCsqabs##f(Complex z)                                                                         \
    {                                                                                                                  \
        return z.x * z.x + z.y * z.y;                                                                                  \
    }                                                                                                                  \
    static inline Complex hipConj##f(Complex z)                                                                        \
    {                                                                                                                  \
        return make_##Complex(z.x, -z.y);                                                                              \
    }                                                                                                                  \
    static inline Complex hipCadd##f(Complex a, Complex b)                                                             \
    {                                                                                                                  \
        return make_##Complex(a.x + b.x, a.y + b.y);                                                                   \
    }                                                                                                                  \
    static inline Complex hipCsub##f(Complex a, Complex b)                                                             \
    {                                                                                                                  \
        return make_##Complex(a.x - b.x, a.y - b.y);                                                                   \
    }                                                                                                                  \
    static inline Complex hipCmul##f(Complex a, Complex b)                                                             \
    {                                                                                                                  \
        return make_##Complex(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                                           \
    }                                                                                                                  \
    static inline Complex hipCdiv##f(Complex a, Complex b)                                                             \
    {                                                                                                                  \
        const Complex scaled = hipCmul##f(a, hipConj##f(b));                                                           \
        return make_##Complex(scaled.x / hipCsqabs##f(b), scaled.y / hipCsqabs##f(b));                                 \
    }                                                                                                                  \
    static inline Complex hipCfma##f(Complex a, Complex b, Complex c)                                                  \
    {                                                                                                                  \
        return hipCadd##f(hipCmul##f(a, b), c);                                                                        \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

SPROCKET_HIP_COMPLEX_FUNCTIONS(hipFloatComplex, float, f)
SPROCKET_HIP_COMPLEX_FUNCTIONS(hipDoubleComplex, double, )
#undef SPROCKET_HIP_COMPLEX_FUNCTIONS

static inline hipComplex make_hipComplex(float real, float imaginary)
{
    return make_hipFloatComplex(real, imaginary);
}

static inline hipFloatComplex hipComplexDoubleToFloat(hipDoubleComplex z)
{
    return make_hipFloatComplex((float)z.x, (float)z.y);
}

static inline hipDoubleComplex hipComplexFloatToDouble(hipFloatComplex z)
{
    return make_hipDoubleComplex((double)z.x, (double)z.y);
}

#endif
