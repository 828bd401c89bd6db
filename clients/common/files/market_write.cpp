#include "common/files/failure.hpp"
#include "common/files/kinds.hpp"

#include <zlib.h>

#include <array>
#include <charconv>
#include <utility>

namespace clients::files {
namespace {

/// Writes lines of numbers.
class line_writer {
public:
    line_writer(const std::string& path, bool gzip, std::string header)
        : file_(gzopen(path.c_str(), gzip ? "wb1" : "wbT"), gzclose), pending_(std::move(header))
    {
        require_system(file_ != nullptr);
    }

    /// With the fewest digits that read back as the same number.
    template <class T>
    void add(T number)
    {
        std::array<char, 32> digits;
        pending_.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
        pending_ += ' ';
    }

    void end_line()
    {
        pending_.back() = '\n';
        if (pending_.size() >= 1 << 20) {
            flush();
        }
    }

    void close()
    {
        flush();
        require_system(gzclose(file_.release()) == Z_OK);
    }

private:
    void flush()
    {
        require_system(gzfwrite(pending_.data(), 1, pending_.size(), file_.get()) == pending_.size());
        pending_.clear();
    }

    std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
    std::string pending_;
};

const char* field_of(sprocket_value_type type)
{
    return type == SPROCKET_PATTERN ? "pattern" : is_integer(type) ? "integer" : is_complex(type) ? "complex" : "real";
}

/// Readers parse into doubles, so narrower types are written as the doubles that they equal.
void finish_with_value(line_writer& out, const array& values, std::int64_t position)
{
    if (is_integer(values.type())) {
        out.add(values.integer(position));
    } else if (values.type() != SPROCKET_PATTERN) {
        out.add(values.number(position).real());
        if (is_complex(values.type())) {
            out.add(values.number(position).imag());
        }
    }
    out.end_line();
}

} // namespace

void write_market(const std::string& path, const matrix& a, bool gzip)
{
    const bool dense = a.format == format::dense;
    line_writer out(path, gzip,
                    text("%%MatrixMarket matrix ", dense ? "array " : "coordinate ", field_of(a.values.type()),
                         " general\n", a.rows, ' ', a.columns, dense ? "" : text(' ', a.values.size()), '\n'));
    if (dense) {
        for (std::int64_t i = 0; i < a.values.size(); ++i) {
            finish_with_value(out, a.values, a.column_major ? i : i % a.rows * a.columns + i / a.rows);
        }
    } else {
        for_each_entry(a, [&](std::int64_t row, std::int64_t column, std::int64_t position) {
            out.add(row + 1);
            out.add(column + 1);
            finish_with_value(out, a.values, position);
        });
    }
    out.close();
}

} // namespace clients::files
