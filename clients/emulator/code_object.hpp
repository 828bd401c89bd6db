// Loads the kernels of one source file, from the bundle that the compiler embeds in the program.
#pragma once

#include "emulator/program.hpp"

#include <map>
#include <memory>

namespace clients::emulator {

/// What a chip reads to start a kernel, as LLVM's guide to the AMDGPU back end lays it out.
struct kernel_descriptor {
    u32 shared_bytes;
    u32 scratch_bytes; ///< for each lane
    u32 argument_bytes;
    u32 reserved;
    i64 entry_offset; ///< from the descriptor
    u32 more_reserved[5];
    u32 resources3;
    u32 resources1;
    u32 resources2;
    u16 properties;
    u16 preloaded_arguments;
    u32 last_reserved;
};
static_assert(sizeof(kernel_descriptor) == 64);

struct kernel {
    struct argument {
        std::string kind; ///< starts with `hidden_` if the runtime supplies it
        std::size_t offset;
        std::size_t bytes;
    };

    std::string name;
    program* code;
    u64 entry;
    kernel_descriptor descriptor;
    unsigned most_threads;
    int used_registers;
    std::vector<argument> arguments;
};

class code_object {
public:
    /// Throws a fault if the bundle has no code for the emulated chip.
    explicit code_object(const u8* bundle);

    const kernel& find(const std::string& name) const { return kernels_.at(name); }

private:
    std::vector<u8> image_;
    std::unique_ptr<program> program_;
    std::map<std::string, kernel> kernels_;
};

} // namespace clients::emulator
