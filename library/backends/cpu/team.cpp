// The only file that knows OpenMP.
#include "backends/cpu/team.hpp"

#include <omp.h>
#include <pthread.h>

#include <atomic>
#include <cstdlib>

namespace sprocket::detail::cpu {

namespace {

/// A child has none of its parent's threads, and GNU OpenMP would wait for them for ever.
bool is_forked = false;
[[maybe_unused]] const int watches_forks = pthread_atfork(nullptr, nullptr, [] { is_forked = true; });

/// The fewest entries that are worth waking a thread for.
int64_t grain()
{
    static const int64_t entries = [] {
        const char* const setting = std::getenv("SPROCKET_CPU_GRAIN");
        const int64_t given = setting != nullptr ? std::strtoll(setting, nullptr, 10) : 0;
        return given > 0 ? given : int64_t{1} << 15;
    }();
    return entries;
}

/// OpenMP orders the start and end of the parts by means that ThreadSanitizer cannot see, so atomics say it again.
struct region {
    const void* body;
    void (*call)(const void*, int);
    std::atomic<bool> has_begun = false;
    std::atomic<int> finished = 0;

    void run(int part)
    {
        static_cast<void>(has_begun.load(std::memory_order_acquire));
        call(body, part);
        finished.fetch_add(1, std::memory_order_release);
    }
};

/// All threads are asked for even if there are fewer parts, since GNU OpenMP ends those that a region leaves out.
__attribute__((no_sanitize("thread"), noinline)) void run_in_parallel(region* work, int parts, int threads)
{
#pragma omp parallel for num_threads(threads) schedule(dynamic)
    for (int part = 0; part < parts; ++part) {
        work->run(part);
    }
}

} // namespace

team::team(int threads)
    : threads_(is_forked ? 1 : lesser(threads != 0 ? threads : omp_get_max_threads(), most_parts)), grain_(grain())
{
}

void team::run_parts(int parts, const void* body, void (*call)(const void*, int)) const
{
    if (parts == 1) {
        return call(body, 0);
    }
    region work{body, call};
    work.has_begun.store(true, std::memory_order_release);
    run_in_parallel(&work, parts, threads_);
    static_cast<void>(work.finished.load(std::memory_order_acquire));
}

} // namespace sprocket::detail::cpu
