// A percentage of more entries than a float can count.
#include "tests/support/objects.hpp"

namespace clients::tests {
namespace {

TEST(LargePercentage, AHundredLeavesNothingOfAnOddCountBeyondFloats)
{
    constexpr int entries = (1 << 24) + 1;
    std::vector<float> magnitudes(entries, 1);
    magnitudes[entries / 2] = 2; // what a rank that is rounded down would leave
    const device_array<float> values(magnitudes);
    const device_array<int> columns(std::vector<int>(entries, 0));
    const guarded offsets(index_image({0, entries}));
    const guarded kept_offsets = blank_indices(2);
    const owned handle = make(ROUTINE(Create), {}, ROUTINE(Destroy));
    const owned descriptor = matrix_descriptor();
    const owned info = prune_info();

    const arguments source{handle, 1, 1, entries, descriptor, values.data(), offsets, columns.data(), 100, descriptor};
    const device_array<char> buffer(
        ROUTINE(SpruneCsr2csrByPercentage_bufferSize).size(source + arguments{nullptr, kept_offsets, nullptr, info}));
    int kept = -1;
    ROUTINE(SpruneCsr2csrNnzByPercentage).run(source + arguments{kept_offsets, &kept, info, buffer.data()});
    EXPECT_EQ(kept, 0);
}

} // namespace
} // namespace clients::tests
