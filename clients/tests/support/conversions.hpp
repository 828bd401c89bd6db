// Runs a conversion through the public API, in guarded memory, and holds it to the references.
#pragma once

#include "common/generate.hpp"
#include "reference/convert.hpp"
#include "reference/formats.hpp"
#include "tests/support/guarded.hpp"

#include <sprocket/sprocket.hpp>

namespace clients::tests {

/// A sprocket_matrix without shape or arrays.
struct form : sprocket_matrix {
    explicit form(sprocket_format kind, sprocket_value_type type = SPROCKET_FLOAT32);

    /// Takes its base, widths, gap, alignment, block and slice from the bits of `seed`.
    form varied(int seed) const;
    std::string name() const;

    int gap = 0;
    bool misaligned = false;
    bool is_stated = false; ///< whether expect_conversion tells the library what form its source has
};

/// Every format, with both dense orders and with plain ELL.
std::vector<form> all_forms(sprocket_value_type type);

/// On the test stream.
const sprocket::context& test_context();

class device_matrix {
public:
    /// A source.
    device_matrix(const coo_matrix& a, const form& how);
    /// A source with just these arrays, which need not be well formed.
    device_matrix(std::int64_t rows, std::int64_t columns, const reference::stored_matrix& a, const form& how);
    /// A target, all garbage.
    device_matrix(std::int64_t rows, std::int64_t columns, const form& how, std::int64_t capacity);

    /// Spare capacity and gaps must still hold garbage.
    testing::AssertionResult holds(const coo_matrix& expected) const;
    /// Overwrites the arrays with those of a matrix that has as many entries.
    void assign(const coo_matrix& a) const;
    void assign(const reference::stored_matrix& a) const;
    /// Whether a target is still all garbage.
    bool is_blank() const;
    /// The offsets, row indices, column indices and values, from 0 to 3.
    const guarded& array(int which) const { return arrays_[which]; }

    sprocket_matrix view;

private:
    std::vector<image> images_of(const reference::stored_matrix& a) const;
    void allocate(const std::vector<image>& content);

    form form_;
    std::vector<guarded> arrays_;
};

enum class way { count_and_fill, convert, fill_and_refresh, convert_and_refresh };
constexpr int ways = 4;

/// `a` with the values that `seed` draws.
coo_matrix with_values(coo_matrix a, sprocket_value_type type, generate::content kind, std::uint64_t seed);
coo_matrix sorted_matrix(const generate::shape& shape, sprocket_value_type type,
                         generate::content kind = generate::content::uniform, std::uint64_t seed = 1);
/// With duplicates, and in no order.
coo_matrix scrambled_matrix(const generate::shape& shape, sprocket_value_type type,
                            generate::content kind = generate::content::uniform, std::uint64_t seed = 1);

/// What `rule` makes of `a`, sorted by row, when it chooses the entries by the values of `judged`.
coo_matrix expected_result(const coo_matrix& a, const coo_matrix& judged, const form& from, const sprocket_rule& rule);

/// A mask rule gets reference::is_in_mask.
void expect_conversion(const coo_matrix& a, const form& from, sprocket_rule rule, const form& to, way how);

sprocket_outcome download(const guarded& outcome);

/// Whether a call returned `expected`, and left a sentence that holds `words`.
testing::AssertionResult fails(sprocket_status found, sprocket_status expected, const std::string& words);

} // namespace clients::tests
