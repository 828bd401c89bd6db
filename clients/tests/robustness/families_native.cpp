// Native conversions that between them have every stage, as scripts.
#include "tests/robustness/trial.hpp"

namespace clients::tests {
namespace {

using sprocket::rule;
using std::int64_t;

/// Every other entry twice, in no order.
coo_matrix scrambled(const coo_matrix& a)
{
    index_list order = generate::permutation(a.entries() * 3 / 2, 1);
    for (int64_t& entry : order) {
        entry = entry < a.entries() ? entry : 2 * (entry - a.entries());
    }
    return reference::gather(a, order);
}

void convert(trial& t, sprocket_format from_format, rule how, sprocket_format to_format, way steps)
{
    const form from = t.native(from_format);
    const form to = t.native(to_format);
    const coo_matrix a =
        how.assembly == SPROCKET_ASSEMBLE_NONE ? reference::to_coo(t.a) : scrambled(reference::to_coo(t.a));
    how.threshold = how.keep == SPROCKET_KEEP_ABOVE || how.keep == SPROCKET_KEEP_RELATIVE ? t.threshold : 0;
    how.refreshable = steps >= way::fill_and_refresh ? 1 : 0;
    const coo_matrix expected = expected_result(a, a, from, how);
    const int64_t entries = reference::store(expected, to).entries;
    const device_matrix source(a, from);
    const device_matrix target(expected.rows, expected.columns, to, entries);

    sprocket_plan* plan = nullptr;
    t.run("sprocket_plan_create", {},
          [&] { return sprocket_plan_create(t.context, &source.view, &how, &target.view, &plan); });
    const std::shared_ptr<sprocket_plan> owner(plan, sprocket_plan_destroy);
    if (t.lends_workspace) {
        std::size_t bytes = SIZE_MAX;
        sprocket::check(sprocket_plan_workspace_size(plan, &bytes));
        void* const workspace = t.buffer(bytes);
        t.run("sprocket_plan_set_workspace", {}, [&] { return sprocket_plan_set_workspace(plan, workspace, bytes); });
    }
    if (steps == way::convert || steps == way::convert_and_refresh) {
        const guarded outcome(sizeof(sprocket_outcome));
        t.run("sprocket_convert", arrays_of(source, "source"),
              [&] { return sprocket_convert(plan, &target.view, outcome); });
        EXPECT_EQ(download(outcome).entries, entries);
        EXPECT_EQ(download(outcome).overflow, 0);
    } else {
        // A refreshable plan leaves the count to its fill.
        if (steps == way::count_and_fill) {
            int64_t counted = -1;
            t.run("sprocket_count", arrays_of(source, "source"), [&] { return sprocket_count(plan, &counted); });
            EXPECT_EQ(counted, entries);
        }
        t.run("sprocket_fill", arrays_of(source, steps == way::count_and_fill ? "" : "source"),
              [&] { return sprocket_fill(plan, &target.view); });
    }
    EXPECT_TRUE(target.holds(expected));

    if (how.refreshable != 0) {
        const coo_matrix later = with_values(a, t.type, generate::content::ties, 9);
        const device_matrix changed(later, from);
        t.run("sprocket_refresh", arrays_of(changed),
              [&] { return sprocket_refresh(plan, changed.view.values, target.view.values); });
        EXPECT_TRUE(target.holds(expected_result(later, a, from, how)));
    }
}

family conversion(const char* name, unsigned demands, sprocket_format from, const rule& how, sprocket_format to,
                  way steps)
{
    return {name, demands, [=](trial& t) { convert(t, from, how, to, steps); }};
}

void validate(trial& t)
{
    for (const sprocket_format format : {SPROCKET_CSR, SPROCKET_COO, SPROCKET_BSR, SPROCKET_SLICED_ELL}) {
        const device_matrix a(reference::to_coo(t.a), t.native(format));
        t.run("sprocket_validate", arrays_of(a, "matrix"),
              [&] { return sprocket_validate(t.context, &a.view, SPROCKET_CANONICAL, nullptr); });
    }
}

} // namespace

std::vector<family> native_families()
{
    constexpr sprocket_format dense = SPROCKET_DENSE;
    constexpr sprocket_format csr = SPROCKET_CSR;
    constexpr sprocket_format csc = SPROCKET_CSC;
    constexpr sprocket_format coo = SPROCKET_COO;
    constexpr sprocket_format bsr = SPROCKET_BSR;
    constexpr sprocket_format ell = SPROCKET_SLICED_ELL;
    const rule sum = rule().assemble(SPROCKET_ASSEMBLE_SUM);
    return {
        conversion("dense_to_csr", few_elements, dense, rule(), csr, way::count_and_fill),
        conversion("dense_above_to_coo", few_elements, dense, rule().keep_above(0), coo, way::convert),
        conversion("dense_largest_to_csc", few_elements, dense, rule().keep_largest(20), csc, way::fill_and_refresh),
        conversion("two_of_four", few_elements, dense, rule().keep_n_of_m(2, 4), csr, way::convert),
        conversion("csc_to_dense", few_elements, csc, rule(), dense, way::convert),
        conversion("coo_band_to_dense", few_elements, coo, rule().keep_band(-3, 5), dense, way::convert_and_refresh),
        conversion("csr_above", anything, csr, rule().keep_above(0), csr, way::convert),
        conversion("csr_conjugated", few_columns, csr, rule().conjugate_transpose(), csr, way::count_and_fill),
        conversion("csr_largest_per_row", anything, csr, rule().keep_largest_per_row(3), coo, way::count_and_fill),
        conversion("csr_sorted", anything, csr, rule().assemble(SPROCKET_ASSEMBLE_SORT), csr, way::convert),
        conversion("coo_summed", finite_values, coo, sum, csr, way::fill_and_refresh),
        conversion("coo_relative_to_bsr", anything, coo, rule().keep_relative(0), bsr, way::count_and_fill),
        conversion("bsr_nonzero_to_ell", anything, bsr, rule().keep_nonzero(), ell, way::convert),
        conversion("ell_n_of_m_to_csr", anything, ell, rule().keep_n_of_m(1, 3), csr, way::convert_and_refresh),
        {"validate", anything, validate}};
}

} // namespace clients::tests
