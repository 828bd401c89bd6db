#include "benchmarks/run.hpp"

#include "benchmarks/report.hpp"
#include "benchmarks/sets.hpp"
#include "benchmarks/sparse_api.hpp"

#include <sprocket/sprocket.h>

#include <chrono>
#include <cstdio>
#include <iostream>

namespace bench {
namespace {

using clients::check_hip;
using clock = std::chrono::steady_clock;

constexpr double slowest_allowed = 1.05;

/// cuSPARSE takes seconds for some awkward shapes.
constexpr std::chrono::seconds awkward_vendor_budget(20);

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
    // Far larger than the cache, unless the inputs are not.
    const double copied_bytes = std::clamp(settings.inputs.scale * 0x1p30, 0x1p20, 0x1p30);
    found.copy_bytes_per_second = measure_copy_bandwidth(static_cast<std::size_t>(copied_bytes));
    return found;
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

/// Measures workloads, and saves after each, so that a run cut short leaves what it measured.
class recorder {
public:
    explicit recorder(const run_settings& settings) : settings_(settings), environment_(survey(settings))
    {
        print_header(environment_);
    }

    const std::vector<case_result>& results() const { return results_; }
    bool has_vendor() const { return !environment_.vendor.empty(); }

    void measure(const workload& workload, bool with_vendor)
    {
        const input input(workload.recipe, workload.form);
        const host_csr& a = input.host;
        contest_settings rules = settings_.contests;
        rules.with_vendor = with_vendor;
        for (const family& family : workload.families) {
            contest contest(rules);
            family.run(input, contest);
            const bool is_dense = (family.takes & (dense_input | full_input)) != 0;
            results_.push_back({family.name, workload.recipe.name, workload.suffix, workload.set, a.rows, a.columns,
                                a.entries(), is_dense ? std::int64_t{a.rows} * a.columns : a.entries(), contest.bytes(),
                                static_cast<double>(contest.bytes()) / environment_.copy_bytes_per_second,
                                contest.sprocket(), contest.vendor()});
            publish(results_.back());
        }
        save();
    }

    /// Adds the vendor's side to cases that were measured without it, starting none after the deadline.
    void add_vendor(const workload& workload, clock::time_point deadline)
    {
        std::optional<input> made;
        for (const family& family : workload.families) {
            case_result& result = *std::find_if(results_.begin(), results_.end(), [&](const case_result& other) {
                return other.family == family.name && other.input == workload.recipe.name;
            });
            result.vendor.problem = "not run: out of time";
            if (clock::now() < deadline) {
                contest contest({settings_.contests.repetitions, true, false});
                family.run(made ? *made : made.emplace(workload.recipe, workload.form), contest);
                result.vendor = contest.vendor();
            }
            publish(result);
        }
        save();
    }

private:
    void save() const
    {
        if (!settings_.json_path.empty()) {
            save_json(settings_.json_path, environment_, results_);
        }
    }

    void publish(const case_result& result) const
    {
        print_case(result);
        // After an illegal access no later call can work.
        if (const hipError_t state = hipDeviceSynchronize(); state != hipSuccess) {
            save();
            check_hip(state);
        }
    }

    const run_settings& settings_;
    environment environment_;
    std::vector<case_result> results_;
};

bool is_awkward(const workload& workload)
{
    return workload.recipe.set == "awkward";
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
                std::cout << family.name << '/' << workload.recipe.name << workload.suffix << '\n';
            }
        }
        return true;
    }

    retain_host_memory();
    recorder recorder(settings);
    for (auto first = workloads.begin(), end = first; first != workloads.end(); first = end) {
        const clock::time_point start = clock::now();
        for (; end != workloads.end() && end->set == first->set; ++end) {
            recorder.measure(*end, recorder.has_vendor() && end->compared && !is_awkward(*end));
        }
        std::printf("(%s: %.1f s)\n", first->set.c_str(), std::chrono::duration<double>(clock::now() - start).count());
    }
    print_summaries(summarise_families(recorder.results()));

    // Last of all, because a fault in cuSPARSE ends the run.
    if (recorder.has_vendor() && std::any_of(workloads.begin(), workloads.end(), is_awkward)) {
        std::printf("\nThe awkward shapes with cuSPARSE\n");
        const clock::time_point deadline = clock::now() + awkward_vendor_budget;
        for (const workload& workload : workloads) {
            if (is_awkward(workload)) {
                recorder.add_vendor(workload, deadline);
            }
        }
    }
    return judge(recorder.results(), settings.fail_if_slower);
}

} // namespace bench
