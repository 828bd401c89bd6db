// convert and prune: read, make canonical CSR on the device, keep some entries, and write in the target's format.
#include "cli/commands.hpp"
#include "cli/device_matrix.hpp"
#include "cli/terminal.hpp"
#include "common/files/failure.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <utility>

namespace clients::cli {
namespace {

using files::file_kind;
using files::format;
using files::text;

/// The format that the flags or OUT's extension call for, if they do.
std::optional<format> demanded_format(const rewrite_request& request)
{
    file_kind kind = {};
    try {
        kind = files::kind_of(request.output);
    } catch (const std::runtime_error& unknown) {
        throw usage_error(unknown.what());
    }
    const auto refuse_if = [](bool wrong, const char* why) {
        if (wrong) {
            throw usage_error(why);
        }
    };
    const std::optional<format> to = request.block && !request.format ? format::bsr : request.format;
    refuse_if(request.block && to != format::bsr, "--block goes only with --to bsr");
    refuse_if(to == format::bsr && kind != file_kind::npz, "only a .npz file holds bsr");
    refuse_if(to == format::dense && kind == file_kind::npz,
              "a .npz file holds a sparse matrix; write dense to .npy or .mtx");
    refuse_if(to && to != format::dense && kind == file_kind::npy,
              "a .npy file holds only dense; write sparse to .npz or .mtx");
    refuse_if(request.uncompressed && kind != file_kind::npz, "--uncompressed goes only with a .npz file");
    return kind == file_kind::npy ? format::dense : to;
}

/// The input's own format if OUT can hold it, unless it would bring dropped entries back as zeros; otherwise CSR.
format default_format(const rewrite_request& request, format input, bool drops_entries)
{
    if (drops_entries && (input == format::dense || input == format::bsr)) {
        return format::csr;
    }
    if (files::kind_of(request.output) == file_kind::npz) {
        return files::kind_of(request.input) == file_kind::npz ? input : format::csr;
    }
    return input == format::dense ? format::dense : format::csr;
}

/// The output's format, shape and blocks.
files::matrix target_layout(const rewrite_request& request, const files::matrix& source, format to)
{
    files::matrix layout = {to, source.rows, source.columns};
    if (to == format::bsr) {
        if (!request.block && source.format != format::bsr) {
            throw usage_error("--to bsr needs --block, such as --block 2x2");
        }
        layout.block_rows = source.block_rows;
        layout.block_columns = source.block_columns;
    }
    if (request.transpose) {
        std::swap(layout.rows, layout.columns);
        std::swap(layout.block_rows, layout.block_columns);
    }
    if (request.block) {
        layout.block_rows = request.block->rows;
        layout.block_columns = request.block->columns;
    }
    require_whole_blocks(layout);
    return layout;
}

/// Refuses a shape that memory cannot hold however few its entries are.
void require_room(const files::matrix& source, const files::matrix& layout, bool transpose)
{
    const bool by_column = transpose != (layout.format == format::csc);
    const double lines = static_cast<double>(source.rows) + (by_column ? static_cast<double>(source.columns) : 0);
    const double elements =
        layout.format == format::dense ? static_cast<double>(layout.rows) * static_cast<double>(layout.columns) : 0;
    require_host_memory(lines * files::size_of(index_type_of(source)) + elements * files::size_of(source.values.type()),
                        layout);
}

files::array ones(std::int64_t count)
{
    files::array values(SPROCKET_FLOAT64, count);
    std::fill_n(values.data<double>(), count, 1.0);
    return values;
}

files::array as_float32(const files::array& halves)
{
    files::array values(SPROCKET_FLOAT32, halves.size());
    for (std::int64_t i = 0; i < halves.size(); ++i) {
        values.data<float>()[i] = static_cast<float>(halves.number(i).real());
    }
    return values;
}

/// One run from IN to OUT.
class rewrite {
public:
    /// Finds all that it can find wrong before it gives the device any work.
    rewrite(const rewrite_request& request, bool drops_entries)
        : request_(request), demanded_(demanded_format(request)), file_(request.output),
          source_(read_with_progress(request.input)), pattern_(source_.values.type() == SPROCKET_PATTERN)
    {
        if (pattern_) {
            source_.values = ones(source_.values.size());
        }
        files::naming(request.output, [&] {
            layout_ = target_layout(request, source_,
                                    demanded_.value_or(default_format(request, source_.format, drops_entries)));
            require_room(source_, layout_, request.transpose);
        });
    }

    bool is_dense_to_dense() const { return source_.format == format::dense && layout_.format == format::dense; }

    /// Files hold either order, so this moves nothing, and it keeps the sign of a zero.
    void copy_dense()
    {
        layout_.column_major = source_.column_major != request_.transpose;
        layout_.values = std::move(source_.values);
        write(layout_);
    }

    bool holds_integers() const { return files::is_integer(source_.values.type()); }

    device_matrix take_source()
    {
        return files::naming(request_.input, [&] { return device_matrix::canonical(std::move(source_)); });
    }

    void finish(const device_matrix& csr)
    {
        sprocket_rule rule = {};
        rule.operation = request_.transpose ? SPROCKET_TRANSPOSE : SPROCKET_NO_TRANSPOSE;
        const bool ready = layout_.format == format::csr && !request_.transpose;
        files::matrix result = ready ? csr.download() : csr.convert(rule, layout_).download();

        // A pattern stays one, unless summing duplicates gave it values.
        if (pattern_ && result.format != format::dense && files::kind_of(request_.output) == file_kind::market) {
            const double* values = result.values.data<double>();
            if (std::all_of(values, values + result.values.size(), [](double value) { return value == 1; })) {
                result.values = files::array(SPROCKET_PATTERN, result.values.size());
            }
        }
        const bool widens =
            result.values.type() == SPROCKET_FLOAT16 && files::kind_of(request_.output) == file_kind::npz;
        if (widens) {
            result.values = as_float32(result.values);
        }
        write(result);
        if (widens) {
            std::cerr << "sprocket: " << request_.output
                      << ": SciPy has no sparse float16, so the values are written as float32, which is exact\n";
        }
    }

private:
    void write(const files::matrix& result)
    {
        write_matrix(file_, result, !request_.uncompressed);
        std::cout << "wrote " << request_.output << ": " << result.rows << " x " << result.columns << ' '
                  << files::name_of(result.values.type()) << ", " << files::name_of(result.format) << ", "
                  << result.values.size() << (result.format == format::dense ? " elements\n" : " entries\n");
    }

    const rewrite_request& request_;
    std::optional<format> demanded_;
    interruptible_output file_;
    files::matrix source_;
    bool pattern_;
    files::matrix layout_;
};

/// Long double has the range for the square of any double.
long double frobenius_norm(const files::array& values)
{
    long double squares = 0;
    for (std::int64_t i = 0; i < values.size(); ++i) {
        const long double magnitude = values.magnitude(i);
        squares += magnitude * magnitude;
    }
    return std::sqrt(squares);
}

/// All of nothing is 100%.
std::string percentage(long double part, long double whole)
{
    if (!std::isfinite(whole)) {
        return "undefined, as the matrix holds inf or nan";
    }
    return text(std::setprecision(6), whole == 0 ? 100 : 100 * part / whole, '%');
}

} // namespace

void convert(const rewrite_request& request, bool drop_zeros)
{
    rewrite job(request, drop_zeros);
    if (job.is_dense_to_dense() && !drop_zeros) {
        job.copy_dense();
        return;
    }
    device_matrix a = job.take_source();
    if (drop_zeros) {
        sprocket_rule rule = {};
        rule.keep = SPROCKET_KEEP_NONZERO;
        a = a.to_csr(rule);
    }
    job.finish(a);
}

void prune(const rewrite_request& request, const prune_rule& rule)
{
    rewrite job(request, true);
    if (job.holds_integers() && rule.threshold >= 0x1p53 && rule.threshold_is_rounded) {
        files::fail(request.input, ": the matrix holds integers, and a double cannot hold this --threshold exactly; ",
                    "the nearest that it can is ", std::fixed, std::setprecision(0), rule.threshold);
    }
    device_matrix a = job.take_source();
    const std::int64_t entries = a.entries();
    const long double norm = frobenius_norm(a.download_values());

    sprocket_rule native = {};
    native.keep = rule.keep;
    native.threshold = rule.threshold;
    native.group = rule.group;
    native.count =
        rule.percent ? entries - std::llround(static_cast<double>(entries) * *rule.percent / 100) : rule.count;
    a = a.to_csr(native);

    const std::string report =
        text("entries: ", entries, " -> ", a.entries(), " (", percentage(a.entries(), entries), " kept)\n",
             "Frobenius norm kept: ", percentage(frobenius_norm(a.download_values()), norm), '\n',
             "ran on: ", device_name(), " (", sprocket_backend(), " back end)\n");
    job.finish(a);
    std::cout << report;
}

} // namespace clients::cli
