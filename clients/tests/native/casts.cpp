// Casts, the extremes of the widest keys, and packed 2:4.
#include "reference/prune.hpp"
#include "reference/rules.hpp"
#include "tests/support/whole_rule.hpp"

#include <algorithm>
#include <cmath>

namespace clients::tests {
namespace {

using sprocket::rule;
using std::int64_t;
using std::uint64_t;

image bits_image(const std::vector<uint64_t>& bits, sprocket_value_type type)
{
    return {type, index_image({bits.begin(), bits.end()}, 0, SPROCKET_INDEX64).bytes};
}

/// What a rule leaves of one row of values, zeros included.
image converted(const image& values, sprocket_value_type type, const rule& how = rule().keep_band(0, INT64_MAX))
{
    const auto count = static_cast<int64_t>(values.bytes.size()) / format_of(values.type).bytes();
    const guarded from(values);
    const guarded to(blank(value_image(number_list(count), type)));
    sprocket_matrix source = sprocket::dense<void>(1, count, from);
    sprocket_matrix target = sprocket::dense<void>(1, count, to);
    source.value_type = values.type;
    target.value_type = type;
    sprocket::plan(test_context(), source, how, target).fill(target);
    return to.download();
}

/// At every exponent that matters to a narrow type, the numbers at and around its ties.
TEST(native_casts, round_to_the_nearest_with_ties_to_even)
{
    number_list values = {0.0,   -0.0,  HUGE_VAL, -HUGE_VAL, std::nan(""), 448.0,
                          464.0, 465.0, 65519.0,  65520.0,   1e300,        5e-324};
    for (int exponent = -152; exponent < 130;
         exponent += std::abs(exponent) < 34 || std::abs(exponent) > 120 ? 1 : 29) {
        for (const int digits : {1, 3, 4, 8, 11, 24}) {
            for (const double tie :
                 {1 + std::ldexp(1.0, -digits), -1 - std::ldexp(3.0, -digits), 2 - std::ldexp(1.0, -digits)}) {
                for (const double near : {tie, std::nextafter(tie, 0), std::nextafter(tie, 2 * tie)}) {
                    values.emplace_back(std::ldexp(near, exponent));
                }
            }
        }
    }
    for (int each = SPROCKET_FLOAT16; each < SPROCKET_UINT64; ++each) {
        const auto type = static_cast<sprocket_value_type>(each);
        if (type == SPROCKET_INT64) {
            continue; // whose extremes a `number` cannot hold
        }
        SCOPED_TRACE(format_of(type).name);
        number_list rounded;
        std::transform(values.begin(), values.end(), std::back_inserter(rounded),
                       [&](number v) { return reference::cast(v, type); });
        const image narrow = value_image(rounded, type);
        EXPECT_TRUE(same_bits(converted(value_image(values, SPROCKET_FLOAT64), type), narrow));
        rounded.erase(std::remove_if(rounded.begin(), rounded.end(), [](number v) { return std::isnan(v.real()); }),
                      rounded.end());
        EXPECT_TRUE(same_bits(converted(value_image(rounded, type), SPROCKET_COMPLEX128),
                              value_image(rounded, SPROCKET_COMPLEX128)));
    }
}

constexpr uint64_t top = uint64_t{1} << 63;

TEST(native_casts, treat_64_bit_integers_exactly)
{
    // The last lies just above a tie of float, and would be that tie as a double.
    const std::vector<uint64_t> bits = {top, top - 1, UINT64_MAX, (uint64_t{1} << 60) + (uint64_t{1} << 36) + 1};
    EXPECT_TRUE(same_bits(converted(bits_image(bits, SPROCKET_INT64), SPROCKET_FLOAT32),
                          value_image({-0x1p63, 0x1p63, -1, 0x1p60 + 0x1p37}, SPROCKET_FLOAT32)));
    EXPECT_TRUE(same_bits(converted(bits_image(bits, SPROCKET_INT64), SPROCKET_UINT64),
                          bits_image({0, top - 1, 0, bits[3]}, SPROCKET_UINT64)));
    EXPECT_TRUE(same_bits(converted(bits_image(bits, SPROCKET_UINT64), SPROCKET_INT64),
                          bits_image({top - 1, top - 1, top - 1, bits[3]}, SPROCKET_INT64)));
    EXPECT_TRUE(same_bits(converted(value_image({1e30, -1e30, NAN, -2.5}, SPROCKET_FLOAT64), SPROCKET_INT64),
                          bits_image({top - 1, top, 0, UINT64_MAX - 1}, SPROCKET_INT64)));
}

TEST(native_scores, rank_the_extremes_of_64_bit_integers)
{
    const auto keeps = [](sprocket_value_type type, const rule& how, const number_list& expected) {
        const image values = bits_image({top - 1, top, UINT64_MAX, top - 1, top, UINT64_MAX, 0}, type);
        return same_bits(converted(values, SPROCKET_BOOL, rule(how).give_ones()), value_image(expected, SPROCKET_BOOL));
    };
    EXPECT_TRUE(keeps(SPROCKET_UINT64, rule().keep_largest(1), {0, 0, 1, 0, 0, 0, 0}));
    EXPECT_TRUE(keeps(SPROCKET_UINT64, rule().keep_above(0x1p63), {0, 0, 1, 0, 0, 1, 0}));
    EXPECT_TRUE(keeps(SPROCKET_UINT64, rule().keep_above(0x1p64), {0, 0, 0, 0, 0, 0, 0}));
    EXPECT_TRUE(keeps(SPROCKET_INT64, rule().keep_largest(1).favour(SPROCKET_LARGEST_VALUE), {1, 0, 0, 0, 0, 0, 0}));
    EXPECT_TRUE(keeps(SPROCKET_INT64, rule().keep_largest(3).favour(SPROCKET_SMALLEST_VALUE), {0, 1, 1, 0, 1, 0, 0}));
    EXPECT_TRUE(
        keeps(SPROCKET_INT64, rule().keep_above(-0x1p63).favour(SPROCKET_LARGEST_VALUE), {1, 0, 1, 1, 0, 1, 1}));
}

TEST(native_scores, keep_no_masked_logit_among_the_largest)
{
    const rule how = sprocket::rule().see_band(INT64_MIN, 2).keep_largest_per_row(2).favour(SPROCKET_LARGEST_VALUE);
    EXPECT_TRUE(same_bits(converted(value_image({-3, -INFINITY, 1, 9}, SPROCKET_FLOAT32), SPROCKET_FLOAT32, how),
                          value_image({-3, 0, 1, 0}, SPROCKET_FLOAT32)));
}

/// The values and the positions of a matrix with at most two non-zeros in a group. The order of the words is built as
/// CUTLASS describes it, by moving them, where the library computes each one's place.
std::pair<image, image> packed(const dense_matrix& a, sprocket_value_type type)
{
    // By the non-zeros of a group, with the first in the lowest bit.
    constexpr int code[] = {0xe, 0x8, 0x9, 0x4, 0xe, 0x8, 0x9, 0, 0xe, 0xc, 0xd, 0, 0xe};
    const int64_t groups = 8 / format_of(type).bytes();
    const int64_t strip = int64_t{16} * format_of(type).bytes();
    number_list values;
    dense_matrix words{a.rows, a.columns / 4 / groups, number_list(a.rows * a.columns / 4 / groups)};
    for (int64_t group = 0; group < a.rows * a.columns / 4; ++group) {
        const number* const four = &a.values[4 * group];
        const int two =
            code[int{four[0] != 0.0} + 2 * int{four[1] != 0.0} + 4 * int{four[2] != 0.0} + 8 * int{four[3] != 0.0}];
        values.insert(values.end(), {four[two % 4], four[two / 4]});
        const int64_t row = 4 * group / a.columns;
        const int64_t moved = row / strip * strip + row % 8 * (strip / 8) + row % strip / 8;
        words.at(moved, group / groups % words.columns) += std::ldexp(two, static_cast<int>(4 * (group % groups)));
    }
    number_list listed;
    for (int64_t column = 0; column < words.columns; column += 2) {
        for (int64_t row = 0; row < words.rows; row += 2) {
            listed.insert(listed.end(), {words.at(row, column), words.at(row + 1, column), words.at(row, column + 1),
                                         words.at(row + 1, column + 1)});
        }
    }
    return {value_image(values, type), value_image(listed, groups == 4 ? SPROCKET_UINT16 : SPROCKET_UINT32)};
}

void expect_packed(const form& from, sprocket_value_type type, sprocket_score by, dice& roll)
{
    SCOPED_TRACE(from.name() + " to " + format_of(type).name);
    coo_matrix a = reference::to_coo(reference::all_elements({64, 128, number_list(int64_t{64} * 128)}));
    coo_matrix positions = a;
    a.values = draw_values(roll, a.entries(), from.value_type);
    for (int64_t i = 0; i < a.entries(); ++i) {
        a.values[i] = roll.one_in(2) ? a.values[i] : 0;
        positions.values[i] = static_cast<double>(i);
    }
    const device_matrix source(a, from);
    const rule how = rule().keep_n_of_m(2, 4).favour(by);
    dense_matrix pruned{a.rows, a.columns, number_list(a.entries())};
    for (const auto& e : reference::convert(positions, a.values, source.view, {how}, SPROCKET_DENSE).entries) {
        pruned.at(e.row, e.column) = reference::cast(e.value, type);
    }
    for (int64_t i = 0; i < a.entries() && from.format == SPROCKET_DENSE && by == SPROCKET_LARGEST_MAGNITUDE; ++i) {
        pruned.values[i] = a.values[i] == 0.0 ? a.values[i] : pruned.values[i]; // packed as it is, with its sign
    }
    const auto [values, words] = packed(pruned, type);
    const guarded found_values(blank(values), from.misaligned);
    const guarded found_words(blank(words));
    sprocket_matrix view = sprocket::packed_2_4<void>(a.rows, a.columns, found_values, found_words);
    view.value_type = type;
    sprocket::plan(test_context(), source.view, how, view).convert(view);
    EXPECT_TRUE(found_values.holds(values));
    EXPECT_TRUE(found_words.holds(words));

    const coo_matrix nonzeros = reference::to_coo(reference::keep_nonzero(reference::all_elements(pruned)));
    const device_matrix back(a.rows, a.columns, form(from.format, type), nonzeros.entries());
    sprocket::plan(test_context(), view, rule(), back.view).fill(back.view);
    EXPECT_TRUE(back.holds(nonzeros));
}

TEST(native_packed_2_4, is_the_layout_of_cutlass_in_both_directions)
{
    dice roll(1);
    for (const sprocket_value_type type : {SPROCKET_FLOAT16, SPROCKET_BFLOAT16, SPROCKET_INT8, SPROCKET_FLOAT8_E4M3}) {
        form from(SPROCKET_DENSE, type);
        expect_packed(from, type, SPROCKET_LARGEST_MAGNITUDE, roll);
        expect_packed(from, type, SPROCKET_LARGEST_VALUE, roll);
        from.order = SPROCKET_COLUMN_MAJOR;
        from.gap = 1;
        from.misaligned = true;
        expect_packed(from, type, SPROCKET_LARGEST_MAGNITUDE, roll);
        expect_packed(form(SPROCKET_CSC), type, SPROCKET_LARGEST_MAGNITUDE, roll);
    }
}

} // namespace
} // namespace clients::tests
