// The blank-separated words and numbers on lines of text.
#pragma once

#include "common/files/failure.hpp"

#include <charconv>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace clients::files {

/// Equality that ignores letter case.
bool same_word(std::string_view a, std::string_view b);

/// Takes any spelling of a whole number, such as +7, 7.0 or 1e+16, exactly. A failure calls the number `what`.
std::int64_t parse_integer(std::string_view written, const char* what);

/// Takes a plus sign and Fortran's exponents too. What is out of range rounds to zero or to infinity.
double parse_real(std::string_view written, const char* what);

/// A position in text that ends in a newline, which is what stops every scan. Where a method takes `what`, its
/// failure calls the field by that name.
class fields {
public:
    explicit fields(std::string_view lines) : next_(lines.data()), end_(lines.data() + lines.size()) {}

    std::string_view rest() const { return {next_, static_cast<std::size_t>(end_ - next_)}; }
    bool at_end() const { return next_ == end_; }

    /// The first character that is not blank.
    char peek()
    {
        next_ = after_blanks(next_);
        return *next_;
    }

    bool is_blank_or_comment() { return peek() == '\n' || *next_ == '%' || *next_ == '#'; }

    void skip_line() { next_ = static_cast<const char*>(std::memchr(next_, '\n', end_ - next_)) + 1; }

    /// Moves to the next line, which nothing but a comment may precede.
    void finish_line(const char* what)
    {
        if (peek() == '\n') {
            ++next_;
        } else if (is_blank_or_comment()) {
            skip_line();
        } else {
            fail("unexpected ", excerpt(word("")), " after the ", what);
        }
    }

    std::string_view word(const char* what);

    std::int64_t integer(const char* what)
    {
        std::int64_t value = 0;
        return try_plain(value) ? value : parse_integer(word(what), what);
    }

    double real(const char* what)
    {
        double value = 0;
        return try_plain(value) ? value : parse_real(word(what), what);
    }

private:
    static bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }
    static bool ends_field(char c) { return c == '\n' || is_blank(c); }

    static const char* after_blanks(const char* position)
    {
        while (is_blank(*position)) {
            ++position;
        }
        return position;
    }

    // Flattened, since the linker might otherwise pick another file's unoptimised copy of std::from_chars.
    template <class T>
    [[gnu::flatten]] bool try_plain(T& value)
    {
        const auto [stop, error] = std::from_chars(after_blanks(next_), end_, value);
        if (error != std::errc() || !ends_field(*stop)) {
            return false;
        }
        next_ = stop;
        return true;
    }

    const char* next_;
    const char* end_;
};

} // namespace clients::files
