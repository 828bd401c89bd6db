// Seeded matrices: the same seed gives the same bits with any compiler and standard library.
#pragma once

#include "common/number.hpp"

#include <functional>
#include <string>

namespace clients::generate {

struct shape {
    std::string name;
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::function<std::int64_t(std::int64_t row)> row_length = {};
};

/// Rows of about `mean` entries, with a few empty ones between.
shape ragged(std::string name, std::int64_t rows, std::int64_t columns, std::int64_t mean);

/// The shapes on which sparse routines go wrong, each of at most 100,000 entries and rows.
const std::vector<shape>& sparse_shapes();
/// The same for routines with a dense side, each of at most 100,000 elements.
const std::vector<shape>& dense_shapes();
/// Millions of entries or elements: enough tiles to fill a GPU several times over.
const std::vector<shape>& large_sparse_shapes();
const std::vector<shape>& large_dense_shapes();
/// From any of the four lists. The first two both hold "sample": a few tiles, and rows of many lengths.
const shape& shape_named(const std::string& name);

/// The order of the columns within a row.
enum class columns { sorted, shuffled, duplicated };

enum class content {
    uniform, ///< never zero; either sign; magnitudes spread evenly below 1 (integers: over their range)
    ties,    ///< 0, 1/4, 1/2, 3/4 and 1 (integers: 0 to 4) of either sign
    special, ///< uniform, with a quarter from `special_values`
};

/// NaNs with payloads, infinities, both zeros, subnormals, the extremes of `type`, FLT_MIN and its neighbours.
std::vector<double> special_values(sprocket_value_type type);

/// Every value is exact in `type`.
number_list values(std::int64_t count, sprocket_value_type type, content kind, std::uint64_t seed);

/// The last entry of the sorted form lies in the last column, so that the widest index is always met.
csr_matrix sparse(const shape& form, sprocket_value_type type, columns order = columns::sorted,
                  content kind = content::uniform, std::uint64_t seed = 1);

/// 0 to count - 1, shuffled.
index_list permutation(std::int64_t count, std::uint64_t seed);

/// `a` with the entries of each row in a new order.
csr_matrix shuffle_rows(csr_matrix a, std::uint64_t seed);

} // namespace clients::generate
