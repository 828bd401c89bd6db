// An instruction as LLVM prints it, taken apart: `v_add_f32_e64 v0, -v1, s2 clamp`.
#pragma once

#include "emulator/wave.hpp"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace clients::emulator {

/// Some bits of a 32-bit register.
struct field {
    int shift = 0;
    int width = 32;
};

struct operand {
    /// An `integer` is one of the small constants that need no `literal` word.
    enum class kind { off, scalar, vector, integer, literal, real };

    kind is = kind::off;
    int first = 0; ///< register
    int count = 1;
    u64 bits = 0; ///< of a constant; of a real one, as f64
    field part = {};
    bool sign_extend = false;
    bool absolute = false;
    bool negate = false;
    bool keeps_rest = is_rdna; ///< whether writing a part leaves the other bits, or clears them

    static operand scalars(int first, int count = 1) { return {kind::scalar, first, count}; }
    static operand vectors(int first, int count = 1) { return {kind::vector, first, count}; }
};

struct instruction {
    std::string name; ///< without the suffix that names its encoding
    std::vector<operand> operands;
    /// Whatever gives a modifier its meaning takes it from here, so that none is ignored by accident.
    std::map<std::string, std::string> modifiers;

    explicit instruction(std::string_view text);

    std::optional<std::string> take(const std::string& modifier);
    i64 take_number(const std::string& modifier, i64 otherwise = 0);
    /// Of a modifier such as `op_sel:[0,1]`; empty if there is none.
    std::vector<int> take_list(const std::string& modifier);
};

/// Splits at the commas and spaces that are outside brackets.
std::vector<std::string> words_of(std::string_view text);

} // namespace clients::emulator
