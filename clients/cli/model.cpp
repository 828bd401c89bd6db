// info and prune on a whole .safetensors file. Only one tensor is in memory at a time.
#include "cli/commands.hpp"
#include "cli/device_matrix.hpp"
#include "cli/terminal.hpp"
#include "common/files/failure.hpp"
#include "common/files/numpy_array.hpp"
#include "common/files/safetensors.hpp"

#include <fnmatch.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <numeric>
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

/// The narrowest type that holds the values of all `members` exactly.
sprocket_value_type common_type(const std::vector<tensor>& members)
{
    const auto count = [&](const char* dtype) {
        return static_cast<std::size_t>(
            std::count_if(members.begin(), members.end(), [&](const tensor& t) { return t.dtype == dtype; }));
    };
    if (count("F64") != 0) {
        return SPROCKET_FLOAT64;
    }
    if (count("F16") == members.size()) {
        return SPROCKET_FLOAT16;
    }
    return count("BF16") == members.size() ? SPROCKET_BFLOAT16 : SPROCKET_FLOAT32;
}

/// One ranking over several tensors, which reads them a few times and holds one at a time.
class joint_ranking {
public:
    joint_ranking(files::model_file& model, const std::vector<tensor>& members, const sprocket_rule& rule,
                  progress_bar& bar)
        : device_(std::accumulate(members.begin(), members.end(), std::int64_t{0},
                                  [](std::int64_t sum, const tensor& t) { return sum + t.shape[0] * t.shape[1]; })),
          own_rule_(rule)
    {
        // The ranking takes the criterion, and each member the rest.
        sprocket_rule criterion = {};
        criterion.struct_size = own_rule_.struct_size = sizeof rule;
        std::swap(criterion.keep, own_rule_.keep);
        std::swap(criterion.by, own_rule_.by);
        std::swap(criterion.count, own_rule_.count);
        std::swap(criterion.sparsity, own_rule_.sparsity);

        sprocket_ranking* created = nullptr;
        const sprocket_value_type scores = rule.block_height != 0 ? SPROCKET_FLOAT64 : common_type(members);
        check(sprocket_ranking_create(device_.context(), &criterion, scores, &created));
        ranking_.reset(created);
        for (sprocket_ranking_state state = {}; state.is_finished == 0;) {
            const files::progress report = bar.begin("ranking");
            for (const tensor& t : members) {
                report(static_cast<double>(t.begin) / static_cast<double>(model.size()));
                const files::matrix a = model.read(t);
                const device_matrix member = device_matrix::borrow(device_, a);
                files::naming(printable(t.name),
                              [&] { check(sprocket_ranking_add(created, &member.view(), &own_rule_)); });
                device_.wait();
            }
            check(sprocket_ranking_end_pass(created, &state));
        }
    }

    /// Takes the members in their order.
    void prune_next(files::matrix& a)
    {
        sprocket_rule rule = own_rule_;
        rule.keep = SPROCKET_KEEP_RANKED;
        rule.ranking = ranking_.get();
        rule.member = next_++;
        device_matrix::prune_in_place(device_, a, rule);
    }

private:
    device device_;
    sprocket_rule own_rule_;
    std::unique_ptr<sprocket_ranking, void (*)(sprocket_ranking*)> ranking_{nullptr, sprocket_ranking_destroy};
    std::int64_t next_ = 0;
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
                        request.dtype || request.transpose || request.duplicates || request.options.uncompressed,
                    "a pruned model keeps its layout and dtypes, so it takes only a rule, --only and --skip");
    progress_bar bar;
    interruptible_output file(request.output);
    files::model_file model = open_model(request);
    const std::vector<tensor>& tensors = model.tensors();
    const auto is_pruned = [&](const tensor& t) { return t.is_floating_matrix() && is_chosen(request.tensors, t); };
    const auto count = std::count_if(tensors.begin(), tensors.end(), is_pruned);
    if (count == 0 && !is_shard(request.input)) {
        files::fail(request.input, ": there is nothing to prune: no chosen tensor has two dimensions and the dtype ",
                    "F16, BF16, F32 or F64");
    }

    const auto writing = [&](const auto& work) { return files::naming(request.output, work); };
    files::binary_writer out = writing([&] { return files::binary_writer(file.draft()); });
    writing([&] { model.copy_header(out); });
    std::optional<joint_ranking> ranking;
    if (rule.together) {
        std::vector<tensor> members;
        std::copy_if(tensors.begin(), tensors.end(), std::back_inserter(members),
                     [&](const tensor& t) { return is_pruned(t) && t.bytes() != 0; });
        files::naming(request.input, [&] { ranking.emplace(model, members, rule.native, bar); });
    }
    const files::progress report = bar.begin("pruning");
    prune_tally before;
    prune_tally after;
    std::string lines;
    for (const tensor& t : tensors) {
        report(static_cast<double>(t.begin) / static_cast<double>(model.size()));
        if (!is_pruned(t) || t.bytes() == 0) {
            writing([&] { model.copy(t, out); });
            if (t.shape.size() == 2 && !t.is_floating_matrix() && is_chosen(request.tensors, t)) {
                lines += text(printable(t.name), ": copied, as its dtype is ", printable(t.dtype), '\n');
            }
            continue;
        }
        files::matrix a = files::naming(request.input, [&] { return model.read(t); });
        const std::int64_t entries = count_into(before, a);
        files::naming(printable(t.name), [&] {
            if (ranking) {
                ranking->prune_next(a);
            } else {
                device_matrix::prune_in_place(device(a.values.size()), a, rule.for_matrix(a.values.type(), entries));
            }
        });
        lines += text(printable(t.name), ": ", entries_kept(entries, count_into(after, a)), '\n');
        writing([&] { out.write(a.values.view()); });
    }
    lines += text("wrote ", request.output, ": ", count, " tensors pruned, ",
                  static_cast<std::int64_t>(tensors.size()) - count, " copied\n", prune_report(before, after));
    file.commit();
    bar.finish();
    std::cout << lines;
}

} // namespace clients::cli
