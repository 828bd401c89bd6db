// The fixtures of the drop-in's tests, and the scenarios that the parameterised ones run on.
//
// Each parameterised test runs under four prefixes:
//   Sample/  a few small scenarios that together launch every kernel of these calls, for a sanitizer
//   Shapes/  the rest of the catalogue in every value type, with the settings taking turns
//   Large/   millions of entries; skipped without a GPU
//   Files/   the Matrix Market files in the folder that SPROCKET_TEST_MATRICES names
#pragma once

#include "common/generate.hpp"
#include "reference/convert.hpp"
#include "reference/prune.hpp"
#include "tests/support/objects.hpp"

namespace clients::tests {

/// All tests share one handle, which each finds on the test stream and in host pointer mode.
class WithHandle : public testing::Test {
protected:
    WithHandle();

    void set_mode(hipsparsePointerMode_t mode) const;

    hipsparseHandle_t handle;
};

struct scenario {
    std::string name;
    int turn = 0;                           ///< chooses the settings below
    const generate::shape* shape = nullptr; ///< null for a file
    std::string file = {};
    layout form = {};
    generate::content content = generate::content::uniform;
    hipsparsePointerMode_t mode = HIPSPARSE_POINTER_MODE_HOST;
    bool on_null_stream = false;
    bool needs_gpu = false;
};

std::ostream& operator<<(std::ostream& out, const scenario& given);

class WithScenario : public WithHandle, public testing::WithParamInterface<scenario> {
protected:
    WithScenario();
    void SetUp() override;

    /// A file's columns are never duplicated.
    csr_matrix sparse(generate::columns order = generate::columns::sorted) const;
    /// The entries of `dense()`, with any stored zeros. Of a file, both give the leading corner.
    csr_matrix stored() const;
    dense_matrix dense() const { return reference::to_dense(stored()); }

    /// One of `options`. Five or seven of them meet every setting, as the scenarios go by.
    template <class T>
    T draw(std::initializer_list<T> options) const
    {
        return options.begin()[GetParam().turn % options.size()];
    }

    const sprocket_value_type type = GetParam().form.type;
    const hipsparsePointerMode_t mode = GetParam().mode;
    /// For the generic calls.
    const layout any_form = GetParam().form;
    /// For the others: 32-bit indices, column-major.
    layout form = GetParam().form;
    /// Has the base of `form`.
    const owned descriptor = matrix_descriptor(form.base);
};

/// S, D, C and Z.
class Sparse : public WithScenario {};
class Dense : public WithScenario {};
/// S and D.
class RealSparse : public WithScenario {};
class RealDense : public WithScenario {};
/// For calls that take no values.
class Pattern : public WithScenario {};

/// A 4 x 5 matrix for calls that only have to be valid: no row or column is empty, and no magnitude is below 1.
csr_matrix small_matrix();

} // namespace clients::tests
