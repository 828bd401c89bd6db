#include "cli/commands.hpp"
#include "cli/device_matrix.hpp"
#include "common/files/failure.hpp"

#include <CLI/CLI.hpp>

#include <charconv>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <utility>

namespace clients::cli {
namespace {

using files::text;

enum exit_status { success = 0, failure = 1, bad_usage = 2 };

/// `written` as a decimal number from `least` to `most`. CLI11's own conversion would take 010 for eight.
template <class T>
T parse_number(const char* flag, std::string_view written, T least, T most, const char* expected)
{
    T value = 0;
    const auto [stop, error] = std::from_chars(written.data(), written.data() + written.size(), value);
    if (error != std::errc() || stop != written.data() + written.size() || !(value >= least) || value > most) {
        throw usage_error(text(flag, " takes ", expected, ", and ", files::excerpt(written), " is not one"));
    }
    return value;
}

std::int64_t parse_count(const char* flag, std::string_view written)
{
    return parse_number<std::int64_t>(flag, written, 0, INT64_MAX, "a whole number, 0 or more");
}

/// Two positive numbers with `separator` between them.
std::pair<std::int64_t, std::int64_t> parse_pair(const char* flag, std::string_view written, char separator)
{
    const std::size_t middle = written.find(separator);
    if (middle == std::string_view::npos) {
        throw usage_error(text(flag, " takes two numbers, such as 2", separator, "4"));
    }
    const auto part = [&](std::string_view digits) {
        return parse_number<std::int64_t>(flag, digits, 1, INT32_MAX, "positive whole numbers");
    };
    return {part(written.substr(0, middle)), part(written.substr(middle + 1))};
}

CLI::Option* add_value(CLI::App& command, const char* flag, const char* value_name, const char* help,
                       const std::function<void(const std::string&)>& take)
{
    return command.add_option_function(flag, take, help)->type_name(value_name);
}

void add_block(CLI::App& command, std::optional<block_shape>& block, const char* help)
{
    add_value(command, "--block", "RxC", help, [&](const std::string& written) {
        const auto [rows, columns] = parse_pair("--block", written, 'x');
        block = {rows, columns};
    });
}

files::format parse_format(const std::string& written)
{
    const auto* found = std::find(files::format_names.begin(), files::format_names.end(), written);
    if (found == files::format_names.end()) {
        throw usage_error(text("--to takes csr, csc, coo, bsr or dense, and not ", files::excerpt(written)));
    }
    return static_cast<files::format>(found - files::format_names.begin());
}

void add_rewrite_options(CLI::App& command, rewrite_request& request)
{
    command.add_option("IN", request.input, "The file to read")->required()->type_name("");
    command.add_option("OUT", request.output, "The file to write, which may be IN")->required()->type_name("");
    add_value(command, "--to", "FORMAT", "csr, csc, coo, bsr or dense",
              [&](const std::string& written) { request.format = parse_format(written); });
    add_block(command, request.block, "The shape of BSR's blocks; implies --to bsr");
    command.add_flag("--transpose", request.transpose, "Write the transpose, without conjugating");
    command.add_flag("--uncompressed", request.uncompressed, "Store the arrays of a .npz without deflating them");
}

void add_rules(CLI::App& command, prune_rule& rule)
{
    CLI::App& rules =
        *command.add_option_group("Rules", "Entries are compared by magnitude; ties keep the earlier one");
    rules.require_option(1);
    add_value(rules, "--threshold", "T", "Keep the entries greater than T", [&](const std::string& written) {
        rule.keep = SPROCKET_KEEP_ABOVE;
        rule.threshold = parse_number<double>("--threshold", written, 0, INFINITY, "a number, 0 or more");
        // Long double holds every 64-bit integer.
        rule.threshold_is_rounded = std::strtold(written.c_str(), nullptr) != rule.threshold;
    });
    add_value(rules, "--percent", "P", "Remove the smallest P percent of the entries", [&](const std::string& written) {
        rule.keep = SPROCKET_KEEP_LARGEST;
        rule.percent = parse_number<double>("--percent", written, 0, 100, "a number from 0 to 100");
    });
    add_value(rules, "--top-k", "K", "Keep the K largest entries", [&](const std::string& written) {
        rule.keep = SPROCKET_KEEP_LARGEST;
        rule.count = parse_count("--top-k", written);
    });
    add_value(rules, "--top-k-per-row", "K", "Keep the K largest entries of each row", [&](const std::string& written) {
        rule.keep = SPROCKET_KEEP_LARGEST_PER_ROW;
        rule.count = parse_count("--top-k-per-row", written);
    });
    add_value(rules, "--n-of-m", "N:M", "Keep the N largest in every M columns of a row",
              [&](const std::string& written) {
                  rule.keep = SPROCKET_KEEP_N_OF_M;
                  std::tie(rule.count, rule.group) = parse_pair("--n-of-m", written, ':');
                  if (rule.count > rule.group) {
                      throw usage_error(text("--n-of-m cannot keep ", rule.count, " of every ", rule.group));
                  }
              });
}

std::string version()
{
    std::string device;
    try {
        device = device_name();
    } catch (const std::runtime_error& absent) {
        device = text("none (", absent.what(), ')');
    }
    return text("sprocket ", sprocket_version(), "\nback end: ", sprocket_backend(), "\ndevice: ", device);
}

void run(int argc, char** argv)
{
    CLI::App app("Looks at, converts and prunes matrix files: .mtx, .mtx.gz, SciPy's .npz and NumPy's .npy.",
                 "sprocket");
    app.require_subcommand(0, 1);
    app.set_version_flag("--version", version, "Print the release, the back end and the device");
    app.footer("Examples:\n"
               "  sprocket info A.mtx --spy A.png\n"
               "  sprocket convert A.mtx.gz A.npz --to csc\n"
               "  sprocket prune weights.npy pruned.npz --percent 90\n\n"
               "Exit status: 0, 1 for bad input or a failure, 2 for bad usage.");

    info_request look;
    CLI::App& info_command = *app.add_subcommand("info", "Describe a matrix");
    info_command.add_option("FILE", look.input, "The file to read")->required()->type_name("");
    info_command.add_flag("--json", look.json, "Print JSON");
    add_value(info_command, "--spy", "OUT.png", "Draw the pattern", [&](const std::string& path) { look.spy = path; });
    add_block(info_command, look.block, "The blocks for which to give BSR's size");
    info_command.footer("Examples:\n"
                        "  sprocket info A.mtx --spy A.png\n"
                        "  sprocket info A.npz --json --block 3x3");

    rewrite_request rewrite;
    bool drop_zeros = false;
    CLI::App& convert_command = *app.add_subcommand("convert", "Write a matrix in another format, duplicates summed");
    add_rewrite_options(convert_command, rewrite);
    convert_command.add_flag("--drop-zeros", drop_zeros, "Leave out explicit zeros");
    convert_command.footer("Examples:\n"
                           "  sprocket convert A.mtx A.npz --to bsr --block 3x3\n"
                           "  sprocket convert A.npz At.mtx.gz --transpose --drop-zeros");

    prune_rule rule;
    CLI::App& prune_command = *app.add_subcommand("prune", "Remove the small entries of a matrix");
    add_rewrite_options(prune_command, rewrite);
    add_rules(prune_command, rule);
    prune_command.footer("Examples:\n"
                         "  sprocket prune A.mtx B.mtx --threshold 1e-8\n"
                         "  sprocket prune weights.npy pruned.npy --n-of-m 2:4");

    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& help) {
        app.exit(help);
        return;
    } catch (const CLI::ParseError& error) {
        throw usage_error(error.what());
    }
    if (info_command) {
        info(look);
    } else if (convert_command) {
        convert(rewrite, drop_zeros);
    } else if (prune_command) {
        prune(rewrite, rule);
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
