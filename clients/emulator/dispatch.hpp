// One launch of a kernel: its arguments, and the registers with which each wave starts.
#pragma once

#include "emulator/code_object.hpp"

namespace clients::emulator {

struct dispatch {
    const kernel* started;
    unsigned blocks;
    unsigned threads;
    std::size_t shared_bytes; ///< the kernel's own, and those that the launch asks for
    std::vector<u8> arguments;
    std::array<u32, 16> packet; ///< HSA's description of the launch, which a kernel may read

    /// Copies the arguments, from their addresses.
    dispatch(const kernel& started, unsigned blocks, unsigned threads, std::size_t more_shared_bytes,
             void* const* addresses);

    /// Leaves its memory to the caller.
    void start(wave& w, unsigned block, unsigned first_thread) const;
};

} // namespace clients::emulator
