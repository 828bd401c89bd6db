// Putting a kernel on a stream, for the fiber executor.
#include "backends/gpu/platform/host/executor.hpp"
#include "backends/gpu/platform/host/stream.hpp"

namespace sprocket::detail::host {

hipError_t submit_kernel(hipStream_t stream, unsigned blocks, unsigned threads, std::function<void()> body)
{
    // AMD GPUs count a grid's threads in 32 bits.
    const std::uint64_t all_threads = std::uint64_t{blocks} * threads;
    if (all_threads == 0 || all_threads > UINT32_MAX || threads > max_block_threads || threads % wave_size != 0) {
        return remember(hipErrorInvalidConfiguration);
    }
    if (device_of(stream) != active_device()) {
        return remember(hipErrorInvalidResourceHandle);
    }
    return submit(stream, [=, body = std::move(body)] {
        const char* const fault = run_grid(blocks, threads, body);
        if (fault == nullptr) {
            return hipSuccess;
        }
        last_kernel_fault() = fault;
        return hipErrorLaunchFailure;
    });
}

} // namespace sprocket::detail::host
