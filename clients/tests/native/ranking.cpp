// One ranking over several matrices keeps what one over their concatenation would.
#include "tests/support/whole_rule.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

namespace clients::tests {
namespace {

using sprocket::rule;
using std::int64_t;

/// Matrices in one row-major order, so that all their entries in a row are a matrix that the reference can rank.
class model {
public:
    model(dice& roll, sprocket_value_type type, int count, int64_t first_rows = 0, bool is_dense = false) : type_(type)
    {
        for (int i = 0; i < count; ++i) {
            coo_matrix& a =
                hosts_.emplace_back(coo_matrix{i == 1 ? 0 : roll.size_up_to(count > 9 ? 3 : 30), roll.size_up_to(40)});
            a = i == 0 && first_rows != 0 ? coo_matrix{first_rows, 101} : a;
            const form how =
                form(is_dense ? SPROCKET_DENSE : roll.pick({SPROCKET_DENSE, SPROCKET_CSR, SPROCKET_COO}), type)
                    .varied(i);
            for (int64_t k = 0; k < a.rows * a.columns; k += how.format == SPROCKET_DENSE ? 1 : 1 + roll.below(3)) {
                a.row_indices.push_back(k / a.columns);
                a.column_indices.push_back(k % a.columns);
            }
            a.values = draw_values(roll, a.entries(), type, true);
            all_.insert(all_.end(), a.values.begin(), a.values.end());
            matrices.emplace_back(a, how);
        }
    }

    reference::whole_result ranked_by(const rule& how) const
    {
        const auto n = static_cast<int64_t>(all_.size());
        coo_matrix row{1, n, index_list(n)};
        for (int64_t i = 0; i < n; ++i) {
            row.column_indices.push_back(i);
            row.values.emplace_back(static_cast<double>(i));
        }
        form source(SPROCKET_COO, type_);
        source.rows = 1;
        source.columns = n;
        return reference::convert(row, all_, source, reference::whole_rule{how}, SPROCKET_COO);
    }

    coo_matrix kept_of(std::size_t i, const reference::whole_result& all) const
    {
        int64_t first = 0;
        std::for_each_n(hosts_.begin(), i, [&](const coo_matrix& a) { first += a.entries(); });
        index_list kept;
        for (const reference::traced_entry& e : all.entries) {
            if (e.column >= first && e.column < first + hosts_[i].entries()) {
                kept.push_back(e.column - first);
            }
        }
        return reference::gather(hosts_[i], kept);
    }

    /// Prunes matrix i as `member` of `ranking`: in place if it is dense, and otherwise to COO.
    void expect_pruned(std::size_t i, const sprocket::ranking& ranking, int64_t member,
                       const reference::whole_result& all) const
    {
        const coo_matrix expected = kept_of(i, all);
        const device_matrix separate(expected.rows, expected.columns, form(SPROCKET_COO, type_), expected.entries());
        const device_matrix& target = matrices[i].view.format == SPROCKET_DENSE ? matrices[i] : separate;
        sprocket::plan(test_context(), matrices[i].view, rule().keep_ranked(ranking.get(), member), target.view)
            .fill(target.view);
        EXPECT_TRUE(target.holds(expected)) << " of matrix " << i;
    }

    std::deque<device_matrix> matrices;

private:
    sprocket_value_type type_;
    std::vector<coo_matrix> hosts_;
    number_list all_;
};

/// As so many processes would, each with a run of the matrices, and the first with none.
void expect_ranking(const model& m, const rule& how, sprocket_value_type score_type, std::size_t processes)
{
    const std::size_t each = (m.matrices.size() + processes - 1) / processes;
    std::vector<sprocket::ranking> rankings;
    std::generate_n(std::back_inserter(rankings), processes + 1,
                    [&] { return sprocket::ranking(test_context(), how, score_type); });
    std::vector<sprocket_ranking_state> states(rankings.size());
    while (states[0].is_finished == 0) {
        // The second process adds all its matrices in one call.
        std::vector<sprocket_member> members;
        for (std::size_t i = 0; i < m.matrices.size(); ++i) {
            i < each ? members.push_back({&m.matrices[i].view, nullptr})
                     : rankings[1 + i / each].add(m.matrices[i].view);
        }
        sprocket::check(sprocket_ranking_add_all(rankings[1].get(), members.data(), static_cast<int64_t>(each)));
        std::vector<int64_t*> histograms(rankings.size());
        int64_t size = 0;
        std::vector<int64_t> sum(4096);
        for (std::size_t p = 0; p < rankings.size(); ++p) {
            sprocket::check(sprocket_ranking_histogram(rankings[p].get(), &histograms[p], &size));
            std::transform(histograms[p], histograms[p] + size, sum.begin(), sum.begin(), std::plus<>());
        }
        for (std::size_t p = 0; p < rankings.size(); ++p) {
            std::copy_n(sum.begin(), size, histograms[p]);
            states[p] = rankings[p].end_pass();
        }
    }
    int64_t ties = 0;
    for (std::size_t p = 0; p < rankings.size(); ++p) {
        sprocket::check(sprocket_ranking_set_earlier_ties(rankings[p].get(), ties));
        ties += states[p].own_ties;
    }
    const reference::whole_result expected = m.ranked_by(how);
    EXPECT_EQ(states[0].kept, static_cast<int64_t>(expected.entries.size()));
    EXPECT_TRUE(std::isnan(states[0].cut) || states[0].cut == expected.cuts[0]) << states[0].cut;
    for (std::size_t i = 0; i < m.matrices.size(); ++i) {
        m.expect_pruned(i, rankings[1 + i / each], static_cast<int64_t>(i % each), expected);
    }
}

TEST(native_ranking, keeps_what_a_ranking_of_the_concatenation_keeps)
{
    dice roll(3);
    for (int each = SPROCKET_FLOAT16; each <= SPROCKET_UINT64 && !HasFailure(); ++each) {
        const auto type = static_cast<sprocket_value_type>(each);
        for (int by = 0; by <= SPROCKET_SMALLEST_VALUE && format_of(type).parts == 1; ++by) {
            SCOPED_TRACE(testing::Message() << format_of(type).name << " by " << by);
            rule how = roll.one_in(2) ? rule().drop_share(roll.pick({0.0, 0.5, 0.9, 1.0}))
                                      : rule().keep_largest(roll.size_up_to(900));
            const sprocket_value_type score_type = roll.one_in(4) ? SPROCKET_FLOAT64 : type;
            expect_ranking(model(roll, type, 5), how.favour(static_cast<sprocket_score>(by)), score_type,
                           1 + roll.below(3));
        }
    }
    expect_ranking(model(roll, SPROCKET_BFLOAT16, 70), rule().drop_share(0.5), SPROCKET_BFLOAT16, 1);
}

TEST(native_ranking, counts_a_matrix_of_several_tiles_beside_small_ones)
{
    dice roll(5);
    for (const auto type : {SPROCKET_BFLOAT16, SPROCKET_FLOAT32, SPROCKET_FLOAT64, SPROCKET_UINT8, SPROCKET_INT16}) {
        SCOPED_TRACE(format_of(type).name);
        expect_ranking(model(roll, type, 4, 701), rule().drop_share(0.4), type, 1);
    }
}

/// More than share a launch. Some end within a chunk, or have gaps.
TEST(native_ranking, prunes_dense_matrices_in_place_as_their_own_plans_would)
{
    dice roll(7);
    for (const auto type : {SPROCKET_BFLOAT16, SPROCKET_FLOAT32, SPROCKET_FLOAT64, SPROCKET_INT8}) {
        SCOPED_TRACE(format_of(type).name);
        const model m(roll, type, 40, 91, true);
        std::vector<sprocket_matrix> layers;
        layers.reserve(m.matrices.size());
        for (const device_matrix& a : m.matrices) {
            layers.push_back(a.view);
        }
        const rule how = rule().drop_share(0.6);
        sprocket::ranking ranking(test_context(), how, type);
        EXPECT_TRUE(fails(sprocket_ranking_prune(ranking.get(), nullptr, 0), SPROCKET_INVALID_ARGUMENT, "finished"));
        ranking.rank(layers);
        EXPECT_TRUE(fails(sprocket_ranking_prune(ranking.get(), nullptr, 0), SPROCKET_INVALID_ARGUMENT, "count"));
        ranking.prune(layers);
        const reference::whole_result expected = m.ranked_by(how);
        for (std::size_t i = 0; i < m.matrices.size(); ++i) {
            EXPECT_TRUE(m.matrices[i].holds(m.kept_of(i, expected))) << " of matrix " << i;
        }
    }
}

TEST(native_ranking, changes_no_matrix_if_it_refuses_one)
{
    const device_matrix a({1, 2, {0, 0}, {0, 1}, {1, 4}}, form(SPROCKET_DENSE));
    const device_matrix b({1, 2, {0, 0}, {0, 1}, {2, 3}}, form(SPROCKET_DENSE));
    const device_matrix sparse({1, 2, {0, 0}, {0, 1}, {2, 3}}, form(SPROCKET_CSR));
    sprocket::ranking ranking(test_context(), rule().keep_largest(2), SPROCKET_FLOAT32);
    ranking.rank(std::vector<sprocket_matrix>{a.view, b.view});

    sprocket_matrix narrower = b.view;
    narrower.columns = 1;
    sprocket_matrix without_values = b.view;
    without_values.values = nullptr;
    sprocket_matrix traced = b.view;
    traced.origins = static_cast<int64_t*>(b.view.values);
    const rule with_keep = rule().keep_largest(1);
    const rule by_itself = rule().score_by(static_cast<const float*>(b.view.values));
    const sprocket_member refused[] = {{nullptr, nullptr},         {&sparse.view, nullptr}, {&narrower, nullptr},
                                       {&without_values, nullptr}, {&traced, nullptr},      {&b.view, &with_keep},
                                       {&b.view, &by_itself}};
    for (const sprocket_member& second : refused) {
        SCOPED_TRACE(&second - refused);
        const sprocket_member members[] = {{&a.view, nullptr}, second};
        EXPECT_TRUE(fails(sprocket_ranking_prune(ranking.get(), members, 2), SPROCKET_INVALID_ARGUMENT, ""));
        EXPECT_TRUE(a.holds({1, 2, {0, 0}, {0, 1}, {1, 4}}));
    }
}

/// The zeros that the first leaves would be the best entries of the second.
TEST(native_ranking, keeps_of_shared_values_what_both_matrices_keep)
{
    const device_matrix a({1, 4, {0, 0, 0, 0}, {0, 1, 2, 3}, {2, 9, 1, 2}}, form(SPROCKET_DENSE));
    const std::vector<sprocket_matrix> twice{a.view, a.view};
    sprocket::ranking ranking(test_context(), rule().keep_largest(5).favour(SPROCKET_SMALLEST_MAGNITUDE),
                              SPROCKET_FLOAT32);
    ranking.rank(twice);
    ranking.prune(twice);
    EXPECT_TRUE(a.holds({1, 4, {0, 0}, {0, 2}, {2, 1}}));
}

TEST(native_ranking, has_added_the_members_before_one_that_fails)
{
    const device_matrix a({1, 2, {0, 0}, {0, 1}, {1, 2}}, form(SPROCKET_DENSE));
    const sprocket_member members[] = {{&a.view, nullptr}, {nullptr, nullptr}, {&a.view, nullptr}};
    sprocket::ranking ranking(test_context(), rule().keep_largest(1), SPROCKET_FLOAT32);
    EXPECT_TRUE(fails(sprocket_ranking_add_all(ranking.get(), nullptr, 1), SPROCKET_INVALID_ARGUMENT, "members"));
    EXPECT_TRUE(fails(sprocket_ranking_add_all(ranking.get(), members, 3), SPROCKET_INVALID_ARGUMENT, "matrix"));
    EXPECT_EQ(ranking.end_pass().entries, 2);
}

TEST(native_ranking, takes_the_rule_of_each_matrix)
{
    const device_matrix a({2, 2, {0, 0, 1, 1}, {0, 1, 0, 1}, {1, 8, 2, 9}}, form(SPROCKET_CSR));
    const device_matrix b({1, 3, {0, 0, 0}, {0, 1, 2}, {1, 2, 3}}, form(SPROCKET_DENSE, SPROCKET_FLOAT16));
    const guarded factors(value_image({7, 1, 1}, SPROCKET_FLOAT32));
    rule of_a = rule().on_diagonal(SPROCKET_DIAGONAL_KEEP);
    rule of_b = rule().scale_by<float>(nullptr, factors);
    sprocket::ranking ranking(test_context(), rule().keep_largest(2), SPROCKET_FLOAT32);
    sprocket_ranking_state state{};
    while (state.is_finished == 0) {
        ranking.add(a.view, of_a);
        ranking.add(b.view, of_b);
        state = ranking.end_pass();
    }
    EXPECT_EQ(state.entries, 5);
    EXPECT_EQ(state.cut, 7);
    const sprocket_member members[] = {{&a.view, nullptr}, {&b.view, nullptr}};
    EXPECT_TRUE(fails(sprocket_ranking_prune(ranking.get(), members, 2), SPROCKET_INVALID_ARGUMENT, "not dense"));
    const device_matrix kept(2, 2, form(SPROCKET_CSR), 3);
    sprocket::plan(test_context(), a.view, of_a.keep_ranked(ranking.get(), 0), kept.view).fill(kept.view);
    sprocket::plan(test_context(), b.view, of_b.keep_ranked(ranking.get(), 1), b.view).fill(b.view);
    EXPECT_TRUE(kept.holds({2, 2, {0, 0, 1}, {0, 1, 1}, {1, 8, 9}}));
    EXPECT_TRUE(b.holds({1, 3, {0}, {0}, {1}}));
}

TEST(native_ranking, refuses_passes_that_differ_and_calls_out_of_turn)
{
    const auto refused = [](sprocket_status status, const char* words) {
        return fails(status, SPROCKET_INVALID_ARGUMENT, words);
    };
    const device_matrix a({1, 2, {0, 0}, {0, 1}, {1, 2}}, form(SPROCKET_DENSE));
    const device_matrix changed({1, 2, {0, 0}, {0, 1}, {1, 64}}, form(SPROCKET_DENSE));
    sprocket_ranking* none = nullptr;
    const rule with_blocks = rule().keep_largest(1).in_blocks(2, 2);
    EXPECT_TRUE(
        refused(sprocket_ranking_create(test_context().get(), &with_blocks, SPROCKET_FLOAT32, &none), "does not read"));

    sprocket::ranking ranking(test_context(), rule().keep_largest(1), SPROCKET_FLOAT32);
    const rule ranked = rule().keep_ranked(ranking.get(), 0);
    EXPECT_TRUE(refused(sprocket_ranking_add(ranking.get(), &a.view, &ranked), "rule.keep"));
    ranking.add(a.view);
    sprocket_ranking_state state = ranking.end_pass();
    sprocket_plan* plan = nullptr;
    EXPECT_TRUE(refused(sprocket_plan_create(test_context().get(), &a.view, &ranked, &a.view, &plan), "not finished"));
    EXPECT_TRUE(refused(sprocket_ranking_end_pass(ranking.get(), &state), "fewer matrices"));
    ranking.add(changed.view);
    EXPECT_TRUE(refused(sprocket_ranking_add(ranking.get(), &a.view, nullptr), "in this place"));
    EXPECT_TRUE(refused(sprocket_ranking_end_pass(ranking.get(), &state), "have changed"));
}

} // namespace
} // namespace clients::tests
