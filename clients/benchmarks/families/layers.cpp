// Pruning the bfloat16 layers of a model: by scaled magnitudes, to packed 2:4, and all by one ranking.
#include "benchmarks/checks.hpp"
#include "benchmarks/families.hpp"
#include "benchmarks/native_api.hpp"

#include <vector>

namespace bench {
namespace {

using sprocket::bfloat16;
using sprocket::rule;
using std::int64_t;
using std::uint16_t;
using layer = host_array<uint16_t>;

constexpr uint16_t sign = 0x8000;

/// Bell-shaped, like trained weights.
layer draw_layer(int64_t size)
{
    layer weights(size);
    parallel_for(size, [&](int64_t i) {
        const std::uint64_t bits = mix(i);
        const auto weight =
            static_cast<float>(unit_interval(bits) + unit_interval(bits << 21) + unit_interval(bits << 42) - 1.5);
        std::memcpy(&weights[i], reinterpret_cast<const char*>(&weight) + 2, 2);
    });
    return weights;
}

float magnitude_of(uint16_t weight)
{
    const std::uint32_t bits = static_cast<std::uint32_t>(weight % sign) << 16;
    float magnitude = 0;
    std::memcpy(&magnitude, &bits, sizeof bits);
    return magnitude;
}

void half_of_each_row(const input& input, contest& contest)
{
    const int rows = input.host.rows;
    const int columns = input.host.columns;
    const layer weights = draw_layer(int64_t{rows} * columns);
    const host_array<float> scales(columns);
    parallel_for(columns, [&](int64_t column) { scales[column] = static_cast<float>(unit_interval(mix(~column))); });
    const layer expected(weights.size());
    const int kept = columns - static_cast<int>(std::nearbyint(columns / 2.0));
    parallel_rows(rows, [&](int64_t row) {
        thread_local std::vector<std::pair<float, int64_t>> ranking;
        ranking.clear();
        for (int64_t i = row * columns; i < (row + 1) * columns; ++i) {
            ranking.emplace_back(-magnitude_of(weights[i]) * scales[i - row * columns], i);
        }
        std::nth_element(ranking.begin(), ranking.begin() + kept, ranking.end());
        for (int place = 0; place < columns; ++place) {
            expected[ranking[place].second] = place < kept ? weights[ranking[place].second] : 0;
        }
    });
    const device_buffer a(weights);
    const device_buffer factors(scales);
    contest.set_bytes(2 * a.bytes() + factors.bytes());
    contest.run_sprocket([&](trial& trial) {
        const device_buffer c(a.bytes());
        time_fill(trial, sprocket::dense<bfloat16>(rows, columns, a.get()),
                  rule().drop_share_per_row(0.5).scale_by<float>(nullptr, factors.get()),
                  sprocket::dense<bfloat16>(rows, columns, c.get()), [&] { c.poison(); });
        expect_equal(c, expected, "weights");
    });
}

/// The layout has tests of its own, so the check here is of what it unpacks to.
void packed_two_of_four(const input& input, contest& contest)
{
    const int64_t rows = (int64_t{input.host.rows} + 31) / 32 * 32;
    const int64_t columns = std::max<int64_t>(int64_t{input.host.rows} * input.host.columns / rows / 32, 1) * 32;
    const layer weights = draw_layer(rows * columns);
    const layer expected(weights.size());
    parallel_for(weights.size(), [&](int64_t i) {
        int ahead = 0;
        for (int64_t j = i / 4 * 4; j < i / 4 * 4 + 4; ++j) {
            ahead += weights[j] % sign > weights[i] % sign || (weights[j] % sign == weights[i] % sign && j < i) ? 1 : 0;
        }
        expected[i] = ahead < 2 && weights[i] != sign ? weights[i] : 0;
    });
    const device_buffer a(weights);
    contest.set_bytes(a.bytes() + a.bytes() / 2 + a.bytes() / 16);
    contest.run_sprocket([&](trial& trial) {
        const device_buffer values(a.bytes() / 2);
        const device_buffer positions(a.bytes() / 16);
        const auto packed = sprocket::packed_2_4<bfloat16>(rows, columns, values.get(), positions.get());
        time_fill(trial, sprocket::dense<bfloat16>(rows, columns, a.get()), rule().keep_n_of_m(2, 4), packed, [&] {
            values.poison();
            positions.poison();
        });
        const device_buffer c(a.bytes());
        const auto unpacked = sprocket::dense<bfloat16>(rows, columns, c.get());
        sprocket::plan(sprocket::context(), packed, rule(), unpacked).fill(unpacked);
        expect_equal(c, expected, "weights");
    });
}

/// Drops the smaller half of all weights, and of those that tie the later.
void prune_on_host(const layer& weights)
{
    std::vector<int64_t> all(sign);
    std::mutex all_mutex;
    parallel_ranges(weights.size(), 64 * light_grain, [&](int64_t first, int64_t last) {
        std::vector<int64_t> own(sign);
        std::for_each(&weights[first], &weights[last], [&](uint16_t weight) { ++own[weight % sign]; });
        const std::lock_guard lock(all_mutex);
        std::transform(all.begin(), all.end(), own.begin(), all.begin(), std::plus<>());
    });
    int64_t ties = weights.size() / 2;
    int cut = sign - 1;
    for (; ties > all[cut]; --cut) {
        ties -= all[cut];
    }
    int64_t ties_end = 0;
    for (; ties > 0; ++ties_end) {
        ties -= weights[ties_end] % sign == cut ? 1 : 0;
    }
    parallel_for(weights.size(),
                 [&](int64_t i) { weights[i] = weights[i] % sign >= cut + (i < ties_end ? 0 : 1) ? weights[i] : 0; });
}

/// In place. Each layer has an eighth of the input's elements, up to 2^23. The time includes making the ranking and the
/// plans.
void layers_together(const input& input, contest& contest)
{
    constexpr int count = 48;
    const int64_t size = std::min<int64_t>(int64_t{input.host.rows} * input.host.columns / 8, 1 << 23);
    const int64_t rows = std::max(input.host.rows / 4, 1);
    const int64_t columns = std::max<int64_t>(size / rows, 1);
    const layer weights = draw_layer(count * rows * columns);
    const device_buffer original(weights);
    prune_on_host(weights);
    contest.set_bytes(2 * original.bytes());
    contest.run_sprocket([&](trial& trial) {
        const device_buffer model(original.bytes());
        std::vector<sprocket_matrix> layers(count);
        for (int i = 0; i < count; ++i) {
            layers[i] = sprocket::dense(rows, columns, static_cast<bfloat16*>(model.get()) + i * rows * columns);
        }
        const sprocket::context context;
        const auto prune = [&] {
            sprocket::ranking ranking(context, rule().drop_share(0.5), SPROCKET_BFLOAT16);
            ranking.rank(layers);
            ranking.prune(layers);
        };
        trial.time_in_place(prune, [&] { model.copy_from(original); });
        expect_equal(model, weights, "weights");
    });
}

} // namespace

std::vector<family> layer_families()
{
    return {{"native-scaled-half-of-rows", full_input, half_of_each_row},
            {"native-packed-2-of-4", full_input, packed_two_of_four},
            {"native-layers-together", full_input, layers_together}};
}

} // namespace bench
