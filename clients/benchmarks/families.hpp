// A family is one job, measured on every input that suits it.
//
// To add one, write a file in families/ that returns its descriptions, and list that function here and in
// all_families. A family that both libraries have calls run_both (sparse_api.hpp); any other calls
// contest::run_sprocket.
#pragma once

#include "benchmarks/contest.hpp"
#include "benchmarks/inputs.hpp"

#include <vector>

namespace bench {

enum class value_types { all, real, none };

/// How a family takes 64-bit indices: not at all, by its usual calls, or by the native API if the input says so.
enum class wide_calls { none, usual, native };

struct family {
    const char* name;
    input_kind takes;
    void (*run)(const input&, contest&);
    value_types types = value_types::all;
    wide_calls wide_indices = wide_calls::none;
};

/// Times `count(&total)` followed by `fill()`. A first count, outside the time, sizes the arrays of `result`.
void count_and_fill(trial& trial, device_csr& result, const std::function<void(int*)>& count, const trial::step& fill,
                    int values_per_entry = 1);

std::vector<family> prune_families();
std::vector<family> dense_families();
std::vector<family> coordinate_families();
std::vector<family> sort_families();
std::vector<family> block_families();
std::vector<family> native_families();
std::vector<family> assembly_families();
std::vector<family> spmv_families();
std::vector<family> semiring_families();
std::vector<family> layer_families();
std::vector<family> graph_families();

/// In the order of the report.
std::vector<family> all_families();

} // namespace bench
