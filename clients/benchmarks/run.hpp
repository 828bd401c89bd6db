// A whole run: choose the cases, measure them, report.
#pragma once

#include "benchmarks/contest.hpp"
#include "benchmarks/inputs.hpp"

#include <string>
#include <vector>

namespace bench {

struct run_settings {
    std::string command;
    std::string filter;
    std::vector<std::string> sets = {"large", "small"};
    std::string varied_inputs = "."; ///< The large inputs that wider types repeat.
    std::vector<std::string> files;  ///< If any, they replace the sets.
    std::string type_name = "float";
    std::string json_path;
    bool list_only = false;
    bool fail_if_slower = false;
    input_settings inputs;
    contest_settings contests;
};

/// Returns whether every case was right, and fast enough if that was asked.
bool run(const run_settings& settings);

} // namespace bench
