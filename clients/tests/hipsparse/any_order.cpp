// The conversions to dense and to blocks take unsorted rows and sum duplicates, in a graph too.
#include "reference/block.hpp"
#include "reference/rules.hpp"
#include "tests/hipsparse/fixtures.hpp"
#include "tests/support/captured.hpp"
#include "tests/support/disorder.hpp"

namespace clients::tests {
namespace {

using reference::block_matrix;
using reference::block_shape;
using std::int64_t;

class AnyOrder : public WithHandle, public testing::WithParamInterface<bool> {
protected:
    AnyOrder() { set_mode(mode); }

    static void perform(const routine& call, const arguments& given)
    {
        GetParam() ? captured([&] { call.run(given); }).replay() : call.run(given);
    }

    /// test(a, layout, roll) with each kind of disorder. Half of the patterns are full blocks of 3 x 3, where one entry
    /// out of place is hardest to see.
    static void for_each_matrix(int batch, const std::function<void(const coo_matrix&, const layout&, dice&)>& test)
    {
        for_each_seed(batch, [&](std::uint64_t seed) {
            dice roll(seed);
            const layout how{value_types[roll.below(4)], static_cast<int>(roll.below(2))};
            const int64_t columns = roll.one_in(4) ? 3000 : 8 + roll.size_up_to(60);
            const generate::shape shape{"", roll.size_up_to(12), columns, [](int64_t row) { return 6 + row % 3; }};
            csr_matrix pattern = generate::sparse(shape, how.type, generate::columns::sorted, {}, seed);
            if (seed % 2 == 0) {
                pattern.values.resize(pattern.entries() * 9);
                pattern = reference::expand({pattern, {3, 3}});
            }
            for (int kind = 0; kind < disorders; ++kind) {
                SCOPED_TRACE("disorder " + std::to_string(kind));
                const coo_matrix a = disordered(reference::to_coo(pattern), static_cast<disorder>(kind), roll);
                test(with_values(a, how.type, generate::content::uniform, seed), how, roll);
            }
        });
    }

    static csr_matrix summed(const coo_matrix& a, const layout& how)
    {
        return reference::assemble(a, SPROCKET_ASSEMBLE_SUM, how.type);
    }

    void expect_generic_to_dense(const coo_matrix& a, const layout& how, dice& roll) const
    {
        if (a.entries() > a.rows * a.columns) {
            return; // a descriptor refuses so many
        }
        const dense_matrix expected = reference::to_dense(summed(a, how));
        const guarded_csr csr(reference::to_csr(a), how);
        const guarded_csr csc(reference::to_csr(reference::transpose(a)), how);
        const guarded_coo coo(a, how);
        for (const owned& source : {describe_csr(csr), describe_csc(csc), describe_coo(coo)}) {
            layout dense = how;
            dense.order = roll.pick({SPROCKET_ROW_MAJOR, SPROCKET_COLUMN_MAJOR});
            const guarded_dense b(expected, dense, role::output);
            const owned target = describe_dense(b);
            const arguments both{handle, source, target, HIPSPARSE_SPARSETODENSE_ALG_DEFAULT};
            const guarded buffer(ROUTINE(SparseToDense_bufferSize).size(both));
            perform(ROUTINE(SparseToDense), both + arguments{buffer});
            EXPECT_TRUE(b.holds(expected));
        }
    }

    const hipsparsePointerMode_t mode = GetParam() ? HIPSPARSE_POINTER_MODE_DEVICE : HIPSPARSE_POINTER_MODE_HOST;
};

TEST_P(AnyOrder, ToDense)
{
    for_each_matrix(0, [&](const coo_matrix& a, const layout& how, dice& roll) {
        const dense_matrix expected = reference::to_dense(summed(a, how));
        const guarded_csr csr(reference::to_csr(a), how);
        const guarded_csr csc(reference::to_csr(reference::transpose(a)), how);
        const owned descriptor = matrix_descriptor(how.base);
        const guarded_dense from_csr(expected, how, role::output);
        const guarded_dense from_csc(expected, how, role::output);
        const arguments head{handle, csr.m, csr.n, descriptor};
        perform(SDCZ(how.type, csr2dense),
                head + arguments{csr.values, csr.offsets, csr.indices, from_csr.values, from_csr.ld});
        perform(SDCZ(how.type, csc2dense),
                head + arguments{csc.values, csc.indices, csc.offsets, from_csc.values, from_csc.ld});
        EXPECT_TRUE(from_csr.holds(expected));
        EXPECT_TRUE(from_csc.holds(expected));

        expect_generic_to_dense(a, how, roll);
    });
}

TEST_P(AnyOrder, HalvesToDense)
{
    dice roll(1);
    for (const sprocket_value_type type : {SPROCKET_FLOAT16, SPROCKET_BFLOAT16}) {
        // The wider one is sparse enough to be scattered.
        for (const int64_t columns : {20, 3000}) {
            const generate::shape shape{"", 9, columns, [](int64_t /*row*/) { return 5; }};
            const coo_matrix sorted =
                reference::to_coo(generate::sparse(shape, type, generate::columns::sorted, {}, 1));
            for (int kind = 0; kind < disorders; ++kind) {
                const coo_matrix a = disordered(sorted, static_cast<disorder>(kind), roll);
                expect_generic_to_dense(with_values(a, type, generate::content::uniform, 1), {type, 0}, roll);
            }
        }
    }
}

TEST_P(AnyOrder, CsrToBlocks)
{
    for_each_matrix(1, [&](const coo_matrix& a, const layout& how, dice& roll) {
        const guarded_csr input(reference::to_csr(a), how);
        const owned descriptor = matrix_descriptor(how.base);
        for (const block_shape shape :
             {block_shape{3, 3, roll.one_in(2)}, block_shape{roll.pick({1, 2, 70}), roll.pick({1, 3, 5})}}) {
            const block_matrix expected = reference::to_blocks(summed(a, how), shape);
            const guarded_csr c(expected.blocks, how, role::output);
            const scalar total = blank_total(mode);
            const arguments head{handle, shape.column_major ? 1 : 0, input.m, input.n, descriptor};
            const arguments source = head + arguments{input.values, input.offsets, input.indices};
            const arguments sizes{shape.rows, shape.columns};
            const guarded buffer(SDCZ(how.type, csr2gebsr_bufferSize).size(source + sizes));
            perform(ROUTINE(Xcsr2gebsrNnz), head + arguments{input.offsets, input.indices, descriptor, c.offsets} +
                                                sizes + arguments{total, buffer});
            ASSERT_TRUE(total.is(c.nnz));
            perform(SDCZ(how.type, csr2gebsr),
                    source + arguments{descriptor, c.values, c.offsets, c.indices} + sizes + arguments{buffer});
            EXPECT_TRUE(c.holds(expected.blocks));
        }
    });
}

TEST_P(AnyOrder, BlocksToOtherBlocks)
{
    for_each_matrix(2, [&](const coo_matrix& pattern, const layout& how, dice& roll) {
        block_matrix a{reference::to_csr(pattern), {2, 1}};
        a.blocks.values = generate::values(2 * pattern.entries(), how.type, generate::content::uniform, 5);
        const block_shape shape{roll.pick({1, 3}), roll.pick({1, 2})};
        const block_matrix expected = reference::to_blocks(summed(reference::to_coo(reference::expand(a)), how), shape);
        const guarded_csr input(a.blocks, how);
        const guarded_csr c(expected.blocks, how, role::output);
        const owned descriptor = matrix_descriptor(how.base);
        const scalar total = blank_total(mode);
        const arguments head{handle, 0, input.m, input.n, input.nnz, descriptor};
        const arguments source = head + arguments{input.values, input.offsets, input.indices, 2, 1};
        const arguments sizes{shape.rows, shape.columns};
        int bytes = 0;
        SDCZ(how.type, gebsr2gebsr_bufferSize).run(source + sizes + arguments{&bytes});
        const guarded buffer(static_cast<std::size_t>(bytes));
        perform(ROUTINE(Xgebsr2gebsrNnz), head + arguments{input.offsets, input.indices, 2, 1, descriptor, c.offsets} +
                                              sizes + arguments{total, buffer});
        ASSERT_TRUE(total.is(c.nnz));
        perform(SDCZ(how.type, gebsr2gebsr),
                source + arguments{descriptor, c.values, c.offsets, c.indices} + sizes + arguments{buffer});
        EXPECT_TRUE(c.holds(expected.blocks));
    });
}

TEST_P(AnyOrder, AConversionInPlaceIsRefused)
{
    const guarded_csr a(small_matrix(), {});
    const guarded_csr c(small_matrix(), {});
    const owned descriptor = matrix_descriptor();
    const scalar threshold(mode, value_image({0}, SPROCKET_FLOAT32));
    const guarded buffer(1 << 16);
    EXPECT_EQ(ROUTINE(SpruneCsr2csr)({handle, a.m, a.n, a.nnz, descriptor, a.values, a.offsets, a.indices, threshold,
                                      descriptor, a.values, c.offsets, c.indices, buffer}),
              invalid);
    EXPECT_EQ(
        ROUTINE(Scsr2csc)({handle, a.m, a.n, a.nnz, a.values, a.offsets, a.indices, c.values, a.indices, buffer, 1, 0}),
        invalid);
    EXPECT_EQ(ROUTINE(Xcsr2coo)({handle, a.offsets, a.nnz, a.m, a.offsets, 0}), invalid);
    EXPECT_EQ(ROUTINE(Scsr2dense)({handle, a.m, a.n, descriptor, a.values, a.offsets, a.indices, a.values, a.m}),
              invalid);
    EXPECT_NE(std::string(sprocket_last_error()).find("overlaps"), std::string::npos);
    EXPECT_TRUE(a.holds(small_matrix()));
}

INSTANTIATE_TEST_SUITE_P(, AnyOrder, testing::Bool(),
                         [](const auto& info) { return info.param ? "Captured" : "Direct"; });

} // namespace
} // namespace clients::tests
