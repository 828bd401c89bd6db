// Vector instructions on integers and bits. In a mnemonic, `rev` means that the first two sources change places.
#include "emulator/isa/bits.hpp"
#include "emulator/isa/table.hpp"

namespace clients::emulator {
namespace {

flagged<u32> add_with_carry(u32 a, u32 b, bool carry)
{
    const u32 partial = a + b;
    const u32 sum = partial + u32{carry};
    return {sum, u32{partial < a} | u32{sum < partial}};
}

flagged<u32> subtract_with_borrow(u32 a, u32 b, bool borrow)
{
    const auto [complement, carry] = add_with_carry(~a, b, borrow);
    return {~complement, carry};
}

flagged<u64> multiply_add(u32 a, u32 b, u64 c)
{
    const u64 sum = u64{a} * b + c;
    return {sum, sum < c};
}

/// The flag is bit 64 of the exact sum, which is its sign.
flagged<u64> multiply_add(i32 a, i32 b, i64 c)
{
    const u64 product = to_bits(i64{a} * b);
    const u64 sum = product + to_bits(c);
    return {sum, ((product ^ to_bits(c)) >> 63 != 0) != (sum < product)};
}

u32 u24(u32 a)
{
    return a & 0xffffff;
}

i32 i24(i32 a)
{
    return bit_field(a, 0, 24);
}

u64 join(u32 high, u32 low)
{
    return u64{high} << 32 | low;
}

/// Each byte of `selectors` picks a byte, the sign of a half-word, or a constant.
u32 permute_bytes(u64 bytes, u32 selectors)
{
    u32 result = 0;
    for (int i = 0; i < 4; ++i) {
        const u32 selector = selectors >> 8 * i & 255;
        const u64 byte = selector < 8    ? bytes >> 8 * selector & 255
                         : selector < 12 ? (bytes >> (16 * (selector - 8) + 15) & 1) * 255
                         : selector < 13 ? 0
                                         : 255;
        result |= byte << 8 * i;
    }
    return result;
}

template <class T>
void add_extremes(table& to, std::string_view type)
{
    using std::max;
    using std::min;
    const auto named = [&](std::string_view pattern) { return spell(pattern, type); };
    const operation least = operation_of([](T a, T b) { return min(a, b); });
    const operation greatest = operation_of([](T a, T b) { return max(a, b); });
    to.add({
        {named("v_min_@"), alu(least)},
        {named("v_max_@"), alu(greatest)},
        {named("v_pk_min_@"), packed(least)},
        {named("v_pk_max_@"), packed(greatest)},
        {named("v_min3_@"), [](T a, T b, T c) { return min(min(a, b), c); }},
        {named("v_max3_@"), [](T a, T b, T c) { return max(max(a, b), c); }},
        {named("v_med3_@"), [](T a, T b, T c) { return max(min(a, b), min(max(a, b), c)); }},
        {named("v_minmax_@"), [](T a, T b, T c) { return max(min(a, b), c); }},
        {named("v_maxmin_@"), [](T a, T b, T c) { return min(max(a, b), c); }},
    });
}

/// Sums that wrap, and with `clamp` saturate.
template <class T>
void add_sums(table& to, std::string_view type)
{
    using word = bits_type<T>;
    const auto add = [&](std::string_view name, std::string_view modifier, const operation& computed) {
        const std::string ending = std::string(type).append(modifier);
        to.add({{spell("v_@_", name) + ending, alu(computed)},
                {spell("v_@_nc_", name) + ending, alu(computed)},
                {spell("v_pk_@_", name) + ending, packed(computed)}});
    };
    add("add", "", operation_of([](word a, word b) -> word { return a + b; }));
    add("sub", "", operation_of([](word a, word b) -> word { return a - b; }));
    add("subrev", "", operation_of([](word a, word b) -> word { return b - a; }));
    add("add", "+clamp", operation_of([](T a, T b) { return saturate<T>(i64{a} + b); }));
    add("sub", "+clamp", operation_of([](T a, T b) { return saturate<T>(i64{a} - b); }));
    add("subrev", "+clamp", operation_of([](T a, T b) { return saturate<T>(i64{b} - a); }));
}

template <class Unsigned, class Signed>
void add_bitwise(table& to, std::string_view width)
{
    const auto add = [&](std::string_view name, const operation& computed) {
        to.add({{"v_" + spell(name, width), alu(computed)}, {"v_pk_" + spell(name, width), packed(computed)}});
    };
    add("lshlrev_b@", operation_of([](u16 count, Unsigned a) { return shift_left(a, count); }));
    add("lshrrev_b@", operation_of([](u16 count, Unsigned a) { return shift_right(a, count); }));
    add("ashrrev_i@", operation_of([](u16 count, Signed a) { return shift_right(a, count); }));
    to.add({
        {spell("v_mov_b@", width), [](Unsigned a) { return a; }},
        {spell("v_cndmask_b@", width), [](Unsigned a, Unsigned b, bool second) { return second ? b : a; }},
        {spell("v_not_b@", width), [](Unsigned a) -> Unsigned { return ~a; }},
        {spell("v_and_b@", width), [](Unsigned a, Unsigned b) -> Unsigned { return a & b; }},
        {spell("v_or_b@", width), [](Unsigned a, Unsigned b) -> Unsigned { return a | b; }},
        {spell("v_xor_b@", width), [](Unsigned a, Unsigned b) -> Unsigned { return a ^ b; }},
    });
}

} // namespace

void add_integer(table& to)
{
    add_extremes<u16>(to, "u16");
    add_extremes<i16>(to, "i16");
    add_extremes<u32>(to, "u32");
    add_extremes<i32>(to, "i32");
    add_sums<u16>(to, "u16");
    add_sums<i16>(to, "i16");
    add_sums<u32>(to, "u32");
    add_sums<i32>(to, "i32");
    add_bitwise<u16, i16>(to, "16");
    add_bitwise<u32, i32>(to, "32");
    add_bitwise<u64, i64>(to, "64");

    const operation multiply_16 = operation_of([](u16 a, u16 b) -> u16 { return u32{a} * b; });
    const operation multiply_add_16 = operation_of([](u16 a, u16 b, u16 c) -> u16 { return u32{a} * b + c; });
    to.add({
        {"v_accvgpr_read_b32 v_accvgpr_write_b32 v_accvgpr_mov_b32", [](u32 a) { return a; }},
        {"v_pk_mov_b32", packed(operation_of([](u32 a, u32 /*same*/) { return a; }))},

        {"v_add_co_u32", [](u32 a, u32 b) { return add_with_carry(a, b, false); }},
        {"v_sub_co_u32", [](u32 a, u32 b) { return subtract_with_borrow(a, b, false); }},
        {"v_subrev_co_u32", [](u32 a, u32 b) { return subtract_with_borrow(b, a, false); }},
        {"v_addc_co_u32 v_add_co_ci_u32", [](u32 a, u32 b, bool c) { return add_with_carry(a, b, c); }},
        {"v_subb_co_u32 v_sub_co_ci_u32", [](u32 a, u32 b, bool c) { return subtract_with_borrow(a, b, c); }},
        {"v_subbrev_co_u32 v_subrev_co_ci_u32", [](u32 a, u32 b, bool c) { return subtract_with_borrow(b, a, c); }},
        {"v_add3_u32", [](u32 a, u32 b, u32 c) { return a + b + c; }},
        {"v_xad_u32", [](u32 a, u32 b, u32 c) { return (a ^ b) + c; }},
        {"v_sad_u32", [](u32 a, u32 b, u32 c) { return std::max(a, b) - std::min(a, b) + c; }},
        {"v_add_lshl_u32", [](u32 a, u32 b, u32 count) { return shift_left(a + b, count); }},
        {"v_lshl_add_u32", [](u32 a, u32 count, u32 c) { return shift_left(a, count) + c; }},
        {"v_lshl_add_u64", [](u64 a, u32 count, u64 c) { return shift_left(a, count & 7) + c; }},

        {"v_mul_lo_u16", alu(multiply_16)},
        {"v_pk_mul_lo_u16", packed(multiply_16)},
        {"v_mad_u16 v_mad_i16 v_mad_legacy_u16 v_mad_legacy_i16", alu(multiply_add_16)},
        {"v_pk_mad_u16 v_pk_mad_i16", packed(multiply_add_16)},
        {"v_mad_u32_u16", [](u16 a, u16 b, u32 c) { return u32{a} * b + c; }},
        {"v_mad_i32_i16", [](i16 a, i16 b, u32 c) { return to_bits(a * b) + c; }},
        {"v_mul_u32_u24", [](u32 a, u32 b) { return u24(a) * u24(b); }},
        {"v_mul_i32_i24", [](i32 a, i32 b) { return to_bits(i24(a)) * to_bits(i24(b)); }},
        {"v_mul_hi_u32_u24", [](u32 a, u32 b) { return high_product(u24(a), u24(b)); }},
        {"v_mul_hi_i32_i24", [](i32 a, i32 b) { return high_product(i24(a), i24(b)); }},
        {"v_mad_u32_u24", [](u32 a, u32 b, u32 c) { return u24(a) * u24(b) + c; }},
        {"v_mad_i32_i24", [](i32 a, i32 b, u32 c) { return to_bits(i24(a)) * to_bits(i24(b)) + c; }},
        {"v_mul_lo_u32", [](u32 a, u32 b) { return a * b; }},
        {"v_mul_hi_u32", [](u32 a, u32 b) { return high_product(a, b); }},
        {"v_mul_hi_i32", [](i32 a, i32 b) { return high_product(a, b); }},
        {"v_mad_u64_u32 v_mad_co_u64_u32", [](u32 a, u32 b, u64 c) { return multiply_add(a, b, c); }},
        {"v_mad_i64_i32 v_mad_co_i64_i32", [](i32 a, i32 b, i64 c) { return multiply_add(a, b, c); }},

        {"v_xnor_b32", [](u32 a, u32 b) { return ~(a ^ b); }},
        {"v_or3_b32", [](u32 a, u32 b, u32 c) { return a | b | c; }},
        {"v_xor3_b32", [](u32 a, u32 b, u32 c) { return a ^ b ^ c; }},
        {"v_and_or_b32", [](u32 a, u32 b, u32 c) { return (a & b) | c; }},
        {"v_lshl_or_b32", [](u32 a, u32 count, u32 c) { return shift_left(a, count) | c; }},
        {"v_bfi_b32", [](u32 first, u32 a, u32 b) { return (first & a) | (~first & b); }},
        {"v_bfm_b32", [](u32 width, u32 offset) { return field_mask<u32>(width, offset); }},
        {"v_bfe_u32", [](u32 a, u32 offset, u32 width) { return shift_right(a, offset) & field_mask<u32>(width, 0); }},
        {"v_bfe_i32", [](i32 a, u32 offset, u32 width) { return bit_field(a, offset, width & 31); }},
        {"v_bfrev_b32", [](u32 a) { return reverse_bits(a); }},
        {"v_alignbit_b32", [](u32 a, u32 b, u32 bits) -> u32 { return join(a, b) >> (bits & 31); }},
        {"v_alignbyte_b32", [](u32 a, u32 b, u32 bytes) -> u32 { return join(a, b) >> 8 * (bytes & 3); }},
        {"v_perm_b32", [](u32 a, u32 b, u32 selectors) { return permute_bytes(join(a, b), selectors); }},
        {"v_bcnt_u32_b32", [](u32 a, u32 b) { return std::popcount(a) + b; }},
        {"v_ffbl_b32 v_ctz_i32_b32", [](u32 a) { return trailing_zeros(a); }},
        {"v_ffbh_u32 v_clz_i32_u32", [](u32 a) { return leading_zeros(a); }},
        {"v_ffbh_i32 v_cls_i32", [](i32 a) { return leading_sign_bits(a); }},

        {"v_cvt_u32_u16", [](u16 a) { return u32{a}; }},
        {"v_cvt_i32_i16", [](i16 a) { return i32{a}; }},
        {"v_cvt_pk_u16_u32", [](u32 a, u32 b) { return join_halves(saturate<u16>(a), saturate<u16>(b)); }},
        {"v_cvt_pk_i16_i32", [](i32 a, i32 b) { return join_halves(saturate<i16>(a), saturate<i16>(b)); }},
    });
}

} // namespace clients::emulator
