/* HIP's complex numbers and their arithmetic, for host code. */
#ifndef SPROCKET_HIP_COMPLEX_H
#define SPROCKET_HIP_COMPLEX_H

#include <hip/detail/backend.h>

#include <math.h>

#ifdef __CUDACC__
#define SPROCKET_HIP_ANYWHERE __host__ __device__
#else
#define SPROCKET_HIP_ANYWHERE
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
#ifdef __cplusplus
/* The runtime's pair, with constructors. It stays trivial, so C and C++ pass it alike. */
#define SPROCKET_HIP_COMPLEX_TYPE(Complex, Real, Pair)                                                                 \
    struct Complex : Pair {                                                                                            \
        Complex() = default;                                                                                           \
        SPROCKET_HIP_ANYWHERE constexpr Complex(Real real, Real imaginary = 0) : Pair{real, imaginary} {}              \
        SPROCKET_HIP_ANYWHERE constexpr Complex(Pair pair) : Pair(pair) {}                                             \
    };
#else
#define SPROCKET_HIP_COMPLEX_TYPE(Complex, Real, Pair) typedef Pair Complex;
#endif

SPROCKET_HIP_COMPLEX_TYPE(hipFloatComplex, float, sprocketHipFloat2)
SPROCKET_HIP_COMPLEX_TYPE(hipDoubleComplex, double, sprocketHipDouble2)
#undef SPROCKET_HIP_COMPLEX_TYPE
#undef SPROCKET_HIP_ANYWHERE

typedef hipFloatComplex hipComplex;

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

SPROCKET_HIP_COMPLEX_FUNCTIONS(hipFloatComplex, float, f)
SPROCKET_HIP_COMPLEX_FUNCTIONS(hipDoubleComplex, double, )
#undef SPROCKET_HIP_COMPLEX_FUNCTIONS

#ifdef __cplusplus
/* Templates, so that a program's own operators are preferred to these. */
#define SPROCKET_HIP_COMPLEX_OPERATOR(Complex, op, function)                                                           \
    template <class = void>                                                                                            \
    Complex operator op(Complex a, Complex b)                                                                          \
    {                                                                                                                  \
        return function(a, b);                                                                                         \
    }                                                                                                                  \
    template <class = void>                                                                                            \
    Complex& operator op##=(Complex & a, Complex b)                                                                    \
    {                                                                                                                  \
        return a = function(a, b);                                                                                     \
    }
#define SPROCKET_HIP_COMPLEX_OPERATORS(Complex, f)                                                                     \
    SPROCKET_HIP_COMPLEX_OPERATOR(Complex, +, hipCadd##f)                                                              \
    SPROCKET_HIP_COMPLEX_OPERATOR(Complex, -, hipCsub##f)                                                              \
    SPROCKET_HIP_COMPLEX_OPERATOR(Complex, *, hipCmul##f)                                                              \
    SPROCKET_HIP_COMPLEX_OPERATOR(Complex, /, hipCdiv##f)                                                              \
    template <class = void>                                                                                            \
    Complex operator-(Complex z)                                                                                       \
    {                                                                                                                  \
        return {-z.x, -z.y};                                                                                           \
    }                                                                                                                  \
    template <class = void>                                                                                            \
    bool operator==(Complex a, Complex b)                                                                              \
    {                                                                                                                  \
        return a.x == b.x && a.y == b.y;                                                                               \
    }                                                                                                                  \
    template <class = void>                                                                                            \
    bool operator!=(Complex a, Complex b)                                                                              \
    {                                                                                                                  \
        return a.x != b.x || a.y != b.y;                                                                               \
    }

SPROCKET_HIP_COMPLEX_OPERATORS(hipFloatComplex, f)
SPROCKET_HIP_COMPLEX_OPERATORS(hipDoubleComplex, )
#undef SPROCKET_HIP_COMPLEX_OPERATORS
#undef SPROCKET_HIP_COMPLEX_OPERATOR
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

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
