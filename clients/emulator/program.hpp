// Machine code in memory. Each instruction is compiled to a step when a wave first reaches it.
#pragma once

#include "emulator/wave.hpp"

#include <deque>
#include <string>
#include <vector>

namespace clients::emulator {

class program {
public:
    explicit program(std::span<const u8> code);

    /// Until the wave stops running, or for `most` steps.
    void run(wave& w, unsigned most);

    /// The address and text of the instruction that runs now, for a message.
    std::string describe_current() const;

private:
    struct compiled {
        step run;
        std::size_t bytes; ///< with those of the instructions before it that have no effect
    };

    const compiled& compile_current();

    std::span<const u8> code_;
    std::vector<const compiled*> by_word_;
    std::deque<compiled> steps_;
    std::size_t current_ = 0;
};

} // namespace clients::emulator
