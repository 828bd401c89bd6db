// One thread reads runs of lines and gives each its place in the matrix. Others parse the runs and copy them there.
#include "common/files/fields.hpp"
#include "common/files/kinds.hpp"
#include "common/files/market_header.hpp"

#include <sched.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <future>
#include <utility>

namespace clients::files {
namespace {

/// A run of lines and the entries on them.
struct piece {
    std::string lines;
    matrix parsed = {};
    std::int64_t entries = 0;
    std::int64_t first = 0; ///< Where the entries go in the matrix.
    std::int64_t good_lines = 0;
    std::string fault = {}; ///< What is wrong with the line after the good ones, if anything.
};

/// How many entries fit in `bytes` of text: each number takes a digit and a separator.
double most_entries(const market_header& header, double bytes)
{
    const int numbers = (header.dense ? 0 : 2) + size_of(header.type) / 8;
    return bytes / (2 * numbers);
}

sprocket_value_type index_type(const market_header& header)
{
    return header.dense ? SPROCKET_PATTERN : index_type_for(std::max(header.rows, header.columns));
}

matrix with_room(const market_header& header, std::int64_t entries)
{
    matrix a = {header.dense ? format::dense : format::coo, header.rows, header.columns, header.dense};
    if (!header.dense) {
        a.row_indices = array(index_type(header), entries);
        a.column_indices = array(index_type(header), entries);
    }
    a.values = array(header.type, entries);
    return a;
}

std::int64_t parse_index(fields& line, const char* what, std::int64_t count)
{
    const std::int64_t index = line.integer(what);
    if (index < 1 || index > count) {
        fail(what, ' ', index, " is outside 1..", count);
    }
    return index - 1;
}

void parse_entry(fields& line, const market_header& header, matrix& a, std::int64_t i)
{
    if (!header.dense) {
        a.row_indices.set_integer(i, parse_index(line, "row", header.rows));
        a.column_indices.set_integer(i, parse_index(line, "column", header.columns));
    }
    if (header.type == SPROCKET_FLOAT64) {
        a.values.data<double>()[i] = line.real("value");
    } else if (header.type == SPROCKET_COMPLEX128) {
        a.values.data<std::complex<double>>()[i] = {line.real("real part"), line.real("imaginary part")};
    } else if (header.type == SPROCKET_INT64) {
        a.values.set_integer(i, line.integer("value"));
        if (header.symmetry == symmetry::skew && a.values.integer(i) == INT64_MIN) {
            fail("the value's negative, which skew symmetry calls for, does not fit a signed 64-bit integer");
        }
    }
    line.finish_line(header.type == SPROCKET_PATTERN ? "column of a pattern" : "value");
}

/// Stops at the first fault, which an entry beyond the first `allowed` is too.
piece parse(const market_header& header, piece p, std::int64_t allowed)
{
    const auto room = static_cast<std::int64_t>(most_entries(header, static_cast<double>(p.lines.size()))) + 1;
    if (p.parsed.values.size() < room) {
        p.parsed = with_room(header, room + room / 8);
    }
    p.entries = 0;
    p.good_lines = 0;
    try {
        for (fields line(p.lines); !line.at_end(); ++p.good_lines) {
            if (line.is_blank_or_comment()) {
                line.skip_line();
                continue;
            }
            parse_entry(line, header, p.parsed, p.entries);
            if (p.entries == allowed) {
                fail("more entries than the ", header.entries, " that the size line declares");
            }
            ++p.entries;
        }
    } catch (const std::runtime_error& failure) {
        p.fault = failure.what();
    }
    return p;
}

void store(const piece& p, matrix* a)
{
    for (array matrix::* part : {&matrix::row_indices, &matrix::column_indices, &matrix::values}) {
        const std::size_t size = size_of((p.parsed.*part).type());
        if (a != nullptr && size != 0) {
            std::memcpy((a->*part).data() + p.first * size, (p.parsed.*part).data(), p.entries * size);
        }
    }
}

std::size_t usable_cores()
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

/// Parses `lines` and the rest of `file` into `a`, or only checks them if `a` is null.
void read_entries(text_file& file, std::string lines, const market_header& header, matrix* a, const progress& report)
{
    std::int64_t found = 0;
    std::int64_t line = header.size_line;
    std::deque<std::future<piece>> parsing;
    // A piece is used again and again, so it comes with new lines and with the entries of its previous ones.
    const auto start = [&](piece p) {
        parsing.push_back(std::async(std::launch::async, [&header, a, p = std::move(p)]() mutable {
            store(p, a);
            return parse(header, std::move(p), header.entries);
        }));
    };
    const auto collect = [&] {
        piece p = parsing.front().get();
        parsing.pop_front();
        if (p.entries > header.entries - found) {
            p = parse(header, std::move(p), header.entries - found); // Finds the line of the first surplus entry.
        }
        line += p.good_lines;
        if (!p.fault.empty()) {
            fail("line ", line + 1, ": ", p.fault);
        }
        p.first = found;
        found += p.entries;
        return p;
    };

    // More parsers than this would only wait for the one reader.
    const std::size_t most_pieces = std::min<std::size_t>(2 * usable_cores(), 24);
    start({std::move(lines)});
    piece next;
    while (file.read(next.lines)) {
        start(std::exchange(next, {}));
        if (parsing.size() >= most_pieces) {
            next = collect();
        }
        report(file.share_read());
    }
    store(next, a);
    while (!parsing.empty()) {
        store(collect(), a);
    }
    if (found < header.entries) {
        fail("line ", line, ": the file ends early: expected ", header.entries, " entries, found ", found);
    }
}

/// Writes the value that `kind` of symmetry puts across the diagonal from `from[i]`.
void reflect(symmetry kind, const array& from, std::int64_t i, array& to, std::int64_t j)
{
    const bool skew = kind == symmetry::skew;
    if (from.type() == SPROCKET_INT64) {
        to.set_integer(j, skew ? -from.integer(i) : from.integer(i));
    } else if (from.type() == SPROCKET_FLOAT64) {
        to.data<double>()[j] = skew ? -from.data<double>()[i] : from.data<double>()[i];
    } else if (from.type() == SPROCKET_COMPLEX128) {
        const std::complex<double> value = skew ? -from.number(i) : from.number(i);
        to.data<std::complex<double>>()[j] = kind == symmetry::hermitian ? std::conj(value) : value;
    }
}

/// Appends the mirror image of the file's entries to `a`, which has room for it.
void expand_entries(const market_header& header, matrix& a)
{
    std::int64_t size = header.entries;
    for (std::int64_t i = 0; i < header.entries; ++i) {
        if (a.row_indices.integer(i) != a.column_indices.integer(i)) {
            a.row_indices.set_integer(size, a.column_indices.integer(i));
            a.column_indices.set_integer(size, a.row_indices.integer(i));
            reflect(header.symmetry, a.values, i, a.values, size++);
        }
    }
    a.truncate_entries(size);
}

/// The square whose lower triangle, column by column, is `triangle`.
array expand_triangle(const market_header& header, const array& triangle)
{
    const std::int64_t order = header.rows;
    array square(header.type, order * order);
    std::memset(square.data(), 0, square.bytes());
    std::int64_t i = 0;
    for (std::int64_t column = 0; column < order; ++column) {
        for (std::int64_t row = column + (header.symmetry == symmetry::skew ? 1 : 0); row < order; ++row, ++i) {
            reflect(header.symmetry, triangle, i, square, row * order + column);
            reflect(symmetry::symmetric, triangle, i, square, column * order + row);
        }
    }
    return square;
}

} // namespace

matrix read_market(const std::string& path, const progress& report)
{
    text_file file(path);
    std::string lines;
    const market_header header = read_market_header(file, lines);
    const bool mirrored = header.symmetry != symmetry::general;

    const auto declared = static_cast<double>(header.entries);
    if (const double most = most_entries(header, file.most_bytes()); declared > most) {
        if (file.at_end()) {
            read_entries(file, lines, header, nullptr, report); // A short file can have its exact fault at once.
        }
        fail("line ", header.size_line, ": expected ", header.entries,
             " entries, but a file of this size holds at most ", static_cast<std::int64_t>(most));
    }
    const int copies = !mirrored ? 1 : header.dense ? 3 : 2;
    require_memory(declared * copies * (size_of(header.type) + 2 * size_of(index_type(header))),
                   text("line ", header.size_line, ": ", header.entries, " entries"));

    matrix a = with_room(header, mirrored && !header.dense ? 2 * header.entries : header.entries);
    read_entries(file, std::move(lines), header, &a, report);
    if (mirrored && header.dense) {
        a.values = expand_triangle(header, a.values);
    } else if (mirrored) {
        expand_entries(header, a);
    }
    return a;
}

} // namespace clients::files
