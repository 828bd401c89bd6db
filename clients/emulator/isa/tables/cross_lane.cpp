// Instructions that move values between lanes, or depend on the lane's number.
#include "emulator/isa/operands.hpp"
#include "emulator/isa/table.hpp"

namespace clients::emulator {
namespace {

step read_first_lane(instruction& in)
{
    return [to = in.operands.at(0).first, from = in.operands.at(1).first](wave& w) {
        w.s[to] = w.v[from][std::countr_zero(w.mask(exec)) % wave_size];
    };
}

step read_lane(instruction& in)
{
    const scalar_source lane(in.operands.at(2));
    return [lane, to = in.operands[0].first, from = in.operands[1].first](wave& w) {
        w.s[to] = w.v[from][lane.read(w) % wave_size];
    };
}

step write_lane(instruction& in)
{
    const scalar_source lane(in.operands.at(2));
    const scalar_source from(in.operands[1], {32});
    return [=, to = in.operands[0].first](wave& w) { w.v[to][lane.read(w) % wave_size] = from.read(w); };
}

step swap(instruction& in)
{
    const operand a = in.operands.at(0);
    const operand b = in.operands.at(1);
    const vector_source first(a, {a.part.width});
    const vector_source second(b, {b.part.width});
    return [=](wave& w) {
        lane_results room;
        lane_words old[2];
        std::copy_n(first.read(w, room).low, wave_size, old[0].begin());
        std::copy_n(second.read(w, room).low, wave_size, old[1].begin());
        write_part(w, a, old[1], w.mask(exec));
        write_part(w, b, old[0], w.mask(exec));
    };
}

/// v_mbcnt adds to its second source the bits of its first that stand for earlier lanes, from `first_lane` on.
builder count_earlier(int first_lane)
{
    return [first_lane](instruction& in) -> step {
        const vector_source mask(in.operands.at(1), {32});
        const vector_source addend(in.operands.at(2), {32});
        return [=, to = in.operands[0].first](wave& w) {
            lane_results room[2];
            const u32* const bits = mask.read(w, room[0]).low;
            const u32* const sums = addend.read(w, room[1]).low;
            for_each_lane(w.mask(exec), [&](int lane) {
                w.v[to][lane] = sums[lane] + std::popcount(bits[lane] & low_bits(lane) >> first_lane);
            });
        };
    };
}

/// Each active lane takes the value of lane source_of(w, lane), or zero if that is not active.
template <class Source>
step gather(int to, int from, Source source_of)
{
    return [=](wave& w) {
        const lane_mask active = w.mask(exec);
        lane_words values{};
        write_lanes(values, w.v[from], active);
        for_each_lane(active, [&](int lane) { w.v[to][lane] = values[source_of(w, lane)]; });
    };
}

/// The form of every shuffle in Sprocket. A chip allows it in part of a wave, but Sprocket's kernels never mean that.
step backward_permute(instruction& in)
{
    const auto offset = static_cast<u32>(in.take_number("offset"));
    return [=, to = in.operands.at(0).first, at = in.operands.at(1).first, from = in.operands.at(2).first](wave& w) {
        const lane_mask active = w.mask(exec);
        if (active != w.launched && active != 0) {
            throw fault("only " + std::to_string(std::popcount(active)) +
                        " lanes take part in a shuffle: see the rule for loops in platform/kernel.hpp");
        }
        lane_words values;
        for (int lane = 0; lane < wave_size; ++lane) {
            values[lane] = w.v[from][(w.v[at][lane] + offset) / 4 % wave_size];
        }
        write_lanes(w.v[to], values, active);
    };
}

step forward_permute(instruction& in)
{
    const auto offset = static_cast<u32>(in.take_number("offset"));
    return [=, to = in.operands.at(0).first, at = in.operands.at(1).first, from = in.operands.at(2).first](wave& w) {
        lane_words values{};
        for_each_lane(w.mask(exec),
                      [&](int lane) { values[(w.v[at][lane] + offset) / 4 % wave_size] = w.v[from][lane]; });
        write_lanes(w.v[to], values, w.mask(exec));
    };
}

/// From the words within `swizzle(...)`.
int swizzled_lane(const std::vector<std::string>& words, int lane)
{
    const std::string& mode = words.at(0);
    const auto number = [&](int i) { return std::stoi(words.at(i)); };
    if (mode == "QUAD_PERM") {
        return (lane & ~3) | number(1 + lane % 4);
    }
    if (mode == "SWAP") {
        return lane ^ number(1);
    }
    if (mode == "REVERSE") {
        return lane ^ (number(1) - 1);
    }
    if (mode == "BROADCAST") {
        return (lane & -number(1)) | number(2);
    }
    if (mode != "BITMASK_PERM") {
        throw fault("unknown swizzle " + mode);
    }
    // In quotes, a letter for each of five bits: 0, 1, preserve or invert.
    for (int bit = 0; bit < 5; ++bit) {
        const char letter = words.at(1).at(5 - bit);
        lane &= letter == '0' || letter == '1' ? ~(1 << bit) : ~0;
        lane ^= letter == '1' || letter == 'i' ? 1 << bit : 0;
    }
    return lane;
}

step swizzle(instruction& in)
{
    const std::string pattern = in.take("offset").value_or("swizzle(BROADCAST,32,0)");
    const std::size_t start = pattern.find('(') + 1;
    const std::vector<std::string> words = words_of(pattern.substr(start, pattern.size() - start - 1));
    std::array<int, wave_size> sources{};
    for (int lane = 0; lane < wave_size; ++lane) {
        sources[lane] = swizzled_lane(words, lane);
    }
    return gather(in.operands.at(0).first, in.operands.at(1).first,
                  [sources](const wave& /*w*/, int lane) { return sources[lane]; });
}

/// Two scalars hold four bits for each lane of a row of 16, which pick a lane of this row or of the other.
builder permute_rows(int row_flip)
{
    return [row_flip](instruction& in) -> step {
        const scalar_source selectors[] = {scalar_source(in.operands.at(2)), scalar_source(in.operands.at(3))};
        const std::vector<int> options = in.take_list("op_sel");
        const bool reads_inactive = !options.empty() && options[0] != 0;
        const bool missing_is_zero = !options.empty() && options[1] != 0;
        return [=, to = in.operands[0].first, from = in.operands[1].first](wave& w) {
            const lane_mask active = w.mask(exec);
            const lane_words values = w.v[from];
            for_each_lane(active, [&](int lane) {
                const u64 source = ((lane & ~15) ^ row_flip) | (selectors[lane / 8 % 2].read(w) >> lane % 8 * 4 & 15);
                if (reads_inactive || (active >> source & 1) != 0) {
                    w.v[to][lane] = values[source];
                } else if (missing_is_zero) {
                    w.v[to][lane] = 0;
                }
            });
        };
    };
}

} // namespace

void add_cross_lane(table& to)
{
    to.add({
        {"v_readfirstlane_b32", read_first_lane},
        {"v_readlane_b32", read_lane},
        {"v_writelane_b32", write_lane},
        {"v_swap_b32 v_swap_b16", swap},
        {"v_mbcnt_lo_u32_b32", count_earlier(0)},
        {"v_mbcnt_hi_u32_b32", count_earlier(32)},
        {"v_permlane16_b32", permute_rows(0)},
        {"v_permlanex16_b32", permute_rows(16)},
        {"ds_bpermute_b32", backward_permute},
        {"ds_permute_b32", forward_permute},
        {"ds_swizzle_b32", swizzle},
    });
}

} // namespace clients::emulator
