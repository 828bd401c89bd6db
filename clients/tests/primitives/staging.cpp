// The tables that speed up a scattered gather, at sizes far below those at which the library uses them.
#include "backends/gpu/primitives/staging.hpp"

#include "tests/primitives/stored.hpp"

namespace sprocket::detail::tests {
namespace {

/// Gathers as the library does, and returns how many values came from the staged copy.
template <class Word>
int64_t expect_gathered(const std::vector<int32_t>& sources, int64_t values, value_type type)
{
    context ctx;
    const device_array<int32_t> route(sources);
    const device_array<uint8_t> buffer(bytes_for<staging>(values, type));
    const scratch<staging> tiles(ctx, buffer.data(), values, type);
    tiles->prepare(ctx, index_array(route.data()), static_cast<int64_t>(sources.size()));
    const std::vector<int32_t> led = route.download();

    for (const int turn : {1, 7}) {
        std::vector<Word> from(values);
        std::iota(from.begin(), from.end(), static_cast<Word>(turn));
        const device_array<Word> on_device(from);
        const staged_values staged = tiles->stage(ctx, {on_device.data(), type});
        std::vector<Word> copy(std::max(*std::max_element(led.begin(), led.end()) + 1 - staged.first, int64_t{1}));
        ctx.read(copy.data(), staged.copy.data, copy.size() * sizeof(Word));
        int64_t wrong = 0;
        for (std::size_t i = 0; i < led.size(); ++i) {
            const bool is_right =
                led[i] < staged.first ? led[i] == sources[i] : copy[led[i] - staged.first] == from[sources[i]];
            wrong += is_right ? 0 : 1;
        }
        EXPECT_EQ(wrong, 0);
    }
    return std::count_if(led.begin(), led.end(), [&](int32_t source) { return source >= values; });
}

constexpr int32_t values = 70001;

/// One source in each of many sectors, so that no read finds its sector in the cache.
std::vector<int32_t> scattered(int32_t step)
{
    std::vector<int32_t> sources = {-1, -2};
    for (int32_t source = 0; source < values; source += step) {
        sources.push_back(source);
    }
    std::shuffle(sources.begin(), sources.end(), std::mt19937(step));
    return sources;
}

TEST(Staging, LeadsScatteredSourcesToACopyOfTheirValues)
{
    EXPECT_EQ(expect_gathered<uint32_t>(scattered(16), values, SPROCKET_FLOAT32), divide_up(values, 16));
    EXPECT_EQ(expect_gathered<uint64_t>(scattered(8), values, SPROCKET_FLOAT64), divide_up(values, 8));
    EXPECT_EQ(expect_gathered<uint8_t>(scattered(64), values, SPROCKET_INT8), divide_up(values, 64));
}

TEST(Staging, LeavesSourcesAloneThatTheCacheServes)
{
    constexpr int widest_wave = 64;
    std::vector<int32_t> sources;
    // Each sector is read again by the same lane of the same wave, a few rounds later.
    for (int32_t first = 0; first + 16 * widest_wave <= values; first += 16 * widest_wave) {
        for (int k = 0; k < 16 * widest_wave; ++k) {
            sources.push_back(first + k % widest_wave * 16 + k / widest_wave);
        }
    }
    EXPECT_EQ(expect_gathered<uint32_t>(sources, values, SPROCKET_FLOAT32), 0);
}

} // namespace
} // namespace sprocket::detail::tests
