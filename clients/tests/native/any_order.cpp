// With nothing stated, every conversion is right for a source in any order, and refuses or reports a damaged one.
#include "reference/algebra.hpp"
#include "tests/support/captured.hpp"
#include "tests/support/disorder.hpp"
#include "tests/support/turns.hpp"

#include <algorithm>
#include <optional>

namespace clients::tests {
namespace {

using sprocket::rule;
using std::int64_t;

constexpr sprocket_format sparse_formats[] = {SPROCKET_CSR, SPROCKET_CSC, SPROCKET_COO, SPROCKET_BSR,
                                              SPROCKET_SLICED_ELL};
/// Packed 2:4 takes only one rule, and has a test of its own.
constexpr sprocket_format targets[] = {SPROCKET_DENSE, SPROCKET_CSR,        SPROCKET_CSC,        SPROCKET_COO,
                                       SPROCKET_BSR,   SPROCKET_SLICED_ELL, SPROCKET_BLOCKED_ELL};

rule rule_for(sprocket_keep keep, dice& roll)
{
    switch (keep) {
    case SPROCKET_KEEP_STORED: return rule();
    case SPROCKET_KEEP_NONZERO: return rule().keep_nonzero();
    case SPROCKET_KEEP_ABOVE: return rule().keep_above(0.5);
    case SPROCKET_KEEP_RANKED: // what its ranking keeps
    case SPROCKET_KEEP_LARGEST: return rule().keep_largest(roll.size_up_to(400));
    case SPROCKET_KEEP_LARGEST_PER_ROW: return rule().keep_largest_per_row(roll.size_up_to(6));
    case SPROCKET_KEEP_N_OF_M: return rule().keep_n_of_m(2, roll.pick({4, 7}));
    case SPROCKET_KEEP_RELATIVE: return rule().keep_relative(0.5);
    case SPROCKET_KEEP_BAND: return rule().keep_band(-roll.below(20), roll.below(20));
    case SPROCKET_KEEP_MASK: return rule().keep_masked(nullptr);
    case SPROCKET_KEEP_LARGEST_PER_COLUMN: return rule().keep_largest_per_column(roll.size_up_to(6));
    case SPROCKET_KEEP_SPARSITY: return rule().drop_share(0.5);
    case SPROCKET_KEEP_SPARSITY_PER_ROW: return rule().drop_share_per_row(0.5);
    case SPROCKET_KEEP_SPARSITY_PER_COLUMN: return rule().drop_share_per_column(0.5);
    case SPROCKET_KEEP_RELATIVE_PER_COLUMN: return rule().keep_relative_per_column(0.5);
    }
    return rule();
}

bool reads_values(sprocket_keep keep)
{
    return keep != SPROCKET_KEEP_STORED && keep != SPROCKET_KEEP_BAND && keep != SPROCKET_KEEP_MASK;
}

/// One conversion with all that its seed decides.
class any_conversion {
public:
    any_conversion(sprocket_format source, sprocket_keep keep, sprocket_format target, dice& roll)
        : roll_(roll), from_(drawn(source, drawn_type(keep, target))), to_(drawn(target, from_.value_type)),
          how_(rule_for(keep, roll))
    {
        const int64_t entries = roll.one_in(has_gpu() ? 4 : 40) ? 20'000 : roll.size_up_to(600);
        from_.rows = 1 + roll.size_up_to(20 + entries / 40);
        from_.columns = 1 + roll.size_up_to(20 + entries / 10);
        how_.operation = static_cast<sprocket_operation>(roll.below(3));
        if (target != SPROCKET_DENSE && roll.one_in(10)) {
            to_.value_type = SPROCKET_PATTERN;
        }
        how_.refreshable = to_.value_type != SPROCKET_PATTERN && roll.one_in(3) ? 1 : 0;
        if (roll.one_in(6)) {
            how_.assembly = roll.pick({SPROCKET_ASSEMBLE_SUM, SPROCKET_ASSEMBLE_FIRST, SPROCKET_ASSEMBLE_LAST});
        }
        stored_ = random_arrays(from_, entries, static_cast<disorder>(roll.below(disorders)), content(), roll);
        mask_ =
            generate::values(static_cast<int64_t>(stored_.values.size()), SPROCKET_INT8, generate::content::ties, 3);
        if (keep == SPROCKET_KEEP_RANKED) {
            rank();
        }
    }

    std::string name() const
    {
        return (testing::Message() << from_.rows << " x " << from_.columns << ' ' << from_.name() << " to "
                                   << to_.name() << ", keep " << how_.keep << ", assembly " << how_.assembly
                                   << ", operation " << how_.operation << ", refreshable " << how_.refreshable)
            .GetString();
    }

    void expect_result()
    {
        const coo_matrix expected = result_for(stored_.values);
        const int64_t entries = reference::store(expected, to_).entries;
        const int way = static_cast<int>(roll_.below(3));
        running run(*this, stored_, entries + (way == 0 ? 0 : 3), true);
        if (way == 0) {
            ASSERT_EQ(run.plan.count(), entries);
            run.plan.fill(run.target.view);
        } else {
            run.convert(way == 2);
            ASSERT_EQ(download(run.outcome).entries, entries);
            ASSERT_EQ(download(run.outcome).overflow, 0);
            ASSERT_TRUE(run.defect.holds(index_image({SPROCKET_NO_DEFECT})));
        }
        ASSERT_TRUE(run.target.holds(expected));
        if (how_.refreshable != 0) {
            const number_list later =
                generate::values(static_cast<int64_t>(stored_.values.size()), from_.value_type, content(), 77);
            const guarded values(value_image(later, from_.value_type));
            sprocket::check(sprocket_refresh(run.plan.get(), values, run.target.view.values));
            ASSERT_TRUE(run.target.holds(result_for(later))) << " after the refresh";
        }
    }

    void expect_report_of_damage()
    {
        reference::stored_matrix damaged = stored_;
        const sprocket_defect defect = damage(damaged, from_, roll_);
        if (ranking_) {
            const device_matrix member(from_.rows, from_.columns, damaged, from_);
            const sprocket::ranking other(test_context(), rule().keep_largest(1), score_type());
            EXPECT_TRUE(fails(sprocket_ranking_add(other.get(), &member.view, nullptr), SPROCKET_INVALID_MATRIX,
                              " at position "));
        }
        const bool has_pointer = roll_.one_in(2);
        running run(*this, damaged, roll_.pick<int64_t>({0, 5, 2 * stored_.entries}), has_pointer);
        EXPECT_TRUE(fails(sprocket_fill(run.plan.get(), &run.target.view), SPROCKET_INVALID_MATRIX, " at position "));
        EXPECT_TRUE(run.target.is_blank());

        run.convert(roll_.one_in(2));
        const device_matrix sound({1, 1, {0}, {0}, {1}}, form(SPROCKET_COO));
        const auto wait = [&] {
            return sprocket_validate(test_context().get(), &sound.view, SPROCKET_CANONICAL, nullptr);
        };
        if (has_pointer) {
            EXPECT_TRUE(run.defect.holds(index_image({defect})));
        } else {
            EXPECT_TRUE(fails(wait(), SPROCKET_INVALID_MATRIX, "earlier call"));
        }
        EXPECT_EQ(wait(), SPROCKET_SUCCESS);
        EXPECT_TRUE(run.target.holds({run.target.view.rows, run.target.view.columns}));
    }

private:
    /// A plan with its arrays, and half of the time a lent workspace.
    struct running {
        const device_matrix source;
        const device_matrix target;
        const guarded mask;
        const guarded defect{index_image({-1})};
        const guarded outcome{sizeof(sprocket_outcome)};
        std::optional<guarded> workspace;
        const bool needs_warm_run;
        sprocket::plan plan;

        running(any_conversion& c, const reference::stored_matrix& arrays, int64_t capacity, bool has_defect_pointer)
            : source(c.from_.rows, c.from_.columns, arrays, c.from_),
              target(c.transposes() ? c.from_.columns : c.from_.rows, c.transposes() ? c.from_.rows : c.from_.columns,
                     c.to_, capacity),
              mask(value_image(c.how_.keep == SPROCKET_KEEP_MASK ? c.mask_ : number_list(), SPROCKET_INT8)),
              needs_warm_run(c.how_.refreshable != 0),
              plan(test_context(), source.view, pointed(c.planned_rule(), has_defect_pointer), target.view)
        {
            if (c.roll_.one_in(2)) {
                plan.set_workspace(workspace.emplace(plan.workspace_size()), plan.workspace_size());
            }
        }

        rule pointed(rule how, bool has_defect_pointer) const
        {
            how.mask = mask.data();
            how.defect = has_defect_pointer ? static_cast<int*>(defect) : nullptr;
            return how;
        }

        void convert(bool by_graph)
        {
            if (!by_graph || needs_warm_run) {
                plan.convert(target.view, outcome);
            }
            if (by_graph) {
                captured([&] { plan.convert(target.view, outcome); }).replay();
            }
        }
    };

    sprocket_value_type score_type() const
    {
        return from_.value_type == SPROCKET_COMPLEX64    ? SPROCKET_FLOAT32
               : from_.value_type == SPROCKET_COMPLEX128 ? SPROCKET_FLOAT64
                                                         : from_.value_type;
    }

    /// Ranks the source before any damage is done to it.
    void rank()
    {
        const device_matrix source(from_.rows, from_.columns, stored_, from_);
        ranking_.emplace(test_context(), rule().keep_largest(how_.count), score_type());
        do {
            ranking_->add(source.view, rule().assemble(how_.assembly));
        } while (ranking_->end_pass().is_finished == 0);
    }

    rule planned_rule() const
    {
        rule how = how_;
        how.count = ranking_ ? 0 : how.count;
        return ranking_ ? how.keep_ranked(ranking_->get(), 0) : how;
    }

    sprocket_value_type drawn_type(sprocket_keep keep, sprocket_format target)
    {
        const bool needs_values = reads_values(keep) || target == SPROCKET_DENSE;
        const auto type = static_cast<sprocket_value_type>(roll_.below(last_value_type + 1));
        return type == SPROCKET_PATTERN && needs_values ? SPROCKET_FLOAT32 : type;
    }

    form drawn(sprocket_format format, sprocket_value_type type)
    {
        form how = form(format, type).varied(static_cast<int>(roll_.below(1 << 30)));
        how.order = roll_.pick({SPROCKET_ROW_MAJOR, SPROCKET_COLUMN_MAJOR});
        how.slice_height = roll_.one_in(5) ? 0 : how.slice_height;
        return how;
    }

    /// A number cannot hold a large sum of 64-bit integers.
    generate::content content()
    {
        return from_.value_type == SPROCKET_INT64 || roll_.one_in(2) ? generate::content::ties
                                                                     : generate::content::uniform;
    }

    bool transposes() const { return how_.operation != SPROCKET_NO_TRANSPOSE; }

    /// What passes the mask, which looks at the source as it is stored.
    coo_matrix entries_with(const number_list& values) const
    {
        const coo_matrix listed = reference::entry_positions(stored_, from_);
        coo_matrix a{listed.rows, listed.columns};
        for (int64_t i = 0; i < listed.entries(); ++i) {
            const auto position = static_cast<int64_t>(listed.values[i].real());
            if (how_.keep != SPROCKET_KEEP_MASK || mask_[position] != 0.0) {
                a.row_indices.push_back(listed.row_indices[i]);
                a.column_indices.push_back(listed.column_indices[i]);
                a.values.push_back(values[position]);
            }
        }
        return a;
    }

    coo_matrix result_for(const number_list& values) const
    {
        rule spelt_out = how_;
        spelt_out.keep = how_.keep == SPROCKET_KEEP_MASK ? SPROCKET_KEEP_STORED : how_.keep;
        if (how_.assembly == SPROCKET_ASSEMBLE_NONE) {
            const bool sums = reads_values(how_.keep) || to_.format == SPROCKET_DENSE || to_.format == SPROCKET_BSR ||
                              to_.format == SPROCKET_BLOCKED_ELL;
            const bool sorts =
                from_.format == SPROCKET_COO && !std::is_sorted(stored_.row_indices.begin(), stored_.row_indices.end());
            if (!sums && !sorts) {
                return in_stored_order(entries_with(values));
            }
            spelt_out.assembly = sums ? SPROCKET_ASSEMBLE_SUM : SPROCKET_ASSEMBLE_SORT;
        }
        const form listed(from_.format == SPROCKET_CSC ? SPROCKET_CSC : SPROCKET_COO, from_.value_type);
        return expected_result(entries_with(values), entries_with(stored_.values), listed, spelt_out);
    }

    coo_matrix in_stored_order(const coo_matrix& a) const
    {
        index_list kept;
        for (int64_t i = 0; i < a.entries(); ++i) {
            const int64_t diagonal = a.column_indices[i] - a.row_indices[i];
            if (how_.keep != SPROCKET_KEEP_BAND ||
                (diagonal >= how_.lowest_diagonal && diagonal <= how_.highest_diagonal)) {
                kept.push_back(i);
            }
        }
        const coo_matrix result = reference::operated(reference::gather(a, kept), how_.operation);
        return to_.format == SPROCKET_COO ? reference::to_coo(reference::to_csr(result)) : result;
    }

    dice& roll_;
    form from_;
    form to_;
    rule how_;
    reference::stored_matrix stored_;
    number_list mask_;
    std::optional<sprocket::ranking> ranking_;
};

class any_order : public testing::TestWithParam<sprocket_format> {
protected:
    /// Each seed gives each target and rule another type, layout, disorder and way to run.
    static void for_each_conversion(void (any_conversion::*expectation)(), bool (*takes)(int keep))
    {
        const int64_t only = setting("SPROCKET_TEST_SEED", 0);
        const int64_t seeds = only != 0 ? 1 : setting("SPROCKET_TEST_SEEDS", has_gpu() ? 12 : 3);
        for (int64_t seed = only != 0 ? only : 1, left = seeds; left > 0; ++seed, --left) {
            with_seed(seed, [&] {
                for (const sprocket_format target : targets) {
                    for (int keep = SPROCKET_KEEP_STORED; keep <= SPROCKET_KEEP_RANKED && !HasFailure(); ++keep) {
                        if (!takes(keep)) {
                            continue;
                        }
                        dice roll(seed << 16 | turn_of(GetParam(), target, keep));
                        any_conversion each(GetParam(), static_cast<sprocket_keep>(keep), target, roll);
                        SCOPED_TRACE(each.name());
                        (each.*expectation)();
                    }
                }
            });
        }
    }
};

TEST_P(any_order, every_rule_reaches_every_target)
{
    // whole_rule.cpp has the reference for the rules between these, and gives them disordered sources.
    for_each_conversion(&any_conversion::expect_result,
                        [](int keep) { return keep <= SPROCKET_KEEP_MASK || keep == SPROCKET_KEEP_RANKED; });
}

TEST_P(any_order, damage_is_refused_or_reported)
{
    for_each_conversion(&any_conversion::expect_report_of_damage, [](int /*keep*/) { return true; });
}

TEST_P(any_order, packed_2_4_is_right_or_refused)
{
    constexpr int64_t rows = 32;
    constexpr int64_t columns = 64;
    const rule two_of_four = rule().keep_n_of_m(2, 4);
    for (int kind = 0; kind < disorders; ++kind) {
        dice roll(turn_of(GetParam(), kind));
        form from = form(GetParam(), SPROCKET_FLOAT16).varied(kind);
        from.rows = rows;
        from.columns = columns;
        reference::stored_matrix stored =
            random_arrays(from, 900, static_cast<disorder>(kind), generate::content::uniform, roll);
        const guarded values(rows * columns);
        const guarded positions(rows * columns / 8);
        sprocket_matrix packed = form(SPROCKET_PACKED_2_4, SPROCKET_FLOAT16);
        packed.rows = rows;
        packed.columns = columns;
        packed.entries = rows * columns / 2;
        packed.values = values;
        packed.column_indices = positions;

        // The other tests hold a dense target to the reference.
        const device_matrix source(rows, columns, stored, from);
        const device_matrix pruned(rows, columns, form(SPROCKET_DENSE, SPROCKET_FLOAT16), 0);
        const device_matrix unpacked(rows, columns, form(SPROCKET_DENSE, SPROCKET_FLOAT16), 0);
        sprocket::plan(test_context(), source.view, two_of_four, pruned.view).fill(pruned.view);
        sprocket::plan packing(test_context(), source.view, two_of_four, packed);
        kind % 2 == 0 ? packing.fill(packed) : packing.convert(packed);
        sprocket::plan(test_context(), packed, rule(), unpacked.view).fill(unpacked.view);
        EXPECT_TRUE(unpacked.array(3).holds(pruned.array(3).download()));

        const guarded defect(index_image({-1}));
        rule reporting = two_of_four;
        reporting.defect = defect;
        const sprocket_defect made = damage(stored, from, roll);
        const device_matrix damaged(rows, columns, stored, from);
        sprocket::plan refusing(test_context(), damaged.view, reporting, packed);
        EXPECT_TRUE(fails(sprocket_fill(refusing.get(), &packed), SPROCKET_INVALID_MATRIX, " at position "));
        refusing.convert(packed);
        EXPECT_TRUE(defect.holds(index_image({made})));
    }
}

INSTANTIATE_TEST_SUITE_P(native, any_order, testing::ValuesIn(sparse_formats));

} // namespace
} // namespace clients::tests
