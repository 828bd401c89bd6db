// Many conversions in one process: SPROCKET_TEST_SOAK of them at least, or the chain of SPROCKET_TEST_SEED.
#include "tests/robustness/chain.hpp"

#include <malloc.h>

#include <cstdio>

namespace clients::tests {
namespace {

using std::int64_t;

constexpr int64_t mebibyte = 1 << 20;
constexpr int steps = 100;

struct usage {
    int64_t device = 0; ///< the host executor's is part of `host`
    int64_t host = 0;

    static usage now()
    {
        check_hip(hipDeviceSynchronize());
        std::size_t available = 0;
        std::size_t total = 0;
        check_hip(hipMemGetInfo(&available, &total));
        const struct mallinfo2 heap = mallinfo2();
        return {has_gpu() ? static_cast<int64_t>(total - available) : 0,
                static_cast<int64_t>(heap.uordblks + heap.hblkhd)};
    }
};

TEST(Soak, HasNoMismatchAndDoesNotGrow)
{
    const int64_t only = setting("SPROCKET_TEST_SEED", 0);
    const int64_t wanted = only != 0 ? 1 : setting("SPROCKET_TEST_SOAK", has_gpu() ? 3000 : 200);
    const int64_t first_seed = std::max<int64_t>(only, 1);
    int64_t seed = first_seed;
    int64_t done = 0;
    // Returns the usage while the handle and its pool still exist.
    const auto convert_until = [&](int64_t count) {
        const session with;
        const session other; // families change the pointer mode
        chain links(with);
        for (; done < count && !HasFailure(); ++seed) {
            with_seed(seed, [&] {
                done += links.run(seed, steps);
                // A chain has only steps that lose nothing, so the other routines take turns between chains.
                const family& next = all_families()[seed % all_families().size()];
                next.run(other, sample_matrix(), settings::varied(value_types[seed % 3], static_cast<int>(seed)));
            });
        }
        return usage::now();
    };

    // The runtime loads each kernel when it first runs, and keeps it. The emulator does that for each instruction, so
    // with no GPU the whole soak is rehearsed.
    convert_until(has_gpu() ? wanted / 5 : wanted);
    if (!has_gpu()) {
        seed = first_seed;
        done = 0;
    }
    const usage before = usage::now();
    const usage during = convert_until(wanted);
    const usage after = usage::now();

    const auto grown = [](int64_t from, int64_t to) { return static_cast<double>(to - from) / mebibyte; };
    std::printf("%lld conversions; after warming up, memory grew by %.2f MiB on the device and %.2f MiB on the host, "
                "and the test with its pools held %.0f MiB of the device\n",
                static_cast<long long>(done), grown(before.device, after.device), grown(before.host, after.host),
                grown(before.device, during.device));
    // Other processes count towards the device's usage, and CTest runs several, so this takes a soak that was asked
    // for.
    if (setting("SPROCKET_TEST_SOAK", 0) != 0) {
        // A block that leaked would also keep its pool alive.
        EXPECT_LE(after.device - before.device, 16 * mebibyte);
        EXPECT_LE(during.device - before.device, 1024 * mebibyte);
    }
    EXPECT_LE(after.host - before.host, has_gpu() ? 8 * mebibyte : mebibyte / 2);
    EXPECT_LE(during.host - before.host, 256 * mebibyte);
}

} // namespace
} // namespace clients::tests
