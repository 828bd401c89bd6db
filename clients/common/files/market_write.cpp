#include "common/files/failure.hpp"
#include "common/files/kinds.hpp"
#include "common/files/text_file.hpp"

#include <array>
#include <charconv>
#include <utility>

namespace clients::files {
namespace {

/// Writes lines of numbers.
class line_writer {
public:
    line_writer(text_writer file, std::string header, std::int64_t lines, const progress& report)
        : file_(std::move(file)), pending_(std::move(header)), lines_(lines), report_(report)
    {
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
        ++lines_done_;
        if (pending_.size() >= 1 << 20) {
            file_.write(pending_);
            pending_.clear();
            report_(static_cast<double>(lines_done_) / static_cast<double>(lines_));
        }
    }

    void close()
    {
        file_.write(pending_);
        file_.close();
    }

private:
    text_writer file_;
    std::string pending_;
    std::int64_t lines_;
    std::int64_t lines_done_ = 0;
    const progress& report_;
};

const char* field_of(sprocket_value_type type)
{
    return type == SPROCKET_PATTERN ? "pattern" : is_integer(type) ? "integer" : is_complex(type) ? "complex" : "real";
}

/// Readers parse into doubles, so narrower types are written as the doubles that they equal.
void finish_with_value(line_writer& out, const array& values, std::int64_t position)
{
    if (values.type() == SPROCKET_UINT64) {
        out.add(values.data<std::uint64_t>()[position]);
    } else if (is_integer(values.type())) {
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

void write_market(const std::string& path, const matrix& a, const std::string& name, const progress& report)
{
    const bool dense = a.format == format::dense;
    line_writer out(text_writer(path, name),
                    text("%%MatrixMarket matrix ", dense ? "array " : "coordinate ", field_of(a.values.type()),
                         " general\n", a.rows, ' ', a.columns, dense ? "" : text(' ', a.values.size()), '\n'),
                    a.values.size(), report);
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
