// What a context does on any machine: its options, its pool, its mailbox, and the errors that a program leaves behind.
#include "backends/context.hpp"
#include "model/error.hpp"

#include "tests/robustness/trial.hpp"
#include "tests/support/captured.hpp"

namespace clients::tests {
namespace {

using sprocket::rule;

class Contexts : public testing::Test {
protected:
    const coo_matrix a = reference::to_coo(sample_matrix());
    const device_matrix source{a, form(SPROCKET_CSR)};
    const device_matrix target{a.rows, a.columns, form(SPROCKET_CSC), a.entries()};
};

TEST_F(Contexts, RefuseBadOptions)
{
    sprocket_context* context = nullptr;
    const auto create = [&](const sprocket_context_options& options) {
        return sprocket_context_create_with(&options, &context);
    };
    constexpr std::size_t size = sizeof(sprocket_context_options);
    int devices = 0;
    check_hip(hipGetDeviceCount(&devices));
    EXPECT_TRUE(fails(create({size, SPROCKET_GPU, devices, 0}), SPROCKET_NO_DEVICE, "there is no GPU"));
    EXPECT_TRUE(fails(create({size, SPROCKET_GPU, -1, 0}), SPROCKET_NO_DEVICE, "there is no GPU -1"));
    EXPECT_TRUE(fails(create({size, SPROCKET_CURRENT_GPU, 1, 0}), SPROCKET_INVALID_ARGUMENT, "options.device is set"));
    EXPECT_TRUE(fails(create({0, SPROCKET_GPU, 0, 0}), SPROCKET_INVALID_ARGUMENT, "options.struct_size"));
    EXPECT_EQ(context, nullptr);
    EXPECT_EQ(hipGetLastError(), hipSuccess);
}

TEST_F(Contexts, AreMadeUsedAndDestroyedUnderCapture)
{
    const captured graph([&] {
        const auto context = sprocket::context::on_gpu(0, test_stream());
        sprocket::plan(context, source.view, rule(), target.view).convert(target.view);
    });
    graph.replay();
    EXPECT_TRUE(target.holds(a));
}

TEST_F(Contexts, LeaveAnotherStreamsCaptureValid)
{
    const owned other = make_stream();
    const captured graph([&] {
        sprocket::detail::context first;
        first.set_stream(other.get());
        EXPECT_NE(first.allocate(1024), nullptr);
    });
    EXPECT_EQ(hipGetLastError(), hipSuccess);
}

TEST_F(Contexts, ThatHaveAllocatedMayBeDestroyedUnderCapture)
{
    auto context = std::make_unique<sprocket::detail::context>();
    context->set_stream(test_stream());
    context->allocate(1024);
    const captured graph([&] { context.reset(); });
    EXPECT_EQ(hipGetLastError(), hipSuccess);
}

TEST_F(Contexts, GiveTheirScratchBackWhileOthersLive)
{
    if (!has_gpu()) {
        GTEST_SKIP() << "the host executor's pools keep nothing";
    }
    const auto available = [] {
        std::size_t bytes = 0;
        std::size_t total = 0;
        check_hip(hipMemGetInfo(&bytes, &total));
        return bytes;
    };
    sprocket::detail::context other;
    other.allocate(1024);
    const std::size_t before = available();
    sprocket::detail::context().allocate(before / 4);
    EXPECT_GT(available(), before - before / 8);
}

TEST_F(Contexts, ReceiveSeveralWords)
{
    const std::vector<std::int64_t> sent = {1, -2, 3, 4, 5, 6, 7, INT64_MAX};
    const device_array<std::int64_t> words(sent);
    std::vector<std::int64_t> received(sent.size());
    sprocket::detail::context context;
    context.set_stream(test_stream());
    context.receive(received.data(), 8, [&](std::int64_t* to) {
        check_hip(hipMemcpyAsync(to, words.data(), 8 * sizeof *to, hipMemcpyDefault, test_stream()));
    });
    EXPECT_EQ(received, sent);
}

TEST_F(Contexts, ReportADefectOnceAtTheNextWait)
{
    const device_array<std::int32_t> defect(std::vector<std::int32_t>{SPROCKET_BAD_INDEX});
    sprocket::detail::context context;
    context.set_stream(test_stream());
    const auto wait = [&] { return sprocket::detail::guarded([&] { context.wait(); }); };
    EXPECT_EQ(wait(), SPROCKET_SUCCESS);
    check_hip(hipMemcpyAsync(context.defect_flag(), defect.data(), 4, hipMemcpyDefault, test_stream()));
    EXPECT_TRUE(fails(wait(), SPROCKET_INVALID_MATRIX, "this or an earlier call"));
    EXPECT_EQ(wait(), SPROCKET_SUCCESS);
}

void leave_an_error()
{
    ASSERT_EQ(hipSetDevice(1000), hipErrorInvalidDevice);
}

using OldErrors = EachFamily;

TEST_P(OldErrors, FailNoCallAndAreStillThere)
{
    leave_an_error();
    const session with;
    settings given;
    given.perform = [](const call& each) {
        leave_an_error();
        // Before ROCm 7, any call that succeeds clears the error.
        int device = 0;
        check_hip(hipGetDevice(&device));
        const hipError_t kept = hipPeekAtLastError();
        each.succeed();
        EXPECT_EQ(hipGetLastError(), kept) << each.name;
    };
    GetParam().run(with, tiny_matrix(), given);
}

INSTANTIATE_FOR_EACH_FAMILY(OldErrors);

TEST(OldError, DoesNotFailTheVendorsScan)
{
    // So many rows are more than one block scans.
    const coo_matrix a = sorted_matrix(generate::ragged("tall", 9000, 8, 2), SPROCKET_FLOAT32);
    const device_matrix source(a, form(SPROCKET_CSR));
    form slices(SPROCKET_SLICED_ELL);
    slices.slice_height = 1;
    const device_matrix target(a.rows, a.columns, slices, a.entries());
    leave_an_error();
    sprocket::plan(test_context(), source.view, rule(), target.view).fill(target.view);
    std::ignore = hipGetLastError();
    EXPECT_TRUE(target.holds(a));
}

} // namespace
} // namespace clients::tests
