// Single instructions, from their text, against results worked out from the ISA manuals.
#include "emulator/isa/table.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <memory>

namespace clients::emulator {
namespace {

/// A wave with all lanes active, in which v0 is the lane's number and every other register is zero.
class Instructions : public testing::Test {
protected:
    Instructions()
    {
        w.launched = all_lanes;
        w.set_mask(exec, all_lanes);
        w.shared = shared;
        for (int lane = 0; lane < wave_size; ++lane) {
            w.v[0][lane] = lane;
        }
    }

    /// In the text, `@` is VCC.
    void run(std::initializer_list<std::string_view> lines)
    {
        for (const std::string_view line : lines) {
            compile(spell(line, is_rdna ? "vcc_lo" : "vcc"))(w);
        }
    }

    std::string fault_of(std::string_view line)
    {
        try {
            run({line});
        } catch (const fault& error) {
            return error.what();
        }
        return "no fault";
    }

    u64 pair(int first) const { return w.v[first][0] | u64{w.v[first + 1][0]} << 32; }

    std::unique_ptr<wave> owned = std::make_unique<wave>();
    wave& w = *owned;
    alignas(8) std::array<u8, 1024> shared{};
};

TEST_F(Instructions, ComputeWhatTheManualsSay)
{
    // v1 is -2, v2 is 3.0f, and v3 has the bytes 0x81 to 0x84.
    const std::pair<const char*, u32> cases[] = {
        {"v_sub_u32_e32 v9, 1, v1", 3},
        {"v_subrev_u32_e32 v9, 1, v1", 0xfffffffd},
        {"v_sub_u32_e64 v9, 1, v1 clamp", 0},
        {"v_add_i32 v9, 0x80000000, v1 clamp", 0x80000000},
        {"v_min_i32_e32 v9, 5, v1", 0xfffffffe},
        {"v_min_u32_e32 v9, 5, v1", 5},
        {"v_ashrrev_i32_e32 v9, 33, v1", 0xffffffff},
        {"v_mul_hi_i32 v9, v1, 7", 0xffffffff},
        {"v_mul_hi_u32 v9, v1, 7", 6},
        {"v_mul_i32_i24_e32 v9, 0x1000003, v1", 0xfffffffa},
        {"v_bfe_i32 v9, v3, 8, 8", 0xffffff82},
        {"v_bfe_u32 v9, v3, 8, 0", 0},
        {"v_alignbit_b32 v9, 1, v3, 8", 0x01848382},
        {"v_perm_b32 v9, 7, v3, 0x0c080401", 0x00ff0782},
        {"v_ffbh_u32_e32 v9, 0", 0xffffffff},
        {"v_ffbh_i32_e32 v9, v1", 31},
        {"v_add_u32_sdwa v9, sext(v3), v3 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_0 src1_sel:BYTE_3", 5},
        {"v_mov_b32_sdwa v9, v3 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_2", 0x3f808300},
        {"v_add_nc_u16 v9.h, v3.h, v1.l op_sel:[1,0,1]", 0x84810000},
        {"v_add_u16_e32 v9, 1, v3", is_rdna ? 0x3f808282 : 0x8282},
        {"v_pk_add_u16 v9, v3, 1 op_sel_hi:[1,0]", 0x84848282},
        {"v_fma_f32 v9, -v2, |-2.0|, 0.5", to_bits(-5.5F)},
        {"v_fmac_f32_e32 v9, 2.0, v2", to_bits(7.0F)},
        {"v_fma_mix_f32 v9, 0x3c004000, v2, 0 op_sel_hi:[1,0,0]", to_bits(6.0F)},
        {"v_max_f32_e32 v9, 0x7fc00000, v2", to_bits(3.0F)},
        {"v_min_f32_e64 v9, 0, neg(0)", to_bits(-0.0F)},
        {"v_cvt_u32_f32_e64 v9, -v2", 0},
        {"v_cvt_i32_f32_e32 v9, 0x7f800000", 0x7fffffff},
        {"v_cvt_f32_f64_e32 v9, 0x40140000", to_bits(5.0F)},
        {"v_cvt_f32_f16_e32 v9, 0.5", to_bits(0.5F)},
    };
    run({"v_mov_b32_e32 v1, -2", "v_mov_b32_e32 v2, 0x40400000", "v_mov_b32_e32 v3, 0x84838281"});
    for (const auto& [text, expected] : cases) {
        run({"v_mov_b32_e32 v9, 1.0", text});
        EXPECT_EQ(w.v[9][wave_size - 1], expected) << text;
    }
}

TEST_F(Instructions, ScalarOnesSetScc)
{
    const std::tuple<const char*, u32, bool> cases[] = {
        {"s_add_u32 s0, -1, 2", 1, true},
        {"s_addc_u32 s0, 3, 4", 8, false},
        {"s_add_i32 s0, 0x7fffffff, 1", 0x80000000, true},
        {"s_mov_b32 s0, 0", 0, true},
        {"s_cselect_b32 s0, 5, 6", 5, true},
        {"s_addk_i32 s0, 0xfffe", 3, false},
        {"s_cmpk_gt_i32 s0, 0xffff", 3, true},
        {"s_cmpk_gt_u32 s0, 0xffff", 3, false},
        {"s_bfe_i32 s0, 0xf0, 0x40004", 0xffffffff, true},
        {"s_andn2_b32 s0, s0, -1", 0, false},
    };
    for (const auto& [text, value, flag] : cases) {
        run({text});
        EXPECT_EQ(std::pair(w.s[0], w.s[scc] != 0), std::pair(value, flag)) << text;
    }
}

TEST_F(Instructions, CarriesMakeSumsOf64Bits)
{
    run({"v_mov_b32 v1, -1", "v_add_co_u32 v2, @, 2, v1", "v_addc_co_u32 v3, @, 4, v0, @"});
    EXPECT_EQ(pair(2), 0x5'0000'0001U);
    run({"v_subrev_co_u32 v2, @, 2, v2", "v_subbrev_co_u32 v3, @, 0, v3, @"});
    EXPECT_EQ(pair(2), 0x4'ffff'ffffU);
    run({"v_mad_i64_i32 v[2:3], null, v1, 15, v[2:3]"});
    EXPECT_EQ(pair(2), 0x4'ffff'fff0U);
}

TEST_F(Instructions, InactiveLanesKeepTheirRegistersAndVoteNo)
{
    run({"v_cmp_gt_u32_e32 @, 3, v0", is_rdna ? "s_and_saveexec_b32 s4, @" : "s_and_saveexec_b64 s[4:5], @",
         "v_mov_b32_e32 v1, 7", "v_cmp_ne_u32_e32 @, 1, v0"});
    EXPECT_EQ(w.mask(4), all_lanes);
    EXPECT_EQ(w.mask(vcc), 0b101U);
    EXPECT_EQ(std::pair(w.v[1][2], w.v[1][3]), std::pair(7U, 0U));
}

TEST_F(Instructions, OnlyNegatedComparisonsHoldForANan)
{
    w.v[1].fill(to_bits(NAN));
    for (const std::string_view relation : {"lt", "le", "eq", "ge", "gt", "lg"}) {
        run({spell("v_cmp_@_f32 s[0:1], v1, 1.0", relation), spell("v_cmp_n@_f32 s[2:3], v1, 1.0", relation)});
        EXPECT_EQ(std::pair(w.mask(0), w.mask(2)), std::pair(lane_mask{0}, all_lanes)) << relation;
    }
    run({"v_cmp_class_f32 s[0:1], v1, 2", "v_cmp_class_f32 s[2:3], -v0, 16"});
    EXPECT_EQ(std::pair(w.mask(0), w.mask(2)), std::pair(all_lanes, all_lanes - 1));
}

TEST_F(Instructions, BothOfAPairReadBeforeEitherWrites)
{
    run({"v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v1, v0"});
    EXPECT_EQ(std::pair(w.v[0][5], w.v[1][5]), std::pair(0U, 5U));
}

TEST_F(Instructions, ValuesMoveBetweenLanes)
{
    run({"v_mov_b32 v1, -1", "v_add_u32_dpp v1, v0, v0 row_shr:1 row_mask:0x1 bank_mask:0xf"});
    EXPECT_EQ(std::tuple(w.v[1][0], w.v[1][15], w.v[1][17]), std::tuple(~0U, 29U, ~0U));
    run({"v_lshlrev_b32 v1, 2, v0", "ds_bpermute_b32 v1, v1, v0 offset:4"});
    EXPECT_EQ(std::pair(w.v[1][3], w.v[1][wave_size - 1]), std::pair(4U, 0U));
    run({"ds_swizzle_b32 v1, v0 offset:swizzle(BITMASK_PERM,\"01pip\")"});
    EXPECT_EQ(w.v[1][0b10111], 0b01101U);
    run({"v_mbcnt_lo_u32_b32 v1, -1, 0", "v_mbcnt_hi_u32_b32 v1, -1, v1"});
    EXPECT_EQ(w.v[1], w.v[0]);
}

TEST_F(Instructions, LoadsExtendAndStoresNarrow)
{
    std::array<i16, wave_size + 1> numbers{};
    numbers[3] = -5;
    w.set(0, 2, std::bit_cast<u64>(numbers.data()));
    run({"v_lshlrev_b32 v1, 1, v0", "global_load_sshort v2, v1, s[0:1] offset:2", "global_store_byte v1, v2, s[0:1]"});
    EXPECT_EQ(w.v[2][2], to_bits(-5));
    EXPECT_EQ(numbers[2], 251);
    run({"v_lshlrev_b32 v1, 2, v0", "ds_write2st64_b32 v1, v0, v2 offset1:1", "ds_read2_b32 v[1:2], v1 offset1:63"});
    EXPECT_EQ(std::pair(w.v[1][3], w.v[2][3]), std::pair(3U, to_bits(-5)));
}

TEST_F(Instructions, AtomicsServeEachLaneInTurn)
{
    run({"ds_add_rtn_u32 v2, v1, v0"});
    EXPECT_EQ(w.v[2][4], 6U);
    EXPECT_EQ(peek<u32>(shared.data()), wave_size * (wave_size - 1U) / 2);

    u32 word = 2;
    w.set(0, 2, std::bit_cast<u64>(&word));
    run({"v_add_u32 v2, 100, v0", "v_mov_b32 v3, v0", "global_atomic_cmpswap v4, v1, v[2:3], s[0:1] sc0"});
    EXPECT_EQ(std::tuple(word, w.v[4][2], w.v[4][3]), std::tuple(102U, 2U, 102U));
}

TEST_F(Instructions, WhatIsUnknownOrWrongIsNamed)
{
    EXPECT_EQ(fault_of("v_sin_f32_e32 v1, v0"),
              "unknown instruction v_sin_f32: add a row for it to clients/emulator/isa/tables/real.cpp");
    EXPECT_EQ(fault_of("v_add_f32_e64 v1, v0, v0 mul:2"), "unknown modifier mul of v_add_f32");
    EXPECT_EQ(fault_of("ds_write_b32 v1, v0 offset:1022"), "a write to byte 1022 of 1024 bytes of shared memory");
    EXPECT_EQ(fault_of("ds_add_u64 v1, v[2:3] offset:4"), "a misaligned atomic");
    w.set_mask(exec, 0xff);
    EXPECT_TRUE(fault_of("ds_bpermute_b32 v1, v1, v0").starts_with("only 8 lanes take part in a shuffle"));
}

} // namespace
} // namespace clients::emulator
