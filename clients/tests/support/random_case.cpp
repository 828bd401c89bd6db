#include "tests/support/random_case.hpp"

#include <algorithm>
#include <cstdlib>

namespace clients::tests {

using std::int64_t;

namespace {

enum class shape_kind { band, mesh, scattered, skewed, few_columns, many_columns, long_and_empty_rows, nearly_full };
constexpr int shape_kinds = 8;

/// Nodes of `unknowns` rows each, coupled in full to the nodes that lie `steps` away.
csr_matrix stencil(int64_t entries, int64_t unknowns, const index_list& steps)
{
    const int64_t nodes = 1 + entries / (unknowns * unknowns * static_cast<int64_t>(steps.size()));
    csr_matrix a{nodes * unknowns, nodes * unknowns};
    for (int64_t row = 0; row < a.rows; ++row) {
        for (const int64_t step : steps) {
            const int64_t node = row / unknowns + step;
            for (int64_t k = 0; k < unknowns && node >= 0 && node < nodes; ++k) {
                a.indices.push_back(node * unknowns + k);
            }
        }
        a.offsets.push_back(static_cast<int64_t>(a.indices.size()));
    }
    return a;
}

generate::shape row_lengths(dice& roll, shape_kind kind, int64_t entries)
{
    const int64_t mean = std::min(entries, roll.size_up_to(200));
    const int64_t rows = 1 + entries / mean;
    const int64_t spread = 2 * mean + roll.size_up_to(4 * rows);
    switch (kind) {
    case shape_kind::skewed:
        return {"", rows, entries / 4 + spread,
                [=](int64_t row) { return entries / 4 / (1 + (row * 1'000'003 + 13) % rows) + row % (mean + 1); }};
    case shape_kind::few_columns: {
        const int64_t columns = roll.size_up_to(9);
        return generate::ragged("", 1 + 3 * entries / (2 * columns), columns, columns);
    }
    case shape_kind::many_columns:
        return generate::ragged("", rows, roll.pick<int64_t>({70'000, 300'000, 20'000'000, INT32_MAX}), mean);
    case shape_kind::long_and_empty_rows: {
        const int64_t long_rows = roll.size_up_to(5);
        const int64_t period = roll.size_up_to(1 + entries / long_rows);
        const int64_t place = roll.below(period);
        return {"", period * long_rows, entries / long_rows + spread,
                [=](int64_t row) { return row % period == place ? entries / long_rows : 0; }};
    }
    case shape_kind::nearly_full: {
        const int64_t columns = roll.size_up_to(entries);
        return {"", 1 + entries / columns, columns, [=](int64_t row) { return columns - (row % 5 == 3 ? 1 : 0); }};
    }
    default: return generate::ragged("", rows, spread, mean);
    }
}

csr_matrix pattern(dice& roll, shape_kind kind, int64_t entries, std::uint64_t seed)
{
    if (kind == shape_kind::band) {
        index_list steps = reference::identity(roll.size_up_to(40));
        const int64_t below = roll.below(static_cast<int64_t>(steps.size()));
        std::transform(steps.begin(), steps.end(), steps.begin(), [=](int64_t step) { return step - below; });
        return stencil(entries, 1, steps);
    }
    if (kind == shape_kind::mesh) {
        const int64_t line = 2 + roll.below(20);
        return stencil(entries, 1 + roll.below(4), {-line * line, -line, -1, 0, 1, line, line * line});
    }
    return generate::sparse(row_lengths(roll, kind, entries), SPROCKET_INT8, generate::columns::sorted,
                            generate::content::uniform, seed);
}

} // namespace

int64_t dice::size_up_to(int64_t most)
{
    const int64_t power = int64_t{1} << below(64 - __builtin_clzll(most));
    return std::min(most, power + below(power));
}

random_case::random_case(std::uint64_t seed, generate::content kind, bool typed)
    : roll(seed), type(static_cast<sprocket_value_type>(typed || roll.one_in(2) ? SPROCKET_FLOAT32 + roll.below(4)
                                                                                : 1 + roll.below(last_value_type)))
{
    const int64_t entries = seed % 7 == 0 ? 45'000 + roll.below(20'000) : roll.size_up_to(8000);
    a = pattern(roll, static_cast<shape_kind>(seed % shape_kinds), entries, seed);
    a.values = generate::values(a.entries(), type, kind, seed);
}

sprocket::rule random_case::any_keep_rule()
{
    using sprocket::rule;
    const int64_t group = roll.pick({2, 4, 4, 7});
    const int64_t diagonal = roll.size_up_to(a.columns) - roll.size_up_to(a.rows);
    switch (roll.below(7)) {
    case 0: return rule().keep_nonzero();
    case 1: return rule().keep_above(a.values.empty() ? 0 : std::fmin(1e15, std::fabs(a.values[0].real())));
    case 2: return rule().keep_relative(roll.pick({0.25, 0.5, 1.0}));
    case 3: return rule().keep_largest(roll.below(a.entries() + 2));
    case 4: return rule().keep_largest_per_row(roll.size_up_to(300));
    case 5: return rule().keep_n_of_m(group / 2, group);
    default: return roll.one_in(2) ? rule().keep_band(diagonal, INT64_MAX) : rule().keep_band(INT64_MIN, diagonal);
    }
}

form random_case::any_form(sprocket_format format)
{
    form how = form(format, type).varied(static_cast<int>(roll.below(1 << 30)));
    how.order = roll.pick({SPROCKET_ROW_MAJOR, SPROCKET_COLUMN_MAJOR});
    if (roll.one_in(2)) {
        how.offset_type = how.index_type = SPROCKET_INDEX32; // the kernels with a speed bar have a form for these
    }
    return how;
}

int64_t setting(const char* name, int64_t otherwise)
{
    const char* const value = std::getenv(name);
    return value != nullptr ? std::stoll(value) : otherwise;
}

bool is_thorough()
{
    return has_gpu() || setting("SPROCKET_TEST_SEED", 0) != 0;
}

void with_seed(std::uint64_t seed, const std::function<void()>& test)
{
    SCOPED_TRACE("replay with SPROCKET_TEST_SEED=" + std::to_string(seed));
    try {
        test();
    } catch (const std::exception& failure) {
        ADD_FAILURE() << failure.what();
    }
}

void for_each_seed(int batch, const std::function<void(std::uint64_t)>& test)
{
    const int64_t only = setting("SPROCKET_TEST_SEED", 0);
    const int64_t count = only != 0 ? 1 : setting("SPROCKET_TEST_SEEDS", has_gpu() ? 56 : 14);
    const int64_t first = only != 0 ? only : 1 + batch * count;
    for (int64_t seed = first; seed < first + count && !testing::Test::HasFailure(); ++seed) {
        with_seed(seed, [&] { test(seed); });
    }
}

} // namespace clients::tests
