#include "emulator/isa/instruction.hpp"

#include <cctype>

namespace clients::emulator {
namespace {

/// Removes both ends from `text`, if it has both.
bool strip(std::string_view& text, std::string_view front, std::string_view back = "")
{
    if (text.size() < front.size() + back.size() || !text.starts_with(front) || !text.ends_with(back)) {
        return false;
    }
    text = text.substr(front.size(), text.size() - front.size() - back.size());
    return true;
}

bool starts_number(std::string_view text)
{
    strip(text, "-");
    return !text.empty() && std::isdigit(text.front()) != 0;
}

i64 number_in(std::string_view text)
{
    return static_cast<i64>(std::stoull(std::string(text), nullptr, 0));
}

operand constant(operand::kind kind, u64 bits)
{
    return {.is = kind, .bits = bits};
}

/// `v3`, `s[4:7]`, `vcc`, `-1`, `0x80` or `0.5`.
std::optional<operand> plain_operand(std::string_view text)
{
    using enum operand::kind;
    static constexpr std::pair<std::string_view, operand> named[] = {
        {"vcc", {scalar, vcc, 2}},
        {"vcc_lo", {scalar, vcc}},
        {"vcc_hi", {scalar, vcc + 1}},
        {"exec", {scalar, exec, 2}},
        {"exec_lo", {scalar, exec}},
        {"exec_hi", {scalar, exec + 1}},
        {"m0", {scalar, m0}},
        {"src_scc", {scalar, scc}},
        {"null", {scalar, null}},
        {"off", {}},
        {"src_shared_base", {.is = integer, .bits = shared_aperture}},
        {"src_private_base", {.is = integer, .bits = scratch_aperture}},
    };
    static constexpr std::pair<std::string_view, operand> register_files[] = {
        {"v", {vector, 0}}, {"a", {vector, acc0}}, {"s", {scalar, 0}}, {"ttmp", {scalar, ttmp0}}};

    for (const auto& [name, found] : named) {
        if (text == name) {
            return found;
        }
    }
    for (auto [letter, found] : register_files) {
        std::string_view numbers = text;
        if (strip(numbers, letter) && (strip(numbers, "[", "]") || starts_number(numbers))) {
            const auto first = static_cast<int>(number_in(numbers));
            found.first += first;
            found.count = static_cast<int>(number_in(numbers.substr(numbers.find(':') + 1))) - first + 1;
            return found;
        }
    }
    if (!starts_number(text)) {
        return std::nullopt;
    }
    if (text.find('.') != std::string_view::npos) {
        return constant(real, to_bits(std::stod(std::string(text))));
    }
    return constant(text.starts_with("0x") ? literal : integer, number_in(text));
}

std::optional<operand> operand_in(std::string_view text)
{
    const bool sign_extend = strip(text, "sext(", ")");
    const bool negate = strip(text, "neg(", ")") || (!starts_number(text) && strip(text, "-"));
    const bool absolute = strip(text, "|", "|");
    strip(text, "lit(", ")");
    const field part = strip(text, "", ".l") ? field{0, 16} : strip(text, "", ".h") ? field{16, 16} : field{};
    auto found = plain_operand(text);
    if (found) {
        found->part = part;
        found->sign_extend = sign_extend;
        found->absolute = absolute;
        found->negate = negate;
    }
    return found;
}

} // namespace

std::vector<std::string> words_of(std::string_view text)
{
    std::vector<std::string> words;
    int depth = 0;
    bool in_word = false;
    for (const char letter : text) {
        depth += letter == '[' || letter == '(' ? 1 : letter == ']' || letter == ')' ? -1 : 0;
        const bool separates = depth == 0 && (letter == ',' || std::isspace(letter) != 0);
        if (!separates) {
            (in_word ? words.back() : words.emplace_back()) += letter;
        }
        in_word = !separates;
    }
    return words;
}

instruction::instruction(std::string_view text)
{
    const std::vector<std::string> words = words_of(text);
    std::string_view mnemonic = words.at(0);
    for (const std::string_view encoding : {"_dpp", "_sdwa", "_e32", "_e64"}) {
        strip(mnemonic, "", encoding);
    }
    name = strip(mnemonic, "v_dual_") ? "v_" : "";
    name += mnemonic;
    for (const std::string& word : std::span(words).subspan(1)) {
        if (const auto found = operand_in(word)) {
            operands.push_back(*found);
        } else {
            const std::size_t colon = word.find(':');
            modifiers[word.substr(0, colon)] = colon == std::string::npos ? "" : word.substr(colon + 1);
        }
    }
}

std::optional<std::string> instruction::take(const std::string& modifier)
{
    auto found = modifiers.extract(modifier);
    return found ? std::optional(std::move(found.mapped())) : std::nullopt;
}

i64 instruction::take_number(const std::string& modifier, i64 otherwise)
{
    const auto value = take(modifier);
    return value ? number_in(*value) : otherwise;
}

std::vector<int> instruction::take_list(const std::string& modifier)
{
    std::vector<int> digits;
    for (const char letter : take(modifier).value_or("")) {
        if (std::isdigit(letter) != 0) {
            digits.push_back(letter - '0');
        }
    }
    return digits;
}

} // namespace clients::emulator
