#include "common/files/market_header.hpp"

#include "common/files/fields.hpp"

#include <algorithm>
#include <initializer_list>
#include <utility>

namespace clients::files {
namespace {

template <class T>
T choose(fields& line, const char* what, std::initializer_list<std::pair<const char*, T>> choices)
{
    const std::string_view word = line.word(what);
    std::string known;
    for (const auto& [name, meaning] : choices) {
        if (same_word(word, name)) {
            return meaning;
        }
        known += text(known.empty() ? "" : ", ", name);
    }
    fail("unknown ", what, ' ', excerpt(word), " (known: ", known, ')');
}

void parse_banner(fields& line, market_header& header)
{
    const std::string_view mark = line.word("banner");
    std::string_view name = mark.substr(std::min(mark.find_first_not_of('%'), mark.size()));
    if (name.empty() && line.peek() != '\n') {
        name = line.word("banner");
    }
    if (!same_word(name, "MatrixMarket")) {
        fail("the file starts with ", excerpt(mark), " and not with a %%MatrixMarket banner");
    }
    choose<bool>(line, "object", {{"matrix", true}});
    header.dense = choose<bool>(line, "format", {{"coordinate", false}, {"array", true}});
    header.type = choose<sprocket_value_type>(line, "field",
                                              {{"real", SPROCKET_FLOAT64},
                                               {"double", SPROCKET_FLOAT64},
                                               {"float", SPROCKET_FLOAT64},
                                               {"complex", SPROCKET_COMPLEX128},
                                               {"integer", SPROCKET_INT64},
                                               {"unsigned-integer", SPROCKET_INT64},
                                               {"pattern", SPROCKET_PATTERN}});
    header.symmetry = choose<symmetry>(line, "symmetry",
                                       {{"general", symmetry::general},
                                        {"unsymmetric", symmetry::general},
                                        {"asymmetric", symmetry::general},
                                        {"symmetric", symmetry::symmetric},
                                        {"skew-symmetric", symmetry::skew},
                                        {"hermitian", symmetry::hermitian}});
    line.finish_line("symmetry");
    if (header.type == SPROCKET_PATTERN && (header.dense || header.symmetry == symmetry::skew)) {
        fail("a pattern has no values, so it cannot be ", header.dense ? "an array" : "skew-symmetric");
    }
}

std::int64_t parse_count(fields& line, const char* what)
{
    const std::int64_t count = line.integer(what);
    if (count < 0) {
        fail("the ", what, ' ', count, " is negative");
    }
    return count;
}

void parse_size(fields& line, market_header& header)
{
    header.rows = parse_count(line, "row count");
    header.columns = parse_count(line, "column count");
    if (header.symmetry != symmetry::general && header.rows != header.columns) {
        fail("a matrix with a symmetry must be square, and this one is ", header.rows, " x ", header.columns);
    }
    if (!header.dense) {
        header.entries = parse_count(line, "entry count");
        line.finish_line("entry count");
        return;
    }
    line.finish_line("column count");
    if (__builtin_mul_overflow(header.rows, header.columns, &header.entries)) {
        fail("an array of ", header.rows, " x ", header.columns, " has more than 2^63 elements");
    }
    if (header.symmetry != symmetry::general) {
        const std::int64_t below_diagonal = (header.entries - header.rows) / 2;
        header.entries = below_diagonal + (header.symmetry == symmetry::skew ? 0 : header.rows);
    }
}

} // namespace

market_header read_market_header(text_file& file, std::string& lines)
{
    market_header header;
    bool seen_banner = false;
    std::int64_t number = 0;
    while (file.read(lines)) {
        for (fields line(lines); !line.at_end();) {
            ++number;
            if (seen_banner ? line.is_blank_or_comment() : line.peek() == '\n') {
                line.skip_line();
            } else if (!seen_banner) {
                naming(text("line ", number), [&] { parse_banner(line, header); });
                seen_banner = true;
            } else {
                naming(text("line ", number), [&] { parse_size(line, header); });
                header.size_line = number;
                lines.erase(0, lines.size() - line.rest().size());
                return header;
            }
        }
    }
    if (!seen_banner) {
        fail("the file is empty");
    }
    fail("line ", number, ": the file ends before its size line");
}

} // namespace clients::files
