// The largest overall, where the cut falls among ties.
#include "tests/support/conversions.hpp"

#include <algorithm>
#include <cmath>

namespace clients::tests {
namespace {

using generate::content;
using sprocket::rule;
using std::int64_t;

std::vector<form> sources(sprocket_value_type type)
{
    std::vector<form> all = {form(SPROCKET_CSR, type), form(SPROCKET_DENSE, type), form(SPROCKET_DENSE, type)};
    all.back().order = SPROCKET_COLUMN_MAJOR;
    return all;
}

/// Its magnitudes are distinct and below 1, but for every `step`-th, which is `tied`.
coo_matrix with_ties(int64_t rows, int64_t columns, int64_t step, double tied)
{
    coo_matrix a = sorted_matrix({"full", rows, columns, [=](int64_t) { return columns; }}, SPROCKET_FLOAT32);
    const index_list ranks = generate::permutation(a.entries(), 1);
    for (int64_t i = 0; i < a.entries(); ++i) {
        const double magnitude = i % step == 0 ? tied : std::ldexp(static_cast<double>(2 * ranks[i] + 1), -24);
        a.values[i] = i % 3 == 0 ? -magnitude : magnitude;
    }
    return a;
}

int64_t count_above(const coo_matrix& a, double magnitude)
{
    return std::count_if(a.values.begin(), a.values.end(), [=](number v) { return std::abs(v.real()) > magnitude; });
}

TEST(native_largest, keeps_none_some_or_all_of_the_ties)
{
    int turn = 0;
    for (const int64_t step : {1, 2, 1999}) {
        for (const double tied : {0.0, 0x1p-10}) {
            // One block ranks the smaller on a GPU.
            const coo_matrix a = with_ties((step == 2) == (tied == 0) ? 70 : 220, 301, step, tied);
            const int64_t ties = (a.entries() - 1) / step + 1;
            for (const int64_t kept : {int64_t{0}, int64_t{1}, ties / 2, ties}) {
                for (const form& from : sources(SPROCKET_FLOAT32)) {
                    ++turn;
                    expect_conversion(a, from.varied(turn), rule().keep_largest(count_above(a, tied) + kept),
                                      form(SPROCKET_CSR).varied(-turn), static_cast<way>(turn / 5 % ways));
                }
            }
        }
    }
}

TEST(native_largest, cuts_among_ties_and_nans_of_every_type)
{
    int turn = 0;
    for (int each = SPROCKET_PATTERN + 1; each <= last_value_type; ++each) {
        const auto type = static_cast<sprocket_value_type>(each);
        for (const content kind : {content::ties, content::special}) {
            const coo_matrix a = sorted_matrix(generate::ragged("tiles", 41, 290, 200), type, kind);
            for (const form& from : sources(type)) {
                ++turn;
                expect_conversion(a, from.varied(turn), rule().keep_largest(kind == content::ties ? 4000 : 30),
                                  form(SPROCKET_COO, type), static_cast<way>(turn % ways));
            }
        }
    }
}

TEST(native_largest, takes_the_number_of_entries_from_the_device)
{
    const coo_matrix a = scrambled_matrix(generate::ragged("tiles", 90, 200, 120), SPROCKET_FLOAT32, content::ties);
    const rule merged = rule().assemble(SPROCKET_ASSEMBLE_LAST);
    const int64_t distinct = expected_result(a, a, form(SPROCKET_COO), merged).entries();
    ASSERT_LT(distinct + 1, a.entries());
    int turn = 0;
    for (const int64_t count : {distinct / 2, distinct - 1, distinct, distinct + 1}) {
        expect_conversion(a, form(SPROCKET_COO), rule(merged).keep_largest(count), form(SPROCKET_CSR),
                          static_cast<way>(turn++));
    }
}

TEST(native_largest, ranks_the_ties_of_a_source_large_enough_to_sample)
{
    constexpr double tied = 0x1p-7;
    const std::vector<form> forms = sources(SPROCKET_FLOAT32);
    for (const int64_t step : has_gpu() ? index_list{2, 50021} : index_list{50021}) {
        const coo_matrix a = with_ties(1030, 2050, step, tied);
        const int64_t count = count_above(a, tied) + a.entries() / step / 2;
        for (auto from = has_gpu() ? forms.begin() : forms.end() - 1; from != forms.end(); ++from) {
            expect_conversion(a, *from, rule().keep_largest(count), form(SPROCKET_CSR), way::convert);
        }
    }
}

} // namespace
} // namespace clients::tests
