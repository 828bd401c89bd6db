#include "emulator/isa/operands.hpp"

namespace clients::emulator {
namespace {

/// visit(lane, bit), where `bit` is the lane's in its own 32-bit half of a mask. In this form the loops vectorise.
template <class Visit>
void for_half(int half, Visit visit)
{
    static constexpr auto bits = [] {
        std::array<u32, 32> each{};
        for (int i = 0; i < 32; ++i) {
            each[i] = 1U << i;
        }
        return each;
    }();
    SPROCKET_INDEPENDENT_LANES
    for (int i = 0; i < 32; ++i) {
        visit(32 * half + i, bits[i]);
    }
}

/// visit(lane, ones), where `ones` is all ones for the lanes of the mask, and zero for the others.
template <class Visit>
void spread(lane_mask lanes, Visit visit)
{
    for (int half = 0; half < mask_registers; ++half) {
        const auto word = static_cast<u32>(lanes >> 32 * half);
        for_half(half, [&](int lane, u32 bit) { visit(lane, (word & bit) == bit ? ~0U : 0U); });
    }
}

u64 constant_bits(const operand& from, number_type type)
{
    if (from.is == operand::kind::real) {
        const auto value = from_bits<f64>(from.bits);
        return type.width == 64   ? from.bits
               : type.width == 32 ? to_bits(static_cast<f32>(value))
                                  : to_bits(static_cast<f16>(value));
    }
    // A literal has 32 bits, which are the upper half of an f64.
    const bool is_upper_half = from.is == operand::kind::literal && type.width == 64 && type.is_real;
    return is_upper_half && from.bits >> 32 == 0 ? from.bits << 32 : from.bits;
}

u64 sign_bit_if(bool wanted, int width)
{
    return wanted ? u64{1} << (width - 1) : 0;
}

} // namespace

scalar_source::scalar_source(const operand& from, number_type type) : first_(from.first)
{
    const u64 kept = ~sign_bit_if(from.absolute, type.width);
    if (from.is != operand::kind::scalar) {
        flipped_ = constant_bits(from, type) & kept;
    } else if (from.first != null) {
        kept_ = low_bits(32 * from.count) & kept;
    }
    flipped_ ^= sign_bit_if(from.negate, type.width);
}

vector_source::vector_source(const operand& from, number_type type)
    : is_part_(from.part.shift != 0 || from.part.width < std::min(type.width, 32)), width_(type.width), from_(from)
{
    if (from.is == operand::kind::vector) {
        is_plain_ = !is_part_ && !from.absolute && !from.negate;
    } else {
        // Signs change only once the part has been cut out.
        scalar_ = scalar_source({from.is, from.first, from.count, from.bits}, type);
    }
}

void vector_source::prepare(const wave& w, lane_results& room) const
{
    if (width_ == 1) {
        spread(scalar_.read(w), [&](int lane, u32 ones) { room.low[lane] = ones; });
        return;
    }
    if (from_.is == operand::kind::vector) {
        room.low = w.v[from_.first];
        room.high = w.v[from_.first + 1];
    } else {
        const u64 value = scalar_.read(w);
        room.low.fill(static_cast<u32>(value));
        if (width_ == 64) {
            room.high.fill(value >> 32);
        }
    }
    if (is_part_) {
        const int shift = from_.part.shift;
        const auto kept = static_cast<u32>(low_bits(from_.part.width));
        const auto sign = static_cast<u32>(sign_bit_if(from_.sign_extend, from_.part.width));
        for (u32& word : room.low) {
            word = ((word >> shift & kept) ^ sign) - sign;
        }
    }
    if (from_.absolute || from_.negate) {
        const auto cleared = static_cast<u32>(sign_bit_if(from_.absolute, std::min(width_, 32)));
        const auto flipped = static_cast<u32>(sign_bit_if(from_.negate, std::min(width_, 32)));
        for (u32& word : width_ == 64 ? room.high : room.low) {
            word = (word & ~cleared) ^ flipped;
        }
    }
}

void write_lanes(lane_words& to, const lane_words& from, lane_mask lanes)
{
    if (lanes == all_lanes) {
        // Any plainer copy becomes a call or a string instruction, which takes longer than the rest of a step.
        using eight_lanes __attribute__((vector_size(32), may_alias)) = u32;
#pragma GCC unroll 8
        for (int lane = 0; lane < wave_size; lane += 8) {
            *reinterpret_cast<eight_lanes*>(&to[lane]) = *reinterpret_cast<const eight_lanes*>(&from[lane]);
        }
        return;
    }
    spread(lanes, [&](int lane, u32 ones) { to[lane] = (from[lane] & ones) | (to[lane] & ~ones); });
}

void write_part(wave& w, const operand& to, const lane_words& from, lane_mask lanes)
{
    const int shift = to.part.shift;
    const auto written = static_cast<u32>(low_bits(to.part.width) << shift);
    const u32 kept = to.keeps_rest ? ~written : 0;
    lane_words merged = w.v[to.first];
    for (int lane = 0; lane < wave_size; ++lane) {
        merged[lane] = (merged[lane] & kept) | (from[lane] << shift & written);
    }
    write_lanes(w.v[to.first], merged, lanes);
}

lane_mask mask_of(const lane_words& flags)
{
    lane_mask lanes = 0;
    for (int half = 0; half < mask_registers; ++half) {
        u32 word = 0;
        for_half(half, [&](int lane, u32 bit) { word |= flags[lane] & bit; });
        lanes |= lane_mask{word} << 32 * half;
    }
    return lanes;
}

} // namespace clients::emulator
