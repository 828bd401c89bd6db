// The primitives at inputs that are hard to reach through the public API.
#include "backends/gpu/platform/square_root.hpp"
#include "backends/gpu/primitives/divisor.hpp"
#include "backends/gpu/primitives/search.hpp"
#include "backends/gpu/primitives/tile_queue.hpp"
#include "backends/gpu/select/select.hpp"
#include "common/device.hpp"
#include "model/magnitude.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>

using namespace sprocket::detail;
using clients::device_array;

namespace {

constexpr int threads = 256;

template <class Result, class Function>
__global__ void SPROCKET_LAUNCH_BOUNDS(threads, 0) evaluate_kernel(Function function, Result* results)
{
    const int64_t i = block_index() * threads + thread_index();
    results[i] = function(i);
}

/// function(i) for each thread of whole blocks.
template <class Result, class Function>
std::vector<Result> evaluate(int64_t blocks, Function function)
{
    context ctx;
    const device_array<Result> results(blocks * threads);
    launch(ctx, evaluate_kernel<Result, Function>, {blocks, threads}, function, results.data());
    return results.download();
}

struct sum_of_earlier_threads {
    SPROCKET_DEVICE int64_t operator()(int64_t i) const { return block_exclusive_sum<threads>(i << 32).before; }
};

TEST(Block, SumsPast32Bits)
{
    const auto sums = evaluate<int64_t>(1, sum_of_earlier_threads{});
    for (int64_t i = 0; i < threads; ++i) {
        ASSERT_EQ(sums[i], i * (i - 1) / 2 << 32) << i;
    }
}

struct search_for {
    int64_t size;
    int slack;

    SPROCKET_DEVICE interval operator()(int64_t /*i*/) const
    {
        const int64_t answer = size * block_index() / (block_count() - 1);
        return block_first_where(0, size, {answer, answer}, [](int64_t at, int64_t key) { return at >= key; }, slack);
    }
};

TEST(Search, BracketsTheAnswerWithinItsSlack)
{
    constexpr int64_t blocks = 8;
    for (const int64_t size : std::vector<int64_t>{0, 1, 31, 32, 33, 64, 65, 4097, int64_t{1} << 40}) {
        for (const int slack : {0, 200}) {
            const auto found = evaluate<interval>(blocks, search_for{size, slack});
            for (int64_t block = 0; block < blocks; ++block) {
                const int64_t answer = size * block / (blocks - 1);
                const interval around = found[block * threads];
                EXPECT_TRUE(around.first <= answer && answer - around.first <= slack) << answer << " of " << size;
                EXPECT_TRUE(around.last >= answer && around.last - answer <= slack) << answer << " of " << size;
            }
        }
    }
}

struct split_after {
    row_splitter rows;
    int64_t position;

    SPROCKET_DEVICE row_splitter::coordinates<int64_t> operator()(int64_t steps) const
    {
        return rows.after<int64_t>(rows.at(position), static_cast<uint32_t>(steps));
    }
};

TEST(RowSplitter, AgreesWithDivisionOverItsWholeReach)
{
    for (const int64_t columns : std::vector<int64_t>{1, 3, 64, 16383, 16384, 16385, 46341, (int64_t{1} << 33) + 1}) {
        for (const int64_t position : {columns - 1, 1000 * columns - 100, INT64_MAX / 2}) {
            const auto found = evaluate<row_splitter::coordinates<int64_t>>(
                row_splitter::reach / threads, split_after{row_splitter(columns), position});
            for (int64_t steps = 0; steps < int64_t{row_splitter::reach}; ++steps) {
                const auto expected = std::div(position + steps, columns);
                ASSERT_TRUE(found[steps].row == expected.quot && found[steps].column == expected.rem)
                    << position << " + " << steps << " by " << columns;
            }
        }
    }
}

template <class Word>
struct keeps_bits {
    key_range rule;
    value_type type;

    SPROCKET_DEVICE char operator()(int64_t bits) const { return keep_test<Word>(rule, type)(static_cast<Word>(bits)); }
};

TEST(KeepTest, JudgesEveryByteAsItsMagnitudeDoes)
{
    for (const double threshold : {-1.0, 0.0, 0.5, 1.0, 126.9, 127.0, 128.0, 1e30}) {
        const auto kept = evaluate<char>(1, keeps_bits<uint8_t>{keys_above(SPROCKET_INT8, threshold), SPROCKET_INT8});
        for (int value = -128; value < 128; ++value) {
            ASSERT_EQ(kept[value & 255] != 0, std::abs(value) > threshold) << value << " against " << threshold;
        }
    }
}

TEST(KeepTest, JudgesEveryBfloat16AsItsMagnitudeDoes)
{
    for (const double threshold : {-1.0, -0.0, 1e-40, double{FLT_MIN}, 0.1, 1.0, 1e39, HUGE_VAL, std::nan("")}) {
        const auto kept = evaluate<char>(
            65536 / threads, keeps_bits<uint16_t>{keys_above(SPROCKET_BFLOAT16, threshold), SPROCKET_BFLOAT16});
        for (uint32_t bits = 0; bits < 65536; ++bits) {
            ASSERT_EQ(kept[bits] != 0, std::fabs(bit_cast<float>(bits << 16)) > threshold)
                << bits << " against " << threshold;
        }
    }
}

struct scaled_modulus {
    double scale;
    SPROCKET_DEVICE double operator()(int64_t /*i*/) const { return modulus(-5 * scale, 12 * scale); }
};

TEST(Modulus, IsExactWhereSquaresWouldOverflowOrVanish)
{
    for (const double scale : {0x1p-1074, 0x1p-600, 0x1p-403, 1.0, 0x1p497, 0x1p600, 0x1p1020}) {
        EXPECT_EQ(evaluate<double>(1, scaled_modulus{scale})[0], 13 * scale);
    }
}

struct root_of_each {
    const double* numbers;
    SPROCKET_DEVICE double operator()(int64_t i) const { return branchless_root::of(numbers[i]); }
};

TEST(Modulus, HasTheSameRootWithoutBranches)
{
    std::vector<double> numbers = {0, INFINITY, NAN, 0x1p-948, 0x1p1002};
    // Roots that are nearly a double, or nearly halfway between two, and have few or many bits set.
    for (uint64_t k = 0; numbers.size() < std::size_t{256} * threads; ++k) {
        const uint64_t fraction = (k * 0x9E3779B97F4A7C15 >> 12 >> k % 53) ^ (k % 2 == 0 ? 0 : low_bits(52));
        const auto root = bit_cast<double>((550 + k % 973) << 52 | fraction);
        for (const double square : {root * root, root * std::nextafter(root, DBL_MAX)}) {
            numbers.insert(numbers.end(), {std::nextafter(square, 0.0), square, std::nextafter(square, DBL_MAX)});
        }
    }
    const device_array<double> on_device(numbers);
    const std::vector<double> roots = evaluate<double>(256, root_of_each{on_device.data()});
    for (std::size_t i = 0; i < roots.size(); ++i) {
        ASSERT_TRUE(std::isnan(numbers[i]) ? std::isnan(roots[i]) : roots[i] == std::sqrt(numbers[i])) << i;
    }
}

/// For magnitudes, whose bits are their keys. Only the first `count` values take part.
template <class Real>
key_window selected(const std::vector<Real>& values, int64_t count, int64_t rank)
{
    const value_type type = sizeof(Real) == 1 ? SPROCKET_INT8 : sizeof(Real) == 4 ? SPROCKET_FLOAT32 : SPROCKET_FLOAT64;
    const auto bound = static_cast<int64_t>(values.size());
    const device_array<Real> on_device(values);
    const device_array<int64_t> counted(std::vector<int64_t>{count});
    context ctx;
    const scratch<radix_select> select(ctx, nullptr, bound, type);
    (*select)(ctx, {on_device.data(), type}, {bound, index_array(counted.data())}, rank);
    key_window window{};
    ctx.read(&window, select->result(), sizeof window);
    return window;
}

template <class Real>
void expect_selected(std::vector<Real> values, int64_t rank)
{
    const auto count = static_cast<int64_t>(values.size());
    const key_window window = selected(values, count, rank);
    rank += rank < 0 ? count : 0;
    std::nth_element(values.begin(), values.begin() + rank, values.end());
    Real found = 0;
    std::memcpy(&found, &window.least, sizeof found);
    EXPECT_EQ(found, values[rank]) << "rank " << rank;
    EXPECT_EQ(window.greatest, window.least) << "rank " << rank;
    EXPECT_EQ(window.from_rank, std::count(values.begin() + rank, values.end(), found)) << "rank " << rank;
}

template <class Real>
std::vector<Real> with_sample(std::vector<Real> values, Real sampled)
{
    for (int i = 0; i < tuning::select_sample::size; ++i) {
        values[sample_position(i, static_cast<int64_t>(values.size()))] = sampled;
    }
    return values;
}

template <class Real>
std::vector<Real> enough_to_sample()
{
    std::vector<Real> values(tuning::fewest_to_sample + 77);
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = static_cast<Real>(i * 0x9e3779b97f4a7c15 >> 11) / Real{0x1p53};
    }
    return values;
}

TEST(Select, FindsAnyRankFromAGuess)
{
    const std::vector<float> values = enough_to_sample<float>();
    for (const int64_t rank : {int64_t{0}, tuning::fewest_to_sample / 2, int64_t{-1}}) {
        expect_selected(values, rank);
    }
    expect_selected(enough_to_sample<double>(), 12345);
}

TEST(Select, RecoversFromASampleThatMisleadsEitherWay)
{
    for (const float sampled : {0.0F, 0.75F}) {
        expect_selected(with_sample(enough_to_sample<float>(), sampled), tuning::fewest_to_sample / 2);
    }
}

TEST(Select, CountsTheTiesWhereAWrongGuessLeavesOnlyZerosOrNans)
{
    constexpr int64_t count = tuning::fewest_to_sample;
    expect_selected(with_sample<std::int8_t>(std::vector<std::int8_t>(count), 1), count / 3);
    const key_window nans = selected(with_sample(std::vector<float>(count, NAN), INFINITY), count, -count / 3);
    EXPECT_EQ(nans.least, bit_cast<uint32_t>(INFINITY) + 1);
    EXPECT_EQ(nans.greatest, INT32_MAX);
    EXPECT_EQ(nans.from_rank, count / 3);
}

TEST(Select, StopsAtTheSmallestOfFewerElementsThanItsBound)
{
    const std::vector<float> ones(tuning::fewest_to_sample, 1);
    for (const int64_t count : {0, 5, 10000}) {
        EXPECT_EQ(selected(ones, count, -20000).from_rank, count);
    }
}

TEST(Select, RereadsWhatTiesKeepOutOfTheStash)
{
    std::vector<float> values = enough_to_sample<float>();
    std::fill_n(values.begin() + 5000, values.size() / 2, 0.0F);
    expect_selected(values, static_cast<int64_t>(values.size()) / 2 + 3);
}

/// One block publishes for all the others.
struct sum_of_published {
    tile_queue queue;
    int64_t tiles;

    SPROCKET_DEVICE int64_t operator()(int64_t i) const
    {
        for (int64_t tile = threads - 1 - i; tile < tiles; tile += threads) {
            queue.publish(tile, tile % 2 == 0 ? 0 : INT32_MAX);
        }
        __syncthreads();
        return queue.sum<threads>(3, tiles);
    }
};

TEST(TileQueue, SumsManyTilesOfOtherBlocks)
{
    constexpr int64_t tiles = 3001;
    context ctx;
    const scratch<tile_queue> queue(ctx, nullptr, tiles);
    queue->reset(ctx, tiles);
    EXPECT_EQ(evaluate<int64_t>(1, sum_of_published{*queue, tiles})[0], int64_t{1499} * INT32_MAX);
}

} // namespace
