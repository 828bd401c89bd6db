// Binds an operation to the operands of an instruction.
#pragma once

#include "emulator/isa/instruction.hpp"
#include "emulator/isa/operation.hpp"

namespace clients::emulator {

using builder = std::function<step(instruction&)>;

/// Runs once if the instruction is a scalar one, and otherwise for each active lane.
builder alu(const operation& computed);

/// v_cmpx: a comparison whose result becomes EXEC.
builder narrow_exec(const operation& comparison);

/// s_*_saveexec: the destination gets EXEC, and EXEC gets computed(source, EXEC).
builder save_exec(const operation& computed);

/// v_pk: the operation on each half of its operands.
builder packed(const operation& computed);

/// v_fma_mix: an operation on f32, whose sources may each be an f16. Its result goes to the given part.
builder mixed(const operation& computed, field result);

} // namespace clients::emulator
