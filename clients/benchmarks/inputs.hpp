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
    graph_input = 16,  ///< Square, and small enough to be multiplied by itself.
    // For the cliffs, each of which stands beside a benign case of the same size.
    summed_input = 32,
    scattered_input = 64,
    tall_input = 128
};

struct input_recipe {
    std::string name;
    std::string set; ///< "large", "small", "awkward", "tenfold", "transposed", "cliffs" or "file".
    unsigned kinds;
    std::function<host_pattern()> make_pattern;
    double kept_share = 0.5; ///< What pruning is to keep.
};

struct input_settings {
    value_type type;
    double scale = 1; ///< Multiplies the entries, by changing the dimensions.
    double draws = 1; ///< Multiplies the random columns drawn for each row, at fixed dimensions.
};

/// All but the files.
std::vector<input_recipe> generated_inputs(const input_settings& settings);

/// A square matrix whose rows have their entries at random within a band around the diagonal.
struct band_settings {
    int rows = 1 << 20;
    int entries_per_row = 32;
    int width = 1024;
};

input_recipe band_input(const band_settings& band);

/// Takes the pattern from the file; the values are drawn like those of any other input.
input_recipe file_input(const std::string& path);

/// The magnitude that this share of drawn values exceeds.
inline double threshold_keeping(double share, value_type type)
{
    return type.rounded(1 - share);
}

struct input_form {
    value_type type;
    index_width width = index_width::narrow;
    bool native = false; ///< Whether the native API takes the place of hipSPARSE's calls that have only 32-bit indices.
};

struct input : input_form {
    input(const input_recipe& recipe, input_form form)
        : input_form(form), kept_share(recipe.kept_share), host(with_drawn_values(recipe.make_pattern(), type)),
          device(host, width)
    {
    }

    /// A target with the input's types and only its offsets.
    device_csr target(int rows, int columns) const { return {rows, columns, type, width}; }

    double kept_share;
    host_csr host;
    device_csr device;
};

} // namespace bench
