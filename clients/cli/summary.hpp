// The figures that info prints. They describe the file as it is, so duplicates count each time.
#pragma once

#include "cli/commands.hpp"

#include <utility>
#include <vector>

namespace clients::cli {

struct row_lengths {
    std::int64_t shortest = 0;
    std::int64_t median = 0; ///< The lower of two.
    double mean = 0;
    std::int64_t longest = 0;
    std::int64_t empty = 0; ///< How many rows are.
};

struct summary {
    std::int64_t entries = 0;
    std::int64_t explicit_zeros = 0;
    double magnitude_sum = 0;
    row_lengths rows;
    std::int64_t lower_bandwidth = 0; ///< The greatest distance of an entry below the diagonal.
    std::int64_t upper_bandwidth = 0;
    std::optional<block_shape> block;                  ///< What the size of BSR is for, if it is given.
    std::vector<std::pair<const char*, double>> bytes; ///< By format.
};

/// Without `block`, sizes BSR for the matrix's own blocks, or for 2 x 2 if the matrix is small enough to be quick.
summary summarise(const files::matrix& a, std::optional<block_shape> block);

} // namespace clients::cli
