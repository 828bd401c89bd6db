#include "benchmarks/algebra.hpp"
#include "benchmarks/sets.hpp"

#include <CLI/CLI.hpp>

#include <iostream>
#include <map>

namespace {

constexpr int exit_failure = 1;
constexpr int exit_usage = 2;

constexpr const char* description =
    "Times Sprocket's conversions, and cuSPARSE's beside them in the cuda build, and checks every output.\n"
    "The floor of a case is the time that a copy takes to move each of its inputs and outputs once.";

constexpr const char* examples = "Examples:\n"
                                 "  sprocket-bench --json results.json\n"
                                 "  sprocket-bench --filter 'prune-csr/|sort/rmat' --type double\n"
                                 "  sprocket-bench --conditions --json results.json\n"
                                 "  sprocket-bench --sets large,int64 --filter csr-to-csc/fem --no-vendor\n"
                                 "  sprocket-bench spmv --rows 1000000 --entries-per-row 20 --band-width 500\n"
                                 "  sprocket-bench matrix.mtx";

int parse_and_run(int argc, char** argv)
{
    const std::map<std::string, bench::value_type> types = {{"float", {false, false}},
                                                            {"double", {true, false}},
                                                            {"complex-float", {false, true}},
                                                            {"complex-double", {true, true}}};
    bench::run_settings settings;
    bool no_vendor = false;

    CLI::App app(description, "sprocket-bench");
    app.footer(examples);
    auto* files = app.add_option("files", settings.files, "Run on these matrices' patterns, with random values");
    files->check(CLI::ExistingFile);
    app.add_option("-f,--filter", settings.filter,
                   "Run the cases whose FAMILY/INPUT[:SET] contains this regular expression");
    auto* sets = app.add_option("--sets", settings.sets, "Which sets of cases to run (default: large,small)");
    sets->delimiter(',')->check(CLI::IsMember(bench::set_names()))->excludes(files);
    app.add_flag_callback(
           "--conditions", [&] { settings.sets = bench::condition_sets(); },
           "Add the sets of wider types, awkward shapes and ten times the entries")
        ->excludes(files)
        ->excludes(sets);
    app.add_option("--varied-inputs", settings.varied_inputs,
                   "A regular expression: the large inputs of the wider types")
        ->capture_default_str();
    app.add_option("--type", settings.type_name, "The value type (default: float); pruning has no complex form")
        ->check(CLI::IsMember(types));
    app.add_option("--scale", settings.inputs.scale, "Multiply the size of the generated inputs")
        ->check(CLI::Range(1e-6, 32.0))
        ->excludes(files);
    app.add_option("--draws", settings.inputs.draws, "Multiply the random columns of each row, at fixed dimensions")
        ->check(CLI::Range(0.01, 32.0))
        ->excludes(files);
    app.add_option("--repetitions", settings.contests.repetitions, "Timed runs of a case (default: 3 to 200, by time)")
        ->check(CLI::Range(1, 1000000));
    app.add_option("--json", settings.json_path, "Also write the results to this file");
    auto* skip = app.add_flag("--no-vendor", no_vendor, "Do not run cuSPARSE");
    app.add_flag("--fail-if-slower", settings.fail_if_slower, "Exit with 1 if a case takes 5% longer than cuSPARSE")
        ->excludes(skip);
    app.add_flag("--state-form", settings.contests.states_form, "Tell the native API what form its sources have");
    app.add_flag("--list", settings.list_only, "Name the cases and run none");

    bench::band_settings band;
    CLI::App* const spmv = app.add_subcommand("spmv", "Report SpMV alone, for a banded matrix or for files");
    spmv->fallthrough()->option_defaults()->always_capture_default();
    spmv->add_option("--rows", band.rows, "The rows and columns")->check(CLI::PositiveNumber);
    spmv->add_option("--entries-per-row", band.entries_per_row, "At random in the band")->check(CLI::PositiveNumber);
    spmv->add_option("--band-width", band.width, "The columns around the diagonal")->check(CLI::PositiveNumber);
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& failure) {
        return app.exit(failure) == 0 ? 0 : exit_usage;
    }

    settings.inputs.type = types.at(settings.type_name);
    settings.contests.with_vendor = !no_vendor;
    settings.command = app.get_name();
    for (int argument = 1; argument < argc; ++argument) {
        settings.command.append(" ").append(argv[argument]);
    }
    return (spmv->parsed() ? bench::report_spmv(settings, band) : bench::run(settings)) ? 0 : exit_failure;
}

} // namespace

int main(int argc, char** argv)
{
    try {
        return parse_and_run(argc, argv);
    } catch (const std::exception& failure) {
        std::cerr << "sprocket-bench: " << failure.what() << '\n';
        return exit_failure;
    }
}
