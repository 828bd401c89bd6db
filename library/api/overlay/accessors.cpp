// The accessors of front.hpp, over the vendor's public getters. cuSPARSE's have hipSPARSE's parameters and enum values,
// but for the numbers of BSR and Sliced-ELL, which are swapped. No routine here takes either.
#include "api/hipsparse/checks.hpp"
#include "api/overlay/session.hpp"
#include "api/overlay/vendor.hpp"

namespace sprocket::overlay {

using namespace front;

namespace {

/// A function of the vendor's that the overlay needs. Without it, or if it fails, the call is one to pass on.
template <class Function>
class getter {
public:
    /// `older` has the same parameters but for const, and stands in where the vendor predates `name`.
    explicit getter(const char* name, const char* older = nullptr)
        : name_(older != nullptr ? older : name), function_(vendor_function<Function>(name))
    {
        if (function_ == nullptr && older != nullptr) {
            function_ = vendor_function<Function>(older);
        }
    }

    Function& function() const
    {
        if (function_ == nullptr) {
            refuse(name_, "is missing from the vendor's library", SPROCKET_NOT_SUPPORTED);
        }
        return *function_;
    }

    template <class... Outputs>
    void read(const void* object, Outputs*... outputs) const
    {
        if (function()(const_cast<void*>(object), outputs...) != HIPSPARSE_STATUS_SUCCESS) {
            refuse(name_, "failed", SPROCKET_NOT_SUPPORTED);
        }
    }

private:
    const char* name_;
    Function* function_;
};

struct getters {
    getter<decltype(hipsparseGetStream)> stream{"GetStream"};
    getter<decltype(hipsparseGetPointerMode)> pointer_mode{"GetPointerMode"};
    getter<decltype(hipsparseGetMatType)> matrix_type{"GetMatType"};
    getter<decltype(hipsparseGetMatIndexBase)> base{"GetMatIndexBase"};
    getter<decltype(hipsparseSpMatGetFormat)> format{"SpMatGetFormat"};
    getter<decltype(hipsparseCsrGet)> csr{"ConstCsrGet", "CsrGet"};
    getter<decltype(hipsparseCscGet)> csc{"ConstCscGet", "CscGet"};
    getter<decltype(hipsparseCooGet)> coo{"ConstCooGet", "CooGet"};
    getter<decltype(hipsparseDnMatGet)> dense{"ConstDnMatGet", "DnMatGet"};
};

/// Only called with a handle in hand, which shows that the vendor's library is loaded.
const getters& vendor()
{
    static const getters found;
    return found;
}

} // namespace

handle_state read_handle(hipsparseHandle_t handle)
{
    require(handle != nullptr, "handle is null", SPROCKET_NOT_SUPPORTED);
    // A size query may do without these two, but it must go wherever the rest of its family goes.
    vendor().matrix_type.function();
    vendor().base.function();

    hipStream_t stream = nullptr;
    hipsparsePointerMode_t mode = HIPSPARSE_POINTER_MODE_HOST;
    vendor().stream.read(handle, &stream);
    vendor().pointer_mode.read(handle, &mode);
    return {stream, mode == HIPSPARSE_POINTER_MODE_DEVICE};
}

} // namespace sprocket::overlay

namespace sprocket::front {

using overlay::vendor;

call open_call(hipsparseHandle_t handle)
{
    return static_cast<overlay::session*>(handle)->as_call();
}

matrix_traits read_traits(hipsparseMatDescr_t descriptor, const char* name)
{
    require_non_null(descriptor, name);
    return {vendor().matrix_type.function()(descriptor), vendor().base.function()(descriptor)};
}

sparse_matrix read_sparse_matrix(hipsparseConstSpMatDescr_t descriptor, const char* name)
{
    require_non_null(descriptor, name);
    sparse_matrix a;
    vendor().format.read(descriptor, &a.format);
    if (a.format == HIPSPARSE_FORMAT_COO) {
        vendor().coo.read(descriptor, &a.rows, &a.columns, &a.entries, &a.outer, &a.inner, &a.values, &a.outer_type,
                          &a.base, &a.data_type);
        a.inner_type = a.outer_type;
    } else if (a.format == HIPSPARSE_FORMAT_CSR || a.format == HIPSPARSE_FORMAT_CSC) {
        (a.format == HIPSPARSE_FORMAT_CSR ? vendor().csr : vendor().csc)
            .read(descriptor, &a.rows, &a.columns, &a.entries, &a.outer, &a.inner, &a.values, &a.outer_type,
                  &a.inner_type, &a.base, &a.data_type);
    } else {
        refuse(name, "is not CSR, CSC or COO", SPROCKET_NOT_SUPPORTED);
    }
    return a;
}

dense_matrix read_dense_matrix(hipsparseConstDnMatDescr_t descriptor, const char* name)
{
    require_non_null(descriptor, name);
    dense_matrix a;
    vendor().dense.read(descriptor, &a.rows, &a.columns, &a.leading_dimension, &a.values, &a.data_type, &a.order);
    return a;
}

// Only routines that the overlay does not export call the rest, but whether the linker drops those depends on the
// compiler's flags.

sparse_vector read_sparse_vector(hipsparseConstSpVecDescr_t /*descriptor*/, const char* name)
{
    refuse(name, "is a vector of the vendor's", SPROCKET_NOT_SUPPORTED);
}

dense_vector read_dense_vector(hipsparseConstDnVecDescr_t /*descriptor*/, const char* name)
{
    refuse(name, "is a vector of the vendor's", SPROCKET_NOT_SUPPORTED);
}

void store_entries(hipsparseSpMatDescr_t /*descriptor*/, int64_t /*entries*/)
{
    refuse("matB", "is a descriptor of the vendor's", SPROCKET_NOT_SUPPORTED);
}

} // namespace sprocket::front
