// Products of sizes that pass 2^32 while the matrix stays tiny, so that the host back end can reach them too.
#include "common/device.hpp"
#include "tests/support/conversions.hpp"

#include <sys/mman.h>

#include <array>

namespace clients::tests {
namespace {

using std::int64_t;

constexpr int64_t beyond_32_bits = (int64_t{1} << 32) + 16;

/// On the host back end, only the pages that are touched take memory.
std::shared_ptr<std::int8_t> reserve(std::size_t bytes)
{
    void* memory = nullptr;
    if (std::string(sprocket_backend()) != "host") {
        check_hip(hipMalloc(&memory, bytes));
        return {static_cast<std::int8_t*>(memory), [](void* owned) { std::ignore = hipFree(owned); }};
    }
    memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return {static_cast<std::int8_t*>(memory), [=](void* owned) { munmap(owned, bytes); }};
}

TEST(native_products, the_slots_of_one_slice_are_counted_beyond_32_bits)
{
    const device_matrix source({3, 4, {0, 0, 0, 2}, {0, 1, 3, 2}, {1, 2, 3, 4}}, form(SPROCKET_CSR));
    const auto target = sprocket::sliced_ell(sprocket::csr<float, int64_t>(3, 4), beyond_32_bits);
    EXPECT_EQ(sprocket::plan(test_context(), source.view, sprocket::rule(), target).count(), 3 * beyond_32_bits);
}

TEST(native_products, the_lines_of_a_dense_matrix_may_lie_more_than_32_bits_apart)
{
    const coo_matrix a{2, 2, {0, 0, 1, 1}, {0, 1, 0, 1}, {1, 2, 3, 4}};
    const form csr(SPROCKET_CSR, SPROCKET_INT8);
    const device_matrix source(a, csr);
    const auto elements = reserve(beyond_32_bits + 2);
    for (const sprocket_order order : {SPROCKET_ROW_MAJOR, SPROCKET_COLUMN_MAJOR}) {
        const auto dense = sprocket::dense(2, 2, elements.get(), order, beyond_32_bits);
        const device_matrix again(2, 2, csr, 4);
        sprocket::plan(test_context(), source.view, sprocket::rule(), dense).fill(dense);
        sprocket::plan(test_context(), dense, sprocket::rule(), again.view).fill(again.view);
        EXPECT_TRUE(again.holds(a));

        std::array<std::int8_t, 2> second_line{};
        check_hip(hipMemcpy(second_line.data(), elements.get() + beyond_32_bits, 2, hipMemcpyDeviceToHost));
        EXPECT_EQ(second_line[0], order == SPROCKET_ROW_MAJOR ? 3 : 2);
        EXPECT_EQ(second_line[1], 4);
    }
}

} // namespace
} // namespace clients::tests
