#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "cli/device_matrix.hpp"
#include "common/files/failure.hpp"

#include <CLI/CLI.hpp>

#include <array>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <utility>

namespace clients::cli {
namespace {

using files::file_kind;
using files::text;

enum exit_status { success = 0, failure = 1, bad_usage = 2 };

constexpr const char* edge_group = "Edge lists";

CLI::Option* add_value(CLI::App& command, const char* flag, const char* value_name, const char* help,
                       const std::function<void(const std::string&)>& take)
{
    return command.add_option_function(flag, take, help)->type_name(value_name);
}

void add_block(CLI::App& command, std::optional<block_shape>& block, const char* help)
{
    add_value(command, "--block,--blocksize", "RxC", help, [&](const std::string& written) {
        const auto [rows, columns] = parse_pair("--block", written, 'x');
        block = {rows, columns};
    });
}

void add_edge_options(CLI::App& command, files::edge_options& edges)
{
    const auto take_base = [&](const std::string& written) {
        edges.base = parse_whole("--base", written, 0, 1, "0 or 1");
    };
    const auto take_shape = [&](const std::string& written) {
        edges.shape = parse_pair("--shape", written, 'x', INT64_MAX);
    };
    const auto take_columns = [&](const std::string& written) {
        edges.columns = split(written, ',');
        refuse_usage_if(edges.columns.size() < 2 || edges.columns.size() > 3,
                        "--columns takes two or three names or numbers, such as 1,2 or from,to,km");
    };
    for (CLI::Option* option :
         {add_value(command, "--base", "0|1", "The number of the first node; by default 0", take_base),
          add_value(command, "--shape", "RxC", "By default the smallest square that holds every node", take_shape),
          add_value(command, "--columns", "S,T[,W]", "Source, target and weight, by name or by number from 1",
                    take_columns),
          command.add_flag("--symmetric", edges.symmetric, "Enter each edge in both directions"),
          command.add_flag("--drop-diagonal", edges.drop_diagonal, "Leave out the edges from a node to itself")}) {
        option->group(edge_group);
    }
}

/// `choice` says what --only does, if the command has it.
void add_file_options(CLI::App& command, input_request& request, const char* choice)
{
    constexpr const char* group = "Safetensors";
    add_edge_options(command, request.options.edges);
    add_value(command, "--tensor", "NAME", "The one tensor to read as the matrix, or to write it as",
              [&](const std::string& name) { request.options.tensor = name; })
        ->group(group);
    if (choice != nullptr) {
        for (CLI::Option* option :
             {command.add_option("--only", request.tensors.only, choice),
              command.add_option("--skip", request.tensors.skip, "Leave these tensors alone; both may be repeated")}) {
            option->type_name("PATTERN")->allow_extra_args(false)->group(group);
        }
    }
}

void add_rewrite_options(CLI::App& command, rewrite_request& request, bool prunes)
{
    command.add_option("IN", request.input, "The file to read")->required()->type_name("");
    command.add_option("OUT", request.output, "The file to write, which may be IN")->required()->type_name("");
    const char* formats = prunes ? "csr, csc, coo, bsr, dia or dense; or mask, for bools that say what stays"
                                 : "csr, csc, coo, bsr, dia or dense";
    add_value(command, "--to,--format", "FORMAT", formats, [&request, prunes](const std::string& written) {
        std::vector<const char*> names(files::format_names.begin(), files::format_names.end());
        names.push_back(files::diagonals_name);
        if (prunes) {
            names.push_back("mask");
        }
        const std::size_t choice = parse_choice("--to", written, names);
        request.as_mask = written == "mask";
        request.as_diagonals = written == files::diagonals_name;
        if (!request.as_mask) {
            request.format = request.as_diagonals ? files::format::coo : static_cast<files::format>(choice);
        }
    });
    add_value(command, "--dtype", "TYPE", "Cast the values, as to float32, bfloat16, float8_e4m3fn or int8",
              [&](const std::string& written) { request.dtype = parse_dtype(written); });
    add_block(command, request.block, "The shape of BSR's blocks; implies --to bsr");
    add_value(command, "--device", "WHICH", "auto (the default), cpu or gpu", [](const std::string& written) {
        choose_device(static_cast<device_choice>(parse_choice("--device", written, {"auto", "cpu", "gpu"})));
    })->envname("SPROCKET_DEVICE");
    command.add_flag("--transpose", request.transpose, "Write the transpose, without conjugating");
    add_value(command, "--duplicates", "HOW", "sum (the default), mean, first, last, min or max",
              [&](const std::string& how) {
                  constexpr std::array ways = {SPROCKET_ASSEMBLE_SUM,   SPROCKET_ASSEMBLE_MEAN,
                                               SPROCKET_ASSEMBLE_FIRST, SPROCKET_ASSEMBLE_LAST,
                                               SPROCKET_ASSEMBLE_LEAST, SPROCKET_ASSEMBLE_GREATEST};
                  request.duplicates =
                      ways.at(parse_choice("--duplicates", how, {"sum", "mean", "first", "last", "min", "max"}));
              });
    command.add_flag("--uncompressed", request.options.uncompressed,
                     "Store the arrays of a .npz without deflating them");
}

void add_rules(CLI::App& command, prune_rule& rule)
{
    CLI::App& rules =
        *command.add_option_group("Rules", "By default magnitudes are compared; ties keep the earlier one");
    rules.require_option(0, 1);
    sprocket_rule& native = rule.native;
    const auto add = [&](const char* flag, const char* value_name, sprocket_keep keep, const char* help,
                         const std::function<void(const std::string&)>& take) {
        add_value(rules, flag, value_name, help, [&native, keep, take](const std::string& written) {
            native.keep = keep;
            take(written);
        });
    };
    add("--threshold", "T", SPROCKET_KEEP_ABOVE, "Keep the entries greater than T", [&](const std::string& t) {
        const bool negative = t.rfind('-', 0) == 0;
        const double size = parse_real("--threshold", t.substr(negative ? 1 : 0), INFINITY,
                                       "a number, 0 or more unless --by is a value");
        native.threshold = negative ? -size : size;
        // Long double holds every 64-bit integer.
        rule.threshold_is_rounded = std::strtold(t.c_str(), nullptr) != native.threshold;
    });
    add("--sparsity", "S", SPROCKET_KEEP_SPARSITY, "Remove the smallest share S; the zeros of a dense matrix count",
        [&](const std::string& s) { native.sparsity = parse_real("--sparsity", s, 1, "a number from 0 to 1"); });
    add("--percent", "P", SPROCKET_KEEP_LARGEST,
        "Remove the smallest P percent; the zeros of a dense matrix do not count", [&](const std::string& p) {
            parse_real("--percent", p, 100, "a number from 0 to 100");
            rule.percent = files::decimal::parse(p);
        });
    add("--top-k", "K", SPROCKET_KEEP_LARGEST, "Keep the K largest entries",
        [&](const std::string& k) { native.count = parse_count("--top-k", k); });
    add("--top-k-per-row", "K", SPROCKET_KEEP_LARGEST_PER_ROW, "Short for --top-k K --per row",
        [&](const std::string& k) { native.count = parse_count("--top-k-per-row", k); });
    add("--n-of-m", "N:M", SPROCKET_KEEP_N_OF_M, "Keep the N largest in every M columns of a row",
        [&](const std::string& written) {
            std::tie(native.count, native.group) = parse_pair("--n-of-m", written, ':');
            if (native.count > native.group) {
                throw usage_error(text("--n-of-m cannot keep ", native.count, " of every ", native.group));
            }
        });
    add("--relative", "R", SPROCKET_KEEP_RELATIVE,
        "With --per: keep what reaches R times its row's or column's largest",
        [&](const std::string& r) { native.threshold = parse_real("--relative", r, 1, "a number from 0 to 1"); });
}

/// The flags that change what a rule sees and how it compares.
void add_rule_options(CLI::App& command, prune_rule& rule, scope& per)
{
    sprocket_rule& native = rule.native;
    const auto take_scope = [&](const std::string& written) {
        per = static_cast<scope>(parse_choice("--per", written, {"matrix", "row", "column"}));
    };
    const auto take_score = [&](const std::string& written) {
        native.by = static_cast<sprocket_score>(
            parse_choice("--by", written, {"magnitude", "value", "smallest_magnitude", "smallest_value"}));
    };
    const auto take_diagonal = [&](const std::string& written) {
        constexpr std::array ways = {SPROCKET_DIAGONAL_KEEP, SPROCKET_DIAGONAL_DROP, SPROCKET_DIAGONAL_LUMP};
        native.diagonal = ways.at(parse_choice("--diagonal", written, {"keep", "drop", "lump"}));
    };
    const auto take_block = [&](const std::string& written) {
        const auto [rows, columns] = parse_pair("--prune-block", written, 'x');
        native.block_height = static_cast<std::int32_t>(rows);
        native.block_width = static_cast<std::int32_t>(columns);
    };
    const auto add_file = [&](const char* flag, std::optional<std::string>& path, const char* help) {
        return add_value(command, flag, "FILE", help, [&path](const std::string& written) { path = written; });
    };
    for (CLI::Option* option :
         {add_value(command, "--per", "SCOPE", "Where the rule ranks: matrix (the default), row or column", take_scope),
          add_value(command, "--by", "SCORE", "magnitude (the default), value, smallest_magnitude or smallest_value",
                    take_score),
          add_file("--scores", rule.paths.scores, "A matrix of IN's shape, which is judged in place of the values"),
          add_file("--row-scale", rule.paths.row_scale, "A vector with a factor for the scores of each row"),
          add_file("--column-scale", rule.paths.column_scale, "The same for each column"),
          add_file("--mask", rule.paths.mask, "A matrix of IN's shape: keep only the entries where it is not zero"),
          add_value(command, "--band", "LOW:HIGH",
                    "Keep only these diagonals; 0 is the main one, and an end may be open",
                    [&](const std::string& written) { parse_band(written, native); }),
          add_value(command, "--diagonal", "HOW", "keep, drop, or lump: keep it and add what its row drops",
                    take_diagonal),
          add_value(command, "--prune-block", "RxC", "Keep or remove whole blocks, by their norms", take_block),
          command.add_flag("--together", rule.together, "Rank all the tensors of a model as one")}) {
        option->group("Options of a rule");
    }
}

file_kind output_kind(const std::string& output)
{
    try {
        return files::kind_of(output);
    } catch (const std::runtime_error& unknown) {
        throw usage_error(unknown.what());
    }
}

/// Refuses the flags that concern no file of the command's, and says whether it works on a whole model.
bool check_file_flags(const CLI::App& command, const input_request& request, std::optional<file_kind> output,
                      bool reads_arrays = false)
{
    const file_kind input = files::kind_of(request.input);
    for (const CLI::Option* option : command.get_options()) {
        if (option->get_group() == edge_group && option->count() > 0 && input != file_kind::edges) {
            throw usage_error(text(option->get_name(), " goes only with an edge list: a .txt, .csv or .tsv file"));
        }
    }
    const files::edge_options& edges = request.options.edges;
    refuse_usage_if(edges.symmetric && edges.shape && edges.shape->first != edges.shape->second,
                    "--symmetric needs a square --shape");

    const bool names_one = request.options.tensor.has_value();
    const bool reads_model = input == file_kind::safetensors;
    const bool writes_model = output == file_kind::safetensors;
    refuse_usage_if(names_one && !reads_model && !writes_model && !reads_arrays,
                    "--tensor goes only with a .safetensors file");
    refuse_usage_if(names_one && reads_model && writes_model,
                    "--tensor would leave out the model's other tensors; to prune just one, give --only");
    const bool whole_model = reads_model && (output ? writes_model : !names_one);
    refuse_usage_if(!whole_model && !(request.tensors.only.empty() && request.tensors.skip.empty()),
                    "--only and --skip go only with a whole .safetensors file; to take one tensor out, give --tensor");
    return whole_model;
}

std::string version()
{
    std::string device;
    try {
        device = gpu_name();
    } catch (const std::runtime_error& absent) {
        device = text("CPU (no GPU: ", absent.what(), ')');
    }
    return text("sprocket ", sprocket_version(), "\nback end: ", sprocket_backend(), "\ndevice: ", device);
}

void run(int argc, char** argv)
{
    CLI::App app("Looks at, converts and prunes matrix files: Matrix Market's .mtx, SciPy's .npz, NumPy's .npy,\n"
                 "the weights in a .safetensors file, and edge lists in .txt, .csv and .tsv.",
                 "sprocket");
    app.require_subcommand(0, 1);
    app.set_version_flag("--version", version, "Print the release, the back end and the device");
    app.footer("Examples:\n"
               "  sprocket info A.mtx --spy A.png\n"
               "  sprocket convert A.mtx.gz A.npz --to csc\n"
               "  sprocket prune model.safetensors pruned.safetensors --sparsity 0.5\n\n"
               "Exit status: 0, 1 for bad input or a failure, 2 for bad usage.");

    info_request look;
    CLI::App& info_command = *app.add_subcommand("info", "Describe a matrix, or list the tensors of a model");
    info_command.add_option("FILE", look.input, "The file to read")->required()->type_name("");
    info_command.add_flag("--json", look.json, "Print JSON");
    add_value(info_command, "--spy", "OUT.png", "Draw the pattern", [&](const std::string& path) { look.spy = path; });
    add_block(info_command, look.block, "The blocks for which to give BSR's size");
    add_file_options(info_command, look, "List just the tensors whose names match, as in '*.mlp.*'");
    info_command.footer("Examples:\n"
                        "  sprocket info A.mtx --spy A.png\n"
                        "  sprocket info A.npz --json --block 3x3");

    rewrite_request rewrite;
    bool drop_zeros = false;
    CLI::App& convert_command = *app.add_subcommand("convert", "Write a matrix in another format");
    add_rewrite_options(convert_command, rewrite, false);
    convert_command.add_flag("--drop-zeros", drop_zeros, "Leave out explicit zeros");
    add_file_options(convert_command, rewrite, nullptr);
    convert_command.footer("Examples:\n"
                           "  sprocket convert A.mtx A.npz --to bsr --block 3x3\n"
                           "  sprocket convert A.npz At.mtx.gz --transpose --drop-zeros\n"
                           "  sprocket convert edges.csv A.npz --base 1 --symmetric --duplicates max");

    prune_rule rule;
    scope per = scope::matrix;
    CLI::App& prune_command = *app.add_subcommand("prune", "Remove the small entries of a matrix or a model");
    add_rewrite_options(prune_command, rewrite, true);
    add_rule_options(prune_command, rule, per);
    add_file_options(prune_command, rewrite, "Prune just the tensors whose names match, as in '*.mlp.*'");
    add_rules(prune_command, rule);
    prune_command.footer("Examples:\n"
                         "  sprocket prune A.mtx B.mtx --threshold 1e-8\n"
                         "  sprocket prune scores.npy best.npz --top-k 16 --per row\n"
                         "  sprocket prune w.npy pruned.npy --sparsity 0.5 --per row --column-scale norms.npy\n"
                         "  sprocket prune model.safetensors pruned.safetensors --n-of-m 2:4 --skip '*embed*'");

    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& help) {
        app.exit(help);
        return;
    } catch (const CLI::ParseError& error) {
        throw usage_error(error.what());
    }
    if (info_command) {
        (check_file_flags(info_command, look, std::nullopt) ? list_model : info)(look);
    } else if (convert_command) {
        refuse_usage_if(check_file_flags(convert_command, rewrite, output_kind(rewrite.output)),
                        "convert takes a tensor out of a .safetensors file or puts a matrix into one, but not both");
        convert(rewrite, drop_zeros);
    } else if (prune_command) {
        const bool whole_model =
            check_file_flags(prune_command, rewrite, output_kind(rewrite.output), rule.paths.any());
        std::error_code if_absent;
        refuse_usage_if(rewrite.as_mask && std::filesystem::equivalent(rewrite.input, rewrite.output, if_absent),
                        "--to mask would replace the values in IN by their mask; give OUT another name");
        rule.settle(per, whole_model);
        if (rewrite.format == files::format::bsr && !rewrite.block && rule.native.block_height != 0) {
            const auto [rows, columns] = std::pair(rule.native.block_height, rule.native.block_width);
            rewrite.block = rewrite.transpose ? block_shape{columns, rows} : block_shape{rows, columns};
        }
        refuse_usage_if(rewrite.as_mask && rule.native.diagonal == SPROCKET_DIAGONAL_LUMP,
                        "--diagonal lump changes values, which --to mask cannot show");
        (whole_model ? prune_model : prune)(rewrite, rule);
    } else {
        throw usage_error("give a command: info, convert or prune");
    }
}

} // namespace
} // namespace clients::cli

int main(int argc, char** argv)
{
    using namespace clients::cli;
    std::signal(SIGXFSZ, SIG_IGN); // A file size limit is then an ordinary failure to write.
    try {
        run(argc, argv);
        if (std::cout.flush()) {
            return success;
        }
        std::cerr << "sprocket: cannot write to standard output\n";
    } catch (const usage_error& error) {
        std::cerr << "sprocket: " << error.what() << "\nRun with --help for the usage.\n";
        return bad_usage;
    } catch (const std::bad_alloc&) {
        std::cerr << "sprocket: out of memory\n";
    } catch (const std::exception& error) {
        std::cerr << "sprocket: " << error.what() << '\n';
    }
    return failure;
}
