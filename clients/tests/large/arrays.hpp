// Arrays of many gigabytes, made and checked with little traffic to the host.
//
// Without a GPU every case shrinks to a size that the executor runs, which keeps the tests themselves in order.
#pragma once

#include "tests/support/conversions.hpp"
#include "tests/support/objects.hpp"

namespace clients::tests {

inline std::int64_t sized(std::int64_t on_gpu, std::int64_t otherwise)
{
    return has_gpu() ? on_gpu : otherwise;
}

/// Element i of an array.
using formula = std::function<double(std::int64_t)>;

/// All work here and in the tests goes to the null stream.
class huge {
public:
    /// Every byte is `content`.
    huge(sprocket_value_type type, std::int64_t count, unsigned char content = garbage);
    /// `count` elements that repeat after `period`.
    huge(sprocket_value_type type, std::int64_t count, std::int64_t period, const formula& element);

    void* data() const { return memory_.data(); }
    operator argument() const { return data(); }

    void set(std::int64_t position, double value) const;
    number_list read(std::int64_t first, std::int64_t count) const;
    /// By the library. INT8 has none.
    double reduced(sprocket_monoid monoid) const;

    /// Compares windows: both ends, around each position whose offset in elements or bytes is a power of two, and
    /// evenly between. All other elements (of bytes, one in four) must at least have been written.
    testing::AssertionResult follows(const formula& element) const;

private:
    image download(std::int64_t first, std::int64_t count) const;

    sprocket_value_type type_;
    std::int64_t count_;
    std::int64_t width_;
    device_array<char> memory_;
};

/// A sparse matrix whose arrays start as garbage.
struct huge_matrix {
    huge_matrix(const form& how, std::int64_t rows, std::int64_t columns, std::int64_t entries);

    /// For CSR, CSC or COO with few entries, whatever its shape. Exact, since rising offsets are pinned by those
    /// around each entry.
    testing::AssertionResult holds(const coo_matrix& expected) const;
    owned describe() const;

    sprocket_matrix view;
    huge offsets;
    huge row_indices;
    huge column_indices;
    huge values;
};

class Large : public testing::Test {
protected:
    /// Into arrays of just the counted size.
    huge_matrix converted(const sprocket_matrix& source, const sprocket::rule& how, const form& to) const;
    void fill(const sprocket_matrix& source, const sprocket::rule& how, const sprocket_matrix& target) const;
    /// Of the size that a query reports, which takes the handle first.
    huge buffer(const routine& query, const arguments& given) const;
    /// Runs a routine that takes the handle first.
    void run(const routine& function, const arguments& given) const { function.run(arguments{handle} + given); }
    huge_matrix to_sparse(const owned& dense, const form& to, std::int64_t rows, std::int64_t columns,
                          std::int64_t entries) const;
    void to_dense(const owned& sparse, const owned& dense) const;
    /// y = op(A) x, in float.
    void multiply(const owned& a, hipsparseOperation_t operation, const huge& x, std::int64_t x_size, const huge& y,
                  std::int64_t y_size) const;

    const sprocket::context context;
    const owned handle = make(ROUTINE(Create), {}, ROUTINE(Destroy));
};

owned describe_dense(const sprocket_matrix& a);

} // namespace clients::tests
