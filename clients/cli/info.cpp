#include "cli/commands.hpp"
#include "cli/spy.hpp"
#include "cli/summary.hpp"
#include "cli/terminal.hpp"
#include "common/files/failure.hpp"

#include <nlohmann/json.hpp>

#include <cmath>
#include <iomanip>
#include <iostream>

namespace clients::cli {
namespace {

using files::text;
using json = nlohmann::ordered_json;

const char* stored_format(const files::matrix& a)
{
    return a.stored_as != nullptr ? a.stored_as : files::name_of(a.format);
}

void print_json(const files::matrix& a, const summary& s)
{
    json bytes;
    for (const auto& [format, size] : s.bytes) {
        bytes[format] = size < 0x1p63 ? json(static_cast<std::int64_t>(size)) : json(size);
    }
    // JSON has no numbers for these.
    const char* not_finite = std::isnan(s.magnitude_sum) ? "nan" : "inf";
    const json figures = {
        {"rows", a.rows},
        {"cols", a.columns},
        {"nnz", s.entries},
        {"abs_sum", std::isfinite(s.magnitude_sum) ? json(s.magnitude_sum) : json(not_finite)},
        {"type", files::name_of(a.values.type())},
        {"format", stored_format(a)},
        {"explicit_zeros", s.explicit_zeros},
        {"row_length",
         {{"min", s.rows.shortest}, {"median", s.rows.median}, {"mean", s.rows.mean}, {"max", s.rows.longest}}},
        {"empty_rows", s.rows.empty},
        {"bandwidth", {{"lower", s.lower_bandwidth}, {"upper", s.upper_bandwidth}}},
        {"block", s.block ? json{s.block->rows, s.block->columns} : json()},
        {"bytes", bytes}};
    std::cout << figures.dump(2) << '\n';
}

void print_table(const files::matrix& a, const summary& s)
{
    const auto line = [](const std::string& label, const auto&... parts) {
        std::cout << std::left << std::setw(20) << label << text(std::setprecision(4), parts...) << '\n';
    };
    const double elements = std::max(static_cast<double>(a.rows) * static_cast<double>(a.columns), 1.0);
    line("shape", a.rows, " x ", a.columns);
    line("type", files::name_of(a.values.type()), ", stored as ", stored_format(a));
    line("entries", s.entries, " (", 100 * static_cast<double>(s.entries) / elements, "% full, ", s.explicit_zeros,
         " explicit zeros)");
    line("sum of magnitudes", std::setprecision(15), s.magnitude_sum);
    line("row length", "min ", s.rows.shortest, ", median ", s.rows.median, ", mean ", std::fixed, std::setprecision(1),
         s.rows.mean, ", max ", s.rows.longest, " (", s.rows.empty, " empty rows)");
    line("band width", s.lower_bandwidth, " below the diagonal, ", s.upper_bandwidth, " above");
    for (const auto& [format, size] : s.bytes) {
        const bool blocked = s.block && format == std::string_view("bsr");
        line(text("size as ", format), files::readable_size(size),
             blocked ? text(" in blocks of ", s.block->rows, " x ", s.block->columns) : "");
    }
    if (!s.block) {
        line("size as bsr", "give --block RxC to count it");
    }
}

} // namespace

void info(const info_request& request)
{
    std::optional<interruptible_output> picture_file;
    if (request.spy) {
        if (!files::has_extension(*request.spy, ".png")) {
            throw usage_error("--spy writes a PNG, so the name must end in .png");
        }
        picture_file.emplace(*request.spy);
    }
    progress_bar bar;
    const files::matrix a = files::read_matrix(request.input, request.options, bar.begin("reading"));
    bar.begin("counting");
    if (picture_file) {
        write_png(*picture_file, spy(a));
    }
    const summary figures = summarise(a, request.block);
    bar.finish();
    (request.json ? print_json : print_table)(a, figures);
}

} // namespace clients::cli
