// Work stays on the stream that it was given, behind what that already holds.
#include "tests/robustness/trial.hpp"
#include "tests/support/captured.hpp"

#include <cstring>
#include <set>

namespace clients::tests {
namespace {

using sprocket::rule;

/// Keeps a GPU's stream busy for about a millisecond. The host executor holds work back by itself.
void delay(hipStream_t stream)
{
    static const auto* const ballast = new device_array<char>(has_gpu() ? 256 << 20 : 1);
    for (int i = 0; i < 10; ++i) {
        check_hip(hipMemsetAsync(ballast->data(), i, ballast->size(), stream));
    }
}

hipStream_t as_stream(const owned& stream)
{
    return static_cast<hipStream_t>(stream.get());
}

void order(hipStream_t earlier, hipStream_t later)
{
    hipEvent_t event = nullptr;
    check_hip(hipEventCreateWithFlags(&event, hipEventDisableTiming));
    check_hip(hipEventRecord(event, earlier));
    check_hip(hipStreamWaitEvent(later, event, 0));
    check_hip(hipEventDestroy(event));
}

/// The inputs hold zeros until the stream has worked through a delay.
void run_behind_its_inputs(const call& each, hipStream_t stream, std::deque<guarded>& originals)
{
    const std::size_t first = originals.size();
    std::vector<std::size_t> sizes;
    for (const input& one : each.reads) {
        image content = one.array->download();
        originals.emplace_back(content);
        sizes.push_back(content.bytes.size());
        content.bytes.assign(content.bytes.size(), 0);
        upload(*one.array, content);
    }
    delay(stream);
    for (std::size_t i = 0; i < sizes.size(); ++i) {
        check_hip(
            hipMemcpyAsync(*each.reads[i].array, originals[first + i], sizes[i], hipMemcpyDeviceToDevice, stream));
    }
    each.succeed();
}

bool always_waits(const std::string& name)
{
    static const std::set<std::string> names = {
        "hipsparseScsr2hyb", "hipsparseScsru2csr", "hipsparseDenseToSparse_analysis",
        "sprocket_count",    "sprocket_fill",      "sprocket_validate"};
    return names.count(name) != 0;
}

using Streams = EachFamily;

TEST_P(Streams, RunsBehindTheWorkThatIsQueued)
{
    const session with;
    std::deque<guarded> originals;
    for (const int turn : {0, 3}) {
        settings given = settings::varied(SPROCKET_FLOAT32, turn);
        given.perform = [&](const call& each) { run_behind_its_inputs(each, test_stream(), originals); };
        GetParam().run(with, turn == 0 ? tiny_matrix() : sample_matrix(), given);
    }
}

TEST_P(Streams, TakesANewStreamForEachCallWhenTheOldOneIsGone)
{
    const session with;
    std::deque<guarded> originals;
    settings given = settings::varied(SPROCKET_FLOAT64, 2);
    owned current;
    given.perform = [&](const call& each) {
        current = make_stream();
        with.set_stream(as_stream(current));
        order(test_stream(), as_stream(current));
        run_behind_its_inputs(each, as_stream(current), originals);
        order(as_stream(current), test_stream());
    };
    GetParam().run(with, tiny_matrix(), given);
}

TEST_P(Streams, IsCapturedOrRefusedAndNeverBreaksTheCapture)
{
    const session with;
    for (const int turn : {0, 3}) {
        settings given = settings::varied(SPROCKET_FLOAT32, turn);
        given.perform = [&](const call& each) {
            sprocket_status status = SPROCKET_SUCCESS;
            const captured graph([&] { status = each.run(); });
            if (status == SPROCKET_SUCCESS) {
                graph.replay();
                check_hip(hipStreamSynchronize(test_stream()));
                return;
            }
            EXPECT_TRUE(fails(status, SPROCKET_NOT_SUPPORTED, "captur")) << each.name;
            const bool must_warm_up = std::strstr(sprocket_last_error(), "refreshable") != nullptr;
            EXPECT_TRUE(given.mode == HIPSPARSE_POINTER_MODE_HOST || must_warm_up || always_waits(each.name))
                << each.name;
            each.succeed();
        };
        GetParam().run(with, tiny_matrix(), given);
    }
}

INSTANTIATE_FOR_EACH_FAMILY(Streams);

/// Two streams that the test leaves unordered, the first of them late.
class TwoStreams : public testing::Test {
protected:
    void finish() const
    {
        check_hip(hipStreamSynchronize(as_stream(early)));
        check_hip(hipStreamSynchronize(as_stream(late)));
    }

    const owned late = make_stream();
    const owned early = make_stream();
    const session with{as_stream(late)};
    const coo_matrix a = reference::to_coo(sample_matrix());
    const device_matrix source{a, form(SPROCKET_CSR)};
    const device_matrix first{a.rows, a.columns, form(SPROCKET_CSC), a.entries()};
    const device_matrix second{a.rows, a.columns, form(SPROCKET_CSC), a.entries()};
};

TEST_F(TwoStreams, APlanRefreshesByWhatItRecordedOnTheOldOne)
{
    sprocket::plan plan(with.context, source.view, rule().allow_refresh(), first.view);
    delay(as_stream(late));
    plan.convert(first.view);
    with.set_stream(as_stream(early));
    sprocket::check(sprocket_refresh(plan.get(), source.view.values, second.view.values));
    finish();
    EXPECT_TRUE(first.holds(a));
    EXPECT_TRUE(second.array(3).holds(first.array(3).download()));
}

TEST_F(TwoStreams, APlanKeepsItsMemoryUntilTheOldOneIsDone)
{
    // What a caching allocator would do next with a block that came back on its stream.
    const guarded block(1 << 22);
    const sprocket_allocator spoiling{
        sizeof spoiling, [](void* user, std::size_t, void*) { return user; },
        [](void*, void* memory, std::size_t bytes, void* stream) {
            EXPECT_EQ(hipMemsetAsync(memory, garbage, bytes, static_cast<hipStream_t>(stream)), hipSuccess);
        },
        block.data()};
    with.context.set_allocator(&spoiling);
    const rule how = rule().keep_above(0).assemble(SPROCKET_ASSEMBLE_SUM);
    {
        sprocket::plan plan(with.context, source.view, how, first.view);
        ASSERT_LE(plan.workspace_size(), 1U << 22);
        ASSERT_EQ(plan.count(), a.entries());
        delay(as_stream(late));
        plan.fill(first.view);
        with.set_stream(as_stream(early));
    }
    finish();
    EXPECT_TRUE(first.holds(a));
}

TEST_F(TwoStreams, CallsOfOneHandleShareNoScratchOrCount)
{
    const csr_matrix other = generate::sparse(generate::shape_named("sample"), SPROCKET_FLOAT32);
    const guarded_dense big(reference::to_dense(sample_matrix()), {});
    const guarded_dense small(reference::to_dense(other), {});
    const guarded_csr from_big(sample_matrix(), {}, role::output);
    const guarded_csr from_small(other, {}, role::output);
    const guarded big_counts = blank_indices(big.m);
    const guarded small_counts = blank_indices(small.m);
    const scalar big_total = blank_total(HIPSPARSE_POINTER_MODE_DEVICE);
    const scalar small_total = blank_total(HIPSPARSE_POINTER_MODE_HOST);
    const owned descriptor = matrix_descriptor();
    const auto compress = [&](const guarded_dense& from, const guarded& counts, const scalar& total,
                              const guarded_csr& to) {
        const arguments dense = {from.m, from.n, descriptor, from.values, from.ld, counts};
        ROUTINE(Snnz).run(arguments{with.handle, HIPSPARSE_DIRECTION_ROW} + dense + arguments{total});
        ROUTINE(Sdense2csr).run(arguments{with.handle} + dense + arguments{to.values, to.offsets, to.indices});
    };

    delay(as_stream(late));
    ROUTINE(SetPointerMode).run({with.handle, HIPSPARSE_POINTER_MODE_DEVICE});
    compress(big, big_counts, big_total, from_big);
    with.set_stream(as_stream(early));
    ROUTINE(SetPointerMode).run({with.handle, HIPSPARSE_POINTER_MODE_HOST});
    compress(small, small_counts, small_total, from_small);
    finish();
    EXPECT_TRUE(big_total.is(from_big.nnz));
    EXPECT_TRUE(small_total.is(from_small.nnz));
    EXPECT_TRUE(from_big.holds(sample_matrix()));
    EXPECT_TRUE(from_small.holds(other));
}

TEST_F(TwoStreams, AHybMatrixIsWholeBeforeAnotherStreamCanReadIt)
{
    const guarded_csr from(sample_matrix(), {});
    const guarded_csr back(sample_matrix(), {}, role::output);
    const owned descriptor = matrix_descriptor();
    owned hyb = make(ROUTINE(CreateHybMat), {}, ROUTINE(DestroyHybMat));
    delay(as_stream(late));
    ROUTINE(Scsr2hyb).run({with.handle, from.m, from.n, descriptor, from.values, from.offsets, from.indices, hyb, 0,
                           HIPSPARSE_HYB_PARTITION_AUTO});
    with.set_stream(as_stream(early));
    delay(as_stream(early));
    ROUTINE(Shyb2csr).run({with.handle, descriptor, hyb, back.values, back.offsets, back.indices});
    hyb.reset();
    finish();
    EXPECT_TRUE(back.holds(sample_matrix()));
}

} // namespace
} // namespace clients::tests
