#include "tests/support/objects.hpp"

#include <map>

namespace clients::tests {
namespace {

owned describe_compressed(const routine& create, int rows, int columns, const guarded_csr& a)
{
    return make(create,
                {rows, columns, a.nnz, a.offsets, a.indices, a.values, index_type(a.form.offset_type),
                 index_type(a.form.index_type), a.form.base, data_type(a.form.type)},
                ROUTINE(DestroySpMat));
}

} // namespace

hipDataType data_type(sprocket_value_type type)
{
    // By number, since older HIP headers lack some of the names.
    static const std::map<sprocket_value_type, int> numbers = {
        {SPROCKET_FLOAT32, 0},   {SPROCKET_FLOAT64, 1},    {SPROCKET_FLOAT16, 2}, {SPROCKET_INT8, 3},
        {SPROCKET_COMPLEX64, 4}, {SPROCKET_COMPLEX128, 5}, {SPROCKET_INT32, 10},  {SPROCKET_BFLOAT16, 14}};
    return static_cast<hipDataType>(numbers.at(type));
}

hipsparseIndexType_t index_type(sprocket_index_type type)
{
    return type == SPROCKET_INDEX64 ? HIPSPARSE_INDEX_64I : HIPSPARSE_INDEX_32I;
}

owned make(const routine& create, const arguments& rest, const routine& destroy)
{
    void* object = nullptr;
    create.run(arguments{out(object)} + rest);
    return {object, [destroy](void* done) { EXPECT_EQ(destroy({done}), ok); }};
}

owned matrix_descriptor(int base, hipsparseMatrixType_t type)
{
    owned descriptor = make(ROUTINE(CreateMatDescr), {}, ROUTINE(DestroyMatDescr));
    ROUTINE(SetMatIndexBase).run({descriptor, base});
    ROUTINE(SetMatType).run({descriptor, type});
    return descriptor;
}

owned prune_info()
{
    return make(ROUTINE(CreatePruneInfo), {}, ROUTINE(DestroyPruneInfo));
}

owned sort_info()
{
    return make(ROUTINE(CreateCsru2csrInfo), {}, ROUTINE(DestroyCsru2csrInfo));
}

argument general(const owned& descriptor)
{
    static const owned symmetric = matrix_descriptor(0, HIPSPARSE_MATRIX_TYPE_SYMMETRIC);
    static const owned hermitian = matrix_descriptor(0, HIPSPARSE_MATRIX_TYPE_HERMITIAN);
    static const owned triangular = matrix_descriptor(0, HIPSPARSE_MATRIX_TYPE_TRIANGULAR);
    return required(descriptor)
        .or_bad(symmetric, unsupported)
        .or_bad(hermitian, unsupported)
        .or_bad(triangular, unsupported);
}

owned describe_csr(const guarded_csr& a)
{
    return describe_compressed(ROUTINE(CreateCsr), a.m, a.n, a);
}

owned describe_csc(const guarded_csr& transposed)
{
    return describe_compressed(ROUTINE(CreateCsc), transposed.n, transposed.m, transposed);
}

owned describe_coo(const guarded_coo& a)
{
    return make(ROUTINE(CreateCoo),
                {a.m, a.n, a.nnz, a.rows, a.columns, a.values, index_type(a.form.index_type), a.form.base,
                 data_type(a.form.type)},
                ROUTINE(DestroySpMat));
}

owned describe_dense(const guarded_dense& a)
{
    const auto order = a.form.order == SPROCKET_ROW_MAJOR ? HIPSPARSE_ORDER_ROW : HIPSPARSE_ORDER_COL;
    return make(ROUTINE(CreateDnMat), {a.m, a.n, a.ld, a.values, data_type(a.form.type), order}, ROUTINE(DestroyDnMat));
}

scalar::scalar(hipsparsePointerMode_t mode, image content)
    : host_(std::move(content)), device_(mode == HIPSPARSE_POINTER_MODE_DEVICE ? host_ : image{})
{
}

scalar::operator argument() const
{
    return device_.data() != nullptr ? argument(device_) : argument(host_.bytes.data());
}

void* scalar::data() const
{
    return device_.data() != nullptr ? device_.data() : const_cast<unsigned char*>(host_.bytes.data());
}

image scalar::download() const
{
    return device_.data() != nullptr ? device_.download() : host_;
}

testing::AssertionResult scalar::is(std::int64_t total) const
{
    return same_bits(download(), index_image({total}));
}

scalar blank_total(hipsparsePointerMode_t mode)
{
    return {mode, blank(index_image({0}))};
}

guarded blank_indices(std::int64_t count, bool misaligned)
{
    return guarded(blank(index_image(index_list(count))), misaligned);
}

} // namespace clients::tests
