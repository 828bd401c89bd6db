// The generic API of the drop-in or, in the `cuda` build, of cuSPARSE, whose calls have the same parameters. A test
// that holds both to one exact result shows that they read the same arrays in the same way.
#pragma once

#include "reference/formats.hpp"
#include "tests/hipsparse/fixtures.hpp"

#include <optional>

#ifdef SPROCKET_TEST_CUSPARSE
#define DISABLE_CUSPARSE_DEPRECATED // for SpVV
#include <cusparse.h>
#define CUSPARSE_ROUTINE(name) routine("cusparse" #name, reinterpret_cast<decltype(&hipsparse##name)>(cusparse##name))
#define CALL(api, name) ((api).is_vendor ? CUSPARSE_ROUTINE(name) : ROUTINE(name))
#else
#define CALL(api, name) (static_cast<void>(api), ROUTINE(name))
#endif

namespace clients::tests {

struct generic_api {
    bool is_vendor;
    hipsparseHandle_t handle;

    /// Runs a call, which must succeed, but that the vendor may lack the case. Returns whether it ran.
    bool offers(const routine& call, const arguments& given) const;

    /// Runs a size query, and returns a buffer of that size if it ran.
    std::optional<guarded> buffer_for(const routine& query, const arguments& given) const;

    owned dense_vector(const guarded& values, std::int64_t size, sprocket_value_type type) const;
};

/// Runs on the drop-in, and on cuSPARSE if the build has it. That must offer at least one of a test's cases.
class EitherLibrary : public WithHandle, public testing::WithParamInterface<bool> {
protected:
    EitherLibrary();
    void TearDown() override;

    generic_api api;
    int cases_run = 0;

private:
    owned vendor_handle_;
};

/// A format, with the size of its square blocks or of its slices.
struct storage {
    sprocket_format format;
    int size = 1;
};

/// A sparse matrix in guarded memory, and its descriptor. The padding of Sliced-ELL holds values that must not count.
struct described_matrix {
    /// BSR rounds the shape up to whole blocks, in `form.order`.
    described_matrix(const generic_api& api, const csr_matrix& a, storage as, const layout& form);

    coo_matrix entries;
    reference::stored_matrix stored;
    guarded outer;
    guarded inner;
    guarded values;
    owned descriptor;
};

struct product_settings {
    storage as;
    sprocket_operation operation;
    layout form;
    sprocket_value_type computed = form.type;
    generate::content values = generate::content::ties; ///< of A and the vectors. With ties, no step rounds
    hipsparsePointerMode_t mode = HIPSPARSE_POINTER_MODE_HOST;
    bool overwrites = false;
    bool with_buffer = true;
};

/// Runs SpMV on the pattern of `a` and holds y to the reference. Returns y, or nothing if the vendor lacks the case.
std::optional<image> checked_spmv(const generic_api& api, csr_matrix a, const product_settings& settings);

} // namespace clients::tests
