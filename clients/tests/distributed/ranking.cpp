// One ranking across ranks, against one device's on all values side by side.
#include "tests/distributed/world.hpp"

#include <deque>

namespace clients::tests {
namespace {

using sprocket::rule;
using std::int64_t;

using ranking_handle = std::unique_ptr<sprocket_ranking, decltype(&sprocket_ranking_destroy)>;

/// One dense row.
coo_matrix row_of(const number_list& values, int64_t first, int64_t last)
{
    coo_matrix a{1, last - first};
    for (int64_t i = first; i < last; ++i) {
        a.row_indices.push_back(0);
        a.column_indices.push_back(i - first);
        a.values.push_back(values[i]);
    }
    return a;
}

/// This rank's range of the values, as matrices of up to 700.
struct own_shards {
    own_shards(const number_list& values, const index_list& cuts, sprocket_value_type type) : type(type)
    {
        for (int64_t first = cuts[world().rank], end = cuts[world().rank + 1]; first < end; first += 700) {
            firsts.push_back(first);
            const device_matrix& shard =
                shards.emplace_back(row_of(values, first, std::min(first + 700, end)), form(SPROCKET_DENSE, type));
            members.push_back({&shard.view, nullptr});
        }
    }

    sprocket_status rank(sprocket_context* context, const rule& how, const sprocket_group& group = world())
    {
        sprocket_ranking* made = nullptr;
        const sprocket_status status = sprocket_ranking_create_across(
            context, &group, &how, type, members.data(), static_cast<int64_t>(members.size()), &made, &state);
        ranking.reset(made);
        return status;
    }

    sprocket_value_type type;
    index_list firsts;
    std::deque<device_matrix> shards;
    std::vector<sprocket_member> members;
    sprocket_ranking_state state = {};
    ranking_handle ranking{nullptr, sprocket_ranking_destroy};
};

/// The columns of what a rule keeps of one row.
index_list kept_columns(const sprocket_matrix& row, const rule& how)
{
    sprocket_matrix target = sprocket::coo<void, int64_t>(1, row.columns);
    sprocket::plan plan(test_context(), row, how, target);
    target.entries = plan.count();
    const device_array<int64_t> rows(target.entries);
    const device_array<int64_t> columns(target.entries);
    target.row_indices = rows.data();
    target.column_indices = columns.data();
    plan.fill(target);
    check_hip(hipStreamSynchronize(test_stream()));
    return columns.download();
}

TEST(Ranking, KeepsWhatOneDeviceKeepsOfTheJoinedValues)
{
    for (std::uint64_t seed = 1; seed <= 40; ++seed) {
        SCOPED_TRACE(seed);
        dice roll(seed);
        const auto type = roll.pick({SPROCKET_FLOAT32, SPROCKET_FLOAT64, SPROCKET_BFLOAT16, SPROCKET_INT8});
        const auto content =
            roll.pick({generate::content::uniform, generate::content::ties, generate::content::special});
        const int64_t size = roll.pick<int64_t>({1, 9, 5000});
        const number_list values = generate::values(size, type, content, seed);
        rule how = rule().keep_largest(roll.below(size + 2));
        if (roll.one_in(2)) {
            how = rule();
            how.keep = SPROCKET_KEEP_SPARSITY;
            how.sparsity = roll.pick({0.0, 0.3, 0.5, 0.9, 1.0});
        }
        how.by = roll.pick({SPROCKET_LARGEST_MAGNITUDE, SPROCKET_SMALLEST_VALUE});
        const index_list all =
            kept_columns(device_matrix(row_of(values, 0, size), form(SPROCKET_DENSE, type)).view, how);

        const index_list cuts = cuts_of(size, roll);
        own_shards own(values, cuts, type);
        counting_group group(world());
        EXPECT_EQ(own.rank(test_context().get(), how, group), SPROCKET_SUCCESS) << sprocket_last_error();
        EXPECT_EQ(own.state.kept, static_cast<int64_t>(all.size()));
        EXPECT_LT(group.sent_bytes, 200'000);
        index_list found;
        rule ranked;
        ranked.keep = SPROCKET_KEEP_RANKED;
        ranked.ranking = own.ranking.get();
        for (const device_matrix& shard : own.shards) {
            for (const int64_t column : kept_columns(shard.view, ranked)) {
                found.push_back(own.firsts[ranked.member] + column);
            }
            ++ranked.member;
        }
        EXPECT_EQ(found, index_list(std::lower_bound(all.begin(), all.end(), cuts[world().rank]),
                                    std::lower_bound(all.begin(), all.end(), cuts[world().rank + 1])));
    }
}

TEST(RankingFailure, OfOneRankIsReportedByAll)
{
    index_list cuts;
    for (int64_t rank = 0; rank <= world().size; ++rank) {
        cuts.push_back(1000 * rank);
    }
    const number_list values = generate::values(cuts.back(), SPROCKET_FLOAT32, generate::content::uniform, 1);
    const rule how = rule().keep_largest(100);
    with_each_culprit([&](bool is_culprit, const std::string& named) {
        own_shards own(values, cuts, SPROCKET_FLOAT32);
        if (world().size > 1) {
            EXPECT_TRUE(fails(own.rank(test_context().get(), rule().keep_largest(is_culprit ? 5 : 6)),
                              SPROCKET_INVALID_ARGUMENT, "rule.count differs"));
        }
        sprocket_status status = SPROCKET_OUT_OF_MEMORY;
        int request = 0;
        for (; status == SPROCKET_OUT_OF_MEMORY; ++request) {
            watched_context watched;
            watched.refused_request = is_culprit ? request : -1;
            status = own.rank(watched.context.get(), how);
            own.ranking.reset();
            EXPECT_TRUE(status == SPROCKET_SUCCESS || fails(status, SPROCKET_OUT_OF_MEMORY, named));
            EXPECT_EQ(watched.memory.held_bytes, 0U);
        }
        EXPECT_GT(request, 3);
        own.members.back().matrix = is_culprit ? nullptr : own.members.back().matrix;
        EXPECT_TRUE(fails(own.rank(test_context().get(), how), SPROCKET_INVALID_ARGUMENT, named + "matrix is null"));
    });
}

} // namespace
} // namespace clients::tests
