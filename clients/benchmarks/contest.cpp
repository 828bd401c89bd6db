#include "benchmarks/contest.hpp"

#include "benchmarks/parallel.hpp"

#include <sprocket/sprocket.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <string_view>
#include <vector>

namespace bench {
namespace {

using clients::check_hip;

constexpr std::size_t fewest_repetitions = 3;
constexpr std::size_t most_repetitions = 200;
constexpr std::chrono::milliseconds repetition_budget(20);
/// A run as long as this is steady enough to be timed once.
constexpr double long_run_seconds = 0.1;

class event {
public:
    event() { check_hip(hipEventCreate(&event_)); }
    event(const event&) = delete;
    event& operator=(const event&) = delete;
    ~event() { std::ignore = hipEventDestroy(event_); }

    void record() const { check_hip(hipEventRecord(event_, nullptr)); }

    double seconds_since(const event& start) const
    {
        float milliseconds = 0;
        check_hip(hipEventSynchronize(event_));
        check_hip(hipEventElapsedTime(&milliseconds, start.event_, event_));
        return milliseconds * 1e-3;
    }

private:
    hipEvent_t event_ = nullptr;
};

} // namespace

untyped_pointer trial::workspace(std::size_t bytes)
{
    measured_.workspace_bytes = bytes;
    workspace_ = device_buffer(std::max<std::size_t>(bytes, 1));
    return workspace_.get();
}

void trial::time(const step& run, const step& poison)
{
    run();
    poison();
    repeat(run, [] {});
}

void trial::time_in_place(const step& run, const step& restore)
{
    restore();
    run();
    repeat(run, restore);
}

void trial::repeat(const step& run, const step& prepare)
{
    const event start;
    const event stop;
    std::vector<double> times;
    check_hip(hipDeviceSynchronize());
    const auto deadline = std::chrono::steady_clock::now() + repetition_budget;
    const auto enough = [&] {
        if (repetitions_ != 0) {
            return times.size() == static_cast<std::size_t>(repetitions_);
        }
        return times.size() == most_repetitions || (!times.empty() && times[0] > long_run_seconds) ||
               (times.size() >= fewest_repetitions && std::chrono::steady_clock::now() > deadline);
    };
    while (!enough()) {
        prepare();
        check_hip(hipDeviceSynchronize());
        start.record();
        run();
        stop.record();
        times.push_back(stop.seconds_since(start));
    }
    std::sort(times.begin(), times.end());
    measured_.seconds = (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
}

void contest::run_sprocket(const side& run)
{
    if (settings_.with_sprocket) {
        sprocket_ = attempt(run);
    }
}

void contest::run_vendor(const side& run)
{
    if (settings_.with_vendor) {
        vendor_ = vendor_excuse_.empty() ? attempt(run) : outcome{std::nullopt, vendor_excuse_};
    }
}

outcome contest::attempt(const side& run) const
{
    trial attempt(settings_.repetitions, settings_.states_form);
    try {
        run(attempt);
        return {attempt.measured(), ""};
    } catch (const std::exception& failure) {
        // A failed launch must not be blamed on the next one.
        std::ignore = hipGetLastError();
        const double seconds = attempt.measured().seconds;
        const std::string after = seconds > 0 ? " (in " + std::to_string(seconds * 1e3) + " ms)" : "";
        return {std::nullopt, failure.what() + after};
    }
}

double measure_copy_bandwidth(std::size_t bytes)
{
    const device_buffer source(bytes);
    const device_buffer target(bytes);
    source.poison();
    trial copy(21);
    // The CPU's floor is a copy by all of its threads, in pieces large enough for memcpy's fastest way.
    const auto copy_on_cpu = [&] {
        const auto size = static_cast<std::int64_t>(bytes);
        parallel_ranges(size, size / 16, [&](std::int64_t first, std::int64_t last) {
            std::memcpy(static_cast<char*>(target.get()) + first, static_cast<char*>(source.get()) + first,
                        last - first);
        });
    };
    const bool is_cpu = sprocket_backend() == std::string_view("host");
    copy.time([&] { is_cpu ? copy_on_cpu() : target.copy_from(source); }, [] {});
    return 2 * static_cast<double>(bytes) / copy.measured().seconds;
}

} // namespace bench
