// What must hold for any matrix, tried on those that seeds draw.
#include "tests/robustness/chain.hpp"

namespace clients::tests {
namespace {

using generate::content;
using sprocket::rule;
using std::int64_t;
using std::uint64_t;

bool may_turn(const csr_matrix& a)
{
    return a.columns <= 1'000'000;
}

content content_of(uint64_t seed)
{
    return std::array{content::uniform, content::ties, content::special}[seed % 3];
}

sprocket_format any_format(random_case& given)
{
    const bool may_be_dense = given.a.rows * given.a.columns <= 200'000;
    return given.roll.pick({SPROCKET_CSR, SPROCKET_COO, SPROCKET_BSR, SPROCKET_SLICED_ELL,
                            may_turn(given.a) ? SPROCKET_CSC : SPROCKET_CSR,
                            may_be_dense ? SPROCKET_DENSE : SPROCKET_COO});
}

/// Into arrays of just the counted size.
device_matrix converted(const device_matrix& source, const rule& how, const form& to)
{
    const bool transposes = how.operation != SPROCKET_NO_TRANSPOSE;
    sprocket_matrix shape = static_cast<const sprocket_matrix&>(to);
    shape.rows = transposes ? source.view.columns : source.view.rows;
    shape.columns = transposes ? source.view.rows : source.view.columns;
    sprocket::plan plan(test_context(), source.view, how, shape);
    device_matrix target(shape.rows, shape.columns, to, plan.count());
    plan.fill(target.view);
    return target;
}

TEST(Properties, AChainOfConversionsComesBack)
{
    const session with;
    chain links(with);
    for_each_seed(0, [&](uint64_t seed) { links.run(seed, is_thorough() ? 40 : 4); });
}

TEST(Properties, TransposingTwiceSortsAndKeepsDuplicatesInOrder)
{
    for_each_seed(1, [](uint64_t seed) {
        random_case given(seed, content_of(seed));
        csr_matrix a = generate::shuffle_rows(given.a, seed);
        const int64_t shrink = may_turn(a) ? 1 + given.roll.below(2) : a.columns / 500'000;
        a.columns = a.columns / shrink + 1;
        for (int64_t& column : a.indices) {
            column /= shrink;
        }
        const rule how = given.roll.one_in(2) ? rule().transpose() : rule().conjugate_transpose();
        const device_matrix source(reference::to_coo(a), given.any_form(SPROCKET_CSR));
        const device_matrix once =
            converted(source, how, given.any_form(given.roll.pick({SPROCKET_CSR, SPROCKET_COO})));
        EXPECT_TRUE(
            converted(once, how, given.any_form(SPROCKET_CSR)).holds(reference::to_coo(reference::sort_rows(a))));
    });
}

TEST(Properties, PruningAgainDropsNothing)
{
    for_each_seed(2, [](uint64_t seed) {
        random_case given(seed, content_of(seed));
        const rule how = given.any_keep_rule();
        const form to = given.any_form(given.roll.pick({SPROCKET_CSR, SPROCKET_COO}));
        const device_matrix once = converted({reference::to_coo(given.a), given.any_form(SPROCKET_CSR)}, how, to);
        const device_matrix twice = converted(once, how, to);
        for (int i = 0; i < 4; ++i) {
            EXPECT_TRUE(twice.array(i).holds(once.array(i).download())) << "array " << i << " by rule " << how.keep;
        }
    });
}

TEST(Properties, CountsAgreeWithFillsAndBothWithTheReference)
{
    for_each_seed(3, [](uint64_t seed) {
        random_case given(seed, content_of(seed));
        rule how = given.roll.one_in(3) ? rule() : given.any_keep_rule();
        how.operation =
            may_turn(given.a) && given.roll.one_in(3) ? SPROCKET_CONJUGATE_TRANSPOSE : SPROCKET_NO_TRANSPOSE;
        const form from = given.any_form(any_format(given));
        const form to = given.any_form(any_format(given));
        expect_conversion(reference::to_coo(given.a), from, how, to, static_cast<way>(given.roll.below(ways)));
    });
}

TEST(Properties, EveryFamilyAgreesWithTheReference)
{
    const session with;
    for_each_seed(4, [&](uint64_t seed) {
        random_case given(seed, content_of(seed), true);
        const std::vector<family>& all = all_families();
        for (int repeat = 0; repeat < (is_thorough() ? 6 : 1); ++repeat) {
            settings how = settings::varied(given.type, static_cast<int>(given.roll.below(1 << 30)));
            how.lends_workspace = given.roll.one_in(2);
            std::size_t i = given.roll.below(static_cast<int64_t>(all.size()));
            while (!all[i].takes(given.a, given.type)) {
                i = (i + 1) % all.size();
            }
            all[i].run(with, given.a, how);
        }
    });
}

} // namespace
} // namespace clients::tests
