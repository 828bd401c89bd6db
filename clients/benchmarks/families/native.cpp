// What only the native API does: capacity, N:M, dense to dense, top-k per row and refresh.
#include "benchmarks/checks.hpp"
#include "benchmarks/families.hpp"
#include "benchmarks/native_api.hpp"

#include <vector>

namespace bench {
namespace {

using sprocket::rule;

void dense_with_capacity(const input& input, contest& contest)
{
    const host_csr& sparse = input.host;
    const device_buffer a(with_zeros(sparse, dense_order::row_major).values.words);
    contest.set_bytes(a.bytes() + input.device.bytes());
    contest.run_sprocket([&](trial& trial) {
        device_csr c(sparse.rows, sparse.columns, input.type);
        c.allocate(sparse.entries());
        const device_buffer outcome(sizeof(sprocket_outcome));
        const auto source = typed(sprocket::dense<void>(c.rows, c.columns, nullptr), native_type(c.type), a);
        sprocket::plan plan = planned(trial, source, rule(), view_of(c));
        trial.time([&] { plan.convert(view_of(c), outcome.get()); }, [&] { c.poison(); });
        const sprocket_outcome expected{c.entries, 0};
        expect(outcome.equals(&expected), "the outcome is wrong");
        expect_entries(c, fingerprint_of(sparse));
    });
}

/// Half of each group stays. To CSR, from finite random bits in the shape of the input, cut to whole groups.
template <class Bits, sprocket_value_type Type, int Group>
void half_of_each_group(const input& input, contest& contest)
{
    const int rows = input.host.rows;
    const int columns = std::max(input.host.columns / Group, 1) * Group;
    const std::int64_t size = std::int64_t{rows} * columns;
    constexpr Bits sign = Bits{1} << (8 * sizeof(Bits) - 1);
    const host_array<Bits> elements(size);
    const host_array<Bits> kept(size / 2);
    const host_array<int> kept_columns(size / 2);
    const host_array<int> offsets(rows + 1);
    parallel_for(rows + 1, [&](std::int64_t row) { offsets[row] = static_cast<int>(row * columns / 2); });
    parallel_for(size / Group, [&](std::int64_t group) {
        const std::int64_t first = group * Group;
        Bits magnitudes[Group];
        for (int k = 0; k < Group; ++k) {
            elements[first + k] = static_cast<Bits>(mix(first + k) & ~std::uint64_t{sign >> 1});
            magnitudes[k] = elements[first + k] % sign;
        }
        std::int64_t to = first / 2;
        for (int k = 0; k < Group; ++k) {
            int ahead = 0;
            for (int j = 0; j < Group; ++j) {
                ahead += magnitudes[j] + (j < k ? 1U : 0U) > magnitudes[k] ? 1 : 0;
            }
            if (ahead < Group / 2) {
                kept[to] = elements[first + k];
                kept_columns[to++] = static_cast<int>(first % columns + k);
            }
        }
    });
    const device_buffer a(elements);
    contest.set_bytes(a.bytes() + kept.bytes() + kept_columns.bytes() + offsets.bytes());

    contest.run_sprocket([&](trial& trial) {
        const device_buffer c[] = {device_buffer(offsets.bytes()), device_buffer(kept_columns.bytes()),
                                   device_buffer(kept.bytes())};
        const auto target =
            typed(sprocket::csr<void, int, int>(rows, columns, size / 2, c[0].get(), c[1].get()), Type, c[2]);
        const auto source = typed(sprocket::dense<void>(rows, columns, nullptr), Type, a);
        time_fill(trial, source, rule().keep_n_of_m(Group / 2, Group), target,
                  [&] { std::for_each(c, c + 3, std::mem_fn(&device_buffer::poison)); });
        expect_equal(c[0], offsets, "offsets");
        expect_equal(c[1], kept_columns, "column indices");
        expect_equal(c[2], kept, "values");
    });
}

/// By the threshold that leaves the input's entries.
void dense_to_dense(const input& input, contest& contest)
{
    const host_dense expected = with_zeros(input.host, dense_order::row_major);
    const host_values full = host_values::uninitialised(input.type, expected.size());
    parallel_entries(expected, [&](std::int64_t index, int row, int column) { full.draw(index, row, column); });
    const device_buffer a(full.words);
    const device_buffer c(a.bytes());
    contest.set_bytes(a.bytes() + c.bytes());
    contest.run_sprocket([&](trial& trial) {
        time_fill(trial, view_of(expected, a), rule().keep_above(threshold_keeping(input.kept_share, input.type)),
                  view_of(expected, c), [&] { c.poison(); });
        expect_equal(c, expected.values.words, "elements");
    });
}

/// k is half of the mean row.
void top_k_per_row(const input& input, contest& contest)
{
    const host_csr& a = input.host;
    const int k = std::max(1, a.entries() / std::max(1, a.rows) / 2);
    const host_array<bool> kept(a.entries());
    parallel_rows(a.rows, [&](std::int64_t row) {
        thread_local std::vector<std::pair<double, int>> ranking;
        ranking.clear();
        for (int entry = a.offsets[row]; entry < a.offsets[row + 1]; ++entry) {
            ranking.emplace_back(-a.values.magnitude(entry), entry);
        }
        const int length = static_cast<int>(ranking.size());
        std::nth_element(ranking.begin(), ranking.begin() + std::min(k, length), ranking.end());
        for (int place = 0; place < length; ++place) {
            kept[ranking[place].second] = place < k;
        }
    });
    const auto expected = summarise<fingerprint>(a, [&](fingerprint& sum, std::int64_t entry, int row, int column) {
        if (kept[entry]) {
            sum.add(a.values.hash(entry, row, column));
        }
    });
    contest.set_bytes(input.device.bytes() + input.device.bytes_with(expected.entries));
    contest.run_sprocket([&](trial& trial) {
        device_csr c(a.rows, a.columns, input.type);
        time_conversion(trial, view_of(input.device), rule().keep_largest_per_row(k), c);
        expect_entries(c, expected);
    });
}

/// A refresh reads and writes values only, and so does its floor.
template <bool Refreshes>
void transposition(const input& input, contest& contest)
{
    const host_csr& a = input.host;
    const auto expected = summarise<fingerprint>(
        a, [&](fingerprint& sum, std::int64_t entry, int i, int j) { sum.add(a.values.hash(entry, j, i)); });
    device_csr t(a.columns, a.rows, input.type);
    t.allocate(a.entries());
    contest.set_bytes(Refreshes ? 2 * t.values.bytes() : input.device.bytes() + t.bytes());
    contest.run_sprocket([&](trial& trial) {
        rule how = rule().transpose();
        how.refreshable = Refreshes ? 1 : 0;
        sprocket::plan plan = planned(trial, view_of(input.device), how, view_of(t));
        if (Refreshes) {
            plan.fill(view_of(t));
            trial.time(
                [&] { sprocket::check(sprocket_refresh(plan.get(), input.device.values.get(), t.values.get())); },
                [&] { t.values.poison(); });
        } else {
            trial.time([&] { plan.fill(view_of(t)); }, [&] { t.poison(); });
        }
        expect_entries(t, expected);
    });
}

} // namespace

std::vector<family> native_families()
{
    return {{"native-dense-capacity", dense_input, dense_with_capacity},
            {"native-2-of-4-float", dense_input, half_of_each_group<std::uint32_t, SPROCKET_FLOAT32, 4>},
            {"native-2-of-4-half", dense_input, half_of_each_group<std::uint16_t, SPROCKET_FLOAT16, 4>},
            {"native-4-of-8-float", dense_input, half_of_each_group<std::uint32_t, SPROCKET_FLOAT32, 8>},
            {"native-16-of-32-float", dense_input, half_of_each_group<std::uint32_t, SPROCKET_FLOAT32, 32>},
            {"native-16-of-32-half", dense_input, half_of_each_group<std::uint16_t, SPROCKET_FLOAT16, 32>},
            {"native-32-of-64-float", dense_input, half_of_each_group<std::uint32_t, SPROCKET_FLOAT32, 64>},
            {"native-dense-to-dense", full_input, dense_to_dense, value_types::real},
            {"native-top-k-per-row", sparse_input, top_k_per_row, value_types::real},
            {"native-transpose", sparse_input, transposition<false>},
            {"native-transpose-refresh", sparse_input, transposition<true>}};
}

} // namespace bench
