// The matrices that the families run on.
#pragma once

#include "benchmarks/matrix.hpp"

#include <string>
#include <vector>

namespace bench {

/// Which families an input suits; an input may have several.
enum input_kind : unsigned {
    sparse_input = 1,
    blocked_input = 2, ///< Worth storing as 3 x 3 blocks.
    dense_input = 4,   ///< Fits in memory with its zeros.
    full_input = 8,    ///< What pruning leaves of a matrix that has a drawn value in every position.
    graph_input = 16   ///< Square, and small enough to be multiplied by itself.
};

struct input_recipe {
    std::string name;
    std::string set; ///< "large", "small", "awkward" or "file".
    unsigned kinds;
    std::function<host_pattern()> make_pattern;
    double kept_share = 0.5; ///< What pruning is to keep.
};

struct input_settings {
    value_type type;
    double scale = 1; ///< Multiplies the entries, by changing the dimensions.
    double draws = 1; ///< Multiplies the random columns drawn for each row, at fixed dimensions.
};

/// The large, small and awkward sets.
std::vector<input_recipe> generated_inputs(const input_settings& settings);

/// Takes the pattern from the file; the values are drawn like those of any other input.
input_recipe file_input(const std::string& path);

/// The magnitude that this share of drawn values exceeds.
inline double threshold_keeping(double share, value_type type)
{
    return type.rounded(1 - share);
}

struct input {
    input(const input_recipe& recipe, value_type type)
        : type(type), kept_share(recipe.kept_share), host(with_drawn_values(recipe.make_pattern(), type)), device(host)
    {
    }

    value_type type;
    double kept_share;
    host_csr host;
    device_csr device;
};

} // namespace bench
