// Which calls the overlay passes on, as a mock vendor sees them. The host executor's device memory is the host's.
#include "mock_vendor.hpp"

#include "api/overlay/routines.hpp"
#include "backends/gpu/platform/host/faults.hpp"

#include <gtest/gtest.h>

#include <array>
#include <tuple>
#include <utility>

namespace {

namespace host = sprocket::detail::host;
using names = std::vector<std::string>;

constexpr hipsparseStatus_t ok = HIPSPARSE_STATUS_SUCCESS;

/// Zeros, which are an empty matrix to most routines, and room for a size at the end.
template <class... Parameters>
hipsparseStatus_t call_with_zeros(hipsparseStatus_t (*routine)(hipsparseHandle_t, Parameters...),
                                  hipsparseHandle_t handle)
{
    std::tuple<Parameters...> arguments{};
    auto& last = std::get<sizeof...(Parameters) - 1>(arguments);
    std::size_t size = 0;
    if constexpr (std::is_pointer_v<std::remove_reference_t<decltype(last)>>) {
        last = reinterpret_cast<std::remove_reference_t<decltype(last)>>(&size);
    }
    return std::apply([&](auto... each) { return routine(handle, each...); }, arguments);
}

class PassingOn : public testing::Test {
protected:
    void TearDown() override
    {
        host::pose_as({});
        vendor.status = ok;
        EXPECT_EQ(hipsparseDestroy(&vendor), ok);
    }

    /// The calls that have reached the vendor since this was last asked.
    names passed_on() { return std::exchange(vendor.calls, {}); }

    void expect_answer(const char* name, hipsparseStatus_t status)
    {
        EXPECT_EQ(status, vendor.status) << name;
        EXPECT_EQ(passed_on(), names{name});
    }

    void expect_the_vendor_to_serve_everything()
    {
        passed_on();
        // A status that the overlay never gives by itself shows whose answer the program gets.
        for (const hipsparseStatus_t answer : {ok, HIPSPARSE_STATUS_ZERO_PIVOT}) {
            vendor.status = answer;
#define EXPECT_PASSED_ON(name) expect_answer(#name, call_with_zeros(hipsparse##name, &vendor));
            SPROCKET_SERVED_OVER_HIPSPARSE(EXPECT_PASSED_ON)
        }
        vendor.status = ok;
        vendor.size = 1;
        EXPECT_EQ(prune_size(descriptor), 1U);
        EXPECT_EQ(hipPeekAtLastError(), hipSuccess);
    }

    std::size_t prune_size(hipsparseMatDescr_t of, hipsparseStatus_t expected = ok)
    {
        std::size_t bytes = 0;
        EXPECT_EQ(hipsparseSpruneDense2csr_bufferSize(&vendor, 2, 2, dense.data(), 2, &threshold, of, nullptr, nullptr,
                                                      nullptr, &bytes),
                  expected);
        return bytes;
    }

    hipsparseStatus_t count()
    {
        return hipsparseSpruneDense2csrNnz(&vendor, 2, 2, dense.data(), 2, &threshold, descriptor, offsets.data(),
                                           &total, buffer.data());
    }

    mock_handle vendor;
    hipsparseMatDescr_t descriptor = reinterpret_cast<hipsparseMatDescr_t>(&vendor); // the mock never looks inside
    const std::array<float, 4> dense = {1, 0, 2, 3};
    const float threshold = 0;
    std::array<int, 3> offsets = {};
    int total = -1;
    std::vector<char> buffer = std::vector<char>(1 << 20);
};

TEST_F(PassingOn, EverythingWithoutCodeForTheGpu)
{
    host::pose_as({1, true, false});
    expect_the_vendor_to_serve_everything();
}

TEST_F(PassingOn, EverythingWithoutADevice)
{
    host::pose_as({0, true, true});
    expect_the_vendor_to_serve_everything();
}

TEST_F(PassingOn, EverythingForGoodOnceTheContextHasFailed)
{
    host::arm(host::fault::allocation, 0);
    vendor.size = 1;
    EXPECT_EQ(prune_size(descriptor), 1U);
    ASSERT_TRUE(host::disarm());
    expect_the_vendor_to_serve_everything();

    // A new handle at the same address starts afresh.
    EXPECT_EQ(hipsparseDestroy(&vendor), ok);
    EXPECT_EQ(count(), ok);
    EXPECT_EQ(total, 3);
}

TEST_F(PassingOn, NothingForLackOfPools)
{
    host::pose_as({1, false, true});
    std::array<int, 2> counts = {};
    EXPECT_EQ(hipsparseSnnz(&vendor, HIPSPARSE_DIRECTION_ROW, 2, 2, descriptor, dense.data(), 2, counts.data(), &total),
              ok);
    EXPECT_EQ(total, 3);
    EXPECT_EQ(passed_on(), names{});
}

TEST_F(PassingOn, ACallThatFindsNoScratch)
{
    EXPECT_EQ(count(), ok);
    std::array<int, 3> given = {0, 1, 2};
    std::array<float, 2> values = {};
    std::array<int, 2> rows = {};
    host::arm(host::fault::allocation, 0);
    EXPECT_EQ(hipsparseScsr2csc(&vendor, 2, 2, 2, dense.data(), given.data(), given.data(), values.data(), rows.data(),
                                offsets.data(), HIPSPARSE_ACTION_NUMERIC, HIPSPARSE_INDEX_BASE_ZERO),
              ok);
    EXPECT_TRUE(host::disarm());
    EXPECT_EQ(passed_on(), names{"Scsr2csc"});
    EXPECT_EQ(hipPeekAtLastError(), hipSuccess);
}

TEST_F(PassingOn, ASizeIsEnoughForEitherSide)
{
    vendor.size = 1;
    EXPECT_GT(prune_size(descriptor), 1U);
    vendor.size = 1 << 30;
    EXPECT_EQ(prune_size(descriptor), 1U << 30);
    vendor.status = HIPSPARSE_STATUS_ZERO_PIVOT;
    prune_size(descriptor, HIPSPARSE_STATUS_ZERO_PIVOT);
}

TEST_F(PassingOn, NoCountUnderCapture)
{
    ASSERT_EQ(hipStreamCreate(&vendor.stream), hipSuccess);
    ASSERT_LE(prune_size(descriptor), buffer.size());
    passed_on();
    hipGraph_t graph = nullptr;
    ASSERT_EQ(hipStreamBeginCapture(vendor.stream, hipStreamCaptureModeGlobal), hipSuccess);
    EXPECT_EQ(count(), HIPSPARSE_STATUS_NOT_SUPPORTED);
    EXPECT_EQ(hipStreamEndCapture(vendor.stream, &graph), hipSuccess);
    EXPECT_EQ(passed_on(), names{});
    EXPECT_EQ(hipGraphDestroy(graph), hipSuccess);
    EXPECT_EQ(hipStreamDestroy(vendor.stream), hipSuccess);
}

TEST_F(PassingOn, EverythingAfterASizeThatOnlyTheVendorCouldGive)
{
    vendor.size = 1;
    EXPECT_EQ(prune_size(nullptr), 1U);
    expect_the_vendor_to_serve_everything();
}

TEST_F(PassingOn, NoFillAfterOurCount)
{
    EXPECT_EQ(count(), ok);
    prune_size(nullptr, HIPSPARSE_STATUS_INVALID_VALUE);
    passed_on();
    std::array<float, 3> values = {};
    std::array<int, 3> columns = {};
    const auto fill = [&](int lda) {
        return hipsparseSpruneDense2csr(&vendor, 2, 2, dense.data(), lda, &threshold, descriptor, values.data(),
                                        offsets.data(), columns.data(), buffer.data());
    };
    EXPECT_EQ(fill(1), HIPSPARSE_STATUS_INVALID_VALUE);
    EXPECT_EQ(fill(2), ok);
    EXPECT_EQ(values, (std::array<float, 3>{1, 2, 3}));
    EXPECT_EQ(passed_on(), names{});
}

} // namespace
