// Instructions on floating-point numbers. They round to nearest and keep denormals, as HIP's kernels ask.
// Where a chip only approximates, as in v_rcp and v_sqrt, the result here is correctly rounded.
#include "emulator/isa/bits.hpp"
#include "emulator/isa/table.hpp"

#include <cmath>

namespace clients::emulator {
namespace {

/// An f16 is computed as an f64, which holds its products exactly.
template <class T>
auto wide(T a)
{
    return std::conditional_t < sizeof(T) == 2, f64, T > (a);
}

template <class T>
T fused(T a, T b, T c)
{
    return static_cast<T>(std::fma(wide(a), wide(b), wide(c)));
}

// These two pass over a NaN, and put -0 below +0.

template <class T>
T least(T a, T b)
{
    return std::isnan(wide(b)) || a < b || (a == b && std::signbit(wide(a))) ? a : b;
}

template <class T>
T greatest(T a, T b)
{
    return std::isnan(wide(b)) || a > b || (a == b && !std::signbit(wide(a))) ? a : b;
}

template <class T>
T unless_nan(T a, T b, T result)
{
    return std::isunordered(wide(a), wide(b)) ? a + b : result;
}

i32 exponent_of(f64 a)
{
    return std::isfinite(a) && a != 0 ? std::ilogb(a) + 1 : 0;
}

/// Towards zero, saturating, and 0 for a NaN.
template <class Integer>
Integer to_integer(f64 a)
{
    return std::isnan(a) ? 0 : saturate<Integer>(static_cast<i64>(std::clamp(a, -0x1p40, 0x1p40)));
}

template <class T>
void add_arithmetic(table& to, std::string_view type)
{
    using exponent = std::conditional_t<sizeof(T) == 2, i16, i32>;
    // RDNA has most of these for scalars too, and some have a packed form.
    const auto add = [&](std::string_view names, auto lambda) {
        const operation computed = operation_of(lambda);
        for (const std::string& name : words_of(names)) {
            const std::string typed = name + spell("_@", type);
            to.add({{spell("v_@ s_@ v_s_@", typed), alu(computed)}, {spell("v_pk_@", typed), packed(computed)}});
        }
    };
    add("add", [](T a, T b) -> T { return a + b; });
    add("sub", [](T a, T b) -> T { return a - b; });
    add("subrev", [](T a, T b) -> T { return b - a; });
    add("mul", [](T a, T b) -> T { return a * b; });
    add("fma fmac fmaak fmamk", [](T a, T b, T c) { return fused(a, b, c); });

    add("min min_num", [](T a, T b) { return least(a, b); });
    add("max max_num", [](T a, T b) { return greatest(a, b); });
    add("minimum", [](T a, T b) { return unless_nan(a, b, least(a, b)); });
    add("maximum", [](T a, T b) { return unless_nan(a, b, greatest(a, b)); });
    add("min3 min3_num", [](T a, T b, T c) { return least(least(a, b), c); });
    add("max3 max3_num", [](T a, T b, T c) { return greatest(greatest(a, b), c); });
    add("med3 med3_num", [](T a, T b, T c) { return greatest(least(a, b), least(greatest(a, b), c)); });
    add("minmax_num", [](T a, T b, T c) { return greatest(least(a, b), c); });
    add("maxmin_num", [](T a, T b, T c) { return least(greatest(a, b), c); });

    add("trunc", [](T a) { return static_cast<T>(std::trunc(wide(a))); });
    add("floor", [](T a) { return static_cast<T>(std::floor(wide(a))); });
    add("ceil", [](T a) { return static_cast<T>(std::ceil(wide(a))); });
    add("rndne", [](T a) { return static_cast<T>(std::rint(wide(a))); });
    add("rcp rcp_iflag", [](T a) { return static_cast<T>(1 / wide(a)); });
    add("sqrt", [](T a) { return static_cast<T>(std::sqrt(wide(a))); });
    add("rsq", [](T a) { return static_cast<T>(1 / std::sqrt(f64{a})); });
    add("exp", [](T a) { return static_cast<T>(std::exp2(wide(a))); });
    add("log", [](T a) { return static_cast<T>(std::log2(wide(a))); });
    add("ldexp", [](T a, exponent power) { return static_cast<T>(std::ldexp(wide(a), power)); });
    add("frexp_mant", [](T a) { return static_cast<T>(std::ldexp(wide(a), -exponent_of(a))); });
    add("frexp_exp_i32 frexp_exp_i16", [](T a) { return static_cast<exponent>(exponent_of(a)); });

    // A division is a long sequence that ends in div_fixup, which sees both operands. It gives the IEEE quotient, as
    // the sequence does on a chip, so the steps before it need not scale.
    add("div_scale", [](T a, T /*divisor*/, T /*dividend*/) { return flagged<T>{a, false}; });
    add("div_fmas", [](T a, T b, T c) { return fused(a, b, c); });
    add("div_fixup", [](T /*estimate*/, T divisor, T dividend) -> T { return dividend / divisor; });
}

template <class To, class From>
void add_conversion(table& to, std::string_view types)
{
    const auto convert = [](From a) {
        if constexpr (is_real<To>) {
            return static_cast<To>(a);
        } else {
            return to_integer<To>(a);
        }
    };
    to.add({{spell("v_cvt_@ s_cvt_@", types), convert}});
}

} // namespace

void add_real(table& to)
{
    add_arithmetic<f16>(to, "f16");
    add_arithmetic<f32>(to, "f32");
    add_arithmetic<f64>(to, "f64");

    add_conversion<f16, f32>(to, "f16_f32");
    add_conversion<f16, i16>(to, "f16_i16");
    add_conversion<f16, u16>(to, "f16_u16");
    add_conversion<f32, f16>(to, "f32_f16");
    add_conversion<f32, f64>(to, "f32_f64");
    add_conversion<f32, i32>(to, "f32_i32");
    add_conversion<f32, u32>(to, "f32_u32");
    add_conversion<f64, f32>(to, "f64_f32");
    add_conversion<f64, i32>(to, "f64_i32");
    add_conversion<f64, u32>(to, "f64_u32");
    add_conversion<i16, f16>(to, "i16_f16");
    add_conversion<u16, f16>(to, "u16_f16");
    add_conversion<i32, f32>(to, "i32_f32");
    add_conversion<u32, f32>(to, "u32_f32");
    add_conversion<i32, f64>(to, "i32_f64");
    add_conversion<u32, f64>(to, "u32_f64");

    const operation fused_to_f16 = operation_of([](f32 a, f32 b, f32 c) { return static_cast<f16>(fused(a, b, c)); });
    to.add({
        {"v_cvt_f32_ubyte0", [](u32 a) { return static_cast<f32>(a & 255); }},
        {"v_cvt_f32_ubyte1", [](u32 a) { return static_cast<f32>(a >> 8 & 255); }},
        {"v_cvt_f32_ubyte2", [](u32 a) { return static_cast<f32>(a >> 16 & 255); }},
        {"v_cvt_f32_ubyte3", [](u32 a) { return static_cast<f32>(a >> 24); }},
        {"s_cvt_hi_f32_f16", [](u32 a) { return static_cast<f32>(from_bits<f16>(a >> 16)); }},
        {"v_cvt_flr_i32_f32 v_cvt_floor_i32_f32", [](f32 a) { return to_integer<i32>(std::floor(a)); }},
        {"v_pack_b32_f16", [](f16 low, f16 high) { return join_halves(to_bits(low), to_bits(high)); }},
        {"v_fma_mix_f32", mixed(operation_of([](f32 a, f32 b, f32 c) { return fused(a, b, c); }), {})},
        {"v_fma_mixlo_f16", mixed(fused_to_f16, {0, 16})},
        {"v_fma_mixhi_f16", mixed(fused_to_f16, {16, 16})},
    });
}

} // namespace clients::emulator
