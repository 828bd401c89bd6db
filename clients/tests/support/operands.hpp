// The operands of the native API's algebra, in guarded device memory.
#pragma once

#include "tests/support/matrices.hpp"

#include <sprocket/sprocket.hpp>

#include <variant>

namespace clients::tests {

/// One context for all tests, on the test stream.
sprocket_context* algebra_context();

/// A matrix stored as dense, CSR, CSC or COO, and its description.
class operand {
public:
    operand(const csr_matrix& a, sprocket_format format, const layout& how, role use = role::input);

    operator const sprocket_matrix*() const { return &matrix; }

    /// Of CSR, or of the transpose of CSC.
    const guarded_csr& compressed() const { return std::get<guarded_csr>(arrays_); }
    const guarded_dense& dense() const { return std::get<guarded_dense>(arrays_); }

    sprocket_matrix matrix{};

private:
    std::variant<std::monostate, guarded_csr, guarded_coo, guarded_dense> arrays_;
};

/// The first `entries` of a CSR matrix, or of the transpose of a CSC one.
csr_matrix download(const guarded_csr& a, std::int64_t entries);

} // namespace clients::tests
