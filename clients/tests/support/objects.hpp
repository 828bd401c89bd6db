// hipSPARSE's objects and scalars, owned by a test.
#pragma once

#include "tests/support/matrices.hpp"
#include "tests/support/routine.hpp"

#include <array>

namespace clients::tests {

constexpr std::array<sprocket_value_type, 2> real_types = {SPROCKET_FLOAT32, SPROCKET_FLOAT64};
constexpr std::array<sprocket_value_type, 4> value_types = {SPROCKET_FLOAT32, SPROCKET_FLOAT64, SPROCKET_COMPLEX64,
                                                            SPROCKET_COMPLEX128};
constexpr std::array<hipsparsePointerMode_t, 2> pointer_modes = {HIPSPARSE_POINTER_MODE_HOST,
                                                                 HIPSPARSE_POINTER_MODE_DEVICE};

hipDataType data_type(sprocket_value_type type);
hipsparseIndexType_t index_type(sprocket_index_type type);

/// Runs `create` with the address of the new object in front of `rest`.
owned make(const routine& create, const arguments& rest, const routine& destroy);

owned matrix_descriptor(int base = 0, hipsparseMatrixType_t type = HIPSPARSE_MATRIX_TYPE_GENERAL);
owned prune_info();
owned sort_info();

/// A descriptor that must be there, and of the GENERAL type.
argument general(const owned& descriptor);

owned describe_csr(const guarded_csr& a);
/// The CSC matrix whose transpose, as CSR, is `transposed`.
owned describe_csc(const guarded_csr& transposed);
owned describe_coo(const guarded_coo& a);
owned describe_dense(const guarded_dense& a);

/// A threshold or a total: in host or in device memory, as the pointer mode says.
class scalar {
public:
    scalar(hipsparsePointerMode_t mode, image content);

    operator argument() const;
    void* data() const;
    image download() const;

    /// Does not wait for a value in host memory, which must be there when the call returns.
    testing::AssertionResult is(std::int64_t total) const;

private:
    image host_;
    guarded device_;
};

/// An unwritten int.
scalar blank_total(hipsparsePointerMode_t mode);

/// `count` unwritten ints.
guarded blank_indices(std::int64_t count, bool misaligned = false);

} // namespace clients::tests
