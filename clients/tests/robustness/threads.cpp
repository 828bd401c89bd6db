// Threads with a handle each share nothing.
#include "tests/robustness/trial.hpp"

#include <thread>

namespace clients::tests {
namespace {

constexpr int thread_count = 16;

void in_each_thread(const std::function<void(int)>& work)
{
    std::vector<std::thread> threads;
    threads.reserve(thread_count);
    for (int i = 0; i < thread_count; ++i) {
        threads.emplace_back([&, i] { EXPECT_NO_THROW(work(i)); });
    }
    for (std::thread& each : threads) {
        each.join();
    }
}

TEST(Threads, RunEveryFamilyAtOnce)
{
    // The executor runs one kernel at a time, so there each thread takes a quarter of the families.
    const std::size_t step = has_gpu() ? 1 : 4;
    in_each_thread([&](int thread) {
        const owned stream = make_stream();
        const session with(static_cast<hipStream_t>(stream.get()));
        const csr_matrix a = generate::sparse(generate::ragged("", 9 + thread, 40 - thread, 5), SPROCKET_FLOAT32,
                                              generate::columns::sorted, generate::content::uniform, thread);
        settings given = settings::varied(value_types[thread / 4], thread);
        given.perform = [&](const call& each) {
            each.succeed();
            check_hip(hipStreamSynchronize(static_cast<hipStream_t>(stream.get())));
        };
        const std::vector<family>& all = all_families();
        for (std::size_t i = 0; i < all.size(); i += step) {
            all[(i + thread) % all.size()].run(with, a, given);
        }
    });
}

TEST(Threads, KeepTheirOwnErrorSentences)
{
    in_each_thread([](int thread) {
        const session with;
        for (int repeat = 0; repeat < 200; ++repeat) {
            const int n = -1 - thread - thread_count * repeat;
            ASSERT_EQ(ROUTINE(CreateIdentityPermutation)({with.handle, n, nullptr}), invalid);
            std::this_thread::yield();
            ASSERT_EQ(sprocket_last_error(), "n is " + std::to_string(n) + "; it must be at least 0");
        }
    });
}

} // namespace
} // namespace clients::tests
