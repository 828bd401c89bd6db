#include "emulator/isa/table.hpp"

#include "emulator/isa/dpp.hpp"

namespace clients::emulator {
namespace {

const table& all_instructions()
{
    // Never destroyed, since kernels may still run while the program ends.
    static const table* const all = [] {
        auto* const made = new table;
        for (const auto add : {add_control, add_scalar, add_integer, add_real, add_comparisons, add_cross_lane,
                               add_loads_and_stores, add_atomics}) {
            add(*made);
        }
        return made;
    }();
    return *all;
}

/// The file in tables/ where a mnemonic belongs.
std::string home_of(const std::string& name)
{
    const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
    if (has("lane") || has("permute")) {
        return "cross_lane";
    }
    if (has("load") || has("store") || has("read") || has("write")) {
        return "memory";
    }
    if (has("atomic") || name.starts_with("ds_")) {
        return "atomics";
    }
    if (has("_cmp")) {
        return "comparisons";
    }
    if (has("f16") || has("f32") || has("f64")) {
        return "real";
    }
    return name.starts_with("v_") ? "integer" : name.ends_with("32") || name.ends_with("64") ? "scalar" : "control";
}

step build(instruction in)
{
    const std::string name = in.take("clamp") ? in.name + "+clamp" : in.name;
    const builder* const found = all_instructions().find(name);
    if (found == nullptr) {
        throw fault("unknown instruction " + name + ": add a row for it to clients/emulator/isa/tables/" +
                    home_of(in.name) + ".cpp");
    }
    step built = uses_dpp(in) ? with_dpp(in, *found) : (*found)(in);
    if (built && !in.modifiers.empty()) {
        throw fault("unknown modifier " + in.modifiers.begin()->first + " of " + name);
    }
    return built;
}

/// RDNA issues two instructions as one, and both read before either writes.
step build_pair(const instruction& first, instruction second)
{
    const int written = first.operands.at(0).first;
    bool is_read = false;
    for (operand& each : second.operands) {
        if (each.is == operand::kind::vector && each.first == written) {
            each.first = moved_source;
            is_read = true;
        }
    }
    return [=, one = build(first), other = build(std::move(second))](wave& w) {
        if (is_read) {
            w.v[moved_source] = w.v[written];
        }
        one(w);
        other(w);
    };
}

} // namespace

void table::add(std::initializer_list<row> rows)
{
    for (const row& each : rows) {
        for (const std::string& name : words_of(each.names)) {
            if (!builders_.emplace(name, each.build).second) {
                throw fault("two rows are named " + name);
            }
        }
    }
}

const builder* table::find(const std::string& name) const
{
    const auto found = builders_.find(name);
    return found == builders_.end() ? nullptr : &found->second;
}

std::string spell(std::string_view pattern, std::string_view word)
{
    std::string spelled;
    for (const char& letter : pattern) {
        spelled += letter == '@' ? word : std::string_view(&letter, 1);
    }
    return spelled;
}

step compile(std::string_view text)
{
    const std::size_t joint = text.find("::");
    return joint == std::string_view::npos
               ? build(instruction(text))
               : build_pair(instruction(text.substr(0, joint)), instruction(text.substr(joint + 2)));
}

} // namespace clients::emulator
