// A GPU build on a machine without a GPU or its driver.
#include "tests/support/conversions.hpp"
#include "tests/support/routine.hpp"

namespace clients::tests {
namespace {

TEST(NoDevice, IsWhatCreatingAHandleOrContextSays)
{
    if (int devices = 0; hipGetDeviceCount(&devices) == hipSuccess && devices != 0) {
        GTEST_SKIP() << "there is a device";
    }
    constexpr const char* words = "could not find a GPU and its driver";
    sprocket_context* context = nullptr;
    EXPECT_TRUE(fails(sprocket_context_create(&context), SPROCKET_NO_DEVICE, words));
    EXPECT_EQ(context, nullptr);

    EXPECT_EQ(sprocket_context_create(nullptr), SPROCKET_INVALID_ARGUMENT);
    hipsparseHandle_t handle = nullptr;
    EXPECT_EQ(hipsparseCreate(&handle), HIPSPARSE_STATUS_NOT_INITIALIZED);
    EXPECT_EQ(handle, nullptr);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, words, sprocket_last_error());
}

} // namespace
} // namespace clients::tests
