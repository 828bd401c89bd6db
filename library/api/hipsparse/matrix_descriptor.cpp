// The descriptor of the typed routines.
#include "api/hipsparse/entry.hpp"

using namespace sprocket::front;

namespace {

struct matrix_descriptor : matrix_traits {
    hipsparseFillMode_t fill_mode = HIPSPARSE_FILL_MODE_LOWER;
    hipsparseDiagType_t diagonal_type = HIPSPARSE_DIAG_TYPE_NON_UNIT;
};

matrix_descriptor& object_of(hipsparseMatDescr_t descriptor, const char* name)
{
    require_non_null(descriptor, name);
    return *static_cast<matrix_descriptor*>(descriptor);
}

matrix_descriptor object_or_default(hipsparseMatDescr_t descriptor)
{
    return descriptor != nullptr ? *static_cast<matrix_descriptor*>(descriptor) : matrix_descriptor{};
}

} // namespace

matrix_traits sprocket::front::read_traits(hipsparseMatDescr_t descriptor, const char* name)
{
    return object_of(descriptor, name);
}

hipsparseStatus_t hipsparseCreateMatDescr(hipsparseMatDescr_t* descrA)
{
    return api_call([&] {
        require_non_null(static_cast<void*>(descrA), "descrA");
        *descrA = new matrix_descriptor;
    });
}

hipsparseStatus_t hipsparseDestroyMatDescr(hipsparseMatDescr_t descrA)
{
    delete static_cast<matrix_descriptor*>(descrA);
    return HIPSPARSE_STATUS_SUCCESS;
}

hipsparseStatus_t hipsparseCopyMatDescr(hipsparseMatDescr_t dest, hipsparseMatDescr_t src)
{
    return api_call([&] {
        object_of(dest, "dest") = object_of(src, "src");
        require(dest != src, "dest and src are the same descriptor");
    });
}

hipsparseStatus_t hipsparseSetMatType(hipsparseMatDescr_t descrA, hipsparseMatrixType_t type)
{
    return api_call([&] {
        require_enum(type, HIPSPARSE_MATRIX_TYPE_GENERAL, HIPSPARSE_MATRIX_TYPE_TRIANGULAR, "type");
        object_of(descrA, "descrA").type = type;
    });
}

hipsparseMatrixType_t hipsparseGetMatType(hipsparseMatDescr_t descrA)
{
    return object_or_default(descrA).type;
}

hipsparseStatus_t hipsparseSetMatFillMode(hipsparseMatDescr_t descrA, hipsparseFillMode_t fillMode)
{
    return api_call([&] {
        require_enum(fillMode, HIPSPARSE_FILL_MODE_LOWER, HIPSPARSE_FILL_MODE_UPPER, "fillMode");
        object_of(descrA, "descrA").fill_mode = fillMode;
    });
}

hipsparseFillMode_t hipsparseGetMatFillMode(hipsparseMatDescr_t descrA)
{
    return object_or_default(descrA).fill_mode;
}

hipsparseStatus_t hipsparseSetMatDiagType(hipsparseMatDescr_t descrA, hipsparseDiagType_t diagType)
{
    return api_call([&] {
        require_enum(diagType, HIPSPARSE_DIAG_TYPE_NON_UNIT, HIPSPARSE_DIAG_TYPE_UNIT, "diagType");
        object_of(descrA, "descrA").diagonal_type = diagType;
    });
}

hipsparseDiagType_t hipsparseGetMatDiagType(hipsparseMatDescr_t descrA)
{
    return object_or_default(descrA).diagonal_type;
}

hipsparseStatus_t hipsparseSetMatIndexBase(hipsparseMatDescr_t descrA, hipsparseIndexBase_t base)
{
    return api_call([&] {
        require_valid(base, "base");
        object_of(descrA, "descrA").base = base;
    });
}

hipsparseIndexBase_t hipsparseGetMatIndexBase(hipsparseMatDescr_t descrA)
{
    return object_or_default(descrA).base;
}
