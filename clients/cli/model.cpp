// info and prune on a whole .safetensors file. Only one tensor is in memory at a time.
#include "cli/commands.hpp"
#include "cli/device_matrix.hpp"
#include "cli/layer.hpp"
#include "cli/terminal.hpp"
#include "common/files/failure.hpp"
#include "common/files/numpy_array.hpp"
#include "common/files/safetensors.hpp"

#include <fnmatch.h>
#include <malloc.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <numeric>
#include <set>
#include <utility>

namespace clients::cli {
namespace {

using files::printable;
using files::tensor;
using files::text;

bool matches(const std::string& pattern, const std::string& name)
{
    return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

bool is_chosen(const tensor_choice& choice, const tensor& t)
{
    const auto any_matches = [&](const std::vector<std::string>& patterns) {
        return std::any_of(patterns.begin(), patterns.end(), [&](const auto& p) { return matches(p, t.name); });
    };
    return (choice.only.empty() || any_matches(choice.only)) && !any_matches(choice.skip);
}

/// A mistyped --skip would prune what it was meant to protect.
void require_patterns_match(const tensor_choice& choice, const std::vector<tensor>& tensors)
{
    for (const auto& [flag, patterns] : {std::pair("--only", &choice.only), std::pair("--skip", &choice.skip)}) {
        for (const std::string& pattern : *patterns) {
            if (std::none_of(tensors.begin(), tensors.end(),
                             [&](const tensor& t) { return matches(pattern, t.name); })) {
                files::fail(flag, " '", printable(pattern),
                            "' matches no tensor; a pattern covers the whole name, as in '*.mlp.*'");
            }
        }
    }
}

/// One file of a model that is split over several, any of which may lack what a pattern names.
bool is_shard(const std::string& path)
{
    return matches("*[0-9]-of-[0-9]*[0-9].safetensors", path);
}

files::model_file open_model(const input_request& request)
{
    return files::naming(request.input, [&] {
        files::model_file model(request.input);
        if (!is_shard(request.input)) {
            require_patterns_match(request.tensors, model.tensors());
        }
        return model;
    });
}

/// Adds the non-zero elements of `a` to `tally`, and says how many they are.
std::int64_t count_into(prune_tally& tally, const files::matrix& a)
{
    const files::array::census census = a.values.take_census();
    tally.entries += census.nonzeros;
    tally.squares += census.squares;
    return census.nonzeros;
}

/// A type that holds exactly all the scores that `rule` gives to the `members`. The narrower, the fewer passes.
sprocket_value_type score_type(const std::vector<tensor>& members, const prune_rule& rule)
{
    std::set<sprocket_value_type> types;
    for (const std::optional<std::string>& path : {rule.paths.scores, rule.paths.row_scale, rule.paths.column_scale}) {
        if (path) {
            files::naming(*path, [&] {
                const files::model_file arrays(*path);
                for (const tensor& t : members) {
                    types.insert(arrays.find(t.name).type);
                }
            });
        }
    }
    for (const tensor& t : members) {
        if (!rule.paths.scores) {
            types.insert(t.type);
        }
    }
    if (rule.native.block_height != 0) {
        return SPROCKET_FLOAT64;
    }
    const sprocket_value_type only = types.size() == 1 ? *types.begin() : SPROCKET_PATTERN;
    if (only != SPROCKET_PATTERN && !files::is_complex(only) && !rule.paths.has_scale()) {
        return only;
    }
    return std::all_of(types.begin(), types.end(), fits_float32) ? SPROCKET_FLOAT32 : SPROCKET_FLOAT64;
}

/// Writes `values` as `type`, and says what that lost. A step at a time, since a cast takes several times the memory of
/// its input.
std::string write_as(sprocket_value_type type, const files::array& values, files::binary_writer& out)
{
    if (type == values.type()) {
        out.write(values.view());
        return "";
    }
    constexpr std::int64_t step = 1 << 18;
    const device owner(0);
    files::array::census written;
    for (std::int64_t first = 0; first < values.size(); first += step) {
        files::matrix part = {files::format::dense, 1, std::min(step, values.size() - first)};
        part.values = cut(values, {first, part.columns});
        const files::array cast = device_matrix::cast(owner, part, type);
        const files::array::census own = cast.take_census();
        written = {written.nonzeros + own.nonzeros, written.squares + own.squares};
        out.write(cast.view());
    }
    return cast_report(type, values.take_census(), written);
}

/// One run from a model to another.
class model_pruning {
public:
    model_pruning(const rewrite_request& request, const prune_rule& rule)
        : request_(request), rule_(rule), file_(request.output), model_(open_model(request))
    {
        for (const tensor& t : model_.tensors()) {
            largest_layer_ = std::max(largest_layer_, is_pruned(t) ? t.shape[0] * t.shape[1] : 0);
        }
    }

    void run()
    {
        const std::vector<tensor>& tensors = model_.tensors();
        const auto count = std::count_if(tensors.begin(), tensors.end(), [&](const tensor& t) { return is_pruned(t); });
        if (count == 0 && !is_shard(request_.input)) {
            files::fail(request_.input,
                        ": there is nothing to prune: no chosen tensor has two dimensions and the dtype ",
                        "F16, BF16, F32 or F64");
        }
        const auto writing = [&](const auto& work) { return files::naming(request_.output, work); };
        files::binary_writer out = writing([&] { return files::binary_writer(file_.draft()); });
        const std::vector<tensor> written = writing([&] { return begin_output(out); });
        if (rule_.together) {
            rank_together();
        }

        const files::progress report = bar_.begin("pruning");
        double done = 0;
        for (const tensor& t : written) {
            report(done / static_cast<double>(model_.size()));
            done += static_cast<double>(t.bytes());
            if (is_pruned(t) && t.bytes() != 0) {
                const files::array values = pruned(t);
                const std::string lost = writing([&] { return write_as(result_type(t), values, out); });
                lines_ += lost.empty() ? "" : text(printable(t.name), ": ", lost);
                continue;
            }
            writing([&] { model_.copy(t, out); });
            if (t.shape.size() == 2 && !t.is_floating_matrix() && is_chosen(request_.tensors, t)) {
                lines_ += text(printable(t.name), ": copied, as its dtype is ", printable(t.dtype), '\n');
            }
        }
        lines_ += text("wrote ", request_.output, ": ", count, request_.as_mask ? " masks, " : " tensors pruned, ",
                       static_cast<std::int64_t>(written.size()) - count, " copied\n", prune_report(before_, after_));
        file_.commit();
        bar_.finish();
        std::cout << lines_;
    }

private:
    bool is_pruned(const tensor& t) const { return t.is_floating_matrix() && is_chosen(request_.tensors, t); }

    sprocket_value_type result_type(const tensor& t) const
    {
        return is_pruned(t) ? request_.dtype.value_or(request_.as_mask ? SPROCKET_BOOL : t.type) : t.type;
    }

    /// Writes the header, and gives the input's tensors in the order in which they are to follow it.
    std::vector<tensor> begin_output(files::binary_writer& out) const
    {
        if (!request_.dtype && !request_.as_mask) {
            model_.copy_header(out);
            return model_.tensors();
        }
        std::vector<tensor> written;
        std::copy_if(model_.tensors().begin(), model_.tensors().end(), std::back_inserter(written),
                     [&](const tensor& t) { return is_pruned(t) || !request_.as_mask; });
        // Wider types come first, so that every tensor is aligned. The pruned ones keep their order, for the ranking.
        std::sort(written.begin(), written.end(), [&](const tensor& a, const tensor& b) {
            return std::pair(-files::size_of(result_type(a)), a.begin) <
                   std::pair(-files::size_of(result_type(b)), b.begin);
        });
        std::vector<tensor> results = written;
        for (tensor& t : results) {
            t = is_pruned(t) ? files::make_tensor(t.name, t.shape, result_type(t)) : t;
        }
        files::write_header(out, results, model_.metadata());
        return written;
    }

    layer read(const tensor& t)
    {
        files::matrix weights = files::naming(request_.input, [&] { return model_.read(t); });
        rule_arrays arrays = rule_.paths.read(weights, t.name);
        return {std::move(weights), std::move(arrays)};
    }

    void rank_together()
    {
        std::vector<tensor> members;
        std::copy_if(model_.tensors().begin(), model_.tensors().end(), std::back_inserter(members),
                     [&](const tensor& t) { return is_pruned(t) && t.bytes() != 0; });
        const std::int64_t values =
            std::accumulate(members.begin(), members.end(), std::int64_t{0},
                            [](std::int64_t sum, const tensor& t) { return sum + t.shape[0] * t.shape[1]; });
        layer_pruner& pruner = together_.emplace(device(values), rule_, rule_.native, request_.as_mask, largest_layer_);
        pruner.rank(score_type(members, rule_), [&] {
            const files::progress report = bar_.begin("ranking");
            for (const tensor& t : members) {
                report(static_cast<double>(t.begin) / static_cast<double>(model_.size()));
                const layer member = read(t);
                files::naming(printable(t.name), [&] { pruner.add(member); });
            }
        });
    }

    /// The weights of `t` with zeros for those that go, or their mask.
    files::array pruned(const tensor& t)
    {
        layer own = read(t);
        const std::int64_t entries = count_into(before_, own.weights);
        files::array mask = files::naming(printable(t.name), [&] {
            if (together_) {
                return together_->prune(own);
            }
            layer_pruner alone(device(own.weights.values.size()), rule_, rule_.for_matrix(t.type, entries, own.arrays),
                               request_.as_mask, largest_layer_);
            if (alone.needs_ranking(own)) {
                alone.rank(score_type({t}, rule_), [&] { alone.add(own); });
            }
            return alone.prune(own);
        });
        lines_ += text(printable(t.name), ": ", entries_kept(entries, count_into(after_, own.weights)), '\n');
        return std::move(request_.as_mask ? mask : own.weights.values);
    }

    const rewrite_request& request_;
    const prune_rule& rule_;
    progress_bar bar_;
    interruptible_output file_;
    files::model_file model_;
    std::int64_t largest_layer_ = 0;
    std::optional<layer_pruner> together_;
    prune_tally before_;
    prune_tally after_;
    std::string lines_; ///< The report, which waits until the output is complete.
};

} // namespace

void list_model(const info_request& request)
{
    refuse_usage_if(request.spy || request.block, "--spy and --block describe one matrix; name it with --tensor");
    const files::model_file model = open_model(request);
    std::vector<tensor> listed;
    std::copy_if(model.tensors().begin(), model.tensors().end(), std::back_inserter(listed),
                 [&](const tensor& t) { return is_chosen(request.tensors, t); });

    if (request.json) {
        using json = nlohmann::ordered_json;
        json tensors = json::array();
        for (const tensor& t : listed) {
            tensors.push_back({{"name", t.name},
                               {"dtype", t.dtype},
                               {"shape", t.shape},
                               {"bytes", t.bytes()},
                               {"prunable", t.is_floating_matrix()}});
        }
        std::cout << json{{"tensors", tensors}, {"metadata", model.metadata()}}.dump(2, ' ', true) << '\n';
        return;
    }
    std::size_t name_width = 0;
    for (const tensor& t : listed) {
        name_width = std::max(name_width, printable(t.name).size());
    }
    double bytes = 0;
    std::size_t prunable = 0;
    for (const tensor& t : listed) {
        std::cout << std::left << std::setw(static_cast<int>(std::min<std::size_t>(name_width, 100)))
                  << printable(t.name) << "  " << std::setw(8) << printable(t.dtype) << std::setw(20)
                  << files::tuple_text(t.shape) << std::right << std::setw(11)
                  << files::readable_size(static_cast<double>(t.bytes())) << (t.is_floating_matrix() ? "  *\n" : "\n");
        bytes += static_cast<double>(t.bytes());
        prunable += t.is_floating_matrix() ? 1 : 0;
    }
    std::cout << listed.size() << " tensors, " << files::readable_size(bytes) << "; prune takes the " << prunable
              << " with a *\n";
}

void prune_model(const rewrite_request& request, const prune_rule& rule)
{
    refuse_usage_if(request.format.value_or(files::format::dense) != files::format::dense || request.block ||
                        request.transpose || request.duplicates || request.options.uncompressed,
                    "a pruned model keeps its layout, so it takes no --transpose, --block, --duplicates, "
                    "--uncompressed or sparse format");
#ifdef M_MMAP_THRESHOLD
    // Left to itself, glibc moves the strips' buffers to its heap, which then fragments to more than a tensor's size.
    mallopt(M_MMAP_THRESHOLD, 128 << 10);
#endif
    model_pruning(request, rule).run();
}

} // namespace clients::cli
