// Which cases a run has: each set pairs some inputs with some families.
#pragma once

#include "benchmarks/families.hpp"
#include "benchmarks/run.hpp"

namespace bench {

/// An input is made once, for all its families.
struct workload {
    std::string set;
    std::string suffix; ///< Tells the case from that of a large input in its plain form.
    input_recipe recipe;
    input_form form;
    std::vector<family> families;
    bool compared = false; ///< Whether cuSPARSE has a side in it.
};

/// In the order in which they run.
std::vector<std::string> set_names();

/// The sets of --conditions.
std::vector<std::string> condition_sets();

/// Throws if the settings leave no case.
std::vector<workload> choose_workloads(const run_settings& settings);

} // namespace bench
