// The results of a run, as a table for people and as JSON for programs.
#pragma once

#include "benchmarks/contest.hpp"

#include <string>
#include <vector>

namespace bench {

struct environment {
    std::string command;
    std::string value_type;
    std::string device;
    std::string backend;
    std::string sprocket_version;
    std::string vendor; ///< Name and version; empty if there is none to compare with.
    int runtime_version = 0;
    int driver_version = 0;
    double copy_bytes_per_second = 0;
};

struct case_result {
    std::string family;
    std::string input;
    std::string suffix;
    std::string set;
    int rows;
    int columns;
    int entries;
    std::int64_t elements; ///< The entries; if one side of the conversion is dense, all of its elements.
    std::size_t bytes;
    double floor_seconds;
    outcome sprocket;
    outcome vendor;

    std::string name() const { return family + "/" + input + suffix; }
};

/// Over some cases, in multiples of the floor. All zero if none was measured.
struct spread {
    int cases = 0;
    double mean = 0; ///< Geometric.
    double worst = 0;
};

/// A family over one set of inputs.
struct family_summary {
    std::string family;
    std::string set;
    spread sprocket;
    spread vendor;
    double speedup; ///< The geometric mean over the cases that both libraries have; 0 if there is none.
};

/// In the order of all_families, for the large, awkward and file sets.
std::vector<family_summary> summarise_families(const std::vector<case_result>& cases);

void print_header(const environment& environment);
void print_case(const case_result& result);
void print_summaries(const std::vector<family_summary>& summaries);

void save_json(const std::string& path, const environment& environment, const std::vector<case_result>& cases);

} // namespace bench
