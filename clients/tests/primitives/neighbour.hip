// At the sizes of their other routes too, the sorts must make progress
// beside a kernel that holds nearly all of the GPU and waits for their result.
#include "tests/support/neighbour.hpp"

#include "backends/gpu/primitives/arrays.hpp"
#include "backends/gpu/sort/sort.hpp"
#include "backends/gpu/sort/transpose.hpp"
#include "tests/primitives/stored.hpp"

#include <functional>

namespace sprocket::detail::tests {
namespace {

using clients::check_hip;

struct own_stream {
    context ctx;
    hipStream_t stream = nullptr;

    own_stream()
    {
        check_hip(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
        ctx.set_stream(stream);
    }
    own_stream(const own_stream&) = delete;
    own_stream& operator=(const own_stream&) = delete;
    ~own_stream()
    {
        std::ignore = hipStreamSynchronize(stream);
        ctx.set_stream(nullptr);
        std::ignore = hipStreamDestroy(stream);
    }
};

/// `work` must leave in `target` what that holds now.
void expect_progress(const stored& target, const std::function<void(context&)>& work)
{
    own_stream worker;
    const auto work_and_wait = [&] {
        work(worker.ctx);
        worker.ctx.wait();
    };
    work_and_wait();
    target.erase();
    EXPECT_TRUE(clients::tests::finishes_beside_a_neighbour(work_and_wait));
    target.expect_in(target);
}

/// Those of the radix passes, of the buckets, and of buckets twice over.
std::vector<matrix> matrices_for_every_route()
{
    return {matrix::drawn(1 << 22, 200, 600000), matrix::drawn(100000, 100000, 1100000, 10).transposed(),
            matrix::drawn(100, 100000, 1100000, 10)};
}

TEST(Neighbour, TranspositionAndTheSortsNeedOnlyAFewMultiprocessors)
{
    for (const matrix& a : matrices_for_every_route()) {
        const matrix grouped = a.grouped_by_row();
        const matrix sorted = a.sorted();
        const stored coo(a, {}, false);
        const stored csr(grouped, {}, true);
        const stored transposed(grouped.transposed().grouped_by_row(), {}, true);
        const stored sorted_coo(sorted, {}, false);
        const stored sorted_csr(sorted, {}, true);
        const device_array<uint8_t> buffer(
            std::max({transpose_bytes(csr.csr(), transposed.csr()), sort_bytes(coo.coo(), sorted_coo.coo()),
                      sort_rows_bytes(csr.csr(), sorted_csr.csr())}));

        expect_progress(transposed, [&](context& ctx) { transpose(ctx, csr.csr(), transposed.csr(), buffer.data()); });
        expect_progress(sorted_coo,
                        [&](context& ctx) { sort_entries(ctx, coo.coo(), sorted_coo.coo(), buffer.data()); });
        expect_progress(sorted_csr, [&](context& ctx) {
            copy_indices(ctx, csr.csr().offsets, sorted_csr.csr().offsets, a.rows + 1);
            sort_rows(ctx, csr.csr(), sorted_csr.csr(), buffer.data());
        });
    }
}

} // namespace
} // namespace sprocket::detail::tests
