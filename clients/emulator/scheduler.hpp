// Runs a grid on the calling thread. A few blocks are resident at a time, and their waves take turns of random length
// in random order, so that a missing barrier or a race between blocks can show. The sequence is the same in every run.
#pragma once

#include "emulator/dispatch.hpp"

namespace clients::emulator {

/// One grid at a time. A fault ends the program, with a message that names the kernel and the instruction.
void run(const dispatch& grid);

} // namespace clients::emulator
