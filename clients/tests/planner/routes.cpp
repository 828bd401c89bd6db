// The routes of common conversions, as their explanations show them. Planning needs no device, and so has none here.
#include "model/checks.hpp"
#include "plan/program.hpp"

#include <gtest/gtest.h>
#include <sprocket/sprocket.hpp>

#include <regex>

namespace sprocket::detail {
namespace {

/// Has the fast paths or not, and takes no scratch.
class paper_backend : public backend {
public:
    explicit paper_backend(bool is_fast) : is_fast_(is_fast) {}

    bool has(operation op) const override { return is_fast_ || op <= operation::report; }
    std::size_t scratch_bytes(const step& /*work*/) const override { return 0; }
    void run(context& /*ctx*/, const step& /*work*/) const override { throw std::logic_error("a step ran"); }
    form find_form(context& /*ctx*/, const matrix_view& /*a*/) const override { throw std::logic_error("inspected"); }

    sprocket_finding find_defect(context& /*ctx*/, const matrix_view& /*a*/, sprocket_form /*wanted*/,
                                 int /*stride*/) const override
    {
        throw std::logic_error("validated");
    }

private:
    bool is_fast_;
};

constexpr int64_t entries = 1 << 16;

struct request {
    sprocket_format from;
    form known;
    rule how;
    sprocket_format to;
    bool at_once = false;
    int64_t side = 1024;
    bool is_fast = true;
    bool inner_list_rises = false;

    program compiled() const
    {
        alignas(8) static char never_read;
        sprocket_matrix source = bsr(csr<float, int64_t>(side, side, entries), 2, 2);
        source.offsets = source.row_indices = source.column_indices = source.values = &never_read;
        sprocket_matrix target = source;
        source.format = from;
        target.format = to;
        conversion job = checked_conversion(source, how, target);
        job.source.known = known;
        job.inner_list_rises = inner_list_rises;
        return compile(lower(job), paper_backend(is_fast), at_once);
    }

    /// The explanation on one line.
    std::string route() const
    {
        const std::string text = explain(compiled());
        return std::regex_replace(text.substr(2, text.size() - 3), std::regex("\n  "), "; ");
    }
};

constexpr sprocket_format DENSE = SPROCKET_DENSE;
constexpr sprocket_format CSR = SPROCKET_CSR;
constexpr sprocket_format CSC = SPROCKET_CSC;
constexpr sprocket_format COO = SPROCKET_COO;
constexpr sprocket_format BSR = SPROCKET_BSR;
constexpr form canonical = form::canonical;

std::string route(const request& asked)
{
    return asked.route();
}

TEST(routes, from_dense)
{
    EXPECT_EQ(route({DENSE, canonical, rule(), CSR}), "mark by a threshold; (the count is known); compact -> target");
    EXPECT_EQ(route({DENSE, canonical, rule(), CSC, true}), "filter -> target; (the count is known)");
    EXPECT_EQ(route({DENSE, canonical, rule().keep_n_of_m(2, 4), CSR}), "2:4 -> target");
    EXPECT_EQ(route({DENSE, canonical, rule().keep_n_of_m(2, 4), DENSE}), "2:4 -> target");
    EXPECT_EQ(route({DENSE, canonical, rule().keep_n_of_m(5, 20), CSR}), "N:M -> target");
    EXPECT_EQ(route({DENSE, canonical, rule().keep_n_of_m(16, 32), DENSE}), "N:M -> target");
    EXPECT_EQ(route({DENSE, canonical, rule().keep_n_of_m(32, 64), CSR}),
              "keep the largest 32 of each group -> target");
    EXPECT_EQ(route({DENSE, canonical, rule().keep_largest_per_row(32), CSR}),
              "keep the largest 32 of each row -> target");
    EXPECT_EQ(route({DENSE, canonical, rule().keep_above(1), DENSE}), "zero what is dropped -> target");
    EXPECT_EQ(route({DENSE, canonical, rule().keep_largest(9), COO}),
              "mark the largest 9 of each matrix; compact -> target");
}

TEST(routes, a_back_end_without_fast_paths_gets_the_plain_steps)
{
    EXPECT_EQ(route({DENSE, canonical, rule().keep_n_of_m(2, 4), DENSE, true, 1024, false}),
              "mark the largest 2 of each group; keep marked -> target");
    EXPECT_EQ(route({COO, form::in_range, rule().assemble(SPROCKET_ASSEMBLE_SUM), CSR, false, 1024, false}),
              "sort; copy rows as CSR; mark the first of each position; (the count is known); compact -> target; "
              "list marked; map values, merging duplicates -> target");
}

TEST(routes, from_a_canonical_source_nothing_is_sorted_or_copied_twice)
{
    EXPECT_EQ(route({CSR, canonical, rule(), CSC}), "transpose -> target");
    EXPECT_EQ(route({CSC, canonical, rule(), DENSE}), "pack dense -> target");
    EXPECT_EQ(route({BSR, canonical, rule(), CSR}), "unpack blocks -> target");
    EXPECT_EQ(route({CSR, canonical, rule().keep_above(1), CSR}),
              "mark by a threshold; (the count is known); compact -> target");
    EXPECT_EQ(route({COO, canonical, rule().assemble(SPROCKET_ASSEMBLE_SUM), CSR}),
              "copy rows as CSR -> target; copy columns -> target; map values -> target");
    EXPECT_EQ(route({CSR, canonical, rule(), BSR}),
              "count blocks; (the count is known); copy rows -> target; pack blocks -> target");
    EXPECT_EQ(route({CSR, canonical, rule().allow_refresh(), CSC}),
              "number; transpose -> target; map values -> target");
}

TEST(routes, a_sort_or_a_merge_comes_only_where_its_property_is_missing)
{
    EXPECT_EQ(route({CSR, form::grouped, rule(), CSC}), "transpose -> target");
    EXPECT_EQ(route({COO, form::in_range, rule(), CSC}), "sort to CSR -> target");
    EXPECT_EQ(route({COO, form::grouped, rule().assemble(SPROCKET_ASSEMBLE_SORT), CSR}),
              "copy rows as CSR -> target; sort rows -> target");
    EXPECT_EQ(route({CSR, form::sorted, rule(), DENSE}),
              "mark the first of each position; merge duplicates; pack dense -> target");
    EXPECT_EQ(route({COO, form::in_range, rule().assemble(SPROCKET_ASSEMBLE_SUM), CSR}),
              "sort to CSR; mark the first of each position; (the count is known); merge duplicates -> target");
}

TEST(routes, with_no_wait_both_routes_are_enqueued)
{
    EXPECT_EQ(route({CSR, form::unknown, rule(), CSC, true}),
              "inspect; gate if at least unordered; (the count is known); transpose -> target");
    EXPECT_EQ(route({COO, form::unknown, rule(), CSR, true}),
              "inspect; gate if at least unordered; (the count is known); gate if at most unordered; sort -> target; "
              "join if at least grouped by row -> target; copy rows as CSR -> target");
}

TEST(routes, a_layer_is_pruned_with_no_scores_and_no_indices)
{
    static const float never_read = 0;
    EXPECT_EQ(route({DENSE, canonical, rule().drop_share_per_row(0.5).scale_by<float>(nullptr, &never_read), DENSE}),
              "keep the largest 512 of each row, scaled -> target");
    EXPECT_EQ(
        route({DENSE, canonical, rule().keep_largest_per_row(64).favour(SPROCKET_LARGEST_VALUE).give_ones(), DENSE}),
        "order scores; mark the largest 64 of each row; keep marked -> target");
}

TEST(routes, selected_rows_go_straight_to_the_target)
{
    static const int never_read = 0;
    const request rows{CSR, canonical, rule().select<int>(&never_read, nullptr), CSR};
    EXPECT_EQ(rows.route(), "count selected rows; scan; (the count is known); copy rows -> target; "
                            "copy selected rows -> target");
    EXPECT_LT(rows.compiled().workspace_bytes, entries);
}

TEST(routes, columns_from_a_rising_list_need_no_sort)
{
    static const int never_read = 0;
    request columns{CSR, canonical, rule().select<int>(nullptr, &never_read), CSR};
    columns.inner_list_rises = true;
    EXPECT_EQ(columns.route(), "copy rows as CSR; count copies; scan; (the count is known); write copies -> target");
}

TEST(routes, a_mask_that_is_read_twice_is_not_fused_away)
{
    static double never_written;
    rule drop_all;
    drop_all.keep = SPROCKET_KEEP_SPARSITY_PER_ROW;
    drop_all.sparsity = 1;
    drop_all.cuts = &never_written;
    const std::string steps = route({DENSE, canonical, drop_all, CSR, true});
    EXPECT_EQ(steps.rfind("mark", 0), 0U) << steps;
    EXPECT_EQ(steps.find("filter"), std::string::npos) << steps;
}

TEST(routes, a_vast_matrix_gets_no_offsets)
{
    EXPECT_EQ(route({COO, canonical, rule().transpose(), COO, false, int64_t{1} << 40}), "sort -> target");
}

TEST(placement, dead_buffers_are_used_again_and_live_ones_never_share)
{
    const program work = request{COO, form::unknown, rule().keep_above(1).transpose(), BSR, true}.compiled();
    std::size_t unshared = 0;
    for (const buffer& each : work.buffers) {
        unshared += each.lives_in == home::workspace ? each.bytes : 0;
    }
    EXPECT_LT(work.workspace_bytes, unshared * 3 / 4);

    for (const planned_step& each : work.steps) {
        for_each_buffer(each, [&](buffer_id a) {
            for_each_buffer(each, [&](buffer_id b) {
                if (!(a == b) && work[a].lives_in == home::workspace && work[b].lives_in == home::workspace) {
                    EXPECT_TRUE(work[a].offset + work[a].bytes <= work[b].offset ||
                                work[b].offset + work[b].bytes <= work[a].offset || work[a].bytes == 0 ||
                                work[b].bytes == 0);
                }
            });
        });
    }
}

} // namespace
} // namespace sprocket::detail
