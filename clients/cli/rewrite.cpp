// convert and prune: read, sort and merge on the device, keep some entries, and write in the target's format.
#include "cli/commands.hpp"
#include "cli/device_matrix.hpp"
#include "cli/terminal.hpp"
#include "common/files/failure.hpp"

#include <algorithm>
#include <iostream>
#include <utility>

namespace clients::cli {
namespace {

using files::file_kind;
using files::format;

bool can_hold(file_kind kind, sprocket_value_type type)
{
    if (type == SPROCKET_BFLOAT16 || type == SPROCKET_FLOAT8_E4M3 || type == SPROCKET_FLOAT8_E5M2) {
        return kind != file_kind::npz && kind != file_kind::npy;
    }
    return type != SPROCKET_FLOAT16 || kind != file_kind::npz;
}

/// The format that the flags or OUT's extension call for, if they do.
std::optional<format> demanded_format(const rewrite_request& request)
{
    const file_kind kind = files::kind_of(request.output);
    const bool only_dense = kind == file_kind::npy || kind == file_kind::safetensors;
    const std::optional<format> to = request.block && !request.format ? format::bsr : request.format;
    refuse_usage_if(request.block && to != format::bsr, "--block goes only with --to bsr");
    refuse_usage_if(to == format::bsr && kind != file_kind::npz, "only a .npz file holds bsr");
    refuse_usage_if(request.as_diagonals && kind != file_kind::npz, "only a .npz file holds dia");
    refuse_usage_if(request.dtype && !can_hold(kind, *request.dtype),
                    "SciPy has no sparse float16, and NumPy no bfloat16 or float8; a .safetensors file holds them");
    refuse_usage_if(to == format::dense && kind == file_kind::npz,
                    "a .npz file holds a sparse matrix; write dense to .npy or .mtx");
    refuse_usage_if(to && to != format::dense && only_dense,
                    "a .npy or .safetensors file holds only dense; write sparse to .npz or .mtx");
    refuse_usage_if(request.options.uncompressed && kind != file_kind::npz,
                    "--uncompressed goes only with a .npz file");
    refuse_usage_if(kind == file_kind::edges, "edge lists are only read, as they cannot hold a shape; write a .mtx");
    return only_dense ? format::dense : to;
}

/// The input's own format if OUT can hold it, unless it would bring dropped entries back as zeros. Otherwise CSR for a
/// .npz, and COO for a .mtx, which has no offsets.
format default_format(const rewrite_request& request, const files::matrix& input, bool drops_entries)
{
    const bool stores_zeros = input.format == format::dense || input.format == format::bsr;
    const bool may_stay = !(drops_entries && stores_zeros) && input.stored_as == nullptr;
    if (files::kind_of(request.output) == file_kind::npz) {
        return may_stay && files::kind_of(request.input) == file_kind::npz ? input.format : format::csr;
    }
    return may_stay && input.format == format::dense ? format::dense : format::coo;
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

/// Refuses an output that memory cannot hold however few its entries are.
void require_room(const files::matrix& source, const files::matrix& layout, sprocket_value_type type)
{
    const auto rows = static_cast<double>(layout.rows);
    const auto columns = static_cast<double>(layout.columns);
    const double lines = layout.format == format::csc ? columns : rows / static_cast<double>(layout.block_rows);
    try {
        if (layout.format == format::dense) {
            require_host_memory(rows * columns * files::size_of(type), layout);
        } else if (layout.format != format::coo) {
            require_host_memory(lines * files::size_of(index_type_of(source)), layout);
        }
    } catch (const std::runtime_error& shortage) {
        files::fail(shortage.what(), "; a .mtx, or a .npz with --to coo, takes memory only for the entries");
    }
}

/// One run from IN to OUT.
class rewrite {
public:
    /// Finds all that it can find wrong before it gives the device any work.
    rewrite(const rewrite_request& request, bool drops_entries)
        : request_(request), demanded_(demanded_format(request)), file_(request.output),
          source_(files::read_matrix(request.input, request.options, bar_.begin("reading"))),
          pattern_(source_.values.type() == SPROCKET_PATTERN), is_scipy_array_(source_.is_scipy_array)
    {
        bar_.begin(drops_entries ? "pruning" : "converting");
        if (pattern_) {
            source_.values = files::ones(source_.values.size());
        }
        type_ = request.dtype.value_or(request.as_mask ? SPROCKET_BOOL : source_.values.type());
        if (files::is_complex(source_.values.type()) && !files::is_complex(type_) && !request.as_mask) {
            files::fail(request.input, ": --dtype ", files::name_of(type_), " would lose the imaginary parts");
        }
        const file_kind kind = files::kind_of(request.output);
        if (!can_hold(kind, type_)) {
            widened_ = std::exchange(type_, SPROCKET_FLOAT32);
        }
        const bool stays_diagonals = source_.is_diagonals() && !demanded_ && kind == file_kind::npz;
        as_diagonals_ = request.as_diagonals || stays_diagonals;
        const format to =
            as_diagonals_ ? format::coo : demanded_.value_or(default_format(request, source_, drops_entries));
        files::naming(request.output, [&] {
            layout_ = target_layout(request, source_, to);
            require_room(source_, layout_, type_);
        });
    }

    files::matrix& source() { return source_; }
    bool is_dense_to_dense() const { return source_.format == format::dense && layout_.format == format::dense; }

    /// Files hold either order, so this moves nothing, and it keeps the sign of a zero.
    void copy_dense()
    {
        if (type_ != source_.values.type()) {
            uncast_ = source_.values.take_census();
            source_.values = device_matrix::cast(device(source_.values.size()), source_, type_);
        }
        layout_.column_major = source_.column_major != request_.transpose;
        layout_.values = std::move(source_.values);
        write(std::move(layout_));
    }

    device_matrix take_source()
    {
        return files::naming(request_.input, [&] {
            const sprocket_assembly merge = request_.duplicates.value_or(SPROCKET_ASSEMBLE_SUM);
            if (files::is_complex(source_.values.type()) &&
                (merge == SPROCKET_ASSEMBLE_LEAST || merge == SPROCKET_ASSEMBLE_GREATEST)) {
                files::fail("complex numbers have no order, so --duplicates cannot be min or max");
            }
            if (files::is_integer(source_.values.type()) && merge == SPROCKET_ASSEMBLE_MEAN) {
                files::fail("integers cannot hold a mean, so --duplicates cannot be mean");
            }
            const std::int64_t listed = source_.values.size();
            device_matrix a = device_matrix::canonical(std::move(source_), merge);
            // Many lists of undirected edges give both directions, and summing would double their weights.
            if (request_.options.edges.symmetric && !request_.duplicates && a.entries() < listed) {
                files::fail("some edges are listed twice or in both directions; with --symmetric, give ",
                            "--duplicates max to count each once, or --duplicates sum to add them up");
            }
            return a;
        });
    }

    void finish(const device_matrix& a)
    {
        sprocket_rule rule = {};
        rule.operation = request_.transpose ? SPROCKET_TRANSPOSE : SPROCKET_NO_TRANSPOSE;
        const bool ready = layout_.format == a.layout().format && !request_.transpose && type_ == a.view().value_type;
        if (type_ != a.view().value_type && request_.dtype) {
            uncast_ = a.download_values().take_census();
        }
        files::matrix result = ready ? a.download() : a.convert(rule, layout_, type_).download();

        // A mask is a pattern, and a pattern stays one unless summing duplicates gave it values.
        if ((pattern_ || request_.as_mask) && !request_.dtype && result.format != format::dense &&
            files::kind_of(request_.output) == file_kind::market) {
            const double* values = result.values.data<double>();
            if (request_.as_mask ||
                std::all_of(values, values + result.values.size(), [](double value) { return value == 1; })) {
                result.values = files::array(SPROCKET_PATTERN, result.values.size());
            }
        }
        write(std::move(result));
    }

private:
    void write(files::matrix result)
    {
        result.stored_as = as_diagonals_ ? files::diagonals_name : nullptr;
        result.is_scipy_array = is_scipy_array_;
        write_matrix(file_, result, request_.options, bar_.begin("writing"));
        bar_.finish();
        if (widened_) {
            std::cerr << "sprocket: " << request_.output
                      << (files::kind_of(request_.output) == file_kind::npz ? ": SciPy has no sparse "
                                                                            : ": NumPy has no ")
                      << files::name_of(*widened_) << ", so the values are written as float32, which is exact\n";
        }
        std::cout << "wrote " << request_.output << ": " << result.rows << " x " << result.columns << ' '
                  << files::name_of(result.values.type()) << ", "
                  << (as_diagonals_ ? files::diagonals_name : files::name_of(result.format)) << ", "
                  << result.values.size() << (result.format == format::dense ? " elements" : " entries") << ", on the "
                  << devices_used() << '\n'
                  << (uncast_ ? cast_report(type_, *uncast_, result.values.take_census()) : "");
    }

    const rewrite_request& request_;
    std::optional<format> demanded_;
    progress_bar bar_;
    interruptible_output file_;
    files::matrix source_;
    bool pattern_;
    bool is_scipy_array_;
    bool as_diagonals_ = false;
    files::matrix layout_;
    sprocket_value_type type_ = SPROCKET_PATTERN;
    std::optional<sprocket_value_type> widened_; ///< The values' own type, if OUT cannot hold that.
    std::optional<files::array::census> uncast_; ///< Of the values before a cast.
};

prune_tally tally(const device_matrix& a)
{
    return {a.entries(), a.download_values().take_census().squares};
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
        a = a.filter(rule);
    }
    job.finish(a);
}

void prune(const rewrite_request& request, const prune_rule& rule)
{
    rewrite job(request, true);
    files::matrix& source = job.source();
    const sprocket_value_type type = source.values.type();
    const bool is_dense = source.format == format::dense;
    prune_tally before;
    std::optional<device_matrix> mask;
    // Every element of a dense matrix takes part in the rule, so its zeros are left out only afterwards.
    if (is_dense) {
        const files::array::census census = source.values.take_census();
        before = {census.nonzeros, census.squares};
        const rule_arrays arrays = rule.paths.read(source, request.options.tensor);
        files::naming(request.input, [&] {
            const device owner(source.values.size());
            const device_rule keep(owner, rule.for_matrix(type, before.entries, arrays), arrays);
            if (request.as_mask) {
                mask = device_matrix::borrow(owner, source).mask(keep.native);
            }
            device_matrix::prune_in_place(owner, source, keep.native);
        });
    }
    device_matrix a = job.take_source();
    if (!is_dense) {
        before = tally(a);
        const rule_arrays arrays =
            rule.paths.any() ? rule.paths.read(a.download(), request.options.tensor) : rule_arrays();
        files::naming(request.input, [&] {
            const device_rule keep(a.owner(), rule.for_matrix(type, before.entries, arrays), arrays);
            if (request.as_mask) {
                mask = a.mask(keep.native);
            }
            a = a.filter(keep.native);
        });
    }
    const std::string report = prune_report(before, tally(a));
    job.finish(mask ? *mask : a);
    std::cout << report;
}

} // namespace clients::cli
