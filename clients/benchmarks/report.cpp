#include "benchmarks/report.hpp"

#include "benchmarks/families.hpp"

#include <cmath>
#include <cstdio>

namespace bench {
namespace {

spread spread_of(const std::vector<double>& ratios)
{
    if (ratios.empty()) {
        return {};
    }
    double logarithms = 0;
    for (const double ratio : ratios) {
        logarithms += std::log(ratio);
    }
    const auto count = static_cast<int>(ratios.size());
    return {count, std::exp(logarithms / count), *std::max_element(ratios.begin(), ratios.end())};
}

double megabytes(std::size_t bytes)
{
    return static_cast<double>(bytes) / 1e6;
}

} // namespace

std::vector<family_summary> summarise_families(const std::vector<case_result>& cases)
{
    std::vector<family_summary> summaries;
    for (const char* set : {"large", "awkward", "file"}) {
        for (const family& family : all_families()) {
            std::vector<double> ours, theirs, speedups;
            for (const case_result& result : cases) {
                if (result.family != family.name || result.set != set || !result.sprocket.measured) {
                    continue;
                }
                ours.push_back(result.sprocket.measured->seconds / result.floor_seconds);
                if (result.vendor.measured) {
                    theirs.push_back(result.vendor.measured->seconds / result.floor_seconds);
                    speedups.push_back(theirs.back() / ours.back());
                }
            }
            if (!ours.empty()) {
                summaries.push_back({family.name, set, spread_of(ours), spread_of(theirs), spread_of(speedups).mean});
            }
        }
    }
    return summaries;
}

void print_header(const environment& environment)
{
    std::printf("Sprocket %s (%s) on %s, %s values; a copy moves %.1f GB/s\n\n", environment.sprocket_version.c_str(),
                environment.backend.c_str(), environment.device.c_str(), environment.value_type.c_str(),
                environment.copy_bytes_per_second / 1e9);
    std::printf("%-48s %9s %7s %7s %8s", "case", "us", "GB/s", "floors", "work MB");
    if (!environment.vendor.empty()) {
        std::printf(" | %9s %7s %8s %8s  (%s)", "us", "floors", "work MB", "speed-up", environment.vendor.c_str());
    }
    std::printf("\n");
}

void print_case(const case_result& result)
{
    const auto& ours = result.sprocket.measured;
    const auto& theirs = result.vendor.measured;
    std::printf("%-48s ", result.name().c_str());
    if (ours) {
        std::printf("%9.1f %7.1f %7.2f %8.2f", ours->seconds * 1e6, megabytes(result.bytes) / 1e3 / ours->seconds,
                    ours->seconds / result.floor_seconds, megabytes(ours->workspace_bytes));
    } else {
        std::printf("FAILED: %s", result.sprocket.problem.c_str());
    }
    if (theirs) {
        std::printf(" | %9.1f %7.2f %8.2f", theirs->seconds * 1e6, theirs->seconds / result.floor_seconds,
                    megabytes(theirs->workspace_bytes));
    } else if (!result.vendor.problem.empty()) {
        std::printf(" | n/a, %s", result.vendor.problem.c_str());
    }
    if (ours && theirs) {
        std::printf(" %8.2f", theirs->seconds / ours->seconds);
    }
    std::printf("\n");
    std::fflush(stdout);
}

void print_summaries(const std::vector<family_summary>& summaries)
{
    const bool compared = std::any_of(summaries.begin(), summaries.end(), [](auto& row) { return row.speedup > 0; });
    std::string set;
    for (const family_summary& row : summaries) {
        if (row.set != set) {
            set = row.set;
            std::printf("\n%-24s %7s %7s", ("floors, " + set + " inputs").c_str(), "mean", "worst");
            if (compared) {
                std::printf(" | %7s %7s %8s", "mean", "worst", "speed-up");
            }
            std::printf("\n");
        }
        std::printf("%-24s %7.2f %7.2f", row.family.c_str(), row.sprocket.mean, row.sprocket.worst);
        if (row.vendor.cases != 0) {
            std::printf(" | %7.2f %7.2f %8.2f", row.vendor.mean, row.vendor.worst, row.speedup);
        }
        if (row.vendor.cases != 0 && row.vendor.cases != row.sprocket.cases) {
            std::printf("  (%d of %d inputs)", row.vendor.cases, row.sprocket.cases);
        }
        std::printf("\n");
    }
    std::fflush(stdout);
}

} // namespace bench
