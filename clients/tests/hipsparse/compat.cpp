// What hipSPARSE's callers expect of the HIP headers, which the `cuda` and `host` builds supply themselves.
#include <hipsparse/hipsparse.h>

#if __has_include(<hip/detail/backend.h>)

#if !defined(__HIP_PLATFORM_AMD__) || defined(__HIP_PLATFORM_NVIDIA__) || defined(CUDART_VERSION)
#error "programs would expect cuSPARSE's behaviour"
#endif

#include "tests/support/guarded.hpp"

#include <type_traits>

namespace {

template <class Complex>
class CompatComplex : public testing::Test {};
using complex_types = testing::Types<hipFloatComplex, hipDoubleComplex>;
TYPED_TEST_SUITE(CompatComplex, complex_types, );

TYPED_TEST(CompatComplex, LiesInMemoryAsInC)
{
    EXPECT_TRUE(std::is_trivial_v<TypeParam> && std::is_standard_layout_v<TypeParam>);
    EXPECT_EQ(sizeof(TypeParam), 2 * sizeof(TypeParam::x));
    EXPECT_EQ(alignof(TypeParam), sizeof(TypeParam));
}

TYPED_TEST(CompatComplex, ConvertsFromAScalar)
{
    const TypeParam implicit = 2;
    EXPECT_EQ(implicit.x, 2);
    EXPECT_EQ(implicit.y, 0);
    EXPECT_TRUE(static_cast<TypeParam>(0.5) == TypeParam(0.5, 0));
    EXPECT_TRUE(TypeParam{} == 0);
}

TYPED_TEST(CompatComplex, HasTheOperatorsOfComplexNumbers)
{
    const TypeParam a = {1, 2};
    const TypeParam b = {3, -4};
    EXPECT_TRUE(a != TypeParam(1, 0) && a != TypeParam(0, 2) && !(a != TypeParam(1, 2)));
    EXPECT_FALSE(a == TypeParam(1, 0) || a == TypeParam(0, 2));
    EXPECT_TRUE(a + b == TypeParam(4, -2));
    EXPECT_TRUE(a - b == TypeParam(-2, 6));
    EXPECT_TRUE(a * b == TypeParam(11, 2));
    EXPECT_TRUE(TypeParam(11, 2) / b == a);
    EXPECT_TRUE(-a == TypeParam(-1, -2));
    EXPECT_TRUE(2 * a == TypeParam(2, 4) && a / 2 == TypeParam(0.5, 1));
    TypeParam z = a;
    EXPECT_TRUE((z *= b) == a * b);
    EXPECT_TRUE((z /= b) == a);
    EXPECT_TRUE((z += b) == a + b);
    EXPECT_TRUE((z -= a) == b);
}

TEST(Compat, DevicePropertiesHaveAClockRate)
{
    hipDeviceProp_t properties = {};
    int warp_size = 0;
    ASSERT_EQ(hipGetDeviceProperties(&properties, 0), hipSuccess);
    ASSERT_EQ(hipDeviceGetAttribute(&warp_size, hipDeviceAttributeWarpSize, 0), hipSuccess);
    EXPECT_EQ(properties.clockRate > 0, clients::tests::has_gpu()); // the executor has no clock
    EXPECT_EQ(properties.warpSize, warp_size);
    EXPECT_STRNE(properties.name, "");
}

} // namespace

#endif
