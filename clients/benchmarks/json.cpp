#include "benchmarks/report.hpp"

#include <nlohmann/json.hpp>

#include <fstream>

namespace bench {
namespace {

using json = nlohmann::ordered_json;

json side_json(const case_result& result, const outcome& side)
{
    if (!side.measured) {
        return side.problem.empty() ? json() : json{{"problem", side.problem}};
    }
    return {{"seconds", side.measured->seconds},
            {"bytes_per_second", static_cast<double>(result.bytes) / side.measured->seconds},
            {"floors", side.measured->seconds / result.floor_seconds},
            {"workspace_bytes", side.measured->workspace_bytes}};
}

json spread_json(const spread& floors)
{
    return floors.cases == 0 ? json() : json{{"cases", floors.cases}, {"mean", floors.mean}, {"worst", floors.worst}};
}

} // namespace

void save_json(const std::string& path, const environment& environment, const std::vector<case_result>& cases)
{
    json report = {{"command", environment.command},
                   {"value_type", environment.value_type},
                   {"device", environment.device},
                   {"backend", environment.backend},
                   {"sprocket_version", environment.sprocket_version},
                   {"vendor", environment.vendor.empty() ? json() : json(environment.vendor)},
                   {"runtime_version", environment.runtime_version},
                   {"driver_version", environment.driver_version},
                   {"copy_bytes_per_second", environment.copy_bytes_per_second},
                   {"cases", json::array()},
                   {"families", json::array()}};
    for (const case_result& result : cases) {
        report["cases"].push_back({{"family", result.family},
                                   {"input", result.input},
                                   {"set", result.set},
                                   {"rows", result.rows},
                                   {"columns", result.columns},
                                   {"entries", result.entries},
                                   {"elements", result.elements},
                                   {"bytes", result.bytes},
                                   {"floor_seconds", result.floor_seconds},
                                   {"sprocket", side_json(result, result.sprocket)},
                                   {"vendor", side_json(result, result.vendor)}});
    }
    for (const family_summary& summary : summarise_families(cases)) {
        report["families"].push_back({{"family", summary.family},
                                      {"set", summary.set},
                                      {"sprocket", spread_json(summary.sprocket)},
                                      {"vendor", spread_json(summary.vendor)},
                                      {"speedup", summary.speedup > 0 ? json(summary.speedup) : json()}});
    }
    std::ofstream out(path);
    out << report.dump(1, ' ', false, json::error_handler_t::replace) << '\n';
    if (!out.flush()) {
        throw std::runtime_error("cannot write " + path);
    }
}

} // namespace bench
