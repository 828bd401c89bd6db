// DPP: modifiers that make a vector instruction take its first source from another lane.
#pragma once

#include "emulator/isa/alu.hpp"

namespace clients::emulator {

bool uses_dpp(const instruction& in);

/// Moves the source between lanes, and then runs the plain instruction on the lanes that got a value.
step with_dpp(instruction& in, const builder& build_plain);

} // namespace clients::emulator
