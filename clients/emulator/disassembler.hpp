// LLVM decodes the machine code, so the emulator holds no encodings.
#pragma once

#include "emulator/numbers.hpp"

#include <span>
#include <string>

namespace clients::emulator {

struct disassembled {
    std::string text;
    std::size_t bytes;
};

/// The first instruction of `code`. Throws a fault if there is none.
disassembled disassemble(std::span<const u8> code);

} // namespace clients::emulator
