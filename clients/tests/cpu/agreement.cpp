// A context for the CPU gives the bits that the device gives, at any thread count.
#include "tests/support/random_case.hpp"

#include <array>

namespace clients::tests {
namespace {

using generate::content;
using sprocket::rule;

/// A copy in host memory, gaps and garbage included.
struct host_copy {
    sprocket_matrix view;
    std::array<std::vector<unsigned char>, 4> arrays;

    explicit host_copy(const device_matrix& a) : view(a.view)
    {
        const std::array pointers = {&view.offsets, &view.row_indices, &view.column_indices, &view.values};
        for (int which = 0; which < 4; ++which) {
            arrays[which] = a.array(which).download().bytes;
            *pointers[which] = arrays[which].empty() ? nullptr : arrays[which].data();
        }
    }
};

void expect_agreement(const coo_matrix& a, const form& from, const rule& how, const form& to)
{
    SCOPED_TRACE(from.name() + " to " + to.name() + ", keep " + std::to_string(how.keep));
    const device_matrix source(a, from);
    const host_copy host_source(source);
    const bool transposes = how.operation != SPROCKET_NO_TRANSPOSE;
    sprocket_matrix shape = static_cast<const sprocket_matrix&>(to);
    shape.rows = transposes ? a.columns : a.rows;
    shape.columns = transposes ? a.rows : a.columns;
    shape = device_matrix(shape.rows, shape.columns, to, 0).view;
    sprocket::plan on_device(test_context(), source.view, how, shape);
    const std::int64_t entries = on_device.count();
    const device_matrix target(shape.rows, shape.columns, to, entries);

    std::vector<host_copy> results;
    for (const int threads : {1, 2, 7}) {
        const host_copy& result = results.emplace_back(target);
        sprocket::plan on_cpu(sprocket::context::on_cpu(threads), host_source.view, how, result.view);
        ASSERT_EQ(on_cpu.count(), entries) << threads << " threads";
        on_cpu.fill(result.view);
    }
    on_device.fill(target.view);
    const host_copy expected(target);
    for (const host_copy& result : results) {
        EXPECT_TRUE(result.arrays == expected.arrays);
    }
}

sprocket_format any_format(random_case& given)
{
    const bool may_turn = given.a.columns <= 1'000'000;
    const bool may_be_dense = given.a.rows * given.a.columns <= 200'000;
    return given.roll.pick({SPROCKET_CSR, SPROCKET_COO, SPROCKET_BSR, SPROCKET_SLICED_ELL,
                            may_turn ? SPROCKET_CSC : SPROCKET_CSR, may_be_dense ? SPROCKET_DENSE : SPROCKET_COO});
}

TEST(CpuAndDevice, AgreeOnEveryRuleAndFormat)
{
    for_each_seed(0, [](std::uint64_t seed) {
        random_case given(seed, std::array{content::uniform, content::ties, content::special}[seed % 3]);
        const coo_matrix a = reference::to_coo(given.a);
        for (int turn = 0; turn < (is_thorough() ? 8 : 2); ++turn) {
            const form from = given.any_form(any_format(given));
            const rule how = turn % 4 == 3 ? rule() : given.any_keep_rule();
            expect_agreement(a, from, how, given.any_form(any_format(given)));
        }
    });
}

/// With no NaN or infinity, since the payload of a computed NaN differs from chip to chip.
TEST(CpuAndDevice, AgreeOnSortsAndSumsOfDuplicates)
{
    for_each_seed(1, [](std::uint64_t seed) {
        random_case given(seed);
        coo_matrix a = reference::gather(reference::to_coo(given.a), generate::permutation(given.a.entries(), seed));
        const std::int64_t rows = given.roll.size_up_to(a.rows);
        const std::int64_t columns = given.roll.size_up_to(std::min<std::int64_t>(a.columns, 1'000'000));
        for (std::int64_t i = 0; i < a.entries(); ++i) {
            a.row_indices[i] %= rows;
            a.column_indices[i] %= columns;
        }
        a.columns = columns;
        for (const sprocket_assembly assembly : {SPROCKET_ASSEMBLE_SUM, SPROCKET_ASSEMBLE_SORT}) {
            rule how = given.roll.one_in(2) ? rule() : rule().conjugate_transpose();
            how.assembly = assembly;
            const form from = given.any_form(SPROCKET_COO);
            expect_agreement(a, from, how, given.any_form(given.roll.pick({SPROCKET_CSR, SPROCKET_CSC, SPROCKET_COO})));
        }
    });
}

} // namespace
} // namespace clients::tests
