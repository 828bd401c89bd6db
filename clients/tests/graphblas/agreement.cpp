// The masked product against SuiteSparse:GraphBLAS. The values are small multiples of 1/4, so no order of summation
// rounds and the two must be equal.
#include "common/generate.hpp"
#include "reference/convert.hpp"
#include "tests/support/operands.hpp"

extern "C" {
#include <GraphBLAS.h>
}

#include <array>

namespace clients::tests {
namespace {

using owned_matrix = std::unique_ptr<std::remove_pointer_t<GrB_Matrix>, void (*)(GrB_Matrix)>;

void check(GrB_Info info)
{
    if (info != GrB_SUCCESS) {
        throw std::runtime_error("GraphBLAS gives " + std::to_string(info));
    }
}

owned_matrix to_graphblas(const csr_matrix& a, GrB_Type type)
{
    GrB_Matrix made = nullptr;
    check(GrB_Matrix_new(&made, type, a.rows, a.columns));
    owned_matrix owned(made, [](GrB_Matrix done) { GrB_Matrix_free(&done); });
    const coo_matrix entries = reference::to_coo(a);
    for (std::int64_t i = 0; i < entries.entries(); ++i) {
        check(GrB_Matrix_setElement_FP64(made, entries.values[i].real(), entries.row_indices[i],
                                         entries.column_indices[i]));
    }
    return owned;
}

csr_matrix from_graphblas(GrB_Matrix a, const csr_matrix& shape)
{
    GrB_Index count = 0;
    check(GrB_Matrix_nvals(&count, a));
    std::vector<GrB_Index> rows(count);
    std::vector<GrB_Index> columns(count);
    std::vector<double> values(count);
    check(GrB_Matrix_extractTuples_FP64(rows.data(), columns.data(), values.data(), &count, a));
    return reference::sort_rows(
        reference::to_csr({shape.rows, shape.columns, index_list(rows.begin(), rows.end()),
                           index_list(columns.begin(), columns.end()), number_list(values.begin(), values.end())}));
}

struct domain {
    sprocket_value_type type;
    GrB_Type theirs;
    std::array<GrB_Semiring, 4> semirings; ///< in the order of sprocket_semiring
};

#define DOMAIN_OF(ours, T)                                                                                             \
    domain                                                                                                             \
    {                                                                                                                  \
        ours, GrB_##T,                                                                                                 \
        {                                                                                                              \
            GrB_PLUS_TIMES_SEMIRING_##T, GrB_MIN_PLUS_SEMIRING_##T, GrB_MAX_PLUS_SEMIRING_##T, GxB_PLUS_PAIR_##T       \
        }                                                                                                              \
    }

/// C<M> = A^T B, for CSC.
void compare(const domain& in, sprocket_semiring semiring, sprocket_mask_kind kind, bool a_is_dense, bool b_is_dense)
{
    SCOPED_TRACE(testing::Message() << format_of(in.type).name << ", semiring " << semiring << ", mask kind " << kind
                                    << ", dense " << a_is_dense << b_is_dense);
    const auto drawn = [&](const generate::shape& shape, int seed) {
        return generate::sparse(shape, in.type, generate::columns::sorted, generate::content::ties, seed);
    };
    const auto columns = [&](std::int64_t count, bool is_dense, int seed) {
        const auto length = [=](std::int64_t column) { return is_dense ? 200 : column * column * column / 60; };
        return reference::transpose(drawn({"vectors", count, 200, length}, seed));
    };
    const csr_matrix a = columns(21, a_is_dense, 1);
    const csr_matrix b = columns(23, b_is_dense, 2);
    const csr_matrix mask = drawn(generate::ragged("mask", 21, 23, 12), 3);

    const owned_matrix product = to_graphblas({mask.rows, mask.columns, index_list(mask.rows + 1)}, in.theirs);
    check(GrB_mxm(product.get(), to_graphblas(mask, in.theirs).get(), nullptr, in.semirings[semiring],
                  to_graphblas(a, in.theirs).get(), to_graphblas(b, in.theirs).get(),
                  kind == SPROCKET_STRUCTURAL_MASK ? GrB_DESC_ST0 : GrB_DESC_T0));
    const csr_matrix expected = reference::transpose(from_graphblas(product.get(), mask));
    ASSERT_GT(expected.entries(), 0);

    const operand c(mask, SPROCKET_CSC, {in.type}, role::output);
    std::int64_t entries = 0;
    sprocket::check(sprocket_masked_product(algebra_context(), semiring, operand(mask, SPROCKET_CSC, {in.type}), kind,
                                            operand(a, a_is_dense ? SPROCKET_DENSE : SPROCKET_CSC, {in.type}),
                                            operand(b, b_is_dense ? SPROCKET_DENSE : SPROCKET_CSC, {in.type}), c,
                                            &entries, nullptr));
    const csr_matrix found = download(c.compressed(), entries);
    EXPECT_EQ(found.offsets, expected.offsets);
    EXPECT_EQ(found.indices, expected.indices);
    EXPECT_EQ(found.values, expected.values);
}

TEST(GraphBlas, AgreesForEverySemiringAndType)
{
    check(GrB_init(GrB_NONBLOCKING));
    int turn = 0;
    for (const domain& in : {DOMAIN_OF(SPROCKET_INT32, INT32), DOMAIN_OF(SPROCKET_INT64, INT64),
                             DOMAIN_OF(SPROCKET_FLOAT32, FP32), DOMAIN_OF(SPROCKET_FLOAT64, FP64)}) {
        for (const auto semiring : {SPROCKET_PLUS_TIMES, SPROCKET_MIN_PLUS, SPROCKET_MAX_PLUS, SPROCKET_PLUS_PAIR}) {
            compare(in, semiring, SPROCKET_STRUCTURAL_MASK, false, false);
            compare(in, semiring, SPROCKET_VALUED_MASK, false, false);
            ++turn;
            compare(in, semiring, turn % 2 == 0 ? SPROCKET_VALUED_MASK : SPROCKET_STRUCTURAL_MASK, turn % 3 != 0,
                    turn % 3 != 1);
        }
    }
    check(GrB_finalize());
}

} // namespace
} // namespace clients::tests
