// Every instruction that the emulator knows, by its mnemonic. Each file in tables/ adds some families.
#pragma once

#include "emulator/isa/alu.hpp"

#include <unordered_map>

namespace clients::emulator {

/// Mnemonics, with spaces between them, and what they do. Chips often spell one instruction differently.
/// A mnemonic that ends in `+clamp` stands for the instruction with that modifier.
struct row {
    std::string_view names;
    builder build;

    row(std::string_view names, builder build) : names(names), build(std::move(build)) {}

    /// From a lambda on numbers, as operation.hpp describes.
    template <class Function>
    requires(!std::is_convertible_v<Function, builder>) row(std::string_view names, Function lambda)
        : row(names, alu(operation_of(lambda)))
    {
    }
};

class table {
public:
    void add(std::initializer_list<row> rows);
    const builder* find(const std::string& name) const;

private:
    std::unordered_map<std::string, builder> builders_;
};

void add_control(table& to);
void add_scalar(table& to);
void add_integer(table& to);
void add_real(table& to);
void add_comparisons(table& to);
void add_cross_lane(table& to);
void add_loads_and_stores(table& to);
void add_atomics(table& to);

/// `pattern`, with `word` in place of each `@`. Families of mnemonics are spelled with it.
std::string spell(std::string_view pattern, std::string_view word);

/// From an instruction's text. Throws a fault that says what is unknown, and where to add it.
step compile(std::string_view text);

} // namespace clients::emulator
