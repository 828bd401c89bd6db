// Scalar instructions on integers. The flag of a result is SCC.
#include "emulator/isa/bits.hpp"
#include "emulator/isa/table.hpp"

namespace clients::emulator {
namespace {

template <class T>
flagged<T> nonzero(T a)
{
    return {a, a != 0};
}

flagged<u32> with_carry(u64 exact)
{
    return {static_cast<u32>(exact), exact >> 32 != 0};
}

flagged<i32> with_overflow(i64 exact)
{
    return {static_cast<i32>(exact), exact != static_cast<i32>(exact)};
}

template <class T>
flagged<T> first_if(bool chosen, T a, T b)
{
    return {chosen ? a : b, chosen};
}

/// s_bfe has both numbers in one operand.
template <class T>
flagged<T> packed_field(T a, u32 offset_and_width)
{
    return nonzero(bit_field(a, offset_and_width, offset_and_width >> 16 & 127));
}

/// s_NAME_b32, s_NAME_saveexec_b32, and the same for 64 bits.
template <class Logic>
void add_logic(table& to, std::string_view names, Logic /*lambda*/)
{
    const operation narrow = operation_of([](u32 a, u32 b) { return nonzero<u32>(Logic{}(a, b)); });
    const operation wide = operation_of([](u64 a, u64 b) { return nonzero<u64>(Logic{}(a, b)); });
    for (const std::string& name : words_of(names)) {
        to.add({
            {spell("s_@_b32", name), alu(narrow)},
            {spell("s_@_b64", name), alu(wide)},
            {spell("s_@_saveexec_b32", name), save_exec(narrow)},
            {spell("s_@_saveexec_b64", name), save_exec(wide)},
        });
    }
}

template <class Unsigned, class Signed>
void add_bitwise(table& to, std::string_view width)
{
    const auto named = [&](std::string_view pattern) { return spell(pattern, width); };
    to.add({
        {named("s_mov_b@"), [](Unsigned a) { return a; }},
        {named("s_cmov_b@"), [](Unsigned a, Unsigned old, bool chosen) { return chosen ? a : old; }},
        {named("s_cselect_b@"), [](Unsigned a, Unsigned b, bool chosen) { return chosen ? a : b; }},
        {named("s_not_b@"), [](Unsigned a) { return nonzero<Unsigned>(~a); }},
        {named("s_brev_b@"), [](Unsigned a) { return reverse_bits(a); }},
        {named("s_lshl_b@"), [](Unsigned a, u32 count) { return nonzero(shift_left(a, count)); }},
        {named("s_lshr_b@"), [](Unsigned a, u32 count) { return nonzero(shift_right(a, count)); }},
        {named("s_ashr_i@"), [](Signed a, u32 count) { return nonzero(shift_right(a, count)); }},
        {named("s_bfe_u@"), [](Unsigned a, u32 where) { return packed_field(a, where); }},
        {named("s_bfe_i@"), [](Signed a, u32 where) { return packed_field(a, where); }},
        {named("s_bfm_b@"), [](u32 count, u32 offset) { return field_mask<Unsigned>(count, offset); }},
        {named("s_bcnt0_i32_b@"), [](Unsigned a) { return nonzero(std::popcount(~a)); }},
        {named("s_bcnt1_i32_b@"), [](Unsigned a) { return nonzero(std::popcount(a)); }},
        {named("s_ff0_i32_b@"), [](Unsigned a) { return trailing_zeros(~a); }},
        {named("s_ff1_i32_b@ s_ctz_i32_b@"), [](Unsigned a) { return trailing_zeros(a); }},
        {named("s_flbit_i32_b@ s_clz_i32_u@"), [](Unsigned a) { return leading_zeros(a); }},
        {named("s_bitset0_b@"), [](u32 bit, Unsigned old) { return old & ~shift_left(Unsigned{1}, bit); }},
        {named("s_bitset1_b@"), [](u32 bit, Unsigned old) { return old | shift_left(Unsigned{1}, bit); }},
        {named("s_bitcmp0_b@"), [](Unsigned a, u32 bit) { return (shift_right(a, bit) & 1) == 0; }},
        {named("s_bitcmp1_b@"), [](Unsigned a, u32 bit) { return (shift_right(a, bit) & 1) != 0; }},
    });
}

} // namespace

void add_scalar(table& to)
{
    add_logic(to, "and", [](auto a, auto b) { return a & b; });
    add_logic(to, "or", [](auto a, auto b) { return a | b; });
    add_logic(to, "xor", [](auto a, auto b) { return a ^ b; });
    add_logic(to, "nand", [](auto a, auto b) { return ~(a & b); });
    add_logic(to, "nor", [](auto a, auto b) { return ~(a | b); });
    add_logic(to, "xnor", [](auto a, auto b) { return ~(a ^ b); });
    add_logic(to, "andn1 and_not0", [](auto a, auto b) { return ~a & b; });
    add_logic(to, "andn2 and_not1", [](auto a, auto b) { return a & ~b; });
    add_logic(to, "orn1 or_not0", [](auto a, auto b) { return ~a | b; });
    add_logic(to, "orn2 or_not1", [](auto a, auto b) { return a | ~b; });
    add_bitwise<u32, i32>(to, "32");
    add_bitwise<u64, i64>(to, "64");
    to.add({
        {"s_add_u32 s_add_co_u32", [](u32 a, u32 b) { return with_carry(u64{a} + b); }},
        {"s_sub_u32 s_sub_co_u32", [](u32 a, u32 b) { return with_carry(u64{a} - b); }},
        {"s_addc_u32 s_add_co_ci_u32", [](u32 a, u32 b, bool carry) { return with_carry(u64{a} + b + carry); }},
        {"s_subb_u32 s_sub_co_ci_u32", [](u32 a, u32 b, bool borrow) { return with_carry(u64{a} - b - borrow); }},
        {"s_add_i32 s_add_co_i32", [](i32 a, i32 b) { return with_overflow(i64{a} + b); }},
        {"s_sub_i32 s_sub_co_i32", [](i32 a, i32 b) { return with_overflow(i64{a} - b); }},
        {"s_add_nc_u64", [](u64 a, u64 b) { return a + b; }},
        {"s_sub_nc_u64", [](u64 a, u64 b) { return a - b; }},
        {"s_lshl1_add_u32", [](u32 a, u32 b) { return with_carry((u64{a} << 1) + b); }},
        {"s_lshl2_add_u32", [](u32 a, u32 b) { return with_carry((u64{a} << 2) + b); }},
        {"s_lshl3_add_u32", [](u32 a, u32 b) { return with_carry((u64{a} << 3) + b); }},
        {"s_lshl4_add_u32", [](u32 a, u32 b) { return with_carry((u64{a} << 4) + b); }},
        {"s_mul_i32", [](u32 a, u32 b) { return a * b; }},
        {"s_mul_u64", [](u64 a, u64 b) { return a * b; }},
        {"s_mul_hi_u32", [](u32 a, u32 b) { return high_product(a, b); }},
        {"s_mul_hi_i32", [](i32 a, i32 b) { return high_product(a, b); }},
        {"s_abs_i32", [](i32 a) { return nonzero<u32>(std::abs(i64{a})); }},
        {"s_absdiff_i32", [](u32 a, u32 b) { return nonzero<u32>(std::abs(i64{from_bits<i32>(a - b)})); }},
        {"s_min_i32", [](i32 a, i32 b) { return first_if(a < b, a, b); }},
        {"s_min_u32", [](u32 a, u32 b) { return first_if(a < b, a, b); }},
        {"s_max_i32", [](i32 a, i32 b) { return first_if(a >= b, a, b); }},
        {"s_max_u32", [](u32 a, u32 b) { return first_if(a >= b, a, b); }},

        // With a constant of 16 bits.
        {"s_movk_i32", [](i16 k) { return i32{k}; }},
        {"s_cmovk_i32", [](i16 k, i32 old, bool chosen) { return chosen ? i32{k} : old; }},
        {"s_addk_i32 s_addk_co_i32", [](i16 k, i32 old) { return with_overflow(i64{old} + k); }},
        {"s_mulk_i32", [](i16 k, i32 old) { return static_cast<u32>(i64{old} * k); }},

        {"s_sext_i32_i8", [](i32 a) { return bit_field(a, 0, 8); }},
        {"s_sext_i32_i16", [](i32 a) { return bit_field(a, 0, 16); }},
        {"s_flbit_i32 s_cls_i32", [](i32 a) { return leading_sign_bits(a); }},
        {"s_flbit_i32_i64 s_cls_i32_i64", [](i64 a) { return leading_sign_bits(a); }},
        {"s_pack_ll_b32_b16", [](u32 a, u32 b) { return join_halves(a, b); }},
        {"s_pack_lh_b32_b16", [](u32 a, u32 b) { return join_halves(a, b >> 16); }},
        {"s_pack_hl_b32_b16", [](u32 a, u32 b) { return join_halves(a >> 16, b); }},
        {"s_pack_hh_b32_b16", [](u32 a, u32 b) { return join_halves(a >> 16, b >> 16); }},
    });
}

} // namespace clients::emulator
