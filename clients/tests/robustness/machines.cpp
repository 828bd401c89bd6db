// The host executor poses as machines with several devices, without memory pools, or without code of ours.
#include "backends/context.hpp"
#include "backends/gpu/platform/host/faults.hpp"

#include "tests/robustness/trial.hpp"
#include "tests/support/captured.hpp"

#include <optional>

namespace clients::tests {
namespace {

namespace host = sprocket::detail::host;
using sprocket::detail::context;
using sprocket::detail::current_device;

template <class Base>
class posing : public Base {
protected:
    posing() { test_context(); } // made before the machine changes
    void TearDown() override
    {
        EXPECT_EQ(hipSetDevice(0), hipSuccess);
        host::pose_as({});
    }
};

using Machines = posing<EachFamily>;
using Machine = posing<testing::Test>;

constexpr host::machine two_devices{2, true, true};
constexpr host::machine no_pools{1, false, true};
constexpr host::machine no_code{1, true, false};

/// The script's context and handle are on device 0, and each call is made with device 1 current.
void run_from_another_device(const family& script, hipStream_t stream)
{
    const session with(stream);
    settings given;
    given.perform = [](const call& each) {
        check_hip(hipSetDevice(1));
        const host::device_record before = host::record_of(1);
        each.succeed();
        const host::device_record after = host::record_of(1);
        EXPECT_EQ(after.launches, before.launches) << each.name;
        EXPECT_EQ(after.allocations, before.allocations) << each.name;
        EXPECT_EQ(current_device(), 1) << each.name;
        check_hip(hipSetDevice(0));
    };
    script.run(with, tiny_matrix(), given);
}

TEST_P(Machines, WorkWhicheverDeviceIsCurrent)
{
    host::pose_as(two_devices);
    run_from_another_device(GetParam(), test_stream());
}

TEST_P(Machines, WorkWithoutPools)
{
    host::pose_as(no_pools);
    const std::size_t held = host::allocated_bytes();
    {
        const session with;
        for (const csr_matrix* a : {&tiny_matrix(), &sample_matrix()}) {
            GetParam().run(with, *a, {});
        }
    }
    EXPECT_EQ(host::allocated_bytes(), held);
}

INSTANTIATE_FOR_EACH_FAMILY(Machines);

TEST_F(Machine, ANamedDeviceGetsAllTheWork)
{
    host::pose_as(two_devices);
    const coo_matrix a = reference::to_coo(tiny_matrix());
    const device_matrix source(a, form(SPROCKET_CSR));
    const device_matrix target(a.rows, a.columns, form(SPROCKET_CSC), a.entries());
    const host::device_record first = host::record_of(0);
    const host::device_record second = host::record_of(1);
    sprocket::plan(sprocket::context::on_gpu(1), source.view, sprocket::rule(), target.view).fill(target.view);
    EXPECT_EQ(current_device(), 0);
    EXPECT_EQ(host::record_of(0).launches, first.launches);
    EXPECT_EQ(host::record_of(0).allocations, first.allocations);
    EXPECT_GT(host::record_of(1).launches, second.launches);
    EXPECT_TRUE(target.holds(a));
}

TEST_F(Machine, ADeviceHasOnePoolFromTheFirstAllocationToTheLastContext)
{
    host::pose_as(two_devices);
    std::optional<context> first(std::in_place, 1);
    std::optional<context> second(std::in_place, 1);
    EXPECT_EQ(host::record_of(1).pools, 0);
    first->allocate(100);
    second->allocate(100);
    EXPECT_EQ(host::record_of(1).pools, 1);
    first.reset();
    EXPECT_EQ(host::record_of(1).pools, 1);
    second.reset();
    EXPECT_EQ(host::record_of(1).pools, 0);
}

TEST_F(Machine, WithoutPoolsABlockIsLentAgainOnlyBehindItsLastUse)
{
    host::pose_as(no_pools);
    const owned late = make_stream();
    const device_array<char> ones(std::vector<char>(100, 1));
    const device_array<char> seen(100);
    context ctx;
    ctx.set_stream(late.get());
    void* first = nullptr;
    {
        const auto block = ctx.allocate(100);
        first = block.get();
        ctx.copy(first, ones.data(), 100);
        ctx.copy(seen.data(), first, 100);
    }
    ctx.set_stream(test_stream());
    const auto again = ctx.allocate(50);
    EXPECT_EQ(again.get(), first);
    EXPECT_NE(ctx.allocate(50).get(), first);
    ctx.clear(again.get(), 50);
    ctx.wait();
    EXPECT_EQ(seen.download(), ones.download()) << "the old stream was not waited for";
}

TEST_F(Machine, WithoutPoolsOutgrownBlocksAreFreed)
{
    host::pose_as(no_pools);
    context ctx;
    const std::size_t held = host::allocated_bytes();
    for (std::size_t bytes = 100; bytes <= 1000; bytes += 100) {
        ctx.allocate(bytes);
    }
    EXPECT_EQ(host::allocated_bytes(), held + 1000);
}

TEST_F(Machine, WithoutPoolsAGraphKeepsItsBlockToItself)
{
    host::pose_as(no_pools);
    context ctx;
    ctx.set_stream(test_stream());
    const auto address = [](const sprocket::detail::device_memory& block) {
        return reinterpret_cast<std::uintptr_t>(block.get());
    };
    const std::uintptr_t earlier = address(ctx.allocate(100));
    std::uintptr_t recorded = 0;
    const captured graph([&] { recorded = address(ctx.allocate(100)); });
    EXPECT_NE(recorded, earlier);
    const auto first = ctx.allocate(100);
    EXPECT_NE(address(first), recorded);
    EXPECT_NE(address(ctx.allocate(100)), recorded);
}

TEST_F(Machine, WithoutCodeNoContextIsMade)
{
    host::pose_as(no_code);
    sprocket_context* made = nullptr;
    EXPECT_TRUE(fails(sprocket_context_create(&made), SPROCKET_NO_DEVICE, "kernels on GPU 0"));
    EXPECT_EQ(hipGetLastError(), hipSuccess);
}

} // namespace
} // namespace clients::tests
