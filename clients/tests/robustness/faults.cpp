// Each allocation and each launch fails in turn, on the host executor.
#include "backends/gpu/platform/host/faults.hpp"

#include "tests/robustness/trial.hpp"

#include <atomic>
#include <cstdlib>

namespace host = sprocket::detail::host;

namespace {

std::atomic<std::int64_t> live_blocks;

} // namespace

void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept
{
    void* const memory = host::strikes(host::fault::host_allocation) ? nullptr : std::malloc(bytes == 0 ? 1 : bytes);
    live_blocks.fetch_add(memory != nullptr ? 1 : 0, std::memory_order_relaxed);
    return memory;
}

void* operator new(std::size_t bytes)
{
    void* const memory = operator new(bytes, std::nothrow);
    return memory != nullptr ? memory : throw std::bad_alloc();
}

void operator delete(void* memory) noexcept
{
    live_blocks.fetch_sub(memory != nullptr ? 1 : 0, std::memory_order_relaxed);
    std::free(memory);
}

void operator delete(void* memory, std::size_t /*bytes*/) noexcept
{
    operator delete(memory);
}

namespace clients::tests {
namespace {

using host::fault;

/// Makes the call with a fault, and returns whether that struck. If so, the call is ready to be repeated.
bool strike(const call& each, fault kind, int spared)
{
    const snapshot before(each);
    host::arm(kind, spared);
    const sprocket_status status = each.run();
    if (!host::disarm()) {
        EXPECT_EQ(status, SPROCKET_SUCCESS) << each.name << ": " << sprocket_last_error();
        return false;
    }
    SCOPED_TRACE(testing::Message() << each.name << " with fault " << static_cast<int>(kind) << " after " << spared);
    EXPECT_TRUE(kind == fault::launch ? fails(status, SPROCKET_DEVICE_ERROR, "too few resources")
                                      : fails(status, SPROCKET_OUT_OF_MEMORY, "memory"));
    // The executor's launches allocate on the host, so only device memory is sure to run out before any work starts.
    before.expect_unchanged(kind == fault::allocation);
    before.restore();
    return true;
}

/// Returns how many faults the script can meet. A plan keeps what it has allocated, so for each fault in device memory
/// the script starts afresh; the far more numerous others strike one call until it gets through.
int strike_everywhere(const family& script, fault kind)
{
    settings given = settings::varied(SPROCKET_FLOAT32, static_cast<int>(kind));
    int calls = 0;
    int victim = -1;
    int spared = 0;
    int strikes = 0;
    const auto run = [&] {
        calls = 0;
        script.run(session(), tiny_matrix(), given);
        check_hip(hipDeviceSynchronize());
        return std::pair(host::allocated_bytes(), live_blocks.load());
    };
    given.perform = [&](const call& each) {
        if (calls++ != victim) {
            return each.succeed();
        }
        while (strike(each, kind, spared)) {
            ++spared;
            ++strikes;
            if (kind == fault::allocation) {
                return each.succeed();
            }
        }
        spared = 0;
    };
    const auto held = run();
    const int all_calls = calls;
    for (victim = 0; victim < all_calls && !testing::Test::HasFailure(); victim += spared == 0 ? 1 : 0) {
        const auto held_now = run();
        EXPECT_EQ(held_now, held) << "device bytes and host blocks, after faults in call " << victim;
    }
    return strikes;
}

using Faults = EachFamily;

TEST_P(Faults, AreReportedLeakNothingAndPass)
{
    strike_everywhere(GetParam(), fault::allocation);
    EXPECT_GT(strike_everywhere(GetParam(), fault::launch), 0);
    EXPECT_GT(strike_everywhere(GetParam(), fault::host_allocation), 0);
}

INSTANTIATE_FOR_EACH_FAMILY(Faults);

void create_objects(trial& t)
{
    const auto create = [&](const routine& function, const arguments& rest, const routine& destroy) {
        void* object = nullptr;
        const arguments all = arguments{out(object)} + rest;
        t.run(function.name(), {}, [&] {
            const hipsparseStatus_t status = function(all);
            return status == ok                                                   ? SPROCKET_SUCCESS
                   : status == HIPSPARSE_STATUS_ALLOC_FAILED && object == nullptr ? SPROCKET_OUT_OF_MEMORY
                                                                                  : SPROCKET_INTERNAL_ERROR;
        });
        destroy.run({object});
    };
    create(ROUTINE(Create), {}, ROUTINE(Destroy));
    create(ROUTINE(CreateMatDescr), {}, ROUTINE(DestroyMatDescr));
    create(ROUTINE(CreateHybMat), {}, ROUTINE(DestroyHybMat));
    create(ROUTINE(CreatePruneInfo), {}, ROUTINE(DestroyPruneInfo));
    create(ROUTINE(CreateCsru2csrInfo), {}, ROUTINE(DestroyCsru2csrInfo));
    create(ROUTINE(CreateCoo), {1, 1, 0, nullptr, nullptr, nullptr, HIPSPARSE_INDEX_32I, 0, HIP_R_32F},
           ROUTINE(DestroySpMat));
    create(ROUTINE(CreateSpVec), {1, 0, nullptr, nullptr, HIPSPARSE_INDEX_32I, 0, HIP_R_32F}, ROUTINE(DestroySpVec));
    create(ROUTINE(CreateDnVec), {0, nullptr, HIP_R_32F}, ROUTINE(DestroyDnVec));
    sprocket_context* context = nullptr;
    t.run("sprocket_context_create", {}, [&] { return sprocket_context_create(&context); });
    sprocket_context_destroy(context);
}

TEST(FaultyObjects, AreNotMade)
{
    const family objects{"objects", anything, create_objects};
    EXPECT_EQ(strike_everywhere(objects, fault::allocation), 2) << "a mailbox, twice";
    EXPECT_GE(strike_everywhere(objects, fault::host_allocation), 9);
}

TEST(FaultyObjects, AFailedSortLeavesNoPermutationToUndo)
{
    const session with;
    const guarded_csr a(tiny_matrix(), {});
    const owned descriptor = matrix_descriptor();
    const owned info = sort_info();
    const arguments shape = {with.handle, a.m, a.n, a.nnz};
    const arguments arrays = {a.values, a.offsets, a.indices, info};
    const guarded buffer(ROUTINE(Scsru2csr_bufferSizeExt).size(shape + arrays));
    const arguments all = shape + arguments{descriptor} + arrays + arguments{buffer};
    host::arm(fault::launch, 0);
    EXPECT_EQ(ROUTINE(Scsru2csr)(all), HIPSPARSE_STATUS_EXECUTION_FAILED);
    ASSERT_TRUE(host::disarm());
    EXPECT_EQ(ROUTINE(Scsr2csru)(all), invalid);
    EXPECT_TRUE(a.holds(tiny_matrix()));
}

} // namespace
} // namespace clients::tests
