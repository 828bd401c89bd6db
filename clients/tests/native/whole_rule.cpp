// Each field of the rule by itself over the formats, and then seeded combinations of them.
#include "tests/support/whole_rule.hpp"

#include "tests/support/turns.hpp"

namespace clients::tests {
namespace {

using std::int64_t;

struct feature {
    const char* name;
    void (*add)(whole_case&, dice&);
};

sprocket_value_type any_type(dice& roll)
{
    return static_cast<sprocket_value_type>(1 + roll.below(SPROCKET_UINT64));
}

sprocket_value_type any_real_type(dice& roll)
{
    return roll.pick({SPROCKET_FLOAT32, SPROCKET_FLOAT64, SPROCKET_BFLOAT16, SPROCKET_FLOAT16, SPROCKET_FLOAT8_E4M3,
                      SPROCKET_FLOAT8_E5M2});
}

void make_real(whole_case& c, dice& roll)
{
    if (format_of(c.from.value_type).parts == 2) {
        c.from.value_type = c.to.value_type = any_real_type(roll);
    }
}

template <sprocket_keep Keep>
void keep_count(whole_case& c, dice& roll)
{
    c.rule.keep = Keep;
    c.rule.count =
        roll.one_in(10) ? 0 : roll.size_up_to(Keep == SPROCKET_KEEP_LARGEST ? c.rows * c.columns : c.columns);
}

template <sprocket_keep Keep>
void keep_share(whole_case& c, dice& roll)
{
    c.rule.keep = Keep;
    c.rule.sparsity = roll.pick({0.0, 0.3, 0.5, 0.5, 0.9, 1.0});
}

template <sprocket_keep Keep>
void keep_threshold(whole_case& c, dice& roll)
{
    c.rule.keep = Keep;
    c.rule.threshold = roll.pick({0.25, 0.6, 1.0}) * (Keep == SPROCKET_KEEP_ABOVE && roll.one_in(4) ? -1 : 1);
}

void set_band(whole_case& c, dice& roll)
{
    c.rule.lowest_diagonal = roll.one_in(4) ? INT64_MIN : -roll.below(6);
    c.rule.highest_diagonal = roll.below(4);
}

/// Those that find a cut come first, and then the others that take scores.
constexpr int rules_with_cuts = 6;
constexpr int rules_with_scores = 10;
constexpr feature rules[] = {
    {"largest", keep_count<SPROCKET_KEEP_LARGEST>},
    {"largest_per_row", keep_count<SPROCKET_KEEP_LARGEST_PER_ROW>},
    {"largest_per_column", keep_count<SPROCKET_KEEP_LARGEST_PER_COLUMN>},
    {"sparsity", keep_share<SPROCKET_KEEP_SPARSITY>},
    {"sparsity_per_row", keep_share<SPROCKET_KEEP_SPARSITY_PER_ROW>},
    {"sparsity_per_column", keep_share<SPROCKET_KEEP_SPARSITY_PER_COLUMN>},
    {"above", keep_threshold<SPROCKET_KEEP_ABOVE>},
    {"relative", keep_threshold<SPROCKET_KEEP_RELATIVE>},
    {"relative_per_column", keep_threshold<SPROCKET_KEEP_RELATIVE_PER_COLUMN>},
    {"n_of_m",
     [](whole_case& c, dice& roll) {
         c.rule.keep = SPROCKET_KEEP_N_OF_M, c.rule.count = 2, c.rule.group = roll.pick({4, 5});
     }},
    {"stored", [](whole_case&, dice&) {}},
    {"nonzero", [](whole_case& c, dice&) { c.rule.keep = SPROCKET_KEEP_NONZERO; }},
    {"band", [](whole_case& c, dice& roll) { c.rule.keep = SPROCKET_KEEP_BAND, set_band(c, roll); }},
    {"mask", [](whole_case& c, dice&) { c.rule.keep = SPROCKET_KEEP_MASK; }},
};

void favour(whole_case& c, dice& roll)
{
    c.rule.by = roll.pick({SPROCKET_LARGEST_VALUE, SPROCKET_SMALLEST_VALUE, SPROCKET_SMALLEST_MAGNITUDE});
}

void scale(whole_case& c, dice& roll)
{
    c.rule.scale_type =
        roll.pick({SPROCKET_FLOAT32, SPROCKET_FLOAT32, SPROCKET_BFLOAT16, SPROCKET_FLOAT64, SPROCKET_UINT8});
    c.scales_rows = roll.one_in(2);
    c.scales_columns = !c.scales_rows || roll.one_in(2);
}

void judge_blocks(whole_case& c, dice& roll)
{
    make_real(c, roll); // or the order of a sum would show in its rounding
    c.rule.block_height = roll.pick({1, 2, 3});
    c.rule.block_width = roll.pick({1, 2, 4});
}

void see_band(whole_case& c, dice& roll)
{
    if (c.rule.keep != SPROCKET_KEEP_BAND) {
        c.rule.band_side = roll.pick({SPROCKET_INSIDE, SPROCKET_OUTSIDE});
        set_band(c, roll);
    }
}

void see_mask(whole_case& c, dice& roll)
{
    c.rule.mask_side =
        c.rule.keep == SPROCKET_KEEP_MASK ? SPROCKET_BOTH_SIDES : roll.pick({SPROCKET_INSIDE, SPROCKET_OUTSIDE});
}

void select(whole_case& c, dice& roll)
{
    const int64_t which = roll.below(3);
    c.selected_rows = which != 0 ? roll.below(2 * c.rows) : -1;
    c.selected_columns = which != 1 ? roll.below(2 * c.columns) : -1;
    c.rule.selection_type = roll.pick({SPROCKET_INDEX32, SPROCKET_INDEX64});
}

void select_rising(whole_case& c, dice& roll)
{
    select(c, roll);
    c.selected_rows = std::min(c.selected_rows, c.selected_rows / 2);
    c.selected_columns = std::min(c.selected_columns, c.selected_columns / 2);
    c.lists_rise = true;
}

void take_mean(whole_case& c, dice& roll)
{
    c.from.value_type = c.to.value_type =
        roll.one_in(4) ? roll.pick({SPROCKET_COMPLEX64, SPROCKET_COMPLEX128}) : any_real_type(roll);
    c.rule.assembly = SPROCKET_ASSEMBLE_MEAN;
    c.is_scrambled = true;
}

void prune_in_place(whole_case& c, dice& /*roll*/)
{
    c.from.format = SPROCKET_DENSE;
    c.is_in_place = true;
}

/// Those that need a rule with cuts come first, and then those that need one with scores.
constexpr int options_for_cuts = 1;
constexpr int options_for_scores = 5;
constexpr feature options[] = {
    {"cuts", [](whole_case& c, dice&) { c.has_cuts = true; }},
    {"by", favour},
    {"scores",
     [](whole_case& c, dice& roll) {
         c.rule.score_type =
             roll.one_in(2) ? any_real_type(roll) : roll.pick({SPROCKET_INT16, SPROCKET_UINT32, SPROCKET_INT64});
     }},
    {"scales", scale},
    {"blocks", judge_blocks},
    {"band_side", see_band},
    {"mask_side", see_mask},
    {"drop_diagonal", [](whole_case& c, dice&) { c.rule.diagonal = SPROCKET_DIAGONAL_DROP; }},
    {"keep_diagonal", [](whole_case& c, dice&) { c.rule.diagonal = SPROCKET_DIAGONAL_KEEP; }},
    {"lump", [](whole_case& c, dice&) { c.rule.diagonal = SPROCKET_DIAGONAL_LUMP; }},
    {"batch", [](whole_case& c, dice& roll) { c.rule.batch = roll.pick({2, 3}); }},
    {"select", select},
    {"select_rising", select_rising},
    {"symmetric", [](whole_case& c, dice&) { c.rule.symmetric = 1; }},
    {"assembly",
     [](whole_case& c, dice& roll) {
         c.rule.assembly = static_cast<sprocket_assembly>(1 + roll.below(SPROCKET_ASSEMBLE_GREATEST)),
         c.is_scrambled = true;
     }},
    {"mean", take_mean},
    {"cast",
     [](whole_case& c, dice& roll) {
         c.to.value_type = format_of(c.from.value_type).parts == 2
                               ? roll.pick({SPROCKET_COMPLEX64, SPROCKET_COMPLEX128})
                               : any_type(roll);
     }},
    {"pattern", [](whole_case& c,
                   dice&) { c.to.value_type = c.to.format == SPROCKET_DENSE ? c.to.value_type : SPROCKET_PATTERN; }},
    {"ones", [](whole_case& c,
                dice& roll) { c.rule.ones = 1, c.to.value_type = roll.one_in(2) ? SPROCKET_BOOL : any_type(roll); }},
    {"traces", [](whole_case& c, dice&) { c.rule.traces = 1; }},
    {"refresh", [](whole_case& c, dice&) { c.rule.refreshable = 1; }},
    {"transpose", [](whole_case& c,
                     dice& roll) { c.rule.operation = roll.pick({SPROCKET_TRANSPOSE, SPROCKET_CONJUGATE_TRANSPOSE}); }},
    {"in_place", prune_in_place},
};
constexpr int option_count = std::size(options);

int rules_that_take(int option)
{
    return option < options_for_cuts     ? rules_with_cuts
           : option < options_for_scores ? rules_with_scores
                                         : static_cast<int>(std::size(rules));
}

form any_form(dice& roll, sprocket_format format, sprocket_value_type type)
{
    form drawn = form(format, type).varied(static_cast<int>(roll.below(1 << 20)));
    drawn.order = roll.one_in(3) ? SPROCKET_COLUMN_MAJOR : SPROCKET_ROW_MAJOR;
    return drawn;
}

whole_case plain_case(dice& roll, sprocket_format from, sprocket_format to)
{
    const sprocket_value_type type = roll.one_in(2) ? any_type(roll) : roll.pick({SPROCKET_FLOAT32, SPROCKET_BFLOAT16});
    const bool is_wide = roll.one_in(12);
    whole_case c{roll.size_up_to(is_wide ? 4 : 40), is_wide ? 520 + roll.below(300) : roll.size_up_to(50),
                 any_form(roll, from, type), any_form(roll, to, type)};
    c.converts = roll.one_in(2);
    c.is_scrambled = roll.one_in(3);
    return c;
}

/// Gives the case the shape that its rule needs, and leaves out what would make its bits depend on the chip.
void settle(whole_case& c, dice& roll)
{
    reference::whole_rule& rule = c.rule;
    const bool lumps = rule.diagonal == SPROCKET_DIAGONAL_LUMP;
    if (lumps || rule.symmetric != 0) {
        c.rows = c.columns = std::min<int64_t>(c.columns, 50);
        c.selected_rows = c.selected_columns = std::min<int64_t>(std::max(c.selected_rows, c.selected_columns), 60);
    }
    rule.batch = c.selected_rows >= 0 || rule.symmetric != 0 ? 0 : rule.batch;
    if (rule.batch > 1) {
        c.rows = (lumps ? c.rows : c.rows * std::max(rule.block_height, 1)) * rule.batch;
    }
    if (c.is_in_place) {
        c.to = c.from;
        c.is_in_place = c.selected_rows < 0 && c.selected_columns < 0 && rule.symmetric == 0 &&
                        rule.operation == SPROCKET_NO_TRANSPOSE;
    }
    const bool is_inexact = rule.assembly == SPROCKET_ASSEMBLE_MEAN || format_of(c.from.value_type).parts == 2;
    rule.block_height = is_inexact ? 0 : rule.block_height;
    rule.block_width = is_inexact ? 0 : rule.block_width;
    const bool may_stay_unsorted =
        rule.assembly == SPROCKET_ASSEMBLE_NONE &&
        (rule.keep == SPROCKET_KEEP_STORED || rule.keep == SPROCKET_KEEP_BAND || rule.keep == SPROCKET_KEEP_MASK);
    c.is_scrambled = c.is_scrambled && !may_stay_unsorted;
    const bool computes = c.is_scrambled || lumps || rule.symmetric != 0 || c.to.value_type != c.from.value_type;
    c.has_specials = !computes && roll.one_in(3);
}

// A new format goes last, for picks_of.
constexpr sprocket_format sources[] = {SPROCKET_DENSE, SPROCKET_CSR, SPROCKET_COO,       SPROCKET_CSC,
                                       SPROCKET_DENSE, SPROCKET_BSR, SPROCKET_SLICED_ELL};
constexpr sprocket_format targets[] = {SPROCKET_DENSE, SPROCKET_CSR,        SPROCKET_COO,
                                       SPROCKET_BSR,   SPROCKET_DENSE,      SPROCKET_CSR,
                                       SPROCKET_CSC,   SPROCKET_SLICED_ELL, SPROCKET_BLOCKED_ELL};

class whole_rule_option : public testing::TestWithParam<int> {};

TEST_P(whole_rule_option, works_with_every_rule_that_takes_it)
{
    const int option = GetParam();
    const int turns_per_rule = is_thorough() ? 7 : 2;
    int ran = 0;
    int tried = 0;
    for (int rule = 0; rule < rules_that_take(option); ++rule) {
        SCOPED_TRACE(rules[rule].name);
        for (int turn = rule * turns_per_rule; turn < (rule + 1) * turns_per_rule && !HasFailure(); ++turn) {
            for (const sprocket_format from : picks_of(turn, sources, 7)) {
                for (const sprocket_format to : picks_of(option + turn, targets, 9)) {
                    dice roll(turn_of(turn, option, from, to));
                    whole_case c = plain_case(roll, from, to);
                    rules[rule].add(c, roll);
                    options[option].add(c, roll);
                    settle(c, roll);
                    ran += expect_whole_conversion(c, roll) ? 1 : 0;
                    ++tried;
                }
            }
        }
    }
    EXPECT_GE(ran * 3, tried * 2) << "too many were refused";
}

INSTANTIATE_TEST_SUITE_P(native, whole_rule_option, testing::Range(0, option_count),
                         [](const auto& info) { return options[info.param].name; });

TEST(native_whole_rule, any_fields_work_together)
{
    for_each_seed(0, [](std::uint64_t seed) {
        dice roll(seed);
        for (int ran = 0; ran < 20 && !HasFailure();) {
            const sprocket_format from = sources[roll.below(std::size(sources))];
            whole_case c = plain_case(roll, from, targets[roll.below(std::size(targets))]);
            const auto rule = static_cast<int>(roll.below(std::size(rules)));
            std::string names = rules[rule].name;
            rules[rule].add(c, roll);
            for (int option = 0; option < option_count; ++option) {
                if (rule < rules_that_take(option) && roll.one_in(5)) {
                    options[option].add(c, roll);
                    names += std::string(", ") + options[option].name;
                }
            }
            SCOPED_TRACE(names);
            settle(c, roll);
            ran += expect_whole_conversion(c, roll) ? 1 : 0;
        }
    });
}

/// Rows for a team of lanes, a block and the whole chip, with a share that leaves some of them nothing.
TEST(native_whole_rule, rows_of_any_length_drop_a_share_of_scaled_scores)
{
    dice roll(1);
    for (const int64_t columns : {30, 600, 33000}) {
        for (const sprocket_value_type type : {SPROCKET_BFLOAT16, SPROCKET_FLOAT32}) {
            whole_case c{2, columns, form(SPROCKET_DENSE, type), form(SPROCKET_DENSE, type)};
            c.rule.keep = SPROCKET_KEEP_SPARSITY_PER_ROW;
            c.rule.sparsity = 0.5;
            c.rule.scale_type = SPROCKET_FLOAT32;
            c.scales_columns = true;
            EXPECT_TRUE(expect_whole_conversion(c, roll));
            c.from.format = SPROCKET_CSR;
            c.rule.sparsity = type == SPROCKET_FLOAT32 ? 1 : 0.3;
            EXPECT_TRUE(expect_whole_conversion(c, roll));
        }
    }
}

} // namespace
} // namespace clients::tests
