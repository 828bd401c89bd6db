#include "emulator/isa/alu.hpp"

#include "emulator/isa/operands.hpp"

namespace clients::emulator {
namespace {

/// An instruction's operands by their roles, the implicit ones too.
struct roles {
    operand result;
    operand flag;
    std::array<operand, operation::most_sources> sources;
};

roles roles_of(const instruction& in, const operation& computed, bool is_scalar)
{
    roles found;
    std::size_t next = 0;
    if (computed.result.width != 0) {
        found.result = in.operands.at(next++);
    }
    if (computed.has_flag) {
        found.flag = is_scalar ? operand::scalars(scc) : in.operands.at(next++);
    }
    const operand condition = is_scalar ? operand::scalars(scc) : operand::scalars(vcc, mask_registers);
    for (int i = 0; i < computed.source_count; ++i) {
        const operand& implied = computed.sources.at(i).width == 1 ? condition : found.result;
        found.sources[i] = next < in.operands.size() ? in.operands[next++] : implied;
    }
    if (next != in.operands.size()) {
        throw fault("the instruction has more operands than its row has parameters");
    }
    return found;
}

step scalar_step(const operation& computed, const roles& of)
{
    std::array<scalar_source, operation::most_sources> from;
    for (int i = 0; i < computed.source_count; ++i) {
        from[i] = scalar_source(of.sources[i], computed.sources[i]);
    }
    const operand to = computed.result.width != 0 ? of.result : operand::scalars(null);
    const int flag_register = computed.has_flag ? scc : null;
    return [=, once = computed.once, first = to.first, count = to.count](wave& w) {
        const auto [value, flag] = once(from[0].read(w), from[1].read(w), from[2].read(w));
        w.set(first, count, value);
        w.s[flag_register] = flag;
    };
}

step vector_step(const operation& computed, roles of)
{
    std::array<vector_source, operation::most_sources> from;
    for (int i = 0; i < computed.source_count; ++i) {
        from[i] = vector_source(of.sources[i], computed.sources[i]);
    }
    if (computed.result.width == 16 && of.result.part.width == 32) {
        of.result.part.width = 16;
    }
    return [computed, from, to = of.result, flag = of.flag.first](wave& w) {
        lane_results room[operation::most_sources];
        lane_values sources[operation::most_sources];
        for (int i = 0; i < computed.source_count; ++i) {
            sources[i] = from[i].read(w, room[i]);
        }
        lane_results results;
        computed.on_lanes(sources, &results);

        const lane_mask active = w.mask(exec);
        if (to.part.width < 32) {
            write_part(w, to, results.low, active);
        } else if (computed.result.width != 0) {
            write_lanes(w.v[to.first], results.low, active);
        }
        if (computed.result.width == 64) {
            write_lanes(w.v[to.first + 1], results.high, active);
        }
        if (computed.has_flag) {
            w.set_mask(flag, mask_of(results.flags) & active);
        }
    };
}

step in_turn(std::vector<step> steps)
{
    return [steps = std::move(steps)](wave& w) {
        for (const step& each : steps) {
            each(w);
        }
    };
}

bool is_set(const std::vector<int>& list, std::size_t i, bool otherwise = false)
{
    return i < list.size() ? list[i] != 0 : otherwise;
}

/// BYTE_2, WORD_1 or DWORD.
void select_part(operand& of, const std::optional<std::string>& name)
{
    if (name && name != "DWORD") {
        const int width = name->starts_with("BYTE") ? 8 : 16;
        of.part = {width * (name->back() - '0'), width};
    }
}

/// The two ways to name parts of registers: SDWA's modifiers, and op_sel, whose last entry is the destination's.
void select_parts(instruction& in, roles& of)
{
    select_part(of.sources[0], in.take("src0_sel"));
    select_part(of.sources[1], in.take("src1_sel"));
    select_part(of.result, in.take("dst_sel"));
    if (const auto rest = in.take("dst_unused")) {
        if (rest == "UNUSED_SEXT") {
            throw fault("the emulator does not know UNUSED_SEXT");
        }
        of.result.keeps_rest = rest == "UNUSED_PRESERVE";
    }

    const std::vector<int> upper = in.take_list("op_sel");
    for (std::size_t i = 0; i < upper.size(); ++i) {
        const bool is_result = i + 1 == upper.size() && of.result.is == operand::kind::vector;
        operand& selected = is_result ? of.result : of.sources.at(i);
        selected.keeps_rest = true;
        if (upper[i] != 0) {
            selected.part = {16, 16};
        }
    }
}

/// One of the two numbers of a packed operand.
operand half_of(operand whole, bool upper, int width)
{
    if (width == 16) {
        whole.part = {upper ? 16 : 0, 16};
        whole.keeps_rest = true;
    } else if (whole.is == operand::kind::vector || whole.is == operand::kind::scalar) {
        whole.first += upper ? 1 : 0;
        whole.count = 1;
    } else if (upper) {
        whole.bits = 0;
    }
    return whole;
}

} // namespace

builder alu(const operation& computed)
{
    return [computed](instruction& in) {
        const bool is_scalar = in.name.starts_with("s_") || in.name.starts_with("v_s_");
        roles of = roles_of(in, computed, is_scalar);
        if (is_scalar) {
            return scalar_step(computed, of);
        }
        select_parts(in, of);
        return vector_step(computed, of);
    };
}

builder narrow_exec(const operation& comparison)
{
    return [comparison](instruction& in) -> step {
        // Only CDNA names a destination as well.
        if (is_rdna) {
            in.operands.insert(in.operands.begin(), operand::scalars(exec));
        }
        return [compare = alu(comparison)(in), result = in.operands.at(0).first](wave& w) {
            compare(w);
            w.set_mask(exec, w.mask(result));
        };
    };
}

builder save_exec(const operation& computed)
{
    return [computed](instruction& in) -> step {
        const operand to = in.operands.at(0);
        const scalar_source from(in.operands.at(1), computed.sources[0]);
        return [=, once = computed.once](wave& w) {
            const lane_mask before = w.mask(exec);
            const auto [after, any] = once(from.read(w), before, 0);
            w.set(to.first, to.count, before);
            w.set_mask(exec, after);
            w.s[scc] = any;
        };
    };
}

builder packed(const operation& computed)
{
    return [computed](instruction& in) {
        const roles whole = roles_of(in, computed, false);
        const int width = computed.result.width;
        // v_pk_mov_b32 takes its lower half from the first source, and its upper half from the second.
        const bool is_move = computed.source_count == 2 && in.name.starts_with("v_pk_mov");
        const std::vector<int> selected[] = {in.take_list("op_sel"), in.take_list("op_sel_hi")};
        const std::vector<int> negated[] = {in.take_list("neg_lo"), in.take_list("neg_hi")};

        std::vector<step> steps;
        for (const int half : {0, 1}) {
            roles of{half_of(operand::vectors(staging), half == 1, width), {}, {}};
            for (int i = 0; i < computed.source_count; ++i) {
                of.sources[i] = is_move ? half_of(whole.sources[half], is_set(selected[0], half), width)
                                        : half_of(whole.sources[i], is_set(selected[half], i, half == 1), width);
                of.sources[i].negate = is_set(negated[half], i);
            }
            steps.push_back(vector_step(computed, of));
        }
        steps.emplace_back([to = whole.result](wave& w) {
            for (int i = 0; i < to.count; ++i) {
                write_lanes(w.v[to.first + i], w.v[staging + i], w.mask(exec));
            }
        });
        return in_turn(std::move(steps));
    };
}

builder mixed(const operation& computed, field result)
{
    return [=](instruction& in) {
        roles of = roles_of(in, computed, false);
        const std::vector<int> upper = in.take_list("op_sel");
        const std::vector<int> is_f16 = in.take_list("op_sel_hi");
        const operation widen = operation_of([](f16 a) { return static_cast<f32>(a); });

        std::vector<step> steps;
        for (int i = 0; i < computed.source_count; ++i) {
            if (is_set(is_f16, i)) {
                const operand widened = operand::vectors(staging + i);
                steps.push_back(vector_step(widen, {widened, {}, {half_of(of.sources[i], is_set(upper, i), 16)}}));
                of.sources[i] = widened;
            }
        }
        of.result.part = result;
        of.result.keeps_rest = true;
        steps.push_back(vector_step(computed, of));
        return in_turn(std::move(steps));
    };
}

} // namespace clients::emulator
