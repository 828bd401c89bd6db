// Matrices in guarded device memory.
#pragma once

#include "tests/support/guarded.hpp"

namespace clients::tests {

/// How a matrix lies in device memory.
struct layout {
    sprocket_value_type type = SPROCKET_FLOAT32;
    int base = 0;
    sprocket_index_type offset_type = SPROCKET_INDEX32;
    sprocket_index_type index_type = SPROCKET_INDEX32;
    sprocket_order order = SPROCKET_COLUMN_MAJOR;
    int gap = 0; ///< elements of garbage after each line of a dense matrix but the last
    bool misaligned = false;
};

/// An input gets a matrix's content. An output gets only its sizes, and garbage.
enum class role { input, output };

/// Also a CSC matrix, as the CSR form of its transpose.
struct guarded_csr {
    guarded_csr(const csr_matrix& a, const layout& how, role use = role::input);

    testing::AssertionResult holds(const csr_matrix& expected) const;

    layout form;
    int m;
    int n;
    int nnz;
    guarded offsets;
    guarded indices;
    guarded values;
};

struct guarded_coo {
    guarded_coo(const coo_matrix& a, const layout& how, role use = role::input);

    testing::AssertionResult holds(const coo_matrix& expected) const;

    layout form;
    int m;
    int n;
    int nnz;
    guarded rows;
    guarded columns;
    guarded values;
};

struct guarded_dense {
    guarded_dense(const dense_matrix& a, const layout& how, role use = role::input);

    /// The gaps must still hold garbage.
    testing::AssertionResult holds(const dense_matrix& expected) const;

    layout form;
    int m;
    int n;
    int ld;
    guarded values;
};

} // namespace clients::tests
