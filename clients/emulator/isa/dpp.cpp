#include "emulator/isa/dpp.hpp"

namespace clients::emulator {
namespace {

/// A row is 16 lanes, and a bank is four lanes of each row.
constexpr int row_size = 16;
constexpr int no_lane = -1;

struct pattern {
    const char* name;
    int (*source_of)(int lane, int amount);
};

constexpr pattern patterns[] = {
    {"row_shl", [](int lane, int by) { return lane % row_size + by < row_size ? lane + by : no_lane; }},
    {"row_shr", [](int lane, int by) { return lane % row_size >= by ? lane - by : no_lane; }},
    {"row_ror", [](int lane, int by) { return (lane & -row_size) | ((lane - by) & (row_size - 1)); }},
    {"row_xmask", [](int lane, int bits) { return lane ^ bits; }},
    {"row_share", [](int lane, int which) { return (lane & -row_size) | which; }},
    {"row_newbcast", [](int lane, int which) { return (lane & -row_size) | which; }},
    {"row_bcast", [](int lane, int last) { return lane > last ? (lane & ~last) - 1 : no_lane; }},
    {"row_mirror", [](int lane, int /*none*/) { return lane ^ 15; }},
    {"row_half_mirror", [](int lane, int /*none*/) { return lane ^ 7; }},
    {"wave_shl", [](int lane, int by) { return lane + by < wave_size ? lane + by : no_lane; }},
    {"wave_shr", [](int lane, int by) { return lane >= by ? lane - by : no_lane; }},
    {"wave_rol", [](int lane, int by) { return (lane + by) & (wave_size - 1); }},
    {"wave_ror", [](int lane, int by) { return (lane - by) & (wave_size - 1); }},
};

std::function<int(int)> take_pattern(instruction& in)
{
    for (const char* const name : {"quad_perm", "dpp8"}) {
        if (const std::vector<int> order = in.take_list(name); !order.empty()) {
            const auto size = static_cast<int>(order.size());
            return [=](int lane) { return lane / size * size + order[lane % size]; };
        }
    }
    for (const pattern& each : patterns) {
        if (const auto amount = in.take(each.name)) {
            return [each, by = amount->empty() ? 0 : std::stoi(*amount)](int lane) { return each.source_of(lane, by); };
        }
    }
    throw fault("unknown DPP pattern: add a row for it to clients/emulator/isa/dpp.cpp");
}

/// The first source follows the destination, and the carry if there is one.
operand& first_source(instruction& in)
{
    for (operand& each : std::span(in.operands).subspan(1)) {
        if (each.is == operand::kind::vector && !in.name.starts_with("v_cmpx")) {
            return each;
        }
    }
    throw fault("the emulator does not know this instruction with DPP");
}

} // namespace

bool uses_dpp(const instruction& in)
{
    return in.modifiers.contains("row_mask") || in.modifiers.contains("dpp8");
}

step with_dpp(instruction& in, const builder& build_plain)
{
    const bool is_dpp8 = in.modifiers.contains("dpp8");
    const bool missing_is_zero = in.take("bound_ctrl") || is_dpp8;
    const lane_mask always_readable = in.take_number("fi") != 0 ? all_lanes : 0;
    const i64 rows = in.take_number("row_mask", 15);
    const i64 banks = in.take_number("bank_mask", 15);
    const auto source_of = take_pattern(in);

    std::array<int, wave_size> sources{};
    lane_mask enabled = 0;
    for (int lane = 0; lane < wave_size; ++lane) {
        sources[lane] = source_of(lane);
        enabled |= static_cast<lane_mask>(rows >> lane / row_size & banks >> lane % row_size / 4 & 1) << lane;
    }
    operand& moved = first_source(in);
    const operand from = moved;
    moved.first = moved_source;

    return [=, plain = build_plain(in)](wave& w) {
        const lane_mask active = w.mask(exec);
        lane_mask writing = active & enabled;
        for_each_lane(writing, [&](int lane) {
            const bool exists = sources[lane] != no_lane && ((active | always_readable) >> sources[lane] & 1) != 0;
            for (int i = 0; i < from.count; ++i) {
                w.v[moved_source + i][lane] = exists ? w.v[from.first + i][sources[lane]] : 0;
            }
            writing &= ~(lane_mask{!exists && !missing_is_zero} << lane);
        });
        w.set_mask(exec, writing);
        plain(w);
        w.set_mask(exec, active);
    };
}

} // namespace clients::emulator
