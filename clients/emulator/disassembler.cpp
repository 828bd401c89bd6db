#include "emulator/disassembler.hpp"

#include "emulator/wave.hpp"

#include <dlfcn.h>

namespace clients::emulator {
namespace {

/// From LLVM's stable C interface. The library is loaded privately, so that a program under test sees neither it nor
/// the many that it needs.
template <class Signature>
Signature* llvm(const char* name)
{
    static void* const library = dlopen(SPROCKET_LLVM_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    void* const found = library != nullptr ? dlsym(library, name) : nullptr;
    if (found == nullptr) {
        throw fault(std::string("cannot load ") + name + " from " SPROCKET_LLVM_LIBRARY);
    }
    return reinterpret_cast<Signature*>(found);
}

void* create_context()
{
    llvm<void()>("LLVMInitializeAMDGPUTargetInfo")();
    llvm<void()>("LLVMInitializeAMDGPUTargetMC")();
    llvm<void()>("LLVMInitializeAMDGPUDisassembler")();
    const auto create = llvm<void*(const char*, const char*, void*, int, void*, void*)>("LLVMCreateDisasmCPU");
    return create("amdgcn-amd-amdhsa", SPROCKET_EMULATED_CHIP, nullptr, 0, nullptr, nullptr);
}

} // namespace

disassembled disassemble(std::span<const u8> code)
{
    static void* const context = create_context();
    static const auto decode =
        llvm<std::size_t(void*, const u8*, u64, u64, char*, std::size_t)>("LLVMDisasmInstruction");
    char text[256];
    const std::size_t bytes = decode(context, code.data(), code.size(), 0, text, sizeof text);
    if (bytes == 0) {
        throw fault("LLVM cannot decode this instruction");
    }
    return {text + std::strspn(text, "\t "), bytes};
}

} // namespace clients::emulator
