// Calls must make progress beside a kernel that holds nearly all of the GPU and waits for their result.
#include "backends/gpu/primitives/arrays.hpp"
#include "backends/gpu/primitives/wave.hpp"
#include "backends/gpu/sort/sort.hpp"
#include "backends/gpu/sort/transpose.hpp"
#include "tests/primitives/stored.hpp"

#include <chrono>
#include <functional>

namespace sprocket::detail::tests {
namespace {

using clients::check_hip;

constexpr int spared_multiprocessors = 4;
constexpr int64_t most_cycles = 4000000000; // two or three seconds

enum signal_word : uint8_t { arrived, work_is_done, gave_up, signal_words };

__global__ void hold_kernel(int64_t* signals)
{
    atomic_add(&signals[arrived], int64_t{1});
    const int64_t start = clock64();
    while (load_relaxed(reinterpret_cast<const uint64_t*>(&signals[work_is_done])) == 0) {
        if (clock64() - start > most_cycles) {
            signals[gave_up] = 1;
            return;
        }
        spin_pause();
    }
}

/// A block that takes so much leaves no room for another on its multiprocessor.
std::size_t all_shared_bytes([[maybe_unused]] const context& ctx)
{
#ifdef SPROCKET_BACKEND_CUDA
    int bytes = 0;
    check_hip(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0));
    return bytes;
#else
    return ctx.spare_shared_bytes();
#endif
}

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
    const device_array<int64_t> signals{numbers(signal_words)};
    own_stream holder;
    own_stream worker;
    const auto work_and_signal = [&] {
        work(worker.ctx);
        fill_sequence(worker.ctx, index_array(signals.data() + work_is_done), 1, 1, 0);
        worker.ctx.wait();
    };
    work_and_signal(); // loading a kernel waits for those that run
    signals.upload(numbers(signal_words));
    target.erase();

    const int holders = std::max(holder.ctx.multiprocessors() - spared_multiprocessors, 1);
    launch(holder.ctx, hold_kernel, {holders, 1, all_shared_bytes(holder.ctx)}, signals.data());
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(10);
    for (int64_t present = 0; present < holders;) {
        ASSERT_LT(std::chrono::steady_clock::now(), deadline);
        worker.ctx.read(&present, signals.data() + arrived, sizeof present);
    }
    work_and_signal();
    holder.ctx.wait();
    EXPECT_EQ(signals.download()[gave_up], 0);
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
