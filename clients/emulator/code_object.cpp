#include "emulator/code_object.hpp"

#include <elf.h>
#include <nlohmann/json.hpp>

namespace clients::emulator {
namespace {

/// A bundle starts with a table that gives each target's name, and the place of its ELF file.
const u8* elf_for_chip(const u8* bundle)
{
    constexpr std::string_view magic = "__CLANG_OFFLOAD_BUNDLE__";
    struct entry {
        u64 offset;
        u64 bytes;
        u64 name_bytes;
    };
    if (std::memcmp(bundle, magic.data(), magic.size()) != 0) {
        throw fault("the emulator reads only uncompressed bundles of code objects");
    }
    const u8* next = bundle + magic.size() + sizeof(u64);
    for (auto left = peek<u64>(bundle + magic.size()); left != 0; --left) {
        const auto found = peek<entry>(next);
        const std::string_view target(reinterpret_cast<const char*>(next + sizeof found), found.name_bytes);
        if (target.find(chip) != std::string_view::npos) {
            return bundle + found.offset;
        }
        next += sizeof found + found.name_bytes;
    }
    throw fault("the program has no code for " + std::string(chip));
}

template <class T>
std::vector<T> array_at(const u8* first, std::size_t count)
{
    std::vector<T> items(count);
    std::memcpy(items.data(), first, count * sizeof(T));
    return items;
}

std::map<std::string, u64> symbols_of(const u8* elf)
{
    const auto header = peek<Elf64_Ehdr>(elf);
    const auto sections = array_at<Elf64_Shdr>(elf + header.e_shoff, header.e_shnum);
    std::map<std::string, u64> addresses;
    for (const Elf64_Shdr& section : sections) {
        if (section.sh_type == SHT_RELA) {
            throw fault("the emulator does not apply relocations");
        }
        if (section.sh_type == SHT_DYNSYM) {
            const auto* const names = reinterpret_cast<const char*>(elf + sections[section.sh_link].sh_offset);
            for (const auto& each : array_at<Elf64_Sym>(elf + section.sh_offset, section.sh_size / sizeof(Elf64_Sym))) {
                addresses[names + each.st_name] = each.st_value;
            }
        }
    }
    return addresses;
}

nlohmann::json metadata_in(const u8* note)
{
    const auto header = peek<Elf64_Nhdr>(note);
    const u8* const first = note + sizeof header + (header.n_namesz + 3) / 4 * 4;
    return nlohmann::json::from_msgpack(first, first + header.n_descsz);
}

} // namespace

code_object::code_object(const u8* bundle)
{
    const u8* const elf = elf_for_chip(bundle);
    const auto header = peek<Elf64_Ehdr>(elf);
    nlohmann::json metadata;
    for (const Elf64_Phdr& segment : array_at<Elf64_Phdr>(elf + header.e_phoff, header.e_phnum)) {
        if (segment.p_type == PT_LOAD) {
            image_.resize(std::max(image_.size(), segment.p_vaddr + segment.p_memsz));
            std::memcpy(&image_[segment.p_vaddr], elf + segment.p_offset, segment.p_filesz);
        } else if (segment.p_type == PT_NOTE) {
            metadata = metadata_in(elf + segment.p_offset);
        }
    }
    program_ = std::make_unique<program>(image_);

    const auto symbols = symbols_of(elf);
    for (nlohmann::json& described : metadata["amdhsa.kernels"]) {
        const u8* const place = &image_.at(symbols.at(described[".symbol"]));
        const auto descriptor = peek<kernel_descriptor>(place);
        kernel loaded{.name = described[".name"],
                      .code = program_.get(),
                      .entry = std::bit_cast<u64>(place + descriptor.entry_offset),
                      .descriptor = descriptor,
                      .most_threads = described[".max_flat_workgroup_size"],
                      .used_registers = described[".vgpr_count"],
                      .arguments = {}};
        for (nlohmann::json& argument : described[".args"]) {
            loaded.arguments.push_back({argument[".value_kind"], argument[".offset"], argument[".size"]});
        }
        kernels_.emplace(described[".name"], std::move(loaded));
    }
}

} // namespace clients::emulator
