// The host executor stands in for a GPU that we cannot run, so it must catch what such a GPU might punish.
#include "backends/gpu/primitives/block.hpp"
#include "common/device.hpp"

#include <gtest/gtest.h>

#include <array>
#include <set>

using namespace sprocket::detail;
using clients::check_hip;
using clients::device_array;

namespace {

constexpr int threads = 4 * wave_size;

/// The sentence with which the launch fails, or nothing.
std::string failure_of(void (*kernel)(), grid shape = {1, threads})
{
    context ctx;
    try {
        launch(ctx, kernel, shape);
    } catch (const error& failure) {
        return failure.what();
    }
    return {};
}

#define EXPECT_FAILS_WITH(words, ...) EXPECT_PRED_FORMAT2(testing::IsSubstring, words, failure_of(__VA_ARGS__))

TEST(Executor, ReportsABarrierThatSomeThreadsSkip)
{
    EXPECT_FAILS_WITH("only some threads", [] {
        if (wave_index() != 1) {
            __syncthreads();
        }
    });
    EXPECT_EQ(failure_of([] { __syncthreads(); }), "") << "and works afterwards";
}

TEST(Executor, ReportsThreadsAtDifferentBarriers)
{
    EXPECT_FAILS_WITH("different barriers", [] { __syncthreads(wave_index()); });
}

TEST(Executor, ReportsAWaveOperationThatSomeLanesSkip)
{
    EXPECT_FAILS_WITH("only some lanes", [] {
        if (lane_index() != 3) {
            ballot(true);
        }
    });
}

/// Thread `Waiter` and thread `Other` each wait until the other has arrived.
template <int Waiter, int Other>
void meet()
{
    static uint64_t arrived[2];
    if (thread_index() == Waiter || thread_index() == Other) {
        const int own = thread_index() == Waiter ? 0 : 1;
        store_relaxed(&arrived[own], 1);
        while (load_relaxed(&arrived[1 - own]) == 0) {
            spin_pause();
        }
    }
}

TEST(Executor, LetsAThreadWaitForAnotherWaveButNotForItsOwn)
{
    EXPECT_EQ(failure_of(meet<0, wave_size>), "");
    EXPECT_FAILS_WITH("its own wave", meet<0, 1>);
}

template <std::size_t Bytes>
void use_shared_memory()
{
    block_shared<std::array<char, Bytes>>();
}

TEST(Executor, RefusesWhatAnAmdGpuCannotLaunch)
{
    EXPECT_EQ(failure_of(use_shared_memory<65536>), "");
    EXPECT_FAILS_WITH("64 KiB", use_shared_memory<65537>);
    EXPECT_FAILS_WITH("block size", [] {}, {1, 2048});
    EXPECT_EQ(launch_kernel(+[] {}, {1 << 24, 256}, nullptr), hipErrorInvalidConfiguration);
}

TEST(Executor, VariesWhichThreadRunsFirst)
{
    constexpr int blocks = 64;
    std::vector<int> first(blocks, -1);
    context ctx;
    launch(
        ctx, +[](int* out) { out[block_index()] = out[block_index()] < 0 ? thread_index() : out[block_index()]; },
        {blocks, threads}, first.data());
    EXPECT_EQ(std::set<int>(first.begin(), first.end()),
              (std::set<int>{0, wave_size - 1, threads - wave_size, threads - 1}));
}

TEST(Executor, FreshMemoryIsNotZero)
{
    EXPECT_NE(device_array<int>(1).download()[0], 0);

    std::vector<int> seen(2);
    context ctx;
    const auto read_then_clear = +[](int* out) {
        if (thread_index() == 0) {
            out[block_index()] = std::exchange(block_shared<int>(), 0);
        }
    };
    launch(ctx, read_then_clear, {2, threads}, seen.data());
    EXPECT_NE(seen[0], 0);
    EXPECT_NE(seen[1], 0);
}

class ExecutorStream : public testing::Test {
protected:
    void SetUp() override { check_hip(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking)); }
    void TearDown() override { check_hip(hipStreamDestroy(stream)); }

    hipStream_t stream = nullptr;
    device_array<char> byte{std::vector<char>{0}};
};

TEST_F(ExecutorStream, HoldsWorkBackUntilItsOwnWait)
{
    check_hip(hipMemsetAsync(byte.data(), 7, 1, stream));
    EXPECT_EQ(byte.download()[0], 0);
    check_hip(hipStreamSynchronize(stream));
    EXPECT_EQ(byte.download()[0], 7);
}

TEST_F(ExecutorStream, RunsOnlyUpToAnEvent)
{
    hipEvent_t event = nullptr;
    check_hip(hipEventCreate(&event));
    check_hip(hipMemsetAsync(byte.data(), 7, 1, stream));
    check_hip(hipEventRecord(event, stream));
    check_hip(hipMemsetAsync(byte.data(), 9, 1, stream));
    check_hip(hipEventSynchronize(event));
    EXPECT_EQ(byte.download()[0], 7);
    check_hip(hipEventDestroy(event));
}

TEST_F(ExecutorStream, IsDoneWithPageableMemoryWhenACopyReturns)
{
    char pageable = 5;
    check_hip(hipMemcpyAsync(byte.data(), &pageable, 1, hipMemcpyHostToDevice, stream));
    pageable = 6;
    check_hip(hipMemcpyAsync(&pageable, byte.data(), 1, hipMemcpyDeviceToHost, stream));
    EXPECT_EQ(pageable, 5);
}

TEST_F(ExecutorStream, AWaitBreaksACapture)
{
    hipGraph_t graph = nullptr;
    check_hip(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    EXPECT_EQ(hipStreamSynchronize(stream), hipErrorStreamCaptureUnsupported);
    EXPECT_EQ(hipStreamEndCapture(stream, &graph), hipErrorStreamCaptureInvalidated);
}

} // namespace
