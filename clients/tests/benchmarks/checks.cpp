// The benchmark's figures count only because its checks refuse wrong outputs.
#include "benchmarks/checks.hpp"
#include "benchmarks/contest.hpp"

#include <gtest/gtest.h>

#include <numeric>

namespace bench {
namespace {

/// Three rows: {0, 1}, none, {0, 1, 2}.
host_csr sample()
{
    const auto length = [](int row) { return std::vector{2, 0, 3}[row]; };
    const auto write = [](int, int* out, int count) { std::iota(out, out + count, 0); };
    return with_drawn_values(pattern_from_rows(3, 4, length, write), value_type{true, true});
}

void check_after(void (*change)(const host_csr&))
{
    const host_csr matrix = sample();
    const fingerprint expected = fingerprint_of(matrix);
    device_csr found(matrix);
    change(matrix);
    found.offsets = device_buffer(matrix.offsets);
    found.indices = device_buffer(matrix.indices);
    found.values = device_buffer(matrix.values.words);
    expect_entries(found, expected);
}

void swap_first_two_entries(const host_csr& matrix)
{
    std::swap(matrix.indices[0], matrix.indices[1]);
    std::swap_ranges(&matrix.values.words[0], &matrix.values.words[4], &matrix.values.words[4]);
}

TEST(BenchmarkChecks, AcceptTheRightMatrix)
{
    EXPECT_NO_THROW(check_after([](const host_csr&) {}));
}

TEST(BenchmarkChecks, RefuseAnyChange)
{
    EXPECT_THROW(check_after([](const host_csr& a) { a.values.words[19] ^= 1; }), std::runtime_error);
    EXPECT_THROW(check_after([](const host_csr& a) { a.indices[4] = 3; }), std::runtime_error);
    EXPECT_THROW(check_after([](const host_csr& a) { a.offsets[1] = 0; }), std::runtime_error);
    EXPECT_THROW(check_after([](const host_csr& a) { a.offsets[1] = 99; }), std::runtime_error);
    EXPECT_THROW(check_after([](const host_csr& a) { a.offsets[3] = 4; }), std::runtime_error);
    EXPECT_THROW(check_after(swap_first_two_entries), std::runtime_error);
}

TEST(BenchmarkContest, DoesNotCountAnOutputLeftByTheWarmUp)
{
    const host_csr matrix = sample();
    const device_buffer source(matrix.indices);
    const device_buffer target(source.bytes());
    contest contest({2, false});
    contest.run_sprocket([&](trial& trial) {
        int runs = 0;
        const auto copy_once = [&] {
            if (runs++ == 0) {
                target.copy_from(source);
            }
        };
        trial.time(copy_once, [&] { target.poison(); });
        expect_equal(target, matrix.indices, "copies");
    });
    EXPECT_FALSE(contest.sprocket().measured);
    EXPECT_EQ(contest.sprocket().problem.rfind("wrong output: the copies differ", 0), 0U);
}

} // namespace
} // namespace bench
