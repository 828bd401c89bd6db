#include "benchmarks/run.hpp"

#include "benchmarks/families.hpp"
#include "benchmarks/report.hpp"
#include "benchmarks/sparse_api.hpp"

#include <sprocket/sprocket.h>

#include <fstream>
#include <iostream>
#include <regex>

namespace bench {
namespace {

using clients::check_hip;

constexpr double slowest_allowed = 1.05;

/// An input is made once, for all its families.
struct workload {
    input_recipe recipe;
    std::vector<family> families;
};

std::vector<input_recipe> choose_inputs(const run_settings& settings)
{
    std::vector<input_recipe> recipes;
    if (!settings.files.empty()) {
        std::transform(settings.files.begin(), settings.files.end(), std::back_inserter(recipes), file_input);
        return recipes;
    }
    for (const input_recipe& recipe : generated_inputs(settings.inputs)) {
        if (std::count(settings.sets.begin(), settings.sets.end(), recipe.set) != 0) {
            recipes.push_back(recipe);
        }
    }
    return recipes;
}

std::regex parse_filter(const std::string& filter)
{
    try {
        return std::regex(filter);
    } catch (const std::regex_error& failure) {
        throw std::runtime_error("the filter '" + filter + "' is not a regular expression: " + failure.what());
    }
}

std::vector<workload> choose_workloads(const run_settings& settings)
{
    const std::regex filter = parse_filter(settings.filter);
    std::vector<workload> workloads;
    for (const input_recipe& recipe : choose_inputs(settings)) {
        std::vector<family> families;
        for (const family& family : all_families()) {
            const bool has_type = family.types == value_types::all || !settings.inputs.type.is_complex;
            if ((recipe.kinds & family.takes) != 0 && has_type &&
                std::regex_search(family.name + ("/" + recipe.name), filter)) {
                families.push_back(family);
            }
        }
        if (!families.empty()) {
            workloads.push_back({recipe, families});
        }
    }
    if (workloads.empty()) {
        throw std::runtime_error("no case matches the filter '" + settings.filter + "'; --list shows the cases");
    }
    return workloads;
}

std::string vendor_name()
{
#ifdef SPROCKET_BENCH_CUSPARSE
    std::string name = "cuSPARSE";
    for (const libraryPropertyType part : {MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL}) {
        int number = 0;
        cusparseGetProperty(part, &number);
        name += (part == MAJOR_VERSION ? " " : ".") + std::to_string(number);
    }
    return name;
#else
    return "";
#endif
}

environment survey(const run_settings& settings)
{
    int device = 0;
    hipDeviceProp_t properties{};
    check_hip(hipGetDevice(&device));
    check_hip(hipGetDeviceProperties(&properties, device));

    environment found{settings.command,   settings.type_name, properties.name,
                      sprocket_backend(), sprocket_version(), settings.contests.with_vendor ? vendor_name() : ""};
    check_hip(hipRuntimeGetVersion(&found.runtime_version));
    check_hip(hipDriverGetVersion(&found.driver_version));
    // Far larger than a GPU's cache, unless the inputs are not. The executor is not worth a long copy.
    const double most_bytes = found.backend == "host" ? 0x1p24 : 0x1p30;
    const double copied_bytes = std::clamp(settings.inputs.scale * 0x1p30, 0x1p20, most_bytes);
    found.copy_bytes_per_second = measure_copy_bandwidth(static_cast<std::size_t>(copied_bytes));
    return found;
}

void measure(const workload& workload, const run_settings& settings, const environment& environment,
             std::vector<case_result>& results)
{
    const input input(workload.recipe, settings.inputs.type);
    for (const family& family : workload.families) {
        contest contest(settings.contests);
        family.run(input, contest);
        const double floor_seconds = static_cast<double>(contest.bytes()) / environment.copy_bytes_per_second;
        results.push_back({family.name, workload.recipe.name, workload.recipe.set, input.host.rows, input.host.columns,
                           input.host.entries(), contest.bytes(), floor_seconds, contest.sprocket(), contest.vendor()});
        print_case(results.back());
        // After an illegal access no later call can work.
        check_hip(hipDeviceSynchronize());
    }
}

/// Names the cases that fail the run, and returns whether there is none.
bool judge(const std::vector<case_result>& results, bool fail_if_slower)
{
    bool passed = true;
    for (const case_result& result : results) {
        const auto& ours = result.sprocket.measured;
        const auto& theirs = result.vendor.measured;
        if (!ours) {
            std::cerr << "sprocket-bench: " << result.name() << ": " << result.sprocket.problem << '\n';
            passed = false;
        } else if (fail_if_slower && theirs && ours->seconds > slowest_allowed * theirs->seconds) {
            std::cerr << "sprocket-bench: " << result.name() << " is slower than cuSPARSE\n";
            passed = false;
        }
    }
    return passed;
}

void save(const std::string& path, const environment& environment, const std::vector<case_result>& results)
{
    if (path.empty()) {
        return;
    }
    std::ofstream out(path);
    write_json(out, environment, results);
    if (!out.flush()) {
        throw std::runtime_error("cannot write " + path);
    }
}

} // namespace

bool run(const run_settings& settings)
{
    if (settings.fail_if_slower && vendor_name().empty()) {
        throw std::runtime_error("--fail-if-slower needs cuSPARSE, which only the cuda build has");
    }
    const std::vector<workload> workloads = choose_workloads(settings);
    if (settings.list_only) {
        for (const workload& workload : workloads) {
            for (const family& family : workload.families) {
                std::cout << family.name << '/' << workload.recipe.name << '\n';
            }
        }
        return true;
    }

    retain_host_memory();
    const environment environment = survey(settings);
    print_header(environment);
    std::vector<case_result> results;
    for (const workload& workload : workloads) {
        measure(workload, settings, environment, results);
        // After each input, so that a run cut short leaves what it measured.
        save(settings.json_path, environment, results);
    }
    print_summaries(summarise_families(results));
    return judge(results, settings.fail_if_slower);
}

} // namespace bench
