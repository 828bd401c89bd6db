#include "emulator/program.hpp"

#include "emulator/disassembler.hpp"
#include "emulator/isa/table.hpp"

#include <sstream>

namespace clients::emulator {

program::program(std::span<const u8> code) : code_(code), by_word_(code.size() / 4) {}

const program::compiled& program::compile_current()
{
    const std::size_t first = current_;
    for (;;) {
        const auto [text, bytes] = disassemble(code_.subspan(current_));
        if (step built = compile(text)) {
            return *(by_word_[first / 4] = &steps_.emplace_back(std::move(built), current_ + bytes - first));
        }
        current_ += bytes;
    }
}

void program::run(wave& w, unsigned most)
{
    const auto start = std::bit_cast<u64>(code_.data());
    for (; most != 0 && w.now == wave::state::running; --most) {
        if (w.pc - start >= code_.size()) {
            throw fault("a jump out of the code object");
        }
        current_ = w.pc - start;
        const compiled* const known = by_word_[current_ / 4];
        const compiled& next = known != nullptr ? *known : compile_current();
        w.pc += next.bytes;
        next.run(w);
    }
}

std::string program::describe_current() const
{
    const compiled* const known = by_word_[current_ / 4];
    const std::size_t end = current_ + (known != nullptr ? known->bytes : 1);
    std::ostringstream description;
    try {
        for (std::size_t at = current_; at < end;) {
            description.str("");
            description << "0x" << std::hex << at;
            const auto [text, bytes] = disassemble(code_.subspan(at));
            description << ": " << text;
            at += bytes;
        }
    } catch (const fault& undecodable) {
        description << ": " << undecodable.what();
    }
    return description.str();
}

} // namespace clients::emulator
