// The chip that this build of the emulator stands for. Its wave size is a constant, so that loops over lanes vectorise.
#pragma once

#include <cstddef>
#include <string_view>

namespace clients::emulator {

constexpr std::string_view chip = SPROCKET_EMULATED_CHIP;
static_assert(chip.starts_with("gfx94") || chip.starts_with("gfx120"), "the emulator knows CDNA 3 and RDNA 4");

constexpr bool is_rdna = !chip.starts_with("gfx9");
constexpr int wave_size = is_rdna ? 32 : 64;
constexpr std::size_t most_shared_bytes = 64 << 10;

} // namespace clients::emulator
